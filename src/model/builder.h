/* What the files that build a Scop share.

   The builder executes the region symbolically. Integer and pointer variables are followed as
   values, so that counters, offset pointers and moving pointers vanish into subscripts. While it
   runs, each loop's dimension is an isl parameter, and all isl objects belong to the Scop's arena.

   Where that fails it widens its abstraction and starts again: a variable is kept in memory, or a
   statement becomes a box, whose inner control flow is only summarised. */
#pragma once

#include "model/scop.h"

enum { MAX_INNER_DEPTH = 2 * MAX_DEPTH, SMALLEST_STRIDE = 16 };

typedef struct {
  GHashTable *in_memory; /* Variable */
  GHashTable *irregular; /* Variable: it does not advance by a fixed step */
  GHashTable *boxes;     /* Node -> why */
  GHashTable *wrapping;  /* Node: a loop in a box whose condition may wrap round */
  GHashTable *changing;  /* interned key of an array that the region writes */
  GHashTable *aperiodic; /* holds the region's first node if it has too many divisors to follow */
} Widenings;

/* What a followed variable holds, by the parameter values and iterations that reach this point. */
typedef struct {
  Value value;
  isl_set *known;  /* here it holds `value`, or in a box something that depends on data */
  isl_set *lost;   /* here nothing is known; elsewhere it is as the region found it, or: */
  bool is_carried; /* elsewhere it is as the last iteration left it */
} VariableState;

typedef struct {
  isl_set *may_hold, *may_fail;
  bool is_exact;
} Truth;

/* A value that must not wrap round in its type. */
typedef struct {
  const Polynomial *number;
  const Type *type;
  isl_set *domain;
} RangeCheck;

typedef struct {
  Scop *scop;
  Arena *arena;
  isl_ctx *ctx;
  Widenings *widenings;
  bool must_restart;
  Obstacle *obstacle;

  isl_set *universe, *nothing;
  isl_set *tested;         /* what the prologue has established so far */
  isl_set *type_ranges;    /* what the parameters' types guarantee */
  isl_set *usual_products; /* each is larger than its factors; only to judge assumptions by */
  GHashTable *parameters;  /* interned text -> isl_pw_aff */
  GHashTable *unloaded;    /* those texts that are a plain variable or constant */
  GPtrArray *factors;
  GHashTable *divisors; /* the constants that counters are divided by */
  GHashTable *roots;    /* Variable or interned text -> Root */
  GHashTable *arrays;   /* interned key -> Array */

  GHashTable *assigned; /* Variable: assigned or declared in the region */
  GHashTable *states;   /* Variable -> VariableState */
  GHashTable *scopes;   /* Variable of the region's own -> the block or loop that declares it */
  GHashTable *declared_depths; /* Variable of the region's own -> depth + 1 */

  isl_id *iterators[MAX_INNER_DEPTH];
  const Loop *loops[MAX_DEPTH];
  isl_set *running[MAX_INNER_DEPTH]; /* each loop's iterations; NULL while its condition is read */
  int depth;                         /* of all loops */
  isl_set *domain;                   /* the iterations that reach this point */
  bool is_conditional;               /* they are not all of the innermost loop's */
  int branches;                      /* enclosing conditions */
  bool is_uncertain;                 /* whether this point is reached depends on data */
  bool is_dry_run;                   /* only the variables' values are wanted */
  OpenmpPlace openmp;
  GPtrArray *deferred; /* RangeCheck, while a loop's condition is read */

  Statement *statement;       /* NULL in a header or condition */
  GHashTable *private;        /* Variable: lives inside the statement */
  GHashTable *copied;         /* Variable: has a LocalCopy */
  GHashTable *written_so_far; /* Array: scalars that the statement has surely set */
  GHashTable *updates;        /* Node -> Update */
  const Node *call;           /* the outermost call being looked into */
  GPtrArray *calls;           /* Node: it, and those within it that lead here */
  Callee *callee;             /* the innermost of them, if it is printed inline */
  int calls_entered;
  GPtrArray *touches;          /* Touch */
  guint first_touch;           /* of the innermost call */
  bool has_early_loads;        /* the prologue reads memory that a pointer may lead to */
  bool may_be_stale;           /* and an earlier store may overlap it */
  GHashTable *entered_structs; /* Root: pointers to structs that it loads from */
  GPtrArray *delayed_loads;    /* Array: its loads that any store of the region may precede */
  bool header_has_effects;
  bool statement_writes_in_calls;
} Builder;

#define keep_set(builder, set) arena_own((builder)->arena, isl_set, set)
#define keep_function(builder, function) arena_own((builder)->arena, isl_pw_aff, function)

