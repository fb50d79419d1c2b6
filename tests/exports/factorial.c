// Calls both builtins of the factorial example.

#include <stdio.h>

int main(void) {
  for (unsigned n = 0; n <= 12; n += 4)
    printf("%u! = %u, %d\n", n, __builtin_riscv_factorial(n), __builtin_riscv_dummy_IType(n, -2048));
  return 0;
}
