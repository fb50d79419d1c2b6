// Raises 1024-bit numbers to a power, modulo another, with Mbed TLS.

// Defining its guard leaves out the default configuration, which has assembly.
#define MBEDTLS_CONFIG_H
#define MBEDTLS_BIGNUM_C
#include <mbedtls-sys-auto/vendor/library/bignum.c>
#include <mbedtls-sys-auto/vendor/library/constant_time.c>
#include <mbedtls-sys-auto/vendor/library/platform_util.c>

#include "../inputs.h"

static unsigned char bytes[128];

int main(void) {
  mbedtls_mpi numbers[4], *base = numbers, *power = numbers + 1, *modulus = numbers + 2, *result = numbers + 3;
  for (int i = 0; i < 4; i++) mbedtls_mpi_init(numbers + i);
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(19); round++) {
    for (int i = 0; i < 3; i++) {
      make_noise(bytes, sizeof bytes);
      bytes[sizeof bytes - 1] |= 1;
      mbedtls_mpi_read_binary(numbers + i, bytes, numbers + i == power ? 64 : sizeof bytes);
    }
    if (mbedtls_mpi_exp_mod(result, base, power, modulus, 0)) return 1;
    mbedtls_mpi_write_binary(result, bytes, sizeof bytes);
    sum = checksum(sum, bytes, sizeof bytes);
  }
  printf("%x\n", sum);
}