/* build.c */
void obstruct(Builder *builder, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool is_obstructed(const Builder *builder);
void widen(Builder *builder, GHashTable *widened, const void *subject);
void widen_to_box(Builder *builder, const Node *node, const char *why);
bool outlives_region(const Builder *builder, const Variable *variable);
void add_final_value(Builder *builder, Variable *variable, Value value, isl_set *where);
const char *text_of(Builder *builder, const Node *node);

/* assumptions.c */
isl_set *both(Builder *builder, isl_set *a, isl_set *b);
isl_set *either(Builder *builder, isl_set *a, isl_set *b);
isl_set *without(Builder *builder, isl_set *a, isl_set *b);
bool is_impossible(Builder *builder, isl_set *set); /* given the assumptions */
isl_set *without_iterators(Builder *builder, isl_set *set);
isl_set *without_iterators_from(Builder *builder, isl_set *set, int depth);
enum { ORDINARY_SIZE = 4096 };                     /* no assumption may keep a size below it */
bool assume(Builder *builder, isl_set *condition); /* false if it would rarely hold */
bool assume_never(Builder *builder, isl_set *iterations);
void require(Builder *builder, const char *test); /* a test in C */
void test_assumptions(Builder *builder);
const char *define(Builder *builder, const char *base, const char *type, const char *text,
                   const char *label);
isl_pw_aff *parameter(Builder *builder, const char *base, const char *text, const char *label,
                      const Type *type);
bool may_evaluate_early(Builder *builder, const Node *node);
const Polynomial *constant_value(Builder *builder, const Node *node);
const Polynomial *settle(Builder *builder, const Polynomial *number, const Type *type);
bool check_range(Builder *builder, const RangeCheck *check);

/* order.c */
typedef struct {
  const Node *node;      /* an access, or a call that makes it */
  const void *storage;   /* an Array, or a Variable that lives in its statement */
  const Function *owner; /* of such a Variable */
  bool is_write;
  const Node *whole; /* note_touch sets it to the full expression */
} Touch;

void note_touch(Builder *builder, Touch touch);
void touches_return(Builder *builder, const Node *call, guint callers_first); /* makes them its */

/* early_loads.c */
bool may_load_early(Builder *builder, const Node *node, const Place *place, Array *array);
void note_early_load(Builder *builder, const Node *node, const Place *place, Array *array);
void note_loop_end(Builder *builder);
void check_early_loads(Builder *builder); /* once all the stores are known */

/* polynomial.c. A NULL polynomial is an unknown one, and spreads. */
const Polynomial *polynomial_of(Builder *builder, isl_pw_aff *function); /* takes it */
const Polynomial *polynomial_constant(Builder *builder, long value);
const Polynomial *polynomial_add(Builder *builder, const Polynomial *a, const Polynomial *b,
                                 long b_times);
const Polynomial *polynomial_multiply(Builder *builder, const Polynomial *a, const Polynomial *b);
const Polynomial *polynomial_choose(Builder *builder, isl_set *where, const Polynomial *there,
                                    const Polynomial *elsewhere);
typedef isl_pw_aff *Rewrite(isl_pw_aff *function, void *data); /* takes and gives */
const Polynomial *polynomial_map(Builder *builder, const Polynomial *a, Rewrite *rewrite,
                                 void *data);
const Polynomial *polynomial_simplify(Builder *builder, const Polynomial *a);
bool polynomial_is_constant(const Polynomial *a, long *value);
bool polynomial_is_invariant(const Builder *builder, const Polynomial *a);
bool function_is_invariant(const Builder *builder, isl_pw_aff *function);
isl_pw_aff *polynomial_affine(Builder *builder, const Polynomial *a); /* or NULL */
bool polynomial_fixed_value(Builder *builder, const Polynomial *a, long *value);
isl_pw_aff *monomial_affine(Builder *builder, const Monomial *monomial);
bool factor_fixed_value(Builder *builder, const Factor *factor, long *value);
const char *invariant_text(Builder *builder, const Polynomial *a); /* NULL if it is not */
isl_multi_id *iterator_tuple(const Builder *builder, int depth);
isl_set *set_over_loops(Builder *builder, isl_set *set, int depth);
Value value_over_loops(Builder *builder, Value value, int depth);
Value value_map(Builder *builder, Value value, Rewrite *rewrite, void *data);

/* variables.c */
bool is_followed(const Builder *builder, const Variable *variable);
bool lives_in_statement(const Builder *builder, const Variable *variable);
void keep_private(Builder *builder, const Variable *variable); /* it lives in the statement */
bool is_summarising(const Builder *builder);
bool value_is_known(Value value);
Value value_shifted(Builder *builder, Value value, const Polynomial *amount, long times);
const Polynomial *value_difference(Builder *builder, Value a, Value b);
Value entry_value(Builder *builder, Variable *variable);
bool variable_peek(Builder *builder, Variable *variable, Value *value);
bool variable_holds(Builder *builder, Variable *variable,
                    Value expected); /* throughout the domain */
Value variable_read(Builder *builder, Variable *variable);
void variable_write(Builder *builder, Variable *variable, Value value, const Node *where);
void variable_set_state(Builder *builder, Variable *variable, VariableState state);
void variable_forget(Builder *builder, Variable *variable, const Node *changed_in);
VariableState state_of(const Builder *builder, const Variable *variable);
VariableState state_everywhere(const Builder *builder, Value value);
VariableState state_overlay(Builder *builder, VariableState newer, VariableState older);
GPtrArray *variables_assigned_in(Builder *builder, const Node *node);

/* A stretch of code that may or may not run. */
typedef struct {
  GHashTable *written_so_far;
  isl_set *domain;
  bool was_uncertain, was_conditional;
  GHashTable *states;
} Branch;
Branch branch_enter(Builder *builder, isl_set *where, bool is_exact);
void branch_leave(Builder *builder, const Branch *branch);

/* expressions.c. An integer's value is worked out only if it is `wanted`. */
Value evaluate(Builder *builder, const Node *node, bool wanted);
Truth evaluate_truth(Builder *builder, const Node *node);
Truth evaluate_header(Builder *builder, const Node *node,
                      bool *has_effects); /* of `if` or a loop */
const Polynomial *as_offset(Builder *builder, const Polynomial *number, const Type *type);
void bind_value(Builder *builder, const Node *node, Value value);

/* arithmetic.c */
const Polynomial *apply_operator(Builder *builder, Operator op, const Polynomial *a,
                                 const Polynomial *b, const Type *type, const Node *node);
const Polynomial *convert_integer(Builder *builder, const Polynomial *number, const Type *from,
                                  const Type *to);
Truth compare(Builder *builder, const Node *node, Value a, Value b);
const Polynomial *pointer_distance(Builder *builder, const Node *node, Value a, Value b);

/* places.c */
const Root *root_of(Builder *builder, Variable *variable);
const Place *place_of(Builder *builder, const Node *node);
Value pointer_to_first(Builder *builder, const Place *place, const Type *container);
Value place_load(Builder *builder, const Node *node, const Place *place, bool wanted);
Array *record_access(Builder *builder, const Node *node, const Place *place, bool is_write);
bool place_is_private(const Builder *builder, const Place *place);
const Root *root_base(const Root *root);

/* calls.c */
void merge_call_accesses(Builder *builder);
Value evaluate_call(Builder *builder, const Node *node, bool wanted);

/* folding.c */
void check_unrolled_calls(Builder *builder, const Node *statement);
void check_folded_call(Builder *builder, const Node *call); /* of a pure library function */
void note_tied_call(Builder *builder, const Node *call);
void note_folded_product(Builder *builder, const Node *product);

/* statements.c, loops.c */
void walk(Builder *builder, const Node *node);
void walk_loop(Builder *builder, const Node *node);
void walk_unseen_loop(Builder *builder, const Node *node);
bool may_leave(const Node *node);
const Node *jump_out_of(const Node *node, NodeKind kind);
Statement *statement_new(Scop *scop, const Node *node);

const Node *assignment_new(Arena *arena, const Node *model, Node *target, Node *value);

/* rotations.c. In each iteration, each variable takes the value of the next in the list. */
enum { MAX_PHASES = 4 };

typedef struct {
  int period;
  Variable *variables[MAX_PHASES];
  Value starts[MAX_PHASES];
} Rotation;

GPtrArray *rotations_guess(Builder *builder, const Node *loop); /* all of one period */
int rotations_period(const GPtrArray *rotations);
isl_set *in_phase(Builder *builder, isl_pw_aff *count, int period, int phase);
void rotations_enter(Builder *builder, const GPtrArray *rotations, int phase);
void rotations_check(Builder *builder, const GPtrArray *rotations,
                     int phase); /* proves the guess */
void rotations_finish(Builder *builder, const GPtrArray *rotations,
                      isl_pw_aff *trips); /* at the region's end */

/* shapes.c: the range of one subscript over some accesses, as C text. False if it is unknown. */
bool subscript_range(Builder *builder, const GPtrArray *accesses, int step, const char **low,
                     const char **high);
const char *element_text(Builder *builder, const Place *place, int steps); /* for sizeof */

bool places_may_alias(const Builder *builder, const Place *a, const Place *b); /* overlaps.c */

/* The passes that follow the walk, in order. */
void find_shapes(Builder *builder);
void find_overlaps(Builder *builder);
void find_temporaries(Builder *builder);
void forward_temporaries(Builder *builder);
void align_parameters(Builder *builder);
void find_dependences(Scop *scop);
