// Inputs that look like real ones, a checksum for the results, and cheap memory.

#pragma once

#include "workload.h"

// One of 512 made-up words. A few are common and most are rare.
static inline const char *random_word(void) {
  static char words[512][12];
  uint32_t bits = next();
  unsigned rank = bits % 512 >> (bits >> 9) % 6;
  char *word = words[rank];
  if (!*word)
    for (unsigned i = 0, length = 2 + next() % (rank < 16 ? 3 : 9); i < length; i++)
      word[i] = (i + rank) % 2 ? "eeeaaoiu"[next() % 8] : "ttnnsshrdlcmwfgp"[next() % 16];
  return word;
}

// Copies `text` with its terminator, and returns where the copy ends.
static inline char *append(char *to, const char *text) {
  while ((*to = *text++)) to++;
  return to;
}

// Sentences of those words, with no terminator.
static inline void make_text(void *buffer, size_t size) {
  char *at = buffer, *end = at + size;
  for (int capital = 1; at < end;) {
    for (const char *word = random_word(); *word && at < end; capital = 0) *at++ = *word++ - 32 * capital;
    unsigned mark = next() % 32;
    capital = mark < 3;
    if (mark < 5 && at < end) *at++ = capital ? '.' : ',';
    if (at < end) *at++ = mark ? ' ' : '\n';
  }
}

// Fills `to` with `form`, again and again while a copy surely fits. Each @ becomes a word and each ` a number.
// Returns the length, without the terminator.
static inline size_t make_records(char *to, size_t size, const char *form) {
  char *at = to;
  for (size_t most = 10 * strlen(form); at - to + most < size;)
    for (const char *from = form; *from; from++) {
      if (*from == '@') at = append(at, random_word());
      else if (*from == '`') for (unsigned digits = 1 + next() % 4; digits--;) *at++ = '1' + next() % 9;
      else *at++ = *from;
    }
  *at = 0;
  return at - to;
}

// A square picture of gradients, with a disc on them and a little noise.
static inline void make_picture(unsigned char *pixels, int side, int channels) {
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++) {
      int dx = 2 * x - side, dy = 2 * y - side, disc = 2 * (dx * dx + dy * dy) < side * side;
      uint32_t noise = next();
      for (int c = 0; c < channels; c++, noise >>= 3)
        *pixels++ = (disc ? 200 - 40 * c + (x & y & 16) : (x * (c + 1) + y * (3 - c)) / 2) + noise % 8;
    }
}

// Three tones whose pitches change now and then, with a little noise.
static inline void make_sound(int16_t *samples, size_t count) {
  uint32_t phases[3] = {0}, step = 0;
  for (size_t i = 0; i < count; i++) {
    if (i % 2048 == 0) step = 400 + next() % 800;
    int sum = (int)(next() % 256) - 128;
    for (int tone = 0; tone < 3; tone++) {
      int x = (int16_t)(phases[tone] += step * (2 * tone + 1));
      sum += x * (32768 - abs(x)) >> (15 + tone);
    }
    samples[i] = sum;
  }
}

static inline void make_noise(void *buffer, size_t size) {
  for (size_t i = 0; i < size; i++) ((unsigned char *)buffer)[i] = next();
}

static inline unsigned checksum(unsigned sum, const void *buffer, size_t size) {
  for (size_t i = 0; i < size; i++) sum = sum * 33 + ((const unsigned char *)buffer)[i];
  return sum;
}

// Memory that is handed out in order and not cleared. The C library's malloc clears it, which would fill the count.
static size_t arena_used;

static inline void *arena_take(size_t size) {
  static uint64_t arena[1 << 18];
  void *start = arena + arena_used;
  if ((arena_used += (size + 7) / 8) > sizeof arena / 8) exit(1);
  return start;
}
