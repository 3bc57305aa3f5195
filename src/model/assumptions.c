/* Parameters, what is assumed of them, and the prologue that tests it. */
#include "model/builder.h"
#include "support/intern.h"
#include <string.h>

/* Parameters past this take the original loops, so that no generated bound can overflow. */
#define LARGEST_PARAMETER (1L << 40)

enum { MAX_CONTEXT_PIECES = 4 };

isl_set *both(Builder *builder, isl_set *a, isl_set *b) {
  if (a == builder->universe || b == builder->nothing)
    return b;
  if (b == builder->universe || a == builder->nothing)
    return a;
  return keep_set(builder, isl_set_coalesce(isl_set_intersect(isl_set_copy(a), isl_set_copy(b))));
}

isl_set *either(Builder *builder, isl_set *a, isl_set *b) {
  if (a == builder->nothing || b == builder->universe)
    return b;
  if (b == builder->nothing || a == builder->universe)
    return a;
  return keep_set(builder, isl_set_coalesce(isl_set_union(isl_set_copy(a), isl_set_copy(b))));
}

isl_set *without(Builder *builder, isl_set *a, isl_set *b) {
  if (b == builder->nothing)
    return a;
  if (a == builder->nothing || b == builder->universe)
    return builder->nothing;
  return keep_set(builder, isl_set_coalesce(isl_set_subtract(isl_set_copy(a), isl_set_copy(b))));
}

bool is_impossible(Builder *builder, isl_set *set) {
  return set == builder->nothing || proven(isl_set_is_disjoint(set, builder->scop->context));
}

isl_set *without_iterators(Builder *builder, isl_set *set) {
  return without_iterators_from(builder, set, 0);
}

isl_set *without_iterators_from(Builder *builder, isl_set *set, int depth) {
  set = isl_set_copy(set);
  for (int i = depth; i < MAX_INNER_DEPTH; i++)
    if (set && isl_set_find_dim_by_id(set, isl_dim_param, builder->iterators[i]) >= 0)
      set = isl_set_project_out_param_id(set, isl_id_copy(builder->iterators[i]));
  return keep_set(builder, isl_set_coalesce(set));
}

static bool allows_ordinary_size(isl_set *set, isl_id *id) {
  int position = isl_set_find_dim_by_id(set, isl_dim_param, id);
  if (position < 0)
    return true;
  g_autoptr(isl_set) large =
      isl_set_lower_bound_si(isl_set_copy(set), isl_dim_param, position, ORDINARY_SIZE);
  return isl_set_is_empty(large) == isl_bool_false;
}

/* A condition that fails in this build, or that only small sizes meet, would make the generated
   code useless; a coarser model without it is better. */
static bool is_plausible(Builder *builder, isl_set *condition) {
  isl_set *facts = both(builder, builder->scop->known_sizes, builder->type_ranges);
  facts = both(builder, facts, builder->usual_products);
  isl_set *before = both(builder, builder->scop->context, facts);
  isl_set *after = both(builder, before, condition);
  if (isl_set_is_empty(after) != isl_bool_false)
    return false;
  for (int i = 0; i < isl_set_dim(condition, isl_dim_param); i++) {
    g_autoptr(isl_id) id = isl_set_get_dim_id(condition, isl_dim_param, i);
    if (proven(isl_set_involves_dims(condition, isl_dim_param, i, 1)) &&
        !allows_ordinary_size(after, id) && allows_ordinary_size(before, id))
      return false;
  }
  return true;
}

bool assume(Builder *builder, isl_set *condition) {
  Scop *scop = builder->scop;
  isl_set *known = both(builder, scop->context, builder->type_ranges);
  if (proven(isl_set_is_subset(known, condition)))
    return true;
  condition = keep_set(
      builder, isl_set_coalesce(isl_set_gist(isl_set_copy(condition), isl_set_copy(known))));
  isl_set *narrowed = both(builder, scop->context, condition);
  if (!narrowed || isl_set_n_basic_set(narrowed) > MAX_CONTEXT_PIECES ||
      !is_plausible(builder, condition))
    return false;
  scop->context = narrowed;
  return true;
}

bool assume_never(Builder *builder, isl_set *iterations) {
  return is_impossible(builder, iterations) ||
         assume(builder,
                without(builder, builder->universe, without_iterators(builder, iterations)));
}

static void add_preliminary(Builder *builder, Preliminary preliminary) {
  Preliminary *copy = arena_make(builder->arena, Preliminary);
  *copy = preliminary;
  g_ptr_array_add(builder->scop->prologue, copy);
}

