// Encrypts and authenticates with Mbed TLS's AES in GCM mode.

// Defining its guard leaves out the default configuration, which has assembly.
#define MBEDTLS_CONFIG_H
#define MBEDTLS_AES_C
#define MBEDTLS_CIPHER_C
#define MBEDTLS_GCM_C
#include <mbedtls-sys-auto/vendor/library/aes.c>
#include <mbedtls-sys-auto/vendor/library/cipher.c>
#include <mbedtls-sys-auto/vendor/library/cipher_wrap.c>
#include <mbedtls-sys-auto/vendor/library/constant_time.c>
#include <mbedtls-sys-auto/vendor/library/gcm.c>
#include <mbedtls-sys-auto/vendor/library/platform_util.c>

#include "../inputs.h"

static unsigned char key[32], nonce[12], bytes[4096], tag[16];

int main(void) {
  make_noise(key, sizeof key);
  make_noise(bytes, sizeof bytes);
  mbedtls_gcm_context gcm;
  mbedtls_gcm_init(&gcm);
  for (int round = 0; round < REPEATS(299); round++) {
    make_noise(nonce, sizeof nonce);
    if (mbedtls_gcm_setkey(&gcm, MBEDTLS_CIPHER_ID_AES, key, round % 2 ? 256 : 128)) return 1;
    mbedtls_gcm_crypt_and_tag(&gcm, MBEDTLS_GCM_ENCRYPT, sizeof bytes, nonce, 12, 0, 0, bytes, bytes, 16, tag);
  }
  printf("%x\n", checksum(0, tag, sizeof tag));
}
