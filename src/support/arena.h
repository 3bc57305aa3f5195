/* Objects that are freed together. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Takes `object`, to be released with the arena, and returns it. */
void *arena_keep(Arena *arena, void *object, GDestroyNotify release);

#define arena_make(arena, type) ((type *)arena_keep(arena, g_new0(type, 1), g_free))
#define arena_own(arena, type, object)                                                             \
  ((type *)arena_keep(arena, object, (GDestroyNotify)type##_release))

GPtrArray *arena_list(Arena *arena);
GHashTable *arena_table(Arena *arena); /* keyed by pointer */
const char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs the next statement with `item` bound to each element of a GPtrArray of `type *`. */
#define for_each(type, item, list)                                                                 \
  for (guint item##_index = 0, item##_go = 1; item##_go && item##_index < (list)->len;             \
       item##_index++)                                                                             \
    for (type *item = (item##_go = 0, (list)->pdata[item##_index]); !item##_go; item##_go = 1)
