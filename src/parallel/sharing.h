/* How the iterations of a Body are shared among threads. A statement belongs to the head, which
   runs ahead in order; to the work, which runs on threads; or to the tail, which follows in order.

   Most of this is a guess. What makes it safe is tested: before the loop, or chunk by chunk. */
#pragma once

#include "body/evaluation.h"

typedef enum {
  MODE_DIRECT,      /* tests before the loop prove the iterations apart, and there is no tail */
  MODE_ORDERED,     /* likewise, with a head or a tail */
  MODE_SPECULATIVE, /* the work writes only to copies, and each chunk is checked before its commit
                     */
} Mode;

typedef enum {
  USE_PRIVATE,   /* each iteration sets it before it reads it */
  USE_STEADY,    /* the loop only reads it */
  USE_LAST,      /* private, but its last value is kept */
  USE_COUNTER,   /* each iteration advances it by `step` */
  USE_SUM,       /* each chunk has its own, and `op` joins them */
  USE_PARTIAL,   /* a private step on the way to such a sum */
  USE_EXTREME,   /* a least or greatest so far, which `test` updates */
  USE_COMPANION, /* set together with `leader` */
  USE_HEAD,
  USE_TAIL,
} Use;

typedef struct {
  Use use;
  Operator op;
  Quantity *step;
  const Stmt *test;
  const Local *leader;
  bool is_in_work; /* the work computes it, or has it from the head */
} Role;

typedef enum {
  TREAT_READ,
  TREAT_OWNED,   /* each iteration has cells of its own */
  TREAT_SCRATCH, /* each iteration writes what it reads */
  TREAT_BINS,    /* integers that are only added to */
  TREAT_ORDERED, /* only the tail touches it */
  TREAT_FIXED,   /* a cell that a Local stands for */
  TREAT_PRIVATE,
} Treatment;

/* Accesses to one object that are treated, and noted, together. */
typedef struct {
  Object *object;
  Treatment treatment;
  GPtrArray *touches;
  GPtrArray *covers; /* of scratch that can be proved so; else NULL */
  bool is_written, is_proved;
  bool is_late; /* only the tail knows its addresses */
  int number;   /* among `noted`; or -1 */
} Group;

/* One access, and how speculation keeps track of it. */
typedef struct {
  Footprint *footprint;
  Group *group;
  bool is_in_tail;
  bool is_trimmed;   /* by a condition on its subscripts */
  bool is_noted;     /* or, if it is private, checked against its bounds */
  const Stmt *claim; /* the loop before which all its bytes are noted; NULL if each is in turn */
  Quantity *low, *high, *runs; /* there: its bytes, and what is not 0 if it runs at all */
  GPtrArray *terms;            /* LinearTerm: there, the steps from one of its cells to the next */
  int access;                  /* its place among the accesses that are tested before the loop */
} Touch;

/* A value that the work leaves for the tail, before the statement `at`. */
typedef struct {
  Node *value;
  const Stmt *at;
  const char *name;
} Field;

/* Statements of the tail that follow one another, and share one record in the log. */
typedef struct {
  int number;
  GPtrArray *statements, *fields;
  const char *name;
} Event;

typedef struct {
  bool is_in_head, is_in_work, is_in_tail;
  bool is_queued;       /* the work has its value from the head */
  Event *event;         /* of an outermost statement of the tail */
  GHashTable *captured; /* of such a statement: Node -> the Field that stands for it */
  GPtrArray *touches;
  Quantity *trips; /* of a loop that speculates, if the work can compute them just before it */
  double weight;   /* roughly, how often it runs in an iteration */
} Placement;

/* Two accesses, or two groups, that must not meet. */
typedef struct {
  int first, second;
  int how; /* accesses: whether one iteration may touch both; groups: lw_within | lw_across */
} Pair;

/* Quotients and remainders of the counter that together tell the iteration. */
typedef struct {
  GPtrArray *parts; /* Quantity; none if there are no such */
  GPtrArray *zeros; /* Quantity: they do so only if all these are 0 */
} Digits;

