// Faults that show only in the loops themselves. It is C and C++.

void trace(long value);
void pair(long first, long second);

void f(int n, int *p) {
#pragma acme trace (n)
  // 21: `n` steps no loop here
  for (int i = 0; i < n; i++) {}
#pragma acme trace (nowhere)
  // 21: `nowhere` steps no loop here
  for (int i = 0; i < n; i++) {}
  for (int outer = 0; outer < n; outer++)
#pragma acme trace (outer)
    // 21: `outer` steps no loop here
    for (int i = 0; i < n; i++) {}
#pragma acme trace (fresh)
  // 21: `fresh` steps no loop here
  for (int i = 0; i < n; i++) {
    int fresh = i;
    fresh++;
  }
#pragma acme trace (wide)
  // 21: has 128 bits, where the hook's `long` has
  for (_BitInt(128) wide = 0; wide < n; wide++) {}
#pragma acme trace (p)
  // 21: `p` steps no loop here
  while (*p < n) ++*p;
#pragma acme trace (x)
  // 21: neither an integer nor a pointer
  for (double x = 0; x < n; x++) {}
#pragma acme pair (j, k)
  // 23: `k`, which steps no loop around the one that calls it
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {}
    for (int k = 0; k < n; k++) {}
  }
#pragma acme stream (4)
  // 14: no loop follows: this statement never repeats
  do {
    do n++; while (n < 9);
  } while (0);
#pragma acme stream (6)
  // 22: 6 is not allowed for `stride`: it must be a multiple of 4 from -32 to 28, except 0
  while (n--) {}
}
