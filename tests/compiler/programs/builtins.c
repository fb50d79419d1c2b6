// Calls a builtin of every kind in `rich.isa`, and prints each line on which one differs from the same sum in C.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define B(name) __builtin_riscv_##name
#define APART __attribute__((noinline)) static
#define EXPECT(fact) ((fact) ? checked++ : printf("line %d: %s\n", __LINE__, #fact))

static int checked;
static volatile int three = 3, ten = 10;

static void constants(void) {
  enum { HIGH = 1 };
  EXPECT(B(lane)(0x12345678, 0) == 0x5678 && B(lane)(0x12345678, HIGH * sizeof(char)) == 0x1234);
  EXPECT(B(step)(three, 60) == 63);
  EXPECT(B(field)(0xabcdef01, 8, 12) == 0xdef);
  EXPECT(B(offset)(three, 200) == 203);
  EXPECT(B(either)(three, -5) == -2 && B(either)(three, 5000) == 5003 && B(either)(three, ten) == 13);
  EXPECT(B(add48)(three, -0x12345678) == 3 - 0x12345678);
  EXPECT(B(xor64)(three, 0xdeadbeef) == (3 ^ 0xdeadbeef));
  // LLVM would like to make these two calls one.
  EXPECT((three > ten ? B(step)(ten, 4) : B(step)(ten, 8)) == 18);
}

APART int tied(int acc) {
  int r = B(mac)(acc, 3, 4);
  return r + acc;
}

static void widths(void) {
  EXPECT(tied(ten) == 32);
  EXPECT(B(top)(0x40000000 + three - 3) == 0x80000000u);
  EXPECT((unsigned long long)B(top)(0x40000000 + three - 3) == 0x80000000ull);
  EXPECT(B(high)(0x80000000u + three) == -1 && B(high)(0x80000000u) == -1);
  EXPECT(B(of_byte)(three - 4) == 510 && B(of_byte)(255) == 510);
  EXPECT(B(of_char)(three - 6) == 2 * (char)-3);
  EXPECT(B(of_short)(three + 97) == -56);
  EXPECT(B(of_bool)(ten) == 1 && B(of_bool)(0) == 0);
  EXPECT(B(clmul_32)(three) == 6 && B(clmul_step)(ten) == 20);
  EXPECT(B(twice)(three) + ten == 16);
}

APART int crowded(int a, int b, int c, int d, int e, int f, int g, int h) {
  int sum = B(small)(h, g) + B(small)(g, h) + B(odd)(f, a) + B(rising)(e, b) + B(rising)(b, e) + B(rising)(c, c);
  return B(spoil)(sum) + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

APART int64_t pairs(int first, int64_t a, int64_t b) { return B(wmac)(a, b, first) - B(wmac)(b, b, 0) + a; }

APART void fill(char *bytes, int count) { bytes[count - 1] = count; }

APART int with_frame(int count) {
  __attribute__((aligned(64))) char aligned[3];
  char *grown = (char *)__builtin_alloca(count);
  fill(aligned, 3), fill(grown, count);
  count = B(spoil)(grown[count - 1]);
  fill(aligned, 2);
  return B(small)(count, aligned[2]);
}

static void registers(void) {
  bool has_rest;
  EXPECT(B(inexact)(16, ten, &has_rest) == 1 && *(volatile char *)&has_rest == 1);
  EXPECT(with_frame(ten) == 36);
  int rest, quotient = B(divmod)(-47, ten, &rest);
  EXPECT(quotient == -4 && rest == -7);
  EXPECT(B(favgf)(three, 0.5f) == 1.75f && B(favg)(ten, 1e10) == 5000000005.0);
  EXPECT(crowded(three - 2, three - 1, three, three + 1, three + 2, ten - 4, ten - 3, ten - 2) == 31 + 29 + 5 + 1 + 204);
  EXPECT(pairs(-three, 1ll << 40, 0xffffffffll + ten) == (2ll << 40) - 4 * (0xffffffffll + 10));
  EXPECT(B(product)(three, ten) == 61);
  EXPECT(B(queued)(three, ten) == -7);
}

APART int with_bias(int a, int b, int c, int d) {
  B(set_bias)(a);
  int sum = 0;
  for (int i = 0; i < b; i++) sum += B(biased)(i * c) + d;
  return sum;
}

APART int sum_of_pair(const int *pair) {
  int second, first = B(load_pair)(pair, &second);
  return first - second;
}

static void effects(void) {
  EXPECT(with_bias(ten, three, ten, three) == 30 + 30 + 9);

  B(clear)(), B(add)(2), B(add)(2);
  int before = B(read)();
  B(add)(1);
  EXPECT(before == 4 && B(read)() == 5);
  B(send)(ten, three);
  EXPECT(B(ask)(ten, three) == 73);

  int buffer[3] = {1, 2, 3};
  before = B(peek)(buffer);
  buffer[0] = 7;
  EXPECT(before == 1 && B(peek)(buffer) == 7);
  B(poke)(&buffer[1], ten);
  EXPECT(buffer[1] == 10 && sum_of_pair(buffer) == -3);

  int sum = 0;
  for (const int *at = buffer; at != buffer + 3;) sum += B(next)(at, &at);
  EXPECT(sum == 20);
}

int main(void) {
  constants(), widths(), registers(), effects();
  printf("%d checked\n", checked);
}
