/* What the files of the code generator share. All pieces are placed in one space of counters, as
   deep as the deepest of them. Whatever a function here returns belongs to the generator. */
#pragma once

#include "tactics/costs.h"
#include "transform/storage.h"

/* A variable that stands in for the memory that a node names. */
typedef struct Alias {
  const Node *node;
  const char *name;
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
} Item;

/* A position in the generated code. */
typedef struct {
  isl_set *known; /* what the loops and tests round it have established; convex */
  int level;
  bool is_threaded;
} Scope;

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
  GString *text;
  int indent;
  GHashTable *taken;
  GPtrArray *declared; /* names, with NULL for each open brace */
  int depth;
  isl_space *space;
  const char *names[MAX_LEVELS]; /* of the counters; "-i" for one that is printed counting down */
  GHashTable *buffers;           /* Buffer -> Allocation */
  GPtrArray *slots;
  const char *block, *scratch, *thread_share;
  GHashTable *renamed; /* Variable -> name, within one statement */
  const char *lap; /* times this entry against the loops as written; NULL if their bits differ */
  Ledger ledger;   /* in force here */
  bool is_in_team, has_team;
  bool regroups; /* a kernel has taken a product out of its expression */
  bool has_failed;
} Generator;

#define own(generator, type, object) arena_own((generator)->arena, type, object)
#define format(generator, ...) arena_printf((generator)->arena, __VA_ARGS__)

/* writer.c */
const char *keep_text(Generator *generator, char *text);
void put_line(Generator *generator, const char *pattern, ...) G_GNUC_PRINTF(2, 3);
void mark_line(Generator *generator, const Node *node); /* for debuggers: what follows is from it */
void open_brace(Generator *generator, const char *pattern, ...) G_GNUC_PRINTF(2, 3);
void open_block(Generator *generator);
void open_else(Generator *generator);
void close_brace(Generator *generator);
void close_to(Generator *generator, int indent);
const char *declare(Generator *generator, const char *base); /* until its brace closes */
void undeclare(Generator *generator, const char *name);
const char *joined(Generator *generator, const GPtrArray *texts, const char *separator);
bool text_has_word(const char *text, const char *word);

/* items.c */
GPtrArray *items_of_plan(Generator *generator);
Item *item_copy(Generator *generator, const Item *item);
isl_aff *counter_plus(Generator *generator, int level, long constant);
isl_multi_aff *counter_replaced(Generator *generator, int level, isl_aff *value);
Item *item_substituted(Generator *generator, const Item *item, isl_multi_aff *substitution);
GPtrArray *items_substituted(Generator *generator, const GPtrArray *items, int level,
                             isl_aff *value);
GPtrArray *items_within(Generator *generator, const GPtrArray *items, isl_set *part);
GPtrArray *items_unrolled(Generator *generator, const GPtrArray *items, int level);
GPtrArray *items_group(Generator *generator, const GPtrArray *items, guint first, int level);
isl_set *items_points(Generator *generator, const GPtrArray *items);
isl_multi_pw_aff *item_cell(Generator *generator, const Item *item, const Access *access);
const char *item_alias(const Item *item, const Node *node);
void item_add_alias(Generator *generator, Item *item, const Node *node, const char *name);

static inline Item *item_at(const GPtrArray *items, guint index) { return items->pdata[index]; }

/* bounds.c: a loop's range. Each side is a union of convex sets. */
typedef struct {
  int level;
  GPtrArray *lower, *upper; /* isl_basic_set */
  isl_set *inside;          /* convex; holds for each value in the range */
  const char *last;         /* a variable that holds the upper bound, or NULL */
} Range;

Range range_of(Generator *generator, isl_set *points, isl_set *known, int level);
isl_basic_set *side_of(Generator *generator, isl_basic_set *set, int level, int sign);
const char *bound_text(Generator *generator, const Range *range, bool is_upper, long offset);
const char *range_length_text(Generator *generator, const Range *range);
const char *range_test(Generator *generator, const Range *range, isl_set *known); /* not empty */
const char *range_header(Generator *generator, const Range *range, const char *start, int step);
void open_vector_loop(Generator *generator, const Range *range, const char *pragma);
isl_set *set_without_levels(Generator *generator, isl_set *set, int first, int end);
isl_set *both_sets(Generator *generator, isl_set *a, isl_set *b);
const char *guard_text(Generator *generator, isl_set *points, isl_set *known); /* NULL if none */
long level_width(isl_set *points, int fixed_levels, int level); /* G_MAXINT64 if unbounded */

/* loops.c */
void emit_body(Generator *generator, const GPtrArray *all, Scope scope);
const char *name_counter(Generator *generator, const Item *item, int level);
Scope scope_inside(Generator *generator, Scope scope, const Range *range);
bool open_condition(Generator *generator, const GPtrArray *items, Scope *scope);
bool emit_single_iteration(Generator *generator, const GPtrArray *items, Scope scope);
void emit_serial_loop(Generator *generator, const GPtrArray *items, Scope scope);
void emit_iterations(Generator *generator, const GPtrArray *items, Scope scope, const Range *range);

