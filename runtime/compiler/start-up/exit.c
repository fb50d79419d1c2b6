// `exit`, and any number of functions for it to call. picolibc's has room for 32, and none for a thread's destructors.

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "linkage.h"

OPTIONAL void *malloc(size_t size);
WEAK int __isakit_flush_streams(void);
void __libc_fini_array(void);

struct handler {
  enum { PLAIN, WITH_OBJECT, WITH_STATUS } kind;
  void *function, *object;
  struct handler *older;
};

static struct handler *at_exit, *at_thread_exit, *at_quick;
static bool has_lost_a_destructor;

WEAK void *__dso_handle;

#ifdef FIRMWARE
// picolibc calls them if they are there. Above 2 GiB its code cannot reach the null that they would otherwise be.
WEAK void _init(void) {}
WEAK void _fini(void) {}
#endif

static int add(struct handler **newest, struct handler handler) {
  // As many as C promises need no heap.
  static struct handler first[32];
  static unsigned used;
  struct handler *place = used < 32 ? &first[used++] : LINKED(malloc) ? LINKED(malloc)(sizeof *place) : NULL;
  if (!place) return -1;
  *place = handler;
  place->older = *newest;
  *newest = place;
  return 0;
}

// A handler may add others, or call `exit` itself.
static void run(struct handler **newest, int status) {
  for (struct handler *handler; (handler = *newest);) {
    *newest = handler->older;
    switch (handler->kind) {
    case PLAIN: ((void (*)(void))handler->function)(); break;
    case WITH_OBJECT: ((void (*)(void *))handler->function)(handler->object); break;
    case WITH_STATUS: ((void (*)(int, void *))handler->function)(status, handler->object); break;
    }
  }
}

// The compiler's code does not look at the result.
static int add_destructor(struct handler **newest, void (*destructor)(void *), void *object) {
  int result = add(newest, (struct handler){WITH_OBJECT, destructor, object});
  has_lost_a_destructor |= result;
  return result;
}

WEAK int atexit(void (*function)(void)) { return add(&at_exit, (struct handler){PLAIN, function}); }
WEAK int at_quick_exit(void (*function)(void)) { return add(&at_quick, (struct handler){PLAIN, function}); }

WEAK int on_exit(void (*function)(int, void *), void *object) {
  return add(&at_exit, (struct handler){WITH_STATUS, function, object});
}

WEAK int __cxa_atexit(void (*destructor)(void *), void *object, void *library) {
  return add_destructor(&at_exit, destructor, object);
}

WEAK int __cxa_thread_atexit(void (*destructor)(void *), void *object, void *library) {
  return add_destructor(&at_thread_exit, destructor, object);
}

// Firmware that never exits has no `_exit`.
OPTIONAL void _exit(int status);

__attribute__((noreturn)) static void leave(int status) {
  if (LINKED(_exit)) LINKED(_exit)(status);
  __builtin_trap();
}

WEAK void exit(int status) {
  static bool is_finishing;
  run(&at_thread_exit, status);
  run(&at_exit, status);
  if (!is_finishing) {
    is_finishing = true;
    __libc_fini_array();
    run(&at_exit, status);
  }
  if (LINKED(__isakit_flush_streams)) LINKED(__isakit_flush_streams)();
  if (has_lost_a_destructor) __builtin_trap();
  leave(status);
}

WEAK void quick_exit(int status) {
  run(&at_quick, status);
  leave(status);
}
