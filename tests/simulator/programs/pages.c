// Anonymous mappings, and code that is written at run time.

#include <stdint.h>
#include <stdio.h>

#include "ecall.h"

enum { WRITE = 64, MUNMAP = 215, MMAP = 222, MPROTECT = 226, MADVISE = 233, FLUSH_ICACHE = 259 };
enum { PAGE = 4096, SIZE = 100 * PAGE, ANONYMOUS = 0x22, FIXED = 0x10, DONT_NEED = 4, RW = 3, RWX = 7 };

enum { BY_FENCE, BY_SYSTEM_CALL, UNANNOUNCED };

static int call_returning(volatile uint32_t *code, int value, int how) {
  code[0] = 0x00000513 | value << 20;  // li a0, value
  code[1] = 0x00008067;                // ret
  if (how == BY_SYSTEM_CALL) ecall(FLUSH_ICACHE, (long)code, (long)(code + 2), 0, 0, 0, 0);
  if (how == BY_FENCE) __asm__ volatile("fence.i" : : : "memory");
  return ((int (*)(void))code)();
}

static long sum(volatile char *bytes) {
  long total = 0;
  for (int at = 0; at < SIZE; at += 512) total += bytes[at];
  return total;
}

int main(void) {
  long base = ecall(MMAP, 0, SIZE, RW, ANONYMOUS, -1, 0);
  volatile char *bytes = (char *)base;
  for (int at = 0; at < SIZE; at += 512) bytes[at] = 1;
  printf("unmap: %ld\n", ecall(MUNMAP, base + PAGE, 50 * PAGE, 0, 0, 0, 0));
  printf("write from the hole: %ld\n", ecall(WRITE, 1, base + PAGE, 2, 0, 0, 0));
  printf("again: %d\n", ecall(MMAP, base + PAGE, 50 * PAGE, RW, ANONYMOUS | FIXED, -1, 0) == base + PAGE);
  printf("sum: %ld\n", sum(bytes));
  ecall(MADVISE, base + 60 * PAGE, 3 * PAGE, DONT_NEED, 0, 0, 0);
  printf("sum: %ld\n", sum(bytes));
  printf("misaligned: %ld\n", ecall(MUNMAP, base + 1, PAGE, 0, 0, 0, 0));
  printf("empty: %ld\n", ecall(MMAP, 0, 0, RW, ANONYMOUS, -1, 0));

  printf("protect: %ld\n", ecall(MPROTECT, base, PAGE, RWX, 0, 0, 0));
  printf("code:");
  for (int value = 1; value <= 6; value++) printf(" %d", call_returning((uint32_t *)base, value, (value - 1) / 2));
  // Beside a page that may be written, stores take the quick path.
  ecall(MPROTECT, base + 70 * PAGE, PAGE, RWX, 0, 0, 0);
  for (int value = 7; value <= 9; value++) {
    if (value == 9) ecall(MPROTECT, base + 71 * PAGE, PAGE, RW, 0, 0, 0);
    printf(" %d", call_returning((uint32_t *)(base + 70 * PAGE), value, UNANNOUNCED));
  }
  printf("\n");
}
