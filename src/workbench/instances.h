/* The instances of some pieces at fixed sizes, listed in the order of the Plan's loops. */
#pragma once

#include "workbench/sizes.h"

typedef struct {
  const Access *access;
  GPtrArray *subscripts; /* Linear; NULL if the cell is not known */
} Touch;

typedef struct {
  guint index; /* in the Plan */
  const Piece *piece;
  const Linear *counters[MAX_LEVELS];
  GPtrArray *touches; /* Touch, the reads first */
} Evaluator;

typedef struct {
  const Evaluator *of;
  double iterators[MAX_DEPTH];
  double counters[MAX_LEVELS];
} Instance;

/* Of each source loop, `count` iterations after the first `skipped`. */
typedef struct {
  int skipped, count;
  bool cuts_only_fixed; /* leaves whole the loops whose length a size decides */
} IterationWindow;

bool window_cuts(IterationWindow window, const Statement *statement, int iterator);

/* An array of Instance that lives no longer than `sizes`. Fails if there are more than `limit`. */
GArray *instances_list(const Plan *plan, Nest pieces, const Sizes *sizes, IterationWindow window,
                       guint limit, GError **error);

/* The subscripts from the `first` on, as in "[2][3]". The cell must be known. */
char *touch_cell_text(const Touch *touch, const Instance *instance, guint first);
