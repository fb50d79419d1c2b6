// Counts random words in a chained hash table.

#include "../workload.h"

enum { BUCKETS = 1 << 13 };

static struct entry {
  struct entry *next;
  unsigned long count;
  char word[8];
} *buckets[BUCKETS];

static unsigned long count(const char *word) {
  uint32_t hash = 2166136261;
  for (const char *at = word; *at; at++) hash = (hash ^ *at) * 16777619;
  struct entry **link = &buckets[hash % BUCKETS];
  while (*link && strcmp((*link)->word, word)) link = &(*link)->next;
  if (!*link) strcpy((*link = calloc(1, sizeof **link))->word, word);
  return ++(*link)->count;
}

int main(void) {
  unsigned long sum = 0;
  for (int round = 0; round < REPEATS(5000000); round++) {
    char word[8] = "", *end = word;
    for (uint32_t rest = next() % 20000; rest; rest /= 7) *end++ = 'a' + rest % 7;
    sum += count(word);
  }
  printf("%lu\n", sum);
}
