// Hashes with Mbed TLS's SHA-1.

// Defining its guard leaves out the default configuration, which has assembly.
#define MBEDTLS_CONFIG_H
#define MBEDTLS_SHA1_C
#include <mbedtls-sys-auto/vendor/library/sha1.c>

#include "../inputs.h"

static unsigned char bytes[1 << 14];

// Wiping the state after each block would count the C library's memset.
void mbedtls_platform_zeroize(void *buffer, size_t size) {}

int main(void) {
  make_noise(bytes, sizeof bytes);
  for (int round = 0; round < REPEATS(299); round++)
    if (mbedtls_sha1_ret(bytes, sizeof bytes - next() % 4096, bytes)) return 1;
  printf("%x\n", checksum(0, bytes, 20));
}
