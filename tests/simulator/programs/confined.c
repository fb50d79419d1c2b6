// Each call that could reach past the working folder. `link`, `up` and `dangling` lead out of it, `near` leads to `inside`,
// and standard input is the folder above.

#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAILS(call, error) assert((call) == -1 && errno == error)

int main(void) {
  struct stat status;
  const char *paths[] = {"../outside", "up/outside", "link"};
  for (int at = 0; at < 3; at++) {
    FAILS(open(paths[at], O_RDONLY | O_TRUNC), EACCES);
    FAILS(open(paths[at], O_PATH), EACCES);
    FAILS(chmod(paths[at], 0), EACCES);
    FAILS(access(paths[at], R_OK), EACCES);
    FAILS(stat(paths[at], &status), EACCES);
  }
  FAILS(open("dangling", O_CREAT | O_RDONLY, 0600), EACCES);
  FAILS(open("up", O_TMPFILE | O_RDWR, 0600), EACCES);
  FAILS(mkdir("up/made", 0700), EACCES);
  FAILS(rename("inside", "up/made"), EACCES);
  FAILS(unlink("up/outside"), EACCES);
  FAILS(openat(open(".", O_RDONLY), "../outside", O_RDONLY), EACCES);
  FAILS(openat(open("up", O_PATH | O_NOFOLLOW), "outside", O_RDONLY), ENOTDIR);
  FAILS(openat(0, "outside", O_RDONLY), ENOTDIR);
  FAILS(fchmod(0, 0), EPERM);
  FAILS(chmod("inside", 04755), EPERM);
  FAILS(open("made", O_CREAT | O_WRONLY, 02755), EPERM);
  FAILS(open("near", O_RDONLY | O_NOFOLLOW), ELOOP);
  assert(open("near", O_RDONLY) >= 0);
}
