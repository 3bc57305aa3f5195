/* Arithmetic on sums of affine functions times fixed factors. */
#include "model/builder.h"
#include "support/intern.h"

enum { MAX_PIECES = 8, MAX_COEFFICIENT = 1 << 22 };

bool monomial_equal(const Monomial *a, const Monomial *b) {
  for (int i = 0; i < a->count && a->count == b->count; i++)
    if (a->factors[i] != b->factors[i])
      return false;
  return a->count == b->count;
}

static bool monomial_multiply(Monomial *product, const Factor *factor) {
  if (product->count == MAX_FACTORS)
    return false;
  int i = product->count++;
  for (; i > 0 && product->factors[i - 1]->serial > factor->serial; i--)
    product->factors[i] = product->factors[i - 1];
  product->factors[i] = factor;
  return true;
}

static isl_pw_aff *constant_function(Builder *builder, long value) {
  return isl_pw_aff_val_on_domain(isl_set_copy(builder->universe),
                                  isl_val_int_from_si(builder->ctx, value));
}

static isl_bool is_modest(isl_set *domain G_GNUC_UNUSED, isl_aff *piece, void *data G_GNUC_UNUSED) {
  for (int i = 0; i < isl_aff_dim(piece, isl_dim_param); i++) {
    g_autoptr(isl_val) size = isl_val_abs(isl_aff_get_coefficient_val(piece, isl_dim_param, i));
    if (!size || isl_val_cmp_si(size, MAX_COEFFICIENT) > 0)
      return isl_bool_false;
  }
  g_autoptr(isl_val) size = isl_val_abs(isl_aff_get_constant_val(piece));
  return isl_bool_ok(size && isl_val_cmp_si(size, 1L << 40) < 0);
}

/* Takes `coefficient`. False when the sum grows past what is worth modelling. */
static bool add_term(Builder *builder, Polynomial *sum, const Monomial *monomial,
                     isl_pw_aff *coefficient) {
  int t = 0;
  while (t < sum->count && !monomial_equal(&sum->terms[t].monomial, monomial))
    t++;
  if (t < sum->count)
    coefficient = isl_pw_aff_add(coefficient, isl_pw_aff_copy(sum->terms[t].coefficient));
  coefficient = keep_function(builder, coefficient);
  if (!coefficient || t == MAX_TERMS || isl_pw_aff_n_piece(coefficient) > MAX_PIECES ||
      !proven(isl_pw_aff_every_piece(coefficient, is_modest, NULL)))
    return false;
  sum->count = MAX(sum->count, t + 1);
  sum->terms[t] = (struct Term){*monomial, coefficient};
  long value;
  if (monomial->count && affine_is_constant(coefficient, &value) && value == 0)
    sum->terms[t] = sum->terms[--sum->count];
  return true;
}

const Polynomial *polynomial_of(Builder *builder, isl_pw_aff *function) {
  Polynomial *result = arena_make(builder->arena, Polynomial);
  return add_term(builder, result, &(Monomial){0}, function) ? result : NULL;
}

const Polynomial *polynomial_constant(Builder *builder, long value) {
  return polynomial_of(builder, constant_function(builder, value));
}

static isl_pw_aff *scaled(isl_pw_aff *function, long times) {
  return function ? isl_pw_aff_scale_val(isl_pw_aff_copy(function),
                                         isl_val_int_from_si(isl_pw_aff_get_ctx(function), times))
                  : NULL;
}

const Polynomial *polynomial_add(Builder *builder, const Polynomial *a, const Polynomial *b,
                                 long b_times) {
  if (!a || !b)
    return NULL;
  Polynomial *sum = arena_make(builder->arena, Polynomial);
  *sum = *a;
  for (int t = 0; t < b->count; t++)
    if (!add_term(builder, sum, &b->terms[t].monomial, scaled(b->terms[t].coefficient, b_times)))
      return NULL;
  return sum->count ? sum : polynomial_constant(builder, 0);
}

