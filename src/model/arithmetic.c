/* C's integer operators, conversions and comparisons on symbolic values. */
#include "model/builder.h"
#include "support/intern.h"

static bool wraps(const Builder *builder, const Type *type) {
  return !type->is_signed || type->bytes < 4 ||
         builder->scop->source->dialect.signed_overflow_wraps;
}

/* Signed arithmetic that overflows is undefined, so it needs no check. */
static const Polynomial *exactly(Builder *builder, const Polynomial *number, const Type *type) {
  return wraps(builder, type) ? settle(builder, number, type) : number;
}

const Polynomial *convert_integer(Builder *builder, const Polynomial *number, const Type *from,
                                  const Type *to) {
  if (from->kind != TYPE_INTEGER || to->kind != TYPE_INTEGER || !to->is_portable)
    return NULL;
  if (to->bytes > from->bytes)
    return exactly(builder, number, from);
  bool is_same = to->bytes == from->bytes && to->is_signed == from->is_signed;
  return is_same || wraps(builder, to) ? number : settle(builder, number, to);
}

static isl_set *where_less(Builder *builder, isl_pw_aff *a, isl_pw_aff *b) {
  return keep_set(builder, isl_pw_aff_lt_set(isl_pw_aff_copy(a), isl_pw_aff_copy(b)));
}

/* (i + 1) % n and its like: the dividend is below twice the divisor. */
static const Polynomial *periodic_remainder(Builder *builder, const Polynomial *a,
                                            const Polynomial *b) {
  isl_pw_aff *x = polynomial_affine(builder, a), *period = polynomial_affine(builder, b);
  if (!x || !period || builder->deferred)
    return NULL;
  for (int turns = 1; turns <= 3; turns++) {
    const Polynomial *zero = polynomial_constant(builder, 0);
    isl_pw_aff *top = polynomial_affine(builder, polynomial_add(builder, zero, b, turns));
    isl_pw_aff *bottom = polynomial_affine(builder, polynomial_add(builder, zero, b, -1));
    isl_set *inside = both(builder, where_less(builder, x, top), where_less(builder, bottom, x));
    isl_set *positive = where_less(builder, polynomial_affine(builder, zero), period);
    if (!is_impossible(builder, without(builder, builder->domain, both(builder, inside, positive))))
      continue;
    const Polynomial *remainder = polynomial_add(builder, a, b, 1 - turns);
    for (int turn = turns - 1; turn > 0; turn--) {
      top = polynomial_affine(builder, polynomial_add(builder, zero, b, turn));
      remainder = polynomial_choose(builder, where_less(builder, x, top),
                                    polynomial_add(builder, a, b, 1 - turn), remainder);
    }
    return remainder;
  }
  return NULL;
}

/* An operation on values that the region does not change is done once, in the prologue. */
static const Polynomial *hoist(Builder *builder, Operator op, const Polynomial *a,
                               const Polynomial *b, const Type *type, const Node *node) {
  const char *left = invariant_text(builder, a), *right = invariant_text(builder, b);
  if (!left || !right || !type->spelling)
    return NULL;
  const char *text = arena_printf(builder->arena, "(%s)%s %s (%s)%s", type->spelling, left,
                                  operator_spelling(op), type->spelling, right);
  if (!g_hash_table_contains(builder->parameters, intern(text)) &&
      !may_evaluate_early(builder, node))
    return NULL;
  /* A divisor in memory may be one that the region would have replaced by then. */
  long divisor;
  if ((op == OP_DIVIDE || op == OP_REMAINDER) && builder->has_early_loads &&
      !polynomial_is_constant(b, &divisor))
    require(builder, arena_printf(builder->arena, "(%s)%s > 0", type->spelling, right));
  isl_pw_aff *value = parameter(builder, op == OP_DIVIDE ? "quotient" : "value", text,
                                text_of(builder, node), type);
  return polynomial_of(builder, isl_pw_aff_copy(value));
}

