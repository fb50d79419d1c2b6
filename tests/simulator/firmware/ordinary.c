// What a C program expects of start-up code and of the C library.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile int constructed, zeros[100];
static _Thread_local volatile int counted = 5, uncounted;

// Its section has a name that start-up code often has.
__attribute__((section(".text.init"), used)) static void init(void) { abort(); }

__attribute__((constructor)) static void construct(void) { constructed = 1; }
static void leave(void) { puts("leaving"); }

int main(int count, char **arguments) {
  char *volatile text = strcpy(malloc(1 << 20), "heap"), *volatile huge = malloc(1 << 28), line[20];
  volatile double third = 1.0 / 3;
  atexit(leave);
  uncounted = -1;
  printf("%s %d %d %d %d %.5f %d\n", text, constructed, zeros[99], ++counted, uncounted, third * 2, !arguments[count]);
  printf("%d %d %d\n", huge == NULL, fopen("x", "r") == NULL, time(NULL) < 10);
#ifdef ASKS
  fprintf(stderr, "heard %s", fgets(line, sizeof line, stdin));
#endif
  return 3;
}
