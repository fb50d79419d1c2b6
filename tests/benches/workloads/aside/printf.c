// Formats integers and strings with stb_sprintf.

#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOFLOAT
#define STB_SPRINTF_NOUNALIGNED
#include <stb/stb_sprintf.h>

#include "../inputs.h"

int main(void) {
  char line[160];
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(80000); round++) {
    unsigned number = next();
    int size = stbsp_snprintf(line, sizeof line, "%5d: %-12s at %#010x is %+d, mode %03o, %'u bytes, flag %c\n", round,
                              random_word(), number, (int)number >> round % 32, number % 512, number >> 8,
                              'a' + round % 26);
    sum = sum * 33 + size + line[number % size];
  }
  printf("%x\n", sum);
}
