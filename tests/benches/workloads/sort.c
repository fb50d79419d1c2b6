// The C library's qsort: calls through a pointer, and branches that cannot be predicted.

#include "workload.h"

enum { COUNT = 200000 };
static uint32_t keys[COUNT];

static int order(const void *a, const void *b) {
  uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
  return (x > y) - (x < y);
}

int main(void) {
  uint32_t sum = 0;
  for (int round = 0; round < REPEATS(8); round++) {
    for (int i = 0; i < COUNT; i++) keys[i] = next();
    qsort(keys, COUNT, sizeof *keys, order);
    for (int i = 0; i < COUNT; i++) sum = sum * 31 + keys[i];
  }
  printf("%lx\n", (unsigned long)sum);
}
