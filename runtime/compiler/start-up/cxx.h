// The mangled names of `new` and `delete`, and how C++'s support fails.

#pragma once

#include <stdlib.h>

#include "linkage.h"

#if __riscv_xlen == 64
#define SIZE "m"
#else
#define SIZE "j"
#endif

#define ALIGNED "St11align_val_t"

// A function under its mangled name, which a program may define for itself.
#define REPLACEABLE(declaration, name) declaration __asm__(name) WEAK; declaration

// picolibc's needs `kill`, `getpid` and `_exit`, which firmware need not have.
OPTIONAL void abort(void);

__attribute__((noreturn)) static inline void fail(void) {
  if (LINKED(abort)) LINKED(abort)();
  __builtin_trap();
}
