// Plain C for the instructions of `derived.isa`. The comment before a function names custom mnemonics that it must have.

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#define F __attribute__((noinline))
#define TURN(x, n) ((x) >> (n) | (x) << (32 - (n)))
#if __riscv_xlen == 32
typedef long long pair;
#else
typedef __int128 pair;
#endif

// sha.sig0 sha.sig1 sha.sum0 sha.sum1
F void compress(uint32_t *state, uint32_t *w) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 16; i < 64; i++) {
    uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (TURN(x, 7) ^ TURN(x, 18) ^ x >> 3) + w[i - 7] + (TURN(y, 17) ^ TURN(y, 19) ^ y >> 10);
  }
  for (int i = 0; i < 64; i++) {
    uint32_t first = h + (TURN(e, 6) ^ TURN(e, 11) ^ TURN(e, 25)) + ((e & f) ^ (~e & g)) + w[i];
    uint32_t second = (TURN(a, 2) ^ TURN(a, 13) ^ TURN(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}
// mac
F unsigned long multiply_add(unsigned long sum, unsigned long a, unsigned long b) { return a * b + sum; }
// sadd
F long saturating(long a, long b) { pair sum = (pair)a + b; return sum > LONG_MAX ? LONG_MAX : sum < LONG_MIN ? LONG_MIN : sum; }
// q15
F long fixed_product(long a, long b) { return (pair)a * b >> 15; }
// setbit
F unsigned long with_bit(unsigned long a, unsigned long n) { return a | 1ul << n; }
// setbit
F unsigned long lone_bit(unsigned long n) { return 1ul << n; }
// clip
F long clipped(long a) { return a > 511 ? 511 : a < -512 ? -512 : a; }
// lane
F long third_byte(unsigned long a) { return (int8_t)(a >> 16); }
// lane
F long first_byte(unsigned long a) { return (int8_t)a; }
// unset
F unsigned long without_bit(unsigned long a) { return a & ~0x100000ul; }
// lhx
F long half_at(int16_t *p, long i) { return p[i]; }
// ld16be
F unsigned long big_endian(uint8_t *p) { return p[0] << 8 | p[1]; }
// bump
F void add_to(unsigned long *p, unsigned long a) { *p += a; }
// next push
F void widen(uint16_t *to, const uint8_t *from, const uint8_t *end) { while (from != end) *to++ = *from++; }
// beqi
F void store_unless(volatile long *p, long a) { if (a != 21) *p = a; }
// li32
F long large(void) { return 0x12345678; }
// wmac
F pair accumulate(pair sum, long a, long b) { return sum + (pair)a * b; }

int main(void) {
  static const int64_t values[] = {0, 1, -1, 21, 0x7fff, -0x8000, INT32_MAX, INT32_MIN, INT64_MAX, 0x123456789abcdef1};
  uint32_t state[8] = {1}, w[64] = {0};
  for (int i = 0; i < 100; i++) {
    long a = values[i / 10], b = values[i % 10], cell = 0;
    unsigned long total = a;
    uint16_t halves[4] = {a, b};
    w[i % 16] = a ^ b;
    compress(state, w), add_to(&total, b), store_unless(&cell, a), widen(halves + 1, (uint8_t *)state, (uint8_t *)state + 3);
    pair sum = accumulate(i, a, b);
    unsigned long results[] = {
      state[7], multiply_add(i, a, b), saturating(a, b), fixed_product(a, b), with_bit(a, i % 32), lone_bit(i % 32),
      clipped(a), third_byte(a), first_byte(a), without_bit(a), half_at((int16_t *)halves, i % 4),
      big_endian((uint8_t *)state + i % 3), total, cell, large(), sum, sum >> __riscv_xlen,
    };
    for (unsigned k = 0; k < sizeof results / sizeof *results; k++) printf("%lx ", results[k]);
    putchar('\n');
  }
}
