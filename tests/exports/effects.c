// Calls the builtins of `effects.isa`. Its last call traps.

#include <fenv.h>
#include <stdbool.h>
#include <stdio.h>

register long own __asm__("s3");
#ifndef __clang__
register double own_float __asm__("fs2");
#endif

#define SAME(actual, expected) \
  if ((actual) != (expected)) \
  printf("line %d fails\n", __LINE__)

static volatile int zero, words[26];
static volatile double doubles[26];

// No element is set, so it never calls them.
__attribute__((noinline)) static int guarded(const volatile int *set, int count, int bad, const int *nowhere) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    if (set[i])
      sum += __builtin_riscv_below(bad, bad) + __builtin_riscv_pick(1, bad) + __builtin_riscv_peek(nowhere);
  return sum;
}

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17) F(18) \
  F(19) F(20) F(21) F(22) F(23) F(24) F(25)
#define READ(i) int word##i = words[i]; double double##i = doubles[i];
#define WRITE(i) words[i] = word##i; doubles[i] = double##i;

// It wants every register, and calls a builtin meanwhile.
__attribute__((noinline)) static int busy(void) {
  EACH(READ)
  int old = __builtin_riscv_swap_s2(5, 0);
  EACH(WRITE)
  return old;
}

// Its array makes it use a frame pointer.
__attribute__((noinline)) static int with_frame(int count) {
  volatile int cells[count];
  cells[0] = 9;
  cells[1] = __builtin_riscv_framed(cells[0], 2);
  return cells[0] * cells[1];
}

static void registers(void) {
  __builtin_riscv_swap_t3(11, 0);
  __builtin_riscv_swap_s2(12, 0);
  __builtin_riscv_set_t4(6, 0);
  __builtin_riscv_swap_ft3(13, 0);
  __builtin_riscv_swap_a5(15, 0);
  __builtin_riscv_swap_t0(16, 0);
  printf("%s%.0f", "", 0.0);
#ifndef __clang__
  own_float = 2.5;
#endif
  own = 14;
  int first = __builtin_riscv_xor_t4(3), old = busy();
  int differences = __builtin_riscv_scratch(zero + 9, 4) + __builtin_riscv_pinned(zero + 9, 3) + with_frame(zero + 2);
  int kept = __builtin_riscv_swap_t3(0, 0) * 100 + __builtin_riscv_swap_s2(0, 0);
  __builtin_riscv_set_t4(9, 0);
  int second = __builtin_riscv_xor_t4(3);
  SAME(__builtin_riscv_swap_ft3(0, 0), 13);
  SAME(__builtin_riscv_swap_a5(0, 0) * 100 + __builtin_riscv_swap_t0(0, 0), 1516);
#ifndef __clang__
  SAME(own_float, 2.5);
#endif
  SAME(own, 14);
  SAME(old, 12);
  SAME(kept, 1105);
  SAME(first * 100 + second, 510);
  SAME(differences, 5 + 6 + 63);
}

static void environment(float one, float tiny) {
  fesetround(FE_DOWNWARD);
  float low = __builtin_riscv_plus(one, tiny);
  fesetround(FE_UPWARD);
  float high = __builtin_riscv_plus(one, tiny);
  fesetround(FE_TONEAREST);
  SAME(low < high, true);
  feclearexcept(FE_ALL_EXCEPT);
  __builtin_riscv_plus(one, tiny);
  SAME(fetestexcept(FE_ALL_EXCEPT), FE_INEXACT);
}

int main(void) {
  SAME(guarded(words, zero + 4, zero + 99, (const int *)(long)zero), 0);
  registers();
  environment(zero + 1.0f, 1e-10f);
  SAME(__builtin_riscv_twin1(10, 0) * 10000 + __builtin_riscv_twin2(10, 0) * 100 + __builtin_riscv_own_sub(10, 0), 111213);

  bool other;
  SAME(__builtin_riscv_truths(2, 0x100, &other), true);
  SAME(other, false);
  SAME(__builtin_riscv_truths(0x100, 2, &other), false);
  SAME(*(unsigned char *)&other, 1);
  SAME(__builtin_riscv_add_truths(zero + 0x100, 0x200), 2);

  puts("done");
  fflush(stdout);
  __builtin_riscv_below(zero, 0);
  puts("the trap was dropped");
}
