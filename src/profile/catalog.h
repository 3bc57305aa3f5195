/* The loops of a profiled program: from cc's records or, lacking those, from the sources. */
#pragma once

#include "profile/symbols.h"

typedef struct SourceLoop SourceLoop;
struct SourceLoop {
  const char *file, *function; /* interned; the second may be NULL */
  unsigned line, column, end_line;
  SourceLoop *parent;   /* in its function. The first loop of a changed region holds the rest */
  GPtrArray *children;  /* SourceLoop */
  const json_t *record; /* its entry in a record, or NULL */
  const json_t *unit;   /* the record of its compilation, or NULL */
  guint index;          /* in the catalog */
  bool is_changed;      /* a changed region starts with it */
  bool is_shared;       /* that region is this loop, whose functions the run-time calls */
  bool is_in_changed_region; /* other than as its first loop */
};

/* The loop round it in the text, or NULL. */
const SourceLoop *source_loop_outer(const SourceLoop *loop);

typedef struct {
  Arena *arena;
  Symbols *symbols;
  GPtrArray *loops;      /* SourceLoop: each after its parent */
  json_t *units;         /* the records */
  GHashTable *modules;   /* those that have been read */
  GHashTable *files;     /* path -> SourceLoop, in the order of the text */
  GHashTable *homes;     /* path -> the record of a unit that has it */
  GPtrArray *lost;       /* the paths of sources that cannot be read */
  bool has_later_record; /* than we can read */
} Catalog;

Catalog *catalog_new(void);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* Must come before any look-up of the module's lines. */
void catalog_add_module(Catalog *catalog, const char *module);

/* The innermost loop that holds a line, or NULL. */
SourceLoop *catalog_find(Catalog *catalog, const CodeLine *line);
