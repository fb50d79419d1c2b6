// One layer of a quantised network in plain C: a 3 by 3 convolution on bytes, a ReLU, and pooling.

#include <stdint.h>
#include <stdio.h>

enum { SIZE = 18, CHANNELS = 16, FILTERS = 32, OUT = SIZE - 2, SHIFT = 9 };

int8_t image[SIZE][SIZE][CHANNELS], weights[FILTERS][3][3][CHANNELS];
int8_t features[OUT][OUT][FILTERS], pooled[OUT / 2][OUT / 2][FILTERS];

static int max(int a, int b) { return a > b ? a : b; }

void convolve(void) {
  for (int y = 0; y < OUT; y++)
    for (int x = 0; x < OUT; x++)
      for (int f = 0; f < FILTERS; f++) {
        int32_t sum = 0;
        for (int row = 0; row < 3; row++)
          for (int column = 0; column < 3; column++)
            for (int c = 0; c < CHANNELS; c++) sum += image[y + row][x + column][c] * weights[f][row][column][c];
        sum = max(sum >> SHIFT, 0);
        features[y][x][f] = sum > 127 ? 127 : sum;
      }
}

void pool(void) {
  for (int y = 0; y < OUT; y += 2)
    for (int x = 0; x < OUT; x += 2)
      for (int f = 0; f < FILTERS; f++)
        pooled[y / 2][x / 2][f] =
            max(max(features[y][x][f], features[y][x + 1][f]), max(features[y + 1][x][f], features[y + 1][x + 1][f]));
}

static void fill(void *bytes, unsigned count) {
  static uint32_t state = 1;
  for (unsigned i = 0; i < count; i++) ((uint8_t *)bytes)[i] = (state = state * 1664525 + 1013904223) >> 24;
}

int main(void) {
  fill(image, sizeof image);
  fill(weights, sizeof weights);
  convolve();
  pool();
  uint32_t checksum = 0;
  for (unsigned i = 0; i < sizeof pooled; i++) checksum = checksum * 31 + ((uint8_t *)pooled)[i];
  printf("checksum %08x\n", (unsigned)checksum);
}
