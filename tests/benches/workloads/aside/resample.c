// Changes the rate of sound with the resampler of Opus's SILK codec.

#define FIXED_POINT 1
#define OPUS_BUILD
#define VAR_ARRAYS
#include <audiopus_sys/opus/silk/resampler.c>
#include <audiopus_sys/opus/silk/resampler_private_AR2.c>
#include <audiopus_sys/opus/silk/resampler_private_IIR_FIR.c>
#include <audiopus_sys/opus/silk/resampler_private_down_FIR.c>
#include <audiopus_sys/opus/silk/resampler_private_up2_HQ.c>
#include <audiopus_sys/opus/silk/resampler_rom.c>

#include "../inputs.h"

static int16_t sound[4800], low[1600], high[4800];

int main(void) {
  make_sound(sound, 4800);
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(299); round++) {
    int rate = 8000 + round % 3 * 4000;
    silk_resampler_state_struct down, up;
    if (silk_resampler_init(&down, 48000, rate, 1) || silk_resampler_init(&up, rate, 48000, 0)) return 1;
    silk_resampler(&down, low, sound, 4800);
    silk_resampler(&up, high, low, rate / 10);
    sum = checksum(sum, high + 4000, 256);
  }
  printf("%x\n", sum);
}
