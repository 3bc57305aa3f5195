/* Where a Plan keeps the arrays that carry no value into or out of the region. */
#pragma once

#include "transform/plan.h"

enum { MAX_SIDES = MAX_DEPTH + 2 * MAX_STEPS };

/* A dimension of the array that needs more than one cell. */
typedef struct {
  int dimension;
  isl_pw_aff *start;  /* of the counters outside the Buffer */
  isl_pw_aff *length; /* of the parameters */
} BufferSide;

typedef enum {
  HOME_STACK,
  HOME_THREAD,
  HOME_SHARED
} BufferHome; /* the last two in scratch memory */

typedef struct {
  const Array *array;
  Nest users; /* the pieces that it serves, at the number of loops that they share */
  int level;  /* it lives for one iteration of so many loops */
  int side_count;
  BufferSide sides[MAX_SIDES]; /* the one that is contiguous last */
  int copies;                  /* one for each jammed iteration of the loops outside */
  BufferHome home;
} Buffer;

/* A copy that has its buffers, verified; NULL if the budget does not allow that. */
Plan *plan_with_storage(const Plan *order);

/* The one that a piece uses for the array; NULL if that stays where it is. */
const Buffer *plan_buffer(const Plan *plan, const Array *array, guint piece);

/* Inside how many loops, at most, the array's storage is declared; -1 if it stays where it is. */
int plan_storage_depth(const Plan *plan, const Array *array);

/* Asks to contract each scratch array whose values all die within one iteration. False if none. */
bool plan_contract_scratch(Plan *plan);

/* The pieces from the array's first user to its last, at the number of loops that they share. */
Nest array_users(const Plan *plan, const Array *array);

/* Whether some cell is used both by these pieces and by later ones. */
bool passes_cells_on(const Plan *plan, const Array *array, Nest users);

/* [the first `level` counters] -> [cell] */
isl_map *cells_by_iteration(const Plan *plan, const Array *array, Nest users, int level);

/* Whether each cell is used by one iteration of the first `level` loops. */
bool array_is_private(const Plan *plan, const Array *array, Nest users, int level);