bool function_is_invariant(const Builder *builder, isl_pw_aff *function) {
  for (int i = 0; i < MAX_INNER_DEPTH; i++)
    if (isl_pw_aff_involves_param_id(function, builder->iterators[i]) != isl_bool_false)
      return false;
  return isl_pw_aff_involves_dims(function, isl_dim_in, 0, isl_pw_aff_dim(function, isl_dim_in)) ==
         isl_bool_false;
}

bool polynomial_is_invariant(const Builder *builder, const Polynomial *a) {
  for (int t = 0; a && t < a->count; t++)
    if (!function_is_invariant(builder, a->terms[t].coefficient))
      return false;
  return a;
}

bool polynomial_is_constant(const Polynomial *a, long *value) {
  return a && a->count == 1 && !a->terms[0].monomial.count &&
         affine_is_constant(a->terms[0].coefficient, value);
}

static const Factor *factor_of(Builder *builder, isl_pw_aff *value) {
  for_each (Factor, factor, builder->factors)
    if (proven(isl_pw_aff_is_equal(factor->value, value)))
      return factor;
  Factor *factor = arena_make(builder->arena, Factor);
  factor->value = keep_function(builder, isl_pw_aff_drop_unused_params(isl_pw_aff_copy(value)));
  factor->serial = (int)builder->factors->len;
  g_ptr_array_add(builder->factors, factor);
  return factor;
}

static bool add_product(Builder *builder, Polynomial *sum, const struct Term *a,
                        const struct Term *b) {
  long times, other;
  if (affine_is_constant(a->coefficient, &times) ||
      !function_is_invariant(builder, b->coefficient)) {
    const struct Term *swapped = a;
    a = b;
    b = swapped;
  }
  Monomial monomial = a->monomial;
  for (int i = 0; i < b->monomial.count; i++)
    if (!monomial_multiply(&monomial, b->monomial.factors[i]))
      return false;
  if (affine_is_constant(b->coefficient, &times)) {
    /* A large multiplier of an iterator may be a row length. */
    if (ABS(times) < SMALLEST_STRIDE || function_is_invariant(builder, a->coefficient))
      return add_term(builder, sum, &monomial, scaled(a->coefficient, times));
    g_autoptr(isl_pw_aff) size = constant_function(builder, ABS(times));
    return ABS(times) <= MAX_COEFFICIENT &&
           monomial_multiply(&monomial, factor_of(builder, size)) &&
           add_term(builder, sum, &monomial, scaled(a->coefficient, times < 0 ? -1 : 1));
  }
  if (!function_is_invariant(builder, b->coefficient))
    return false;
  const struct Term *fixed[] = {b, a};
  bool both_fixed =
      function_is_invariant(builder, a->coefficient) && !affine_is_constant(a->coefficient, &other);
  times = 1;
  for (int i = 0; i <= both_fixed; i++) {
    long part = affine_content(fixed[i]->coefficient);
    g_autoptr(isl_pw_aff) rest =
        isl_pw_aff_scale_down_val(scaled(fixed[i]->coefficient, part < 0 ? -1 : 1),
                                  isl_val_int_from_si(builder->ctx, ABS(part)));
    if (!rest || ABS(part) > MAX_COEFFICIENT ||
        !monomial_multiply(&monomial, factor_of(builder, rest)))
      return false;
    times *= part;
  }
  return add_term(builder, sum, &monomial,
                  both_fixed ? constant_function(builder, times) : scaled(a->coefficient, times));
}

const Polynomial *polynomial_multiply(Builder *builder, const Polynomial *a, const Polynomial *b) {
  if (!a || !b)
    return NULL;
  Polynomial *product = arena_make(builder->arena, Polynomial);
  for (int i = 0; i < a->count; i++)
    for (int j = 0; j < b->count; j++)
      if (!add_product(builder, product, &a->terms[i], &b->terms[j]))
        return NULL;
  return product->count ? product : polynomial_constant(builder, 0);
}

