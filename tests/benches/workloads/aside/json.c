// Parses JSON with jsmn.

#define JSMN_PARENT_LINKS
#define JSMN_STRICT
#include <jsmn.h>

#include "../inputs.h"

static char text[1 << 14];
static jsmntok_t tokens[4096];

int main(void) {
  size_t size = make_records(text, sizeof text,
                             "{\"id\": `, \"name\": \"@ @\", \"note\": \"@ @\\n@ \\u00e9 @\", \"open\": true,\n"
                             " \"@\": [`, -`, `.`], \"owner\": {\"@\": \"@\", \"@\": null}}\n");
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(399); round++) {
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, text, size, tokens, 4096);
    if (count <= 0) return 1;
    sum = sum * 33 + count + tokens[next() % count].end;
  }
  printf("%x\n", sum);
}
