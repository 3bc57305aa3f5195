/* What kind each loop is as written, and why, in a C programmer's words. A Verdict holds no isl
   object, and lives as long as its Source. */
#pragma once

#include "model/scop.h"

typedef enum { LOOP_PARALLEL, LOOP_REDUCTION, LOOP_SEQUENTIAL, LOOP_UNKNOWN } LoopKind;

/* A piece of the source that a reason speaks of. */
typedef struct {
  Node node; /* a copy without its relatives: for source_message and source_locate */
  const char *text;
  const char *role; /* "written", "read", ... */
} Mention;

/* How many iterations of one loop lie between the two ends of a dependence. */
typedef struct {
  const char *loop;
  long least, greatest; /* G_MININT64 and G_MAXINT64 when there is no bound */
} Distance;

/* A dependence between different iterations of the loop. */
typedef struct {
  DependenceKind kind;
  bool is_reduction;
  bool depends_on_data; /* a subscript does, so the two accesses may never meet */
  const char *array;    /* that both are in, as the user spells it */
  Mention source, sink;
  int distance_count;
  Distance distances[MAX_DEPTH]; /* this loop's first, then those inside it */
} Carried;

/* How far an access moves from one iteration to the next. */
typedef struct {
  const char *access;
  const char *stride; /* "0", "1", "n", "1 row", "uneven", "unknown" */
} AccessStride;

enum { MAX_CARRIED = 8 };

typedef struct {
  Arena *arena;
  const Node *loop;
  const char *iterator; /* NULL if none is known */
  int depth;            /* of the loops round it in its function */
  LoopKind kind;
  const char *reason;
  const Mention *obstacle; /* what stopped the analysis, or NULL */
  GPtrArray *carried;      /* Carried: at most MAX_CARRIED, the reason's own first */
  GPtrArray *privates;     /* names of the temporaries that each iteration has to itself */
  GPtrArray *strides;      /* AccessStride, of the statements directly in the loop */
  GPtrArray *assumptions;  /* sentences; given on the outermost loop that was modelled with it */
  GPtrArray *advice;       /* sentences */
} Verdict;

/* A Verdict for each loop at or under `node`, in the order of the text. The array owns them. */
GPtrArray *verdicts_find(isl_ctx *ctx, const Source *source, const Node *node);

/* The dependence that keeps the first of its sequential loops in order, in words that last as long
   as the Scop; NULL if all are parallel. */
const char *scop_hindrance(const Scop *scop);

/* Whether the two ends may lie in different iterations of the loop as written. */
bool loop_carries(const Scop *scop, const Loop *loop, const Dependence *dependence);

const char *loop_kind_name(LoopKind kind);
