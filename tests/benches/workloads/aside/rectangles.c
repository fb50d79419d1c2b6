// Packs rectangles into a square with stb_rect_pack, by both of its heuristics.

#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>

#include "../inputs.h"

enum { SIDE = 1024, COUNT = 1000 };
static stbrp_node nodes[SIDE];
static stbrp_rect rectangles[COUNT];

int main(void) {
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(39); round++) {
    for (int i = 0; i < COUNT; i++) rectangles[i].w = 2 + next() % 32, rectangles[i].h = 2 + next() % 32;
    stbrp_context context;
    stbrp_init_target(&context, SIDE, SIDE, nodes, SIDE);
    stbrp_setup_heuristic(&context, round % 2);
    stbrp_pack_rects(&context, rectangles, COUNT);
    for (int i = 0; i < COUNT; i++) sum = sum * 33 + rectangles[i].x + SIDE * rectangles[i].y;
  }
  printf("%x\n", sum);
}
