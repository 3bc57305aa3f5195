/* Prints an expression as a vector. Inactive lanes raise no exception: they go into arithmetic as
   quiet NaNs, and into comparisons and conversions as zeros. */
#include "lanes/writer.h"

/* An array stands for its address. */
static bool has_wide_lanes(const Type *type) { return type_is_indexable(type) || type->bytes == 8; }

static bool has_signed_lanes(const Type *type) {
  return !type_is_indexable(type) && (type->is_signed || type->bytes < 4);
}

const char *vector_type(const Type *type) {
  if (type->kind == TYPE_FLOATING)
    return type->bytes == 4 ? "lw_f32" : "lw_f64";
  bool is_signed = has_signed_lanes(type);
  return has_wide_lanes(type) ? (is_signed ? "lw_i64" : "lw_u64") : is_signed ? "lw_i32" : "lw_u32";
}

static const char *unsigned_type(const Type *type) {
  return type->bytes == 8 ? "lw_u64" : "lw_u32";
}

const char *lanes_name(LaneWriter *writer, const Local *local) {
  bool is_linear = !local->in_memory && lane_local(writer->lanes, local)->shape.form == FORM_LINEAR;
  return derived_name(writer->loop, local, is_linear ? "_0" : "_v");
}

const char *lane_step_name(LaneWriter *writer, const Local *local) {
  return derived_name(writer->loop, local, "_step");
}

const char *temporary_name(LaneWriter *writer, const char *stem) {
  return formatted(writer, "lw_%s_%d", stem, ++writer->names);
}

const char *named_value(LaneWriter *writer, const char *type, const char *stem, const char *value) {
  const char *name = temporary_name(writer, stem);
  emit(writer, "const %s %s = %s;", type, name, value);
  return name;
}

const char *active_mask(LaneWriter *writer) { return writer->mask ? writer->mask : "lw_every"; }

const char *active_bits(LaneWriter *writer) {
  return writer->mask ? formatted(writer, "LW_BITS(%s)", writer->mask) : "lw_full";
}

/* Calls on vectors are statements, so one for all lanes must be too, to fail in its turn. */
static const char *in_its_turn(LaneWriter *writer, const Node *node, const char *type,
                               const char *text) {
  return writer->keeps_turns && node_errors(node) ? named_value(writer, type, "same", text) : text;
}

static const char *same_text(LaneWriter *writer, const Node *node) {
  const char *type = vector_type(node->type);
  return in_its_turn(writer, node, type,
                     formatted(writer, "LW_ALL(%s, %s)", type, first_text(writer, node)));
}

static bool is_arithmetic(const Node *node) {
  return node->type->kind == TYPE_FLOATING &&
         (node->kind == NODE_BINARY ||
          (node->kind == NODE_CAST && node->children[0]->type->kind == TYPE_FLOATING));
}

bool node_is_muted(const LaneWriter *writer, const Node *node) {
  if (node_is_uniform(writer->lanes, node))
    return false;
  if (node->op == OP_MINUS || node->op == OP_PLUS)
    return node_is_muted(writer, node->children[0]);
  return node_scalar(node) ? writer->muted_in[node_local(node)->index] == writer->epoch
                           : is_arithmetic(node);
}

/* What a uniform value raises, it raises in the active lanes too. */
const char *muted_text(LaneWriter *writer, const Node *node) {
  const char *text = lanes_text(writer, node);
  return !writer->mask || node_is_uniform(writer->lanes, node) || node_is_muted(writer, node)
             ? text
             : formatted(writer, "LW_MUTE(%s, %s)", writer->mask, text);
}

static const char *text_cleared_by(LaneWriter *writer, const Node *node, const char *macro) {
  const char *text = lanes_text(writer, node);
  return !writer->mask || node_is_uniform(writer->lanes, node)
             ? text
             : formatted(writer, "%s(%s, %s)", macro, writer->mask, text);
}

const char *cleared_text(LaneWriter *writer, const Node *node) {
  return text_cleared_by(writer, node, "LW_CLEAR");
}

static bool is_harmful(const Node *node, const void *lanes) {
  if (node->kind == NODE_LITERAL || node->kind == NODE_CONSTANT || node_is_number(node))
    return false;
  bool is_scalar_code = node_shape(lanes, node).form <= FORM_LINEAR;
  if (node_scalar(node))
    return is_scalar_code && node->type->kind == TYPE_FLOATING;
  return is_scalar_code || node_is_memory(node) || node->kind == NODE_CALL ||
         node->op == OP_DIVIDE || node->op == OP_REMAINDER;
}

