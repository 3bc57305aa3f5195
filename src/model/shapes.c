/* Gives each array its dimensions and each access its relation. A flat subscript such as
   `i * n + j` is taken apart by its strides, on the tested assumption that j stays within n. */
#include "model/builder.h"

enum { MAX_STRIDES = 6, LARGEST_CARRY = 2 };

/* One subscript of all the accesses to an array, as coordinates along its strides. */
typedef struct {
  const GPtrArray *accesses;
  int step, count;
  Dimension dimensions[MAX_STRIDES];       /* the largest stride first */
  isl_pw_aff *(*coordinates)[MAX_STRIDES]; /* by access; NULL where the subscript is unknown */
} Layout;

static const Polynomial *subscript(const Access *access, int step) {
  return access->place->steps[step].index;
}

/* Sets `rest` to a / b, if b divides a. */
static bool monomial_divide(const Monomial *a, const Monomial *b, Monomial *rest) {
  int matched = 0;
  *rest = (Monomial){0};
  for (int i = 0; i < a->count; i++)
    if (matched < b->count && a->factors[i] == b->factors[matched])
      matched++;
    else
      rest->factors[rest->count++] = a->factors[i];
  return matched == b->count;
}

static isl_pw_aff *on_domain_of(Builder *builder, isl_pw_aff *invariant, const Access *access) {
  return keep_function(builder, isl_pw_aff_insert_domain(isl_pw_aff_copy(invariant),
                                                         isl_set_get_space(access->domain)));
}

static isl_pw_aff *plus_times(Builder *builder, isl_pw_aff *a, isl_pw_aff *b, long times) {
  isl_pw_aff *scaled =
      isl_pw_aff_scale_val(isl_pw_aff_copy(b), isl_val_int_from_si(builder->ctx, times));
  return keep_function(builder, isl_pw_aff_add(isl_pw_aff_copy(a), scaled));
}

static bool add_stride(Layout *layout, const Monomial *stride) {
  int at = 0;
  for (; at < layout->count && layout->dimensions[at].stride.count >= stride->count; at++)
    if (monomial_equal(&layout->dimensions[at].stride, stride))
      return true;
  if (layout->count == MAX_STRIDES)
    return false;
  for (int i = layout->count++; i > at; i--)
    layout->dimensions[i] = layout->dimensions[i - 1];
  layout->dimensions[at] = (Dimension){.step = layout->step, .stride = *stride, .multiple = 1};
  return true;
}

static bool find_strides(Builder *builder, Layout *layout) {
  add_stride(layout, &(Monomial){0});
  for_each (Access, access, layout->accesses) {
    const Polynomial *index = subscript(access, layout->step);
    for (int t = 0; index && t < index->count; t++)
      if (!function_is_invariant(builder, index->terms[t].coefficient) &&
          !add_stride(layout, &index->terms[t].monomial))
        return false;
  }
  return true;
}

/* A term that is no stride is fixed, and joins the largest stride that divides it. */
static bool add_to_coordinate(Builder *builder, Layout *layout, guint a, const struct Term *term) {
  const Access *access = layout->accesses->pdata[a];
  Polynomial rest = {.count = 1};
  int d = 0;
  while (!monomial_divide(&term->monomial, &layout->dimensions[d].stride, &rest.terms[0].monomial))
    d++;
  isl_pw_aff *part = term->coefficient;
  if (rest.terms[0].monomial.count) {
    rest.terms[0].coefficient =
        keep_function(builder, isl_pw_aff_project_domain_on_params(isl_pw_aff_copy(part)));
    part = polynomial_affine(builder, &rest);
    if (!part)
      return false;
    part = on_domain_of(builder, part, access);
  }
  layout->coordinates[a][d] = plus_times(builder, layout->coordinates[a][d], part, 1);
  return true;
}

static bool stays_within(Builder *builder, const Access *access, isl_pw_aff *coordinate,
                         isl_pw_aff *length) {
  g_autoptr(isl_set) inside =
      isl_set_intersect(isl_pw_aff_nonneg_set(isl_pw_aff_copy(coordinate)),
                        isl_pw_aff_lt_set(isl_pw_aff_copy(coordinate), isl_pw_aff_copy(length)));
  g_autoptr(isl_set) reached =
      isl_set_intersect_params(isl_set_copy(access->domain), isl_set_copy(builder->scop->context));
  return proven(isl_set_is_subset(reached, inside));
}

