/* Objects that are freed together. */
#include "support/arena.h"

typedef struct {
  void *object;
  GDestroyNotify release;
} Kept;

struct Arena {
  GArray *kept;
};

Arena *arena_new(void) {
  Arena *arena = g_new(Arena, 1);
  arena->kept = g_array_new(FALSE, FALSE, sizeof(Kept));
  return arena;
}

void arena_free(Arena *arena) {
  for (guint i = arena->kept->len; i-- > 0;) {
    Kept *kept = &g_array_index(arena->kept, Kept, i);
    kept->release(kept->object);
  }
  g_array_unref(arena->kept);
  g_free(arena);
}

void *arena_keep(Arena *arena, void *object, GDestroyNotify release) {
  Kept kept = {object, release};
  if (object)
    g_array_append_val(arena->kept, kept);
  return object;
}

GPtrArray *arena_list(Arena *arena) {
  return arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GHashTable *arena_table(Arena *arena) {
  return arena_keep(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
}

const char *arena_printf(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return arena_keep(arena, text, g_free);
}
