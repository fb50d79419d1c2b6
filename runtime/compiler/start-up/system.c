// What picolibc needs of an operating system, on Linux's system calls, but for signals.

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "ecall.h"
#include "linkage.h"
#include "linux.h"

#define COUNT(array) (sizeof array / sizeof *array)

enum { DUP = 23, DUP3 = 24, FCNTL = 25, IOCTL = 29, MKDIRAT = 34, UNLINKAT = 35, FTRUNCATE = 46, FACCESSAT = 48 };
enum { FCHMOD = 52, FCHMODAT = 53, OPENAT = 56, CLOSE = 57, LSEEK = 62, READ = 63, WRITE = 64, FSYNC_FILE = 82 };
enum { EXIT_GROUP = 94, UMASK = 166, GETPID = 172, BRK = 214, FLUSH_ICACHE = 259, RENAMEAT2 = 276, GETRANDOM = 278 };
enum { STATX = 291, CLOCK_GETTIME = __riscv_xlen == 64 ? 113 : 403, CLOCK_NANOSLEEP = __riscv_xlen == 64 ? 115 : 407 };
enum { WORKING_FOLDER = -100, REMOVE_FOLDER = 0x200, EMPTY_PATH = 0x1000, BASIC_STATS = 0x7ff, TERMINAL_STATE = 0x5401 };
enum { WALL_CLOCK = 0, STEADY_CLOCK = 1, PROCESS_CLOCK = 2, DUPLICATE_CLOSE_ON_EXEC = 1030 };

// Linux and picolibc agree on the numbers up to ERANGE. These are the others that a call on a file can give.
static const struct { unsigned char theirs, ours; } errors[] = {
    {35, EDEADLK},      {36, ENAMETOOLONG}, {37, ENOLCK},      {38, ENOSYS},        {39, ENOTEMPTY},    {40, ELOOP},
    {61, ENODATA},      {67, ENOLINK},      {71, EPROTO},      {74, EBADMSG},       {75, EOVERFLOW},    {84, EILSEQ},
    {89, EDESTADDRREQ}, {90, EMSGSIZE},     {95, ENOTSUP},     {100, ENETDOWN},     {101, ENETUNREACH}, {103, ECONNABORTED},
    {104, ECONNRESET},  {105, ENOBUFS},     {107, ENOTCONN},   {110, ETIMEDOUT},    {111, ECONNREFUSED}, {112, EHOSTDOWN},
    {113, EHOSTUNREACH}, {116, ESTALE},     {122, EDQUOT}};

static int fail(int error) {
  errno = error;
  return -1;
}

long __isakit_call(long number, long a, long b, long c, long d, long e) {
  long result = ecall(number, a, b, c, d, e, 0);
  if (result >= 0 || result < -4095) return result;
  for (unsigned at = 0; at < COUNT(errors); at++)
    if (errors[at].theirs == -result) return fail(errors[at].ours);
  return fail(-result <= ERANGE ? -result : EIO);
}

static long call(long number, long a, long b, long c) { return __isakit_call(number, a, b, c, 0, 0); }

WEAK ssize_t read(int file, void *bytes, size_t size) { return call(READ, file, (long)bytes, size); }
WEAK ssize_t write(int file, const void *bytes, size_t size) { return call(WRITE, file, (long)bytes, size); }
WEAK int close(int file) { return call(CLOSE, file, 0, 0); }
WEAK int dup(int file) { return call(DUP, file, 0, 0); }
WEAK int fsync(int file) { return call(FSYNC_FILE, file, 0, 0); }
WEAK int ftruncate(int file, off_t size) { return call(FTRUNCATE, file, size, (int64_t)size >> 32); }
WEAK int fchmod(int file, mode_t mode) { return call(FCHMOD, file, mode, 0); }
WEAK int chmod(const char *path, mode_t mode) { return call(FCHMODAT, WORKING_FOLDER, (long)path, mode); }
WEAK int unlink(const char *path) { return call(UNLINKAT, WORKING_FOLDER, (long)path, 0); }
WEAK int rmdir(const char *path) { return call(UNLINKAT, WORKING_FOLDER, (long)path, REMOVE_FOLDER); }
WEAK int mkdir(const char *path, mode_t mode) { return call(MKDIRAT, WORKING_FOLDER, (long)path, mode); }
WEAK int access(const char *path, int mode) { return call(FACCESSAT, WORKING_FOLDER, (long)path, mode); }
WEAK mode_t umask(mode_t mask) { return call(UMASK, mask, 0, 0); }
WEAK pid_t getpid(void) { return call(GETPID, 0, 0, 0); }

