// Prints each line on which a trap or the floating-point environment was not respected, and then traps.

#include <fenv.h>
#include <stdio.h>

#define B(name) __builtin_riscv_##name
#define APART __attribute__((noinline))
#define EXPECT(fact) ((fact) ? 0 : printf("line %d: %s\n", __LINE__, #fact))

// No element is set, so the operation in the loop never runs.
#define GUARDED(name, operation)                                  \
  APART long name(long *set, int count, unsigned long a, unsigned long b) { \
    long sum = 0;                                                 \
    for (int i = 0; i < count; i++)                               \
      if (set[i]) set[i] = sum += operation;                      \
    return sum;                                                   \
  }
GUARDED(bounded, B(bound)(a, b))
GUARDED(divided, a / b)
GUARDED(looked_up, B(prime)(a))

long unset[4];
volatile long zero, nine = 9;
volatile float one = 1, tiny = 1e-10f;

APART void rounding(void) {
#pragma STDC FENV_ACCESS ON
  float a = one, b = tiny;
  fesetround(FE_DOWNWARD);
  float low = B(fsum)(a, b);
  fesetround(FE_UPWARD);
  float high = B(fsum)(a, b);
  fesetround(FE_TONEAREST);
  EXPECT(low == 1 && high > 1);
  feclearexcept(FE_ALL_EXCEPT);
  EXPECT(!fetestexcept(FE_INEXACT));
  (void)B(fsum)(a, b);
  EXPECT(fetestexcept(FE_INEXACT));
}

typedef double Loose __attribute__((aligned(4)));
APART double loose(char *base, long offset) { return *(Loose *)(base + offset); }

int main(void) {
  EXPECT(bounded(unset, 4, nine, zero) + divided(unset, 4, nine, zero) + looked_up(unset, 4, nine, zero) == 0);
  rounding();
  _Alignas(8) char bytes[12];
  *(Loose *)(bytes + 4) = 2.5;
  EXPECT(loose(bytes, zero + 4) == 2.5);
  puts("done");
  fflush(stdout);
  (void)B(bound)(nine, 4);
}
