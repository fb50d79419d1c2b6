// Prints each line on which a register in `Defs` and `Uses` has lost its value. `-DOTHER` compiles the second file.

#include <stdio.h>
#include <stdlib.h>

#define B(name) __builtin_riscv_##name
#define EXPECT(fact) ((fact) ? 0 : printf("line %d: %s\n", __LINE__, #fact))
#define EACH(DO) DO(temporary, 100) DO(saved, 200) DO(argument, 300) DO(frame, 400) DO(float, 500) DO(saved_float, 600)

void set_all(long base);
long add_all(long x);
void crowd(void);

#ifdef OTHER

void set_all(long base) {
#define SET(name, value) B(set_##name)(base + value);
  EACH(SET)
}

long add_all(long x) {
#define ADD(name, value) x = B(add_##name)(x);
  EACH(ADD)
  return x;
}

// Needs every register of both banks.
volatile long integers[32];
volatile double floats[34];
void crowd(void) {
  long i[32];
  double f[34];
#pragma unroll
  for (int n = 0; n < 34; n++) i[n % 32] = integers[n % 32], f[n] = floats[n];
#pragma unroll
  for (int n = 0; n < 34; n++) integers[n % 32] = i[31 - n % 32], floats[n] = f[33 - n];
}

#else

volatile long three = 3, five = 5;
void (*volatile indirectly)(long) = set_all;

static int by_bias(const void *a, const void *b) { return B(add_saved)(*(int *)a - *(int *)b - 200); }

int main(void) {
  set_all(0);
  crowd();
  int numbers[] = {5, 3, 9, 1, 7, 2, 8, 4, 6};
  qsort(numbers, 9, sizeof(int), by_bias);
  printf("%d %d %.1f\n", numbers[0], numbers[8], 0.5);
  EXPECT(add_all(1) == 2101);
#define CHECK(name, value) EXPECT(B(add_##name)(1) == value + 11);
  indirectly(10);
  EACH(CHECK)

  EXPECT(((three << 5) ^ five) == 101 && B(gather)(7) == 110 && B(add_temporary)(0) == 117);
  B(keep)(three), crowd();
  EXPECT(B(kept)(five) == 8);

  long read;
  __asm__ volatile("set.temporary zero, %0\n set.float zero, %0" :: "r"(five));
  crowd();
  EXPECT(B(add_temporary)(1) == 6 && B(add_float)(2) == 7);
  B(set_temporary)(40), B(set_argument)(50), crowd();
  __asm__ volatile("add.argument %0, t3 # both" : "=r"(read));
  EXPECT(read == 90);

  /* A register that a statement writes and then reads is its scratch, and one that it leaves written is set. */
  __asm__ volatile("addi t3, %1, 0\n add %0, t3, t3" : "=r"(read) : "r"(five) : "t3");
  EXPECT(read == 10 && B(add_temporary)(2) == 42);
  __asm__ goto("li t3, 1\n beq t3, %0, %l[on]" :: "r"(five) : "t3" : on);
on:
  __asm__ volatile("addi a5, %0, 0" :: "r"(five) : "a5");
  crowd();
  __asm__ volatile("addi %0, a5, 0" : "=r"(read));
  EXPECT(read == 5 && B(add_argument)(1) == 6 && B(add_temporary)(2) == 42);
  __asm__ volatile("addi %0, fp, 0" : "=r"(read));
  EXPECT(read == (long)__builtin_frame_address(0));
  {
    register long k __asm__("t3") = 7;
    __asm__ volatile("gather %0, %2" : "=&r"(read), "+&r"(k) : "r"(five));
    EXPECT(read == 7 && B(add_temporary)(0) == 12);
    k = 20;
    __asm__ volatile("" :: "r"(k));
    crowd();
    EXPECT(B(add_temporary)(1) == 21);
    __asm__ volatile("" : "=r"(k));
    read = k;
    EXPECT(read == 20);
  }

  /* A register that is only in `Uses`, and an operand whose class has it too. */
  __asm__ volatile("addi t6, %0, 0" :: "r"(five) : "t6");
  crowd();
  EXPECT(B(biased)(three, 100) == 108);
}

#endif
