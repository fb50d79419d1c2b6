// Products of integer matrices.

#include "../workload.h"

enum { N = 120 };
static uint32_t a[N][N], b[N][N], c[N][N];

int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = next(), b[i / N][i % N] = next();
  for (int round = 0; round < REPEATS(70); round++) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        uint32_t sum = round;
        for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      }
    memcpy(a, c, sizeof a);
  }
  printf("%lx\n", (unsigned long)a[N / 2][N / 3]);
}
