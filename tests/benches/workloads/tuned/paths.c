// Shortest paths with a binary heap, and the edit distance of two strings.

#include "../workload.h"

enum { NODES = 2000, DEGREE = 6, LENGTH = 200 };

static struct edge { int to, weight; } edges[NODES][DEGREE];
static struct item { int node, distance; } heap[NODES * DEGREE + 1];
static int distances[NODES], size, rows[2][LENGTH + 1];
static char words[2][LENGTH];

static void push(struct item item) {
  int at = size++;
  for (; at > 0 && heap[(at - 1) / 2].distance > item.distance; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
  heap[at] = item;
}

static struct item pop(void) {
  struct item top = heap[0], last = heap[--size];
  int at = 0;
  for (int child; (child = 2 * at + 1) < size; at = child) {
    child += child + 1 < size && heap[child + 1].distance < heap[child].distance;
    if (heap[child].distance >= last.distance) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return top;
}

static int farthest(int from) {
  int most = 0;
  for (int i = 0; i < NODES; i++) distances[i] = 1 << 30;
  for (push((struct item){from, distances[from] = 0}); size > 0;) {
    struct item item = pop();
    if (item.distance > distances[item.node]) continue;
    most = item.distance;
    for (struct edge *edge = edges[item.node]; edge < edges[item.node] + DEGREE; edge++)
      if (item.distance + edge->weight < distances[edge->to])
        push((struct item){edge->to, distances[edge->to] = item.distance + edge->weight});
  }
  return most;
}

static int least(int a, int b) { return a < b ? a : b; }

static int edits(void) {
  for (int j = 0; j <= LENGTH; j++) rows[0][j] = j;
  for (int i = 1; i <= LENGTH; i++) {
    int *above = rows[(i - 1) % 2], *row = rows[i % 2];
    row[0] = i;
    for (int j = 1; j <= LENGTH; j++)
      row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + (words[0][i - 1] != words[1][j - 1]));
  }
  return rows[LENGTH % 2][LENGTH];
}

int main(void) {
  for (int i = 0; i < NODES * DEGREE; i++) {
    edges[i / DEGREE][i % DEGREE].to = next() % NODES;
    edges[i / DEGREE][i % DEGREE].weight = next() % 100 + 1;
  }
  int sum = 0;
  for (int round = 0; round < REPEATS(150); round++) {
    for (int i = 0; i < 2 * LENGTH; i++) words[i % 2][i / 2] = 'a' + next() % 4;
    sum += farthest(round % NODES) + edits();
  }
  printf("%d\n", sum);
}
