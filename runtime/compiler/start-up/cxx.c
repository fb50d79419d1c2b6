// What C++ needs beside `new` when it has no library: `delete`, and guards for one thread.

#include "cxx.h"

// Every virtual destructor calls `delete`, even in firmware that has no heap.
OPTIONAL void free(void *block);

static void release(void *block) {
  if (LINKED(free)) LINKED(free)(block);
}

REPLACEABLE(void delete_object(void *block), "_ZdlPv") { release(block); }
REPLACEABLE(void delete_array(void *block), "_ZdaPv") { delete_object(block); }
REPLACEABLE(void delete_sized_object(void *block, size_t size), "_ZdlPv" SIZE) { delete_object(block); }
REPLACEABLE(void delete_sized_array(void *block, size_t size), "_ZdaPv" SIZE) { delete_array(block); }
REPLACEABLE(void delete_aligned_object(void *block, size_t alignment), "_ZdlPv" ALIGNED) { release(block); }
REPLACEABLE(void delete_aligned_array(void *block, size_t alignment), "_ZdaPv" ALIGNED) {
  delete_aligned_object(block, alignment);
}
REPLACEABLE(void delete_sized_aligned_object(void *block, size_t size, size_t alignment), "_ZdlPv" SIZE ALIGNED) {
  delete_aligned_object(block, alignment);
}
REPLACEABLE(void delete_sized_aligned_array(void *block, size_t size, size_t alignment), "_ZdaPv" SIZE ALIGNED) {
  delete_aligned_array(block, alignment);
}

WEAK int __cxa_guard_acquire(char *guard) { return !*guard; }
WEAK void __cxa_guard_release(char *guard) { *guard = 1; }
WEAK void __cxa_pure_virtual(void) { fail(); }
WEAK void __cxa_deleted_virtual(void) { fail(); }
