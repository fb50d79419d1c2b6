#include <stdio.h>

__asm__(".pushsection .text\n"
        ".macro bump register, by\n"
        "  plusi \\register, \\register, \\by\n"
        ".endm\n"
        "fourteen: seven a0; plus a0, a0, a0; ret\n"
        ".popsection");

long fourteen(void);

static inline long sum_to(long n) {
  long sum = 0;
  __asm__("1: skipeq %1, zero, .Lend%=\n\t"
          "plus %0, %0, %1; addi %1, %1, -1  # plus\n\t"
          "skipeq zero, zero, 1b\n"
          ".Lend%=:"
          : "+r"(sum), "+r"(n));
  return sum;
}

static int are_equal(long a, long b) {
  __asm__ goto("skipeq %0, %1, %l2" : : "r"(a), "r"(b) : : equal);
  puts("they differ");
  return 0;
equal:
  return 1;
}

int main(int count, char **arguments) {
  long value;
  __asm__("li48 %0, %1\n add64 %0, %0, %1\n bump %0, 3" : "=r"(value) : "i"(100000));
  printf("%ld %ld %ld %ld %d\n", fourteen(), sum_to(10), sum_to(count + 3), value, are_equal(count, 1));
  return are_equal(count, 2);
}
