// Streams, files, signals and exit, as C and POSIX have them. Standard input is a file with "one\ntwo\nlast", and standard
// output is a file too.

#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, show(#call, (long)(call)))

static void show(const char *call, long result) {
  const char *names[256] = {[EBADF] = "EBADF", [EEXIST] = "EEXIST", [EINVAL] = "EINVAL", [EISDIR] = "EISDIR",
                            [ENOTDIR] = "ENOTDIR", [ENOTEMPTY] = "ENOTEMPTY", [ENAMETOOLONG] = "ENAMETOOLONG"};
  printf("%s: %ld %s\n", call, result, result < 0 && names[errno] ? names[errno] : "");
}

static struct stat status(const char *path) {
  struct stat found = {0};
  stat(path, &found);
  return found;
}

static void streams(void) {
  char line[300];
  fpos_t position;
  SHOW(getchar() == 'o' && ungetc('x', stdin) == 'x' ? ftell(stdin) : -1);
  SHOW(fseek(stdin, 4, SEEK_CUR) ?: getchar());
  SHOW(fflush(stdin) ?: lseek(0, 0, SEEK_CUR));
  SHOW(fgetpos(stdin, &position));
  while (fgets(line, sizeof line, stdin)) printf("[%s]", line);
  SHOW(fsetpos(stdin, &position) ?: getchar());
  SHOW(ftell(stdout));

  FILE *file = fopen("a", "w+");
  SHOW(setvbuf(file, NULL, _IOLBF, 0) ?: fputs("12\n", file) >= 0 && status("a").st_size == 3);
  SHOW(setvbuf(file, NULL, 7, 0) != 0);
  SHOW(fputs("345", file) >= 0 && fseek(file, 1, SEEK_SET) == 0 && fgetc(file) == '2');
  SHOW(fseek(file, 0, SEEK_CUR) ?: fputc('-', file) == '-' && ftell(file) == 3 && !fclose(file));
  SHOW(fopen("a", "wx") ? 0 : -1);
  SHOW(ftell(file = fopen("a", "a")));
  SHOW(fputs("6", file) >= 0 ? ftell(file) : -1);
  SHOW(fgetc(file) == EOF && ferror(file) ? -1 : 0);
  SHOW(fclose(file) ?: fgetc(fopen("a", "a+")));
  SHOW(fputc('x', file = fopen("a", "r")) == EOF && ferror(file) ? -1 : 0);
  SHOW(fgetc(file = fopen(".", "r")) == EOF && ferror(file) ? -1 : 0);
  int descriptor = open("a", O_RDONLY);
  SHOW(fdopen(descriptor, "w") ? 0 : -1);
  SHOW(fdopen(99, "r") ? 0 : -1);
  SHOW((lseek(descriptor, 2, SEEK_SET), ftell(fdopen(descriptor, "r"))));
  SHOW(fcntl(fileno(fdopen(open("a", O_WRONLY), "a")), F_GETFL) & O_APPEND ? 1 : 0);

  SHOW(freopen("a", "r", stdin) == stdin && fileno(stdin) == 0 && fgets(line, sizeof line, stdin));
  puts(line);
  SHOW(freopen("b", "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0 && fputs("x", stderr) >= 0);
  SHOW(status("b").st_size);
  SHOW(fclose(stdin) ?: read(0, line, 1));
  SHOW(fputs("kept", file = tmpfile()) >= 0 && (rewind(file), fgetc(file) == 'k'));
  SHOW(close(mkstemp(strcpy(line, "tXXXXXX"))) ?: status(line).st_mode);
}

static void files(void) {
  char name[300] = "";
  SHOW(close(open("own", O_CREAT | O_WRONLY, 0640)) ?: status("own").st_mode);
  SHOW(umask(077));
  SHOW(mkdir("sub", 0777) ?: status("sub").st_mode);
  SHOW(chmod("own", 0604) ?: status("own").st_mode);
  SHOW(open("own", O_RDONLY | O_DIRECTORY));
  SHOW(fcntl(open("own", O_RDONLY | O_CLOEXEC), F_GETFD));
  SHOW(fcntl(open("own", O_RDWR | O_NONBLOCK), F_GETFL) & (O_ACCMODE | O_NONBLOCK) ^ (O_RDWR | O_NONBLOCK));
  SHOW(open(memset(name, 'n', sizeof name - 1), O_RDONLY));
  SHOW(rename("own", "sub/own") ?: remove("sub"));
  SHOW(remove("sub/own") ?: remove("sub"));
  SHOW(isatty(99) ?: errno == EBADF);
  SHOW(malloc((size_t)-4096) != NULL);
}

#ifdef __GLIBC__
// Its plain `longjmp` leaves a handler's signal blocked.
#undef setjmp
#define setjmp(buffer) sigsetjmp(buffer, 1)
#endif

static jmp_buf rescue;
static volatile int caught;

static void catch(int signal) { caught = signal; }
static void escape(int signal) { longjmp(rescue, signal == SIGSEGV); }
static void masked(int signal) { caught = raise(SIGUSR2); }
static void aborting(int signal) { write(1, "aborting\n", 9); }

static void signals(void) {
  SHOW(raise(SIGCHLD) | raise(SIGURG) | raise(SIGCONT) | raise(SIGWINCH));
  SHOW(signal(SIGKILL, catch) == SIG_ERR ? -1 : 0);
  const int numbers[] = {SIGUSR1, SIGUSR2, SIGBUS, SIGSYS, SIGIO, SIGTSTP, SIGCHLD, SIGUSR1};
  for (int at = 0; at < 8; at++) {
    SHOW(signal(numbers[at], catch) == catch);
    SHOW(kill(getpid(), numbers[at]) ?: caught == numbers[at]);
  }
  SHOW(signal(SIGTERM, SIG_IGN) == SIG_DFL && !kill(getpid(), SIGTERM) && !raise(SIGTERM));
  sigset_t set, old, pending;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR2);
  sigprocmask(SIG_BLOCK, &set, &old);
  SHOW(raise(SIGUSR2) ?: (caught == SIGUSR2));
  SHOW(sigpending(&pending) ?: sigismember(&pending, SIGUSR2));
  SHOW(sigprocmask(SIG_SETMASK, &old, &set) ?: sigismember(&set, SIGUSR2) + (caught == SIGUSR2));
#ifndef __GLIBC__
  // qemu-user 7 misreads the mask of glibc's `sigaction`, so these follow POSIX.
  struct sigaction action = {.sa_handler = masked, .sa_mask = set};
  caught = 0;
  assert(!sigaction(SIGHUP, &action, NULL) && !raise(SIGHUP) && caught == SIGUSR2);
  assert(!sigaction(SIGHUP, NULL, &action) && action.sa_handler == masked && sigismember(&action.sa_mask, SIGUSR2));
#endif
  for (volatile int round = 0; round < 2; round++) {
    signal(SIGSEGV, escape);
    if (setjmp(rescue)) puts("rescued");
    else *(volatile int *)8 = 1;
  }
  SHOW(alarm(50) ?: alarm(0));
}

static int calls;

static void count(void) { calls++; }
static void late(void) { printf("late, after %d\n", calls); }
static void early(void) { atexit(late); }

__attribute__((destructor)) static void last(void) {
  puts("destructor");
  fflush(NULL);
  signal(SIGABRT, aborting);
  abort();
}

int main(int argument_count, char **arguments) {
  if (argument_count > 1) _exit(tmpfile() ? 0 : errno);
  streams();
  files();
  signals();
  atexit(early);
  int failures = 0;
  for (int at = 0; at < 100; at++) failures += atexit(count) != 0;
  SHOW(failures);
}
