// Kernels of signal processing and of quantised neural networks, in plain C.
// Each line of output has a kernel's name, a checksum of its result, and the instructions that it ran.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// As in a library, a kernel knows nothing of its callers' sizes and pointers.
#define KERNEL __attribute__((weak)) void

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

// `b` is transposed, as weights are stored.
KERNEL matrix(int32_t *c, const int8_t *a, const int8_t *b, int rows, int columns, int depth) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      int32_t sum = 0;
      for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[j * depth + k];
      c[i * columns + j] = sum;
    }
}

// 3 by 3, with channels last, and an offset on the input.
KERNEL convolution(int8_t *out, const int8_t *in, const int8_t *weights, const int32_t *bias, int size, int channels,
                   int filters, int offset, int shift) {
  for (int y = 0; y < size - 2; y++)
    for (int x = 0; x < size - 2; x++)
      for (int f = 0; f < filters; f++) {
        int32_t sum = bias[f];
        for (int row = 0; row < 3; row++)
          for (int column = 0; column < 3; column++)
            for (int c = 0; c < channels; c++)
              sum += (in[((y + row) * size + x + column) * channels + c] + offset) *
                     weights[((f * 3 + row) * 3 + column) * channels + c];
        *out++ = clamp(sum >> shift, -128, 127);
      }
}

KERNEL depthwise(int8_t *out, const int8_t *in, const int8_t *weights, const int32_t *bias, int size, int channels,
                 int shift) {
  for (int y = 0; y < size - 2; y++)
    for (int x = 0; x < size - 2; x++)
      for (int c = 0; c < channels; c++) {
        int32_t sum = bias[c];
        for (int row = 0; row < 3; row++)
          for (int column = 0; column < 3; column++)
            sum += in[((y + row) * size + x + column) * channels + c] * weights[(row * 3 + column) * channels + c];
        *out++ = clamp(sum >> shift, -128, 127);
      }
}

KERNEL fir(int16_t *out, const int16_t *in, const int16_t *taps, int length, int count) {
  for (int i = 0; i < length; i++) {
    int32_t sum = 0;
    for (int k = 0; k < count; k++) sum += in[i + k] * taps[k];
    out[i] = clamp(sum >> 15, -32768, 32767);
  }
}

// The greatest of each 2 by 2.
KERNEL pooling(int8_t *out, const int8_t *in, int size, int channels) {
  for (int y = 0; y < size; y += 2)
    for (int x = 0; x < size; x += 2)
      for (int c = 0; c < channels; c++) {
        int8_t most = -128;
        for (int row = 0; row < 2; row++)
          for (int column = 0; column < 2; column++) {
            int8_t value = in[((y + row) * size + x + column) * channels + c];
            if (value > most) most = value;
          }
        *out++ = most;
      }
}

KERNEL saturating_add(int8_t *out, const int8_t *a, const int8_t *b, int length) {
  for (int i = 0; i < length; i++) out[i] = clamp(a[i] + b[i], -128, 127);
}

// Of each block of 16 by 16 in two pictures.
KERNEL differences(uint32_t *out, const uint8_t *a, const uint8_t *b, int size) {
  for (int top = 0; top < size; top += 16)
    for (int left = 0; left < size; left += 16) {
      uint32_t sum = 0;
      for (int y = top; y < top + 16; y++)
        for (int x = 0; x < 16; x++) sum += abs(a[y * size + left + x] - b[y * size + left + x]);
      *out++ = sum;
    }
}

KERNEL requantisation(int8_t *out, const int32_t *in, int length, int32_t multiplier, int shift, int offset) {
  for (int i = 0; i < length; i++)
    out[i] = clamp(((in[i] * multiplier + (1 << (shift - 1))) >> shift) + offset, -128, 127);
}

#ifdef __builtin_riscv_cv_sdotsp_b
typedef int8_t four __attribute__((vector_size(4)));

KERNEL matrix_by_hand(int32_t *c, const int8_t *a, const int8_t *b, int rows, int columns, int depth) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      const four *row = (const four *)(a + i * depth), *column = (const four *)(b + j * depth);
      int32_t sum = 0;
      for (int k = 0; k < depth / 4; k++) sum = __builtin_riscv_cv_sdotsp_b(sum, row[k], column[k]);
      c[i * columns + j] = sum;
    }
}
#endif

enum { BYTES = 8192 };

static uint32_t retired(void) {
  uint32_t count;
  __asm__ volatile(".insn i 0x73, 2, %0, zero, -1022" : "=r"(count)::"memory");
  return count;
}

static void *noise(void) {
  static uint32_t state = 1;
  uint8_t *bytes = malloc(BYTES);
  for (int i = 0; i < BYTES; i++) bytes[i] = (state = state * 1664525 + 1013904223) >> 24;
  return bytes;
}

#define MEASURE(kernel, ...)                                                \
  do {                                                                      \
    uint8_t *out = calloc(1, BYTES);                                        \
    uint32_t start = retired(), checksum = 0;                               \
    kernel((void *)out, __VA_ARGS__);                                       \
    uint32_t spent = retired() - start;                                     \
    for (int i = 0; i < BYTES; i++) checksum = checksum * 31 + out[i];      \
    printf("%s %08x %u\n", #kernel, (unsigned)checksum, (unsigned)spent);   \
  } while (0)

int main(void) {
  void *a = noise(), *b = noise();
  int16_t *taps = noise();
  int32_t *sums = noise();
  for (int i = 0; i < BYTES / 4; i++) taps[i] >>= 5, sums[i] >>= 16;
  MEASURE(matrix, a, b, 16, 16, 64);
  MEASURE(convolution, a, b, sums, 10, 32, 16, 5, 11);
  MEASURE(depthwise, a, b, sums, 14, 32, 9);
  MEASURE(fir, a, taps, 256, 32);
  MEASURE(pooling, a, 16, 32);
  MEASURE(saturating_add, a, b, 1023);
  MEASURE(differences, a, b, 64);
  MEASURE(requantisation, sums, 1023, 19661, 22, -3);
#ifdef __builtin_riscv_cv_sdotsp_b
  MEASURE(matrix_by_hand, a, b, 16, 16, 64);
#endif
}
