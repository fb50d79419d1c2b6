// What C++ needs when it has no library: new and delete on malloc, and guards for one thread.

#include <stdlib.h>

#if __riscv_xlen == 64
#define SIZE "m"
#else
#define SIZE "j"
#endif

// A function under its mangled name, which a program may define for itself.
#define REPLACEABLE(declaration, name) declaration __asm__(name) __attribute__((weak)); declaration

static void *or_abort(void *block) {
  if (!block) abort();
  return block;
}

REPLACEABLE(void *new_object(size_t size), "_Znw" SIZE) { return or_abort(malloc(size ? size : 1)); }
REPLACEABLE(void *new_array(size_t size), "_Zna" SIZE) { return new_object(size); }
REPLACEABLE(void delete_object(void *block), "_ZdlPv") { free(block); }
REPLACEABLE(void delete_array(void *block), "_ZdaPv") { delete_object(block); }
REPLACEABLE(void delete_sized_object(void *block, size_t size), "_ZdlPv" SIZE) { delete_object(block); }
REPLACEABLE(void delete_sized_array(void *block, size_t size), "_ZdaPv" SIZE) { delete_array(block); }

#define ALIGNED "St11align_val_t"

REPLACEABLE(void *new_aligned_object(size_t size, size_t alignment), "_Znw" SIZE ALIGNED) {
  return or_abort(aligned_alloc(alignment, size ? size : alignment));
}
REPLACEABLE(void *new_aligned_array(size_t size, size_t alignment), "_Zna" SIZE ALIGNED) {
  return new_aligned_object(size, alignment);
}
REPLACEABLE(void delete_aligned_object(void *block, size_t alignment), "_ZdlPv" ALIGNED) { free(block); }
REPLACEABLE(void delete_aligned_array(void *block, size_t alignment), "_ZdaPv" ALIGNED) {
  delete_aligned_object(block, alignment);
}
REPLACEABLE(void delete_sized_aligned_object(void *block, size_t size, size_t alignment), "_ZdlPv" SIZE ALIGNED) {
  delete_aligned_object(block, alignment);
}
REPLACEABLE(void delete_sized_aligned_array(void *block, size_t size, size_t alignment), "_ZdaPv" SIZE ALIGNED) {
  delete_aligned_array(block, alignment);
}

__attribute__((weak)) int __cxa_guard_acquire(char *guard) { return !*guard; }
__attribute__((weak)) void __cxa_guard_release(char *guard) { *guard = 1; }
__attribute__((weak)) void __cxa_pure_virtual(void) { abort(); }
__attribute__((weak)) void __cxa_deleted_virtual(void) { abort(); }

int __cxa_atexit(void (*destructor)(void *), void *object, void *library);

__attribute__((weak)) int __cxa_thread_atexit(void (*destructor)(void *), void *object, void *library) {
  return __cxa_atexit(destructor, object, library);
}
