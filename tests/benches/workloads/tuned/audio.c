// 16-bit audio: a FIR filter, a mixer that saturates, and a level meter.

#include "../workload.h"

enum { SAMPLES = 4096, TAPS = 12 };
static int16_t voice[SAMPLES + TAPS], music[SAMPLES], taps[TAPS];
static uint32_t levels[33];

static int16_t clamp(int32_t x) { return x < -32768 ? -32768 : x > 32767 ? 32767 : x; }

static void filter(void) {
  for (int i = 0; i < SAMPLES; i++) {
    int32_t sum = 0;
    for (int tap = 0; tap < TAPS; tap++) sum += voice[i + tap] * taps[tap];
    voice[i] = clamp(sum >> 12);
  }
}

static int mix(int gain) {
  int peak = 0;
  for (int i = 0; i < SAMPLES; i++) {
    music[i] = clamp(music[i] + (voice[i] * gain >> 8));
    int level = abs(music[i]);
    levels[level ? 32 - __builtin_clz(level) : 0]++;
    if (level > peak) peak = level;
  }
  return peak;
}

int main(void) {
  for (int i = 0; i < TAPS; i++) taps[i] = (int16_t)next() >> 4;
  uint32_t sum = 0;
  for (int round = 0; round < REPEATS(300); round++) {
    for (int i = 0; i < SAMPLES; i++) voice[i] = next(), music[i] = (int16_t)next() >> 2;
    filter();
    sum = sum * 31 + mix(round % 200) + levels[round % 16];
  }
  printf("%lx\n", (unsigned long)sum);
}
