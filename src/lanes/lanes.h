/* Runs neighbouring iterations of a loop in the lanes of vectors. The loop is a shared one, or any
   within it. Each lane keeps its own order of operations. What must follow the iteration before is
   *ordered*: it waits until the end of the vector's iterations, and then runs lane by lane. */
#pragma once

#include "parallel/sharing.h"

/* How a value differs from lane to lane, among those that are active. */
typedef enum {
  FORM_UNIFORM,
  FORM_LINEAR, /* by an even step; it is kept as the first lane's value */
  FORM_NEAR,   /* mostly by 1, as a clamped subscript does */
  FORM_VARYING,
} Form;

typedef struct {
  Form form;
  bool has_step; /* of a linear value: it is a constant */
  long step;     /* in bytes, for a pointer */
} Shape;

typedef struct {
  Shape shape;
  bool is_set;     /* in the loop; `shape` is then known */
  bool is_counter; /* each iteration advances it by `step` */
  bool is_total;   /* an integer sum, of which each lane has a share */
  bool is_ordered;
  bool is_result; /* the last lane that sets it leaves its value behind */
  long step;
} LaneLocal;

typedef struct {
  bool is_ordered;
  bool diverges;  /* a test that lanes may answer differently, or a jump that only some may take */
  bool blends;    /* an assignment that must spare the inactive lanes */
  int first_wait; /* of a loop or block: lanes may wait at its end from this statement on; or 0 */
} LaneStmt;

typedef struct Liveness Liveness;

/* Two accesses that a test before the shared loop must keep apart, from lane to lane. */
typedef struct {
  const Touch *first, *second;
  bool may_share; /* within one lane */
} LanePair;

/* A gather whose vectors are kept while `loop` runs, as they are needed again. */
typedef struct {
  const Stmt *stmt, *loop;
  const Node *cell;
  int slots; /* 1 if its addresses stay the same */
  int number, room;
} Memo;

enum { MOST_LANES = 16 };

typedef struct {
  Sharing *sharing;
  Body *body;
  const Liveness *liveness, *overall; /* within the loop alone, and in all the work */
  const Stmt *loop;
  LaneLocal *locals;
  LaneStmt *statements;
  GHashTable *ordered; /* Touch: those that may meet another lane's */
  GPtrArray *owned;    /* Local: the arrays and allocations of which each lane has a copy */
  GPtrArray *watched;  /* Group: under speculation, each lane's bytes of these are compared */
  GPtrArray *memos;
  GArray *tested;             /* LanePair */
  const Node *moving, *bound; /* the sides of an inner loop's condition */
  long step;                  /* of `moving` */
  int first_room;             /* one for each that is owned */
  bool has_own_logs;          /* each lane logs for the tail as it goes, also in inner loops */
  int log_room;
  bool is_ragged;  /* a vector need not be full */
  int lane_bytes;  /* of the numbers that fill a register: 4 or 8 */
  int least_bytes; /* of a register with which it pays */
  bool is_refused;
} Lanes;

/* choice.c: gives the Sharing the loops that gain, none of them within another. */
void lanes_choose(Sharing *sharing);

static inline LaneLocal *lane_local(const Lanes *lanes, const Local *local) {
  return &lanes->locals[local->index];
}

static inline LaneStmt *lane_stmt(const Lanes *lanes, const Stmt *stmt) {
  return &lanes->statements[stmt->index];
}

/* liveness.c: whether a Local's value may still be read. */
typedef enum { AT_END, AT_BODY, AT_OTHER } Point;
Liveness *liveness_new(const Sharing *sharing, const Stmt *loop, bool counts_later_reads);
bool is_live_at(const Liveness *liveness, const Stmt *stmt, Point point, const Local *local);

/* ordering.c */
void lanes_find_order(Lanes *lanes);
bool stmt_starts_order(const Lanes *lanes, const Stmt *stmt); /* it is in no other ordered one */
bool stmt_is_logged(const Lanes *lanes, const Stmt *stmt);    /* in each lane's own log */
bool stmt_runs_in_lanes(const Lanes *lanes, const Stmt *stmt);
bool node_is_ordered(const Lanes *lanes, const Stmt *stmt, const Node *node);
GPtrArray *stmt_terms(const Lanes *lanes, const Stmt *stmt); /* Node: what lanes compute for it */

