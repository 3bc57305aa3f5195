#include "closure/sample.h"

#include "support/affine.h"

enum { SAMPLE_BUDGET = 200000, MOST_VARIED = 4, SMALL = 3, MOST_SHOWN_DEPTH = 6 };

/* By depth: the size that a parameter gets, and the widest range that is drawn. */
static long size_for(int depth) { return depth <= 1 ? 12 : depth == 2 ? 8 : 4; }
static long width_for(int depth) { return depth <= 1 ? 30 : depth == 2 ? 12 : 5; }

void sample_clear(Sample *sample) {
  isl_set_free(sample->values);
  isl_union_set_free(sample->instances);
  isl_union_map_free(sample->dependences);
  *sample = (Sample){0};
}

static isl_union_set *set_at(isl_union_set *taken, isl_set *values) {
  return isl_union_set_project_out_all_params(
      isl_union_set_intersect_params(taken, isl_set_copy(values)));
}

isl_union_set *sample_set(const Sample *sample, isl_union_set *set) {
  return isl_union_set_intersect(set_at(set, sample->values),
                                 isl_union_set_copy(sample->instances));
}

isl_union_map *sample_map(const Sample *sample, isl_union_map *map) {
  g_autoptr(isl_union_map) fixed = isl_union_map_project_out_all_params(
      isl_union_map_intersect_params(map, isl_set_copy(sample->values)));
  return relation_within(fixed, sample->instances);
}

static isl_stat add_cropped(isl_set *set, void *data) {
  Sample *sample = data;
  int depth = isl_set_dim(set, isl_dim_set);
  for (int d = 0; d < depth; d++) {
    long low = 0, high = G_MAXLONG;
    bool has_low = value_to_long(isl_set_dim_min_val(isl_set_copy(set), d), &low);
    bool has_high = value_to_long(isl_set_dim_max_val(isl_set_copy(set), d), &high);
    if (proven(isl_set_is_empty(set)) ||
        (has_low && has_high && (double)high - (double)low < (double)width_for(depth)))
      continue;
    isl_val *first = isl_val_int_from_si(isl_set_get_ctx(set), has_low ? low : 0);
    set = isl_set_lower_bound_val(set, isl_dim_set, d, isl_val_copy(first));
    set = isl_set_upper_bound_val(set, isl_dim_set, d, isl_val_add_ui(first, size_for(depth) - 1));
    sample->is_cropped = true;
  }
  sample->instances = isl_union_set_add_set(sample->instances, set);
  return isl_stat_ok;
}

static isl_stat add_count(isl_set *taken, void *total) {
  g_autoptr(isl_set) set = taken;
  g_autoptr(isl_val) count = isl_set_count_val(set);
  *(double *)total += count ? isl_val_get_d(count) : 0;
  return isl_stat_ok;
}

/* Takes `values`. A case is better for having dependences, for being whole, and for its size. */
static double try_values(Sample *sample, isl_set *values, isl_union_set *instances,
                         isl_union_map *dependences) {
  isl_ctx *ctx = isl_set_get_ctx(values);
  budget_start(ctx, SAMPLE_BUDGET);
  *sample = (Sample){.values = values, .instances = isl_union_set_empty_ctx(ctx)};
  g_autoptr(isl_union_set) whole = set_at(isl_union_set_copy(instances), values);
  isl_union_set_foreach_set(whole, add_cropped, sample);
  sample->dependences = sample_map(sample, isl_union_map_copy(dependences));
  double count = 0;
  isl_union_set_foreach_set(sample->instances, add_count, &count);
  bool has_pairs = isl_union_map_is_empty(sample->dependences) == isl_bool_false;
  return budget_end(ctx) && count > 0
             ? 4 * has_pairs + 2 * !sample->is_cropped + count / (count + 1)
             : 0;
}

static isl_stat note_depth(isl_set *set, void *depth) {
  *(int *)depth = MAX(*(int *)depth, isl_set_dim(set, isl_dim_set));
  isl_set_free(set);
  return isl_stat_ok;
}

/* Each bit of `choice` makes one parameter a size; the others, such as a delay, stay small. */
static isl_set *chosen_values(isl_union_map *all, unsigned choice, long size) {
  isl_set *values = isl_set_universe(isl_union_map_get_space(all));
  for (int p = 0; p < isl_set_dim(values, isl_dim_param); p++)
    if (proven(isl_union_map_involves_dims(all, isl_dim_param, p, 1))) {
      values = isl_set_fix_si(values, isl_dim_param, p, choice & 1 ? (int)size : SMALL);
      choice >>= 1;
    }
  return values;
}

Sample sample_find(isl_union_set *instances, isl_union_map *dependences, isl_union_map *result,
                   char *const *assignments) {
  Sample best = {0};
  int depth = 0;
  isl_union_set_foreach_set(instances, note_depth, &depth);
  if (depth > MOST_SHOWN_DEPTH)
    return best;
  g_autoptr(isl_union_map) pairs = relation_union(dependences, result ? result : dependences);
  isl_set *given = assignments ? counts_parameters(instances, pairs, assignments, NULL) : NULL;
  if (given && try_values(&best, given, instances, dependences) > 0 && !best.is_cropped) {
    best.is_given = true;
    return best;
  }
  sample_clear(&best);
  g_autoptr(isl_union_map) all = isl_union_map_union(
      isl_union_map_from_domain(isl_union_set_copy(instances)), isl_union_map_copy(pairs));
  double best_score = 0;
  for (unsigned choice = 0; choice < 1U << MIN(isl_union_map_dim(all, isl_dim_param), MOST_VARIED);
       choice++) {
    Sample tried;
    double score =
        try_values(&tried, chosen_values(all, choice, size_for(depth)), instances, dependences);
    sample_clear(score > best_score ? &best : &tried);
    best = score > best_score ? tried : best;
    best_score = MAX(best_score, score);
  }
  return best;
}

char *values_text(isl_set *values) {
  GString *text = g_string_new(NULL);
  for (int p = 0; p < isl_set_dim(values, isl_dim_param); p++) {
    long value;
    if (value_to_long(isl_set_plain_get_val_if_fixed(values, isl_dim_param, p), &value))
      g_string_append_printf(text, "%s%s = %ld", text->len ? ", " : "",
                             isl_set_get_dim_name(values, isl_dim_param, p), value);
  }
  return g_string_free(text, FALSE);
}
