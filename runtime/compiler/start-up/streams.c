// Buffering on `read` and `write`, and `stdout` and `stderr`.

#include <errno.h>
#include <unistd.h>

#include "linkage.h"
#include "stream.h"

OPTIONAL ssize_t read(int descriptor, void *bytes, size_t size);
OPTIONAL off_t lseek(int descriptor, off_t offset, int whence);
OPTIONAL int close(int descriptor);
OPTIONAL int isatty(int descriptor);

static char output_buffer[STANDARD_BUFFER_SIZE], error_buffer[STANDARD_BUFFER_SIZE];
static struct stream output = STREAM(1, __SWR, BY_DEVICE, output_buffer, __isakit_close);
static struct stream errors = STREAM(2, __SWR, _IONBF, error_buffer, __isakit_close);
WEAK FILE *const stdout = (FILE *)&output;
WEAK FILE *const stderr = (FILE *)&errors;

static struct stream *newest;

static int fail(struct stream *stream) {
  ((FILE *)stream)->flags |= __SERR;
  return EOF;
}

static off_t move(struct stream *stream, off_t offset, int whence) {
  if (LINKED(lseek)) return LINKED(lseek)(stream->descriptor, offset, whence);
  errno = ESPIPE;
  return -1;
}

static int drain(struct stream *stream) {
  size_t done = 0, size = stream->end;
  stream->end = 0;
  while (done < size) {
    ssize_t written = write(stream->descriptor, stream->buffer + done, size - done);
    if (written <= 0) return fail(stream);
    done += written;
  }
  return 0;
}

// Gives back to the file what was read ahead. A pipe cannot take it, and so it stays.
static void give_back(struct stream *stream) {
  if (stream->next == stream->end) return;
  int before = errno;
  if (move(stream, -(off_t)(stream->end - stream->next), SEEK_CUR) >= 0) stream->next = stream->end = 0;
  errno = before;
}

int __isakit_flush(FILE *file) {
  struct stream *stream = (struct stream *)file;
  if (stream->direction == __SWR) return drain(stream);
  give_back(stream);
  return 0;
}

void __isakit_flush_output(void) {
  if (output.direction == __SWR) drain(&output);
}

int __isakit_flush_streams(void) {
  int result = 0;
  for (struct stream *stream = newest; stream; stream = stream->older) result |= fflush((FILE *)stream);
  return result;
}

// C buffers a stream fully only if it is known not to be interactive.
static int device_buffering(int descriptor) {
  if (!LINKED(isatty)) return descriptor <= 2 ? _IONBF : _IOFBF;
  int before = errno, is_terminal = LINKED(isatty)(descriptor);
  errno = before;
  return is_terminal ? _IOLBF : _IOFBF;
}

__attribute__((noinline)) static int turn(struct stream *stream, int direction) {
  if (!(stream->access & direction)) {
    errno = EBADF;
    return fail(stream);
  }
  if (__isakit_flush((FILE *)stream)) return EOF;
  if (stream->buffering == BY_DEVICE) stream->buffering = device_buffering(stream->descriptor);
  if (!stream->is_listed) {
    stream->older = newest;
    newest = stream;
    stream->is_listed = true;
  }
  stream->direction = direction;
  stream->next = stream->end = 0;
  return 0;
}

// Keeps the order of `stdout` and `stderr`, where both go to one place.
__attribute__((noinline)) static int send(struct stream *stream, unsigned char byte) {
  if (stream == &errors) __isakit_flush_output();
  return drain(stream) ? EOF : byte;
}

int __isakit_put(char byte, FILE *file) {
  struct stream *stream = (struct stream *)file;
  if (stream->direction != __SWR && turn(stream, __SWR)) return EOF;
  size_t end = stream->end;
  stream->buffer[end++] = byte;
  stream->end = end;
  bool is_due = stream->buffering != _IOFBF && (stream->buffering == _IONBF || byte == '\n');
  return is_due || end == stream->size ? send(stream, byte) : (unsigned char)byte;
}

int __isakit_get(FILE *file) {
  struct stream *stream = (struct stream *)file;
  if (stream->direction != __SRD && turn(stream, __SRD)) return _FDEV_ERR;
  if (stream->next == stream->end) {
    if (file->flags & __SEOF) return _FDEV_EOF;
    // A prompt shows before its answer is awaited.
    if (stream->descriptor == 0 || stream->buffering != _IOFBF) __isakit_flush_output();
    size_t wanted = stream->buffering == _IONBF ? 1 : stream->size;
    ssize_t size = LINKED(read) ? LINKED(read)(stream->descriptor, stream->buffer, wanted) : -1;
    if (size <= 0) return size ? _FDEV_ERR : _FDEV_EOF;
    stream->next = 0;
    stream->end = size;
  }
  return (unsigned char)stream->buffer[stream->next++];
}

__off_t __isakit_seek(FILE *file, __off_t offset, int whence) {
  struct stream *stream = (struct stream *)file;
  if (stream->direction == __SWR && drain(stream)) return -1;
  off_t ahead = whence == SEEK_CUR ? stream->end - stream->next : 0;
  // Asking for the position keeps what was read ahead.
  bool asks = whence == SEEK_CUR && offset == 0;
  off_t position = move(stream, asks ? 0 : offset - ahead, whence);
  if (position < 0) return -1;
  if (asks) return position - ahead;
  stream->next = stream->end = 0;
  return position;
}

// C leaves it open whether the caller's buffer is used.
int __isakit_set_buffering(FILE *file, char *buffer, int mode, size_t size) {
  if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF) {
    errno = EINVAL;
    return EOF;
  }
  ((struct stream *)file)->buffering = mode;
  return __isakit_flush(file);
}

int __isakit_close(FILE *file) {
  struct stream *stream = (struct stream *)file;
  if (!stream->access) {
    errno = EBADF;
    return EOF;
  }
  int result = fflush(file);
  if (LINKED(close) && LINKED(close)(stream->descriptor)) result = EOF;
  for (struct stream **link = &newest; stream->is_listed; link = &(*link)->older) {
    if (*link != stream) continue;
    *link = stream->older;
    stream->is_listed = false;
  }
  stream->access = stream->direction = stream->next = stream->end = file->unget = 0;
  return result;
}
