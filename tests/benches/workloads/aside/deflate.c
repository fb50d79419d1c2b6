// Compresses text with zlib, at a fast level and at the default one.

#define NO_GZIP
#include <libz-sys/src/zlib/adler32.c>
#include <libz-sys/src/zlib/deflate.c>
#include <libz-sys/src/zlib/trees.c>
#include <libz-sys/src/zlib/zutil.c>

#include "../inputs.h"

static unsigned char text[40000], packed[sizeof text];

static void *take(void *data, unsigned count, unsigned size) { return arena_take(count * size); }

int main(void) {
  make_text(text, sizeof text);
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(19); round++)
    for (int level = 1; level <= 6; level += 5) {
      arena_used = 0;
      z_stream stream = {.next_in = text, .avail_in = sizeof text, .next_out = packed, .avail_out = sizeof packed};
      stream.zalloc = take;
      if (deflateInit(&stream, level) != Z_OK || deflate(&stream, Z_FINISH) != Z_STREAM_END) return 1;
      sum = checksum(sum, packed, stream.total_out);
    }
  printf("%x\n", sum);
}
