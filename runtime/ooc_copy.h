/* The run-time's one hot loop: elements between a file's order and a buffer's. */
#pragma once

#include <string.h>

static inline void copy_each(char *to, long to_stride, const char *from, long from_stride,
                             long count, long bytes) {
  for (long i = 0; i < count; i++)
    memcpy(to + i * to_stride, from + i * from_stride, bytes);
}

__attribute__((noinline)) static void copy_elements(char *to, long to_stride, const char *from,
                                                    long from_stride, long count, long bytes) {
  if (to_stride == from_stride)
    memcpy(to, from, count * bytes);
  else if (bytes == 8) /* a constant size makes each copy one instruction */
    copy_each(to, to_stride, from, from_stride, count, 8);
  else if (bytes == 4)
    copy_each(to, to_stride, from, from_stride, count, 4);
  else
    copy_each(to, to_stride, from, from_stride, count, bytes);
}