/* innermost.c */
void emit_innermost_loop(Generator *generator, const GPtrArray *items, Scope scope);
void emit_run(Generator *generator, const GPtrArray *run, Scope scope);

/* chunks.c: one vector's worth of a loop. All but the level are C text. */
typedef struct {
  int level;
  const char *first, *end; /* of the whole loop */
  const char *start, *lanes;
} Chunk;

const char *chunk_cell_text(Generator *generator, const Item *item, const Access *access,
                            const Chunk *chunk, const char *position);
void emit_chunk(Generator *generator, Item *item, Scope inside, const Chunk *chunk,
                const char *lane);
void emit_chunks(Generator *generator, const GPtrArray *items, Scope inside, const Range *range);

/* windows.c. Runs chunks, advancing `start`, for as long as they are clear of the loop's ends. */
void emit_windows(Generator *generator, const Item *given, Scope inside, int iterator,
                  const Chunk *chunk);

/* statements.c. `item` is NULL for values of the parameters alone. */
void emit_statement(Generator *generator, const Item *item);
const char *node_text(Generator *generator, const Item *item, const Node *node);
const char *access_text(Generator *generator, const Item *item, const Access *access);
const char *value_text(Generator *generator, const Item *item, Value value, const Type *type);
const char *unsigned_spelling(const Type *type);

/* storage.c */
void allocate_buffers(Generator *generator);
void declare_buffers(Generator *generator, const GPtrArray *items, Scope scope);
bool has_buffer_at(Generator *generator, const GPtrArray *items, int level);
const char *buffer_text(Generator *generator, const Item *item, const Access *access);
bool buffer_is_contiguous(Generator *generator, const Item *item, const Access *access, int level);
bool is_plain_variable(Generator *generator, const Array *array);

/* scratch.c */
const Slot *slot_new(Generator *generator, const char *bytes, bool is_per_thread);
const char *slot_address(Generator *generator, const Slot *slot);
void emit_allocation(Generator *generator);

/* registers.c: variables for cells that are used again. */
typedef struct {
  const char *name;
  const Item *item; /* as it was before the alias */
  const Access *access;
  guint first, last; /* the items that use it */
  bool is_written;
  bool needs_load;
} Register;

bool access_may_be_held(const Access *access); /* loaded early, and printed by another name */
GPtrArray *registers_find(Generator *generator, GPtrArray *items, Scope scope, bool across_loop);
/* Whether one iteration may touch a cell under two names, by strided accesses. Told that iterations
   are independent, gcc gathers such accesses into groups, and moves them past each other. */
bool has_strided_alias(Generator *generator, const GPtrArray *items, Scope inside);
void register_load(Generator *generator, const Register *held);
void register_store(Generator *generator, const Register *held);

/* accumulators.c: each thread or lane's share of an associative update. */
typedef struct {
  GPtrArray *items;   /* with their updates redirected */
  GPtrArray *opened;  /* Register */
  const char *clause; /* for OpenMP; empty, or starts with a space */
  bool has_floating;
} Accumulators;

Accumulators accumulators_open(Generator *generator, const GPtrArray *items, int level);
#define PLAIN_SIMD "LW_SIMD()"
const char *vector_pragma(Generator *generator, const Accumulators *accumulators);
void accumulators_close(Generator *generator, const Accumulators *accumulators);
bool nest_has_accumulators(Generator *generator, const GPtrArray *items, int level);

/* effects.c: errno, the floating-point environment, and the threads that must share them. */
void effects_begin(Generator *generator); /* names the region's Ledger */
void effects_enter(Generator *generator); /* once the loops are generated */
void effects_exit(Generator *generator);  /* likewise */
const char *square_root_text(Generator *generator, const Node *call, const char *argument);
void note_errno(Generator *generator, const Item *item, bool is_ordered);
const char *team_test(Generator *generator, const GPtrArray *items); /* whether threads may start */
#define TEAM_PRAGMA "LW_OMP(omp parallel"
Ledger team_open(Generator *generator,
                 const char *test); /* returns the outer one; `test` may be NULL */
void team_close(Generator *generator, Ledger outer);

/* threads.c */
void emit_threaded_loop(Generator *generator, const GPtrArray *items, Scope scope);

/* work.c */
const char *whole_work_text(Generator *generator, const GPtrArray *items);
const char *kernel_size_test(Generator *generator, const GPtrArray *items, Scope scope);
const char *work_text(Generator *generator, const GPtrArray *items, Scope scope);

/* following.c */
void emit_followed_loop(Generator *generator, const GPtrArray *items, Scope scope);

/* kernel.c */
void emit_kernel(Generator *generator, const Item *item, Scope scope);

/* guards.c */
void emit_guards(Generator *generator, const GPtrArray *items, Scope scope, const char *last,
                 const char *later);
void emit_final_values(Generator *generator);
