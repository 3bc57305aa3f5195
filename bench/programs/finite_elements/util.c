#include "util.h"
#include <stdio.h>
#include <stdlib.h>

void die(const char *message) {
  fprintf(stderr, "finite_elements: %s\n", message);
  exit(1);
}

void *xcalloc(size_t count, size_t size) {
  void *block = calloc(count, size);
  if (!block)
    die("out of memory");
  return block;
}
