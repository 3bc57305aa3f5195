/* Estimates, as C text, how many operations a nest will perform. */
#include "codegen/generator.h"

enum { NARROW = 2048 };

/* NULL if it has no bound. */
static isl_pw_aff *extent_of(Generator *generator, isl_set *set, int d) {
  g_autoptr(isl_pw_aff) last = set_extreme(set, d, true, generator->scop->context, -1);
  g_autoptr(isl_pw_aff) first = set_extreme(set, d, false, generator->scop->context, 0);
  return first && last ? isl_pw_aff_add_constant_val(
                             isl_pw_aff_sub(g_steal_pointer(&last), g_steal_pointer(&first)),
                             isl_val_one(generator->scop->ctx))
                       : NULL;
}

/* Of a loop in a box or a helper, as a function of the sizes; NULL if they do not bound it. */
static isl_pw_aff *hidden_length(Generator *generator, const Statement *statement, int d) {
  for_each (Access, access, statement->accesses) {
    g_autoptr(isl_pw_aff) length = isl_set_dim(access->domain, isl_dim_set) > d
                                       ? extent_of(generator, access->domain, d)
                                       : NULL;
    if (length && isl_pw_aff_n_piece(length) <= 2 && !proven(isl_pw_aff_is_cst(length)))
      return g_steal_pointer(&length);
  }
  return NULL;
}

/* Puts those lengths in the place of the guesses that the statement's cost holds. */
static void add_hidden_lengths(Generator *generator, const Statement *statement, GPtrArray *lengths,
                               double *constant) {
  for (int d = 0; d < MIN(statement->inner_depth, MOST_UNSEEN_LOOPS); d++) {
    g_autoptr(isl_pw_aff) length = hidden_length(generator, statement, statement->depth + d);
    if (!length)
      continue;
    *constant /= UNSEEN_ITERATIONS;
    g_ptr_array_add(
        lengths, (char *)keep_text(
                     generator, parameter_function_text(length, generator->scop->context, true)));
  }
}

/* The product of the lengths of an item's loops, apart from those known to be short. */
static const char *instances_text(Generator *generator, const Item *item, Scope scope,
                                  double *constant) {
  GPtrArray *lengths = arena_list(generator->arena);
  for (int level = scope.level; level < item->depth; level++) {
    const PlanLoop *loop = item->piece->loops[level];
    *constant /= loop_gain(loop);
    if (loop->tile || loop->is_wavefront || loop->role)
      continue;
    /* One step of a free schedule holds only a sliver of the loops inside. */
    const PlanLoop *around = scope.level ? item->piece->loops[scope.level - 1] : loop;
    long sliver = around->role == COUNTS_STEPS && !item->piece->loops[scope.level]->tile
                      ? level_width(item->points, level, level)
                      : G_MAXINT64;
    if (sliver <= NARROW) {
      *constant *= (double)sliver;
      continue;
    }
    isl_set *line = set_without_levels(generator, item->points, level + 1, generator->depth);
    line = set_without_levels(generator, line, scope.level, level);
    long width = level_width(both_sets(generator, line, scope.known), scope.level, level);
    if (width <= NARROW) {
      *constant *= (double)width;
      continue;
    }
    Range range = range_of(generator, line, scope.known, level);
    g_ptr_array_add(lengths, (char *)range_length_text(generator, &range));
  }
  add_hidden_lengths(generator, item->piece->statement, lengths, constant);
  return joined(generator, lengths, " * ");
}

/* Whether the loop gets longer or shorter with those round it, as in a triangle. */
static bool is_sloped(const Statement *statement, int d) {
  g_autoptr(isl_set) outer = isl_set_remove_divs(isl_set_project_out(
      isl_set_copy(statement->domain), isl_dim_set, d + 1, statement->depth - d - 1));
  g_autoptr(isl_set) box =
      isl_set_intersect(isl_set_eliminate(isl_set_copy(outer), isl_dim_set, 0, d),
                        isl_set_eliminate(isl_set_copy(outer), isl_dim_set, d, 1));
  return !proven(isl_set_is_subset(box, outer));
}

/* The same for all the instances of its statement. */
static const char *all_instances_text(Generator *generator, const Statement *statement,
                                      double *constant) {
  isl_set *context = generator->scop->context;
  GPtrArray *lengths = arena_list(generator->arena);
  for (int d = 0; d < statement->depth; d++) {
    g_autoptr(isl_pw_aff) length = extent_of(generator, statement->domain, d);
    long width = level_width(statement->domain, d, d);
    *constant /= d && width > NARROW && is_sloped(statement, d) ? 2 : 1;
    if (width <= NARROW)
      *constant *= (double)width;
    else
      g_ptr_array_add(lengths,
                      (char *)keep_text(generator, parameter_function_text(length, context, true)));
  }
  add_hidden_lengths(generator, statement, lengths, constant);
  return joined(generator, lengths, " * ");
}