/* memory.c */
typedef enum { APART_SURELY, APART_IF_TESTED, APART_IF_WATCHED, APART_UNKNOWN } Apartness;
void lanes_find_owned(Lanes *lanes);
void lanes_check_memory(Lanes *lanes);
bool owner_is_small(const Local *owner);                       /* enough for the stack */
bool cell_suits_vectors(const Lanes *lanes, const Node *cell); /* by its size */
/* In cells, if a few whole vectors hold those that the lanes load; else 0. */
int cell_short_stride(const Lanes *lanes, const Stmt *stmt, const Node *cell);
const Stmt *allocation_of(const Local *owner);
const Local *cell_owner(const Lanes *lanes, const Node *cell); /* NULL unless each lane has one */
Apartness touches_apart(const Lanes *lanes, const Touch *a, const Touch *b, bool may_share);

/* memos.c */
void lanes_find_memos(Lanes *lanes);
const Memo *memo_of(const Lanes *lanes, const Stmt *stmt, const Node *cell); /* or NULL */

/* shapes.c */
void lanes_find_shapes(Lanes *lanes);
bool type_has_lanes(const Type *type);
Shape node_shape(const Lanes *lanes, const Node *node);
Shape cell_shape(const Lanes *lanes, const Node *cell); /* of its address */
bool stmt_is_masked(const Lanes *lanes, const Stmt *stmt);
/* Whether lanes may be waiting within `outer` while `stmt` runs, and need `local` if it is given.
   Those that have left `outer`, or `stmt` itself, do not count. */
bool lanes_wait(const Lanes *lanes, const Stmt *stmt, const Stmt *outer, const Local *local);
/* Whether lanes may jump out of it; with `only_some`, while others go on. */
bool stmt_is_escaped(const Lanes *lanes, const Stmt *stmt, bool only_some);
/* Whether its expressions are always computed for just the lanes that have entered `loop`. */
bool mask_stays_the_same(const Lanes *lanes, const Stmt *stmt, const Stmt *loop);
bool node_is_uniform(const Lanes *lanes, const Node *node);
bool cell_is_contiguous(const Lanes *lanes, const Node *cell);

/* functions.c: how a call runs in lanes. */
typedef enum {
  CALL_BY_LANE,
  CALL_KERNEL, /* of runtime/lanes_math.h */
  CALL_ROOT,
  CALL_ABSOLUTE,
  CALL_SQUARE,
  CALL_IDENTITY,
} CallKind;

CallKind call_kind(const Lanes *lanes, const Node *call);
const char *call_name(const Node *call); /* without the compiler's prefix */
bool call_is_exact(const Node *call);    /* its kernel is a few instructions */
bool node_is_call(const Node *node, const void *data);
bool call_is_sine(const Node *node);
bool node_varies_in(const Node *node, const void *loop); /* a scalar that the loop sets */
bool node_is_number(const Node *node);                   /* a floating-point literal */
/* The cosine that gcc computes together with this sine, or the reverse; or NULL. */
const Node *call_partner(const Lanes *lanes, const Stmt *stmt, const Node *call);
/* Whether it has one value, and one mask, from the first statement of a list to a later one. */
bool argument_lasts(const Lanes *lanes, const Node *argument, const Stmt *first, const Stmt *last);
void lanes_check_calls(Lanes *lanes);
bool lanes_have_calls(const Lanes *lanes);
bool lanes_have_kernels(const Lanes *lanes); /* for calls that keep a compiler from vectors */
bool lanes_mix_errors(const Lanes *lanes);   /* its calls may leave different values in errno */

/* costs.c, in operations for each iteration of the shared loop */
double scalar_cost(const Sharing *sharing, const Stmt *loop);
double lanes_cost(const Lanes *lanes, int register_bytes);
