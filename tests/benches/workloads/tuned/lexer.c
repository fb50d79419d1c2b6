// Splits C into tokens with stb_c_lexer.

#define STB_C_LEXER_IMPLEMENTATION
#include <stb/stb_c_lexer.h>

#include "../inputs.h"

static char text[1 << 14], store[256];

int main(void) {
  size_t size = make_records(text, sizeof text,
                             "// @ @ @ @.\nstatic int @_@(struct @ *@, int @) {\n  /* @ @ */\n"
                             "  if (@->@ >= ` && @[@] != 'x') return @(\"@ @\\n\", @ << 2);\n"
                             "  while (@--) @ += @ * @;\n  return @ == @;\n}\n\n");
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(299); round++) {
    stb_lexer lexer;
    stb_c_lexer_init(&lexer, text, text + size, store, sizeof store);
    while (stb_c_lexer_get_token(&lexer)) {
      if (lexer.token == CLEX_parse_error) return 1;
      sum = sum * 33 + lexer.token;
    }
  }
  printf("%x\n", sum);
}
