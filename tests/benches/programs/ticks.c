// Linked into a workload, this makes a timer interrupt it once in 100,000 instructions.

#include <stdint.h>

#define CLINT(offset) (*(volatile uint32_t *)(0x2000000 + (offset)))

__attribute__((interrupt("machine"), aligned(4))) static void on_timer(void) { CLINT(0x4000) = CLINT(0xbff8) + 1000; }

__attribute__((constructor)) static void start_timer(void) {
  __asm__ volatile("csrw mtvec, %0\n csrw mie, %1\n csrsi mstatus, 8" : : "r"(on_timer), "r"(1 << 7));
}
