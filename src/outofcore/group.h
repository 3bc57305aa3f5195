/* A group is consecutive statements that make their passes over the disk together. Each instance
   has a position in the group's coordinates; a cut is a family of parallel planes that no
   dependence crosses backwards; a footprint says how an array's cells move with the cuts. None of
   this depends on the sizes of the tiles. */
#pragma once

#include "outofcore/problem.h"

typedef enum {
  TIMING_NONE,
  TIMING_STEPWISE, /* coordinate 0 is time, and each pass makes one step */
  TIMING_SKEWED,   /* a pass makes several steps, in which the tiles slide backwards */
} Timing;

/* An instance's height is normal . position + its statement's shift + time_skew * (the steps made
   so far in this pass). A tile holds a range of heights. */
typedef struct {
  bool exists;
  long normal[MAX_DEPTH], time_skew;
  long *shifts;     /* by statement of the group */
  Interval heights; /* in a pass's first step, and wide enough to cover the written arrays */
  long reach;       /* of the longest chain vector: thinner tiles would have distant neighbours */
} Cut;

/* One dimension of a footprint. If it follows a cut, x[d] + skew . x - multiple * height lies in
   `residual` for every cell x that an instance touches. */
typedef struct {
  int coordinate; /* of that cut, or -1 */
  long multiple, skew[MAX_RANK];
  Interval residual;
  Interval held; /* x[d]: all of a written array, and what is read of another */
  Interval span; /* x[d] + skew . x over those */
} Side;

typedef struct {
  const DiskArray *array;
  GPtrArray *references;
  bool is_written, is_overwritten;
  bool follows_writer, precedes_writer; /* a statement before or after the group writes it */
  Side sides[MAX_RANK];
} Footprint;

/* c = a - b, for a statement X(Ai + a) = ... Y(Ai + b) ... */
typedef struct {
  const Reference *write, *read;
  long vector[MAX_RANK];
} Chain;

/* The shortest distance r of a dependence between references with one matrix A, and c = A r. */
typedef struct {
  const FixedDependence *dependence;
  long distance[MAX_DEPTH], chain[MAX_RANK];
  bool is_effective; /* a flow within one time step: a column of U = A D */
} Reuse;

typedef struct {
  const Problem *problem;
  int first, end; /* of the problem's statements */
  Timing timing;
  const FixedStatement *leader; /* its loops name the coordinates */
  int depth;
  isl_aff *(*positions)[MAX_DEPTH];
  Cut cuts[MAX_DEPTH];
  const FixedDependence *blocker; /* a dependence that forbids some cut, or NULL */
  GPtrArray *footprints, *chains;
} Group;

#define for_each_in_group(fixed, group)                                                            \
  for_each (FixedStatement, fixed, (group)->problem->statements)                                   \
    if (group_has(group, fixed))

static inline bool group_has(const Group *group, const FixedStatement *fixed) {
  return fixed->index >= group->first && fixed->index < group->end;
}

static inline isl_aff *group_position(const Group *group, const FixedStatement *fixed,
                                      int coordinate) {
  return group->positions[fixed->index - group->first][coordinate];
}

/* The first coordinate that is not time. */
static inline int group_first_spatial(const Group *group) { return group->timing != TIMING_NONE; }

/* `time` is the range of the shared outer loop, unless the timing is none. */
Group *group_new(const Problem *problem, int first, int end, Timing timing, Interval time);

/* Without the time skew. */
isl_aff *group_height(const Group *group, const FixedStatement *fixed, int coordinate);

/* How far a subscript moves for one step of a coordinate; 0 if it does not follow it. */
long subscript_slope(const Group *group, const Reference *reference, int d, int coordinate);

/* footprints.c */
void group_find_footprints(Group *group);
const Footprint *group_footprint_of(const Group *group, const Reference *reference);
const Footprint *
group_main_footprint(const Group *group); /* the largest that is written; may be NULL */

/* chains.c */
void group_find_chains(Group *group);
GPtrArray *group_reuses(const Group *group);
