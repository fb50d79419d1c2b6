// The system calls as newlib's libgloss makes them: its own numbers, flags and structs.

#include <assert.h>
#include <stdint.h>

#include "ecall.h"

enum { LSEEK = 62, WRITE = 64, FSTAT = 80, GETTIMEOFDAY = 169, OPEN = 1024, UNLINK = 1026, STAT = 1038 };
enum { WRITE_ONLY = 1, CREATE = 0x200, TRUNCATE = 0x400, LEFT_OVER = 0x5555 };

struct status {
  uint64_t device, inode;
  uint32_t mode, links, user, group;
  uint64_t special, padding, size, rest[9];
};

int main(void) {
  long file = ecall(OPEN, (long)"kept", WRITE_ONLY | CREATE | TRUNCATE, 0666, 0, 0, 0);
  assert(ecall(WRITE, file, (long)"abcdef", 6, 0, 0, 0) == 6);
  assert(ecall(LSEEK, file, -4, 2, LEFT_OVER, LEFT_OVER, 0) == 2);
  assert(ecall(WRITE, file, (long)"X", 1, 0, 0, 0) == 1);

  struct status status;
  assert(ecall(FSTAT, file, (long)&status, 0, 0, 0, 0) == 0 && status.size == 6 && status.mode >> 12 == 010);
  assert(ecall(OPEN, (long)"gone", WRITE_ONLY | CREATE, 0666, 0, 0, 0) == file + 1);
  assert(ecall(UNLINK, (long)"gone", 0, 0, 0, 0, 0) == 0);
  assert(ecall(STAT, (long)"gone", (long)&status, 0, 0, 0, 0) == -2);

  struct { int64_t seconds; long microseconds; } time;
  assert(ecall(GETTIMEOFDAY, (long)&time, 0, 0, 0, 0, 0) == 0);
  assert(time.seconds > 1600000000 && time.microseconds < 1000000);
}
