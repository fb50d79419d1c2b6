// Where hooks run, and what they are given. It is C and C++, and has no warning.

#include "hooks.h"

static volatile int three = 3, sink;
static int global;

static inline __attribute__((always_inline)) void nest(void) {
#pragma clang loop trace (j) unroll(full)
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < 3; j++) {
      int scoped = i + j;
      if (j == 1)
        continue;
      sink = scoped;
    }
}

static void statements(void) {
  nest();
  EXPECT("0 1 2 0 1 2 0 1 2 0 1 2 ");

  int i = 0;
#pragma acme trace (i)
  while (i < 5) {
    int scoped = i++;
    if (scoped == 1)
      continue;
    if (scoped == 3)
      break;
  }
  EXPECT("0 1 2 ");

  i = 0;
#pragma acme trace (i)
  do {
    i += 2;
    if (i == 4)
      continue;
    sink = i;
  } while (i < 6);
  EXPECT("0 2 4 ");

#pragma acme trace (i)
  do sink = i; while (--i > three);
  EXPECT("6 5 4 ");

#pragma acme trace (i)
  while (i--) sink = i;
  EXPECT("2 1 0 ");

  i = 0;
#pragma acme tick
#pragma acme trace (i)
  while (1)
    if (++i == three)
      break;
  EXPECT("t 0 t 1 ");

#pragma acme tick
  for (;;) {
    int scoped = i--;
    if (scoped)
      continue;
    break;
  }
  EXPECT("t t t ");

#pragma acme tick
  for (i = 0; i < three; i++)
    break;
  EXPECT("");

  // The first clause has a loop of its own.
#pragma acme tick
  for (i = __extension__({ int n = 0; for (int k = 0; k < 5; k++) n++; n; }); i < 7; i += three ? 1 : 2) {
    do { sink = i; } while (0);
  }
  EXPECT("t t ");
}

static void branches(int which) {
  if (which)
#pragma acme trace (i)
    for (int i = 0; i < 2; i++) sink = i;
  else
#pragma acme trace (i)
    for (int i = 7; i < 9; i++) sink = i;

  if (which)
#pragma acme tick
    for (int i = 0; i < 1; i++) sink = i;

  switch (which) {
  case 0:
#pragma acme trace (which)
    for (which = 4; which < 9; which++)
      if (which == 5)
        goto out;
    break;
  default:
    break;
  }
out:
  sink = 0;
}

static void entered_in_the_middle(int n) {
  switch (n % 2) {
  case 0:
#pragma acme trace (n)
    do {
      n--;
      __attribute__((fallthrough));
    case 1:
      n--;
    } while (n > 0);
  }
}

static void default_in_the_middle(int n) {
  switch (n % 2) {
  case 0:
#pragma acme trace (n)
    do {
      n--;
      __attribute__((fallthrough));
    default:
      n--;
    } while (n > 0);
  }
}

// Only the assembler defines these, so no debug information has their types.
extern short outside;
extern unsigned short unsigned_outside;
__asm__(".comm outside, 2, 2\n.comm unsigned_outside, 2, 2");

static void advance(int *at) { ++*at; }

static void steps(void) {
  const char *text = "ab  cd";
#pragma acme trace (i)
  for (int i = 0; text[i]; i++)
    while (text[i] == ' ') i++;
  EXPECT("0 1 4 5 ");

#pragma acme trace (i)
  for (int i = 0; i < 2; i++)
    for (int i = 5; i < 7; i++) sink = i;
  EXPECT("0 1 ");

#pragma acme trace (j)
  for (int i = 0, j = 0; i < 2; i++, j = 0)
    for (; j < 2; j++) sink = j;
  EXPECT("0 1 0 1 ");

#pragma acme trace (outside)
  for (outside = -2; outside < 0; outside++) {}
#pragma acme trace (unsigned_outside)
  for (unsigned_outside = 65535; unsigned_outside; unsigned_outside++) {}
  EXPECT("-2 -1 65535 ");

  static __thread int own;
#pragma acme trace (own)
  for (own = -1; own < 1; own++) {}
#pragma acme trace (lent)
  for (int lent = 3; lent < 5; advance(&lent)) {}
  int shared = 7;
#pragma acme trace (shared)
  while (shared < 9) __atomic_fetch_add(&shared, 1, __ATOMIC_RELAXED);
  EXPECT("-1 0 3 4 7 8 ");
}

