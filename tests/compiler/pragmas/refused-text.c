// Faults that show in a pragma's text, or once clang has resolved its names. It is C and C++.
// `// COLUMN: TEXT` is an error on the nearest line above that is no such comment.

void prefetch(long distance, int mode);
void trace(int value);
typedef int type;

#define LOOP for (int i = 0; i < n; i++) {}
#define PRAGMA(text) _Pragma(#text)

void f(int n) {
#pragma acme stream (4)
  // 14: `#pragma acme stream`: no loop follows
  n++;
#pragma clang loop prefetch(4)
  // 20: missing argument `mode`: it must be `read` or `write`
  LOOP
#pragma acme prefetch (4,, read)
  // 14: missing argument `mode`
  LOOP
#pragma acme prefetch (4, read, 5)
  // 33: too many arguments: expected 2
  LOOP
#pragma acme stream (4 8)
  // 24: too many arguments: expected 1
  LOOP
#pragma acme prefetch (30 + 2, read)
  // 24: 32 is out of range for `distance`: it must be 0 to 31
  LOOP
#pragma acme prefetch (-1 read)
  // 24: -1 is out of range for `distance`
  LOOP
#pragma acme stream (0x100000004)
  // 22: 4294967300 is out of range
  LOOP
#pragma acme stream (0xfffffffffffffffcULL)
  // 22: 18446744073709551612 is out of range
  LOOP
#pragma acme prefetch (n, read)
  // 24: `n` is not an integer constant expression
  LOOP
#pragma acme prefetch (1.5, read)
  // 24: `1.5` is not an integer constant expression
  LOOP
#pragma acme prefetch (4, raed)
  // 27: unknown keyword `raed` for `mode`: it must be `read` or `write`
  LOOP
#pragma acme keep (nowhere)
  // 20: `nowhere` is not in scope
  LOOP
#pragma acme keep (i)
  // 20: `i` is not in scope
  LOOP
#pragma acme stream (2 * MISSING)
  // 22: `MISSING` is not in scope
  LOOP
#pragma acme keep (type)
  // 20: `type` is not a variable
  LOOP
#pragma acme keep (f)
  // 20: `f` is not a variable
  LOOP
#pragma acme keep (n + 1)
  // 20: `n + 1` is not allowed for `object`
  LOOP
#pragma acme keep (n
  // 14: expected `)`
  LOOP
#pragma acme keep (n) now
  // 14: unexpected `now` after the arguments
  LOOP
#pragma acme stream (4)
#pragma clang loop unroll(disable) stream(8)
  // 36: duplicate
  LOOP
#pragma acme stream (4)
#pragma acme prefetch (1, read)
  // 14: it conflicts with `#pragma acme stream`
  LOOP
#pragma acme tick
  // 14: the hook `tick` is undeclared: it must be `void tick(void)`
  LOOP
#pragma acme trace (i)
  // 14: the hook `trace` has the wrong type: it must be `void trace(long)`
  LOOP
  PRAGMA(acme keep (elsewhere)) LOOP
  // 3: `elsewhere` is not in scope
}

static inline void never_compiled(int n) {
#pragma acme prefetch (99, read)
  // 24: 99 is out of range
  LOOP
}

#pragma acme stream (4)
// 14: no loop follows
