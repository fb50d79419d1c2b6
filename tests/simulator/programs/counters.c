// Between two readings lie the first reading, one instruction that sets up the loop, and 10000 rounds of two.

#include <stdio.h>

#define ACROSS_LOOP(counter)                                                                        \
  ({                                                                                                \
    long before, after, left;                                                                       \
    __asm__ volatile("rd" counter " %0; mv %2, %3; 1: addi %2, %2, -1; bnez %2, 1b; rd" counter " %1" \
                     : "=&r"(before), "=&r"(after), "=&r"(left)                                     \
                     : "r"(10000));                                                                 \
    after - before;                                                                                 \
  })

int main(void) { printf("instret %ld, cycle %ld\n", ACROSS_LOOP("instret"), ACROSS_LOOP("cycle")); }
