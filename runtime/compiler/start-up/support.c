// What clang's code calls, and libgcc lacks. It needs no C library.

#include <stdint.h>

#include "linkage.h"

// A static program has one block of thread-local data, at `tp`. The ABI has the offsets 0x800 short.
WEAK void *__tls_get_addr(const uintptr_t module_and_offset[2]) {
  return (char *)__builtin_thread_pointer() + module_and_offset[1] + 0x800;
}

// It multiplies magnitudes, because clang would make a signed product a call of this very function.
#define MULTIPLY(name, bits)                                                                                           \
  WEAK _BitInt(bits) name(_BitInt(bits) a, _BitInt(bits) b, int *overflow) {                                           \
    typedef unsigned _BitInt(bits) magnitude;                                                                          \
    magnitude x = a < 0 ? -(magnitude)a : a, y = b < 0 ? -(magnitude)b : b, product;                                   \
    int is_negative = (a < 0) != (b < 0);                                                                              \
    *overflow = __builtin_mul_overflow(x, y, &product) || product > ((magnitude)-1 >> 1) + is_negative;                \
    return is_negative ? -product : product;                                                                           \
  }

MULTIPLY(__mulosi4, 32)
MULTIPLY(__mulodi4, 64)
MULTIPLY(__muloti4, 128)

#define AS(type, value) ((union { __typeof__(value) from; type to; }){value}.to)

WEAK float __extendhfsf2(_Float16 half) {
  uint32_t bits = AS(uint16_t, half), sign = bits >> 15 << 31, fraction = bits & 0x3ff;
  int exponent = bits >> 10 & 31;
  if (exponent == 31) return AS(float, sign | 0x7f800000 | fraction << 13 | (fraction ? 0x400000 : 0));
  if (!exponent && !fraction) return AS(float, sign);
  if (!exponent)
    for (fraction <<= 1; !(fraction & 0x400); fraction <<= 1) exponent--;
  return AS(float, sign | (exponent + 127 - 15) << 23 | (fraction & 0x3ff) << 13);
}

// Rounds a float to the nearest of 16 bits, or the even one. `top` is its highest 64 bits, with the lowest of them set
// if any below is. `from` and `to` are the widths of the two exponents.
static uint16_t narrow(uint64_t top, int from, int to) {
  int width = 63 - from, kept = 15 - to, exponent = top >> width & ((1 << from) - 1);
  uint32_t sign = top >> 63 << 15, infinity = ((1 << to) - 1) << kept;
  uint64_t fraction = top & ((1ull << width) - 1);
  if (exponent == (1 << from) - 1) return sign | infinity | (fraction ? 1 << (kept - 1) | fraction >> (width - kept) : 0);
  if (exponent) fraction |= 1ull << width;
  // One less than the result's exponent field, to which the leading bit adds.
  exponent = (exponent ? exponent : 1) - (1 << (from - 1)) + (1 << (to - 1)) - 1;
  int dropped = width - kept + (exponent < 0 ? -exponent : 0);
  if (dropped > width + 1) return sign;
  uint64_t rounded = (fraction + (1ull << (dropped - 1)) - 1 + (fraction >> dropped & 1)) >> dropped;
  uint32_t magnitude = ((exponent < 0 ? 0 : exponent) << kept) + rounded;
  return sign | (magnitude < infinity ? magnitude : infinity);
}

static uint16_t from_single(float value, int to) { return narrow((uint64_t)AS(uint32_t, value) << 32, 8, to); }
static uint16_t from_double(double value, int to) { return narrow(AS(uint64_t, value), 11, to); }

static uint16_t from_quad(long double value, int to) {
  union { long double whole; struct { uint64_t low, high; }; } parts = {value};
  return narrow(parts.high | !!parts.low, 15, to);
}

WEAK _Float16 __truncsfhf2(float value) { return AS(_Float16, from_single(value, 5)); }
WEAK _Float16 __truncdfhf2(double value) { return AS(_Float16, from_double(value, 5)); }
WEAK _Float16 __trunctfhf2(long double value) { return AS(_Float16, from_quad(value, 5)); }
WEAK __bf16 __truncsfbf2(float value) { return AS(__bf16, from_single(value, 8)); }
WEAK __bf16 __truncdfbf2(double value) { return AS(__bf16, from_double(value, 8)); }
WEAK __bf16 __trunctfbf2(long double value) { return AS(__bf16, from_quad(value, 8)); }
