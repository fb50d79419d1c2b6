// Codes text with Zstandard's Huffman coder in four streams, and decodes it again.

#define ZSTD_NO_INTRINSICS
#include <zstd-sys/zstd/lib/common/entropy_common.c>
#include <zstd-sys/zstd/lib/common/error_private.c>
#include <zstd-sys/zstd/lib/common/fse_decompress.c>
#include <zstd-sys/zstd/lib/compress/fse_compress.c>
#include <zstd-sys/zstd/lib/compress/hist.c>
#include <zstd-sys/zstd/lib/compress/huf_compress.c>
#include <zstd-sys/zstd/lib/decompress/huf_decompress.c>

#include "../inputs.h"

static char text[1 << 15], packed[sizeof text], unpacked[sizeof text];
static uint64_t space[2048];
static HUF_DTable table[HUF_DTABLE_SIZE(12)] = {12 * 0x01000001};

int main(void) {
  make_text(text, sizeof text);
  unsigned total = 0;
  for (int round = 0; round < REPEATS(399); round++) {
    size_t length = sizeof text - round % 8 * 1024;
    size_t size = HUF_compress4X_repeat(packed, sizeof packed, text, length, 255, 11, space, sizeof space, 0, 0, 0);
    if (HUF_decompress4X_hufOnly_wksp(table, unpacked, length, packed, size, space, sizeof space, 0) != length)
      return 1;
    total += size;
  }
  printf("%u bytes, %x\n", total, checksum(0, unpacked, sizeof unpacked));
}
