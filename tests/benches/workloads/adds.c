// ROUNDS rounds of 16 additions, each an R-type instruction with the major opcode OPCODE.

#include "workload.h"

#define ADD(to, from) __asm__(".insn r %2, 0, 0, %0, %0, %1" : "+r"(to) : "r"(from), "i"(OPCODE));
#define FOUR ADD(a, b) ADD(c, d) ADD(b, c) ADD(d, a)

int main(void) {
  unsigned long a = next(), b = next(), c = next(), d = next();
  for (long round = 0; round < ROUNDS; round++) {
    FOUR FOUR FOUR FOUR
  }
  printf("%lx\n", a ^ b ^ c ^ d);
}
