// What picolibc asks of a system, on a board: the console, the timer and the end of the run. There are no files.

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "linkage.h"

// The link gives their addresses. They are read from data, since RV64's code reaches only 2 GiB from itself.
extern char __isakit_uart[], __isakit_clint[], __isakit_finisher[];
#define DEVICE(type, name, offset) (*(volatile type *)((char *)LINKED(__isakit_##name) + (offset)))

#ifdef SPIKE

WEAK __attribute__((section(".tohost"), aligned(64))) volatile uint64_t tohost;
WEAK __attribute__((section(".tohost"), aligned(64))) volatile uint64_t fromhost;

enum { SYSTEM = 0, GET_BYTE = 0x0100, PUT_BYTE = 0x0101 };

static void command(uint32_t request, uint32_t payload) {
  while (tohost) {}
  fromhost = 0;
#if __riscv_xlen == 64
  tohost = (uint64_t)request << 48 | payload;
#else
  // QEMU wants the low half first.
  ((volatile uint32_t *)&tohost)[0] = payload;
  ((volatile uint32_t *)&tohost)[1] = request << 16;
#endif
}

static void put(char byte) { command(PUT_BYTE, (unsigned char)byte); }

static char get(void) {
  command(GET_BYTE, 0);
  while (fromhost >> 48 != GET_BYTE) {}
  return fromhost;
}

static void finish(uint8_t status) { command(SYSTEM, status << 1 | 1); }

#else

enum { LINE_STATUS = 5, DATA_READY = 0x01, CAN_SEND = 0x20 };

static void put(char byte) {
  while (!(DEVICE(uint8_t, uart, LINE_STATUS) & CAN_SEND)) {}
  DEVICE(uint8_t, uart, 0) = byte;
}

static char get(void) {
  while (!(DEVICE(uint8_t, uart, LINE_STATUS) & DATA_READY)) {}
  return DEVICE(uint8_t, uart, 0);
}

static void finish(uint8_t status) {
  DEVICE(uint32_t, finisher, 0) = status ? status << 16 | 0x3333 : 0x5555;
  // Where RAM hides the finisher, semihosting's extended exit ends the run.
  long block[] = {0x20026, status};
  register long a0 __asm__("a0") = 0x20, a1 __asm__("a1") = (long)block;
  __asm__ volatile(".option push\n.option norvc\nslli zero, zero, 31\nebreak\nsrai zero, zero, 7\n.option pop"
                   : "+r"(a0) : "r"(a1) : "memory");
}

#endif

WEAK void _exit(int status) {
  finish(status);
  for (;;) {}
}

static int fail(int number) {
  errno = number;
  return -1;
}

static int is_console(int descriptor) { return descriptor >= 0 && descriptor <= 2; }

WEAK ssize_t write(int descriptor, const void *bytes, size_t size) {
  if (!is_console(descriptor)) return fail(EBADF);
  for (size_t done = 0; done < size; done++) put(((const char *)bytes)[done]);
  return size;
}

WEAK ssize_t read(int descriptor, void *bytes, size_t size) {
  if (!is_console(descriptor)) return fail(EBADF);
  if (size) *(char *)bytes = get();
  return size > 0;
}

WEAK int open(const char *path, int flags, ...) { return fail(ENOSYS); }
WEAK int unlink(const char *path) { return fail(ENOSYS); }
WEAK int stat(const char *path, struct stat *status) { return fail(ENOSYS); }
WEAK int fstat(int descriptor, struct stat *status) { return fail(ENOSYS); }
WEAK int close(int descriptor) { return is_console(descriptor) ? 0 : fail(EBADF); }
WEAK off_t lseek(int descriptor, off_t offset, int whence) { return fail(ESPIPE); }

// `abort` and `raise` come to these. A status is 128 plus the signal, as in a shell.
WEAK pid_t getpid(void) { return 1; }
WEAK int kill(pid_t process, int signal) { _exit(128 + signal); }
WEAK int sigprocmask(int how, const sigset_t *set, sigset_t *old) { return 0; }

// `mtime` ticks ten times in each.
static uint64_t microseconds(void) {
  uint32_t high, low;
  do {
    high = DEVICE(uint32_t, clint, 0xbffc);
    low = DEVICE(uint32_t, clint, 0xbff8);
  } while (high != DEVICE(uint32_t, clint, 0xbffc));
  return ((uint64_t)high << 32 | low) / 10;
}

WEAK int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  uint64_t elapsed = microseconds();
  *now = (struct timeval){elapsed / 1000000, elapsed % 1000000};
  return 0;
}

WEAK clock_t times(struct tms *used) {
  *used = (struct tms){.tms_utime = microseconds() * CLOCKS_PER_SEC / 1000000};
  return used->tms_utime;
}
