// Parses HTTP requests with picohttpparser.

#include <picohttpparser-sys/deps/picohttpparser/picohttpparser.c>

#include "../inputs.h"

static char text[1 << 14];

int main(void) {
  size_t size = make_records(text, sizeof text,
                             "GET /@/@/`.html?@=` HTTP/1.1\r\nHost: @.example\r\nUser-Agent: @/`.` (@; @ @)\r\n"
                             "Accept: text/@, image/@;q=0.`\r\nCookie: @=`; @=@\r\nX-@: `\r\n\r\n");
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(1199); round++)
    for (size_t at = 0; at < size;) {
      struct phr_header headers[8];
      const char *method, *path;
      size_t method_size, path_size, count = 8;
      int minor, used = phr_parse_request(text + at, size - at, &method, &method_size, &path, &path_size, &minor,
                                          headers, &count, 0);
      if (used <= 0) return 1;
      sum = sum * 33 + path_size + headers[count - 2].value_len;
      at += used;
    }
  printf("%x\n", sum);
}
