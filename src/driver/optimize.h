/* A C file in, its optimized text out. */
#pragma once

#include "support/diagnostic.h"

typedef struct {
  bool reassociate;      /* floating-point reductions may be reordered */
  char **functions;      /* touch only these; NULL for all */
  char **compiler_flags; /* NULL-terminated; what does not affect parsing is ignored */
} OptimizeOptions;

typedef struct {
  GString *text;    /* the whole output file */
  GString *summary; /* one line a region */
  int regions_changed;
  int regions_threaded;
} Optimized;

Optimized *optimize_file(const char *path, const OptimizeOptions *options, GError **error);
void optimized_free(Optimized *optimized);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Optimized, optimized_free)
