// The calls on files and folders, with their errors.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, result = (call), printf("%s: %ld, errno %d\n", #call, result, errno))

int main(void) {
  long result;
  char text[16] = "";
  struct stat status;
  struct statx extended;
  SHOW(mkdir("sub", 0777));
  int folder = open("sub", O_RDONLY | O_DIRECTORY), file = openat(folder, "a", O_RDWR | O_CREAT | O_EXCL, 0644);
  SHOW(open("sub/a", O_WRONLY | O_CREAT | O_EXCL, 0644));
  SHOW(writev(file, (struct iovec[]){{"hello ", 6}, {"", 0}, {"world", 5}}, 3));
  SHOW(pwrite(file, "W", 1, 6));
  SHOW(lseek(file, -7, SEEK_CUR));
  SHOW(readv(file, (struct iovec[]){{text + 8, 2}, {text, 7}}, 2));
  puts(text);
  SHOW(fstat(file, &status));
  printf("size %ld, regular %d\n", status.st_size, S_ISREG(status.st_mode));
  SHOW(ftruncate(file, 4));
  SHOW(statx(AT_FDCWD, "sub/a", 0, STATX_BASIC_STATS, &extended));
  printf("size %llu, same %d\n", extended.stx_size, extended.stx_ino == status.st_ino);
  SHOW(rename("sub/a", "b"));
  SHOW(access("sub/a", F_OK));
  SHOW(write(dup(open("b", O_WRONLY | O_APPEND)), "!", 1));
  SHOW(pread(file, text, sizeof text, 0));
  SHOW(write(open("b", O_RDONLY), "!", 1));
  SHOW(read(folder, text, 1));
  SHOW(isatty(file));
  SHOW(close(file));
  SHOW(close(file));
  SHOW(unlink("b"));
  SHOW(rmdir("sub"));
  SHOW(stat("sub", &status));
}
