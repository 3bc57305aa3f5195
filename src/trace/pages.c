#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for mremap */
#include "trace/pages.h"

#include <sys/mman.h>

void *pages_grow(void *start, gsize *bytes, gsize needed) {
  if (needed <= *bytes)
    return start;
  gsize size = (gsize)1 << g_bit_storage(needed);
  start = *bytes ? mremap(start, *bytes, size, MREMAP_MAYMOVE)
                 : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    g_error("out of memory: %zu bytes were refused", size);
  madvise(start, size, MADV_HUGEPAGE);
  *bytes = size;
  return start;
}

void pages_free(void *start, gsize bytes) {
  if (bytes)
    munmap(start, bytes);
}
