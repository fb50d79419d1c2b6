// The rounds of SHA-256 and of ChaCha, with random numbers for their constants.

#include "../workload.h"

static uint32_t constants[64], state[16];
static unsigned char message[1 << 12];

static uint32_t right(uint32_t x, int n) { return x >> n | x << (32 - n); }

static void compress(const unsigned char *block) {
  uint32_t w[64], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6];
  uint32_t h = state[7];
  memcpy(w, block, 64);
  for (int i = 0; i < 16; i++) w[i] = __builtin_bswap32(w[i]);
  for (int i = 16; i < 64; i++) {
    uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (right(x, 7) ^ right(x, 18) ^ x >> 3) + w[i - 7] + (right(y, 17) ^ right(y, 19) ^ y >> 10);
  }
  for (int i = 0; i < 64; i++) {
    uint32_t one = h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    uint32_t two = (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + one, d = c, c = b, b = a, a = one + two;
  }
  uint32_t all[] = {a, b, c, d, e, f, g, h};
  for (int i = 0; i < 8; i++) state[i] += all[i];
}

static void quarter(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d) {
  *a += *b, *d = right(*d ^ *a, 16), *c += *d, *b = right(*b ^ *c, 20);
  *a += *b, *d = right(*d ^ *a, 24), *c += *d, *b = right(*b ^ *c, 25);
}

static void shuffle(void) {
  for (int round = 0; round < 20; round++)
    for (int i = 0, step = round % 2; i < 4; i++)
      quarter(&state[i], &state[4 + (i + step) % 4], &state[8 + (i + 2 * step) % 4], &state[12 + (i + 3 * step) % 4]);
}

int main(void) {
  for (int i = 0; i < 64; i++) constants[i] = next();
  for (size_t i = 0; i < sizeof message; i++) message[i] = next();
  for (int round = 0; round < REPEATS(400); round++)
    for (size_t at = 0; at < sizeof message; at += 64) compress(message + at), shuffle();
  printf("%lx\n", (unsigned long)state[0]);
}
