// Arguments, the three streams, the heap, thread-local data, files and time.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static __thread int seeded = 7, blank;
static int constructed;

__attribute__((constructor)) static void construct(void) { constructed = 1; }

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++) printf("[%s]", arguments[i]);
  printf("\n%d %d %d %.10g\n", seeded++, blank++, constructed, count / 7.0);
  fflush(stdout);
  fputs("between\n", stderr);

  // glibc maps blocks this large, and remaps them to grow.
  unsigned char *block = NULL;
  unsigned sum = 0;
  for (size_t size = 1; size < 20000000; size *= 3) {
    block = realloc(block, size + 1);
    block[size] = size % 251;
    for (size_t at = 1; at <= size; at *= 3) sum += block[at];
    unsigned char *zeros = calloc(size, 1);
    sum += zeros[size / 2];
    memset(zeros, 0xff, size);
    __asm__ volatile("" : : "r"(zeros) : "memory");
    free(zeros);
  }
  printf("sum %u, after 2020: %d\n", sum, time(NULL) > 1600000000);

  char line[16] = "";
  FILE *file = fopen("note", "w");
  fputs("first second", file);
  fclose(file);
  file = fopen("note", "r");
  fseek(file, -6, SEEK_END);
  fread(line, 1, 6, file);
  printf("%s, removed %d\n", line, remove("note"));

  int a, b;
  return scanf("%d %d", &a, &b) == 2 ? a + b : 1;
}
