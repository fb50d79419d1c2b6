// Start-up for picolibc on a Linux initial stack: gp, thread-local storage, constructors, and main.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SEGMENT_TLS = 7, AUX_END = 0, AUX_HEADERS = 3, AUX_HEADER_COUNT = 5 };

struct segment {
#if __riscv_xlen == 64
  uint32_t type, flags;
  uintptr_t offset, address, physical, file_size, size, alignment;
#else
  uintptr_t type, offset, address, physical, file_size, size, flags, alignment;
#endif
};

int main(int, char **, char **);
void __libc_init_array(void);
extern char **environ;

__asm__(".pushsection .text\n"
        ".weak _start\n"
        ".type _start, @function\n"
        "_start:\n"
        ".option push\n"
        ".option norelax\n"
        "  lla gp, __global_pointer$\n"
        ".option pop\n"
        "  mv a0, sp\n"
        "  tail __isakit_start\n"
        ".popsection\n");

static uintptr_t auxiliary(char **environment, uintptr_t key) {
  while (*environment) environment++;
  uintptr_t *entry = (uintptr_t *)(environment + 1);
  while (entry[0] != AUX_END && entry[0] != key) entry += 2;
  return entry[1];
}

__attribute__((used, noreturn)) void __isakit_start(uintptr_t *stack) {
  int count = stack[0];
  char **arguments = (char **)(stack + 1), **environment = arguments + count + 1;
  struct segment *segment = (struct segment *)auxiliary(environment, AUX_HEADERS);
  for (uintptr_t left = auxiliary(environment, AUX_HEADER_COUNT); left > 0; left--, segment++) {
    if (segment->type != SEGMENT_TLS) continue;
    // This function never returns, so its frame can hold the block.
    uintptr_t room = (uintptr_t)__builtin_alloca(segment->size + segment->alignment);
    char *block = (char *)((room + segment->alignment - 1) & -segment->alignment);
    memset(block, 0, segment->size);
    memcpy(block, (void *)segment->address, segment->file_size);
    __asm__ volatile("mv tp, %0" : : "r"(block) : "memory");
  }
  environ = environment;
  __libc_init_array();
  exit(main(count, arguments, environment));
}
