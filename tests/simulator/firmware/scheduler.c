// Two tasks that never yield, and a timer that takes turns between them. With TELL, it prints where it interrupted them.

#include <stdlib.h>

#include "machine.h"

enum { SLICE = 97, ROUNDS = 60000 };

static struct task { _Alignas(16) word stack[1024]; struct frame *frame; volatile uint32_t result, is_done; } tasks[2];
static volatile unsigned current, switches, shared;
static uint32_t places;

static void work(struct task *task, uint32_t value) {
  for (int round = 0; round < ROUNDS; round++) {
    value = value * 1664525 + 1013904223;
    if (value >> 29 == 0) value ^= value >> 7;
    if (round % 4 == 0) {
      unsigned old = shared;
      while (!__atomic_compare_exchange_n(&shared, &old, old + 1, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
    }
  }
  task->result = value;
  task->is_done = 1;
  for (;;) {}
}

struct frame *on_trap(struct frame *frame) {
  if (switches++) tasks[current].frame = frame;
  places = (places * 31 + frame->x[0]) * 31 + READ(minstret);
  if (tasks[0].is_done && tasks[1].is_done) {
    printf("%08x %08x, shared %u, took turns: %d\n", (unsigned)tasks[0].result, (unsigned)tasks[1].result, shared, switches > 100);
#ifdef TELL
    printf("%u switches, at %08x\n", switches, (unsigned)places);
#endif
    exit(0);
  }
  ring_at(now() + SLICE);
  CLEAR(mstatus, MPP);
  return tasks[current ^= 1].frame;
}

int main(void) {
  for (int i = 0; i < 2; i++) {
    struct frame *frame = tasks[i].frame = (struct frame *)(tasks[i].stack + 1024) - 1;
    *frame = (struct frame){{[0] = (word)work, [10] = (word)&tasks[i], [11] = i + 1}};
    __asm__("mv %0, gp\n mv %1, tp" : "=r"(frame->x[3]), "=r"(frame->x[4]));
  }
  allow_everything();
  WRITE(mtvec, trap_entry);
  WRITE(mie, TIMER);
  SET(mstatus, MIE);
  for (;;) {}
}
