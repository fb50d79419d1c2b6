// A timer interrupts two levels of hardware loops, and its handler calls a function that has them too.
// With RAW the trap's entry is assembly, and only SAVED has it save them. With IDLE the handler has none.

#include "../../simulator/firmware/machine.h"

static uint8_t bytes[256];
static volatile uint32_t interrupts, wrong, places, at_last;
static uint32_t expected;

__attribute__((noinline)) uint32_t mix(const uint8_t *p, uint32_t h) {
#pragma nounroll
  for (int i = 0; i < 9; i++) {
#pragma nounroll
    for (int j = 0; j < 7; j++) h = h * 33 + p[8 * i + j];
    h ^= h >> 5;
  }
  return h;
}

static void serve(void) {
#ifndef IDLE
  wrong += mix(bytes + 100, 5) != expected;
#endif
  places = places * 31 + READ(mepc) + READ(minstret);
  ring_at(now() + 8 + interrupts++ % 3);
}

struct frame *on_trap(struct frame *frame) {
#ifdef SAVED
  word loops[] = {READ(lpstart0), READ(lpend0), READ(lpcount0), READ(lpstart1), READ(lpend1), READ(lpcount1)};
#endif
  serve();
#ifdef SAVED
#define RESTORE(level) \
  __asm__ volatile(".balign 4\n cv.start " #level ", %0\n cv.end " #level ", %1\n cv.count " #level ", %2" \
                   : : "r"(loops[3 * level]), "r"(loops[3 * level + 1]), "r"(loops[3 * level + 2]) : "memory")
  RESTORE(0);
  RESTORE(1);
#endif
  return frame;
}

__attribute__((interrupt("machine"), aligned(4))) static void handler(void) {
  at_last += READ(mepc) + 4 == READ(lpend0);
  serve();
}

int main(void) {
  for (int i = 0; i < 256; i++) bytes[i] = i * i + 3;
  expected = mix(bytes + 100, 5);
  uint32_t quiet = 1, busy = 1;
  for (int i = 0; i < 300; i++) quiet = mix(bytes + i % 64, quiet);
#ifdef RAW
  WRITE(mtvec, trap_entry);
#else
  WRITE(mtvec, handler);
#endif
  WRITE(mie, TIMER);
  SET(mstatus, MIE);
  for (int i = 0; i < 300; i++) busy = mix(bytes + i % 64, busy);
  CLEAR(mstatus, MIE);
  printf("same %d, wrong %u, often %d, at the last %d\n", quiet == busy, (unsigned)wrong, interrupts > 100, at_last > 10);
  printf("%u at %08x\n", (unsigned)interrupts, (unsigned)places);
  // This `mret` returns from no trap.
  WRITE(mie, 0);
  allow_everything();
  ENTER_USER_MODE();
}
