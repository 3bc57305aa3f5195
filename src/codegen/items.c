/* Items: making them from pieces, and copying them with a counter replaced. */
#include "codegen/generator.h"

enum { MAX_UNROLLED_ITEMS = 128 };

Item *item_copy(Generator *generator, const Item *item) {
  return arena_keep(generator->arena, g_memdup2(item, sizeof *item), g_free);
}

static isl_multi_aff *same_counters(Generator *generator) {
  return isl_multi_aff_identity_on_domain_space(isl_space_copy(generator->space));
}

typedef struct {
  Generator *generator;
  GPtrArray *items;
  Item model;
  bool is_only;
} Splitter;

static isl_stat add_part(isl_set *where, isl_multi_aff *instance, void *data) {
  Splitter *splitter = data;
  Generator *generator = splitter->generator;
  Item *item = item_copy(generator, &splitter->model);
  int unused = generator->depth - item->depth;
  own(generator, isl_set, where);
  isl_set *points = piece_points(item->piece);
  if (!splitter->is_only)
    points = isl_set_intersect(points, isl_set_copy(where));
  item->points = own(generator, isl_set, isl_set_add_dims(points, isl_dim_set, unused));
  item->instance =
      own(generator, isl_multi_aff, isl_multi_aff_add_dims(instance, isl_dim_in, unused));
  g_ptr_array_add(splitter->items, item);
  return isl_stat_ok;
}

GPtrArray *items_of_plan(Generator *generator) {
  GPtrArray *items = arena_list(generator->arena);
  isl_multi_aff *counters = own(generator, isl_multi_aff, same_counters(generator));
  for_each (Piece, piece, generator->plan->pieces) {
    g_autoptr(isl_pw_multi_aff) instance = piece_instance(piece);
    Splitter splitter = {
        generator,
        items,
        {.piece = piece, .index = piece_index, .depth = piece->depth, .counters = counters},
        isl_pw_multi_aff_n_piece(instance) == 1};
    generator->has_failed |= isl_pw_multi_aff_foreach_piece(instance, add_part, &splitter) < 0;
  }
  return items;
}

isl_aff *counter_plus(Generator *generator, int level, long constant) {
  return own(generator, isl_aff,
             isl_aff_add_constant_si(affine_variable(isl_space_copy(generator->space), level),
                                     (int)constant));
}

isl_multi_aff *counter_replaced(Generator *generator, int level, isl_aff *value) {
  return own(generator, isl_multi_aff,
             isl_multi_aff_set_at(same_counters(generator), level, isl_aff_copy(value)));
}

static isl_multi_aff *after(Generator *generator, isl_multi_aff *outer, isl_multi_aff *inner) {
  return own(
      generator, isl_multi_aff,
      isl_multi_aff_pullback_multi_aff(isl_multi_aff_copy(outer), isl_multi_aff_copy(inner)));
}

Item *item_substituted(Generator *generator, const Item *item, isl_multi_aff *substitution) {
  Item *copy = item_copy(generator, item);
  copy->points =
      own(generator, isl_set,
          isl_set_preimage_multi_aff(isl_set_copy(item->points), isl_multi_aff_copy(substitution)));
  copy->counters = after(generator, item->counters, substitution);
  copy->instance = after(generator, item->instance, substitution);
  return copy;
}

Item *item_shifted(Generator *generator, const Item *item, int level, long iterations) {
  return item_substituted(
      generator, item,
      counter_replaced(generator, level, counter_plus(generator, level, iterations)));
}

GPtrArray *items_substituted(Generator *generator, const GPtrArray *items, int level,
                             isl_aff *value) {
  GPtrArray *result = arena_list(generator->arena);
  isl_multi_aff *substitution = counter_replaced(generator, level, value);
  for_each (Item, item, items)
    g_ptr_array_add(result, item_substituted(generator, item, substitution));
  return result;
}

/* Copies of those that have a point in `part`. */
GPtrArray *items_within(Generator *generator, const GPtrArray *items, isl_set *part) {
  GPtrArray *result = arena_list(generator->arena);
  for_each (Item, item, items)
    if (isl_set_is_disjoint(item->points, part) == isl_bool_false)
      g_ptr_array_add(result, item_copy(generator, item));
  return result;
}

static const PlanLoop *loop_at(const Item *item, int level) {
  return level < item->depth ? item->piece->loops[level] : NULL;
}

const PlanLoop *items_loop(const GPtrArray *items, int level) {
  const PlanLoop *first = loop_at(item_at(items, 0), level);
  return first == loop_at(item_at(items, items->len - 1), level) ? first : NULL;
}

