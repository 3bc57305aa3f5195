/* From a verified Plan to the C that replaces its region. */
#pragma once

#include "transform/plan.h"

/* A replacement for the bytes of the source from `start` up to `end`. */
typedef struct {
  guint start, end;
  GString *text;
  bool fears_fusing; /* its new loops may need -ffp-contract=off to run */
} Patch;

void patch_free(Patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patch, patch_free)

/* One block: the tests, the new loops and, for when a test fails, the original. `description` goes
   in its opening comment. NULL, with a static `reason`, if it cannot be generated. */
Patch *region_patch(const Plan *plan, const char *description, const char **reason);

/* The source's text with these patches, which are in order, and the macros that they need. */
GString *source_patched(const Source *source, const GPtrArray *patches);
