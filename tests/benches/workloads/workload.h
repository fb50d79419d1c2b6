// What every workload shares: the same random numbers on each run, and its length.

#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A count of instructions needs a shorter run than a time does.
#ifdef SHORT
#define REPEATS(count) ((count) / 20 + 1)
#elif defined SCALE
#define REPEATS(count) ((count) * SCALE)
#else
#define REPEATS(count) (count)
#endif

static uint32_t seed = 1;

static inline uint32_t next(void) {
  seed ^= seed << 13;
  seed ^= seed >> 17;
  return seed ^= seed << 5;
}