/* The items from `first` on that share its loop at this level or, like it, have none. */
GPtrArray *items_group(Generator *generator, const GPtrArray *items, guint first, int level) {
  GPtrArray *group = arena_list(generator->arena);
  const PlanLoop *loop = loop_at(item_at(items, first), level);
  for (guint i = first; i < items->len && loop_at(item_at(items, i), level) == loop; i++)
    g_ptr_array_add(group, item_at(items, i));
  return group;
}

isl_set *items_points(Generator *generator, const GPtrArray *items) {
  isl_set *points = isl_set_empty(isl_space_copy(generator->space));
  for_each (Item, item, items)
    points = isl_set_union(points, isl_set_copy(item->points));
  return own(generator, isl_set, points);
}

/* One copy of the items for each value of their loop; NULL if those are not a few constants. */
static GPtrArray *unrolled(Generator *generator, const GPtrArray *items, int level) {
  isl_set *points = items_points(generator, items);
  long first, last;
  if (!value_to_long(isl_set_dim_min_val(isl_set_copy(points), level), &first) ||
      !value_to_long(isl_set_dim_max_val(isl_set_copy(points), level), &last) ||
      (last - first + 1) * items->len > MAX_UNROLLED_ITEMS)
    return NULL;
  GPtrArray *result = arena_list(generator->arena);
  for (long value = first; value <= last; value++) {
    isl_aff *constant = isl_aff_val_on_domain_space(
        isl_space_copy(generator->space), isl_val_int_from_si(generator->scop->ctx, value));
    GPtrArray *copies =
        items_substituted(generator, items, level, own(generator, isl_aff, constant));
    for_each (Item, copy, copies) {
      copy->depth = level;
      g_ptr_array_add(result, copy);
    }
  }
  return result;
}

/* Writes out the unrolled loops that have no other loop inside. */
GPtrArray *items_unrolled(Generator *generator, const GPtrArray *items, int level) {
  GPtrArray *result = arena_list(generator->arena);
  for (guint first = 0; first < items->len;) {
    GPtrArray *group = items_group(generator, items, first, level);
    const PlanLoop *loop = loop_at(item_at(items, first), level);
    first += group->len;
    if (loop)
      group = items_unrolled(generator, group, level + 1);
    bool may_unroll = loop && loop->is_unrolled;
    for_each (Item, item, group)
      may_unroll &= item->depth == level + 1;
    GPtrArray *copies = may_unroll ? unrolled(generator, group, level) : NULL;
    g_ptr_array_extend(result, copies ? copies : group, NULL, NULL);
  }
  return result;
}

/* [emitted counters] -> [cell]; NULL where that is no function. */
isl_multi_pw_aff *item_cell(Generator *generator, const Item *item, const Access *access) {
  if (!access->index)
    return NULL;
  return own(generator, isl_multi_pw_aff,
             isl_multi_pw_aff_pullback_multi_aff(isl_multi_pw_aff_copy(access->index),
                                                 isl_multi_aff_copy(item->instance)));
}

Stride item_stride(const Item *item, const Access *access, int level) {
  Stride longest = STRIDE_NONE;
  for (int d = 0; d < access->statement->depth; d++) {
    g_autoptr(isl_aff) iterator = isl_multi_aff_get_at(item->instance, d);
    Stride stride = isl_aff_involves_dims(iterator, isl_dim_in, level, 1) ? access_stride(access, d)
                                                                          : STRIDE_NONE;
    if (stride && (longest || ABS(affine_coefficient(iterator, level)) > 1))
      stride = MAX(stride, STRIDE_SHORT);
    longest = MAX(longest, stride);
  }
  return longest;
}

const Symbol *item_alias(const Item *item, const Node *node) {
  for (const Alias *alias = item->aliases; alias; alias = alias->next)
    if (alias->node == node)
      return alias->symbol;
  return NULL;
}

void item_add_alias(Generator *generator, Item *item, const Node *node, const Symbol *symbol) {
  Alias *alias = arena_make(generator->arena, Alias);
  *alias = (Alias){node, symbol, item->aliases};
  item->aliases = alias;
}

bool counter_falls(const Item *item, int level) {
  const PlanLoop *loop = item->piece->loops[level];
  bool rises = false;
  for (int d = 0; d < item->piece->statement->depth; d++)
    rises |= affine_coefficient(item->piece->values[level], d) > 0;
  return !rises && !loop->tile && loop->origin && loop->origin->direction < 0;
}
