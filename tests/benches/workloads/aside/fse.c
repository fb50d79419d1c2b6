// Codes text with Zstandard's finite state entropy coder, and decodes it again.

#define ZSTD_NO_INTRINSICS
#include <zstd-sys/zstd/lib/common/entropy_common.c>
#include <zstd-sys/zstd/lib/common/error_private.c>
#include <zstd-sys/zstd/lib/common/fse_decompress.c>
#include <zstd-sys/zstd/lib/compress/fse_compress.c>
#include <zstd-sys/zstd/lib/compress/hist.c>

#include "../inputs.h"

enum { LOG = 10 };
static char text[1 << 14], packed[sizeof text], unpacked[sizeof text];
static unsigned space[4096], counts[256];
static FSE_CTable table[FSE_CTABLE_SIZE_U32(LOG, 255)];
static short shares[256];

int main(void) {
  make_text(text, sizeof text);
  unsigned total = 0;
  for (int round = 0; round < REPEATS(199); round++) {
    size_t length = sizeof text - round % 8 * 1024;
    unsigned last = 255;
    HIST_count_simple(counts, &last, text, length);
    FSE_normalizeCount(shares, LOG, counts, length, last, 1);
    FSE_buildCTable_wksp(table, shares, last, LOG, space, sizeof space);
    size_t size = FSE_writeNCount(packed, sizeof packed, shares, last, LOG);
    size += FSE_compress_usingCTable(packed + size, sizeof packed - size, text, length, table);
    if (FSE_decompress_wksp_bmi2(unpacked, sizeof unpacked, packed, size, LOG, space, sizeof space, 0) != length)
      return 1;
    total += size;
  }
  printf("%u bytes, %x\n", total, checksum(0, unpacked, sizeof unpacked));
}