bool node_needs_a_lane(const Lanes *lanes, const Node *node) {
  return node && !node_scalar(node) && node_find(node, is_harmful, lanes);
}

/* Writes `name = before VALUE after;`, where the value is computed under another mask. */
static void write_guarded(LaneWriter *writer, const char *mask, const Node *node, bool is_condition,
                          const char *name, const char *before, const char *after) {
  const char *outer = writer->mask;
  int epoch = writer->epoch;
  bool is_guarded = node_needs_a_lane(writer->lanes, node);
  writer->mask = mask;
  writer->epoch = ++writer->epochs;
  if (is_guarded)
    emit_open(writer, "if (LW_BITS(%s))", mask);
  const char *value = is_condition ? mask_text(writer, node) : lanes_text(writer, node);
  emit(writer, "%s = %s%s%s;", name, before, value, after);
  if (is_guarded)
    emit_close(writer);
  writer->mask = outer;
  writer->epoch = epoch;
}

static const char *within_mask(LaneWriter *writer, const char *text) {
  return writer->mask ? formatted(writer, "%s & %s", writer->mask, text) : text;
}

const char *masked_condition(LaneWriter *writer, const Node *node) {
  return within_mask(writer, mask_text(writer, node));
}

static const char *logic_text(LaneWriter *writer, const Node *node) {
  const char *left = mask_text(writer, node->children[0]), *name = temporary_name(writer, "test");
  emit(writer, "lw_mask %s = %s;", name, left);
  const char *open = named_value(
      writer, "lw_mask", "on",
      within_mask(writer, formatted(writer, "%s%s", node->op == OP_OR ? "~" : "", name)));
  write_guarded(writer, open, node->children[1], true, name,
                formatted(writer, "%s %s ", name, node->op == OP_OR ? "|" : "&"), "");
  return name;
}

static const char *compared_text(LaneWriter *writer, const Node *node, const char *macro) {
  return node->type->kind == TYPE_FLOATING ? text_cleared_by(writer, node, macro)
                                           : lanes_text(writer, node);
}

/* With 0, if there is no `right`. */
static const char *comparison_text(LaneWriter *writer, const Node *left, Operator op,
                                   const Node *right) {
  const char *vector = vector_type(left->type);
  bool is_floating = left->type->kind == TYPE_FLOATING, is_wide = has_wide_lanes(left->type);
  int bits = 512 * (is_wide ? 8 : 4) / writer->lanes->lane_bytes;
  const char *macro = bits > 512 ? "LW_CLEAR" : "LW_COMPARED",
             *a = compared_text(writer, left, macro);
  const char *b =
      right ? compared_text(writer, right, macro) : formatted(writer, "(%s){0}", vector);
  if (bits > 512)
    return formatted(writer, "LW_WHERE(%s %s %s)", a, operator_spelling(op), b);
  if (is_floating)
    return formatted(writer, "LW_COMPARE_REALS(vcmpp%c, %s, %s, %s, %s)", is_wide ? 'd' : 's',
                     active_mask(writer), a, operator_spelling(op), b);
  return formatted(writer, "LW_COMPARE(%scmp%c%d, %s, %s, %s, %s, %s)",
                   has_signed_lanes(left->type) ? "" : "u", is_wide ? 'q' : 'd', bits,
                   is_wide ? "long long" : "int", active_mask(writer), a, operator_spelling(op), b);
}

const char *mask_text(LaneWriter *writer, const Node *node) {
  Node *const *child = node->children;
  if (node_is_uniform(writer->lanes, node))
    return in_its_turn(
        writer, node, "lw_mask",
        formatted(writer, "((%s) ? lw_every : ~lw_every)", first_text(writer, node)));
  if (node->op == OP_NOT)
    return formatted(writer, "~%s", mask_text(writer, child[0]));
  if (node->kind == NODE_CAST &&
      (node->type->kind == TYPE_BOOL || child[0]->type->kind == TYPE_BOOL))
    return mask_text(writer, child[0]);
  if (node->op == OP_AND || node->op == OP_OR)
    return logic_text(writer, node);
  return operator_compares(node->op) ? comparison_text(writer, child[0], node->op, child[1])
                                     : comparison_text(writer, node, OP_NOT_EQUAL, NULL);
}

