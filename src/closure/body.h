/* Some neighbouring pieces of a Plan, seen as a relation, and the means to put them in a new order.
   The functions here run under the caller's budget. What they return belongs to the Plan. */
#pragma once

#include "closure/closure.h"
#include "transform/parts.h"

enum { MAX_BODY_PIECES = 64, UNBOUNDED_WIDTH = 1 << 20 };

typedef struct {
  Plan *plan;
  Nest range;        /* its level is the number of loops that stay round the pieces */
  GPtrArray *pieces; /* as they were at first */
  isl_union_set *instances;
  isl_union_map *dependences; /* within one iteration of the loops outside */
  isl_set *typical;           /* large parameters: those for which choices are made */
} Body;

#define body_own(body, type, object) arena_own((body)->plan->arena, type, object)

/* Statements are named by their labels, "S14", and further pieces of one "S14_2". */
Body body_new(Plan *plan, Nest range);
const char *body_piece_name(const Body *body, guint index);
isl_set *body_piece_instances(const Body *body, guint index);

/* A part of a set on which a function is one formula. Its spaces have no names. */
typedef struct {
  isl_set *domain;
  isl_multi_aff *value;
} Cut;

/* The convex Cuts of `function` on `set`; NULL if there are too many. With `only_typical`, formulas
   for small parameters give way to the others: the result is only a guess there. */
GPtrArray *body_cuts(const Body *body, isl_union_map *function, isl_set *set, bool only_typical);

/* A copy of the piece with only those instances. Takes `part`. NULL if none is left. */
Piece *body_piece_part(const Body *body, const Piece *piece, isl_set *part);

/* Copies of the pieces that share the loops from `level` inwards only with each other. */
GPtrArray *body_detached(const Body *body, const GPtrArray *pieces, int level);

/* How many values `value` takes in a piece within one iteration of its first `level` loops, at
   most UNBOUNDED_WIDTH. */
long body_width(const Body *body, const Piece *piece, int level, isl_aff *value);

/* Gives pieces that lie far apart in a loop a loop each, since one would have to cross the gap in
   every slice. NULL if they cannot be put in order. */
GPtrArray *body_without_gaps(const Body *body, const GPtrArray *pieces);

/* Puts the pieces in the place of those that the Body has now, if that is legal. */
bool body_replace(Body *body, const GPtrArray *pieces);
void body_restore(Body *body);

/* Marks the innermost loops that carry nothing as vector loops. */
void body_add_vectors(const Body *body);
