#include "copy.h"

#include <string.h>

static inline void copy_each(char *to, long to_stride, const char *from, long from_stride,
                             long count, long bytes) {
  for (long i = 0; i < count; i++)
    memcpy(to + i * to_stride, from + i * from_stride, bytes);
}

void copy_elements(char *to, long to_stride, const char *from, long from_stride, long count,
                   long bytes) {
  if (to_stride == from_stride)
    memcpy(to, from, count * bytes);
  else if (bytes == 8) /* a constant size makes each copy one instruction */
    copy_each(to, to_stride, from, from_stride, count, 8);
  else if (bytes == 4)
    copy_each(to, to_stride, from, from_stride, count, 4);
  else
    copy_each(to, to_stride, from, from_stride, count, bytes);
}

static inline void swap_each(char *elements, long count, long bytes) {
  for (char *element = elements; element < elements + count * bytes; element += bytes)
    for (long i = 0; i < bytes / 2; i++) {
      char first = element[i];
      element[i] = element[bytes - 1 - i];
      element[bytes - 1 - i] = first;
    }
}

__attribute__((noinline)) void swap_elements(char *elements, long count, long bytes) {
  if (bytes == 8)
    swap_each(elements, count, 8);
  else if (bytes == 4)
    swap_each(elements, count, 4);
  else
    swap_each(elements, count, bytes);
}
