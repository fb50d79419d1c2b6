// A tiled matrix multiply whose result is flushed from the cache, a band of rows at a time.
//
//   isakit run --stats nvm.isa main.c
//
// It shows where a pragma puts instructions. It makes no claim about recovery from a crash.

#include <stddef.h>
#include <stdio.h>

enum { N = 32, TILE = 8, CACHE_LINE = 64 };

static double a[N][N], b[N][N];
static _Alignas(CACHE_LINE) double c[N][N];

// Flushes the rows that the tile at row `ii` has just written: TILE * N * 8 / CACHE_LINE = 32 lines.
// It is called (N / TILE)^2 = 16 times, which makes 512 flushes and 16 fences.
static void nvm_persist(void *array, size_t size, long ii) {
  size_t row = size / N;
  char *first = (char *)array + ii * row;
  for (char *line = first; line < first + TILE * row; line += CACHE_LINE)
    __asm__ volatile("cbo.flush (%0)" : : "r"(line) : "memory");
  __asm__ volatile("fence rw, rw" : : : "memory");
}

static void multiply(void) {
#pragma clang loop recompute (c ii)
  for (int kk = 0; kk < N; kk += TILE)
    for (int ii = 0; ii < N; ii += TILE)
      for (int jj = 0; jj < N; jj += TILE)
        for (int i = ii; i < ii + TILE; i++)
          for (int j = jj; j < jj + TILE; j++)
            for (int k = kk; k < kk + TILE; k++)
              c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = i + 2 * j;
      b[i][j] = 3 * i - j;
    }
  multiply();

  // Each element has a weight of its own, so that none can change or move unseen.
  long long checksum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      checksum += (long long)c[i][j] * (i * N + j + 1);
  printf("checksum %lld\n", checksum);
}
