// Prints a file, or exits with the error number.

#include <errno.h>
#include <stdio.h>

int main(int count, char **arguments) {
  FILE *file = fopen(arguments[1], "r");
  if (!file) return errno;
  for (int byte; (byte = getc(file)) != EOF;) putchar(byte);
}