void require(Builder *builder, const char *test) {
  for_each (Preliminary, earlier, builder->scop->prologue)
    if (!earlier->name && g_str_equal(earlier->text, test))
      return;
  add_preliminary(builder, (Preliminary){.text = arena_printf(builder->arena, "%s", test)});
}

void test_assumptions(Builder *builder) {
  isl_set *context = builder->scop->context;
  if (!context || !builder->tested || proven(isl_set_is_subset(builder->tested, context)))
    return;
  g_autofree char *test = parameter_condition_text(context, builder->tested);
  require(builder, test);
  builder->tested = context;
}

const char *define(Builder *builder, const char *base, const char *type, const char *text,
                   const char *label) {
  const char *name = fresh_name(builder->scop->source, builder->scop->names, base);
  add_preliminary(builder, (Preliminary){name, type, text, label, false});
  return name;
}

static isl_set *between(Builder *builder, isl_pw_aff *function, long low, long high) {
  isl_pw_aff *above = isl_pw_aff_add_constant_val(isl_pw_aff_copy(function),
                                                  isl_val_int_from_si(builder->ctx, -low));
  isl_set *range = isl_pw_aff_nonneg_set(above);
  if (high != G_MAXINT64) {
    isl_pw_aff *below = isl_pw_aff_add_constant_val(isl_pw_aff_neg(isl_pw_aff_copy(function)),
                                                    isl_val_int_from_si(builder->ctx, high));
    range = isl_set_intersect(range, isl_pw_aff_nonneg_set(below));
  }
  return keep_set(builder, range);
}

static long type_maximum(const Type *type) {
  return type->bytes == 8 ? G_MAXINT64 : (1L << (8 * type->bytes - type->is_signed)) - 1;
}

static long type_minimum(const Type *type) {
  return type->is_signed ? -MIN(type_maximum(type), G_MAXINT64 / 4) - 1 : 0;
}

isl_pw_aff *parameter(Builder *builder, const char *base, const char *text, const char *label,
                      const Type *type) {
  text = intern(text);
  isl_pw_aff *value = g_hash_table_lookup(builder->parameters, text);
  if (value)
    return value;
  guint first_line = builder->scop->prologue->len;
  const char *name = define(builder, base, "const long ", text, label);
  isl_id *id = isl_id_alloc(builder->ctx, name, NULL);
  value =
      keep_function(builder, isl_pw_aff_param_on_domain_id(isl_set_copy(builder->universe), id));
  g_hash_table_insert(builder->parameters, (char *)text, value);
  bool is_wide = !type || type->bytes == 8, is_signed = !type || type->is_signed;
  if (is_wide)
    require(builder,
            arena_printf(builder->arena, "LW_IS_%s(%s)", is_signed ? "MODEST" : "SIZE", name));
  for (guint i = first_line; i < builder->scop->prologue->len; i++)
    ((Preliminary *)builder->scop->prologue->pdata[i])->is_of_parameter = true;
  isl_set *range = is_wide ? between(builder, value, -LARGEST_PARAMETER, LARGEST_PARAMETER)
                           : between(builder, value, type_minimum(type), type_maximum(type));
  builder->type_ranges = both(builder, builder->type_ranges, range);
  isl_set *sign = is_signed
                      ? keep_set(builder, isl_set_universe(isl_pw_aff_get_domain_space(value)))
                      : between(builder, value, 0, G_MAXINT64);
  builder->scop->context = both(builder, builder->scop->context, sign);
  builder->tested = both(builder, builder->tested, sign);
  return value;
}

static bool names_followed(const Node *node, const void *builder) {
  return node->kind == NODE_VARIABLE && is_followed(builder, node->variable);
}

/* A load or division may move to the prologue only after a test that the original reaches it. In a
   dry run some variables only seem to stand still. */
bool may_evaluate_early(Builder *builder, const Node *node) {
  if (builder->is_uncertain ||
      (builder->is_dry_run && (builder->branches || node_find(node, names_followed, builder))))
    return false;
  isl_set *reached = without_iterators(builder, builder->domain);
  bool is_reached = builder->branches ? proven(isl_set_is_subset(builder->scop->context, reached))
                                      : assume(builder, reached);
  if (is_reached)
    test_assumptions(builder);
  return is_reached;
}

static const char *constant_base_name(const Node *node) {
  return strchr(node->text, '(') ? "constant" : node->text;
}

/* A large named constant is most likely a size, and becomes a parameter. A small one shapes the
   dependences, so its value is relied on. */
