/* Lists instances with isl, and sorts them as the Plan runs them. */
#include "workbench/instances.h"

typedef struct {
  GArray *instances;
  const Evaluator *evaluator;
  guint limit;
} Listing;

/* A pointer or a size that the region does not change only says where the data is. */
static bool only_locates(const Access *access) {
  const Array *array = access->array;
  return !array->is_written && !array->dimensions->len &&
         (array->shape->type->kind == TYPE_POINTER || array->shape->type->kind == TYPE_INTEGER);
}

static const Evaluator *evaluator_new(const Plan *plan, guint index, const Sizes *sizes) {
  const Piece *piece = plan_piece(plan, index);
  Evaluator *evaluator = arena_make(sizes->arena, Evaluator);
  *evaluator = (Evaluator){.index = index, .piece = piece, .touches = arena_list(sizes->arena)};
  for (int level = 0; level < piece->depth; level++)
    evaluator->counters[level] = linear_new(sizes, piece->values[level]);
  for (int writes = 0; writes < 2; writes++)
    for_each (Access, access, piece->statement->accesses)
      if (access->is_write == writes && !access->is_internal && !only_locates(access)) {
        Touch *touch = arena_make(sizes->arena, Touch);
        *touch = (Touch){access, access_subscripts(sizes, access)};
        g_ptr_array_add(evaluator->touches, touch);
      }
  return evaluator;
}

static isl_stat add_instance(isl_point *taken, void *data) {
  g_autoptr(isl_point) point = taken;
  Listing *listing = data;
  Instance instance = {.of = listing->evaluator};
  const Piece *piece = instance.of->piece;
  for (int d = 0; d < piece->statement->depth; d++) {
    g_autoptr(isl_val) value = isl_point_get_coordinate_val(point, isl_dim_set, d);
    instance.iterators[d] = isl_val_get_d(value);
  }
  for (int level = 0; level < piece->depth; level++)
    instance.counters[level] = linear_value(instance.of->counters[level], instance.iterators);
  g_array_append_val(listing->instances, instance);
  return listing->instances->len > listing->limit ? isl_stat_error : isl_stat_ok;
}

bool window_cuts(IterationWindow window, const Statement *statement, int iterator) {
  if (!window.cuts_only_fixed)
    return true;
  g_autoptr(isl_pw_aff) low = isl_set_dim_min(isl_set_copy(statement->domain), iterator);
  g_autoptr(isl_pw_aff) high = isl_set_dim_max(isl_set_copy(statement->domain), iterator);
  return proven(isl_pw_aff_is_cst(low)) && proven(isl_pw_aff_is_cst(high));
}

static isl_set *window_of(const Piece *piece, const Sizes *sizes, IterationWindow window) {
  const Statement *statement = piece->statement;
  isl_set *kept = sizes_apply(sizes, isl_set_copy(piece->domain));
  for (int d = 0; d < statement->depth; d++) {
    if (!window_cuts(window, statement, d))
      continue;
    Interval all = sizes->iterators[statement->index][d];
    double skipped = CLAMP(interval_length(all) - window.count, 0, window.skipped);
    double low = statement->loops[d]->direction > 0 ? all.low + skipped
                                                    : all.high - skipped - window.count + 1;
    int first = (int)CLAMP(low, G_MININT, G_MAXINT - window.count);
    kept = isl_set_upper_bound_si(isl_set_lower_bound_si(kept, isl_dim_set, d, first), isl_dim_set,
                                  d, first + window.count - 1);
  }
  return kept;
}

static int by_time(const void *left, const void *right) {
  const Instance *a = left, *b = right;
  int common = pieces_common_depth(a->of->piece, b->of->piece);
  for (int level = 0; level < common; level++)
    if (a->counters[level] != b->counters[level])
      return a->counters[level] < b->counters[level] ? -1 : 1;
  return (int)a->of->index - (int)b->of->index;
}

GArray *instances_list(const Plan *plan, Nest pieces, const Sizes *sizes, IterationWindow window,
                       guint limit, GError **error) {
  g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(Instance));
  for (guint p = pieces.first; p < pieces.end; p++) {
    g_autoptr(isl_set) kept = window_of(plan_piece(plan, p), sizes, window);
    Listing listing = {instances, evaluator_new(plan, p, sizes), limit};
    if (isl_set_foreach_point(kept, add_instance, &listing) != isl_stat_ok) {
      fail(error, ERROR_INPUT,
           "at most %u statement instances can be shown; take fewer iterations, or pick a subtree "
           "in the overview",
           limit);
      return NULL;
    }
  }
  g_array_sort(instances, by_time);
  return g_steal_pointer(&instances);
}

char *touch_cell_text(const Touch *touch, const Instance *instance, guint first) {
  GString *text = g_string_new(NULL);
  for (guint d = first; d < touch->subscripts->len; d++)
    g_string_append_printf(text, "[%.0f]",
                           linear_value(touch->subscripts->pdata[d], instance->iterators) + 0.0);
  return g_string_free(text, FALSE);
}
