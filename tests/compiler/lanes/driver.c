// Runs each loop at every length up to 17 and at a longer one, at every misalignment of each array, and with the output
// at every small distance from an input. It prints a digest of what each loop has returned and left in memory.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define MIN(a, b) ({ __auto_type left = +(a); __auto_type right = +(b); left < right ? left : right; })
#define MAX(a, b) ({ __auto_type first = +(a); __auto_type second = +(b); first > second ? first : second; })
#define ABS(a) ({ __auto_type value = +(a); value < 0 ? -value : value; })

// LOOPS

// An array has room for 40 elements, and for 12 more on each side.
enum { ELEMENTS = 64, WORDS = 3 * ELEMENTS * 4 / 8 };

static const volatile struct {
  uint64_t (*run)(void *, void *, void *, void *, const int *, int);
  int size;
} loops[] = {/* TABLE */};

static uint64_t memory[WORDS], pattern[2 * WORDS], digest;
static uint32_t state = 1;

static uint32_t next(void) { return (state = state * 1664525 + 1013904223) >> 8; }

// The places are in elements. With `one` below 0, the scalar lies outside the arrays.
static void try(int index, int n, int to, int a, int b, int one) {
  int size = loops[index].size, words = 3 * ELEMENTS * size / 8, from = next() % WORDS, scalar = next();
  for (int i = 0; i < words; i++) memory[i] = pattern[from + i];
  char *start = (char *)memory;
  void *apart = one < 0 ? (void *)&scalar : start + one * size;
  uint64_t result = loops[index].run(start + to * size, start + a * size, start + b * size, apart, &n, next() - (1 << 23));
  for (int i = 0; i < words; i++) result = (result << 5 | result >> 59) + memory[i];
  digest = (digest << 7 | digest >> 57) + result + scalar;
}

int main(void) {
  static const uint8_t corners[] = {0, 0, 0xff, 0xff, 0x80, 0x7f, 1};
  for (unsigned i = 0; i < sizeof pattern; i++) ((uint8_t *)pattern)[i] = next() % 2 ? corners[next() % 7] : next();
  for (unsigned index = 0; index < sizeof loops / sizeof *loops; index++) {
    const int o = 8, a = ELEMENTS + 16, b = 2 * ELEMENTS + 8;
    for (int n = 0; n <= 40; n += n == 17 ? 23 : 1) {
      for (int off = 0; off < 8; off++) {
        try(index, n, o + off, a, b, -1);
        try(index, n, o, a + off, b, -1);
        try(index, n, o, a, b + off, -1);
        try(index, n, o + off, a + off, b + off, -1);
      }
      for (int distance = -9; distance <= 9; distance++) try(index, n, a + distance, a, b, -1);
      for (int one = -1; one <= n; one += 1 + n / 6) try(index, n, o, a, b, o + one), try(index, n, o, a, b, a + one);
      try(index, n, o, a, a, a + n - 1);
    }
    printf("f%u %08x%08x\n", index, (unsigned)(digest >> 32), (unsigned)digest);
    digest = 0;
  }
}
