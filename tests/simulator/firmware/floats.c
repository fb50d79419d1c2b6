// A loop with floats on one path, which goes on along the other while they are off, as under a lazy scheduler.

#include "machine.h"

static volatile float sum;
static volatile int traps;

struct frame *on_trap(struct frame *frame) {
  traps++;
  SET(mstatus, FS);
  return frame;
}

__attribute__((noinline)) static void spin(int rounds, int first_float) {
  for (int i = 0; i < rounds; i++)
    if (i >= first_float) __asm__ volatile("flw ft0, %0\n fcvt.s.w ft1, %1\n fadd.s ft0, ft0, ft1\n fsw ft0, %0" : "+A"(sum) : "r"(1) : "ft0", "ft1");
}

int main(void) {
  WRITE(mtvec, trap_entry);
  spin(2000, 1000);
  int before = sum;
  CLEAR(mstatus, FS);
  spin(1000000, 999999);
  printf("%d and %d, after %d trap\n", before, (int)sum, traps);
}
