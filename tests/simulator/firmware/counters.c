// The counters, to the instruction. The comments give what the privileged manual asks for.

#include "machine.h"

struct frame *on_trap(struct frame *frame) { return report(frame); }

#define AFTER(text) ({ word value; __asm__ volatile(text : "=&r"(value) : : "t0"); printf("%lu ", value); })

int main(void) {
  // The instruction after a write reads what was written.
  AFTER("csrwi minstret, 7\n csrr %0, minstret");
  AFTER("csrwi mcycle, 9\n nop\n nop\n rdcycle %0");
  // An inhibited counter stands still, and the other does not.
  AFTER("csrwi mcountinhibit, 4\n csrwi minstret, 5\n nop\n rdinstret %0");
  AFTER("csrwi mcycle, 0\n nop\n csrr %0, mcycle");
  AFTER("csrwi mcountinhibit, 0\n nop\n nop\n nop\n rdinstret %0");
  // An instruction that traps does not retire.
  AFTER("lla t0, 1f\n csrw mtvec, t0\n .balign 4\n csrwi minstret, 0\n ecall\n 1: rdinstret %0");
  AFTER("csrwi mhpmcounter3, 1\n csrr %0, hpmcounter3");

  // Cycles pass in `wfi`, 100 for each tick, and no instruction does.
  WRITE(mie, TIMER);
  ring_at(now() + 10000000);
  WRITE(mcycle, 0);
  WRITE(minstret, 0);
  __asm__ volatile("wfi");
  word retired = READ(minstret);
  printf("%lu %lu\n", retired, (READ(mcycle) + 5000) / 10000);

  WRITE(mtvec, trap_entry);
  static word data[2];
  for (int i = 0; i < 5000; i++) __asm__ volatile("lw t0, 0(%0)\n sh t0, 2(%0)" : : "r"(data) : "t0");
  TRY("lw a1, 0(a0); lw a1, 2(a0)", 0x80100000);
  TRY("sb a1, 1(a0); sh a1, 1(a0)", 0x80100000);
  TRY("amoadd.w a1, a1, (a0)", 0x80100002);
  TRY("amoadd.w a1, a1, (a0)", 0x70000000);
  TRY("csrr a0, medeleg", 0);
}
