// Each exception, from machine mode and from user mode.

#include "machine.h"

struct frame *on_trap(struct frame *frame) { return report(frame); }

#define TO_USER "li t0, 0x1800; csrc mstatus, t0; lla t0, 2f; csrw mepc, t0; mret; 2: "

static word data[4];

int main(void) {
  WRITE(mtvec, trap_entry);
  allow_everything();
  TRY("ecall", 0);
  TRY("ebreak", 0);
  TRY(".word 0x1234507b", 0);
  TRY("csrw mhartid, a0", 0);
  TRY("csrr a0, 0x7ff", 0);
  TRY("csrr a0, sstatus", 0);
  TRY("csrw satp, zero", 0);
  TRY("sret", 0);
  TRY("lw a0, 4(a0)", 0x70000000ul / 16);
  TRY("sb a0, 3(a0)", 0x70000000ul / 16);
  TRY("lw a0, 0(a0)", 0x88000000);
  TRY("lw a0, -4(a0)", 0x88000000);
  TRY("lw a0, -2(a0)", 0x88000000);
  TRY(".word 0xffffffff", 0);
  TRY("jalr a0", 0x70000000ul / 16);
  TRY("lw a1, 1(a0); sw a1, 3(a0)", data);
  TRY("lb a0, 0(a0)", &MSIP);
#ifdef __riscv_atomic
  TRY("lr.w a1, (a0)", (char *)data + 2);
#endif
#ifndef __riscv_compressed
  TRY("jalr 2(a0)", main);
#endif

  TRY(TO_USER "ecall", 0);
  TRY(TO_USER "ebreak", 0);
  TRY(TO_USER "mret", 0);
  TRY(TO_USER "csrr a0, mscratch", 0);
  TRY(TO_USER "csrr a0, mcycle", 0);
  TRY(TO_USER "rdcycle a0", 0);
  WRITE(mcounteren, 5);
  TRY(TO_USER "rdcycle a0; rdinstret a0; ecall", 0);
  TRY(TO_USER "rdtime a0", 0);
  SET(mstatus, TW);
  TRY(TO_USER "wfi", 0);
  CLEAR(mstatus, TW);

#ifdef __riscv_flen
  CLEAR(mstatus, FS);
  TRY("fmv.w.x ft0, a0", 0);
  TRY("flw ft0, 0(a0)", data);
  TRY("frcsr a0", 0);
  SET(mstatus, 2 << 13);
  printf("clean: %lx\n", READ(mstatus) & (FS | ~(-1ul >> 1)));
  TRY("fmv.w.x ft0, a0", 0);
  printf("dirty: %lx\n", READ(mstatus) & (FS | ~(-1ul >> 1)));
#endif

  printf("hart %lu, misa %lx\n", READ(mhartid), READ(misa));
  WRITE(mtvec, (word)trap_entry | 2);
  printf("a reserved mode: %d\n", READ(mtvec) == (word)trap_entry);
  return 42;
}
