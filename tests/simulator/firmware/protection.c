// User mode under PMP: each kind of entry, their priority, locks and MPRV. The loops run long enough to be compiled.

#include "machine.h"

struct frame *on_trap(struct frame *frame) {
  CLEAR(mstatus, MPRV);
  return report(frame);
}

#define TO_USER "li t0, 0x1800; csrc mstatus, t0; lla t0, 2f; csrw mepc, t0; mret; 2: "
// Goes up from a0 until an access faults.
#define SWEEP(access) "3: " access "; addi a0, a0, 4; j 3b"

static _Alignas(4096) uint32_t area[8192];

__attribute__((aligned(64), noinline)) static void secret(void) { __asm__ volatile("nop"); }

static void configure(word first, word second, word third) { WRITE(pmpcfg0, first | second << 8 | third << 16); }

int main(void) {
  WRITE(mtvec, trap_entry);
  allow_everything();

  WRITE(pmpaddr0, (word)&area[5000] >> 2);
  WRITE(pmpaddr1, (word)&area[6000] >> 2);
  WRITE(pmpaddr2, (word)&area[7168] >> 2 | 0x1f);
  configure(0, TOR | R, NAPOT);
  TRY(TO_USER SWEEP("sw a0, 0(a0)"), area);
  TRY(TO_USER SWEEP("lw a1, 0(a0)"), area);
  TRY(TO_USER "lw a1, 0(a0); ecall", &area[7168 + 64]);
  TRY("sw a0, 0(a0)", &area[5000]);

  configure(NA4 | R | W, TOR, 0);
  TRY(TO_USER SWEEP("sw a0, 0(a0)"), area);

  // Machine mode borrows user mode's rights.
  TRY("li t0, 0x1800; csrc mstatus, t0; li t0, 0x20000; csrs mstatus, t0; lw a1, 0(a0); csrc mstatus, t0", &area[4999]);
  configure(0, 0, 0);

  for (int i = 0; i < 3000; i++) secret();
  WRITE(pmpaddr0, (word)secret >> 2);
  configure(NA4 | R, 0, 0);
  TRY("jalr a0", secret);
  TRY(TO_USER "jalr a0; ecall", secret);
  TRY("jalr a0", secret);

  WRITE(pmpaddr0, 0x10000000 >> 2 | 1);
  configure(NAPOT, 0, 0);
  TRY(TO_USER "sb a0, 0(a0)", 0x10000000);

  WRITE(pmpaddr0, (word)&area[5000] >> 2);
  configure(0, TOR | R | LOCK, 0);
  TRY(SWEEP("sw a0, 0(a0)"), area);
  configure(0, 0, 0);
  WRITE(pmpaddr0, 0);
  WRITE(pmpaddr1, 0);
  printf("locked: %lx %lx %lx\n", READ(pmpcfg0), READ(pmpaddr0), READ(pmpaddr1));
}
