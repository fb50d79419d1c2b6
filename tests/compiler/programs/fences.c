// What selection on machine code must leave in its place. `rich.isa` has an addition that loads.

#include <stdatomic.h>

long past_asm(long *data, long *turn, long k) { long x = *data; asm volatile("" ::: "memory"); return (*turn | k) + x; }
long past_fence(long *data, long *turn, long k) { long x = *data; atomic_signal_fence(memory_order_seq_cst); return (*turn | k) + x; }
long past_asm_operand(long a, long b) { long n = ~b; asm volatile("" : "+r"(n)); return a & n; }

long measured(long n, long k) {
  for (long i = 1; i < n; i++) asm volatile("" :: "r"(k / i));
  return n & ~k;
}

long adjoining(long a, long *p) { return a + *p; }
