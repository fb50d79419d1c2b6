// SHA-256 as FIPS 180-4 has it, of its example of a million letters.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t constants[64], state[8];

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

static void compress(const unsigned char *block) {
  uint32_t w[64], a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
  for (int t = 0; t < 16; t++, block += 4) w[t] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
  for (int t = 16; t < 64; t++) {
    uint32_t x = w[t - 15], y = w[t - 2];
    w[t] = (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10) + w[t - 7] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[t - 16];
  }
  for (int t = 0; t < 64; t++) {
    uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + constants[t] + w[t];
    uint32_t second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

// The first 32 bits of the fraction of a square root or a cube root.
static uint32_t root(int number, int is_cube) {
  double x = 4;
  for (int step = 0; step < 9; step++) x = is_cube ? (2 * x + number / (x * x)) / 3 : (x + number / x) / 2;
  return (x - (int)x) * 0x1p32;
}

int main(void) {
  for (int number = 2, found = 0, factor; found < 64; number++) {
    for (factor = 2; number % factor;) factor++;
    if (factor < number) continue;
    if (found < 8) state[found] = root(number, 0);
    constants[found++] = root(number, 1);
  }
  static unsigned char block[64], last[64] = {0x80, [61] = 0x7a, 0x12};
  memset(block, 'a', sizeof block);
  for (int i = 0; i <= 1000000 / 64; i++) compress(i < 1000000 / 64 ? block : last);
  for (int i = 0; i < 8; i++) printf("%08lx", (unsigned long)state[i]);
  puts("");
}
