/* A function with its arguments put in: arrays of known shape, and statements whose domains,
   references and dependences have no parameters. */
#pragma once

#include "../../runtime/ooc/job.h"
#include "transform/plan.h"

typedef struct {
  const char *path;
  const char *function; /* NULL for the file's only one with loops */
  char **bindings;      /* NAME=VALUE */
  char **compiler_words;
  const char *compiler; /* NULL for $CC */
  bool may_omit_arrays; /* only a plan is wanted */
  bool may_lack_files;  /* they are on another machine */
  bool expands;         /* temporaries that live through a long loop become arrays on disk */
} Request;

/* Anything that moves through files: an array, or a scalar that lives from one tile to the next. */
typedef struct {
  const char *name; /* of its files */
  const Variable *variable;
  const Array *model;
  int index;
  Layout layout;       /* as the subscripts see it */
  Layout stored;       /* as its input and result have it */
  const char *path;    /* of its input, or NULL */
  const char *initial; /* C for a scalar's first value, or NULL */
  bool has_input, is_written, is_result;
  bool is_left_as_given; /* only other arguments would make it a result */
  bool is_expanded;      /* a temporary, with a dimension for each loop that has its own copies */
  long first_copy[MAX_RANK]; /* those loops' least values */
  const Node *addressed_at;  /* where a pointer to it is used, so that it must be in memory whole */
  GPtrArray *references;
} DiskArray;

typedef struct FixedStatement FixedStatement;

typedef struct {
  const Access *access;
  const FixedStatement *fixed;
  DiskArray *array;
  isl_map *cells;                   /* [instance] -> [subscripts] */
  isl_pw_aff *subscripts[MAX_RANK]; /* NULL if they depend on data */
  isl_aff *linear[MAX_RANK];        /* those that have one piece and no division */
} Reference;

/* A statement that runs at least once. */
struct FixedStatement {
  const Statement *statement;
  int index;
  isl_set *domain;
  double instances; /* in the box round the domain */
  GPtrArray *references;
};

/* Instances that must keep their order. Those that share a local temporary are linked both ways
   and have no references, which keeps them in one tile. */
typedef struct {
  const FixedStatement *source, *sink;
  const Reference *from, *to;
  DependenceKind kind;
  isl_map *pairs;
} FixedDependence;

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
  GPtrArray *statements, *dependences; /* FixedStatement, FixedDependence */
  Scop *as_stored;       /* the Scop at these values, with the dependences of this storage */
  const Plan *optimized; /* what `opt` would do in memory */
  bool can_expand;       /* so that Request.expands would make a difference */
  bool may_fold_calls; /* a compiler that knew the arguments might compute its mathematics itself */
  GString *notes;      /* lines for the user */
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

isl_aff *fixed_iterator(const FixedStatement *fixed,
                        int loop); /* negated if the loop counts down */
DiskArray *problem_array(const Problem *problem,
                         const Variable *variable); /* not an expanded one */
const char *problem_file_name(const Problem *problem, const Variable *variable); /* a new one */
bool problem_is_local(const Problem *problem, const Array *array);

/* Whether a loop only repeats the work inside it: no array is written along it. */
bool loop_is_time(const Problem *problem, const Loop *loop);

/* dependences.c: fills in `dependences` and `as_stored`. */
void problem_find_dependences(Problem *problem);

/* Whether statements from `first` up to `end` may read a cell of the array before they have set it.
 */
bool reads_old_values(const Problem *problem, const DiskArray *array, int first, int end);

/* function.c: finds the loops, and sorts their variables into arrays, constants and locals. */
bool function_model(Problem *problem, GError **error);
const Type *element_of(const Type *type);
bool is_callers_array(const Variable *variable); /* and not a table of constants */
bool has_own_subscripts(const Access *access);   /* it reads `a[..][..]`, one for each dimension */

/* preamble.c */
bool is_call_to(const Node *node, const void *suffix); /* of the library */
bool is_set_before_loops(const Problem *problem, const Variable *variable);
bool is_known_from_source(const Variable *variable); /* to a compiler, whatever the arguments */
bool preamble_check(const Problem *problem, GError **error);
/* Scratch memory of the function's own starts as zeros, and apart from all other. */
bool preamble_check_scratch(const Problem *problem, const Variable *variable, const Node *use,
                            GError **error);

/* arguments.c: reads the bindings, and takes the sizes that they leave out from the files. */
bool problem_read_arguments(Problem *problem, GError **error);

/* A line for each given size that the shape of the array's file contradicts. */
char *size_conflicts_text(const Problem *problem, const DiskArray *array, const Layout *found);

/* What stands between the brackets of a parameter's declarator; "" for a `*` or nothing. */
char **declared_lengths(const Problem *problem, const Variable *variable);

/* Where the variable's name stands in the file; NULL if a macro or a header declares it. */
const char *declared_name(const Problem *problem, const Variable *variable);

/* expansion.c: moves to disk the temporaries that would keep a long loop in one tile. */
void problem_expand_temporaries(Problem *problem);

/* probe.c: fills in `values`, `literals`, `extents` and the initializers. */
bool probe_run(Problem *problem, GError **error);

/* shapes.c: gives an array its layout, and checks its file and references against it. */
bool array_find_shape(Problem *problem, DiskArray *array, GError **error);
Layout layout_of_elements(const Type *element); /* with no dimensions yet */