static bool shares_parameter(isl_pw_aff *function, isl_pw_aff *other) {
  for (int i = 0; i < isl_pw_aff_dim(other, isl_dim_param); i++) {
    g_autoptr(isl_id) id = isl_pw_aff_get_dim_id(other, isl_dim_param, i);
    if (proven(isl_pw_aff_involves_param_id(other, id)) &&
        proven(isl_pw_aff_involves_param_id(function, id)))
      return true;
  }
  return false;
}

/* `a[at - n]` is one row up, while `a[row + n - 1 - j]` is in its own row. */
static void carry_rows(Builder *builder, const Access *access, isl_pw_aff **outer,
                       isl_pw_aff **inner, const Factor *factor) {
  isl_pw_aff *length = on_domain_of(builder, factor->value, access);
  long constant, rows = 0;
  if (!affine_is_constant(length, &constant) && !shares_parameter(*inner, length))
    return;
  for (int i = 0; i <= 2 * LARGEST_CARRY; i++) {
    long tried = i % 2 ? -(i + 1) / 2 : i / 2;
    isl_pw_aff *rest = plus_times(builder, *inner, length, -tried);
    if (stays_within(builder, access, rest, length)) {
      rows = tried;
      break;
    }
    if (shares_parameter(*inner, length) && !shares_parameter(rest, length))
      rows = tried;
  }
  *inner = plus_times(builder, *inner, length, -rows);
  *outer =
      keep_function(builder, isl_pw_aff_add_constant_val(isl_pw_aff_copy(*outer),
                                                         isl_val_int_from_si(builder->ctx, rows)));
}

static bool find_coordinates(Builder *builder, Layout *layout) {
  for_each (Access, access, layout->accesses) {
    const Polynomial *index = subscript(access, layout->step);
    isl_pw_aff **coordinates = layout->coordinates[access_index];
    for (int d = 0; index && d < layout->count; d++)
      coordinates[d] = keep_function(builder, isl_pw_aff_zero_on_domain(isl_local_space_from_space(
                                                  isl_set_get_space(access->domain))));
    for (int t = 0; index && t < index->count; t++)
      if (!add_to_coordinate(builder, layout, access_index, &index->terms[t]))
        return false;
    Monomial ratio;
    for (int inner = layout->count - 1; index && inner > 0; inner--)
      for (int outer = 0; outer < inner; outer++)
        if (monomial_divide(&layout->dimensions[outer].stride, &layout->dimensions[inner].stride,
                            &ratio) &&
            ratio.count == 1)
          carry_rows(builder, access, &coordinates[outer], &coordinates[inner], ratio.factors[0]);
  }
  return true;
}

/* In `a[2 * (i * n + j) + 1]` the rows are 2 n long. */
static void extract_multiple(Builder *builder, Layout *layout, int d) {
  long multiple = 0;
  for (guint a = 0; a < layout->accesses->len; a++)
    if (layout->coordinates[a][d])
      multiple = greatest_common_divisor(multiple, affine_content(layout->coordinates[a][d]));
  if (multiple <= 1)
    return;
  layout->dimensions[d].multiple = multiple;
  for (guint a = 0; a < layout->accesses->len; a++)
    if (layout->coordinates[a][d])
      layout->coordinates[a][d] = keep_function(
          builder, isl_pw_aff_scale_down_val(isl_pw_aff_copy(layout->coordinates[a][d]),
                                             isl_val_int_from_si(builder->ctx, multiple)));
}

