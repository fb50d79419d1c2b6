// Encodes and decodes Base64 with Mbed TLS.

// Defining its guard leaves out the default configuration, which has assembly.
#define MBEDTLS_CONFIG_H
#define MBEDTLS_BASE64_C
#include <mbedtls-sys-auto/vendor/library/base64.c>
#include <mbedtls-sys-auto/vendor/library/constant_time.c>
#include <mbedtls-sys-auto/vendor/library/platform_util.c>

#include "../inputs.h"

static unsigned char bytes[3000], coded[4001], decoded[sizeof bytes];

int main(void) {
  make_noise(bytes, sizeof bytes);
  size_t size, length;
  for (int round = 0; round < REPEATS(199); round++) {
    if (mbedtls_base64_encode(coded, sizeof coded, &size, bytes, sizeof bytes - round % 3)) return 1;
    if (mbedtls_base64_decode(decoded, sizeof decoded, &length, coded, size)) return 1;
  }
  printf("%x\n", checksum(checksum(0, coded, size), decoded, length));
}
