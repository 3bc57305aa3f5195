/* Finds what would get a refused loop optimized, by making changes and optimizing again. */
#pragma once

#include "driver/optimize.h"
#include "project/imports.h"
#include "support/json.h"

typedef struct {
  const Source *source; /* the file as its author wrote it; NULL to try only flags */
  const char *path;     /* of the loop's file, as the diff should name it */
  const char *function;
  unsigned line;
  const GArray *inner_lines; /* unsigned: of inner loops that would do too, outermost first */
  const OptimizeOptions *options;
  const Invocation *invocation; /* to judge as `cc` does; NULL for `opt` */
  bool is_hot;                  /* by a profile */
} RemedyRequest;

/* NULL if nothing helps. Otherwise the "advice"; the "edit" as a diff and as "changes" (see
   edits.h), or null; and the "line" of the loop that is then optimized. Each trial lowers
   `trials_left`. */
json_t *remedy_find(const RemedyRequest *request, int *trials_left);
