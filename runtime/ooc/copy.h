/* The run-time's hot loops: elements between a file's order and a buffer's. */
#pragma once

__attribute__((noinline)) void copy_elements(char *to, long to_stride, const char *from,
                                             long from_stride, long count, long bytes);

/* Reverses the bytes of each element. */
void swap_elements(char *elements, long count, long bytes);
