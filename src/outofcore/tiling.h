/* Tiles of definite sizes for each group, and what running them is predicted to cost. */
#pragma once

#include "outofcore/group.h"
#include "transform/plan.h"

/* The paper's C_f, 1 / t_f, C_m, 1 / t_m and t_w, each for one rank. */
typedef struct {
  double call_seconds, disk_bytes_per_second;
  double message_seconds, network_bytes_per_second;
  double iteration_seconds;
  double storage_bytes_per_second; /* for all ranks together */
} Costs;

typedef struct {
  Costs costs;
  long memory; /* of each rank */
  int ranks;
  bool uses_mpi;
  bool *turns_working_files; /* by array: they have the other order than its input and result */
} Platform;

/* Seconds are those of the busiest rank; traffic is that of all. */
typedef struct {
  Traffic traffic;
  double io_seconds, communication_seconds, computation_seconds, overlap_seconds;
  double memory_bytes, spill_bytes;
} Estimate;

typedef struct {
  int axis_count;            /* with axis 0, which counts the passes */
  int coordinates[MAX_AXES]; /* that each axis cuts; -1 for none */
  long sizes[MAX_AXES];      /* time steps in a pass, then heights in a tile */
  bool saves_buffers;        /* windows that rest along the innermost axis have one buffer */
} Tiling;

typedef struct {
  const Group *group;
  bool has_kernel; /* the optimizer runs it as a matrix product, which packs its operands */
  Tiling tiling;
  Stage stage;       /* its windows are in the order of the group's footprints */
  GPtrArray *pieces; /* of the job's order, one for each of the group's statements */
  Estimate estimate;
  Tiling first_guess;         /* the paper's */
  double first_guess_seconds; /* infinite if it does not fit */
} TiledGroup;

typedef struct {
  const Problem *problem;
  Platform platform;
  GPtrArray *stages;
  const Plan *order;
  Estimate total;
} JobPlan;

/* stages.c. The result belongs to the problem. */
const JobPlan *job_plan_new(const Problem *problem, const Platform *platform, GError **error);

/* The bytes of the inputs, which are best read once. */
double job_needed_bytes(const JobPlan *job);
bool job_reads_too_much(const JobPlan *job);

/* order.c: fills in `order` and each stage's pieces. Call it within a budget. */
bool job_verify_order(JobPlan *job);

/* sizes.c: the cheapest tiles that fit; if none does, those that need least memory. */
TiledGroup *group_tile(const Group *group, const Platform *platform);

/* windows.c: fills in the stage from the group and the tiling. */
void tiled_lay_out(TiledGroup *tiled);
long tiled_heights(const TiledGroup *tiled, int axis);      /* that the axis has to cover */
int tiled_axis_of(const TiledGroup *tiled, int coordinate); /* or -1 */

/* cost.c */
Costs costs_default(void);
bool costs_read(Costs *costs, const char *path, GError **error);
void tiled_estimate(TiledGroup *tiled, const Platform *platform);
void estimate_add(Estimate *total, const Estimate *part);

static inline double estimate_seconds(const Estimate *estimate) {
  return estimate->io_seconds + estimate->communication_seconds + estimate->computation_seconds -
         estimate->overlap_seconds;
}