WEAK int dup2(int file, int number) {
  return file != number ? call(DUP3, file, number, 0) : call(FCNTL, file, F_GETFD, 0) < 0 ? -1 : number;
}

WEAK int remove(const char *path) {
  int before = errno;
  if (!unlink(path)) return 0;
  if (errno != EISDIR) return -1;
  errno = before;
  return rmdir(path);
}

WEAK int rename(const char *from, const char *to) {
  return __isakit_call(RENAMEAT2, WORKING_FOLDER, (long)from, WORKING_FOLDER, (long)to, 0);
}

// Linux gives up to 256 bytes whole.
WEAK int getentropy(void *bytes, size_t size) {
  return size > 256 ? fail(EIO) : call(GETRANDOM, (long)bytes, size, 0) < 0 ? -1 : 0;
}

WEAK int isatty(int file) {
  uint32_t state[16];
  return call(IOCTL, file, TERMINAL_STATE, (long)state) == 0;
}

static int status_at(int folder, const char *path, int flags, struct stat *status) {
  struct {
    uint32_t mask, block_size;
    uint64_t attributes;
    uint32_t links, user, group;
    uint16_t mode;
    uint64_t inode, size, blocks, attributes_mask;
    struct { int64_t seconds; uint32_t nanoseconds, padding; } accessed, born, changed, modified;
    struct { uint32_t major, minor; } special, device;
    uint64_t rest[14];
  } found;
  if (__isakit_call(STATX, folder, (long)path, flags, BASIC_STATS, (long)&found) < 0) return -1;
  if ((uint64_t)(off_t)found.size != found.size) return fail(EOVERFLOW);
  *status = (struct stat){.st_dev = found.device.major << 8 | found.device.minor, .st_ino = found.inode,
                          .st_mode = found.mode, .st_nlink = found.links, .st_uid = found.user, .st_gid = found.group,
                          .st_rdev = found.special.major << 8 | found.special.minor, .st_size = found.size,
                          .st_blksize = found.block_size, .st_blocks = found.blocks,
                          .st_atim = {found.accessed.seconds, found.accessed.nanoseconds},
                          .st_mtim = {found.modified.seconds, found.modified.nanoseconds},
                          .st_ctim = {found.changed.seconds, found.changed.nanoseconds}};
  return 0;
}

WEAK int stat(const char *restrict path, struct stat *restrict status) { return status_at(WORKING_FOLDER, path, 0, status); }

// Linux would take one negative number for the working folder.
WEAK int fstat(int file, struct stat *status) { return file < 0 ? fail(EBADF) : status_at(file, "", EMPTY_PATH, status); }

// picolibc numbers the flags of `open` differently.
static const struct { int ours, theirs; } open_flags[] = {
    {O_WRONLY, 01},         {O_RDWR, 02},          {O_CREAT, 0100},        {O_EXCL, 0200},      {O_NOCTTY, 0400},
    {O_TRUNC, 01000},       {O_APPEND, 02000},     {O_NONBLOCK, 04000},    {O_DIRECT, 040000},  {O_DIRECTORY, 0200000},
    {O_NOFOLLOW, 0400000},  {O_CLOEXEC, 02000000}, {O_SYNC, 04010000},     {O_SEARCH, 010000000}};

// -1 if one of them is unknown.
static int flags_to_linux(int ours) {
  int theirs = 0;
  for (unsigned at = 0; at < COUNT(open_flags); at++) {
    if (ours & open_flags[at].ours) theirs |= open_flags[at].theirs;
    ours &= ~open_flags[at].ours;
  }
  return ours ? fail(EINVAL) : theirs;
}

static int flags_from_linux(int theirs) {
  int ours = 0;
  for (unsigned at = 0; at < COUNT(open_flags); at++)
    if ((theirs & open_flags[at].theirs) == open_flags[at].theirs) ours |= open_flags[at].ours;
  return ours;
}

