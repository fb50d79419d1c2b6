// Signals, on Linux's system calls. picolibc numbers them as BSD does.

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "linkage.h"
#include "linux.h"

enum { PPOLL = __riscv_xlen == 64 ? 73 : 414, SETITIMER = 103, KILL = 129, SIGSUSPEND = 133, SIGACTION = 134 };
enum { SIGPROCMASK = 135, SIGPENDING = 136, GETPID = 172, RESTART = 0x10000000 };

// Linux's number for each. It has no SIGEMT and no SIGLOST, so two of its own that also end a process stand in.
static const unsigned char numbers[NSIG] = {
    [SIGHUP] = 1,   [SIGINT] = 2,   [SIGQUIT] = 3,    [SIGILL] = 4,   [SIGTRAP] = 5,   [SIGABRT] = 6,  [SIGBUS] = 7,
    [SIGFPE] = 8,   [SIGKILL] = 9,  [SIGUSR1] = 10,   [SIGSEGV] = 11, [SIGUSR2] = 12,  [SIGPIPE] = 13, [SIGALRM] = 14,
    [SIGTERM] = 15, [SIGEMT] = 16,  [SIGCHLD] = 17,   [SIGCONT] = 18, [SIGSTOP] = 19,  [SIGTSTP] = 20, [SIGTTIN] = 21,
    [SIGTTOU] = 22, [SIGURG] = 23,  [SIGXCPU] = 24,   [SIGXFSZ] = 25, [SIGVTALRM] = 26, [SIGPROF] = 27, [SIGWINCH] = 28,
    [SIGIO] = 29,   [SIGLOST] = 30, [SIGSYS] = 31};

static _sig_func_ptr handlers[NSIG];
// Whether each has been entered, and has not returned.
static volatile char is_running[NSIG];

// Linux refuses -1 as it does any other number that is no signal.
static int to_linux(int signal) { return (unsigned)signal < NSIG ? numbers[signal] : -1; }

// Linux's sets have 64 bits, and start at signal 1.
struct set {
  uint32_t low, high;
};

static struct set set_to_linux(sigset_t set) {
  struct set theirs = {0};
  for (int signal = 1; signal < NSIG; signal++) theirs.low |= (set >> signal & 1) << (numbers[signal] - 1);
  return theirs;
}

static sigset_t set_from_linux(struct set theirs) {
  sigset_t set = 0;
  for (int signal = 1; signal < NSIG; signal++) set |= (sigset_t)(theirs.low >> (numbers[signal] - 1) & 1) << signal;
  return set;
}

static void dispatch(int theirs) {
  int signal = 1;
  while (numbers[signal] != theirs) signal++;
  is_running[signal] = 1;
  handlers[signal](signal);
  is_running[signal] = 0;
}

static int act(int signal, const struct sigaction *action, struct sigaction *old, unsigned long flags) {
  if ((unsigned)signal >= NSIG) {
    errno = EINVAL;
    return -1;
  }
  // qemu-user 7 takes the mask from one word further on than Linux does, so it stands in both places.
  struct { _sig_func_ptr handler; unsigned long flags, masks[3]; } wanted = {0}, found = {0};
  _sig_func_ptr before = handlers[signal];
  if (action) {
    int is_function = action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
    if (is_function) handlers[signal] = action->sa_handler;
    wanted.handler = is_function ? dispatch : action->sa_handler;
    wanted.flags = flags | action->sa_flags;
    wanted.masks[0] = wanted.masks[1] = set_to_linux(action->sa_mask).low;
  }
  if (__isakit_call(SIGACTION, numbers[signal], action ? (long)&wanted : 0, (long)&found, sizeof(struct set), 0))
    return -1;
  if (old) {
    *old = (struct sigaction){.sa_handler = found.handler == dispatch ? before : found.handler,
                              .sa_mask = set_from_linux((struct set){found.masks[0]}), .sa_flags = found.flags};
  }
  return 0;
}

WEAK int sigaction(int signal, const struct sigaction *action, struct sigaction *old) { return act(signal, action, old, 0); }

// As in glibc, the handler stays, and its signal is blocked while it runs. picolibc has no `siglongjmp`, so for a handler
// that leaves by `longjmp`, installing it again unblocks the signal.
WEAK _sig_func_ptr signal(int signal, _sig_func_ptr handler) {
  struct sigaction old;
  if (act(signal, &(struct sigaction){.sa_handler = handler}, &old, RESTART)) return SIG_ERR;
  if (is_running[signal]) {
    is_running[signal] = 0;
    sigprocmask(SIG_UNBLOCK, &(sigset_t){1ul << signal}, NULL);
  }
  return old.sa_handler;
}

WEAK int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
  struct set wanted = set_to_linux(set ? *set : 0), found;
  int theirs = how == SIG_BLOCK ? 0 : how == SIG_UNBLOCK ? 1 : how == SIG_SETMASK ? 2 : -1;
  if (__isakit_call(SIGPROCMASK, theirs, set ? (long)&wanted : 0, (long)&found, sizeof found, 0)) return -1;
  if (old) *old = set_from_linux(found);
  return 0;
}

WEAK int sigpending(sigset_t *set) {
  struct set found;
  if (__isakit_call(SIGPENDING, (long)&found, sizeof found, 0, 0, 0)) return -1;
  *set = set_from_linux(found);
  return 0;
}

WEAK int sigsuspend(const sigset_t *set) {
  struct set wanted = set_to_linux(*set);
  return __isakit_call(SIGSUSPEND, (long)&wanted, sizeof wanted, 0, 0, 0);
}

WEAK int pause(void) { return __isakit_call(PPOLL, 0, 0, 0, 0, 0); }

WEAK unsigned alarm(unsigned seconds) {
  struct { long interval[2], seconds, microseconds; } wanted = {.seconds = seconds}, left;
  __isakit_call(SETITIMER, 0, (long)&wanted, (long)&left, 0, 0);
  return left.seconds + (left.seconds ? left.microseconds >= 500000 : left.microseconds > 0);
}

static int send(pid_t process, int signal) {
  __isakit_flush_output();
  return __isakit_call(KILL, process, to_linux(signal), 0, 0, 0);
}

WEAK int kill(pid_t process, int signal) { return send(process, signal); }

// As in picolibc, a program's own `kill` sees only the signals whose action is the default.
WEAK int raise(int signal) {
  struct sigaction now = {.sa_handler = SIG_DFL};
  if (signal && act(signal, NULL, &now, 0)) return -1;
  return now.sa_handler == SIG_DFL ? kill(getpid(), signal) : send(__isakit_call(GETPID, 0, 0, 0, 0, 0), signal);
}

// It ends the program even if the signal is blocked, ignored, or handled by a function that returns.
WEAK void abort(void) {
  sigprocmask(SIG_UNBLOCK, &(sigset_t){1 << SIGABRT}, NULL);
  raise(SIGABRT);
  act(SIGABRT, &(struct sigaction){.sa_handler = SIG_DFL}, NULL, 0);
  raise(SIGABRT);
  _exit(1);
}