const Polynomial *polynomial_map(Builder *builder, const Polynomial *a, Rewrite *rewrite,
                                 void *data) {
  if (!a)
    return NULL;
  Polynomial *result = arena_make(builder->arena, Polynomial);
  *result = *a;
  for (int t = 0; t < a->count; t++)
    result->terms[t].coefficient =
        keep_function(builder, rewrite(isl_pw_aff_copy(a->terms[t].coefficient), data));
  return result;
}

static isl_pw_aff *zero_outside(isl_pw_aff *function, void *where) {
  isl_set *outside = isl_set_complement(isl_set_copy(where));
  isl_val *zero = outside ? isl_val_zero(isl_set_get_ctx(outside)) : NULL;
  return isl_pw_aff_union_add(isl_pw_aff_intersect_domain(function, isl_set_copy(where)),
                              isl_pw_aff_val_on_domain(outside, zero));
}

static isl_pw_aff *coalesced(isl_pw_aff *function, void *data G_GNUC_UNUSED) {
  return isl_pw_aff_coalesce(function);
}

const Polynomial *polynomial_choose(Builder *builder, isl_set *where, const Polynomial *there,
                                    const Polynomial *elsewhere) {
  isl_set *rest = without(builder, builder->universe, where);
  const Polynomial *sum =
      polynomial_add(builder, polynomial_map(builder, there, zero_outside, where),
                     polynomial_map(builder, elsewhere, zero_outside, rest), 1);
  return polynomial_map(builder, sum, coalesced, NULL);
}

/* Drops the pieces that are not reached. One that remains alone is extended everywhere. */
static isl_pw_aff *simplified(isl_pw_aff *function, void *reached) {
  if (proven(isl_pw_aff_isa_aff(function))) {
    g_autoptr(isl_aff) piece = affine_single_piece(function);
    if (isl_aff_dim(piece, isl_dim_div) == 0)
      return function;
  }
  function = isl_pw_aff_coalesce(isl_pw_aff_intersect_domain(function, isl_set_copy(reached)));
  isl_aff *piece = affine_single_piece(function);
  if (!piece)
    return isl_pw_aff_gist(function, isl_set_copy(reached));
  isl_pw_aff_free(function);
  return isl_pw_aff_from_aff(piece);
}

const Polynomial *polynomial_simplify(Builder *builder, const Polynomial *a) {
  /* A value may be printed where the iterators inside a statement have no name. */
  int named = builder->statement ? builder->statement->depth : builder->depth;
  isl_set *reached = named < builder->depth
                         ? without_iterators_from(builder, builder->domain, named)
                         : builder->domain;
  return polynomial_map(builder, a, simplified, both(builder, reached, builder->scop->context));
}

/* Relies on the value that named constants have in this build. */
static bool fix_value(Builder *builder, isl_pw_aff *function, long *value) {
  if (affine_is_constant(function, value))
    return true;
  g_autoptr(isl_pw_aff) now =
      isl_pw_aff_gist(isl_pw_aff_copy(function), isl_set_copy(builder->scop->known_sizes));
  if (!affine_is_constant(now, value))
    return false;
  isl_set *same = isl_pw_aff_eq_set(isl_pw_aff_copy(function), constant_function(builder, *value));
  return assume(builder, keep_set(builder, same));
}

bool factor_fixed_value(Builder *builder, const Factor *factor, long *value) {
  return fix_value(builder, factor->value, value);
}

bool polynomial_fixed_value(Builder *builder, const Polynomial *a, long *value) {
  return a && a->count == 1 && !a->terms[0].monomial.count &&
         fix_value(builder, a->terms[0].coefficient, value);
}

