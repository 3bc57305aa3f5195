/* A function with its arguments put in: arrays of known shape, and statements whose domains,
   references and dependences have no parameters. */
#pragma once

#include "../../runtime/ooc_job.h"
#include "model/scop.h"

typedef struct {
  const char *path;
  const char *function; /* NULL for the file's only one with loops */
  char **bindings;      /* NAME=VALUE */
  char **compiler_words;
  const char *compiler; /* NULL for $CC */
  bool may_omit_arrays; /* only a plan is wanted */
  bool may_lack_files;  /* they are on another machine */
} Request;

/* Anything that moves through files: an array, or a scalar that lives from one tile to the next. */
typedef struct {
  const Variable *variable;
  const Array *model;
  int index;
  Layout layout;       /* as the subscripts see it */
  Layout stored;       /* as its input and result have it */
  const char *path;    /* of its input, or NULL */
  const char *initial; /* C for a scalar's first value, or NULL */
  bool has_input, is_written, is_result;
  const Node *addressed_at; /* where a pointer to it is used, so that it must be in memory whole */
  GPtrArray *references;
} DiskArray;

typedef struct Work Work;

typedef struct {
  const Access *access;
  const Work *work;
  DiskArray *array;
  isl_map *cells;                   /* [instance] -> [subscripts] */
  isl_pw_aff *subscripts[MAX_RANK]; /* NULL if they depend on data */
  isl_aff *linear[MAX_RANK];        /* those that have one piece and no division */
} Reference;

/* A statement that runs at least once. */
struct Work {
  const Statement *statement;
  int index;
  isl_set *domain;
  double instances; /* in the box round the domain */
  GPtrArray *references;
};

/* Instances that must keep their order. Those that share a local temporary are linked both ways
   and have no references, which keeps them in one tile. */
typedef struct {
  const Work *source, *sink;
  const Reference *from, *to;
  DependenceKind kind;
  isl_map *pairs;
} Link;

/* A scalar or a table that the loops only read. */
typedef struct {
  const Variable *variable;
  const char *initializer;
} Constant;

typedef struct {
  Arena *arena;
  const Request *request;
  isl_ctx *ctx;
  Source *source;
  const Function *function;
  Scop *scop;
  GHashTable *given;    /* interned name -> its text on the command line */
  isl_set *values;      /* of the Scop's parameters */
  GPtrArray *arrays;    /* DiskArray */
  GPtrArray *constants; /* Constant */
  GPtrArray *locals;    /* Array: the temporaries that never leave a tile */
  GPtrArray *callees;   /* Function, each after those that it calls */
  GHashTable *literals; /* Node -> C for a floating-point macro's value */
  GHashTable *extents;  /* DiskArray -> long[MAX_STEPS] as declared; 0 where unknown */
  GPtrArray *works, *links;
} Problem;

Problem *problem_new(const Request *request, GError **error);
void problem_free(Problem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)

/* Sets `error` to a message with a caret under `node`, and returns false. */
bool problem_refuse(const Problem *problem, const Node *node, GError **error, const char *format,
                    ...) G_GNUC_PRINTF(4, 5);

/* These put in the parameters' values. Arguments are kept; results belong to the problem. */
isl_set *fixed_set(const Problem *problem, isl_set *set);
isl_map *fixed_map(const Problem *problem, isl_map *map);
isl_pw_aff *fixed_function(const Problem *problem, isl_pw_aff *function);
long monomial_value(const Problem *problem, const Monomial *monomial);

typedef struct {
  long low, high; /* both included */
} Interval;

#define EMPTY_INTERVAL ((Interval){G_MAXINT64 / 4, G_MININT64 / 4})

static inline long interval_length(Interval interval) { return interval.high - interval.low + 1; }

static inline Interval interval_hull(Interval a, Interval b) {
  return (Interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

/* The values of a function, which it takes, or of one dimension, on a bounded set. */
Interval values_of(isl_set *set, isl_aff *function);
Interval values_along(isl_set *set, int dimension);

isl_aff *work_iterator(const Work *work, int loop); /* negated if the loop counts down */
DiskArray *problem_array(const Problem *problem, const Variable *variable);

/* Whether a loop only repeats the work inside it: no array is written along it. */
bool loop_is_time(const Problem *problem, const Loop *loop);

/* Whether works from `first` up to `end` may read a cell of the array before they have set it. */
bool reads_old_values(const Problem *problem, const DiskArray *array, int first, int end);

/* function.c: finds the loops, and sorts their variables into arrays, constants and locals. */
bool function_model(Problem *problem, GError **error);
bool is_set_before_loops(const Problem *problem, const Variable *variable);
bool has_own_subscripts(const Access *access); /* it reads `a[..][..]`, one for each dimension */

/* probe.c: fills in `values`, `literals`, `extents` and the initializers. */
bool probe_run(Problem *problem, GError **error);

/* shapes.c: gives an array its layout, and checks its file and references against it. */
bool array_find_shape(Problem *problem, DiskArray *array, GError **error);