/* Each further period multiplies the cases that isl must tell apart, and slows each operation. */
static bool may_follow_division(Builder *builder, isl_pw_aff *x, long divisor) {
  enum { MAX_DIVISORS = 4 };
  if (function_is_invariant(builder, x))
    return true;
  if (g_hash_table_size(builder->widenings->aperiodic))
    return false;
  g_hash_table_add(builder->divisors, GINT_TO_POINTER(divisor));
  if (g_hash_table_size(builder->divisors) > MAX_DIVISORS)
    widen(builder, builder->widenings->aperiodic, builder->scop->first);
  return true;
}

/* C rounds towards zero. Two cases in each subscript, as in (i + colour) % 2, would keep loops from
   vectors, so the parameters are assumed to spare us one. */
static bool is_never_negative(Builder *builder, isl_pw_aff *x) {
  isl_set *negative = without(builder, builder->domain,
                              keep_set(builder, isl_pw_aff_nonneg_set(isl_pw_aff_copy(x))));
  return function_is_invariant(builder, x) ? is_impossible(builder, negative)
                                           : assume_never(builder, negative);
}

static const Polynomial *divide_by_constant(Builder *builder, Operator op, isl_pw_aff *x,
                                            long divisor) {
  isl_val *size = isl_val_int_from_si(builder->ctx, divisor);
  isl_pw_aff *result = isl_pw_aff_copy(x);
  bool rounds_down = op == OP_SHIFT_RIGHT || op == OP_BIT_AND || is_never_negative(builder, x);
  bool is_remainder = op == OP_REMAINDER || op == OP_BIT_AND;
  if (rounds_down) {
    result = is_remainder ? isl_pw_aff_mod_val(result, size)
                          : isl_pw_aff_floor(isl_pw_aff_scale_down_val(result, size));
  } else {
    isl_pw_aff *by = isl_pw_aff_val_on_domain(isl_set_copy(builder->universe), size);
    result = is_remainder ? isl_pw_aff_tdiv_r(result, by) : isl_pw_aff_tdiv_q(result, by);
  }
  return polynomial_of(builder, result);
}

static const Polynomial *apply_inexact(Builder *builder, Operator op, const Polynomial *a,
                                       const Polynomial *b, const Type *type) {
  enum { LARGEST_SHIFT = 20, LARGEST_DIVISOR = 1 << LARGEST_SHIFT };
  long constant;
  if (op == OP_REMAINDER && !polynomial_is_constant(b, &constant)) {
    const Polynomial *remainder =
        polynomial_is_invariant(builder, a) || !polynomial_is_invariant(builder, b)
            ? NULL
            : periodic_remainder(builder, exactly(builder, a, type), exactly(builder, b, type));
    if (remainder)
      return remainder;
  }
  bool is_constant = polynomial_is_invariant(builder, a)
                         ? polynomial_is_constant(b, &constant)
                         : polynomial_fixed_value(builder, b, &constant);
  if (!is_constant || constant < 0 || constant > LARGEST_DIVISOR || op == OP_BIT_OR ||
      op == OP_BIT_XOR)
    return NULL;
  if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) {
    if (constant > LARGEST_SHIFT)
      return NULL;
    constant = 1L << constant;
  }
  if (op == OP_SHIFT_LEFT)
    return convert_integer(builder,
                           polynomial_multiply(builder, a, polynomial_constant(builder, constant)),
                           type, type);
  if (op == OP_BIT_AND && (constant & (constant + 1)))
    return NULL;
  isl_pw_aff *x = polynomial_affine(builder, op == OP_BIT_AND ? a : exactly(builder, a, type));
  constant += op == OP_BIT_AND;
  return x && constant && may_follow_division(builder, x, constant)
             ? divide_by_constant(builder, op, x, constant)
             : NULL;
}

const Polynomial *apply_operator(Builder *builder, Operator op, const Polynomial *a,
                                 const Polynomial *b, const Type *type, const Node *node) {
  if (!a || !b || type->kind != TYPE_INTEGER)
    return NULL;
  if (op == OP_ADD || op == OP_SUBTRACT)
    return polynomial_add(builder, a, b, op == OP_ADD ? 1 : -1);
  if (op == OP_MULTIPLY)
    return polynomial_multiply(builder, a, b);
  const Polynomial *result = apply_inexact(builder, op, a, b, type);
  return result ? result : hoist(builder, op, a, b, type, node);
}

