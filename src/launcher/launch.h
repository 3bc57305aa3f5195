/* What the files of the launcher share. */
#pragma once

#include "launcher/launcher.h"
#include "launcher/pairs.h"
#include "launcher/record.h"
#include "project/imports.h"

typedef struct {
  LaunchOptions how;
  OptimizeOptions options;
  GPtrArray *compiler; /* its name, after any wrappers */
  CompilerLine *line;
  GPtrArray *flags;    /* those of the line that say how to compile */
  GPtrArray *as_given; /* the whole call */
  GPtrArray *added;    /* the flags of ours that end each call */
  Scratch *scratch;
  GPtrArray *units;
  bool links;
  bool has_run; /* as given, so that its messages are out and its files are written */
} Launch;

/* What becomes of a source. The cache keeps it. */
typedef struct {
  GString *messages; /* the bare compiler's */
  GString *notes;    /* ours */
  char *fusing_at;   /* see Optimized */
  bool is_changed;
  bool lacks_threads; /* for want of -fopenmp */
} Outcome;

/* One C source of the call. */
typedef struct {
  const char *source;
  char *output;               /* the user's, or for a link one of ours */
  Preprocessed *preprocessed; /* NULL if it is compiled as written */
  Preprocessed *extended;     /* the same with imports; or NULL */
  Outline *outline;           /* or NULL */
  Pairs *pairs;               /* or NULL */
  GString *optimized;         /* NULL if nothing changed */
  GPtrArray *siblings;        /* the paths of the other files that were read for it */
  json_t *loops;              /* for its record; or NULL */
  char *left_because;         /* why all of it is compiled as written; or NULL */
  gint64 started;             /* the time before its text was read, in microseconds */
  gint64 output_changed;      /* likewise: when an older output last did; or 0 */
  GThread *helper;            /* it is compiling the original; or NULL */
  bool has_original;          /* `unit_await_original` has had it compiled */
  bool uses_imports, adds_openmp;
  Outcome outcome;
} Unit;

/* unit.c */
Unit *unit_new(const Launch *launch, const char *source);
void unit_free(Unit *unit);
/* Whether its output is new, and none of its files has been edited since they were read. */
bool unit_is_current(const Unit *unit);
void unit_optimize(const Launch *launch, Unit *unit, bool may_import);
/* Forgets its new loops, and says why. */
void unit_leave(const Launch *launch, Unit *unit, const char *reason);
/* Adds its record to a file that was made from it. */
void unit_record(const Launch *launch, const Unit *unit, const char *output);
void note_as_written(const Launch *launch, GString *notes, const char *source, const char *reason);

static inline Preprocessed *unit_text(const Unit *unit) {
  return unit->extended ? unit->extended : unit->preprocessed;
}

/* compile.c. Each is false if the compiler fails. */
bool unit_build(const Launch *launch, Unit *unit);          /* optimizes it, and compiles it */
bool unit_await_original(const Launch *launch, Unit *unit); /* has it compiled as written, once */
/* `has_original` says that its output holds the bare compiler's code already. */
bool unit_compile(const Launch *launch, Unit *unit, bool has_original);
bool launch_link(const Launch *launch, GString *messages);
/* Whether the compiler would colour its messages, were they not captured. */
bool launch_colours_messages(const Launch *launch);

/* symbols.c */
void unit_export(const Launch *launch, const Unit *unit);
/* C that keeps whole the static variables that other files need, and that clang has taken apart in
   the unit's output; or NULL. */
char *unit_keeper(const Launch *launch, const Unit *unit);
/* These keep the imports from adding to what a link must supply: the first by text that goes before
   the unit's, the second in its output. `bare` is the compiler's own object. */
GString *unit_weak_pragmas(const Unit *unit, const Object *bare);
bool unit_weaken(const Unit *unit, const Object *bare, GError **error);

/* reuse.c: compiles the unit, or takes all that results from the cache. */
bool unit_compile_or_reuse(const Launch *launch, Unit *unit);
/* Whether the call reads and writes no files but those that the cache knows of. */
bool launch_is_plain(const Launch *launch);
