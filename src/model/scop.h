/* The Scop: a region's statements, domains, accesses, assumptions and dependences. It is built once
   and never changed. Its isl objects share one list of parameters, and their tuples have no names:
   a statement's instances are points [i, j, ...] in the space of its own loops. */
#pragma once

#include "frontend/openmp.h"
#include "support/affine_text.h"

enum { MAX_DEPTH = 12, MAX_FACTORS = 4, MAX_TERMS = 6, MAX_STEPS = 8, MAX_STATEMENTS = 200 };

/* A multiplier that is fixed while the region runs, such as a row length. */
typedef struct {
  isl_pw_aff *value; /* of the parameters */
  int serial;
} Factor;

typedef struct {
  int count;
  const Factor *factors[MAX_FACTORS]; /* by serial */
} Monomial;

/* A sum of monomials, each times an affine function: `i * n + j` is {n} i + {} j. */
typedef struct {
  int count;
  struct Term {
    Monomial monomial;
    isl_pw_aff *coefficient;
  } terms[MAX_TERMS];
} Polynomial;

/* Where a family of addresses starts: an object, or a pointer that the region does not change. */
typedef struct Root {
  const char *text;  /* C for it in the generated code */
  const char *label; /* as the user spells it */
  const Type *type;
  Variable *variable;       /* NULL if it is a member or was loaded */
  const struct Root *whole; /* for a member: what it is part of */
  bool is_pointer;
  int serial;
} Root;

typedef struct {
  const char *member;      /* a field, or else a subscript: */
  const Polynomial *index; /* NULL when it depends on data */
  const Type *container;   /* the array or pointer that is subscripted */
  long limit;              /* an index that depends on data may be known to be from 0 to this */
} Step;

/* An lvalue, as steps from a root. A subscripted pointer after the first step is a row table. */
typedef struct {
  const Root *root;
  const Type *type;
  int step_count;
  Step steps[MAX_STEPS];
} Place;

/* What is known of an expression: an integer, the place that a pointer names, or neither. */
typedef struct {
  const Polynomial *number;
  const Place *place;
} Value;

typedef struct {
  int step; /* the subscript that it comes from; a flat one gives several dimensions */
  Monomial stride;
  long multiple;          /* of the stride */
  isl_pw_aff *low, *high; /* of the parameters; NULL when unknown */
} Dimension;

typedef struct Loop Loop;

/* The cells that one root reaches by one sequence of steps. A scalar has no dimensions. */
typedef struct {
  const char *name;
  const char *key;     /* interned; the same for the same root and steps */
  const Place *shape;  /* the first access's place: ignore its subscripts */
  GPtrArray *accesses; /* Access */
  GPtrArray *dimensions;
  const char *early_read; /* a load that the prologue or a subscript takes to be unchanging */
  bool is_written;
  bool is_stored;    /* so far, if only in a dry run */
  bool is_addressed; /* some access cannot be redirected to other storage */
  /* A temporary has a copy of its own for each iteration of its first `private_depth` loops, whose
     iterators lead its dimensions. Code generation gives it no more storage than its schedule
     needs. */
  bool is_temporary;
  int private_depth;
  bool is_scratch; /* not a temporary, but no value in it enters or leaves the region */
} Array;

typedef enum {
  UPDATE_NONE,
  UPDATE_SUM,
  UPDATE_PRODUCT,
  UPDATE_AND,
  UPDATE_OR,
  UPDATE_XOR,
  UPDATE_MIN,
  UPDATE_MAX,
  /* Maxima of absolute values, by `>` or by fmax. No zeros tie, so any order gives the same bits.
   */
  UPDATE_NORM,
  UPDATE_LIBRARY_NORM,
} Update;

typedef struct Statement Statement;

