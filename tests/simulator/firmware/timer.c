// Timer and software interrupts, direct and vectored, and `wfi`.

#include "machine.h"

#ifndef PERIOD
#define PERIOD 5000
#endif

static volatile unsigned ticks, deadline, is_early;
static char order[16], *volatile next = order;

struct frame *on_trap(struct frame *frame) {
  word cause = READ(mcause);
  if (cause == (~(-1ul >> 1) | 3)) MSIP = 0;
  else if (cause == (~(-1ul >> 1) | 7)) {
    is_early |= now() < deadline;
    ticks++;
#ifdef CHATTY
    for (volatile int i = 0; i < 50; i++) {}
#endif
    ring_at(deadline += PERIOD);
  } else frame->x[0] += 4;
  if (next < order + 15) *next++ = "0123456789abcdef"[cause & 15];
  return frame;
}

// Each slot notes its number in `mscratch`.
void vectors(void);
__asm__(".text\n .option push\n .option norvc\n .balign 256\n vectors:\n"
        ".irp n, 0,1,2,3,4,5,6,7\n j slot\\n\n .endr\n"
        ".irp n, 0,1,2,3,4,5,6,7\n slot\\n: csrwi mscratch, \\n\n j trap_entry\n .endr\n .option pop\n");

int main(void) {
  WRITE(mtvec, trap_entry);
  printf("pending at reset: %lx\n", READ(mip));
  ring_at(-1);
  printf("pending with no alarm: %lx\n", READ(mip));

  ring_at(deadline = now() + PERIOD);
  WRITE(mie, TIMER);
  __asm__ volatile("wfi");
  printf("woken while masked: %d, %u ticks, pending %lx\n", now() >= deadline, ticks, READ(mip));

  MSIP = 1;
  SET(mie, SOFTWARE);
  SET(mstatus, MIE);
  CLEAR(mstatus, MIE);
  printf("order: %s\n", order);

  SET(mstatus, MIE);
  while (ticks < 5) {}
  while (ticks < 10) __asm__ volatile("wfi");
  CLEAR(mstatus, MIE);
  printf("%u ticks, early: %u, `time` follows: %d\n", ticks, is_early, now() - (uint32_t)READ(time) + 2 < 4);

  WRITE(mtvec, (word)vectors | 1);
  SET(mstatus, MIE);
  MSIP = 1;
  while (MSIP) {}
  word software = READ(mscratch);
  __asm__ volatile("wfi");
  word timer = READ(mscratch);
  __asm__ volatile("ecall");
  CLEAR(mstatus, MIE);
  printf("slots: %lu %lu %lu\n", software, timer, READ(mscratch));

#ifdef CHATTY
  // The handler takes longer than Spike's `tohost` waits for the second half of a command.
  SET(mstatus, MIE);
  for (int i = 0; i < 20000; i++) putchar('o');
#endif

  // Machine mode's interrupts are always on in user mode.
  allow_everything();
  CLEAR(mstatus, MPIE);
  unsigned before = ticks;
  ENTER_USER_MODE();
  while (ticks < before + 3) {}
  printf("user mode was interrupted\n");
}
