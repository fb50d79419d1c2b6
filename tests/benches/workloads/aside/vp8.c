// Rebuilds and smooths macroblocks with the predictors, the transform and the loop filters of libwebp's VP8 decoder.

#include <libwebp-sys/vendor/src/dsp/cpu.c>
#include <libwebp-sys/vendor/src/dsp/dec.c>
#include <libwebp-sys/vendor/src/dsp/dec_clip_tables.c>

#include "../inputs.h"

// The rows are BPS bytes apart, and the macroblock has a margin on every side.
static uint8_t pixels[BPS * BPS], *const block = pixels + 8 * BPS + 8;
static int16_t coefficients[64][16];

int main(void) {
  make_picture(pixels, BPS, 1);
  for (int i = 0; i < 64 * 16; i++) coefficients[i / 16][i % 16] = ((int)(next() % 129) - 64) / (1 + i % 16);
  VP8DspInit();
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(8000); round++) {
    for (int i = 0; i < 16; i++) {
      uint8_t *part = block + i / 4 * 4 * BPS + i % 4 * 4;
      uint32_t bits = next();
      VP8PredLuma4[(bits >> 8) % NUM_BMODES](part);
      VP8Transform(coefficients[bits % 64], part, 0);
    }
    VP8HFilter16(block, BPS, 40, 10, 2);
    VP8HFilter16i(block, BPS, 36, 10, 2);
    VP8VFilter16(block, BPS, 40, 10, 2);
    VP8VFilter16i(block, BPS, 36, 10, 2);
    sum = checksum(sum, block + round % 16 * BPS, 16);
  }
  printf("%x\n", sum);
}
