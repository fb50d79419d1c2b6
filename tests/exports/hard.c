// Holds each builtin of `hard.isa` against plain C. It is C++ too.

#include <stdint.h>
#include <stdio.h>

static int failures, calls;

#define SAME(actual, expected) \
  if ((actual) != (expected)) { \
    failures++; \
    printf("line %d fails\n", __LINE__); \
  }

static long counted(long value) {
  calls++;
  return value;
}

// `a` arrives in a0, where `wider` cannot take it.
__attribute__((noinline)) static void check(long a, long b) {
  SAME(__builtin_riscv_wider(a, b), a | b);
  SAME(__builtin_riscv_scramble(a, -250), a * 3 - 250);
  SAME(__builtin_riscv_scramble(__builtin_riscv_scramble(b, 258), 2 + 4), (b * 3 + 258) * 3 + 6);
  typedef short halves __attribute__((vector_size(4)));
  typedef unsigned char bytes __attribute__((vector_size(4)));
  halves pair = {(short)a, -2};
  bytes four = {1, 0, 0, (unsigned char)b};
  SAME(__builtin_riscv_spread(pair, four)[0], (short)(a - 1));
  SAME(__builtin_riscv_spread(pair, four)[1], (unsigned char)b - 2);
  SAME(__builtin_riscv_nand(a, b), ~(a & b));
  SAME(__builtin_riscv_xor48(a, INT32_MIN + 0x12345), a ^ (INT32_MIN + 0x12345));
  SAME(__builtin_riscv_add64(a, 0xfedcba98u), (unsigned long)a + 0xfedcba98u);
  SAME(__builtin_riscv_saved(a, b), a - 2 * b);
  SAME(__builtin_riscv_linked(a), a + 1);
  SAME(__builtin_riscv_with_sign(-1.0f, b * b), -(double)(b * b));
#if __riscv_xlen == 32
  SAME(__builtin_riscv_pair((uint64_t)a << 20, 0x123456789u, b), ((uint64_t)a << 20) + 0x123456789u * (uint32_t)b);
#endif
  short rest;
  SAME(__builtin_riscv_divmod(a & 0xffff, 7, &rest), (a & 0xffff) / 7);
  SAME(rest, (a & 0xffff) % 7);
  SAME(__builtin_riscv_widen(a, a, b, 0x80000000u), (long)(uint8_t)a + (int8_t)a + (uint16_t)b + 256 + INT32_MIN - 256);
  SAME(__builtin_riscv_extract(a, 4, 28), (long)((uint32_t)a >> 4));
  SAME(__builtin_riscv_next(a, b), a - b);
  SAME(__builtin_riscv_coded(a, 13, 3), a + 55);
  SAME(__builtin_riscv_scale(a, 64), a * 64);
  SAME(__builtin_riscv_scale(a, 3), a * 3);
  SAME(__builtin_riscv_clmul(a, 5), a - 5);
  SAME(__builtin_riscv_clmul(a, -2048), a + 2048);
  SAME(__builtin_riscv_clmul(a, __builtin_riscv_clmul(b, 1)), a - b + 1);

  __builtin_riscv_set_bias(a);
  long first = __builtin_riscv_biased(1);
  __builtin_riscv_set_bias(b);
  long second = __builtin_riscv_biased(1);
  SAME(first, a + 1);
  SAME(second, b + 1);

  calls = 0;
  SAME(__builtin_riscv_scale(counted(a), 3), a * 3);
  SAME(__builtin_riscv_clmul(counted(a), counted(b)), a - b);
  SAME(calls, 3);

  int cells[2] = {1, 2};
  SAME(__builtin_riscv_fetch(cells), 1);
  cells[0] = a;
  SAME(__builtin_riscv_fetch(cells), a);
  __builtin_riscv_pause(cells, b, 4);
  SAME(cells[1], b);
}

int main(void) {
  static volatile long inputs[] = {0x1234a6, 77, 0x8f, 1000, 3, 12};
  for (int i = 0; i < 6; i += 2)
    check(inputs[i], inputs[i + 1]);
  printf("%d failures\n", failures);
  return failures;
}
