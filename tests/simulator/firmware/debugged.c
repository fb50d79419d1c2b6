// What the tests of GDB step through. It spins until `stop` is set.

#include <stdio.h>

volatile int counter, stop;
int limit = 3;

__attribute__((noinline)) unsigned feed(char byte) { return __builtin_riscv_crc_byte(byte); }

int main(void) {
  unsigned sum = feed('a');
  // It is hot, and so compiled, before the last round.
  for (int i = 0; i < 300000; i++) *(i == 299999 ? &counter : &stop) = i == 299999 ? 41 : 0;
  printf("sum %08x, limit %d\n", sum, limit);
  fflush(stdout);
  while (!stop) {}
  if (stop == 2) return *(volatile int *)8;
  return counter;
}
