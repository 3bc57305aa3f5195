/* Tiles of definite sizes for each group, and what running them is predicted to cost. */
#pragma once

#include "outofcore/group.h"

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
  Tiling tiling;
  Stage stage; /* its windows are in the order of the group's frames */
  Estimate estimate;
  Tiling first_guess;         /* the paper's */
  double first_guess_seconds; /* infinite if it does not fit */
} Sweep;

typedef struct {
  const Problem *problem;
  Platform platform;
  GPtrArray *sweeps;
  Estimate total;
} Itinerary;

/* stages.c. The result belongs to the problem. */
const Itinerary *itinerary_plan(const Problem *problem, const Platform *platform, GError **error);

/* sizes.c: the cheapest tiles that fit; if none does, those that need least memory. */
Sweep *sweep_plan(const Group *group, const Platform *platform);

/* windows.c: fills in the stage from the group and the tiling. */
void sweep_lay_out(Sweep *sweep);
long sweep_heights(const Sweep *sweep, int axis);      /* that the axis has to cover */
int sweep_axis_of(const Sweep *sweep, int coordinate); /* or -1 */

/* cost.c */
Costs costs_default(void);
bool costs_read(Costs *costs, const char *path, GError **error);
void sweep_estimate(Sweep *sweep, const Platform *platform);
void estimate_add(Estimate *total, const Estimate *part);

static inline double estimate_seconds(const Estimate *estimate) {
  return estimate->io_seconds + estimate->communication_seconds + estimate->computation_seconds -
         estimate->overlap_seconds;
}