/* The accesses to one object that go through so many tables of pointers. */
enum { MOST_ROW_LEVELS = 3 };
typedef struct {
  const Object *object;
  int depth;
  Quantity *levels[MOST_ROW_LEVELS]; /* as struct lw_rows has them */
  Quantity *start;                   /* the cell whose row is made up to lie at `place` */
  long place;
  GPtrArray *footprints;
  bool is_written;
} RowTable;

/* Where lanes save less, the estimate is not trusted. */
static const double SURE_SAVING = 0.75;

/* What src/lanes adds to the code that is written. */
typedef struct LoopWriter LoopWriter;
typedef struct {
  GPtrArray *loops;  /* Lanes */
  int least_bytes;   /* of a register with which any of them runs */
  bool are_the_gain; /* without them, one thread would gain nothing */
  double saving;     /* as a share of the work */
  bool outdo_tiles;  /* they save most of it, and compilers could not do as much */
  int rooms;         /* stretches of each thread's memory that they need */
  void (*before_loop)(LoopWriter *, const Stmt *); /* in the work; it may leave some iterations */
  void (*before_run)(LoopWriter *);
} InLanes;

typedef struct {
  Arena *arena;
  Body *body;
  Evaluation *evaluation;
  const LoopFacts *facts; /* of the loop itself */
  bool is_asserted;       /* by `#pragma loopwright independent` */
  Mode mode;
  Digits digits;
  GPtrArray *row_tables;
  Role *roles;           /* by Local */
  Placement *placements; /* by Stmt */
  GPtrArray *groups, *touches, *events;
  GPtrArray *accesses; /* Touch: those that are tested before the loop */
  GPtrArray *noted;    /* Group: those that speculation notes, or else the scratch */
  GArray *pairs;
  Quantity *length; /* of a chunk */
  GHashTable *samples;
  GHashTable *linear_addresses; /* Quantity -> Linear */
  GPtrArray *inner_sizes;       /* the inputs that tell how far an iteration reaches; or NULL yet */
  long usual_size;              /* that a sample gives to a size */
  GHashTable *inner;            /* a loop -> its own Evaluation */
  bool has_head, has_bail, resumes, undoes;
  bool
      may_trim; /* if a test fails, the first and last iterations are left to the loop as written */
  bool starts_over;                   /* at a tie of zeros, the loop as written runs it all again */
  bool has_trial;                     /* a long job is timed against a few iterations as written */
  bool may_end;                       /* early, by a bail-out */
  double cost, serial_cost, overhead; /* of an iteration */
  bool gains_alone;                   /* on one thread too */
  bool saves_locks;                   /* those of rand, enough to gain */
  const InLanes *lanes;               /* NULL if no loop runs in them */
} Sharing;

/* Obstructs the body if its loop cannot be shared. Whether that pays is another question. */
Sharing *sharing_new(Body *body);
bool sharing_pays(const Sharing *sharing);
long sharing_least_work(const Sharing *sharing);
bool sharing_may_be_large(const Sharing *sharing); /* enough to reach that */

static inline Role *role_of(const Sharing *sharing, const Local *local) {
  return &sharing->roles[local->index];
}
static inline Placement *placement_of(const Sharing *sharing, const Stmt *stmt) {
  return &sharing->placements[stmt->index];
}

/* variables.c */
void sharing_find_roles(Sharing *sharing);
bool node_is_steady(const Sharing *sharing, const Node *node); /* it reads no memory either */
const Node *update_operand(const Stmt *stmt, const Node *total, Operator *op); /* see there */

/* groups.c */
void sharing_find_groups(Sharing *sharing);
Group *touch_group_new(Sharing *sharing, Object *object, Treatment treatment);
void touch_group_add(Group *group, Touch *touch);
/* Whether it takes no even steps with the loop. */
bool footprint_stays_put(const Sharing *sharing, const Footprint *footprint);
bool group_is_copied(const Group *group);    /* under speculation */
bool group_is_scattered(const Group *group); /* rows of others may lie between its own */
bool group_is_shifted(const Sharing *sharing, const Group *group); /* the work has it elsewhere */
long group_store_width(const Group *group);
Touch *touch_of(const Sharing *sharing, const Stmt *stmt, const Node *cell, bool is_write);
bool touches_may_meet(const Sharing *sharing, const Touch *a, const Touch *b);

