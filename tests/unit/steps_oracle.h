/* What a Plan does at one size, found by listing every instance and every cell. It uses neither
   the dependences nor the verifier. */
#pragma once

#include "support/intern.h"
#include "transform/step.h"

typedef struct {
  const Statement *statement;
  isl_point *point;
  GHashTable *read, *written; /* interned "array cell" */
} Instance;

/* Where an instance runs. */
typedef struct {
  const Piece *piece;
  guint index;
  long counters[MAX_LEVELS];
} Moment;

typedef enum { RUNS_BEFORE, RUNS_AFTER, RUNS_AT_ONCE } Order;

typedef struct {
  Arena *arena;
  void *target;
  const void *subject;
} Collector;

static isl_stat collect_cell(isl_point *taken, void *data) {
  g_autoptr(isl_point) cell = taken;
  const Collector *collector = data;
  g_autofree char *text = isl_point_to_str(cell);
  const char *name = arena_printf(collector->arena, "%p %s", collector->subject, text);
  g_hash_table_add(collector->target, (char *)intern(name));
  return isl_stat_ok;
}

/* Takes `point`. */
static Instance *instance_new(Arena *arena, const Statement *statement, isl_point *point) {
  Instance *instance = arena_make(arena, Instance);
  *instance = (Instance){statement, arena_own(arena, isl_point, point), arena_table(arena),
                         arena_table(arena)};
  for_each (Access, access, statement->accesses) {
    g_autoptr(isl_set) cells =
        isl_set_apply(isl_set_from_point(isl_point_copy(point)), isl_map_copy(access->relation));
    Collector collector = {arena, access->is_write ? instance->written : instance->read,
                           access->array};
    isl_set_foreach_point(cells, collect_cell, &collector);
  }
  return instance;
}

static isl_stat collect_instance(isl_point *point, void *data) {
  const Collector *collector = data;
  g_ptr_array_add(collector->target, instance_new(collector->arena, collector->subject, point));
  return isl_stat_ok;
}

static GPtrArray *instances_at(Arena *arena, const Scop *scop, isl_set *sizes) {
  GPtrArray *instances = arena_list(arena);
  for_each (Statement, statement, scop->statements) {
    g_autoptr(isl_set) domain =
        isl_set_intersect_params(isl_set_copy(statement->domain), isl_set_copy(sizes));
    isl_set_foreach_point(domain, collect_instance, &(Collector){arena, instances, statement});
  }
  return instances;
}

static bool share_a_cell(GHashTable *a, GHashTable *b) {
  GHashTableIter iterator;
  void *cell;
  g_hash_table_iter_init(&iterator, a);
  while (g_hash_table_iter_next(&iterator, &cell, NULL))
    if (g_hash_table_contains(b, cell))
      return true;
  return false;
}

static bool instances_depend(const Instance *a, const Instance *b, DependenceKind kind) {
  return share_a_cell(kind == DEPENDENCE_ANTI ? a->read : a->written,
                      kind == DEPENDENCE_FLOW ? b->read : b->written);
}

/* Its piece is NULL unless the instance runs exactly once. */
static Moment moment_of(const Plan *plan, const Instance *instance) {
  Moment moment = {0};
  int count = 0;
  for_each (Piece, piece, plan->pieces) {
    if (piece->statement != instance->statement)
      continue;
    if (piece->domain != piece->statement->domain) {
      g_autoptr(isl_set) alone = isl_set_from_point(isl_point_copy(instance->point));
      if (isl_set_is_disjoint(alone, piece->domain))
        continue;
    }
    moment = (Moment){.piece = count++ ? NULL : piece, .index = piece_index};
    for (int level = 0; level < piece->depth; level++)
      value_to_long(
          isl_aff_eval(isl_aff_copy(piece->values[level]), isl_point_copy(instance->point)),
          &moment.counters[level]);
  }
  return moment;
}

/* Jammed iterations are in one group or in two, depending on where the loop starts. With
   `in_one_group`, those that are near enough are taken to be in one. */
static Order order_of(const Moment *a, const Moment *b, bool in_one_group) {
  g_assert(a->piece && b->piece);
  int depth = pieces_common_depth(a->piece, b->piece);
  for (int level = 0; level < depth; level++) {
    const PlanLoop *loop = a->piece->loops[level];
    long distance = b->counters[level] - a->counters[level];
    bool is_parallel = loop->is_threaded || loop->is_vector || loop->is_kernel ||
                       (level && a->piece->loops[level - 1]->is_kernel);
    if (distance && is_parallel)
      return RUNS_AT_ONCE;
    if (distance < 0 || distance >= (in_one_group ? MAX(loop->jam, 1) : 1))
      return distance > 0 ? RUNS_BEFORE : RUNS_AFTER;
  }
  return a->index < b->index ? RUNS_BEFORE : RUNS_AFTER;
}
