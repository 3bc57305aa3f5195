/* Chooses values for a region's parameters, and evaluates its functions there. */
#include "workbench/sizes.h"

#include "transform/formula.h"

#include <math.h>

/* Takes `value`. */
static double number_of(isl_val *value) {
  g_autoptr(isl_val) owned = value;
  return proven(isl_val_is_rat(value)) ? isl_val_get_d(value) : NAN;
}

Interval set_interval(isl_set *set, int dimension) {
  Interval range = {number_of(isl_set_dim_min_val(isl_set_copy(set), dimension)),
                    number_of(isl_set_dim_max_val(isl_set_copy(set), dimension))};
  return range.low <= range.high ? range : (Interval){0, -1};
}

/* Takes `allowed`, and keeps the part of it that is in `wish`, if there is one. */
static isl_set *prefer(isl_set *allowed, isl_set *wish) {
  g_autoptr(isl_set) before = allowed;
  g_autoptr(isl_set) both = isl_set_intersect(isl_set_copy(allowed), wish);
  return isl_set_is_empty(both) == isl_bool_false ? isl_set_coalesce(g_steal_pointer(&both))
                                                  : g_steal_pointer(&before);
}

static double nearest_value(isl_set *allowed, int parameter, int wanted) {
  g_autoptr(isl_set) values = isl_set_move_dims(isl_set_from_params(isl_set_copy(allowed)),
                                                isl_dim_set, 0, isl_dim_param, parameter, 1);
  double above = number_of(
      isl_set_dim_min_val(isl_set_lower_bound_si(isl_set_copy(values), isl_dim_set, 0, wanted), 0));
  double below = number_of(
      isl_set_dim_max_val(isl_set_upper_bound_si(isl_set_copy(values), isl_dim_set, 0, wanted), 0));
  return isnan(above)                      ? isnan(below) ? wanted : below
         : wanted - below < above - wanted ? below
                                           : above;
}

static void fix_parameter(Sizes *sizes, int parameter, long wanted) {
  double value = nearest_value(sizes->point, parameter, CLAMP(wanted, -LARGEST_SIZE, LARGEST_SIZE));
  sizes->values[parameter] = CLAMP(value, G_MININT, G_MAXINT);
  sizes->point =
      isl_set_fix_si(sizes->point, isl_dim_param, parameter, (int)sizes->values[parameter]);
}

Sizes *sizes_new(const Scop *scop, const json_t *wanted, int usual) {
  Arena *arena = arena_new();
  Sizes *sizes = arena_make(arena, Sizes);
  int count = isl_set_dim(scop->context, isl_dim_param);
  *sizes = (Sizes){
      arena, scop, isl_set_copy(scop->context),
      arena_keep(arena, g_new0(double, count + 1), g_free),
      arena_keep(arena, g_malloc0_n(scop->statements->len, sizeof *sizes->iterators), g_free)};
  for (int p = 0; p < count; p++)
    if (json_is_integer(json_object_get(wanted, parameter_label(scop, p))))
      fix_parameter(sizes, p, field_number(wanted, parameter_label(scop, p), 0));
  if (!usual)
    sizes->point = prefer(sizes->point, isl_set_copy(scop->known_sizes));
  for_each (Statement, statement, scop->statements)
    sizes->point = prefer(sizes->point, isl_set_params(isl_set_copy(statement->domain)));
  for (int p = 0; p < count; p++)
    fix_parameter(sizes, p, usual ? usual : NOMINAL_SIZE);
  for_each (Statement, statement, scop->statements) {
    g_autoptr(isl_set) domain = sizes_apply(sizes, isl_set_copy(statement->domain));
    for (int d = 0; d < statement->depth; d++)
      sizes->iterators[statement->index][d] = set_interval(domain, d);
  }
  return sizes;
}

void sizes_free(Sizes *sizes) {
  isl_set_free(sizes->point);
  arena_free(sizes->arena);
}

json_t *sizes_json(const Sizes *sizes) {
  json_t *json = json_object();
  for (int p = 0; p < isl_set_dim(sizes->point, isl_dim_param); p++) {
    bool is_used = false;
    for_each (Statement, statement, sizes->scop->statements)
      for_each (Access, access, statement->accesses)
        is_used |= proven(isl_map_involves_dims(access->relation, isl_dim_param, p, 1));
    if (is_used)
      json_object_set_new(json, parameter_label(sizes->scop, p),
                          json_integer((json_int_t)sizes->values[p]));
  }
  return json;
}

