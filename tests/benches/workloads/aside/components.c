// Tracks which cells of a changing maze are connected, with stb_connected_components.

#define STBCC_GRID_COUNT_X_LOG2 7
#define STBCC_GRID_COUNT_Y_LOG2 7
#define STB_CONNECTED_COMPONENTS_IMPLEMENTATION
#include <stb/stb_connected_components.h>

#include "../inputs.h"

enum { SIDE = 128 };
static unsigned char walls[SIDE * SIDE];

int main(void) {
  for (int i = 0; i < SIDE * SIDE; i++) walls[i] = next() % 3 == 0;
  stbcc_grid *grid = malloc(stbcc_grid_sizeof());
  stbcc_init_grid(grid, walls, SIDE, SIDE);
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(3000); round++) {
    uint32_t a = next(), b = next();
    stbcc_update_grid(grid, a % SIDE, (a >> 8) % SIDE, (a >> 16) % 3 == 0);
    sum = sum * 33 + stbcc_query_grid_node_connection(grid, a % SIDE, (a >> 8) % SIDE, b % SIDE, (b >> 8) % SIDE);
  }
  printf("%x\n", sum);
}