bool is_made_throughout(const Sharing *sharing, const Reference *reference, const Stmt *loop);

/* slices.c */
void sharing_slice(Sharing *sharing);

/* events.c */
bool node_needs_tail(const Sharing *sharing, const Stmt *stmt, const Node *node);
bool sum_may_fuse(const Sharing *sharing, const Node *sum, const Node *operand);
bool stmt_starts_tail(const Sharing *sharing, const Stmt *stmt); /* it is in no other of the tail */
void sharing_find_events(Sharing *sharing);

/* proofs.c: returns false if no test before the loop would do. */
bool sharing_find_tests(Sharing *sharing);

/* claims.c: for speculation. */
void sharing_find_claims(Sharing *sharing);

/* costs.c, in operations */
double node_cost(const Node *node);
double stmt_cost(const Stmt *stmt); /* without those in it */
/* Roughly; 0 if the text does not tell. */
long known_trips(const Sharing *sharing, const Stmt *loop);
double loop_usual_trips(const Sharing *sharing, const Stmt *loop);
/* Whether its trips can be worked out before the shared loop; if thrifty, from sure loads alone. */
bool loop_is_estimated(const Sharing *sharing, const Stmt *loop, bool is_thrifty);
/* Whether a job that seems too small for threads is worth timing. */
bool sharing_may_be_underrated(const Sharing *sharing);
int sharing_long_depth(const Sharing *sharing,
                       guint64 loops); /* of a nest of those that may be long */
void sharing_weigh_statements(Sharing *sharing);
void sharing_find_costs(Sharing *sharing);

/* digits.c */
Digits sharing_find_digits(const Sharing *sharing);
bool footprint_is_block(const Sharing *sharing,
                        const Footprint *footprint); /* a store by all of them */

/* rows.c: gives footprints made-up addresses, and takes them back for speculation. */
void sharing_lay_out_rows(Sharing *sharing);
void sharing_forget_rows(Sharing *sharing);

/* scans.c */
typedef struct {
  Quantity *cells;
  Quantity *start; /* of those; the scan holds only if its range is one number */
  long stride;     /* 0 if the table cannot be scanned */
  bool is_long;    /* it may have about as many cells as the loop has steps */
  long run;        /* how many neighbours each of those cells starts, if more than itself; or 0 */
} Scan;

Scan load_scan(Sharing *sharing, const Quantity *load);

/* samples.c: what the tests would say of made-up values. */
const char *range_function(QuantityKind kind); /* of runtime/loop_ranges.h, for two operands */
Linear linear_address(const Sharing *sharing, Quantity *address);
void sharing_choose_samples(Sharing *sharing);
long loop_most_trips(const Sharing *sharing, const Stmt *loop); /* that declared arrays allow */
bool sample_is_bounded(Sharing *sharing, Quantity *quantity);
bool sample_may_meet(Sharing *sharing, const Footprint *a, const Footprint *b, bool may_share);
bool sample_lanes_may_meet(Sharing *sharing, const Stmt *loop, const Footprint *a,
                           const Footprint *b, bool may_share);
bool sample_covers(Sharing *sharing, const Cover *cover);
bool sample_is_row(Sharing *sharing, const Footprint *a, const Footprint *b); /* see there */
bool sample_is_near(Sharing *sharing, const Footprint *a, const Footprint *b);
long footprint_object_bytes(const Footprint *footprint); /* 0 if it is not known */

/* An address as lw_describe_access takes it. With no terms, it has no such form. The first is
   for its bytes, and the next ones are the digits. */
enum { MOST_TERMS = 7 };
typedef struct {
  Quantity *parts[2 * MOST_TERMS + 2];
  int terms;
  GPtrArray *wrapped; /* the conversions that must change nothing */
} AccessForm;

AccessForm access_form(const Sharing *sharing, const Footprint *footprint);
int access_term(const Sharing *sharing, const Footprint *footprint, const Stmt *loop); /* or 0 */