static int open_on_linux(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int theirs = flags_to_linux(flags), mode = flags & O_CREAT ? va_arg(rest, int) : 0;
  va_end(rest);
  return theirs < 0 ? -1 : __isakit_call(OPENAT, WORKING_FOLDER, (long)path, theirs, mode, 0);
}

WEAK int open(const char *path, int flags, ...) __attribute__((alias("open_on_linux")));
WEAK int creat(const char *path, mode_t mode) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }

static int control(int file, int command, int argument) {
  switch (command) {
  case F_DUPFD:
  case F_GETFD:
  case F_SETFD: return call(FCNTL, file, command, argument);
  case F_DUPFD_CLOEXEC: return call(FCNTL, file, DUPLICATE_CLOSE_ON_EXEC, argument);
  case F_GETFL: return (argument = call(FCNTL, file, command, 0)) < 0 ? -1 : flags_from_linux(argument);
  case F_SETFL: return (argument = flags_to_linux(argument)) < 0 ? -1 : call(FCNTL, file, command, argument);
  default: return fail(EINVAL);
  }
}

WEAK int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  int argument = command == F_GETFD || command == F_GETFL ? 0 : va_arg(rest, int);
  va_end(rest);
  return control(file, command, argument);
}

int __isakit_adopt(int file, int wanted) {
  // Linux knows nothing of the descriptors that a program's own `open` gives.
  if (LINKED(open) != open_on_linux) return 0;
  int flags = control(file, F_GETFL, 0);
  if (flags < 0) return -1;
  if ((flags & O_ACCMODE) != O_RDWR && (flags & O_ACCMODE) != (wanted & O_ACCMODE)) return fail(EINVAL);
  return wanted & ~flags & O_APPEND ? control(file, F_SETFL, flags | O_APPEND) : 0;
}

WEAK off_t lseek(int file, off_t offset, int whence) {
#if __riscv_xlen == 64
  return call(LSEEK, file, offset, whence);
#else
  int64_t position;
  if (__isakit_call(LSEEK, file, (int64_t)offset >> 32, offset, (long)&position, whence) < 0) return -1;
  return (off_t)position == position ? position : fail(EOVERFLOW);
#endif
}

WEAK void *sbrk(ptrdiff_t increment) {
  static uintptr_t end;
  if (!end) end = ecall(BRK, 0, 0, 0, 0, 0, 0);
  uintptr_t old = end, wanted;
  if (__builtin_add_overflow(end, increment, &wanted) || (uintptr_t)ecall(BRK, wanted, 0, 0, 0, 0, 0) != wanted)
    return (void *)(intptr_t)fail(ENOMEM);
  end = wanted;
  return (void *)old;
}

// libgcc's does nothing.
WEAK void __clear_cache(void *start, void *end) { call(FLUSH_ICACHE, (long)start, (long)end, 0); }

struct time {
  int64_t seconds, nanoseconds;
};

static struct time now(int clock) {
  struct time time = {0};
  call(CLOCK_GETTIME, clock, (long)&time, 0);
  return time;
}

WEAK int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  struct time wall = now(WALL_CLOCK);
  if (time) *time = (struct timeval){wall.seconds, (long)wall.nanoseconds / 1000};
  if (zone) *(struct timezone *)zone = (struct timezone){0};
  return 0;
}

static clock_t ticks(int clock) {
  struct time time = now(clock);
  return (clock_t)time.seconds * CLOCKS_PER_SEC + (long)time.nanoseconds / (1000000000 / CLOCKS_PER_SEC);
}

WEAK clock_t times(struct tms *spent) {
  if (spent) *spent = (struct tms){.tms_utime = ticks(PROCESS_CLOCK)};
  return ticks(STEADY_CLOCK);
}

// If a signal ends the pause, `time` becomes what is left of it.
static int pause_for(struct time *time) {
  return __isakit_call(CLOCK_NANOSLEEP, STEADY_CLOCK, 0, (long)time, (long)time, 0);
}

WEAK unsigned sleep(unsigned seconds) {
  struct time time = {seconds};
  return pause_for(&time) ? time.seconds : 0;
}

WEAK int usleep(useconds_t time) { return pause_for(&(struct time){time / 1000000, time % 1000000 * 1000}); }

WEAK void _exit(int status) {
  __isakit_flush_output();
  for (;;) ecall(EXIT_GROUP, status, 0, 0, 0, 0, 0);
}
