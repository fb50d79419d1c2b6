// Arithmetic on C's vector types. Each line of output is a digest of one function's results.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define VECTOR(lane, count) lane __attribute__((vector_size(count * sizeof(lane))))
typedef VECTOR(int8_t, BYTES) s8;
typedef VECTOR(uint8_t, BYTES) u8;
typedef VECTOR(int16_t, BYTES / 2) s16;
typedef VECTOR(uint16_t, BYTES / 2) u16;
typedef VECTOR(int32_t, BYTES) wide;
typedef VECTOR(uint8_t, 4) four;
#define WIDE(v) __builtin_convertvector(v, wide)

#define CASES                                                                                       \
  CASE(add, u8, a + b - c)                                                                          \
  CASE(constants, u16, (a + 3) ^ (b - (u16){1, 2}))                                                 \
  CASE(scalar, u16, a + (uint16_t)k)                                                                \
  CASE(logic, u8, (a + b) ^ ~(c & 0x5a))                                                            \
  CASE(shifts, s16, (a >> 3) ^ (b >> (int16_t)(k & 15)) ^ (s16)((u16)c << 2))                       \
  CASE(extremes, s8, __builtin_elementwise_max(a, __builtin_elementwise_min(b, c)))                 \
  CASE(saturated, s8, __builtin_elementwise_add_sat(a, b))                                          \
  CASE(floored, u16, __builtin_elementwise_sub_sat(a, b))                                           \
  CASE(half, four, __builtin_elementwise_add_sat(a, b))                                             \
  CASE(chosen, s8, ((a < b) & c) | (~(a < b) & a))                                                  \
  CASE(mixed, u8, (a + b) / (c | 1) + a)                                                            \
  CASE(dot, s8, (s8){k + __builtin_reduce_add(WIDE(a) * WIDE(b))} ^ (s8){0, __builtin_reduce_add(WIDE(c)) >> 3}) \
  CASE(lanes, s8, ({ s8 v = (s8)((u8)a + (u8)b); v[2] = k + (v[1] >> 2) + ((uint8_t)v[3] >> 1); v; }))           \
  CASE(shuffled, four, __builtin_shufflevector(a + b, c, 3, 4, 0, 0) + a)                           \
  CASE(carried, u16, ({ for (int i = 0; i < (k & 63); i++) a = i % 3 ? a + b : a - c; a; }))

#define CASE(name, type, ...)                                                             \
  __attribute__((noinline)) type name(type a, type b, type c, int k) { return __VA_ARGS__; }
CASES
#undef CASE

static uint64_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  // Some bytes are at the ends of their range.
  return (state ^ state >> 29) | (state >> 7 & 0x0101010101010101) * 0x7f;
}

int main(void) {
#define CASE(name, type, ...)                                                   \
  {                                                                             \
    uint32_t digest = 0;                                                        \
    for (int round = 0; round < 200; round++) {                                 \
      type in[3];                                                               \
      for (int i = 0; i < 3; i++) memcpy(&in[i], &(uint64_t){next()}, sizeof *in); \
      type out = name(in[0], in[1], in[2], next() >> 40);                       \
      for (unsigned i = 0; i < sizeof out; i++) digest = digest * 31 + ((uint8_t *)&out)[i]; \
    }                                                                           \
    printf("%s %08x\n", #name, (unsigned)digest);                               \
  }
  CASES
}
