/* Questions about the parts of a labelled Plan: its loops, and its pieces. A piece is a Nest too,
   whose level is the number of loops round it. */
#pragma once

#include "transform/labels.h"

/* How many loops, from this one inwards, hold nothing but each other. */
int band_depth(const Plan *plan, Nest nest);

/* The loop or the piece that starts at `first`, inside `level` loops. */
Nest plan_part(const Plan *plan, guint first, int level);
const char *part_label(const Plan *plan, Nest part);
bool nest_holds(Nest outer, Nest inner);
bool nest_is_innermost(const Plan *plan, Nest nest);

/* A new loop, named and described as its label says: "@12.tile" is over tiles of the loop @12.
   `origin` serves for a label that is not after a line. */
PlanLoop labelled_loop(const Plan *plan, const char *label, const Loop *origin);

bool values_are_equal(isl_aff *a, isl_aff *b);

/* These take `value`. */
void piece_insert_level(Plan *plan, Piece *piece, int level, PlanLoop *loop, isl_aff *value);
void piece_set_value(Plan *plan, Piece *piece, int level, isl_aff *value);

/* { [counters of the loops outside, counter] } */
isl_set *nest_points(const Plan *plan, Nest nest);
isl_multi_aff *piece_counters(const Piece *piece, int first, int count);

/* The distances, at `count` levels from `from.level` on, of the dependences between two parts
   within one iteration of the loops outside. */
isl_set *parts_distances(const Plan *plan, Nest from, Nest to, int count);
