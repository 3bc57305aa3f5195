/* The iteration space dependence graph of one execution of a nest. Its nodes are iterations,
   numbered in the order in which they ran, which is the lexicographic order of their points.
   Regular stretches of points and of edges are stored once, as progressions. */
#pragma once

#include "support/diagnostic.h"

#include <jansson.h>

enum { TRACE_MAX_DEPTH = 15, TRACE_MAX_AXES = 2 * TRACE_MAX_DEPTH };
enum { TRACE_MAX_ITERATIONS = 250000000 };
#define TRACE_MAX_COORDINATE ((gint64)1 << 50)

typedef enum { EDGE_FLOW, EDGE_ANTI, EDGE_OUTPUT, EDGE_KINDS } EdgeKind;

/* All names in a trace are interned. */
typedef struct {
  const char *name; /* of its counter */
  int line;
  int parent;    /* -1 for the outermost */
  int direction; /* -1 if its coordinate is minus its counter, otherwise 1 */
  /* Set by trace_new: */
  int depth, axis;
  int part; /* its position among the loops of its parent */
  bool is_innermost;
} TraceLoop;

/* Each depth has an axis for its counters. Where loops stand side by side, an axis for their
   position comes before it. */
typedef struct {
  const char *name;
  int line;
  bool is_part;
} TraceAxis;

/* Consecutive iterations whose points advance by `step` along the axis of `loop`. */
typedef struct {
  guint32 first, count;
  gint64 step;
  gint64 loop;
} TraceRow;

/* Consecutive iterations with the same pattern of incoming edges. */
typedef struct {
  guint32 first, count;
  guint32 first_edge, edge_count;
} TraceRun;

/* Iteration n of a run depends on iteration `source + n * stride`. */
typedef struct {
  guint32 source, stride; /* modulo 2^32 */
  guint16 array;
  guint8 kind;
  guint8 depth; /* the fewest loops round either of its two accesses */
} TraceEdge;

typedef struct Analysis Analysis;

typedef struct {
  json_t *about; /* where it came from; copied into reports */
  GArray *loops; /* TraceLoop, in the order of the text */
  int axis_count;
  TraceAxis axes[TRACE_MAX_AXES];
  GPtrArray *arrays; /* names */
  guint32 count;     /* of iterations */
  GArray *rows;
  GArray *origins;      /* gint64: the first point of each row */
  GArray *runs, *edges; /* empty if the edges were dropped as they were analysed */
  Analysis *analysis;   /* what was found while it was recorded, or NULL */
} Trace;

/* `loops` is a tree in preorder, at most TRACE_MAX_DEPTH deep. */
Trace *trace_new(const GArray *loops);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* The number of the array with this name, which is added if it is new. */
guint16 trace_array(Trace *trace, const char *name);
gsize trace_bytes(const Trace *trace);

/* Adds an iteration of `loop`. False unless `point` comes after the last one. */
bool trace_add_iteration(Trace *trace, int loop, const gint64 *point);

/* Gives the last iteration its incoming edges. Call it once after each trace_add_iteration. */
void trace_add_edges(Trace *trace, const TraceEdge *edges, guint count);

/* Drops the anti and output edges of an array, as if each write made a new copy. */
bool trace_privatize(Trace *trace, const char *name, GError **error);

static inline TraceLoop *trace_loop(const Trace *trace, gint64 index) {
  return &g_array_index(trace->loops, TraceLoop, index);
}

static inline TraceRow *trace_row(const Trace *trace, guint index) {
  return &g_array_index(trace->rows, TraceRow, index);
}

static inline guint32 row_end(const TraceRow *row) { return row->first + row->count; }

static inline const gint64 *trace_origin(const Trace *trace, guint row) {
  return &g_array_index(trace->origins, gint64, (gsize)row * trace->axis_count);
}

static inline TraceRun *trace_run(const Trace *trace, guint index) {
  return &g_array_index(trace->runs, TraceRun, index);
}

static inline TraceEdge *trace_edge(const Trace *trace, guint index) {
  return &g_array_index(trace->edges, TraceEdge, index);
}

bool edge_same_label(const TraceEdge *a, const TraceEdge *b);
void trace_row_point(const Trace *trace, guint index, guint32 iteration, gint64 *point);
void trace_point(const Trace *trace, guint32 iteration, gint64 *point);
const TraceRun *trace_run_of(const Trace *trace, guint32 iteration);

/* One edge between two iterations. */
typedef struct {
  guint32 source, sink;
  const TraceEdge *label; /* NULL stands for no edge */
} Arrow;
