// Encodes sound with the integer-only build of libFLAC.

#define FLAC__HAS_OGG 0
#define FLAC__INTEGER_ONLY_LIBRARY
#define FLAC__NO_ASM
#define HAVE_LROUND 1
#define HAVE_STDINT_H 1
#define NDEBUG
#define PACKAGE_VERSION ""
#include <libflac-sys/flac/src/libFLAC/bitmath.c>
#include <libflac-sys/flac/src/libFLAC/bitreader.c>
#include <libflac-sys/flac/src/libFLAC/bitwriter.c>
#include <libflac-sys/flac/src/libFLAC/cpu.c>
#include <libflac-sys/flac/src/libFLAC/crc.c>
#include <libflac-sys/flac/src/libFLAC/fixed.c>
#include <libflac-sys/flac/src/libFLAC/float.c>
#include <libflac-sys/flac/src/libFLAC/format.c>
#include <libflac-sys/flac/src/libFLAC/lpc.c>
#include <libflac-sys/flac/src/libFLAC/md5.c>
#include <libflac-sys/flac/src/libFLAC/memory.c>
#include <libflac-sys/flac/src/libFLAC/stream_encoder.c>
#include <libflac-sys/flac/src/libFLAC/stream_encoder_framing.c>

// The encoder links to the decoder, which has static functions with the same names.
#define file_read_callback_ decoder_file_read_callback
#define file_seek_callback_ decoder_file_seek_callback
#define file_tell_callback_ decoder_file_tell_callback
#define init_FILE_internal_ decoder_init_FILE_internal
#define init_file_internal_ decoder_init_file_internal
#define init_stream_internal_ decoder_init_stream_internal
#define set_defaults_ decoder_set_defaults
#include <libflac-sys/flac/src/libFLAC/stream_decoder.c>

#include "../inputs.h"

enum { COUNT = 4608 };
static int16_t sound[2 * COUNT];
static FLAC__int32 samples[2 * COUNT];
static unsigned sum;

static FLAC__StreamEncoderWriteStatus take(const FLAC__StreamEncoder *encoder, const FLAC__byte *bytes, size_t size,
                                           uint32_t count, uint32_t frame, void *data) {
  sum = checksum(sum, bytes, size);
  return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

int main(void) {
  make_sound(sound, 2 * COUNT);
  for (int i = 0; i < COUNT; i++) samples[2 * i] = sound[i], samples[2 * i + 1] = sound[i] / 2 + sound[COUNT + i] / 8;
  FLAC__StreamEncoder *encoder = FLAC__stream_encoder_new();
  FLAC__stream_encoder_set_compression_level(encoder, 2);
  if (FLAC__stream_encoder_init_stream(encoder, take, 0, 0, 0, 0)) return 1;
  for (int round = 0; round < REPEATS(99); round++) FLAC__stream_encoder_process_interleaved(encoder, samples, COUNT);
  if (!FLAC__stream_encoder_finish(encoder)) return 1;
  printf("%x\n", sum);
}
