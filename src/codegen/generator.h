/* What the files of the code generator share. Whatever a function here returns belongs to the
   generator. Those that return or emit text are for the printer alone. */
#pragma once

#include "codegen/ir.h"
#include "codegen/patch.h"
#include "codegen/region.h"
#include "codegen/tally.h"
#include "frontend/print_statement.h"
#include "tactics/costs.h"

/* A stretch of the region's one block of scratch memory. */
typedef struct {
  const char *bytes;  /* C, of type double */
  const char *offset; /* the name of its position in the block, or in a thread's share */
  bool is_per_thread;
} Slot;

/* The names of what the region, or a thread, keeps of errno and the floating-point flags. */
typedef struct {
  const char *state;
  const char *negative[2]; /* whether a root of a negative float, or double, was taken */
} Ledger;

typedef struct {
  Arena *arena;
  const Plan *plan;
  const Scop *scop;
  int depth;
  isl_space *space;
  bool has_failed;

  /* The printer's. */
  Writer writer;
  GHashTable *taken;
  GPtrArray *declared;           /* names, with NULL for each open scope */
  const char *names[MAX_LEVELS]; /* of the counters; "-i" for one that is printed counting down */
  GHashTable *buffers;           /* Buffer -> Allocation */
  GPtrArray *slots;
  const char *scratch, *thread_share;
  const LoopLines *loop_lines;
  Ledger ledger;      /* in force here */
  guint longest_time; /* of those by which failures are ordered */
  bool is_in_team, has_team, has_team_of_one;
  bool notes_errno_later; /* within a loop that has an item_noted_after */
  bool regroups;          /* a kernel has taken a product out of its expression */
} Generator;

#define own(generator, type, object) arena_own((generator)->arena, type, object)
#define format(generator, ...) arena_printf((generator)->arena, __VA_ARGS__)

/* items.c */
GPtrArray *items_of_plan(Generator *generator);
Item *item_copy(Generator *generator, const Item *item);
isl_aff *counter_plus(Generator *generator, int level, long constant);
isl_multi_aff *counter_replaced(Generator *generator, int level, isl_aff *value);
Item *item_substituted(Generator *generator, const Item *item, isl_multi_aff *substitution);
Item *item_shifted(Generator *generator, const Item *item, int level, long iterations);
GPtrArray *items_substituted(Generator *generator, const GPtrArray *items, int level,
                             isl_aff *value);
GPtrArray *items_within(Generator *generator, const GPtrArray *items, isl_set *part);
GPtrArray *items_unrolled(Generator *generator, const GPtrArray *items, int level);
GPtrArray *items_group(Generator *generator, const GPtrArray *items, guint first, int level);
const PlanLoop *items_loop(const GPtrArray *items, int level); /* NULL unless all share one */
isl_set *items_points(Generator *generator, const GPtrArray *items);
isl_multi_pw_aff *item_cell(Generator *generator, const Item *item, const Access *access);
Stride item_stride(const Item *item, const Access *access, int level); /* along its counter */
const Symbol *item_alias(const Item *item, const Node *node);
void item_add_alias(Generator *generator, Item *item, const Node *node, const Symbol *symbol);
bool counter_falls(const Item *item, int level); /* as the source's does, and is printed so */

/* bounds.c */
Range range_of(Generator *generator, isl_set *points, isl_set *known, int level);
Range exact_range_of(Generator *generator, isl_set *points, isl_set *known, int level);
isl_basic_set *side_of(Generator *generator, isl_basic_set *set, int level, int sign);
isl_set *union_of_sides(Generator *generator, const GPtrArray *sides);
isl_set *range_guard(Generator *generator, const Range *range, isl_set *known); /* not empty */
isl_aff *sole_limit(Generator *generator, const Range *range, bool is_upper);   /* or NULL */
isl_set *set_without_levels(Generator *generator, isl_set *set, int first, int end);
isl_set *both_sets(Generator *generator, isl_set *a, isl_set *b);
isl_set *guard_of(Generator *generator, isl_set *points, isl_set *known); /* NULL if none */
long level_width(isl_set *points, int fixed_levels, int level); /* G_MAXINT64 if unbounded */
const char *bound_text(Generator *generator, const Range *range, bool is_upper, long offset);
const char *range_length_text(Generator *generator, const Range *range);
const char *guard_text(Generator *generator, isl_set *points, isl_set *known); /* NULL if none */
/* "for (...)". `start` and `last` may be NULL, for the range's own. */
const char *range_header(Generator *generator, const Range *range, const char *start,
                         const char *last, int step);

