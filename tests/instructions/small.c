// Work for a small core: frames of many sizes, floats, narrow accesses, SHA-256's functions and custom instructions.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

// A fused product would round in another way than the library's does.
#pragma STDC FP_CONTRACT OFF

#define APART __attribute__((noinline))

typedef unsigned long word;

static uint32_t turn(uint32_t x, int n) { return x >> n | x << (32 - n); }

APART uint32_t sigmas(uint32_t a, uint32_t b) {
  return (turn(a, 7) ^ turn(a, 18) ^ a >> 3) + (turn(b, 6) ^ turn(b, 11) ^ turn(b, 25));
}

APART word stir(word a, word b) { return a * 2654435761u + (b >> 3); }

// The match stands just before the pop.
APART word one_saved(word a, word b) { return (stir(a, b) << 5) ^ a; }

APART word two_moved(word a, word b) {
  word first = stir(a, b), second = stir(first, a);
  return stir(a, b) + ((first << 5) ^ second) + a * b;
}

APART word many_saved(word a, word b, word c, word d) {
  word e = stir(a, b), f = stir(c, d), g = stir(e, f), h = stir(g, a), i = stir(h, b), j = stir(i, c);
  word k = stir((j << 5) ^ d, e + f * g);
  return ((a << 5) ^ b) + c * d + (e ^ f) + g * h + ((i << 5) ^ j) + stir(k, a);
}

APART int gives_zero(word *to, word a) {
  *to += stir(a, a) * a;
  return 0;
}

APART float smooth(float x, float y, word *mixed) {
  float z = x * y - x / (__builtin_fabsf(y) + 1.5f);
  *mixed = (*mixed << 5) ^ (word)(long)z;
  return z < y ? __builtin_copysignf(z, x) : (float)(int)(*mixed & 0xffff) - z;
}

APART void narrow(uint8_t *bytes, int16_t *halves) {
  bytes[1] = ~(bytes[0] * bytes[3]);
  halves[1] = halves[0] + (uint16_t)halves[1] / 3 + (bytes[1] | bytes[2] << 8);
}

int main(void) {
  word sum = 1;
  float x = 0.75f;
  uint8_t bytes[4] = {1, 2, 3, 4};
  int16_t halves[2] = {-5, 6};
  for (word round = 0; round < 40; round++) {
    sum += sigmas(sum, round ^ sum >> 7) + one_saved(sum, round) + two_moved(round, sum);
    sum += many_saved(sum, round, sum >> 9, ~sum);
    int zero = gives_zero(&sum, round);
    x = smooth(x / 64, (float)round - 20.25f, &sum);
    bytes[round % 4] += sum;
    narrow(bytes, halves);
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    printf("%lx %lx %d %d\n", sum, (word)bits, halves[1], zero);
  }
}
