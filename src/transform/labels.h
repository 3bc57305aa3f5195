/* What scripts call the parts of a Plan. A loop is `@12` after its line, and keeps that label
   wherever steps take it; one that a step creates is `@12.tile` or `@12.2`. A statement is `S14`.
   The second of either on a line is `@12b` or `S14b`. All labels are interned. */
#pragma once

#include "transform/plan.h"

/* Labels the loops that have none yet. */
void plan_label(Plan *plan);
Plan *plan_labelled_copy(const Plan *plan);

/* "@12.tile" for "@12" and "tile", or "@12.tile2" if that is taken; "@12.2" for no role. */
const char *label_derive(const Plan *plan, const char *label, const char *role);

const char *loop_label(const PlanLoop *loop);
const char *source_loop_label(const Scop *scop, const Loop *loop);
const char *statement_label(const Scop *scop, const Statement *statement);

static inline PlanLoop *nest_loop(const Plan *plan, Nest nest) {
  return plan_piece(plan, nest.first)->loops[nest.level];
}
const char *nest_label(const Plan *plan, Nest nest);

/* Nest: every loop, in the order of the text. */
GArray *plan_nests(const Plan *plan);

/* `nest` may be NULL. */
bool plan_find_loop(const Plan *plan, const char *label, Nest *nest);

/* Adds the label of each loop and statement. */
void plan_list_labels(const Plan *plan, GPtrArray *labels);

/* The one of `labels` that was most likely meant: by its line, then by its spelling. */
const char *label_nearest(const char *typed, const GPtrArray *labels);
