// What picolibc needs of an operating system, on Linux's system calls. A program may define any of it for itself.

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio-bufio.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "ecall.h"

#define WEAK __attribute__((weak))

enum { IOCTL = 29, MKDIRAT = 34, UNLINKAT = 35, FACCESSAT = 48, OPENAT = 56, CLOSE = 57, LSEEK = 62, READ = 63 };
enum { WRITE = 64, EXIT_GROUP = 94, KILL = 129, GETPID = 172, BRK = 214, RENAMEAT2 = 276, GETRANDOM = 278, STATX = 291 };
enum { CLOCK_GETTIME = __riscv_xlen == 64 ? 113 : 403, CLOCK_NANOSLEEP = __riscv_xlen == 64 ? 115 : 407 };
enum { WORKING_FOLDER = -100, EMPTY_PATH = 0x1000, BASIC_STATS = 0x7ff, TERMINAL_STATE = 0x5401 };
enum { WALL_CLOCK = 0, STEADY_CLOCK = 1, PROCESS_CLOCK = 2 };

// Linux and picolibc agree on the numbers up to ERANGE.
static int error_number(long theirs) {
  switch (theirs) {
  case 36: return ENAMETOOLONG;
  case 38: return ENOSYS;
  case 39: return ENOTEMPTY;
  case 40: return ELOOP;
  case 75: return EOVERFLOW;
  default: return theirs <= ERANGE ? theirs : EIO;
  }
}

static long checked(long number, long a, long b, long c, long d, long e) {
  long result = ecall(number, a, b, c, d, e, 0);
  if (result >= 0 || result < -4095) return result;
  errno = error_number(-result);
  return -1;
}

WEAK ssize_t read(int file, void *bytes, size_t size) { return checked(READ, file, (long)bytes, size, 0, 0); }
WEAK ssize_t write(int file, const void *bytes, size_t size) { return checked(WRITE, file, (long)bytes, size, 0, 0); }
WEAK int close(int file) { return checked(CLOSE, file, 0, 0, 0, 0); }
WEAK int unlink(const char *path) { return checked(UNLINKAT, WORKING_FOLDER, (long)path, 0, 0, 0); }
WEAK int mkdir(const char *path, mode_t mode) { return checked(MKDIRAT, WORKING_FOLDER, (long)path, mode, 0, 0); }
WEAK int access(const char *path, int mode) { return checked(FACCESSAT, WORKING_FOLDER, (long)path, mode, 0, 0); }
WEAK int getentropy(void *bytes, size_t size) { return checked(GETRANDOM, (long)bytes, size, 0, 0, 0) < 0 ? -1 : 0; }
WEAK pid_t getpid(void) { return checked(GETPID, 0, 0, 0, 0, 0); }

WEAK int rename(const char *from, const char *to) {
  return checked(RENAMEAT2, WORKING_FOLDER, (long)from, WORKING_FOLDER, (long)to, 0);
}

// No signal is ever delivered to a handler from outside, so there is nothing to block.
WEAK int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  if (old) *old = 0;
  return 0;
}

static int is_terminal(int file) {
  uint32_t state[16];
  return ecall(IOCTL, file, TERMINAL_STATE, (long)state, 0, 0, 0) == 0;
}

WEAK int isatty(int file) {
  if (is_terminal(file)) return 1;
  errno = ENOTTY;
  return 0;
}

static int status_at(int folder, const char *path, int flags, struct stat *status) {
  struct {
    uint32_t mask, block_size;
    uint64_t attributes;
    uint32_t links, user, group;
    uint16_t mode;
    uint64_t inode, size, blocks, attributes_mask;
    struct { int64_t seconds, fraction; } accessed, born, changed, modified;
    uint64_t rest[16];
  } found;
  if (checked(STATX, folder, (long)path, flags, BASIC_STATS, (long)&found) < 0) return -1;
  *status = (struct stat){.st_ino = found.inode, .st_mode = found.mode, .st_nlink = found.links, .st_uid = found.user,
                          .st_gid = found.group, .st_size = found.size, .st_blksize = found.block_size,
                          .st_blocks = found.blocks, .st_atime = found.accessed.seconds,
                          .st_mtime = found.modified.seconds, .st_ctime = found.changed.seconds};
  return 0;
}

WEAK int stat(const char *restrict path, struct stat *restrict status) { return status_at(WORKING_FOLDER, path, 0, status); }
WEAK int fstat(int file, struct stat *status) { return status_at(file, "", EMPTY_PATH, status); }

// picolibc numbers these flags differently.
WEAK int open(const char *path, int flags, ...) {
  int theirs = (flags & O_ACCMODE) | (flags & O_CREAT ? 0100 : 0) | (flags & O_EXCL ? 0200 : 0) |
               (flags & O_TRUNC ? 01000 : 0) | (flags & O_APPEND ? 02000 : 0);
  return checked(OPENAT, WORKING_FOLDER, (long)path, theirs, 0666, 0);
}

