// picolibc keeps no list of its open streams, so `exit` would lose what they hold. `fopen` and `tmpfile` come through here.

#include <errno.h>
#include <stdio-bufio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// picolibc frees the whole of it when it closes the stream.
static struct file {
  struct __file_bufio stream;
  struct file *next;
  char buffer[BUFSIZ];
} *files;

#ifndef __BFALL
#define __BFALL 0
#endif

static int close_file(FILE *stream) {
  struct file **link = &files;
  while ((FILE *)*link != stream) link = &(*link)->next;
  *link = (*link)->next;
  return __bufio_close(stream);
}

__attribute__((weak)) FILE *fdopen(int descriptor, const char *mode) {
  if (*mode != 'r' && *mode != 'w' && *mode != 'a') {
    errno = EINVAL;
    return NULL;
  }
  struct file *file = malloc(sizeof *file);
  if (!file) return NULL;
  int access = strchr(mode, '+') ? __SRD | __SWR : *mode == 'r' ? __SRD : __SWR;
  file->stream =
      (struct __file_bufio)FDEV_SETUP_BUFIO(descriptor, file->buffer, BUFSIZ, read, write, lseek, close, access, __BFALL);
  file->stream.xfile.cfile.close = close_file;
  file->next = files;
  files = file;
  __bufio_lock_init((FILE *)file);
  if (*mode == 'a') fseek((FILE *)file, 0, SEEK_END);
  return (FILE *)file;
}

int __isakit_flush_files(void) {
  int result = 0;
  for (struct file *file = files; file; file = file->next)
    if (((FILE *)file)->flags & __SWR) result |= fflush((FILE *)file);
  return result;
}

// The lowest priority runs last.
__attribute__((destructor(101))) static void flush_at_exit(void) { __isakit_flush_files(); }
