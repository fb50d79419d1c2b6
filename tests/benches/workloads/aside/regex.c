// Searches text for regular expressions with PCRE2's DFA matcher.

#define HAVE_CONFIG_H
#define HAVE_MEMMOVE 1
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2-sys/upstream/src/pcre2_compile.c>
#include <pcre2-sys/upstream/src/pcre2_auto_possess.c>
#include <pcre2-sys/upstream/src/pcre2_chartables.c>
#include <pcre2-sys/upstream/src/pcre2_chkdint.c>
#include <pcre2-sys/upstream/src/pcre2_compile_class.c>
#include <pcre2-sys/upstream/src/pcre2_context.c>
#include <pcre2-sys/upstream/src/pcre2_dfa_match.c>
#include <pcre2-sys/upstream/src/pcre2_find_bracket.c>
#include <pcre2-sys/upstream/src/pcre2_match_data.c>
#include <pcre2-sys/upstream/src/pcre2_newline.c>
#include <pcre2-sys/upstream/src/pcre2_string_utils.c>
#include <pcre2-sys/upstream/src/pcre2_study.c>
#include <pcre2-sys/upstream/src/pcre2_tables.c>
#include <pcre2-sys/upstream/src/pcre2_ucd.c>
#include <pcre2-sys/upstream/src/pcre2_valid_utf.c>

#include "../inputs.h"

static const char *patterns[] = {"\\b[A-Z]\\w+ \\w+,", "(?i)(te|ne|sa)+[a-h]\\b", "\\b\\w{6,}s\\b", "s[^.]{4,24}?t\\."};
static unsigned char text[6000];
static int space[512];

int main(void) {
  make_text(text, sizeof text);
  pcre2_match_data *match = pcre2_match_data_create(4, 0);
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(39); round++)
    for (int i = 0, error; i < 4; i++) {
      size_t at;
      pcre2_code *code = pcre2_compile((PCRE2_SPTR)patterns[i], PCRE2_ZERO_TERMINATED, 0, &error, &at, 0);
      if (!code) return 1;
      for (at = 0; pcre2_dfa_match(code, text, sizeof text, at, 0, match, 0, space, 512) >= 0; sum = sum * 33 + at)
        at = pcre2_get_ovector_pointer(match)[1];
      pcre2_code_free(code);
    }
  printf("%x\n", sum);
}
