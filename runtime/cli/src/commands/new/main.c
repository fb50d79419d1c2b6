// Finds how far a row of pixels has moved between two frames. This is plain C, with no builtin.

#include <stdio.h>

enum { WIDTH = 1024, RANGE = 32 };

unsigned char before[WIDTH + RANGE], after[WIDTH];

static int absdiff(int a, int b) { return a > b ? a - b : b - a; }

// The sum of absolute differences.
int mismatch(const unsigned char *a, const unsigned char *b) {
  int sum = 0;
  for (int i = 0; i < WIDTH; i++)
    sum += absdiff(a[i], b[i]);
  return sum;
}

int main(void) {
  printf("absdiff(3, 10) = %d\n", absdiff(3, 10));

  for (int i = 0; i < WIDTH + RANGE; i++)
    before[i] = i * i / 7;
  for (int i = 0; i < WIDTH; i++)
    after[i] = before[i + 12];

  int best = 0, least = 256 * WIDTH;
  for (int shift = 0; shift < RANGE; shift += 4) {
    int sum = mismatch(before + shift, after);
    if (sum < least)
      best = shift, least = sum;
  }
  printf("the row has moved by %d pixels\n", best);
}
