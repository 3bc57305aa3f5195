/* The loop IR, which lies between a Plan and its text. Lowering makes it and chooses nothing; each
   pass keeps its meaning; and only the printer gives names. All pieces are placed in one space of
   counters, as deep as the deepest of them. */
#pragma once

#include "transform/chains.h"
#include "transform/storage.h"

/* A variable of ours. It has a name only while the printer has it in scope. */
typedef struct {
  const char *name;
} Symbol;

/* A variable that stands in for the memory that a node names. */
typedef struct Alias {
  const Node *node;
  const Symbol *symbol;
  const struct Alias *next;
} Alias;

/* A piece as it is emitted: one of its jammed or unrolled copies, or a part of its range. */
typedef struct {
  const Piece *piece;
  guint index; /* of the piece */
  int depth;   /* of the loops that are not unrolled */
  isl_set *points;
  isl_multi_aff *counters; /* [emitted counters] -> [the Plan's counters] */
  isl_multi_aff *instance; /* [emitted counters] -> [instance] */
  int copies[MAX_LEVELS];  /* which jammed copy it is, at each level */
  const Alias *aliases;
  isl_set *guard; /* in a run: what its loops have not established, or NULL */
} Item;

static inline Item *item_at(const GPtrArray *items, guint index) { return items->pdata[index]; }

/* A position in the code. */
typedef struct {
  isl_set *known; /* what the loops and tests round it have established; convex */
  int level;
  bool is_threaded;
} Scope;

/* A loop's range. Each side is a union of convex sets. */
typedef struct {
  int level;
  GPtrArray *lower, *upper; /* isl_basic_set */
  isl_set *inside;          /* convex; holds for each value in the range */
} Range;

/* A cell that is kept in a variable. */
typedef struct {
  Symbol symbol;
  const Item *item; /* as it was before the alias */
  const Access *access;
  guint first, last; /* the items of a run that use it */
  bool is_written;
  bool needs_load;
  const Item *feeder; /* if the cell moves with its loop: what writes the next iteration's, */
  const Access *feed; /* and how */
} Register;

typedef enum {
  IR_BUFFERS,   /* declares those that `items` need at this level */
  IR_RUN,       /* `items`, each under its guard, with `registers` */
  IR_IF,        /* `condition`, `body`, `otherwise` */
  IR_LOOP,      /* `body` over `range`, with `registers` round it */
  IR_REDUCTION, /* `body` updates `registers`, which are then combined with their cells */
  IR_TEAM,      /* threads share the loop that is its `body` */
  IR_CHAINS,    /* threads run `body` along `chains`; for small jobs, `otherwise` runs */
  IR_KERNEL,    /* a register kernel for its one item */
} IrKind;

typedef enum {
  VECTOR_NONE,
  VECTOR_SIMPLE,
  VECTOR_GCC_ONLY, /* clang's pragma would be wrong for it, or slow */
} VectorKind;

typedef struct Transposition Transposition; /* see transposition.c */
typedef struct Fetch Fetch;                 /* see prefetching.c */

typedef enum { DEAL_STATIC, DEAL_SMALL_BLOCKS, DEAL_DYNAMIC, DEAL_GUIDED } Dealing;

typedef struct Ir {
  IrKind kind;
  Scope scope;      /* just before it */
  GPtrArray *items; /* all that it runs */
  GPtrArray *body, *otherwise;
  GPtrArray *registers;
  GPtrArray *reductions; /* Register: those that a vector loop or a team carries */
  isl_set *condition;

  Range range;
  int step;
  bool is_innermost;
  bool is_remainder;     /* it starts at the counter of the jammed loop round it */
  const struct Ir *team; /* that shares out its iterations; or NULL */
  VectorKind vector;
  bool is_chunked;    /* see vectors.c */
  GPtrArray *windows; /* see windows.c */
  GPtrArray *fetches;
  Transposition *transposition; /* of a loop of steps, and of the vector loops in it */

  int collapsed; /* how many nested loops a team shares out together */
  Dealing dealing;
  bool has_serial_version;

  const Chains *chains;
  Scope sized; /* where the chains hold */
} Ir;
