#ifndef UTIL_H
#define UTIL_H

#include <stddef.h>

void die(const char *message);
void *xcalloc(size_t count, size_t size);

#define NEW(type, count) ((type *)xcalloc((count), sizeof(type)))

#endif
