// Loops with the markers that `cc` puts before them, as seeds for `ir`. LOOP chooses one.

int __isakit_pragma(int);
long __isakit_value(int), __isakit__builtin_riscv_bump(long, int);
void __isakit_end(void), __isakit_integer(int, long long);
void persist(void *, unsigned, long), trace(long), pair(long, long), prefetch(long, int);
#define MARK(...) if (__isakit_pragma(0)) { __VA_ARGS__; __isakit_end(); } else

int table[8], global;

void loop(short n, int *p) {
#if LOOP == 1
#pragma clang loop persist(table, i) unroll_count(2)
  MARK(persist(&table, sizeof table, __isakit_value(1)))
  for (int i = 0; i < n; i++) { if (p[i]) continue; table[i & 7] += i; }
#elif LOOP == 2
#pragma acme trace global
  MARK(trace(__isakit_value(0)))
  while (global < n) global += __isakit__builtin_riscv_bump(n, 2047);
#elif LOOP == 3
#pragma acme pair(i, j)
  MARK(pair(__isakit_value(0), __isakit_value(1)))
  for (short i = 0; i < n; i++) for (int *j = p; j < p + n; j++) *j += i;
#elif LOOP == 4
#pragma acme prefetch(4, write)
  MARK(__isakit_integer(0, 4); prefetch(4, 1))
  do switch (n--) { case 1: return; case 2: continue; } while (n);
#endif
}
