// Sets of bits: a sieve, and the moves of rooks on a chess board.

#include "../workload.h"

enum { LIMIT = 1 << 16 };
static uint32_t composite[LIMIT / 32];
static uint64_t rays[2][64];

static unsigned sieve(void) {
  memset(composite, 0, sizeof composite);
  for (unsigned n = 2; n * n < LIMIT; n++)
    if (!(composite[n / 32] >> n % 32 & 1))
      for (unsigned multiple = n * n; multiple < LIMIT; multiple += n) composite[multiple / 32] |= 1u << multiple % 32;
  unsigned sum = 0;
  for (unsigned i = 0; i < LIMIT / 32; i++)
    for (uint32_t primes = ~composite[i]; primes; primes &= primes - 1) sum += 32 * i + __builtin_ctz(primes);
  return sum;
}

static unsigned moves(uint64_t rooks, uint64_t others) {
  unsigned count = 0;
  for (uint64_t rest = rooks; rest; rest &= rest - 1)
    for (int way = 0; way < 2; way++) {
      uint64_t ray = rays[way][__builtin_ctzll(rest)], blockers = ray & (rooks | others);
      if (blockers) ray &= ~rays[way][__builtin_ctzll(blockers)];
      count += __builtin_popcountll(ray & ~rooks) + __builtin_clzll(ray | 1);
    }
  return count;
}

static uint64_t sparse(void) {
  uint64_t high = next() & next(), low = next() & next();
  return high << 32 | low;
}

int main(void) {
  for (int from = 0; from < 64; from++)
    for (int to = from + 1; to < 64; to++) {
      if (to / 8 == from / 8) rays[0][from] |= 1ull << to;
      if (to % 8 == from % 8) rays[1][from] |= 1ull << to;
    }
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(100); round++) {
    sum += sieve();
    for (int board = 0; board < 500; board++) {
      uint64_t rooks = sparse();
      sum += moves(rooks, sparse());
    }
  }
  printf("%x\n", sum);
}
