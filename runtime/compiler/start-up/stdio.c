// The functions on any stream that picolibc lacks, or that it has otherwise than C says.

#include <errno.h>
#include <stdio-bufio.h>

#include "linkage.h"
#include "stream.h"

WEAK int __isakit_put(char byte, FILE *file);
WEAK int __isakit_flush_streams(void);
extern OPTIONAL FILE *const stdout, *const stderr;

static __off_t seek(FILE *file, __off_t offset, int whence) {
  struct __file_ext *extended = (struct __file_ext *)file;
  if (file->flags & __SEXT && extended->seek) return extended->seek(file, offset, whence);
  errno = ESPIPE;
  return -1;
}

// A byte that was pushed back is yet to be read.
WEAK __off_t ftello(FILE *file) {
  __off_t position = seek(file, 0, SEEK_CUR);
  return position > 0 && file->unget ? position - 1 : position;
}

WEAK int fseeko(FILE *file, __off_t offset, int whence) {
  if (seek(file, whence == SEEK_CUR && file->unget ? offset - 1 : offset, whence) < 0) return -1;
  file->flags &= ~__SEOF;
  file->unget = 0;
  return 0;
}

WEAK long ftell(FILE *file) { return ftello(file); }
WEAK int fseek(FILE *file, long offset, int whence) { return fseeko(file, offset, whence); }
WEAK int fgetpos(FILE *file, fpos_t *position) { return (*position = ftello(file)) < 0 ? -1 : 0; }
WEAK int fsetpos(FILE *file, fpos_t *position) { return fseeko(file, *position, SEEK_SET); }

static int flush(FILE *file) {
  if (file->unget) {
    int before = errno;
    fseeko(file, 0, SEEK_CUR);
    errno = before;
  }
  if (!file->flush || !file->flush(file)) return 0;
  file->flags |= __SERR;
  return EOF;
}

WEAK int fflush(FILE *file) {
  if (file) return flush(file);
  int result = LINKED(__isakit_flush_streams) ? LINKED(__isakit_flush_streams)() : 0;
  // These may be the program's own.
  if (LINKED(stdout)) result |= flush(*LINKED(stdout));
  if (LINKED(stderr)) result |= flush(*LINKED(stderr));
  return result;
}

// picolibc's drops a last line that has no newline.
WEAK char *fgets(char *line, int size, FILE *file) {
  if (size <= 0) return NULL;
  char *end = line;
  while (end < line + size - 1) {
    int byte = fgetc(file);
    if (byte == EOF && (end == line || !feof(file))) return NULL;
    if (byte == EOF || (*end++ = byte) == '\n') break;
  }
  *end = 0;
  return line;
}

WEAK int fileno(FILE *file) {
  struct stream *stream = (struct stream *)file;
  if (file->flags & __SBUF) return ((struct __file_bufio *)file)->fd;
  if (file->put && file->put == LINKED(__isakit_put) && stream->access) return stream->descriptor;
  errno = EBADF;
  return -1;
}
