// Semihosting's calls, made directly. It leaves `kept.txt` in the working folder.

#include <stdio.h>
#include <string.h>

typedef unsigned long word;

static long host(word operation, const void *parameter) {
  register word a0 __asm__("a0") = operation, a1 __asm__("a1") = (word)parameter;
  __asm__ volatile(".balign 16\n .option push\n .option norvc\n slli zero, zero, 31\n ebreak\n srai zero, zero, 7\n .option pop"
                   : "+r"(a0) : "r"(a1) : "memory");
  return a0;
}

#define CALL(operation, ...) host(operation, (word[]){__VA_ARGS__})
enum { OPEN = 1, CLOSE, WRITEC, WRITE0, WRITE, READ, ISERROR = 8, ISTTY, SEEK, FLEN = 12, REMOVE = 14, RENAME, ERRNO = 19, EXIT = 32 };

static long open_file(const char *name, word mode) { return CALL(OPEN, (word)name, mode, strlen(name)); }

int main(void) {
  char bytes[32] = {0};
  long file = open_file("first.txt", 4);
  if (file == -1) return printf("refused: %ld\n", host(ERRNO, 0)), 9;
  printf("unwritten %ld", CALL(WRITE, file, (word) "0123456789", 10));
  printf(", terminal %ld", CALL(ISTTY, file));
  printf(", closed %ld\n", CALL(CLOSE, file));
  CALL(SEEK, file = open_file("first.txt", 2), 10);
  CALL(WRITE, file, (word) "ab", 2);
  CALL(CLOSE, file);
  printf("renamed %ld\n", CALL(RENAME, (word) "first.txt", 9, (word) "kept.txt", 8));

  file = open_file("kept.txt", 1);
  printf("length %ld", CALL(FLEN, file));
  printf(", sought %ld", CALL(SEEK, file, 7));
  printf(", unread %ld: %s\n", CALL(READ, file, (word)bytes, 20), bytes);
  printf("missing %ld", open_file("first.txt", 0));
  printf(", errno %ld, is an error %ld\n", host(ERRNO, 0), CALL(ISERROR, -1));
  CALL(CLOSE, open_file("gone.txt", 6));
  printf("removed %ld\n", CALL(REMOVE, (word) "gone.txt", 8));

  file = open_file(":semihosting-features", 0);
  CALL(READ, file, (word)bytes, 5);
  printf("%.4s %d\n", bytes, bytes[4]);
  host(WRITE0, "a string, ");
  host(WRITEC, "c");
  host(WRITEC, "\n");
  CALL(EXIT, 0x20026, 17);
}
