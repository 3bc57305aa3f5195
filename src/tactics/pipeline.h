/* The automatic optimizer: from a Scop to a verified Plan. */
#pragma once

#include "tactics/costs.h"
#include "tactics/strategy.h"
#include "transform/plan.h"

typedef enum {
  TACTIC_FUSE = 1 << 0,       /* put loops together that use the same arrays */
  TACTIC_KERNEL = 1 << 1,     /* run matmuls in register kernels */
  TACTIC_WAVEFRONT = 1 << 2,  /* skew and tile loops that all carry dependences */
  TACTIC_SPLIT = 1 << 3,      /* set apart the row or column that the others depend on */
  TACTIC_TILE = 1 << 4,       /* tile transposing loops */
  TACTIC_THREAD = 1 << 5,     /* share loops among threads */
  TACTIC_VECTORIZE = 1 << 6,  /* mark innermost loops as vector loops */
  TACTIC_JAM = 1 << 7,        /* unroll and jam */
  TACTIC_ACCUMULATE = 1 << 8, /* reorder associative updates, where that is allowed */
  TACTICS_ALL = (1 << 9) - 1,
} Tactic;

typedef struct {
  unsigned enabled; /* Tactic */
  bool reassociates;
  int tile_percent;  /* scales every tile; 0 means 100 */
  Strategy strategy; /* read by the driver; plan_automatic is STRATEGY_AUTO */
  int step_tile;     /* for STRATEGY_FREE: the size of its tiles, or 0 for none */
} Tactics;

/* A stage of the default pipeline. It gives a new, verified Plan, or NULL if it changes nothing. */
typedef struct {
  const char *name; /* as a tactic of scripts */
  Plan *(*run)(const Plan *start, Tactics tactics);
} PipelineStage;

/* Ends with a NULL name. */
extern const PipelineStage default_pipeline[];

/* Runs it on the loops as written. Never NULL. */
Plan *plan_automatic(const Scop *scop, Tactics tactics);

/* Whether the Plan does anything that the C compiler would not do with the loops as written. */
bool plan_has_gain(const Plan *plan);

/* Whether it does more than threads and vectors would: it tiles, jams or reorders loops. */
bool plan_improves_locality(const Plan *plan);

/* False unless what the user has shared among threads still is, and gains locality too. */
bool plan_outdoes_openmp(const Plan *plan);

/* "tiled i, j; threads on i; vectorized j". */
char *plan_description(const Plan *plan);
