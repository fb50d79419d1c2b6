// What picolibc needs of an operating system, on Linux's system calls.

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "ecall.h"

enum { UNLINKAT = 35, OPENAT = 56, CLOSE = 57, LSEEK = 62, READ = 63, WRITE = 64, EXIT_GROUP = 94, KILL = 129 };
enum { GETPID = 172, BRK = 214, CLOCK_GETTIME = __riscv_xlen == 64 ? 113 : 403, WORKING_FOLDER = -100 };

static long checked(long number, long a, long b, long c, long d, long e) {
  long result = ecall(number, a, b, c, d, e, 0);
  if (result >= 0 || result < -4095) return result;
  errno = -result;
  return -1;
}

ssize_t read(int file, void *bytes, size_t size) { return checked(READ, file, (long)bytes, size, 0, 0); }
ssize_t write(int file, const void *bytes, size_t size) { return checked(WRITE, file, (long)bytes, size, 0, 0); }
int close(int file) { return checked(CLOSE, file, 0, 0, 0, 0); }
int unlink(const char *path) { return checked(UNLINKAT, WORKING_FOLDER, (long)path, 0, 0, 0); }
pid_t getpid(void) { return checked(GETPID, 0, 0, 0, 0, 0); }

// picolibc numbers these flags differently.
int open(const char *path, int flags, ...) {
  int theirs = (flags & O_ACCMODE) | (flags & O_CREAT ? 0100 : 0) | (flags & O_EXCL ? 0200 : 0) |
               (flags & O_TRUNC ? 01000 : 0) | (flags & O_APPEND ? 02000 : 0);
  return checked(OPENAT, WORKING_FOLDER, (long)path, theirs, 0666, 0);
}

off_t lseek(int file, off_t offset, int whence) {
#if __riscv_xlen == 64
  return checked(LSEEK, file, offset, whence, 0, 0);
#else
  int64_t position;
  return checked(LSEEK, file, (int64_t)offset >> 32, offset, (long)&position, whence) < 0 ? -1 : position;
#endif
}

void *sbrk(ptrdiff_t increment) {
  static uintptr_t end;
  if (!end) end = ecall(BRK, 0, 0, 0, 0, 0, 0);
  if ((uintptr_t)ecall(BRK, end + increment, 0, 0, 0, 0, 0) != end + increment) {
    errno = ENOMEM;
    return (void *)-1;
  }
  end += increment;
  return (void *)(end - increment);
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  int64_t now[2];
  if (checked(CLOCK_GETTIME, 0, (long)now, 0, 0, 0) < 0) return -1;
  *time = (struct timeval){now[0], now[1] / 1000};
  return 0;
}

static char pending[4096];
static size_t pending_size;

static int flush_output(FILE *stream) {
  size_t done = 0, size = pending_size;
  pending_size = 0;
  while (done < size) {
    ssize_t written = write(1, pending + done, size - done);
    if (written <= 0) return EOF;
    done += written;
  }
  return 0;
}

static int put_output(char byte, FILE *stream) {
  pending[pending_size++] = byte;
  return pending_size == sizeof pending && flush_output(stream) ? EOF : (unsigned char)byte;
}

static int put_error(char byte, FILE *stream) {
  flush_output(stream);
  return write(2, &byte, 1) == 1 ? (unsigned char)byte : EOF;
}

static int get_input(FILE *stream) {
  unsigned char byte;
  flush_output(stream);
  return read(0, &byte, 1) == 1 ? byte : _FDEV_EOF;
}

static FILE input = FDEV_SETUP_STREAM(NULL, get_input, NULL, _FDEV_SETUP_READ);
static FILE output = FDEV_SETUP_STREAM(put_output, NULL, flush_output, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(put_error, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &input, *const stdout = &output, *const stderr = &errors;

int kill(pid_t process, int signal) {
  flush_output(stdout);
  return checked(KILL, process, signal, 0, 0, 0);
}

void _exit(int status) {
  flush_output(stdout);
  for (;;) ecall(EXIT_GROUP, status, 0, 0, 0, 0, 0);
}
