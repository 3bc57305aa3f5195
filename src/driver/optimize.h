/* A C file in, its optimized text out. */
#pragma once

#include "frontend/source.h"
#include "tactics/pipeline.h"

typedef struct {
  bool reassociate;      /* floating-point reductions may be reordered */
  char **functions;      /* touch only these; NULL for all */
  char **compiler_flags; /* NULL-terminated; what does not affect parsing is ignored */
  const char *compiler;  /* its command, if one was named */
  GPtrArray *scripts;    /* Script: they alone say what is done; NULL for the default pipeline */
  bool optimizes_rest;   /* regions that no script names get the default pipeline */
  bool records_script;
  const char *dump_after;  /* a tactic, after which the loops are listed; or NULL */
  bool only_lists;         /* lists the loops after the scripts, and generates nothing */
  const char *choices_for; /* with only_lists: the loop whose legal steps are listed instead */
  GPtrArray *models;       /* with only_lists: takes the Scop of each region; or NULL */
  bool only_inspects;      /* --strategy inspect */
  Strategy strategy;
  int step_tile; /* for STRATEGY_FREE: the size of its tiles, or 0 for none */
} OptimizeOptions;

typedef struct {
  GString *text;      /* the whole output file */
  GString *summary;   /* one line a region */
  GString *script;    /* with records_script: the steps that give the same text again */
  GString *listing;   /* with dump_after or only_lists */
  GPtrArray *regions; /* Region, whose nodes last as long as the Source; may be NULL */
  GPtrArray *patches; /* those of `regions` */
  char **inputs;      /* the files that were read; may be NULL */
  char *fusing_at;    /* "file:line:column" of the first region that wants -ffp-contract=off */
  GString *skipped;   /* a line for each included file with loops; may be NULL */
  int regions_changed;
  int regions_threaded;
} Optimized;

Tactics optimize_tactics(const Source *source, const OptimizeOptions *options);

Source *optimize_read(const char *path, const OptimizeOptions *options, GError **error);
Optimized *optimize_file(const char *path, const OptimizeOptions *options, GError **error);
Optimized *optimize_source(const Source *source, const OptimizeOptions *options, GError **error);
/* The last step for a `text` that is kept as source, which `optimize_file` takes. It may run the
   compiler, and make the text and its `loop_lines` again from the `patches`. */
void optimize_secure(const Source *source, const OptimizeOptions *options, const GPtrArray *patches,
                     GString **text, guint *loop_lines);
void optimized_free(Optimized *optimized);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Optimized, optimized_free)
