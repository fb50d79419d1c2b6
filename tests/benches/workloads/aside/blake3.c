// Hashes with the portable C of BLAKE3.

#include <blake3/c/blake3.c>
#include <blake3/c/blake3_dispatch.c>
#include <blake3/c/blake3_portable.c>

#include "../inputs.h"

static uint8_t bytes[1 << 14];

int main(void) {
  make_noise(bytes, sizeof bytes);
  for (int round = 0; round < REPEATS(399); round++) {
    blake3_hasher hasher;
    blake3_hasher_init(&hasher);
    blake3_hasher_update(&hasher, bytes, sizeof bytes - next() % 4096);
    blake3_hasher_finalize(&hasher, bytes, BLAKE3_OUT_LEN);
  }
  printf("%x\n", checksum(0, bytes, BLAKE3_OUT_LEN));
}
