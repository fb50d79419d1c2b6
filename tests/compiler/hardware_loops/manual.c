// Loops in assembly, in a process. It prints what a count of the trips by hand gives.

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define LOOPS(text) ".balign 4\n .option push\n .option norvc\n" text "\n .option pop\n"

static volatile int handled;

static void handler(int signal) {
  int sum = 0;
  __asm__ volatile(LOOPS("cv.setupi 0, 5, 1f\n .rept 3\n addi %0, %0, 1\n .endr\n 1:") : "+r"(sum));
  handled += sum;
}

// Its code has run, and is hot, before a loop first ends in it.
__attribute__((noinline)) static int later(int trips) {
  int sum = 0;
  __asm__ volatile(LOOPS("beqz %1, 1f\n lla t0, 1f\n cv.start 1, t0\n lla t0, 2f\n cv.end 1, t0\n cv.count 1, %1\n"
                         "1: .rept 3\n addi %0, %0, 1\n .endr\n 2: addi %0, %0, 100")
                   : "+r"(sum) : "r"(trips) : "t0");
  return sum;
}

int main(void) {
  // Ten times ten trips, with each part set by itself.
  int inner = 0, outer = 0, left;
  __asm__ volatile(LOOPS("cv.starti 1, 1f\n cv.endi 1, 4f\n cv.count 1, %3\n cv.starti 0, 2f\n cv.endi 0, 3f\n"
                         "1: cv.counti 0, 10\n 2: .rept 3\n addi %0, %0, 1\n .endr\n"
                         "3: addi %1, %1, 2\n addi %1, %1, 2\n 4: csrr %2, lpcount1")
                   : "+r"(inner), "+r"(outer), "=r"(left) : "r"(10));
  printf("nested: %d %d %d\n", inner, outer, left);

  int sum = 0;
  for (int i = 0; i < 2000; i++) sum += later(i < 1000 ? 0 : 4);
  printf("later: %d\n", sum);

  // The last instruction of each trip sends a signal.
  signal(SIGUSR1, handler);
  int trips = 0;
  __asm__ volatile(LOOPS("cv.setupi 0, 7, 1f\n addi %0, %0, 1\n mv a0, %1\n li a1, 10\n li a7, 129\n ecall\n 1:")
                   : "+&r"(trips) : "r"(getpid()) : "a0", "a1", "a7", "memory");
  printf("signals: %d %d\n", trips, handled);
}
