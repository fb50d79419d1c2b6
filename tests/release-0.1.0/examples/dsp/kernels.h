// Five kernels in plain C, their input, and a way to measure one. `main.c` and `plain.c` share them.

#include <stdint.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) static

enum { SAMPLES = 1024, TAPS = 16 };

typedef union {
  int8_t bytes[SAMPLES];
  uint32_t words[SAMPLES / 4];
} Packed;

static int32_t left[SAMPLES + TAPS], right[SAMPLES], taps[TAPS], output[SAMPLES];
static Packed weights, activations;

static void make_input(void) {
  uint32_t seed = 1;
  for (int i = 0; i < SAMPLES + TAPS; i++) {
    left[i] = (int32_t)(seed = seed * 1664525 + 1013904223);
    right[i % SAMPLES] = (int32_t)(seed = seed * 1664525 + 1013904223);
    taps[i % TAPS] = (int32_t)seed >> 3;
    weights.bytes[i % SAMPLES] = (int8_t)(seed >> 24);
    activations.bytes[i % SAMPLES] = (int8_t)(seed >> 16);
  }
}

static inline int32_t saturate(int64_t wide) {
  return (int32_t)(wide < INT32_MIN ? INT32_MIN : wide > INT32_MAX ? INT32_MAX : wide);
}

// The low 32 bits of the correlation of two signals.
KERNEL void correlate(void) {
  uint32_t sum = 0;
  for (int i = 0; i < SAMPLES; i++)
    sum += (uint32_t)left[i] * (uint32_t)right[i];
  output[0] = (int32_t)sum;
}

// Mixes two channels.
KERNEL void mix(void) {
  for (int i = 0; i < SAMPLES; i++)
    output[i] = saturate((int64_t)left[i] + right[i]);
}

// Brings samples into 16 bits.
KERNEL void limit(void) {
  for (int i = 0; i < SAMPLES; i++) {
    int32_t sample = left[i] >> 15;
    output[i] = sample < -32768 ? -32768 : sample > 32767 ? 32767 : sample;
  }
}

// One neuron of a network in 8-bit integers.
KERNEL void neuron(void) {
  int32_t sum = 0;
  for (int i = 0; i < SAMPLES; i++)
    sum += weights.bytes[i] * activations.bytes[i];
  output[0] = sum;
}

// A FIR filter in Q31, summed in 64 bits.
KERNEL void filter(void) {
  for (int i = 0; i < SAMPLES; i++) {
    int64_t sum = 0;
    for (int tap = 0; tap < TAPS; tap++)
      sum += (int64_t)left[i + tap] * taps[tap];
    output[i] = saturate((sum >> 31) + (sum >> 30 & 1));
  }
}

typedef struct {
  unsigned long checksum, instructions;
} Measure;

static inline unsigned long instret(void) {
  unsigned long count;
  __asm__ volatile("rdinstret %0" : "=r"(count) : : "memory");
  return count;
}

// Runs a kernel, and sums up what it wrote.
static Measure measure(void (*kernel)(void)) {
  for (int i = 0; i < SAMPLES; i++)
    output[i] = 0;
  unsigned long start = instret();
  kernel();
  Measure measured = {0, instret() - start};
  for (int i = 0; i < SAMPLES; i++)
    measured.checksum = (uint32_t)(measured.checksum * 31 + (uint32_t)output[i]);
  return measured;
}
