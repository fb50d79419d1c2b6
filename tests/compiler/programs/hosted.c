#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static _Thread_local int local = 41;

__attribute__((constructor)) static void first(void) { local++; }
__attribute__((destructor)) static void last(void) { puts("destructor"); }
static void leaving(void) { puts("atexit"); }

int main(int count, char **arguments) {
  atexit(leaving);
  char *block = malloc(1 << 20);
  strcpy(block + 1000000, arguments[1]);
  printf("%d %s %d %.3f\n", count, block + 1000000, local, sqrt(count) * pow(count, 0.5));
  strtol("99999999999999999999999", NULL, 10);
  printf("%d %d %d\n", errno == ERANGE, time(NULL) > 1600000000, clock() != (clock_t)-1);

  FILE *file = fopen("note", "w");
  fputs("12 monkeys", file);
  fclose(file);
  struct stat status;
  int number = 0;
  printf("%d %d", rename("note", "moved"), !fopen("note", "r") && errno == ENOENT);
  if (!stat("moved", &status) && fscanf(fopen("moved", "r"), "%d", &number)) printf(" %d %d\n", (int)status.st_size, number);
  fputs("early", fopen("flushed", "w"));
  if (fflush(NULL) || stat("flushed", &status) || status.st_size != 5) return 1;
  if (fileno(stdin) != 0 || fileno(stdout) != 1 || fileno(stderr) != 2) return 2;
  fputs("left ", file = fopen("unclosed", "w"));
  fclose(file);
  fputs("open", fopen("unclosed", "a"));
  assert(count == 2);
  return 3;
}
