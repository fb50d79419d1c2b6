// Plain C for the Pats of `rich.isa`. The comment before a function names the custom mnemonics that it must have, in
// order, and `main` prints what they all give for some awkward values.

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#define F __attribute__((noinline))
typedef unsigned long word;
struct packed { char c; word w; } __attribute__((packed));
struct record { short pad[5]; uint32_t count; };

// th.mula
F word multiply_add(word acc, word a, word b) { return b * a + acc; }
// th.mula
F unsigned multiply_add_int(unsigned acc, unsigned a, unsigned b) { return acc + a * b; }
//
F word shared_product(word acc, word a, word b, word *out) { return (*out = a * b) + acc; }
//
F word one_native(word a, word b) { return a + b; }
// sh2add
F uint32_t *element(uint32_t *p, long i) { return &p[i]; }
// sh2add sh2add
F uint32_t shared_shift(uint32_t *p, uint32_t *q, long i) { return p[i] - q[i]; }
// sh3add
F word times_nine(word a) { return a * 9; }
// ror
F uint32_t rotate(uint32_t a) { return a << 5 | a >> 27; }
// andn
F uint32_t and_not(uint32_t a, uint32_t b) { return ~b & a; }
// max
F int larger(int a, int b) { return a > b ? a : b; }
// minu
F uint16_t smaller_short(uint16_t a, uint16_t b) { return a < b ? a : b; }
// bseti
F word far_bit(word a) { return a | 1 << 20; }
// field
F uint32_t bit_field(uint32_t a) { return a >> 7 & 0x3fff; }
// sum.b
F word preferred(word a, word b) { return (a << 7) - b; }
// mulhu1
F word high_product(word a, word b) {
#if __riscv_xlen == 32
  return ((uint64_t)a * b >> 32) + 1;
#else
  return ((unsigned __int128)a * b >> 64) + 1;
#endif
}
// same
F int equal(int a, int b) { return a == b; }
// choose
F word chosen(word c, word a, word b) { return c ? a : b; }
// dot
F int dot(int sum, uint32_t a, uint32_t b) { return sum + (int16_t)a * (int16_t)b + (int16_t)(a >> 16) * (int16_t)(b >> 16); }
// distance
F int signed_distance(int a, int b) { return a > b ? a - b : b - a; }
// distanceu
F unsigned distance(unsigned a, unsigned b) { return a > b ? a - b : b - a; }
// distance
F int sample_distance(const int16_t *a, const int16_t *b) { return *a > *b ? *a - *b : *b - *a; }
// distance
F int pixel_distance(const uint8_t *a, const uint8_t *b) { return *a > *b ? *a - *b : *b - *a; }
#if __riscv_xlen == 32
typedef int64_t signed_pair;
#else
typedef __int128 signed_pair;
#endif
#define FRACTION(a, b) (long)(((signed_pair)(a) * (b) + (1L << (__riscv_xlen - 2))) >> (__riscv_xlen - 1))
// fraction
F long fixed_scale(long a) { return FRACTION(a, __riscv_xlen == 32 ? -5000001 : 5000001); }
// Its factor does not fit in a word.
__attribute__((noinline))
long wide_scale(long a) { return FRACTION(a, ((signed_pair)1 << (__riscv_xlen - 1)) + 5000001); }
// fraction
F long hoisted_scale(long a, long scale, int n) { _Pragma("nounroll") while (n--) a = FRACTION(a, scale); return a; }
#define TURN(a, n) ((a) << (n) | (a) >> (__riscv_xlen - (n)))
// ror diffuse
F word diffused(word a, word b, word c) { return (a ^ TURN(a, 15) ^ TURN(a, 23)) ^ TURN(b, 7) ^ c; }
// doubles
F word doubled(word a) { return ((a & 0x7f7f7f) << 1) ^ ((a & 0x808080) >> 7); }
// clip
F int to_byte(int a) { return a < 0 ? 0 : a > 255 ? 255 : a; }
// add16
F int16_t add_samples(int16_t a, int16_t b) { int sum = a + b; return sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum; }
// nor
F word neither(word a, word b) { return ~a & ~b; }
// pack pack
F word packed_twice(word a, word b, word c) { return ((a & 0xfffff) | b << 20) / ((b & 0xfffff) | c << 20); }
// bext
F unsigned bit_at(unsigned a, unsigned n) { return a >> n & 1; }
// sh2add
F int other_space(__attribute__((address_space(1))) int *p, long i) { return p[i]; }

