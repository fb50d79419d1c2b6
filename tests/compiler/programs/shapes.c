// Plain C and builtins for `shapes.isa`. The comment before a function names custom mnemonics that it must have.
// `rest_hi` is named like the label of a relocation, and its first instruction is replaced.

#include <math.h>
#include <stdio.h>
#include <string.h>

#define F __attribute__((noinline))

// c.nand
F long neither(long a, long b) { return ~(a & b); }
// modulo
F long rest_hi(long a, long b) { return a % b; }
// (none)
F long quotient(long a, long b) { return a / b; }
// lowest
F long trailing(unsigned long a) { return __builtin_ctzl(a); }
// (none)
F long trailing_or_all(unsigned long a) { return __builtin_ctzg(a, 8 * (int)sizeof a); }
// flesser
F float lesser(float a, float b) { return a < b ? a : b; }
// rootof
F float root(float a) { return sqrtf(fabsf(a)); }
// sine
F float wave(float a) { return sinf(a); }
// fsum
F float sum(float a, float b) { return __builtin_riscv_fsum(a, b); }
// hneg
F _Float16 negated(_Float16 a) { return __builtin_riscv_hneg(a); }
// chop
F unsigned short chopped(float a) { __bf16 b = __builtin_riscv_chop(a); unsigned short c; memcpy(&c, &b, 2); return c; }

volatile long zero;

int main(void) {
  printf("%ld %ld %ld ", neither(zero + 12, zero + 10), rest_hi(zero - 47, zero + 10), quotient(zero - 47, zero + 10));
  printf("%ld %d ", trailing(zero + 48), trailing_or_all(zero) == 8 * sizeof zero);
  printf("%g %g %g ", lesser(zero + 2, zero + 1), lesser(zero + NAN, zero + 3), fabsf(lesser(zero + 4, zero + NAN)));
  printf("%g %g %g %g %x\n", root(zero - 6.25f), wave(zero), sum(zero + 1.5f, 4), (float)negated(zero + 2.5f), chopped(zero + 1.5f));
}
