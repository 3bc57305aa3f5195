/* Files kept under the hash of all that went into them. Any number of processes may share them, and
   be killed at any time. The least recently used go when the cache outgrows its limit. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool cache_is_on(void);

/* `key` is hexadecimal. NULL if there is no whole entry. */
GBytes *cache_get(const char *key);

/* A failure only means that the entry is missing later. */
void cache_put(const char *key, GBytes *contents);
