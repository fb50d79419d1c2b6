// Compresses text with LZ4's thorough mode, and expands it again.

#include <lz4-sys/liblz4/lib/lz4.c>
#include <lz4-sys/liblz4/lib/lz4hc.c>

#include "../inputs.h"

static char text[1 << 15], packed[LZ4_COMPRESSBOUND(sizeof text)], unpacked[sizeof text];
static LZ4_streamHC_t state;

int main(void) {
  make_text(text, sizeof text);
  int total = 0;
  for (int round = 0; round < REPEATS(39); round++) {
    int size = LZ4_compress_HC_extStateHC(&state, text, packed, sizeof text, sizeof packed, 9);
    if (LZ4_decompress_safe(packed, unpacked, size, sizeof unpacked) != sizeof text) return 1;
    total += size;
  }
  printf("%d bytes, %x\n", total, checksum(0, unpacked, sizeof unpacked));
}