isl_set *sizes_apply(const Sizes *sizes, isl_set *set) {
  return isl_set_project_out_all_params(isl_set_intersect_params(set, isl_set_copy(sizes->point)));
}

/* floor((constant + factors . iterators + the sum of each term's factor times it) / divisor) */
struct Linear {
  double constant, divisor, factors[MAX_DEPTH];
  int depth;
  double factor; /* as a term */
  const Linear *terms, *next_term;
};

static Linear *compile(const Sizes *sizes, isl_aff *rational) {
  Linear *linear = arena_make(sizes->arena, Linear);
  g_autoptr(isl_aff) function = isl_aff_align_params(
      isl_aff_scale_val(isl_aff_copy(rational), isl_aff_get_denominator_val(rational)),
      isl_set_get_space(sizes->point));
  linear->divisor = number_of(isl_aff_get_denominator_val(rational));
  linear->constant = number_of(isl_aff_get_constant_val(function));
  linear->depth = MIN(isl_aff_dim(function, isl_dim_in), MAX_DEPTH);
  for (int p = 0; p < isl_set_dim(sizes->point, isl_dim_param); p++)
    linear->constant +=
        sizes->values[p] * number_of(isl_aff_get_coefficient_val(function, isl_dim_param, p));
  for (int d = 0; d < linear->depth; d++)
    linear->factors[d] = number_of(isl_aff_get_coefficient_val(function, isl_dim_in, d));
  for (int k = 0; k < isl_aff_dim(function, isl_dim_div); k++) {
    double factor = number_of(isl_aff_get_coefficient_val(function, isl_dim_div, k));
    if (!(fabs(factor) > 0))
      continue;
    g_autoptr(isl_aff) quotient = isl_aff_get_div(function, k);
    Linear *term = compile(sizes, quotient);
    term->factor = factor;
    term->next_term = linear->terms;
    linear->terms = term;
  }
  return linear;
}

const Linear *linear_new(const Sizes *sizes, isl_aff *function) { return compile(sizes, function); }

double linear_value(const Linear *linear, const double *iterators) {
  double sum = linear->constant;
  for (int d = 0; d < linear->depth; d++)
    sum += linear->factors[d] * iterators[d];
  for (const Linear *term = linear->terms; term; term = term->next_term)
    sum += term->factor * linear_value(term, iterators);
  return floor(sum / linear->divisor);
}

static void add_scaled(Interval *sum, double factor, Interval range) {
  sum->low += factor * (factor < 0 ? range.high : range.low);
  sum->high += factor * (factor < 0 ? range.low : range.high);
}

Interval linear_range(const Linear *linear, const Interval *iterators) {
  Interval sum = {linear->constant, linear->constant};
  for (int d = 0; d < linear->depth; d++)
    add_scaled(&sum, linear->factors[d], iterators[d]);
  for (const Linear *term = linear->terms; term; term = term->next_term)
    add_scaled(&sum, term->factor, linear_range(term, iterators));
  return (Interval){floor(sum.low / linear->divisor), floor(sum.high / linear->divisor)};
}

GPtrArray *access_subscripts(const Sizes *sizes, const Access *access) {
  if (!access->index || isl_multi_pw_aff_dim(access->index, isl_dim_in) != access->statement->depth)
    return NULL;
  GPtrArray *subscripts = arena_list(sizes->arena);
  for (int d = 0; d < isl_multi_pw_aff_size(access->index); d++) {
    g_autoptr(isl_pw_aff) cases = isl_multi_pw_aff_get_at(access->index, d);
    if (isl_pw_aff_n_piece(cases) > 1)
      cases = isl_pw_aff_coalesce(isl_pw_aff_intersect_params(
          isl_pw_aff_intersect_domain(cases, isl_set_copy(access->statement->domain)),
          isl_set_copy(sizes->point)));
    g_autoptr(isl_aff) subscript = affine_single_piece(cases);
    if (!subscript)
      return NULL;
    g_ptr_array_add(subscripts, compile(sizes, subscript));
  }
  return subscripts;
}