/* Remainders matter here: under `j += 2`, a[j + 1] stays in its row only if that is even. */
static isl_pw_aff *extreme_value(Builder *builder, isl_set *values, bool greatest) {
  enum { MOST_PIECES = 2 };
  isl_set *context = builder->scop->context;
  long otherwise = greatest ? -1 : 0;
  isl_pw_aff *rough = keep_function(builder, set_extreme(values, 0, greatest, context, otherwise));
  if (!rough || !proven(isl_set_involves_locals(values)))
    return rough;
  isl_pw_aff *exact = keep_function(
      builder, line_extreme(isl_set_intersect_params(isl_set_copy(values), isl_set_copy(context)),
                            greatest, context, otherwise));
  return exact && isl_pw_aff_n_piece(exact) <= MAX(MOST_PIECES, isl_pw_aff_n_piece(rough)) ? exact
                                                                                           : rough;
}

static void find_range(Builder *builder, Layout *layout, int d) {
  g_autoptr(isl_set) values = isl_set_empty(isl_space_set_alloc(builder->ctx, 0, 1));
  for_each (Access, access, layout->accesses)
    if (layout->coordinates[access_index][d])
      values = isl_set_union(values, isl_set_apply(isl_set_copy(access->domain),
                                                   isl_map_from_pw_aff(isl_pw_aff_copy(
                                                       layout->coordinates[access_index][d]))));
  layout->dimensions[d].low = extreme_value(builder, values, false);
  layout->dimensions[d].high = extreme_value(builder, values, true);
}

static bool is_bounded(const Dimension *dimension) { return dimension->low && dimension->high; }

static bool layout_find(Builder *builder, Layout *layout) {
  layout->count = 0;
  layout->coordinates = arena_keep(
      builder->arena, g_malloc0_n(layout->accesses->len, sizeof *layout->coordinates), g_free);
  if (!find_strides(builder, layout) || !find_coordinates(builder, layout))
    return false;
  for (int d = 0; d < layout->count; d++) {
    if (d + 1 < layout->count)
      extract_multiple(builder, layout, d);
    find_range(builder, layout, d);
  }
  return !budget_spent(builder->ctx);
}

static bool assume_positive_strides(Builder *builder, const Layout *layout) {
  for (int d = 0; d < layout->count; d++)
    for (int f = 0; f < layout->dimensions[d].stride.count; f++)
      if (!assume(builder, keep_set(builder, isl_pw_aff_nonneg_set(isl_pw_aff_copy(
                                                 layout->dimensions[d].stride.factors[f]->value)))))
        return false;
  return true;
}

static void append_term(Builder *builder, GString *sum, const char *cast, isl_pw_aff *amount,
                        const Dimension *dimension) {
  long value;
  if (affine_is_constant(amount, &value) && value == 0)
    return;
  bool is_scaled = dimension->stride.count || dimension->multiple > 1;
  g_autofree char *text =
      parameter_function_text(amount, builder->scop->context, is_scaled || sum->len || *cast);
  g_autofree char *stride = monomial_text(builder->scop, &dimension->stride);
  g_string_append_printf(sum, "%s%s%s", sum->len ? " + " : "", cast, text);
  if (dimension->multiple > 1)
    g_string_append_printf(sum, " * %ld", dimension->multiple);
  if (dimension->stride.count)
    g_string_append_printf(sum, " * %s", stride);
}

static bool is_chain(const Layout *layout) {
  Monomial ratio;
  for (int d = 1; d < layout->count; d++)
    if (!monomial_divide(&layout->dimensions[d - 1].stride, &layout->dimensions[d].stride, &ratio))
      return false;
  return true;
}

static isl_set *widths_under(const Access *access, isl_set *facts) {
  g_autoptr(isl_set) reached =
      isl_set_intersect_params(isl_set_copy(access->domain), isl_set_copy(facts));
  return set_widths(reached);
}

/* A factor that is no row's length, such as a block's, fits only if some loop is short or empty. */
static bool shortens_loops(Builder *builder, const Layout *layout, isl_set *condition) {
  isl_set *before = builder->scop->context, *after = both(builder, before, condition);
  if (!after || isl_set_n_basic_set(after) <= isl_set_n_basic_set(before))
    return false;
  for_each (Access, access, layout->accesses) {
    g_autoptr(isl_set) was = widths_under(access, before), is = widths_under(access, after);
    for (int d = 0; d < isl_set_dim(was, isl_dim_set); d++)
      if (set_largest(is, d) < MIN(set_largest(was, d), ORDINARY_SIZE))
        return true;
  }
  return false;
}

