// Spike's proxied `write` and `exit`, as the benchmarks of riscv-tests make them.

#include <stdint.h>

extern volatile uint64_t tohost, fromhost;

static long proxy(long number, long first, long second, long third) {
  volatile uint64_t block[8] = {number, first, second, third};
  tohost = (uintptr_t)block;
  while (!fromhost) {}
  fromhost = 0;
  return block[0];
}

int main(void) {
  long written = proxy(64, 1, (long)"out\n", 4) + proxy(64, 2, (long)"error\n", 6);
  proxy(93, proxy(999, 0, 0, 0) == -38 ? written : 1, 0, 0);
}
