// 1.6 GB of arrays, of which one element in 64 of each diagonal is touched.

#include <stdio.h>

enum { N = 8192 };
static volatile double a[N][N], b[N][N], c[N][N];

int main(void) {
  double sum = 0;
  for (int i = 0; i < N; i += 64) a[i][i] = 256, b[i][i] = 512;
  for (int i = 0; i < N; i += 64) sum += c[i][i] += a[i][i] * b[i][i];
  printf("%.0f\n", sum + c[N - 1][N - 1]);
}
