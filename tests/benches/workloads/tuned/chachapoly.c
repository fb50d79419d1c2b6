// Encrypts and authenticates with Mbed TLS's ChaCha20 and Poly1305.

// Defining its guard leaves out the default configuration, which has assembly.
#define MBEDTLS_CONFIG_H
#define MBEDTLS_CHACHA20_C
#define MBEDTLS_CHACHAPOLY_C
#define MBEDTLS_POLY1305_C
#include <mbedtls-sys-auto/vendor/library/chacha20.c>
#include <mbedtls-sys-auto/vendor/library/chachapoly.c>
#include <mbedtls-sys-auto/vendor/library/constant_time.c>
#include <mbedtls-sys-auto/vendor/library/platform_util.c>
#include <mbedtls-sys-auto/vendor/library/poly1305.c>

#include "../inputs.h"

static unsigned char key[32], nonce[12], bytes[4096], tag[16];

int main(void) {
  make_noise(key, sizeof key);
  make_noise(bytes, sizeof bytes);
  mbedtls_chachapoly_context context;
  mbedtls_chachapoly_init(&context);
  mbedtls_chachapoly_setkey(&context, key);
  for (int round = 0; round < REPEATS(599); round++) {
    make_noise(nonce, sizeof nonce);
    if (mbedtls_chachapoly_encrypt_and_tag(&context, sizeof bytes, nonce, 0, 0, bytes, bytes, tag)) return 1;
  }
  printf("%x\n", checksum(0, tag, sizeof tag));
}