typedef struct {
  Statement *statement; /* NULL in a loop header or condition */
  const Node *node;     /* in a called function: the call */
  Array *array;
  const Place *place;
  isl_set *domain;         /* the statement's loops, then those inside it */
  isl_map *relation;       /* [instance] -> [cell] */
  isl_multi_pw_aff *index; /* the same, where it is a function; else NULL */
  Update update;           /* when it is the accumulator of an associative update */
  bool is_write;
  bool is_certain;  /* made by every instance in the relation */
  bool is_internal; /* reads a scalar that the same instance has just set */
  bool is_bound;    /* printed from `place` and not as it was written */
} Access;

/* How a node of a statement is printed: as a value or, if `access` is set, as the place in it. */
typedef struct {
  Value value;
  Access *access;
  const Node *replacement; /* or else as this expression, whose nodes are bound too */
} Binding;

/* A variable from outside that a statement assigns and nothing after it reads. */
typedef struct {
  const Variable *variable;
  Value initial;
} LocalCopy;

/* What is known of one call to a function of the user's that is printed inline. */
typedef struct {
  GHashTable *places;  /* Node -> Place */
  GHashTable *callees; /* Node -> Callee, for the calls in it */
} Callee;

struct Loop {
  const Node *node;
  const char *name;
  int depth;        /* 0 for the outermost */
  int direction;    /* 1, or -1 when its dimension counts down */
  bool is_named;    /* after a variable of the source */
  bool is_iterator; /* its dimension is that variable, and not a count of iterations */
};

struct Statement {
  int index; /* in the order of the text */
  const Node *node;
  int depth;
  const Loop *loops[MAX_DEPTH];
  isl_set *domain;
  GPtrArray *accesses;
  GHashTable *bindings;    /* Node -> Binding */
  GPtrArray *local_copies; /* LocalCopy */
  Callee own;              /* has only `callees` */
  bool has_own_objects;    /* it or a function that it calls declares more than scalars */
  bool is_box;             /* has control flow of its own that depends on data */
  bool is_copy_back;       /* not in the source: stores a temporary's last value */
  bool is_shared;          /* among threads, by the user's own `omp for` */
  bool has_calls;
  ErrnoValues errors;     /* what its calls may leave, other than: */
  GPtrArray *plain_roots; /* Node: the square roots in its own text that every instance takes */
  bool fails_in_order; /* the region's calls may leave either errno, so the last to fail counts */
  long frame_bytes;    /* of the variables that it and the functions that it calls declare */
  int inner_depth;     /* of the loops in a box or in the functions called */
};

typedef enum { DEPENDENCE_FLOW, DEPENDENCE_ANTI, DEPENDENCE_OUTPUT } DependenceKind;

/* All pairs of instances of two accesses that touch one cell, the source first. */
typedef struct {
  const Access *source, *sink;
  DependenceKind kind;
  isl_map *pairs;
  bool is_reduction; /* both are the same associative update */
} Dependence;

/* One line of the prologue: it defines a name, or tests what the lines after it rely on. */
typedef struct {
  const char *name; /* NULL for a test */
  const char *type;
  const char *text;
  const char *label;    /* of a definition, as the user spells it */
  bool is_of_parameter; /* it defines one, or limits its size */
} Preliminary;

/* What the region leaves in an integer or pointer variable that is read later. */
typedef struct {
  const Variable *variable;
  Value value;
  isl_set *condition;
} FinalValue;

/* The bytes that the region may touch through one root, or through each row of a table. */
typedef struct {
  const char *label;
  bool is_written;
  bool is_parameter;       /* that `restrict` would set apart */
  bool may_hide_rows;      /* a table's: a store in it may replace what leads to another's rows */
  const char *start, *end; /* C expressions of type unsigned long */
  int table_depth;         /* how many counters select a row */
  struct {
    const char *name, *first, *last;
  } counters[MAX_STEPS];
} Span;

/* Two spans that must be shown apart at run time. A table is paired with itself too. */
typedef struct {
  const Span *first, *second;
} OverlapTest;