/* Different coordinates give different addresses if each stride exceeds all that is inside it. */
static bool assume_distinct(Builder *builder, const Layout *layout) {
  if (!assume_positive_strides(builder, layout))
    return false;
  g_autoptr(GString) inside = g_string_new(NULL);
  for (int d = layout->count - 1; d > 0; d--) {
    const Dimension *inner = &layout->dimensions[d], *outer = inner - 1;
    if (!is_bounded(inner))
      return false;
    isl_pw_aff *width = plus_times(builder, inner->high, inner->low, -1);
    Monomial ratio;
    if (!is_chain(layout)) {
      g_autofree char *stride = monomial_text(builder->scop, &outer->stride);
      append_term(builder, inside, "(double)", width, inner);
      test_assumptions(builder);
      require(builder, arena_printf(builder->arena, "%s < %ld.0 * %s",
                                    inside->len ? inside->str : "0", outer->multiple, stride));
      continue;
    }
    monomial_divide(&outer->stride, &inner->stride, &ratio);
    isl_pw_aff *length = monomial_affine(builder, &ratio);
    isl_pw_aff *room = plus_times(builder, plus_times(builder, length, length, outer->multiple - 1),
                                  width, -inner->multiple);
    room = isl_pw_aff_add_constant_val(isl_pw_aff_copy(room),
                                       isl_val_int_from_si(builder->ctx, -inner->multiple));
    isl_set *fits = keep_set(builder, isl_pw_aff_nonneg_set(room));
    if (shortens_loops(builder, layout, fits) || !assume(builder, fits))
      return false;
  }
  return true;
}

static void replace_subscript(Builder *builder, Access *access, int step, const Polynomial *index) {
  Place *place = arena_make(builder->arena, Place);
  *place = *access->place;
  place->steps[step].index = index;
  access->place = place;
  access->is_certain &= index != NULL;
  access->array->is_addressed |= !index;
}

/* Multiplies the strides out, if they are constants. */
static const Polynomial *flattened(Builder *builder, const Polynomial *index) {
  Polynomial *flat = arena_make(builder->arena, Polynomial);
  flat->count = 1;
  for (int t = 0; index && t < index->count; t++) {
    long times = 1, value;
    for (int f = 0; f < index->terms[t].monomial.count; f++) {
      if (!factor_fixed_value(builder, index->terms[t].monomial.factors[f], &value) ||
          __builtin_mul_overflow(times, value, &times) || ABS(times) > G_MAXINT32)
        return NULL;
    }
    isl_pw_aff *part = index->terms[t].coefficient;
    flat->terms[0].coefficient = t ? plus_times(builder, flat->terms[0].coefficient, part, times)
                                   : plus_times(builder, part, part, times - 1);
  }
  return index ? flat : NULL;
}

const char *element_text(Builder *builder, const Place *place, int steps) {
  g_autoptr(GString) text = g_string_new(place->root->text);
  for (int i = 0; i < steps; i++)
    g_string_append_printf(text, place->steps[i].member ? ".%s" : "[%s]",
                           place->steps[i].member ? place->steps[i].member : "0");
  return arena_printf(builder->arena, "%s", text->str);
}

static bool range_text(Builder *builder, const Layout *layout, const char **low,
                       const char **high) {
  g_autoptr(GString) least = g_string_new(NULL), greatest = g_string_new(NULL);
  if (!assume_positive_strides(builder, layout))
    return false;
  for (int d = 0; d < layout->count; d++) {
    if (!is_bounded(&layout->dimensions[d]))
      return false;
    const char *cast = layout->dimensions[d].stride.count ? "(unsigned long)" : "";
    append_term(builder, least, cast, layout->dimensions[d].low, &layout->dimensions[d]);
    append_term(builder, greatest, cast, layout->dimensions[d].high, &layout->dimensions[d]);
  }
  *low = arena_printf(builder->arena, "%s", least->len ? least->str : "0");
  *high = arena_printf(builder->arena, "%s", greatest->len ? greatest->str : "0");
  return true;
}

