// Start-up on a board: the stack, gp, floating point, data, constructors, and main.

#include <stddef.h>
#include <stdint.h>

#include "linkage.h"

int main(int, char **, char **);
_Noreturn void _exit(int status);
WEAK void __libc_init_array(void);
WEAK void exit(int status);

extern char __bss_start[], __bss_end[];
// A script that keeps the data's first values in ROM has the first three.
extern WEAK char __data_source[], __data_start[], __data_end[], __tls_base[], __global_pointer$[];

__asm__(".pushsection .text.isakit_reset, \"ax\"\n"
        ".weak _start\n"
        ".type _start, @function\n"
        "_start:\n"
        ".cfi_startproc\n"
        ".cfi_undefined ra\n"
        ".option push\n"
        ".option norelax\n"
        "  lla gp, __global_pointer$\n"
        ".option pop\n"
        "  lla sp, __stack\n"
#ifdef GATED_FLOATS
        // FS, in `mstatus`, becomes Initial.
        "  li t0, 1 << 13\n"
        "  .insn i SYSTEM, 2, zero, t0, 0x300\n"
#endif
        "  call __isakit_reset\n"
        ".cfi_endproc\n"
        ".size _start, . - _start\n"
        ".popsection\n");

#define ADDRESS(name) ((volatile char *)LINKED(name))

__attribute__((used, noreturn)) void __isakit_reset(void) {
  volatile char *from = ADDRESS(__data_source), *to = ADDRESS(__data_start), *end = ADDRESS(__data_end);
  while (from && to < end) *to++ = *from++;
  for (to = ADDRESS(__bss_start), end = ADDRESS(__bss_end); to < end;) {
    size_t step = (uintptr_t)to % sizeof(long) == 0 && end - to >= sizeof(long) ? sizeof(long) : 1;
    if (step == 1) *to = 0;
    else *(volatile long *)to = 0;
    to += step;
  }
  __asm__ volatile("mv tp, %0" : : "r"(ADDRESS(__tls_base)) : "memory");
  if (LINKED(__libc_init_array)) LINKED(__libc_init_array)();
  static char *arguments[] = {"", NULL};
  int status = main(1, arguments, arguments + 1);
  if (LINKED(exit)) LINKED(exit)(status);
  _exit(status);
}
