// Writes a picture as JPEG with stb_image_write, and reads it back with stb_image.

#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_ONLY_JPEG
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "../workload.h"

enum { SIDE = 64 };
static unsigned char pixels[SIDE * SIDE * 3], file[1 << 15];
static int size;

static void append(void *context, void *bytes, int count) {
  memcpy(file + size, bytes, count);
  size += count;
}

int main(void) {
  for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = (i / 3 % SIDE * (i / 3 / SIDE) >> (2 + i % 3)) + next() % 16;
  stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, 3, pixels, 85);
  uint32_t sum = 0;
  for (int round = 0; round < REPEATS(1200); round++) {
    int width, height, channels;
    unsigned char *read = stbi_load_from_memory(file, size, &width, &height, &channels, 3);
    for (size_t i = round; i < sizeof pixels; i += 61) sum = sum * 31 + read[i];
    free(read);
  }
  printf("%d bytes, %lx\n", size, (unsigned long)sum);
}