bool subscript_range(Builder *builder, const GPtrArray *accesses, int step, const char **low,
                     const char **high) {
  for_each (Access, access, accesses)
    if (!subscript(access, step))
      return false;
  Layout layout = {.accesses = accesses, .step = step};
  return layout_find(builder, &layout) && range_text(builder, &layout, low, high);
}

/* An inner subscript of a C array must not run on into the next row. */
static bool assume_in_row(Builder *builder, const Array *array, const Layout *layout) {
  const Dimension *only = &layout->dimensions[0];
  const Type *row = array->shape->steps[layout->step].container;
  const Root *base = root_base(array->shape->root);
  bool is_declared_later =
      !base->is_pointer && g_hash_table_contains(builder->scopes, base->variable);
  const char *low, *high;
  if (!row->length || (is_declared_later && row->length < 0) ||
      !range_text(builder, layout, &low, &high))
    return false;
  if (layout->count == 1) {
    g_autoptr(isl_pw_aff) now =
        isl_pw_aff_gist(isl_pw_aff_copy(only->high), isl_set_copy(builder->scop->known_sizes));
    long last;
    if ((row->length > 0 && affine_is_constant(now, &last) && last >= row->length) ||
        !assume(builder, keep_set(builder, isl_pw_aff_nonneg_set(isl_pw_aff_copy(only->low)))))
      return false;
  }
  test_assumptions(builder);
  if (layout->count > 1)
    require(builder, arena_printf(builder->arena, "(long)(%s) >= 0", low));
  if (is_declared_later)
    require(builder, arena_printf(builder->arena, "(long)(%s) < %ld", high, row->length));
  else if (!g_str_equal(high, "0"))
    require(builder, arena_printf(builder->arena, "LW_FITS(%s, %s)", high,
                                  element_text(builder, array->shape, layout->step)));
  return true;
}

static void forget_subscripts(Builder *builder, Array *array, int first, int last) {
  for_each (Access, access, array->accesses)
    for (int step = first; step <= last; step++)
      replace_subscript(builder, access, step, NULL);
}

/* A large literal is first taken for a row's length; in `(32 * block + i) * n` it is none. */
static const Polynomial *with_literals_folded(Builder *builder, const Polynomial *index) {
  const Polynomial *folded = NULL;
  for (int t = 0; index && t < index->count; t++) {
    Polynomial *part = arena_make(builder->arena, Polynomial);
    struct Term *term = &part->terms[part->count++];
    term->coefficient = index->terms[t].coefficient;
    for (int f = 0; f < index->terms[t].monomial.count; f++) {
      const Factor *factor = index->terms[t].monomial.factors[f];
      long value;
      if (affine_is_constant(factor->value, &value))
        term->coefficient = plus_times(builder, term->coefficient, term->coefficient, value - 1);
      else
        term->monomial.factors[term->monomial.count++] = factor;
    }
    folded = t ? polynomial_add(builder, folded, part, 1) : part;
  }
  return folded;
}

/* `a[i][k * step]` in one nest and `a[i][j]` in another would need a step as long as the row. */
static bool mixes_strides_in_row(Builder *builder, const Array *array, const Layout *layout) {
  bool has_strided = false, has_plain = false;
  if (!layout->step || array->shape->steps[layout->step].container->kind != TYPE_ARRAY ||
      layout->count != 2)
    return false;
  for (guint a = 0; a < layout->accesses->len; a++) {
    isl_pw_aff **along = layout->coordinates[a];
    bool strides = along[0] && !function_is_invariant(builder, along[0]);
    bool steps = along[1] && !function_is_invariant(builder, along[1]);
    has_strided |= strides && !steps;
    has_plain |= steps && !strides;
  }
  return has_strided && has_plain;
}

/* As `a[i]` does over all the rows that another nest takes one by one. */
static bool has_flat_sweep(Builder *builder, const Layout *layout) {
  for (guint a = 0; layout->count > 1 && a < layout->accesses->len; a++)
    if (layout->coordinates[a][0] && function_is_invariant(builder, layout->coordinates[a][0]))
      return true;
  return false;
}

