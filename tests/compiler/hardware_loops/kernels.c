// A loop's comment has a part of each remark that it must get, from the innermost loop out.

#include <stdint.h>
#include <stdio.h>

#define F __attribute__((noinline))

int8_t a[16][64], b[16][64];
int32_t c[16][16], table[100];
struct point { int x, y, z; } points[20];

F void product(void) {
  for (int i = 0; i < 16; i++) // the loops in it take every level
    for (int j = 0; j < 16; j++) { // of 16 trips at level 1 with `cv.setupi`
      int sum = 0;
      for (int k = 0; k < 64; k++) sum += a[i][k] * b[j][k]; // at level 0
      c[i][j] = sum;
    }
}

F int dot(const int8_t *x, const int8_t *y, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i]; // at level 0 with `cv.setup` [
  return sum;
}

F void fixed(void) {
  for (int i = 0; i < 100; i++) table[i] = table[i] * 3 + i; // of 100 trips
}

F int strided(const struct point *p, const struct point *end) {
  int sum = 0;
  for (; p != end; p++) sum += p->x * p->z; // at level 0 with `cv.setup` [
  return sum;
}

F uint32_t unguarded(uint32_t h, uint32_t n) {
  do h = (h ^ h >> 3) * 5 + 1; while (--n); // kept its branch
  return h;
}

F void fill(int32_t *p, int32_t *end, int value) {
  while (p != end) *p++ = value; // would save no instruction
}

F uint32_t few(uint32_t n, uint32_t h) {
#pragma nounroll
  for (uint32_t i = 0; i != (n & 3); i++) h = (h ^ h >> 3 ^ i) * 9; // would save no instruction
  return h;
}

F int length(const int8_t *p) {
  int sum = 0;
  while (*p) sum = sum * 3 + *p++; // does not compare a counter
  return sum;
}

F void calls(int n) {
  for (int i = 0; i < n; i++) printf("%d ", table[i]); // it has a call
}

F void fenced(int n) {
  for (int i = 0; i < n; i++) __atomic_store_n(&table[i], i, __ATOMIC_SEQ_CST); // `fence` cannot be in one
}

int main(void) {
  uint32_t h = 1;
  for (int i = 0; i < 1024; i++) a[i / 64][i % 64] = h = h * 69069 + 1, b[i / 64][i % 64] = h >> 9;
  for (int i = 0; i < 20; i++) points[i] = (struct point){i, i + 1, 7 - i};
  a[15][63] = 0;
  product();
  fixed();
  fill(table + 3, table + 5, 9);
  fenced(2);
  calls(7);
  for (int n = 0; n < 18; n++) h = unguarded(h + dot(a[n % 16], b[3], n) + strided(points, points + n), n + 1);
  h = few(h, h);
  for (int i = 0; i < 256; i++) h = h * 31 + c[i / 16][i % 16];
  printf("%08x %d\n", (unsigned)h, length(a[15] + 55));
}
