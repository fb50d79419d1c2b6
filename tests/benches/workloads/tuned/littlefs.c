// Writes, reads and removes files on a littlefs file system in memory.

#define LFS_NO_DEBUG
#include <littlefs2-sys/littlefs/lfs.c>
#include <littlefs2-sys/littlefs/lfs_util.c>

#include "../inputs.h"

typedef const struct lfs_config Config;
static char disk[128][512], text[48], copy[sizeof text];

static int load(Config *config, lfs_block_t block, lfs_off_t at, void *to, lfs_size_t size) {
  return memcpy(to, disk[block] + at, size), 0;
}
static int store(Config *config, lfs_block_t block, lfs_off_t at, const void *from, lfs_size_t size) {
  return memcpy(disk[block] + at, from, size), 0;
}
static int erase(Config *config, lfs_block_t block) { return 0; }
static int flush(Config *config) { return 0; }

int main(void) {
  Config config = {.read = load, .prog = store, .erase = erase, .sync = flush, .read_size = 16, .prog_size = 16,
                   .block_size = 512, .block_count = 128, .block_cycles = 100, .cache_size = 16, .lookahead_size = 16};
  make_text(text, sizeof text);
  lfs_t lfs;
  lfs_file_t file;
  if (lfs_format(&lfs, &config) || lfs_mount(&lfs, &config)) return 1;
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(1000); round++) {
    char name[] = {'f', 'a' + next() % 24, 0};
    if (lfs_file_open(&lfs, &file, name, LFS_O_RDWR | LFS_O_CREAT)) return 1;
    sum = sum * 33 + lfs_file_read(&lfs, &file, copy, sizeof copy);
    lfs_file_rewind(&lfs, &file);
    if (lfs_file_write(&lfs, &file, text, next() % sizeof text) < 0) return 1;
    if (lfs_file_close(&lfs, &file) || (round % 4 == 0 && lfs_remove(&lfs, name))) return 1;
  }
  printf("%d blocks, %x\n", (int)lfs_fs_size(&lfs), sum);
}
