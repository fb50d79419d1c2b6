// The flags and modes of `open`, `fcntl`, and the standard streams. Standard input is a file with "12 34\n".

#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, result = (call), printf("%s: %ld, errno %d\n", #call, result, errno))

static int mode(const char *path) {
  struct stat status;
  return stat(path, &status) ? -1 : status.st_mode;
}

static int flags(int file) { return fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_SYNC | O_PATH); }

static int after_advice(int sharing) {
  char *page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | sharing, -1, 0);
  *page = 1;
  return madvise(page, 4096, MADV_DONTNEED) ? -1 : *page;
}

int main(void) {
  long result;
  char text[8];
  struct stat status;
  SHOW(umask(027));
  int file = open("a", O_CREAT | O_RDWR, 0666);
  SHOW(umask(0));
  close(open("b", O_CREAT | O_WRONLY, 0777));
  close(open("a", O_CREAT | O_WRONLY, 0777));
  mkdir("sub", 0773);
  printf("modes %o %o %o\n", mode("a"), mode("b"), mode("sub"));
  SHOW(access("a", X_OK));
  SHOW(access("b", R_OK | X_OK));
  SHOW(access("b", 8));
  SHOW(fchmod(file, 0604) + chmod("b", 0400));
  printf("modes %o %o\n", mode("a"), mode("b"));

  SHOW(write(open("c", O_CREAT | O_RDONLY, 0644), "x", 1));
  SHOW(write(file, "abc", 3));
  SHOW(lseek(open("c", O_RDONLY), -1, SEEK_SET));
  SHOW(open("sub", O_WRONLY));
  SHOW(open("sub", O_CREAT | O_RDONLY, 0644));
  SHOW(open("a", O_DIRECTORY));
  SHOW(open("a/", O_RDONLY));
  SHOW(read(open("a", O_PATH), text, 1));
  SHOW(flags(open("a", O_WRONLY | O_APPEND | O_NONBLOCK | O_SYNC)));
  int temporary = open("sub", O_TMPFILE | O_RDWR, 0600);
  SHOW(write(temporary, "x", 1));
  SHOW(fstat(temporary, &status) ?: status.st_nlink);
  SHOW(fstatat(AT_FDCWD, "", &status, AT_EMPTY_PATH) ?: S_ISDIR(status.st_mode));
  SHOW(status.st_uid == geteuid());
  SHOW(fsync(open("sub", O_RDONLY)));

  SHOW(fcntl(file, F_SETFL, O_APPEND | O_WRONLY) ?: flags(file));
  SHOW(lseek(file, 0, SEEK_SET) + write(file, "d", 1) + lseek(file, 0, SEEK_CUR));
  SHOW(lseek(open("a", O_RDONLY | O_TRUNC), 0, SEEK_END));
  SHOW(fcntl(open("a", O_RDONLY | O_CLOEXEC), F_GETFD));
  SHOW(fcntl(file, F_SETFD, FD_CLOEXEC) ?: fcntl(file, F_GETFD) + 2 * fcntl(dup(file), F_GETFD));
  SHOW(fcntl(fcntl(file, F_DUPFD_CLOEXEC, 100), F_GETFD));
  SHOW(fcntl(file, F_DUPFD, -1));
  SHOW(dup3(file, file, 0));
  SHOW(pread(file, text, 1, -1));

  SHOW(read(0, text, 2) + lseek(0, 0, SEEK_CUR));
  SHOW(pread(0, text, 8, 3));
  SHOW(fstat(0, &status) ?: status.st_size);
  SHOW(write(0, "x", 1));
  SHOW(lseek(1, 0, SEEK_CUR));
  SHOW(fdopen(dup(2), "a") != NULL);

  struct dirent **names;
  for (int count = scandir(".", &names, NULL, alphasort), at = 0; at < count; at++)
    printf("%s is %d\n", names[at]->d_name, names[at]->d_type);

  SHOW(after_advice(MAP_PRIVATE));
  SHOW(after_advice(MAP_SHARED));
  SHOW((long)mmap(0, 4096, PROT_READ, MAP_ANONYMOUS, -1, 0));
  SHOW(getppid() != getpid() && sysconf(_SC_PHYS_PAGES) > 1000);
  printf("extensions %lx\n", getauxval(AT_HWCAP));
}