const Polynomial *constant_value(Builder *builder, const Node *node) {
  bool is_all_ones = node->value == -1;
  if (node->value > G_MAXINT32 || node->value < G_MININT32 ||
      (!node->type->is_signed && node->value < 0 && !is_all_ones))
    return NULL;
  if (node->kind == NODE_LITERAL)
    return polynomial_constant(builder, node->value);
  /* A helper's constant may have another meaning here, or none. */
  if (source_unnameable(builder->scop->source, node->text, node, builder->scop->first))
    return node->is_fixed ? polynomial_constant(builder, node->value) : NULL;
  if (node->value < SMALLEST_STRIDE || node->value > G_MAXINT32 / 2) {
    require(builder, arena_printf(builder->arena, "(long)%s == %ld", node->text, node->value));
    return polynomial_constant(builder, node->value);
  }
  bool is_new = !g_hash_table_contains(builder->parameters, intern(node->text));
  isl_pw_aff *value =
      parameter(builder, constant_base_name(node), node->text, node->text, node->type);
  g_hash_table_add(builder->unloaded, (char *)intern(node->text));
  if (is_new)
    builder->scop->known_sizes = both(builder, builder->scop->known_sizes,
                                      between(builder, value, node->value, node->value));
  return polynomial_of(builder, isl_pw_aff_copy(value));
}

static const char *extreme_text(Builder *builder, const Polynomial *number, isl_set *domain,
                                bool greatest) {
  Scop *scop = builder->scop;
  g_autoptr(GString) sum = g_string_new(NULL);
  isl_set *points = set_over_loops(builder, domain, MAX_INNER_DEPTH);
  const Polynomial *over = value_over_loops(builder, (Value){number, NULL}, MAX_INNER_DEPTH).number;
  for (int t = 0; t < over->count; t++) {
    const Monomial *monomial = &over->terms[t].monomial;
    for (int f = 0; f < monomial->count; f++)
      if (!assume(builder, between(builder, monomial->factors[f]->value, 0, G_MAXINT64)))
        return NULL;
    g_autoptr(isl_set) values = isl_set_apply(
        isl_set_copy(points), isl_map_from_pw_aff(isl_pw_aff_copy(over->terms[t].coefficient)));
    g_autoptr(isl_pw_aff) extreme = set_extreme(values, 0, greatest, scop->context, 0);
    if (!extreme)
      return NULL;
    g_autofree char *bound = parameter_function_text(extreme, scop->context, true);
    g_autofree char *factors = monomial_text(scop, monomial);
    g_string_append_printf(sum, "%s(double)%s * %s", t ? " + " : "", bound, factors);
  }
  return arena_printf(builder->arena, "%s", sum->str);
}

bool check_range(Builder *builder, const RangeCheck *check) {
  const Polynomial *number = check->number;
  long low = type_minimum(check->type), high = type_maximum(check->type);
  bool has_products = false;
  for (int t = 0; t < number->count; t++)
    has_products |= number->terms[t].monomial.count > 0;
  if (!has_products || polynomial_is_invariant(builder, number)) {
    isl_pw_aff *function = polynomial_affine(builder, number);
    return function && assume_never(builder, without(builder, check->domain,
                                                     between(builder, function, low, high)));
  }
  const char *least = extreme_text(builder, number, check->domain, false);
  const char *greatest = extreme_text(builder, number, check->domain, true);
  if (!least || !greatest)
    return false;
  test_assumptions(builder);
  require(builder,
          arena_printf(builder->arena, "%s >= %ld && %s <= %ld", least,
                       MAX(low, -LARGEST_PARAMETER), greatest, MIN(high, LARGEST_PARAMETER)));
  return true;
}

/* Values are computed without wrapping, which is right modulo the type's size. This makes sure
   that one is also right as a number. */
const Polynomial *settle(Builder *builder, const Polynomial *number, const Type *type) {
  if (!number)
    return NULL;
  long value;
  if (polynomial_is_constant(number, &value))
    return value >= type_minimum(type) && value <= type_maximum(type) ? number : NULL;
  RangeCheck check = {number, type, builder->domain};
  /* The prologue may go on to use a fixed value, so that one is checked at once. */
  if (!builder->deferred || polynomial_is_invariant(builder, number))
    return check_range(builder, &check) ? number : NULL;
  RangeCheck *later = arena_make(builder->arena, RangeCheck);
  *later = check;
  g_ptr_array_add(builder->deferred, later);
  return number;
}