/* NULL unless it picks the larger or the smaller of the two `int`s that it compares. */
static const char *extreme_text(LaneWriter *writer, const Node *node) {
  const Node *test = node->children[0];
  if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL ||
      !g_str_equal(vector_type(node->type), "lw_i32") ||
      !type_equal(test->children[0]->type, node->type))
    return NULL;
  bool is_crossed = !node_equal(test->children[0], node->children[1]);
  if (!node_equal(test->children[is_crossed], node->children[1]) ||
      !node_equal(test->children[!is_crossed], node->children[2]))
    return NULL;
  const char *left = lanes_text(writer, test->children[0]),
             *right = lanes_text(writer, test->children[1]);
  bool is_larger = (test->op == OP_GREATER || test->op == OP_GREATER_EQUAL) != is_crossed;
  return formatted(writer, "LW_%s(%s, %s)", is_larger ? "LARGER" : "SMALLER", left, right);
}

static const char *choice_text(LaneWriter *writer, const Node *node) {
  Node *const *child = node->children;
  const char *name = extreme_text(writer, node);
  if (name)
    return name;
  name = temporary_name(writer, "choice");
  emit(writer, "%s %s = {0};", vector_type(node->type), name);
  if (node_is_uniform(writer->lanes, child[0])) {
    for (int arm = 1; arm <= 2; arm++) {
      emit_open(writer, "%s",
                arm == 1 ? formatted(writer, "if (%s)", first_text(writer, child[0])) : "else");
      const char *value = lanes_text(writer, child[arm]);
      emit(writer, "%s = %s;", name, value);
      emit_close(writer);
    }
    return name;
  }
  const char *yes = named_value(writer, "lw_mask", "on", masked_condition(writer, child[0]));
  const char *no =
      named_value(writer, "lw_mask", "on", within_mask(writer, formatted(writer, "~%s", yes)));
  write_guarded(writer, no, child[2], false, name, "", "");
  write_guarded(writer, yes, child[1], false, name, formatted(writer, "LW_BLEND(%s, ", yes),
                formatted(writer, ", %s)", name));
  return name;
}

/* Integers that are narrower than `int` are held as ints. */
static const char *narrowed(LaneWriter *writer, const Type *type, const char *text) {
  long spare = 32 - 8 * type->bytes;
  if (spare <= 0)
    return text;
  return type->is_signed
             ? formatted(writer, "((lw_i32)((lw_u32)%s << %ld) >> %ld)", text, spare, spare)
             : formatted(writer, "(%s & %d)", text, type->bytes == 1 ? 255 : 65535);
}

static const char *converted(LaneWriter *writer, const Type *from, const char *to,
                             const char *text) {
  return g_str_equal(vector_type(from), to) ? text : formatted(writer, "LW_TO(%s, %s)", to, text);
}

static const char *cast_text(LaneWriter *writer, const Node *node) {
  const Node *operand = node->children[0];
  const Type *to = node->type, *from = operand->type;
  if (from->kind == TYPE_ARRAY)
    return lanes_text(writer, operand);
  int floating = (to->kind == TYPE_FLOATING) + (from->kind == TYPE_FLOATING);
  const char *text = floating == 2   ? muted_text(writer, operand)
                     : floating == 1 ? cleared_text(writer, operand)
                                     : lanes_text(writer, operand);
  return narrowed(writer, to, converted(writer, from, vector_type(to), text));
}

static bool is_variable(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_VARIABLE && (node_local(node) || !node->type->is_const);
}

/* A product that the compiler may fuse must stay in one expression with the sum. */
static const char *summand_text(LaneWriter *writer, const Node *sum, const Node *operand) {
  if (!node_is_uniform(writer->lanes, operand) ||
      !sum_may_fuse(writer->lanes->sharing, sum, operand) || !node_find(operand, is_variable, NULL))
    return muted_text(writer, operand);
  if (operand->op == OP_MINUS)
    return formatted(writer, "(-%s)", summand_text(writer, operand, operand->children[0]));
  const char *left = same_text(writer, operand->children[0]);
  return formatted(writer, "(%s * %s)", left, same_text(writer, operand->children[1]));
}

static const char *division_text(LaneWriter *writer, const Node *node) {
  const Node *divisor = node->children[1];
  const char *dividend = cleared_text(writer, node->children[0]), *by = lanes_text(writer, divisor);
  gint64 value;
  if (node_is_uniform(writer->lanes, divisor)) {
    if (node->op == OP_REMAINDER && !node_integer(divisor, &value) &&
        node_shape(writer->lanes, node).form == FORM_NEAR)
      return formatted(writer, "LW_WRAP(%s, %s)", dividend, first_text(writer, divisor));
  } else if (writer->mask) {
    by = formatted(writer, "LW_BLEND(%s, %s, LW_ALL(%s, 1))", writer->mask, by,
                   vector_type(node->type));
  }
  return formatted(writer, "(%s %s %s)", dividend, operator_spelling(node->op), by);
}