// addld
F word add_loaded(word a, word *p) { return a + *p; }
//
F word add_volatile(word a, volatile word *p) { return a + *p; }
//
F word add_atomic(word a, _Atomic word *p) { return a + atomic_load_explicit(p, memory_order_relaxed); }
//
F word add_past_store(word a, word *p, word *q) { word old = *p; *q = 55; return (a & *p) + old; }
//
F word load_used_twice(word a, word *p) { return (a + *p) * *p; }
//
F word add_misaligned(word a, struct packed *p) { return a + p->w; }
// lbux
F unsigned byte_at(uint8_t *p, long i) { return p[i]; }
// lhx
F int half_at(int16_t *p, long i) { return p[i]; }
// orsw
F void set_bits(uint32_t *p, uint32_t a) { *p |= a; }
//
F void set_elsewhere(uint32_t *p, uint32_t *q, uint32_t a) { *q = *p | a; }
// put
F void store_constant(uint32_t *p) { p[1] = -3; }
//
F void store_narrow_constant(uint16_t *p) { *p = -3; }
// notsb
F void store_inverse(uint8_t *p, unsigned a) { *p = ~a; }
// bump
F void bump_field(struct record *p, uint32_t a) { p->count += a; }
// bump
F void bump_bare(uint32_t *p, uint32_t a) { *p += a; }

// fsqsum
F double unfused(double a, double b) { double square = a * a; return square + b; }
//
F double fused(double a, double b) { return a * a + b; }

int main(void) {
  static const int64_t values[] = {0, 1, -1, 0x7fff, -0x8000, INT32_MAX, INT32_MIN, INT64_MIN, 0x123456789abcdef1};
  for (int i = 0; i < 81; i++) {
    word a = values[i / 9], b = values[i % 9], c = a * 77 + i, cell = b;
    uint32_t words[2] = {a, b};
    struct packed packed = {0, b};
    struct record record = {{a, b}, b};
    set_bits(words, c), set_elsewhere(words, words + 1, b), store_inverse((uint8_t *)words + 1, a);
    if (i % 4 == 0) store_constant(words), store_narrow_constant((uint16_t *)&record.count);
    bump_field(&record, a), bump_bare(words, c);
    double x = 1 + i / 7e7, y = -1;
    word results[] = {
      multiply_add(c, a, b), multiply_add_int(c, a, b), shared_product(c, a, b, &cell), one_native(a, b),
      *element(words, i % 2), shared_shift(words, words, i % 2), times_nine(a), rotate(a), and_not(a, b), larger(a, b),
      smaller_short(a, b), far_bit(a), bit_field(c), preferred(a, b), high_product(a, b), equal(a, b), chosen(a, b, c),
      dot((int16_t)c, a, b / 4 & 0x3fffffff), signed_distance((int)a / 4, (int)b / 4), distance(a, b), to_byte(a + i),
      sample_distance((int16_t[]){a}, (int16_t[]){b}), pixel_distance((uint8_t[]){a}, (uint8_t[]){b}),
      diffused(a, b, c), doubled(a), fixed_scale(a), wide_scale((long)a / 4), hoisted_scale(a, b, i % 3),
      add_samples(a, b), neither(a, b), packed_twice(a, b | 1, c), bit_at(c, i % 32),
      add_loaded(a, &cell), add_volatile(a, &cell), add_atomic(a, (_Atomic word *)&cell), add_past_store(a, &cell, &cell),
      load_used_twice(a, &cell), add_misaligned(a, &packed), byte_at((uint8_t *)words, i % 8),
      half_at(record.pad, i % 2), record.count, unfused(x, y) == fused(x, y),
    };
    for (unsigned k = 0; k < sizeof results / sizeof *results; k++) printf("%lx ", results[k]);
    printf("%a\n", unfused(x, y));
  }
}
