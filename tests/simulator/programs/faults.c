// Ends in the way that its argument names.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noipa)) void undecodable(void) { __asm__ volatile(".word 0x04c5850b"); }

__attribute__((noipa)) void poke(int *address) { *address = 1; }

__attribute__((noipa)) int descend(volatile int *above) {
  volatile int frame[64];
  frame[0] = *above;
  return descend(frame) + frame[0];
}

int main(int count, char **arguments) {
  puts("before");
  fflush(stdout);
  if (!strcmp(arguments[1], "word")) undecodable();
  if (!strcmp(arguments[1], "null")) poke(NULL);
  if (!strcmp(arguments[1], "stack")) descend(&count);
  abort();
}
