// Encrypts with Mbed TLS's triple DES in CBC mode.

// Defining its guard leaves out the default configuration, which has assembly.
#define MBEDTLS_CONFIG_H
#define MBEDTLS_CIPHER_MODE_CBC
#define MBEDTLS_DES_C
#include <mbedtls-sys-auto/vendor/library/des.c>
#include <mbedtls-sys-auto/vendor/library/platform_util.c>

#include "../inputs.h"

static unsigned char key[24], chain[8], bytes[4096];

int main(void) {
  make_noise(bytes, sizeof bytes);
  mbedtls_des3_context des;
  mbedtls_des3_init(&des);
  for (int round = 0; round < REPEATS(199); round++) {
    make_noise(key, sizeof key);
    mbedtls_des3_set3key_enc(&des, key);
    if (mbedtls_des3_crypt_cbc(&des, MBEDTLS_DES_ENCRYPT, sizeof bytes, chain, bytes, bytes)) return 1;
  }
  printf("%x\n", checksum(0, chain, sizeof chain));
}