static void variables(void) {
  // Siblings, and a namesake outside that steps nothing.
  int j = 100;
#pragma acme trace (j)
  for (int i = 0; i < 2; i++) {
    for (int j = 0; j < 2; j++) sink = j;
    for (int j = 5; j < 6; j++) sink = j;
  }
  sink = j;
  EXPECT("0 1 5 0 1 5 ");

  int i = 0;
#pragma acme pair (j i)
  while (i < 2) {
    i++;
    for (j = 0; j < 2; j++) sink = j;
  }
  EXPECT("0,0 1,0 0,1 1,1 ");

#pragma acme trace (u)
  for (unsigned char u = 254; u != 1; u++) sink = u;
#pragma acme trace (s)
  for (short s = -2; s < 0; s++) sink = s;
#pragma acme trace (w)
  for (long w = -1; w < 1; w++) sink = 0;
#pragma acme trace (global)
  for (global = -1; global < 1; global++) sink = 0;
  EXPECT("254 255 0 -2 -1 -1 0 -1 0 ");

#pragma acme trace (large)
  for (unsigned large = 0x80000000; large == 0x80000000; large++) sink = 0;
  EXPECT(sizeof(long) == 8 ? "2147483648 " : "-2147483648 ");

#pragma acme trace (p)
  for (char *p = (char *)64; p != (char *)66; p++) sink = 0;
  EXPECT("64 65 ");

  i = 0;
#pragma acme trace (i)
  while (i < 5) {
    int end = i + 2;
    i = end;
  }
  EXPECT("0 2 4 ");
}

static void objects(int n) {
  short array[5] = {0}, *pointer = array;
  base = (const char *)array;
#pragma acme persist (array, i)
  for (int i = 0; i < 1; i++) {
    char array = 0;
    sink = array;
  }
#pragma acme persist (pointer i)
  for (int i = 0; i < 2; i++) pointer++;
  EXPECT("0+10@0 2+0@0 4+0@1 ");

  const struct { int x, y; } point = {1, 2};
  base = (const char *)&point;
#pragma acme persist (point i)
  for (int i = 0; i < 1; i++) {}
  EXPECT("0+8@0 ");

#ifndef __cplusplus
  int varying[n][2];
  base = (const char *)varying;
#pragma acme persist (varying n)
  while (n > 2) n--;
#else
  persist(base, 24, n);
#endif
  EXPECT("0+24@3 ");
}

#define DISTANCE (2 * HALF)
#define HALF 3
#define BOTH 1 write
#define PRAGMA(text) _Pragma(#text)
#define EACH(i, n) PRAGMA(clang loop trace(i)) for (int i = 0; i < n; i++)

static void spellings(void) {
  enum { FAR = 30 };
  const int near = 2;
#pragma clang loop unroll_count(2) prefetch(DISTANCE, read) tick
  for (int i = 0; i < 1; i++) {}
#pragma acme prefetch (FAR + 1, write)
  for (int i = 0; i < 1; i++) {}
#pragma acme prefetch (near read) tick
  for (int i = 0; i < 1; i++) {}
#undef HALF
#define HALF 4
#pragma acme prefetch DISTANCE write
  for (int i = 0; i < 1; i++) {}
#pragma acme prefetch (BOTH)
  for (int i = 0; i < 1; i++) {}
  EXPECT("6r t 31w 2r t 8w 1w ");

  if (three) _Pragma("acme tick") for (int i = 0; i < 0; i++) {} else sink = 0;
  if (three)
    EACH(k,
         2) sink = k;
  _Pragma("acme tick") _Pragma("nounroll") for (int i = 0; i < 1; i++) {}
  EXPECT("0 1 t ");

  #  pragma /* a comment
  */ clang loop tr\
ace (i) \
     vectorize(disable) // and another
  for (int i = 0; i < 1; i++) {}
#if 0
#pragma acme tick (it's wrong)
#endif
  /*
#pragma acme tick
  */
  for (int i = 0; i < 1; i++) {}
  in_header(2);
  EXPECT("0 0 1 ");
}

#define ONE 1
#define ALIGNMENT ONE
#pragma pack(push, ALIGNMENT)
struct Packed { char first; int second; };
#pragma pack(pop)

static void macros(void) {
  int ONE_MORE = 0;
#define ONE_MORE ONE_MORE + 1
#define JOIN(a, b) a##b
#pragma clang loop tick unroll_count(JOIN(O, NE) + 1)
  for (int i = 0; i < 1; i++) trace(sizeof(struct Packed) + ONE_MORE);
  EXPECT("6 t ");

#pragma push_macro("ONE")
#undef ONE
#define ONE 2
  _Pragma("push_macro(\"ONE\")")
#undef ONE
#define ONE 3
#if 0
#pragma pop_macro("ONE")
#endif
#pragma acme prefetch (ONE, read)
  for (int i = 0; i < 1; i++) {}
  PRAGMA(pop_macro("ONE"))
#pragma acme prefetch (ONE, read)
  for (int i = 0; i < 1; i++) {}
#pragma pop_macro("ONE")
#pragma acme prefetch (ALIGNMENT, read)
  for (int i = 0; i < 1; i++) {}
  EXPECT("3r 2r 1r ");
}

int main(void) {
  statements();
  branches(1);
  EXPECT("0 1 t ");
  branches(0);
  EXPECT("7 8 4 ");
  entered_in_the_middle(three);
  EXPECT("3 2 ");
  default_in_the_middle(three);
  EXPECT("3 2 ");
  steps();
  variables();
  objects(three);
  spellings();
  macros();
  printf("%d checks\n", checks);
}
