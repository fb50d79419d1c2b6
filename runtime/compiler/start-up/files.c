// Opens streams, and temporary files.

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "linkage.h"
#include "stream.h"

// From system.c: checks that a descriptor allows the flags' access, and gives it their `O_APPEND`.
OPTIONAL int __isakit_adopt(int descriptor, int flags);

// Without these, the link fails.
__attribute__((used)) static void *const needed[] = {read, lseek};

struct file {
  struct stream stream;
  char buffer[BUFSIZ];
};

static int invalid(void) {
  errno = EINVAL;
  return -1;
}

// The flags of `open` for a mode of `fopen`.
static int flags_of(const char *mode) {
  if (*mode != 'r' && *mode != 'w' && *mode != 'a') return invalid();
  int flags = *mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
  while (*++mode && *mode != ',') {
    if (*mode == '+') flags = (flags & ~O_ACCMODE) | O_RDWR;
    if (*mode == 'x') flags |= O_EXCL;
    if (*mode == 'e') flags |= O_CLOEXEC;
  }
  return flags;
}

static FILE *attach(struct stream *stream, int descriptor, int flags) {
  int access = flags & O_ACCMODE;
  stream->descriptor = descriptor;
  stream->access = (access == O_WRONLY ? 0 : __SRD) | (access == O_RDONLY ? 0 : __SWR);
  stream->direction = 0;
  // As in glibc, "a" starts at the end, and "a+" reads from the start. A pipe has neither.
  if (flags & O_APPEND && access == O_WRONLY) {
    int before = errno;
    lseek(descriptor, 0, SEEK_END);
    errno = before;
  }
  clearerr((FILE *)stream);
  return (FILE *)stream;
}

static int close_and_free(FILE *file) {
  int result = __isakit_close(file);
  free(file);
  return result;
}

static FILE *new_stream(int descriptor, int flags) {
  struct file *file = malloc(sizeof *file);
  if (!file) return NULL;
  file->stream = (struct stream)STREAM(descriptor, 0, BY_DEVICE, file->buffer, close_and_free);
  return attach(&file->stream, descriptor, flags);
}

// The stream owns the descriptor even if it cannot be made.
static FILE *owning_stream(int descriptor, int flags) {
  if (descriptor < 0) return NULL;
  FILE *file = new_stream(descriptor, flags);
  if (!file) close(descriptor);
  return file;
}

static int adopt(int descriptor, int flags) {
  return LINKED(__isakit_adopt) ? LINKED(__isakit_adopt)(descriptor, flags) : 0;
}

WEAK FILE *fopen(const char *path, const char *mode) {
  int flags = flags_of(mode);
  return flags < 0 ? NULL : owning_stream(open(path, flags, 0666), flags);
}

WEAK FILE *fdopen(int descriptor, const char *mode) {
  int flags = flags_of(mode);
  return flags < 0 || adopt(descriptor, flags) ? NULL : new_stream(descriptor, flags);
}

WEAK FILE *freopen(const char *path, const char *mode, FILE *file) {
  struct stream *stream = (struct stream *)file;
  if (file->put != __isakit_put) {
    errno = EBADF;
    return NULL;
  }
  int flags = flags_of(mode);
  if (!path) {
    fflush(file);
    return flags < 0 || adopt(stream->descriptor, flags) ? NULL : attach(stream, stream->descriptor, flags);
  }
  // Closing comes first, so a standard stream gets its number again.
  if (stream->access) __isakit_close(file);
  int descriptor = flags < 0 ? -1 : open(path, flags, 0666);
  if (descriptor < 0) return NULL;
  stream->buffering = descriptor == 2 ? _IONBF : BY_DEVICE;
  return attach(stream, descriptor, flags);
}

// Fills in the six `X` before a suffix until no file has the name, and opens it with the flags. picolibc goes on even
// after `EACCES`, through all 300 million names.
static int open_unique(char *name, int suffix, int flags) {
  enum { LETTERS = 6 };
  static unsigned long tried;
  int length = strlen(name);
  if (suffix < 0 || length - suffix < LETTERS) return invalid();
  char *letters = name + length - suffix - LETTERS;
  if (memcmp(letters, "XXXXXX", LETTERS)) return invalid();
  for (;;) {
    unsigned long number = tried++;
    for (int at = 0; at < LETTERS; at++, number /= 26) letters[at] = 'a' + number % 26;
    int descriptor = open(name, flags, 0600);
    if (flags & O_CREAT ? descriptor >= 0 || errno != EEXIST : descriptor < 0) return descriptor;
    if (descriptor >= 0) close(descriptor);
  }
}

WEAK int mkostemps(char *name, int suffix, int flags) {
  return open_unique(name, suffix, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL);
}

WEAK int mkstemps(char *name, int suffix) { return mkostemps(name, suffix, 0); }
WEAK int mkstemp(char *name) { return mkostemps(name, 0, 0); }
WEAK char *mktemp(char *name) { return open_unique(name, 0, O_RDONLY) < 0 && errno == ENOENT ? name : NULL; }
