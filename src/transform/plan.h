/* The Plan: an order in which to run a Scop's instances. It is a list of pieces in the order of
   the generated text. Neighbouring pieces that name the same loop at a level share it, so the list
   is also a tree. A finished Plan is not changed: a step changes a copy, and verifies it.

   Once the order is settled, plan_with_storage gives each temporary its Buffer. */
#pragma once

#include "model/scop.h"

enum { MAX_LEVELS = 2 * MAX_DEPTH + 4 };

/* What a loop counts, when it is there for slices or for a free schedule. */
typedef enum {
  COUNTS_ITERATIONS,
  COUNTS_SLICES,
  COUNTS_BLOCKS,
  COUNTS_LANE_GROUPS,
  COUNTS_STEPS,
  LOOP_ROLES
} LoopRole;

typedef struct {
  const char *name;   /* what its counter is called */
  const char *labels; /* what scripts call it, "@12 @15" once fused; NULL until plan_label */
  const Loop *origin; /* the source loop that it mainly stands for, or NULL */
  int tile;           /* it counts tiles of this size; else 0 */
  int jam;            /* so many iterations run together through the loops inside; else 0 */
  bool is_wavefront;  /* it counts diagonals of the loops inside */
  bool is_threaded;   /* directly nested threaded loops share out their iterations together */
  bool is_vector;
  bool is_unrolled; /* short, and unrolled whole */
  bool is_kernel;   /* rows of a register kernel; columns and then the sum's loops are inside */
  bool is_followed; /* threads follow its chains or trees: see chains.h */
  LoopRole role;
} PlanLoop;

PlanLoop loop_of_role(LoopRole role, bool is_threaded);

/* Some instances of a statement. At each level, an instance runs when the loop's counter, which
   goes up by one, equals `values[level]`. */
typedef struct {
  const Statement *statement;
  isl_set *domain;
  int depth;
  PlanLoop *loops[MAX_LEVELS];
  isl_aff *values[MAX_LEVELS];
} Piece;

/* Where a script wants an array that carries no value into or out of the region. */
typedef struct {
  const Array *array;
  const char *loop; /* the label of the loop in whose body it is declared; NULL for the deepest */
  bool is_expanded; /* or else outside all loops */
} StorageRequest;

typedef enum { WEIGHT_FUSION, WEIGHT_EXECUTION, WEIGHT_SIMD } WeightKind;

/* Advice to the tactics. A fusion score has two statements. */
typedef struct {
  WeightKind kind;
  const Statement *statement, *other;
  int value;
} Weight;

typedef struct {
  Arena *arena; /* owns the pieces, the loops and their isl objects */
  const Scop *scop;
  GPtrArray *pieces;
  bool reassociates;        /* floating-point updates count as associative */
  bool reorders_updates;    /* associative updates of one cell may run in any order */
  GArray *storage_requests; /* StorageRequest; a later one overrides an earlier one */
  GPtrArray *buffers;       /* Buffer (storage.h); NULL until they are laid out, and in a copy */
  GArray *weights;          /* Weight; a later one overrides an earlier one */
} Plan;

/* One loop of a Plan: the pieces from `first` up to `end`, at a level. */
typedef struct {
  guint first, end;
  int level;
} Nest;

Plan *plan_new(const Scop *scop, bool reassociates); /* with no pieces */
Plan *plan_as_written(const Scop *scop, bool reassociates);
Plan *plan_copy(const Plan *plan);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

PlanLoop *plan_loop_new(Plan *plan, PlanLoop model);
Piece *plan_piece_new(Plan *plan, const Piece *model); /* not yet in the list */

/* Adds an innermost level, and takes `value`. */
void piece_enter(Plan *plan, Piece *piece, PlanLoop *loop, isl_aff *value);

/* Appends the pieces, which share their first `depth` levels, in the order of the source. */
void plan_append_as_written(Plan *plan, GPtrArray *pieces);

static inline Piece *plan_piece(const Plan *plan, guint index) {
  return plan->pieces->pdata[index];
}

/* The loop that holds this piece at this level. */
Nest plan_nest(const Plan *plan, guint piece, int level);
bool plan_has_kernel(const Plan *plan);
int pieces_common_depth(const Piece *a, const Piece *b);

/* Whether the tiles of this level and the next cut one loop, slanted in opposite ways. */
bool counts_diamonds(const Piece *piece, int level);

/* The statement's iterator, negated if it counts down. */
isl_aff *statement_iterator(const Statement *statement, int iterator);

/* { [counters] } of the piece's instances; and [counters] -> [instance], NULL if that is not one.
 */
isl_set *piece_points(const Piece *piece);
isl_pw_multi_aff *piece_instance(const Piece *piece);

/* On the wrapped space of `pairs`: the sink's value minus the source's. Arguments are kept. */
isl_aff *pairs_distance(isl_set *pairs, isl_aff *source, isl_aff *sink);

/* The wrapped pairs of a dependence that lie between two pieces. */
isl_set *pairs_between(const Dependence *dependence, const Piece *source, const Piece *sink);

/* All the dependences from one piece to another within one iteration of their first loops. */
isl_map *pieces_pairs(const Plan *plan, const Piece *source, const Piece *sink, int levels);

/* Whether the dependence only orders updates that the Plan takes to be associative. */
bool plan_may_reorder(const Plan *plan, const Dependence *dependence);

/* The weight that was set last, or else 0 for a fusion score and 1 for the others. */
int plan_weight(const Plan *plan, WeightKind kind, const Statement *statement,
                const Statement *other);

/* The loops and pieces as an indented listing. */
char *plan_listing(const Plan *plan);
