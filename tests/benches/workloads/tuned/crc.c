// CRC-32, from a table and bit by bit.

#include "../workload.h"

static uint32_t table[256];
static unsigned char bytes[1 << 16];

static uint32_t by_bits(uint32_t crc) {
  for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
}

int main(void) {
  for (int i = 0; i < 256; i++) table[i] = by_bits(i);
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = next();
  uint32_t crc = -1;
  for (int round = 0; round < REPEATS(800); round++) {
    for (size_t i = 0; i < sizeof bytes; i++) crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 0xff];
    for (size_t i = 0; i < sizeof bytes / 8; i++) crc = by_bits(crc ^ bytes[i]);
  }
  printf("%lx\n", (unsigned long)crc);
}