/* Without a scope, each statement counts whole, and once. */
static const char *sum_text(Generator *generator, const GPtrArray *items, const Scope *scope) {
  GPtrArray *products = arena_list(generator->arena), *terms = arena_list(generator->arena);
  GHashTable *counted = arena_table(generator->arena);
  g_autofree double *weights = g_new0(double, items->len);
  for_each (Item, item, items) {
    const Statement *statement = item->piece->statement;
    if (!scope && (statement->is_copy_back || !g_hash_table_add(counted, (void *)statement)))
      continue;
    double weight = statement_cost(statement);
    const char *product = scope ? instances_text(generator, item, *scope, &weight)
                                : all_instances_text(generator, statement, &weight);
    guint at = products->len;
    if (!g_ptr_array_find_with_equal_func(products, product, g_str_equal, &at))
      g_ptr_array_add(products, (char *)product);
    weights[at] += weight;
  }
  for_each (const char, product, products)
    g_ptr_array_add(terms, (char *)format(generator, "%.0f.0%s%s", MAX(weights[product_index], 1),
                                          product[0] ? " * " : "", product));
  return terms->len ? joined(generator, terms, " + ") : "0";
}

const char *work_text(Generator *generator, const GPtrArray *items, Scope scope) {
  return sum_text(generator, items_within(generator, items, scope.known), &scope);
}

const char *whole_work_text(Generator *generator, const GPtrArray *items) {
  return sum_text(generator, items, NULL);
}

/* A kernel with few rows or columns would mostly pack and pad. NULL if there is no kernel. */
const char *kernel_size_test(Generator *generator, const GPtrArray *items, Scope scope) {
  enum { FEWEST_LINES = 3 };
  GPtrArray *tests = arena_list(generator->arena);
  GPtrArray *running = items_within(generator, items, scope.known);
  for_each (Item, item, running)
    for (int level = 1; level < item->depth; level++) {
      if (!item->piece->loops[level - 1]->is_kernel)
        continue;
      const char *lengths[2];
      for (int side = 0; side < 2; side++) {
        int at = level - 1 + side;
        isl_set *line = set_without_levels(generator, item->points, at + 1, generator->depth);
        Range range =
            range_of(generator, set_without_levels(generator, line, 0, at), scope.known, at);
        lengths[side] = range_length_text(generator, &range);
      }
      const char *test = format(generator, "LW_IS_WORTH(LW_MIN(%s, %s), %d)", lengths[0],
                                lengths[1], FEWEST_LINES);
      if (!g_ptr_array_find_with_equal_func(tests, test, g_str_equal, NULL))
        g_ptr_array_add(tests, (char *)test);
    }
  const char *any = joined(generator, tests, " || ");
  return tests->len > 1 ? format(generator, "(%s)", any) : tests->len ? any : NULL;
}

/* While a grid fits the caches, tiles in time gain only by threads, or by whole vectors along a
   long row. NULL if there are no such tiles. */
const char *stencil_size_test(Generator *generator) {
  enum { ROW_FOR_THREADS = 48, ROW_FOR_VECTORS = 96, LAST_CACHE = 8 /* times the second */ };
  const Statement *statement = plan_tiled_stencil(generator->plan);
  if (!statement)
    return NULL;
  const char *row = NULL,
             *bytes = format(generator, "%ld.0", statement_target(statement)->place->type->bytes);
  for (int d = 1; d < statement->depth; d++) {
    g_autoptr(isl_pw_aff) length = extent_of(generator, statement->domain, d);
    if (!length)
      return NULL;
    row = keep_text(generator, parameter_function_text(length, generator->scop->context, true));
    bytes = format(generator, "%s * %s", bytes, row);
  }
  long cache = target_here()->l2_bytes;
  const char *test = format(generator, "LW_IS_WORTH(%s, %ld) || (lw_has_chunks && %s >= %d)", bytes,
                            LAST_CACHE * cache, row, ROW_FOR_VECTORS);
  if (!generator->has_team)
    return format(generator, "(%s)", test);
  return format(generator, "(%s || ((%s >= %d || %s >= %ld)%s))", test, row, ROW_FOR_THREADS, bytes,
                cache, forms_round_alike(generator) ? " && (LW_IS_LOOSE || lw_threads() > 1)" : "");
}