/* lowering.c. Each appends to `block`, a list of Ir. */
Ir *ir_add(Generator *generator, GPtrArray *block, IrKind kind, const GPtrArray *items,
           Scope scope);
Scope scope_inside(Generator *generator, Scope scope, const Range *range);
void lower_body(Generator *generator, GPtrArray *block, const GPtrArray *all, Scope scope);
bool lower_single_iteration(Generator *generator, GPtrArray *block, const GPtrArray *items,
                            Scope scope);
/* Returns the block inside the tests that the items need of the counters outside their loop. */
GPtrArray *lower_conditions(Generator *generator, GPtrArray *block, const GPtrArray **items,
                            Scope *scope);

/* peeling.c */
void lower_innermost_loop(Generator *generator, GPtrArray *block, const GPtrArray *items,
                          Scope scope);

/* accumulators.c: each thread or lane's share of an associative update. */
bool nest_has_accumulators(Generator *generator, const GPtrArray *items, int level);
/* Redirects the updates that the loop carries to `reductions`. Returns the block that has them. */
GPtrArray *lower_reductions(Generator *generator, GPtrArray *block, const GPtrArray **items,
                            Scope scope, GPtrArray *reductions);
void emit_reduction(Generator *generator, const Ir *node);
/* An array with a share of an integer reduction for each lane. */
const char *declare_lane_shares(Generator *generator, const Register *held, long lanes);
void combine_lane_shares(Generator *generator, const Register *held, const char *name, long lanes);
const char *reduction_clauses(Generator *generator, const Ir *node); /* each after a space */

/* passes.c. Runs them up to the one named `last`, or all if that is NULL. */
GPtrArray *ir_of_items(Generator *generator, const GPtrArray *items, Scope scope, const char *last);
Ir *loop_run(const Ir *loop); /* the body of an innermost loop; NULL if it has none */

/* registers.c */
void replace_scalars(Generator *generator, Ir *node);
bool access_is_printed(const Access *access);  /* by a node that may be given another name */
bool access_may_be_held(const Access *access); /* loaded early, and printed by another name */
/* Whether one iteration may touch a cell under two names, by strided accesses. Told that iterations
   are independent, gcc gathers such accesses into groups, and moves them past each other. */
bool has_strided_alias(Generator *generator, const GPtrArray *items, Scope inside);

/* vectors.c */
typedef struct {
  int level;
  const char *first, *end; /* of the whole loop */
  const char *start, *lanes;
} Chunk; /* one vector's worth of a loop */

void vectorize(Generator *generator, Ir *node);
const char *vector_pragma(Generator *generator, const Ir *loop);
const char *chunk_cell_text(Generator *generator, const Item *item, const Access *access,
                            const Chunk *chunk, const char *position);
void emit_chunk(Generator *generator, const Item *item, const Chunk *chunk);
void emit_chunks(Generator *generator, const Ir *loop);

/* windows.c */
GPtrArray *find_windows(Generator *generator, const Item *item, int level, int iterator);
/* Runs chunks, advancing `start`, for as long as they are clear of the loop's ends. */
void emit_windows(Generator *generator, const Ir *loop, const Chunk *chunk);

/* transposition.c */
void transpose_rows(Generator *generator, Ir *node);
void emit_transposed(Generator *generator, const Ir *loop);
/* Opens an `if` for steps that have all their lanes, and leaves its `else` open for the others. */
void emit_whole_lanes(Generator *generator, const Ir *loop);

/* prefetching.c */
void add_fetches(Generator *generator, Ir *node);
const char *fetch_text(Generator *generator, const Fetch *fetch);

/* threads.c */
void deal_iterations(Generator *generator, Ir *node);
const char *sharing_pragma(Generator *generator, const Ir *team);
void emit_team(Generator *generator, const Ir *team);

/* printer.c */
void emit_block(Generator *generator, const GPtrArray *block);
const char *name_counter(Generator *generator, const Item *item, int level);

