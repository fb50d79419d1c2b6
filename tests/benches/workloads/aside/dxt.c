// Compresses the channels of a picture as BC4 and BC5 textures with stb_dxt.

#include <string.h>

#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>

#include "../inputs.h"

enum { SIDE = 64 };
static unsigned char pixels[SIDE * SIDE * 2], blocks[SIDE * SIDE / 16][24];

int main(void) {
  make_picture(pixels, SIDE, 2);
  for (int round = 0; round < REPEATS(399); round++)
    for (int i = 0; i < SIDE * SIDE / 16; i++) {
      stb_compress_bc5_block(blocks[i], pixels + 32 * i);
      stb_compress_bc4_block(blocks[i] + 16, pixels + 16 * i + round % 16);
    }
  printf("%x\n", checksum(0, blocks, sizeof blocks));
}
