// `new`, on malloc. It stands alone, so that firmware that never allocates needs no heap.

#include <malloc.h>

#include "cxx.h"

// `delete` calls it only if something else has it linked.
__attribute__((used)) static void *const needed = free;

static void *or_fail(void *block) {
  if (!block) fail();
  return block;
}

REPLACEABLE(void *new_object(size_t size), "_Znw" SIZE) { return or_fail(malloc(size ? size : 1)); }
REPLACEABLE(void *new_array(size_t size), "_Zna" SIZE) { return new_object(size); }
REPLACEABLE(void *new_aligned_object(size_t size, size_t alignment), "_Znw" SIZE ALIGNED) {
  return or_fail(memalign(alignment, size ? size : 1));
}
REPLACEABLE(void *new_aligned_array(size_t size, size_t alignment), "_Zna" SIZE ALIGNED) {
  return new_aligned_object(size, alignment);
}
