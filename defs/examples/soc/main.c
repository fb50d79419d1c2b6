// Uses each instruction of soc.isa: two from plain C, and two through their builtins.

#include <stdio.h>

int samples[] = {3, -1000, 32767, -32768, 25, 70000}, order[] = {5, 3, 1, 0, 2, 4}, count = 6;

int main(void) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += (short)(samples[order[i]] + i) * (short)(sum + 3);
  printf("sum: %d\n", sum);

  unsigned crc = 0;
  for (const char *at = "123456789"; *at; at++) crc = __builtin_riscv_crc_byte(*at);
  printf("crc: %x\n", crc);

  printf("ones: %ld %ld %ld\n", __builtin_riscv_ones(0), __builtin_riscv_ones(crc), __builtin_riscv_ones(-1));
}
