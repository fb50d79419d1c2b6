// Hooks that write down their calls, and a check of what they wrote.

#include <stddef.h>
#include <stdio.h>
#include <string.h>

static char seen[512];
static const char *base;
static int checks;

#define NOTE(...) snprintf(seen + strlen(seen), sizeof seen - strlen(seen), __VA_ARGS__)

static void trace(long value) { NOTE("%ld ", value); }
static void tick(void) { NOTE("t "); }
static void pair(long first, long second) { NOTE("%ld,%ld ", first, second); }
static void prefetch(long distance, int mode) { NOTE("%ld%c ", distance, "rw"[mode]); }
static void persist(const void *object, size_t size, long value) {
  NOTE("%d+%d@%ld ", (int)((const char *)object - base), (int)size, value);
}

static void expect(int line, const char *wanted) {
  if (strcmp(seen, wanted) != 0)
    printf("line %d: expected \"%s\", saw \"%s\"\n", line, wanted, seen);
  seen[0] = 0;
  checks++;
}

#define EXPECT(wanted) expect(__LINE__, wanted)

// A pragma in a header, in a function that is inlined.
static inline __attribute__((always_inline)) void in_header(int n) {
#pragma acme trace (i)
  for (int i = 0; i < n; i++) {}
}

// Never compiled, and no error.
static inline void unused(int n) {
#pragma acme trace (n)
  while (n--) {}
}
