/* What the files of the automatic scheduler share. It builds a Plan from the outside in: it splits
   the statements into clusters, chooses each cluster's next loops, and goes on inside them with the
   dependences that those loops leave open. Groups are never changed, so a choice can be undone. */
#pragma once

#include "tactics/costs.h"
#include "tactics/pipeline.h"
#include "tactics/weights.h"

/* A subspace of the linear functions of a statement's iterators. Row d, if used, starts at d. */
typedef struct {
  long rows[MAX_DEPTH][MAX_DEPTH];
} Subspace;

/* A piece that has only its outer loops so far. */
typedef struct {
  Piece piece;
  Subspace fixed;   /* what those loops determine */
  Subspace bounded; /* and what they confine to a tile */
  bool is_carved;   /* the head, core or tail of a matmul */
  bool is_core;     /* set aside for a register kernel */
  int row, column;
  int simd_weight;
} Part;

/* The pairs of instances of two parts that depend on each other and are not yet ordered. */
typedef struct {
  guint from, to;
  isl_set *pairs;
  const Access *update; /* if they are all associative updates, of this access's array */
  bool passes_temporary;
} Edge;

typedef struct {
  GPtrArray *parts, *edges;
  bool is_threaded;
} Group;

typedef struct {
  Arena *arena;
  Plan *plan;
  const Scop *scop;
  const Target *target;
  Tactics tactics;
} Scheduler;

/* One of the lead part's iterators, and a function of each other part that goes with it. */
typedef struct {
  int iterator;
  const Loop *origin;
  isl_aff **values;
  bool is_forward;  /* no edge goes backwards along it */
  bool is_parallel; /* nor forwards, apart from updates that accumulators can take */
  bool is_skewed;
} Axis;

typedef struct {
  guint lead;
  int count;
  Axis axes[MAX_DEPTH]; /* in the order of the source */
} Axes;

/* The loops to enter next. */
typedef struct {
  int count;
  struct Level {
    PlanLoop loop;
    isl_aff **values;
    const Axis *axis;
    isl_aff **confined; /* for a loop over tiles: what it cuts up */
  } levels[MAX_LEVELS];
} Choice;

enum { UNBOUNDED = 1 << 20 };

#define own(scheduler, type, object) arena_own((scheduler)->arena, type, object)

static inline Part *part_at(const Group *group, guint index) { return group->parts->pdata[index]; }

/* parts.c */
Part *part_new(Scheduler *scheduler, const Part *model, isl_set *domain);
void subspace_add(Subspace *subspace, isl_aff *function);
bool subspace_has(const Subspace *subspace, isl_aff *function);
bool subspace_has_iterator(const Subspace *subspace, int iterator);
bool part_is_free(const Part *part, int iterator);
int part_free_count(const Part *part);
/* UNBOUNDED unless it is a small constant, or was small in a profile. */
long part_extent(const Part *part, int iterator);
bool part_is_tiny(const Part *part, int iterator);
isl_aff *access_subscript(const Access *access, int dimension); /* NULL unless it is affine */
bool part_fixes_cell(const Part *part, const Access *access);

/* groups.c */
Group *group_of_scop(Scheduler *scheduler);
Group *group_subset(Scheduler *scheduler, const Group *group, const bool *is_member);
Group *group_without_updates(Scheduler *scheduler, const Group *group, bool only_fixed);
Group *group_split(Scheduler *scheduler, const Group *group, guint index, const GPtrArray *parts);
Group *group_enter(Scheduler *scheduler, const Group *group, const Choice *choice);
guint group_lead(const Group *group);
int group_free_count(const Group *group);
bool group_has_core(const Group *group);
/* Numbers the strongly connected components in an order in which they can run. */
int group_components(const Group *group, bool keeps_temporaries, int *component);

/* axes.c */
void edge_distances(const Edge *edge, isl_aff *from, isl_aff *to, long *least, long *greatest);
bool edge_has_accumulator(const Group *group, const Edge *edge);
Axes *axes_find(Scheduler *scheduler, const Group *group);
bool axis_skew(Scheduler *scheduler, const Group *group, Axes *axes, int index);
Axis *axis_of_iterator(Axes *axes, int iterator);
isl_aff **values_sum(Scheduler *scheduler, const Group *group, isl_aff **a, isl_aff **b,
                     long times);

/* choice.c */
PlanLoop *choose_points(Choice *choice, const Axis *axis);
PlanLoop *choose_tiles(Scheduler *scheduler, const Group *group, Choice *choice, const Axis *axis,
                       int size);
void choose_wavefront(Scheduler *scheduler, const Group *group, Choice *choice, const Axis *axes[2],
                      const int sizes[2]);

/* ordering.c. A choice of no levels means that none is legal. */
Choice *choose_loops(Scheduler *scheduler, const Group *group);

/* costs.c */
int moving_iterator(const Part *part, isl_aff *value);
double inner_cost(const Group *group, const Axes *axes, const Axis *axis);
bool is_recurrence(const Group *group, const Axes *axes, const Axis *axis);
/* What it adds to an instance's cycles that the innermost loop runs along a sum. A negative figure
   holds only if that loop is unrolled. */
double sum_cycles(const Part *part, int iterator);
/* Whether a strip of the rows could run in vectors, step by step. */
bool suits_transposition(const Group *group, const Axis *rows, const Axis *steps);
bool suits_vectors(const Group *group, const Axis *axis);
Stride longest_stride(const Group *group, const Axis *axis);
bool has_temporaries(const Group *group);
bool has_temporary_arrays(const Group *group);

/* wavefronts.c */
bool choose_time_tiles(Scheduler *scheduler, const Group *group, Axes *axes, Choice *choice);
bool choose_rows_in_lanes(Scheduler *scheduler, const Group *group, Axes *axes, Choice *choice);
bool choose_skewed_rows(Scheduler *scheduler, const Group *group, Axes *axes, Choice *choice);

/* blocking.c */
bool has_matmul(const Scheduler *scheduler, const Group *group);
bool schedule_blocked(Scheduler *scheduler, const Group *group);
bool schedule_kernel(Scheduler *scheduler, const Group *group);

/* splitting.c */
Group *split_at_pivot(Scheduler *scheduler, const Group *group);
/* A part for each value of a short loop between long ones, as over colours; NULL if there is none.
 */
Group *split_into_phases(Scheduler *scheduler, const Group *group);

/* clusters.c */
typedef struct {
  const Group *group;
  Choice *choice; /* NULL until it is needed */
} Cluster;

GPtrArray *clusters_of(Scheduler *scheduler, const Group *group);
Choice *cluster_choice(Scheduler *scheduler, Cluster *cluster);

/* scheduler.c. Appends the group's pieces to the Plan; on failure, nothing. */
bool schedule_group(Scheduler *scheduler, const Group *group);

/* unshaped.c. Replaces those of the Plan's nests that are as written, and keeps the others. */
bool schedule_unshaped(Scheduler *scheduler, const Plan *start, const Group *all);
bool nest_is_shaped(const Plan *plan, Nest nest);
bool plan_is_shaped(const Plan *plan);

/* jamming.c. Returns whether it has jammed any. */
bool jam_loops(Plan *plan);
