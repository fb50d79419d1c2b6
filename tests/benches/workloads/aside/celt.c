// Encodes sound with Opus's CELT codec in fixed point, and decodes it again.

#define CELT_C
#define CELT_DECODER_C
#define CELT_ENCODER_C
#define CUSTOM_MODES
#define DISABLE_FLOAT_API
#define FIXED_POINT 1
#define OPUS_BUILD
#define VAR_ARRAYS
#include <audiopus_sys/opus/celt/bands.c>
#include <audiopus_sys/opus/celt/celt.c>
#include <audiopus_sys/opus/celt/celt_decoder.c>
#include <audiopus_sys/opus/celt/celt_encoder.c>
#include <audiopus_sys/opus/celt/celt_lpc.c>
#include <audiopus_sys/opus/celt/cwrs.c>
#include <audiopus_sys/opus/celt/entcode.c>
#include <audiopus_sys/opus/celt/entdec.c>
#include <audiopus_sys/opus/celt/entenc.c>
#include <audiopus_sys/opus/celt/kiss_fft.c>
#include <audiopus_sys/opus/celt/laplace.c>
#include <audiopus_sys/opus/celt/mathops.c>
#include <audiopus_sys/opus/celt/mdct.c>
#include <audiopus_sys/opus/celt/modes.c>
#include <audiopus_sys/opus/celt/pitch.c>
#include <audiopus_sys/opus/celt/quant_bands.c>
#include <audiopus_sys/opus/celt/rate.c>
#include <audiopus_sys/opus/celt/vq.c>

#include "../inputs.h"

enum { FRAME = 960, FRAMES = 10 };
static int16_t sound[FRAMES][FRAME], decoded[FRAME];

int main(void) {
  make_sound((int16_t *)sound, FRAMES * FRAME);
  OpusCustomMode *mode = opus_custom_mode_create(48000, FRAME, 0);
  OpusCustomEncoder *encoder = opus_custom_encoder_create(mode, 1, 0);
  OpusCustomDecoder *decoder = opus_custom_decoder_create(mode, 1, 0);
  unsigned char packet[160];
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(199); round++) {
    int size = opus_custom_encode(encoder, sound[round % FRAMES], FRAME, packet, sizeof packet);
    if (opus_custom_decode(decoder, packet, size, decoded, FRAME) != FRAME) return 1;
    sum = checksum(sum, decoded, sizeof decoded);
  }
  printf("%x\n", sum);
}
