// Compresses text with bzip2, and expands it again.

#define BZ_NO_STDIO
#include <bzip2-sys/bzip2-1.0.8/blocksort.c>
#include <bzip2-sys/bzip2-1.0.8/bzlib.c>
#include <bzip2-sys/bzip2-1.0.8/compress.c>
#include <bzip2-sys/bzip2-1.0.8/crctable.c>
#include <bzip2-sys/bzip2-1.0.8/decompress.c>
#include <bzip2-sys/bzip2-1.0.8/huffman.c>
#include <bzip2-sys/bzip2-1.0.8/randtable.c>

#include "../inputs.h"

static char text[24000], packed[sizeof text], unpacked[sizeof text];

void bz_internal_error(int code) { exit(1); }
static void *take(void *data, int count, int size) { return arena_take(count * size); }
static void give(void *data, void *memory) {}

int main(void) {
  make_text(text, sizeof text);
  bz_stream in, out;
  for (int round = 0; round < REPEATS(19); round++) {
    arena_used = 0;
    in = out = (bz_stream){.avail_out = sizeof text, .bzalloc = take, .bzfree = give};
    in.next_in = text, in.avail_in = sizeof text, in.next_out = packed;
    if (BZ2_bzCompressInit(&in, 1, 0, 0) || BZ2_bzCompress(&in, BZ_FINISH) != BZ_STREAM_END) return 1;
    out.next_in = packed, out.avail_in = in.total_out_lo32, out.next_out = unpacked;
    if (BZ2_bzDecompressInit(&out, 0, 0) || BZ2_bzDecompress(&out) != BZ_STREAM_END) return 1;
  }
  printf("%u bytes, %x\n", in.total_out_lo32, checksum(0, unpacked, out.total_out_lo32));
}
