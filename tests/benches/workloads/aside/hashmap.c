// Fills, searches and empties the hash maps of stb_ds, with numbers and with words as keys.

#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>

#include "../inputs.h"

int main(void) {
  struct { uint32_t key, value; } *numbers = 0;
  struct { char *key; int value; } *words = 0;
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(200000); round++) {
    uint32_t key = next() % 4096, other = next() % 4096;
    char *word = (char *)random_word();
    int count = shget(words, word);
    shput(words, word, count + 1);
    hmput(numbers, key, count);
    sum = sum * 33 + hmget(numbers, other);
    if (round % 2) hmdel(numbers, other);
  }
  printf("%d numbers, %d words, %x\n", (int)hmlen(numbers), (int)shlen(words), sum);
}
