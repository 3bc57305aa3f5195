/* The path for loops that have no Scop, or gain too little from it. Each is planned once. */
#pragma once

#include "codegen/patch.h"
#include "model/verdict.h"

typedef struct Sharer Sharer;

Sharer *sharer_new(const Source *source, bool may_vectorize);
void sharer_free(Sharer *sharer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sharer, sharer_free)

/* Inside a loop that speculates, only a nest that need not is worth the code. */
typedef enum { SHARE_ANY, SHARE_PROVED_NESTS, SHARE_NONE } ShareScope;

/* Whether the loop can be shared and would gain. */
bool sharer_gains(Sharer *sharer, const Node *loop, bool may_thread, ShareScope scope);

/* Whether all its iterations update the same cells, and a nest in it gains by itself. */
bool sharer_hides_nest(Sharer *sharer, const Node *loop);

bool sharer_can_share(Sharer *sharer, const Node *loop);

/* Whether it is a single loop of unknown length that does little with each of some large structs.
   Memory then bounds it, however many threads it has. */
bool sharer_skims_records(Sharer *sharer, const Node *loop);

/* Whether it is a single loop of a few operations, and not known to be very long. */
bool sharer_is_light(Sharer *sharer, const Node *loop);

/* Why it cannot be shared among threads, or would not gain; else NULL. */
const char *sharer_hindrance(Sharer *sharer, const Node *loop);

/* Corrects a verdict by what sharing can show. */
void sharer_judge(Sharer *sharer, Verdict *verdict);

bool sharer_outdoes_tiles(Sharer *sharer, const Node *loop);  /* thanks to vector lanes */
double sharer_lanes_saving(Sharer *sharer, const Node *loop); /* as a share of its time */

/* Whether it nests long loops more than so deep, and is proved apart with no scan of a table. */
bool sharer_sees_deeper(Sharer *sharer, const Node *loop, int depth);

/* Whether a loop that gains has too few iterations to fill lanes or to be timed against itself as
   written, and one in it would do. */
bool sharer_is_too_short(Sharer *sharer, const Node *loop);
/* Whether, once shared, it is timed against itself as written, with new loops inside. */
bool sharer_races_inner_loops(Sharer *sharer, const Node *loop);
const GPtrArray *sharer_callees(Sharer *sharer, const Node *loop);

/* How deep it nests loops that may be long, those of its helpers too. */
int sharer_long_depth(Sharer *sharer, const Node *loop);

/* How deep the loops in a statement's own text are nested. */
int sharer_nest_depth(const Node *statement);

/* The texts last as long as the Sharer. */
typedef struct {
  Patch *patch; /* or NULL */
  const char *description, *refusal;
  bool speculates;
} Shared;

Shared sharer_write(Sharer *sharer, const Node *loop, bool may_thread);
