// Compresses text with the LZMA encoder of XZ Utils.

#define HAVE_INTTYPES_H 1
#define HAVE_LIMITS_H 1
#define HAVE_MF_BT4 1
#define HAVE_STDBOOL_H 1
#define HAVE_STDINT_H 1
#define HAVE_STRING_H 1
// This comes first, as it asks a shared header for more than the others do.
#include <lzma-sys/xz-5.2/src/liblzma/lzma/lzma_encoder_optimum_normal.c>

#include <lzma-sys/xz-5.2/src/liblzma/check/crc32_table.c>
#include <lzma-sys/xz-5.2/src/liblzma/common/alone_encoder.c>
#include <lzma-sys/xz-5.2/src/liblzma/common/common.c>
#include <lzma-sys/xz-5.2/src/liblzma/lz/lz_encoder.c>
#include <lzma-sys/xz-5.2/src/liblzma/lz/lz_encoder_mf.c>
#include <lzma-sys/xz-5.2/src/liblzma/lzma/fastpos_table.c>
#include <lzma-sys/xz-5.2/src/liblzma/lzma/lzma_encoder.c>
#include <lzma-sys/xz-5.2/src/liblzma/lzma/lzma_encoder_optimum_fast.c>
#include <lzma-sys/xz-5.2/src/liblzma/lzma/lzma_encoder_presets.c>
#include <lzma-sys/xz-5.2/src/liblzma/rangecoder/price_table.c>

#include "../inputs.h"

static uint8_t text[20000], packed[sizeof text];

static void *take(void *data, size_t count, size_t size) { return arena_take(count * size); }
static void give(void *data, void *memory) {}

int main(void) {
  make_text(text, sizeof text);
  lzma_options_lzma options;
  lzma_lzma_preset(&options, 6);
  options.dict_size = 1 << 14;
  lzma_stream stream = LZMA_STREAM_INIT;
  stream.allocator = &(lzma_allocator){take, give};
  for (int round = 0; round < REPEATS(19); round++) {
    if (lzma_alone_encoder(&stream, &options) != LZMA_OK) return 1;
    stream.next_in = text, stream.avail_in = sizeof text;
    stream.next_out = packed, stream.avail_out = sizeof packed;
    if (lzma_code(&stream, LZMA_FINISH) != LZMA_STREAM_END) return 1;
  }
  printf("%u bytes, %x\n", (unsigned)stream.total_out, checksum(0, packed, stream.total_out));
}
