// CORE-V's bit manipulation and event load. The expected values follow from the CV32E40P manual.

#include <assert.h>
#include <stdint.h>

#define F __attribute__((noinline))
#define CV(name, ...) __builtin_riscv_cv_bitmanip_##name(__VA_ARGS__)
#define RANGE(length, first) ((length - 1) << 5 | first)
// With a constant range, and with one in a register.
#define BOTH(expected, name, length, first, ...)                                                                       \
  assert(CV(name, word, RANGE(length, first), ##__VA_ARGS__) == expected);                                             \
  assert(CV(name, word, RANGE(length, first) + zero, ##__VA_ARGS__) == expected)

volatile uint32_t word = 0xc64a5933, zero;
uint32_t events[2] = {5, 7};

F int32_t extract(uint32_t a) { return (int32_t)(a << 20) >> 24; }
F uint32_t extractu(uint32_t a) { return a >> 4 & 0xfff; }
F uint32_t insert(uint32_t into, uint32_t a) { return (into & ~0xff000) | (a << 12 & 0xff000); }
F uint32_t bclr(uint32_t a) { return a & ~0xfff0; }
F uint32_t bset(uint32_t a) { return a | 0xfff0; }

int main(void) {
  BOTH(-0x6d, extract, 8, 4);
  BOTH(0x93, extractu, 8, 4);
  BOTH(0x12345338, insert, 8, 4, 0x12345678);
  BOTH(0xc64a5003, bclr, 8, 4);
  BOTH(0xc64a5ff3, bset, 8, 4);
  assert(CV(ff1, word << 3) == 3 && CV(fl1, word >> 3) == 28 && CV(fl1, zero) == 32);
  assert(CV(clb, word) == 1 && CV(cnt, word) == 15);
  assert(CV(ror, word, 8) == 0x33c64a59);
  assert(CV(bitrev, word, 4, 2) == 0x216b244b);

  assert(__builtin_riscv_cv_elw_elw(&events[1]) == 7);
  events[1] = 9;
  assert(__builtin_riscv_cv_elw_elw(&events[1]) == 9);
  uint32_t start, end;
  asm volatile("rdcycle %0; cv.elw zero, 0(%2); rdcycle %1" : "=&r"(start), "=r"(end) : "r"(events));
  assert(end - start == 1 + 4);

  assert(extract(word) == -0x6d && extractu(word) == 0x593 && insert(word, 0x178) == 0xc6478933);
  assert(bclr(word) == 0xc64a0003 && bset(word) == 0xc64afff3);
}