const Polynomial *pointer_distance(Builder *builder, const Node *node, Value a, Value b) {
  if (!a.place || !b.place)
    return NULL;
  if (a.place->root == b.place->root)
    return value_difference(builder, a, b);
  /* Subtracting two pointers, or running one up to the other, means that they share an array. */
  const Root *first = a.place->root, *second = b.place->root;
  bool ends_loop = node->parent->kind == NODE_LOOP && node->position == LOOP_CONDITION;
  if ((node->op != OP_SUBTRACT && !ends_loop) || !first->is_pointer || !second->is_pointer ||
      a.place->step_count != 1 || b.place->step_count != 1 ||
      !type_equal(first->type->element, second->type->element) ||
      !may_evaluate_early(builder, node))
    return NULL;
  const char *text = arena_printf(builder->arena, "%s - %s", first->text, second->text);
  isl_pw_aff *apart = parameter(builder, "distance", text, text, NULL);
  return polynomial_add(
      builder, polynomial_of(builder, isl_pw_aff_copy(apart)),
      polynomial_add(builder, a.place->steps[0].index, b.place->steps[0].index, -1), 1);
}

static Truth truth_of(Builder *builder, Operator op, const Polynomial *difference) {
  isl_pw_aff *function = polynomial_affine(builder, difference);
  if (!function)
    return (Truth){builder->universe, builder->universe, false};
  function = isl_pw_aff_copy(function);
  if (op == OP_LESS || op == OP_LESS_EQUAL)
    function = isl_pw_aff_neg(function);
  isl_set *holds = op == OP_EQUAL                      ? isl_pw_aff_zero_set(function)
                   : op == OP_NOT_EQUAL                ? isl_pw_aff_non_zero_set(function)
                   : op == OP_LESS || op == OP_GREATER ? isl_pw_aff_pos_set(function)
                                                       : isl_pw_aff_nonneg_set(function);
  holds = keep_set(builder, isl_set_coalesce(holds));
  return (Truth){holds, without(builder, builder->universe, holds), true};
}

static bool decrements(const Node *node, const void *variable) {
  return node_defined_variable(node) == variable && node->op == OP_SUBTRACT;
}

/* `i < n` and `i != -1` end an unsigned count-down on the one value that has wrapped. */
static bool ends_by_wrapping(const Node *node, const Polynomial *bound) {
  const Node *counter = node->children[0], *loop = node->parent;
  long value;
  if (counter->type->is_signed || counter->kind != NODE_VARIABLE || loop->kind != NODE_LOOP ||
      node->position != LOOP_CONDITION || !node_find(loop, decrements, counter->variable))
    return false;
  return node->op == OP_LESS ||
         (node->op == OP_NOT_EQUAL && polynomial_is_constant(bound, &value) && value == -1);
}

/* `node` compares its two children, or is itself compared with zero. */
Truth compare(Builder *builder, const Node *node, Value a, Value b) {
  bool is_comparison = node->kind == NODE_BINARY && operator_compares(node->op);
  Operator op = is_comparison ? node->op : OP_NOT_EQUAL;
  const Type *type = is_comparison ? node->children[0]->type : node->type;
  if (!a.number || !b.number)
    return truth_of(builder, op, is_comparison ? pointer_distance(builder, node, a, b) : NULL);
  if (!is_comparison || !ends_by_wrapping(node, b.number))
    return truth_of(builder, op,
                    polynomial_add(builder, exactly(builder, a.number, type),
                                   exactly(builder, b.number, type), -1));
  const Polynomial *successor =
      settle(builder, polynomial_add(builder, a.number, polynomial_constant(builder, 1), 1), type);
  Truth unwrapped = truth_of(builder, OP_GREATER, successor);
  if (op == OP_NOT_EQUAL || !unwrapped.is_exact)
    return unwrapped;
  Truth below =
      truth_of(builder, op, polynomial_add(builder, a.number, settle(builder, b.number, type), -1));
  return (Truth){both(builder, unwrapped.may_hold, below.may_hold),
                 either(builder, unwrapped.may_fail, below.may_fail), below.is_exact};
}
