// Writes a picture as PNG with stb_image_write, and reads it back with stb_image.

#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_ONLY_PNG
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "../workload.h"

enum { SIDE = 384 };
static unsigned char pixels[SIDE * SIDE * 3];

int main(void) {
  for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = (i / 3 % SIDE * (i / 3 / SIDE) >> (6 + i % 3)) + next() % 4;
  int size, width, height, channels, same = 0;
  unsigned char *file = stbi_write_png_to_mem(pixels, 0, SIDE, SIDE, 3, &size);
  for (int round = 0; round < REPEATS(25); round++) {
    unsigned char *read = stbi_load_from_memory(file, size, &width, &height, &channels, 3);
    same += !memcmp(read, pixels, sizeof pixels);
    free(read);
  }
  printf("%d bytes, the same %d times\n", size, same);
}
