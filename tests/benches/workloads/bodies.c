// Gravity between 32 bodies, in double precision.

#include <math.h>

#include "workload.h"

enum { N = 32 };
static double place[N][3], speed[N][3];

int main(void) {
  for (int i = 0; i < 3 * N; i++) place[i / 3][i % 3] = next() / 1e9;
  for (int step = 0; step < REPEATS(4000); step++) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < i; j++) {
        double apart[3], square = 0.01;
        for (int k = 0; k < 3; k++) apart[k] = place[i][k] - place[j][k], square += apart[k] * apart[k];
        double pull = 0.001 / (square * sqrt(square));
        for (int k = 0; k < 3; k++) speed[i][k] -= apart[k] * pull, speed[j][k] += apart[k] * pull;
      }
    for (int i = 0; i < 3 * N; i++) place[i / 3][i % 3] += 0.001 * speed[i / 3][i % 3];
  }
  printf("%a %a\n", place[0][0], speed[N - 1][2]);
}
