// What every random program starts with.

#include <stdio.h>
void _exit(int);

typedef unsigned long U;
typedef U Loose __attribute__((aligned(1), may_alias));

volatile U seed = 0x9e3779b9, nothing, integers[30];
volatile double floats[32];
U memory[9] = {3, 1, 4, 1, 5, 9, 2, 6, 5}, results[12], count = 4;
// None is ever set, so what stands behind one must not run.
char open[4];

// Needs every register of both banks.
__attribute__((noinline)) void crowd(void) {
  U i[30];
  double f[32];
#pragma GCC unroll 32
  for (int n = 0; n < 32; n++) i[n % 30] = integers[n % 30], f[n] = floats[n];
#pragma GCC unroll 32
  for (int n = 0; n < 32; n++) integers[n % 30] = i[29 - n % 30], floats[n] = f[31 - n];
}

static void report(void) {
  for (int n = 0; n < 12; n++) printf("%lx %lx\n", results[n], memory[n % 9]);
  fflush(stdout);
}

