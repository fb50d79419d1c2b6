// A Linux system call. A failure is the negated error number.

#pragma once

// RV32E has no a7.
#ifdef __riscv_abi_rve
#define ECALL_NUMBER "t0"
#else
#define ECALL_NUMBER "a7"
#endif

static inline long ecall(long number, long a, long b, long c, long d, long e, long f) {
  register long a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c, a3 __asm__("a3") = d;
  register long a4 __asm__("a4") = e, a5 __asm__("a5") = f, which __asm__(ECALL_NUMBER) = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(which) : "memory");
  return a0;
}