static const char *shift_text(LaneWriter *writer, const Node *node) {
  const Node *count = node->children[1];
  const char *own = vector_type(node->type), *value = lanes_text(writer, node->children[0]);
  const char *type = node->op == OP_SHIFT_LEFT ? unsigned_type(node->type) : own;
  const char *by = node_is_uniform(writer->lanes, count)
                       ? formatted(writer, "(int)(%s)", first_text(writer, count))
                       : converted(writer, count->type, type, cleared_text(writer, count));
  return formatted(writer, "(%s)((%s)%s %s %s)", own, type, value, operator_spelling(node->op), by);
}

static const char *pointer_operand(LaneWriter *writer, const Node *operand, long scale) {
  const char *text = lanes_text(writer, operand);
  return type_is_indexable(operand->type)
             ? text
             : formatted(writer, "%s * %ld", converted(writer, operand->type, "lw_u64", text),
                         scale);
}

static const char *pointer_sum_text(LaneWriter *writer, const Node *node) {
  Node *const *child = node->children;
  long scale = child[!type_is_indexable(child[0]->type)]->type->element->bytes;
  const char *left = pointer_operand(writer, child[0], scale);
  const char *sum = formatted(writer, "(%s %s %s)", left, operator_spelling(node->op),
                              pointer_operand(writer, child[1], scale));
  return node->type->kind == TYPE_POINTER
             ? sum
             : formatted(writer, "((lw_i64)%s / %ld)", sum, MAX(scale, 1));
}

static const char *binary_text(LaneWriter *writer, const Node *node) {
  Node *const *child = node->children;
  const char *op = operator_spelling(node->op);
  if (node->type->kind == TYPE_FLOATING) {
    const char *left = summand_text(writer, node, child[0]);
    return formatted(writer, "(%s %s %s)", left, op, summand_text(writer, node, child[1]));
  }
  if (type_is_indexable(child[0]->type) || type_is_indexable(child[1]->type))
    return pointer_sum_text(writer, node);
  if (node->op == OP_DIVIDE || node->op == OP_REMAINDER)
    return division_text(writer, node);
  if (node->op == OP_SHIFT_LEFT || node->op == OP_SHIFT_RIGHT)
    return shift_text(writer, node);
  const char *left = lanes_text(writer, child[0]), *right = lanes_text(writer, child[1]);
  /* An inactive lane may overflow. */
  return node->type->is_signed && node->op <= OP_SUBTRACT
             ? formatted(writer, "LW_INTEGER(%s, %s, %s, %s)",
                         vector_type(node->type) + strlen("lw_i"), left, op, right)
             : formatted(writer, "(%s %s %s)", left, op, right);
}

static const char *unary_text(LaneWriter *writer, const Node *node) {
  const char *operand = lanes_text(writer, node->children[0]);
  return node->type->kind == TYPE_FLOATING || node->op != OP_MINUS
             ? formatted(writer, "(%s%s)", operator_spelling(node->op), operand)
             : formatted(writer, "(%s)-(%s)%s", vector_type(node->type), unsigned_type(node->type),
                         operand);
}

static bool is_truth(const Node *node) {
  return operator_compares(node->op) || node->op == OP_AND || node->op == OP_OR ||
         node->op == OP_NOT || (node->kind == NODE_CAST && node->type->kind == TYPE_BOOL);
}

const char *lanes_text(LaneWriter *writer, const Node *node) {
  Form form = node_shape(writer->lanes, node).form;
  const char *type = vector_type(node->type);
  if (form == FORM_UNIFORM)
    return same_text(writer, node);
  if (form == FORM_LINEAR)
    return formatted(writer, "LW_RAMP(%s, %s, %s)", type, first_text(writer, node),
                     lane_step_text(writer, node));
  if (node_scalar(node))
    return lanes_name(writer, node_local(node));
  if (node_is_memory(node))
    return node->type->kind == TYPE_ARRAY ? address_vector(writer, node, type)
                                          : load_vector(writer, node);
  if (is_truth(node))
    return formatted(writer, "LW_TO(%s, LW_SIGNS(%s) & 1)", type, mask_text(writer, node));
  switch (node->kind) {
  case NODE_ADDRESS:
    return address_vector(writer, node->children[0], type);
  case NODE_CAST:
    return cast_text(writer, node);
  case NODE_UNARY:
    return unary_text(writer, node);
  case NODE_CONDITIONAL:
    return choice_text(writer, node);
  case NODE_CALL:
    return call_vector(writer, node);
  default:
    return binary_text(writer, node);
  }
}