/* scopes.c: lines, and the names that are in scope. */
const char *keep_text(Generator *generator, char *text);
#define put_line(generator, ...) writer_line(&(generator)->writer, __VA_ARGS__)
void mark_line(Generator *generator, const Node *node); /* for debuggers: what follows is from it */
#define open_brace(generator, ...) open_scope(generator, format(generator, __VA_ARGS__))
void open_scope(Generator *generator, const char *head);
void open_else(Generator *generator);
void close_with(Generator *generator, const char *tail);
#define close_brace(generator) close_with(generator, "")
void close_to(Generator *generator, int indent);
const char *declare(Generator *generator, const char *base); /* until its brace closes */
void undeclare(Generator *generator, const char *name);
const char *define_long(Generator *generator, const char *base, const char *value);
/* Opens a loop that counts up by `size`, and returns its counter. */
const char *open_blocks(Generator *generator, const char *base, const char *first, const char *last,
                        long size);
/* The parts, several to a line; or nothing if there are none. */
void put_list(Generator *generator, const char *head, const GPtrArray *parts, const char *joint,
              const char *tail);
const char *joined(Generator *generator, const GPtrArray *texts, const char *separator);

/* statements.c. `item` is NULL for values of the parameters alone. */
void emit_statement(Generator *generator, const Item *item);
bool is_one_line(const Statement *statement);
const char *node_text(Generator *generator, const Item *item, const Node *node);
const char *access_text(Generator *generator, const Item *item, const Access *access);
const char *value_text(Generator *generator, const Item *item, Value value, const Type *type);
const char *unsigned_spelling(const Type *type);

/* storage.c */
const Buffer *item_buffer(Generator *generator, const Item *item,
                          const Access *access); /* or NULL */
void allocate_buffers(Generator *generator);
void declare_buffers(Generator *generator, const GPtrArray *items, Scope scope);
bool has_buffer_at(Generator *generator, const GPtrArray *items, int level);
const char *buffer_text(Generator *generator, const Item *item, const Access *access);
bool buffer_is_contiguous(Generator *generator, const Item *item, const Access *access, int level);
bool is_plain_variable(Generator *generator, const Item *item, const Access *access);

/* scratch.c */
const Slot *slot_new(Generator *generator, const char *bytes, bool is_per_thread);
const char *slot_address(Generator *generator, const Slot *slot);
void emit_allocation(Generator *generator);

/* effects.c: errno, the floating-point environment, and the threads that must share them. */
void effects_begin(Generator *generator); /* names the region's Ledger */
void effects_enter(Generator *generator); /* once the loops are generated */
void note_roots(Generator *generator);    /* after the loops of a region or a thread */
const char *square_root_text(Generator *generator, const Node *call, const char *argument);
/* Where calls can fail in one way only, errno is noted once, after an innermost loop and for this
   item. NULL for any other loop. */
const Item *item_noted_after(const Ir *loop);
void note_errno(Generator *generator, const Item *item, bool is_ordered);
/* Whether threads pay for so much work, and may start. */
const char *team_test(Generator *generator, const GPtrArray *items, const char *work, long least);
/* Returns the outer Ledger. If `test` fails, the team has one thread; it may be NULL. */
Ledger team_open(Generator *generator, const char *test, const char *clauses);
void team_close(Generator *generator, Ledger outer);

/* work.c */
const char *whole_work_text(Generator *generator, const GPtrArray *items);
const char *kernel_size_test(Generator *generator, const GPtrArray *items, Scope scope);
const char *stencil_size_test(Generator *generator);
const char *work_text(Generator *generator, const GPtrArray *items, Scope scope);

/* following.c */
void emit_chains(Generator *generator, const Ir *node);

/* kernel.c */
void emit_kernel(Generator *generator, const Item *item, Scope scope, bool has_own_braces);

/* guards.c */
const char *counted_test(Generator *generator, Ending ending, const char *test);
/* Unless they do, neither a race nor the number of threads may choose between new and written. */
bool forms_round_alike(const Generator *generator);
void emit_guards(Generator *generator, const GPtrArray *items, Scope scope, const char *last);
void emit_final_values(Generator *generator);
