/* A zeroed array that grows in huge pages, which spare random accesses most of their waits. */
#pragma once

#include <glib.h>

/* `*bytes` is the size of `start`, and 0 for none. Returns where it now lies. */
void *pages_grow(void *start, gsize *bytes, gsize needed);
void pages_free(void *start, gsize bytes);
