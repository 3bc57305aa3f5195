/* g_intern_string drops its old table whenever it grows, which would hide real leaks from ASan. */
#include "support/intern.h"

#include <glib.h>

const char *intern(const char *text) {
  static GMutex lock;
  static GStringChunk *names;
  if (!text)
    return NULL;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!names)
    names = g_string_chunk_new(4096);
  return g_string_chunk_insert_const(names, text);
}
