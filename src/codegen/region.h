/* From a verified Plan to the C that replaces its region. */
#pragma once

#include "codegen/patch.h"
#include "transform/plan.h"

/* One block: the tests, the new loops and, for when a test fails, the original. `description` goes
   in its opening comment. NULL, with a static `reason`, if it cannot be generated. */
Patch *region_patch(const Plan *plan, const char *description, const char **reason);

/* For a profiler: #line puts the Plan's nth loop at line `first` + n of `file`, and whatever is
   outside all loops in `other_file`. */
typedef struct {
  const char *file, *other_file;
  guint first;
} LoopLines;

Patch *region_patch_with_lines(const Plan *plan, const char *description, const LoopLines *lines,
                               const char **reason);

/* The names of the passes over the loop IR, in order, and then NULL. */
extern const char *const loop_passes[];

/* The loops as they stand after one of them, as C. */
char *region_listing(const Plan *plan, const char *pass);