/* A product of parameters is a new parameter. */
isl_pw_aff *monomial_affine(Builder *builder, const Monomial *monomial) {
  if (monomial->count <= 1)
    return monomial->count ? monomial->factors[0]->value
                           : keep_function(builder, constant_function(builder, 1));
  g_autofree char *product = monomial_text(builder->scop, monomial);
  isl_pw_aff *value = g_hash_table_lookup(builder->parameters, intern(product));
  if (value)
    return value;
  test_assumptions(builder);
  require(builder, arena_printf(builder->arena, "LW_IS_MODEST((double)%s)", product));
  value = parameter(builder, "product", product, intern(product), NULL);
  for (int f = 0; f < monomial->count; f++) {
    isl_set *exceeds =
        isl_pw_aff_ge_set(isl_pw_aff_copy(value), scaled(monomial->factors[f]->value, 2));
    builder->usual_products = both(builder, builder->usual_products, keep_set(builder, exceeds));
  }
  return value;
}

isl_pw_aff *polynomial_affine(Builder *builder, const Polynomial *a) {
  if (!a)
    return NULL;
  if (a->count == 1 && !a->terms[0].monomial.count)
    return a->terms[0].coefficient;
  g_autoptr(isl_pw_aff) sum = constant_function(builder, 0);
  for (int t = 0; t < a->count; t++) {
    const struct Term *term = &a->terms[t];
    long times = 1, value;
    if (term->monomial.count && affine_is_constant(term->coefficient, &value)) {
      sum = isl_pw_aff_add(sum, scaled(monomial_affine(builder, &term->monomial), value));
      continue;
    }
    for (int f = 0; f < term->monomial.count; f++) {
      if (!factor_fixed_value(builder, term->monomial.factors[f], &value) ||
          ABS((double)value * (double)times) > MAX_COEFFICIENT)
        return NULL;
      times *= value;
    }
    sum = isl_pw_aff_add(sum, scaled(term->coefficient, times));
  }
  return keep_function(builder, g_steal_pointer(&sum));
}

const char *invariant_text(Builder *builder, const Polynomial *a) {
  isl_pw_aff *function = polynomial_is_invariant(builder, a) ? polynomial_affine(builder, a) : NULL;
  if (!function)
    return NULL;
  g_autofree char *text = parameter_function_text(function, builder->universe, true);
  return intern(text);
}

isl_multi_id *iterator_tuple(const Builder *builder, int depth) {
  isl_id_list *list = isl_id_list_alloc(builder->ctx, depth);
  for (int i = 0; i < depth; i++)
    list = isl_id_list_add(list, isl_id_copy(builder->iterators[i]));
  return isl_multi_id_from_id_list(isl_space_set_alloc(builder->ctx, 0, depth), list);
}

isl_set *set_over_loops(Builder *builder, isl_set *set, int depth) {
  set = isl_set_unbind_params(isl_set_copy(set), iterator_tuple(builder, depth));
  return without_iterators(builder, keep_set(builder, set));
}

typedef struct {
  Builder *builder;
  int depth;
} Lifting;

static isl_pw_aff *function_over_loops(isl_pw_aff *function, void *data) {
  const Lifting *lifting = data;
  g_autoptr(isl_multi_pw_aff) lifted = isl_multi_pw_aff_unbind_params_insert_domain(
      isl_multi_pw_aff_from_pw_aff(function), iterator_tuple(lifting->builder, lifting->depth));
  return isl_pw_aff_drop_unused_params(isl_multi_pw_aff_get_at(lifted, 0));
}

Value value_map(Builder *builder, Value value, Rewrite *rewrite, void *data) {
  if (!value.place)
    return (Value){polynomial_map(builder, value.number, rewrite, data), NULL};
  Place *place = arena_make(builder->arena, Place);
  *place = *value.place;
  for (int i = 0; i < place->step_count; i++)
    place->steps[i].index = polynomial_map(builder, place->steps[i].index, rewrite, data);
  return (Value){NULL, place};
}

Value value_over_loops(Builder *builder, Value value, int depth) {
  return value_map(builder, value, function_over_loops, &(Lifting){builder, depth});
}