WEAK off_t lseek(int file, off_t offset, int whence) {
#if __riscv_xlen == 64
  return checked(LSEEK, file, offset, whence, 0, 0);
#else
  int64_t position;
  return checked(LSEEK, file, (int64_t)offset >> 32, offset, (long)&position, whence) < 0 ? -1 : position;
#endif
}

WEAK void *sbrk(ptrdiff_t increment) {
  static uintptr_t end;
  if (!end) end = ecall(BRK, 0, 0, 0, 0, 0, 0);
  if ((uintptr_t)ecall(BRK, end + increment, 0, 0, 0, 0, 0) != end + increment) {
    errno = ENOMEM;
    return (void *)-1;
  }
  end += increment;
  return (void *)(end - increment);
}

WEAK int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  int64_t now[2];
  if (checked(CLOCK_GETTIME, WALL_CLOCK, (long)now, 0, 0, 0) < 0) return -1;
  *time = (struct timeval){now[0], now[1] / 1000};
  return 0;
}

WEAK clock_t times(struct tms *spent) {
  int64_t now[2];
  if (checked(CLOCK_GETTIME, PROCESS_CLOCK, (long)now, 0, 0, 0) < 0) return -1;
  *spent = (struct tms){.tms_utime = (clock_t)now[0] * CLOCKS_PER_SEC + (long)now[1] / (1000000000 / CLOCKS_PER_SEC)};
  return spent->tms_utime;
}

static int pause_for(int64_t seconds, int64_t nanoseconds) {
  int64_t time[2] = {seconds, nanoseconds};
  return checked(CLOCK_NANOSLEEP, STEADY_CLOCK, 0, (long)time, 0, 0);
}

WEAK unsigned sleep(unsigned seconds) { return pause_for(seconds, 0) < 0 ? seconds : 0; }
WEAK int usleep(useconds_t time) { return pause_for(time / 1000000, time % 1000000 * 1000); }

static FILE output;
static char pending[4096];
static size_t pending_size;

static int flush_output(FILE *stream) {
  size_t done = 0, size = pending_size;
  pending_size = 0;
  while (done < size) {
    ssize_t written = write(1, pending + done, size - done);
    if (written <= 0) {
      output.flags |= __SERR;
      return EOF;
    }
    done += written;
  }
  return 0;
}

static int put_output(char byte, FILE *stream) {
  pending[pending_size++] = byte;
  // As C has it, a terminal gets each line at once.
  static enum { UNKNOWN, TERMINAL, OTHER } kind;
  if (byte == '\n' && kind == UNKNOWN) kind = is_terminal(1) ? TERMINAL : OTHER;
  int is_due = pending_size == sizeof pending || (byte == '\n' && kind == TERMINAL);
  return is_due && flush_output(stream) ? EOF : (unsigned char)byte;
}

static int put_error(char byte, FILE *stream) {
  flush_output(stream);
  return write(2, &byte, 1) == 1 ? (unsigned char)byte : EOF;
}

static int get_input(FILE *stream) {
  static unsigned char buffer[4096];
  static ssize_t next, size;
  if (next >= size) {
    flush_output(stream);
    next = 0;
    size = read(0, buffer, sizeof buffer);
    if (size <= 0) return size ? _FDEV_ERR : _FDEV_EOF;
  }
  return buffer[next++];
}

static FILE input = FDEV_SETUP_STREAM(NULL, get_input, NULL, _FDEV_SETUP_READ);
static FILE output = FDEV_SETUP_STREAM(put_output, NULL, flush_output, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(put_error, NULL, NULL, _FDEV_SETUP_WRITE);
WEAK FILE *const stdin = &input;
WEAK FILE *const stdout = &output;
WEAK FILE *const stderr = &errors;

WEAK int fileno(FILE *stream) {
  if (stream->flags & __SBUF) return ((struct __file_bufio *)stream)->fd;
  if (stream == &input) return 0;
  if (stream == &output) return 1;
  if (stream == &errors) return 2;
  errno = EBADF;
  return -1;
}

// It is linked only into a program that opens a stream.
WEAK int __isakit_flush_files(void);

// picolibc's own takes no null pointer, and leaves no mark for `ferror`.
WEAK int fflush(FILE *stream) {
  if (!stream) return fflush(stdout) | fflush(stderr) | (__isakit_flush_files ? __isakit_flush_files() : 0);
  if (!stream->flush || !stream->flush(stream)) return 0;
  stream->flags |= __SERR;
  return EOF;
}

// For a program with its own `_exit`. The lowest priority runs last.
__attribute__((destructor(101))) static void flush_at_exit(void) { flush_output(&output); }

WEAK int kill(pid_t process, int signal) {
  flush_output(&output);
  return checked(KILL, process, signal, 0, 0, 0);
}

WEAK void _exit(int status) {
  flush_output(&output);
  for (;;) ecall(EXIT_GROUP, status, 0, 0, 0, 0, 0);
}