static void lay_out(Builder *builder, Array *array, Layout *layout) {
  bool is_found = layout_find(builder, layout);
  if (is_found && !is_chain(layout)) {
    for_each (Access, access, array->accesses)
      replace_subscript(builder, access, layout->step,
                        with_literals_folded(builder, subscript(access, layout->step)));
    is_found = layout_find(builder, layout);
  }
  if (is_found && array->is_written && builder->scop->first != builder->scop->last &&
      mixes_strides_in_row(builder, array, layout))
    builder->scop->mixes_strides = true;
  if (is_found && (!array->is_written || assume_distinct(builder, layout)))
    return;
  bool is_mixed = is_found && has_flat_sweep(builder, layout);
  for_each (Access, access, array->accesses) {
    const Polynomial *index = subscript(access, layout->step), *flat = flattened(builder, index);
    builder->scop->mixes_strides |=
        is_mixed && index && !flat && builder->scop->statements->len > 1;
    replace_subscript(builder, access, layout->step, flat);
  }
  array->is_addressed = true;
  layout_find(builder, layout);
}

static void relate(Builder *builder, Access *access, guint index, const Layout *layouts,
                   int count) {
  isl_space *space = isl_space_from_domain(isl_set_get_space(access->domain));
  isl_map *relation = isl_map_from_domain(isl_set_copy(access->domain));
  isl_multi_pw_aff *function = isl_multi_pw_aff_zero(space);
  for (int l = 0; l < count; l++)
    for (int d = 0; d < layouts[l].count; d++) {
      isl_pw_aff *coordinate =
          subscript(access, layouts[l].step) ? layouts[l].coordinates[index][d] : NULL;
      if (!coordinate) {
        relation = isl_map_add_dims(relation, isl_dim_out, 1);
        function = isl_multi_pw_aff_free(function);
        continue;
      }
      relation =
          isl_map_flat_range_product(relation, isl_map_from_pw_aff(isl_pw_aff_copy(coordinate)));
      if (function)
        function = isl_multi_pw_aff_flat_range_product(
            function, isl_multi_pw_aff_from_pw_aff(isl_pw_aff_copy(coordinate)));
    }
  int depth = access->statement->depth, inner = isl_set_dim(access->domain, isl_dim_set) - depth;
  if (inner && function &&
      proven(isl_multi_pw_aff_involves_dims(function, isl_dim_in, depth, inner)))
    function = isl_multi_pw_aff_free(function);
  if (inner && function)
    function = isl_multi_pw_aff_drop_dims(function, isl_dim_in, depth, inner);
  relation = isl_map_coalesce(isl_map_project_out(relation, isl_dim_in, depth, inner));
  access->relation = arena_own(builder->arena, isl_map, relation);
  access->index = arena_own(builder->arena, isl_multi_pw_aff, function);
}

static void find_shape(Builder *builder, Array *array) {
  Layout layouts[MAX_STEPS];
  int count = 0;
  for (int step = 0; step < array->shape->step_count; step++) {
    const Step *model = &array->shape->steps[step];
    if (model->member)
      continue;
    Layout *layout = &layouts[count++];
    *layout = (Layout){.accesses = array->accesses, .step = step};
    lay_out(builder, array, layout);
    bool is_row = step > 0 && model->container->kind == TYPE_ARRAY;
    if (array->is_written && is_row && !assume_in_row(builder, array, layout))
      forget_subscripts(builder, array, MAX(0, place_row_step(array->shape)), step);
  }
  for (int l = 0; l < count; l++)
    for (int d = 0; d < layouts[l].count; d++)
      g_ptr_array_add(array->dimensions,
                      arena_keep(builder->arena,
                                 g_memdup2(&layouts[l].dimensions[d], sizeof(Dimension)), g_free));
  for_each (Access, access, array->accesses)
    if (access->statement)
      relate(builder, access, access_index, layouts, count);
}

void find_shapes(Builder *builder) {
  for_each (Array, array, builder->scop->arrays)
    if (!is_obstructed(builder))
      find_shape(builder, array);
}
