// Loops that the optimiser leaves in unusual shapes.

#include <stdio.h>

#define APART __attribute__((weak))

signed char a[64], b[64];
int rounds;

APART int goes_on(void) { return ++rounds % 3; }

// The inner loop and the outer one get one header.
APART void first_in_a_loop(void) {
  do {
    for (int i = 0; i < 64; i++) a[i] += b[i];
  } while (goes_on());
}

// And the outer one brings the sum back in.
APART int summed_throughout(void) {
  int sum = 0;
  do {
    for (int i = 0; i < 64; i++) sum += a[i] * b[i];
  } while (goes_on());
  return sum;
}

APART int with_a_jump(const signed char *x, int n) {
  int sum = 0, i = 0;
again:
  sum += x[i] * b[i];
  if (++i != n) goto again;
  n += 16;
  if (goes_on()) goto again;
  return sum + i;
}

// The shift is by 32, which shows only once the first loops are unrolled, and it is never made.
APART void never_negative(signed char *out, const signed char *in, int n, unsigned k) {
  int widths[8], used = 0;
  for (int j = 0; j < 8; j++) widths[j] = 4;
  for (int j = 0; j < 8; j++) used += widths[j];
  for (int i = 0; i < n; i++) out[i] = in[i] < 0 ? k >> used : in[i];
}

int main(void) {
  for (int i = 0; i < 64; i++) a[i] = i * 77, b[i] = i * i % 101;
  first_in_a_loop();
  printf("%d\n", summed_throughout());
  printf("%d\n", with_a_jump(a, 16));
  never_negative(a, b, 64, 1);
  printf("%d\n", summed_throughout());
}
