// Sums a long message with the CRC unit, while a timer's handler uses the same unit for a message of its own.

#include <stdint.h>
#include <stdio.h>

#define READ(csr) ({ uint32_t value; __asm__ volatile("csrr %0, " #csr : "=r"(value)); value; })
#define WRITE(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"(value))

// The CLINT's timer. It ticks once in 100 instructions.
#define MTIME (*(volatile uint32_t *)0x200bff8)
#define MTIMECMP (*(volatile uint32_t *)0x2004000)

static volatile uint32_t ticks, handlers_sum;

__attribute__((interrupt("machine"), aligned(4))) static void on_timer(void) {
  uint32_t saved = READ(crc);
  WRITE(crc, -1);
  for (char digit = '1'; digit <= '9'; digit++) handlers_sum = __builtin_riscv_crc_byte(digit);
  WRITE(crc, saved);
  ticks++;
  MTIMECMP = MTIME + 100;
}

int main(void) {
  WRITE(mtvec, on_timer);
  WRITE(mie, 1 << 7);
  WRITE(mstatus, 1 << 3);

  uint32_t sum = 0;
  for (int i = 0; i < 1000000; i++) sum = __builtin_riscv_crc_byte('a');

  WRITE(mstatus, 0);
  printf("main: %08x\n", (unsigned)sum);
  printf("handler: %08x\n", (unsigned)handlers_sum);
  printf("interrupts: %u\n", (unsigned)ticks);
}
