#include <stdio.h>

int main(void) {
  printf("absdiff(3, 10) = %ld\n", __builtin_riscv_absdiff(3, 10));
  return 0;
}