typedef struct {
  Arena *arena;
  isl_ctx *ctx;
  const Source *source;
  const Node *first, *last; /* consecutive statements */
  GPtrArray *loops;
  GPtrArray *statements;
  GPtrArray *arrays;
  GPtrArray *dependences;
  isl_set *context;     /* the parameter values that pass the prologue */
  isl_set *known_sizes; /* the values of named constants in this build */
  Pins pins;
  bool may_tie;             /* an fmin or fmax may get +0 and -0: see body/zeros.c */
  bool may_fold_products;   /* of values that the compiler may know only in the loops as written */
  bool mixes_strides;       /* its nests share an array under a test that seldom holds */
  ErrnoValues errors;       /* what any of its calls may leave */
  GPtrArray *prologue;      /* Preliminary */
  GPtrArray *overlap_tests; /* OverlapTest */
  GPtrArray *final_values;  /* FinalValue */
  GHashTable *names;        /* those made up so far */
} Scop;

/* Where a statement stands among the user's OpenMP constructs. */
typedef enum { OPENMP_OUTSIDE, OPENMP_TEAM, OPENMP_SHARED_LOOP, OPENMP_UNMODELLED } OpenmpPlace;

/* Whether a global's name means a private copy in the construct, unlike in any function. */
bool openmp_hides_globals(const OpenmpConstruct *construct, const Node *statement);
/* The place inside the construct that stands before a statement, which is itself at `place`. */
OpenmpPlace openmp_place_inside(const Source *source, const Node *statement, OpenmpPlace place);

/* A loop's body, without the braces round a single statement. */
const Node *loop_nested_in(const Node *loop);

/* Why something cannot be modelled. */
typedef struct {
  const Node *node;
  char *reason;
  const char *advice;   /* or NULL */
  bool depends_on_data; /* so that a trace would tell more */
} Obstacle;

void obstacle_clear(Obstacle *obstacle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Obstacle, obstacle_clear)

/* Models the statements from `first` to `last`; or returns NULL and says why. */
Scop *scop_build(isl_ctx *ctx, const Source *source, const Node *first, const Node *last,
                 Obstacle *obstacle);
void scop_free(Scop *scop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scop, scop_free)

/* A name like `base` that neither the source nor `taken` has; it is added to `taken`. */
const char *fresh_name(const Source *source, GHashTable *taken, const char *base);

int statements_common_depth(const Statement *a, const Statement *b);

/* [instance of a] -> [instance of b], for b running after a in the source. */
isl_map *statements_order(const Statement *a, const Statement *b);

/* The dependences among accesses of one variable, if its temporaries stay in its own storage. */
GPtrArray *scop_dependences_in_place(const Scop *scop, const GPtrArray *accesses);

/* Notes which nodes of a statement are the accumulator of an associative update: Node -> Update. */
void note_updates(const Node *node, GHashTable *updates);

/* The one write of a plain assignment; NULL for any other statement. */
const Access *statement_target(const Statement *statement);
const Node *statement_norm_call(const Statement *statement); /* `fmax` in an UPDATE_LIBRARY_NORM */
const Binding *statement_binding(const Statement *statement, const Node *node);

/* Roughly how many operations one instance performs, if the loops in it are so long. */
enum { UNSEEN_ITERATIONS = 16, MOST_UNSEEN_LOOPS = 3 };
int statement_cost(const Statement *statement);

/* The step, if any, that subscripts a pointer loaded from a table: the last of them. */
int place_row_step(const Place *place);

/* How far an access moves when one iterator grows by one. */
typedef enum { STRIDE_NONE, STRIDE_UNIT, STRIDE_SHORT, STRIDE_LONG } Stride;
Stride access_stride(const Access *access, int iterator);

/* Whether the two accesses name the same cell in every instance of one statement. */
bool accesses_coincide(const Access *a, const Access *b);

/* Whether two parts of a statement have one value. Their spelling does not tell: a forwarded part
   may have been written where a pointer or a counter had another value. */
bool values_coincide(const Statement *statement, const Node *a, const Node *b);

bool monomial_equal(const Monomial *a, const Monomial *b);

/* "n * m"; "1" for no factors. */
char *monomial_text(const Scop *scop, const Monomial *monomial);
