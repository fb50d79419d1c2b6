// The interrupt and the trap behaviour that `bare.isa` adds, and an instruction that reaches both RAM and a device.

#include "machine.h"

static volatile word round, interrupted_in, cause, result;

struct frame *on_trap(struct frame *frame) {
  cause = READ(mcause);
  result = READ(mresult);
  interrupted_in = round;
  __asm__ volatile("start zero");
  return frame;
}

int main(void) {
  WRITE(mtvec, trap_entry);
  WRITE(mie, -1);
  printf("mie %lx\n", READ(mie));
  WRITE(mie, 1 << 20);
  unsigned before = __builtin_riscv_traps(0);
  SET(mstatus, MIE);
  for (round = 0; round <= 1000 + 1024 * 99; round++) __asm__ volatile("start %0" : : "r"(round));
  printf("cause %lx, result %lu in round %lu, ", cause, result, interrupted_in);
  printf("kept %lu, traps %u\n", READ(mresult), __builtin_riscv_traps(0) - before);

  static volatile uint32_t letter = 'a' - 1, copy;
  for (int i = 0; i < 26; i++) {
    for (int j = 0; j < 256 * 8; j++) __asm__ volatile("bump %0, %1" : : "r"(&letter), "r"(&copy) : "memory");
    __asm__ volatile("bump %0, %1" : : "r"(&letter), "r"(0x10000000) : "memory");
  }
  printf(" %lu\n", (word)letter);
}
