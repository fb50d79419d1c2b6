// What handlers are told and may change, and the calls that wait for a signal.

#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <linux/futex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, result = (call), printf("%s: %ld, errno %d\n", #call, result, errno))

static char alternate[1 << 16];
static sigjmp_buf rescue;
static volatile int ticks;

// qemu-user 7 takes the mask from past the end of what glibc passes, so this passes one more word.
static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags) {
  syscall(SYS_rt_sigaction, signal, (long[4]){(long)handler, SA_SIGINFO | (unsigned)flags}, NULL, 8);
}

static void show(int signal, siginfo_t *info, void *context) {
  sigset_t now;
  sigprocmask(SIG_BLOCK, NULL, &now);
  int value = info->si_code == SI_QUEUE ? info->si_value.sival_int : info->si_pid == getpid();
  printf("signal %d, code %d, value %d, blocked %d\n", signal, info->si_code, value, sigismember(&now, signal));
}

static void emulate(int signal, siginfo_t *info, void *context) {
  unsigned long *registers = ((ucontext_t *)context)->uc_mcontext.__gregs;
  registers[REG_A0] += 40 + ((unsigned long)info->si_addr == registers[REG_PC]);
  registers[REG_PC] += 4;
}

static void escape(int signal, siginfo_t *info, void *context) {
  char here;
  printf("fault %d at %p, alternate %d\n", info->si_code, info->si_addr, (size_t)(&here - alternate) < sizeof alternate);
  siglongjmp(rescue, 1);
}

static void tick(int signal, siginfo_t *info, void *context) {
  __asm__ volatile("fmv.d.x ft0, zero; li t3, 0; fsrmi 1" : : : "ft0", "t3");
  ticks++;
}

static void soon(int which) { setitimer(which, &(struct itimerval){.it_value.tv_usec = 30000}, NULL); }

int main(int count, char **arguments) {
  long result;
  sigset_t all, old;
  sigfillset(&all);
  if (count > 1 && !strcmp(arguments[1], "pause")) pause();
  if (count > 1) {
    handle(SIGALRM, tick, 0);
    soon(ITIMER_REAL);
    return read(0, &result, 1) == -1 && errno == EINTR ? 0 : 1;
  }

  handle(SIGUSR1, show, 0);
  handle(SIGCHLD, show, SA_NODEFER | SA_RESETHAND);
  handle(SIGRTMIN + 2, show, 0);
  raise(SIGCHLD);
  raise(SIGCHLD);
  sigprocmask(SIG_BLOCK, &all, &old);
  kill(getpid(), SIGUSR1);
  kill(getpid(), SIGUSR1);
  puts("blocked");
  SHOW(sigsuspend(&old));
  sigqueue(getpid(), SIGRTMIN + 2, (union sigval){7});
  raise(SIGUSR2);
  SHOW(sigwaitinfo(&all, NULL));
  sigprocmask(SIG_SETMASK, &old, NULL);
  SHOW(sigaction(SIGKILL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL));

  handle(SIGILL, emulate, 0);
  register long a0 __asm__("a0") = 1;
  __asm__ volatile(".4byte 0x04c5850b" : "+r"(a0));
  printf("emulated %ld\n", a0);
  sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
  handle(SIGSEGV, escape, SA_ONSTACK);
  if (!sigsetjmp(rescue, 1)) *(volatile int *volatile){(int *)24} = 1;
  if (!sigsetjmp(rescue, 1)) *(volatile int *volatile){(int *)32};

  handle(SIGALRM, tick, 0);
  handle(SIGVTALRM, tick, 0);
  soon(ITIMER_VIRTUAL);
  long kept, rounding;
  __asm__ volatile("li t3, 5; fmv.d.x ft0, t3; 1: lw %0, %2; beqz %0, 1b; fmv.x.d %0, ft0; add %0, %0, t3; frrm %1"
                   : "=&r"(kept), "=r"(rounding) : "m"(ticks) : "ft0", "t3");
  printf("kept %ld, rounding %ld\n", kept, rounding);
  struct timespec left;
  soon(ITIMER_REAL);
  SHOW(nanosleep(&(struct timespec){100}, &left) * (left.tv_sec > 50));
  SHOW(alarm(100) + alarm(0));
  int word = 1;
  SHOW(syscall(SYS_futex, &word, FUTEX_WAIT, 2, NULL));
  clock_t before = clock();
  SHOW(syscall(SYS_futex, &word, FUTEX_WAIT, 1, &(struct timespec){0, 100000000}));
  SHOW(clock() - before < CLOCKS_PER_SEC / 20);
}
