// A buffered stream on a file descriptor. picolibc's own loses data and errors, and cannot be flushed at exit.

#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { BY_DEVICE = -1 };

#ifdef FIRMWARE
enum { STANDARD_BUFFER_SIZE = 64 };
#else
enum { STANDARD_BUFFER_SIZE = 4096 };
#endif

struct stream {
  struct __file_ext file;
  int descriptor;
  // `__SRD` and `__SWR`. picolibc is told that both are allowed, because its own refusal sets no error indicator.
  unsigned char access;
  // One of those two, or 0 while the buffer is not in use.
  unsigned char direction;
  // As for `setvbuf`, or BY_DEVICE until the first transfer.
  signed char buffering;
  bool is_listed;
  struct stream *older;
  char *buffer;
  // The bytes from `next` to `end` are yet to be read, or written.
  size_t size, next, end;
};

int __isakit_put(char byte, FILE *file);
int __isakit_get(FILE *file);
int __isakit_flush(FILE *file);
int __isakit_close(FILE *file);
__off_t __isakit_seek(FILE *file, __off_t offset, int whence);
int __isakit_set_buffering(FILE *file, char *buffer, int mode, size_t size);

// Flushes every stream that has been used and not closed.
int __isakit_flush_streams(void);

#define STREAM(number, allowed, mode, bytes, closing)                                                                  \
  {.file = FDEV_SETUP_EXT(__isakit_put, __isakit_get, __isakit_flush, closing, __isakit_seek, __isakit_set_buffering, \
                          __SRD | __SWR),                                                                              \
   .descriptor = number, .access = allowed, .buffering = mode, .buffer = bytes, .size = sizeof bytes}
