/* Prints a call of the library for all active lanes. */
#include "lanes/writer.h"

static const char *macro_of(LaneWriter *writer, const Node *call) {
  g_autofree char *name = g_ascii_strup(call_name(call), -1);
  return formatted(writer, "LW_LANES_%s", name);
}

static const char *by_lane(LaneWriter *writer, const Node *call) {
  const char *name = temporary_name(writer, call_name(call));
  Aside aside;
  begin_scalar(writer, &aside, VIEW_LANE);
  writer->whole = call;
  emit(writer, "%s_each[lw_lane] = %s;", name, rvalue_text(writer->loop, call));
  const char *lines = end_scalar(writer, &aside);
  emit(writer, "%s %s_each = {0};", vector_type(call->type), name);
  write_for_each_lane(writer, lines);
  return formatted(writer, "%s_each", name);
}

typedef struct {
  const Stmt *stmt;
  const char *value;
} Companion;

static const char *half_of_pair(LaneWriter *writer, const Node *call, const char *half) {
  return named_value(writer, vector_type(call->type), call_name(call),
                     formatted(writer, "LW_HALF_OF_PAIR(%s, %s, %s)", macro_of(writer, call),
                               active_bits(writer), half));
}

/* The pair is begun where the first is needed. */
static const char *sine_or_cosine(LaneWriter *writer, const Node *call, const Node *partner) {
  const Stmt *stmt = writer->loop->stmt;
  const Companion *known = g_hash_table_lookup(writer->angles, call);
  if (known && known->stmt->list == stmt->list &&
      argument_lasts(writer->lanes, call->children[0], known->stmt, stmt))
    return half_of_pair(writer, call, known->value);
  const char *angle = lanes_text(writer, call->children[0]);
  const char *sine = temporary_name(writer, "sine"), *cosine = temporary_name(writer, "cosine");
  const char *suffix = call->type->bytes == 4 ? "F" : "";
  emit(writer, "%s %s, %s;", vector_type(call->type), sine, cosine);
  emit(writer, "LW_SINE_AND_COSINE(LW_LANES_SINCOS%s, %s, %s, %s, %s);", suffix,
       active_bits(writer), angle, sine, cosine);
  Companion *companion = arena_make(writer->arena, Companion);
  *companion = (Companion){stmt, call_is_sine(call) ? cosine : sine};
  g_hash_table_insert(writer->angles, (void *)partner, companion);
  return half_of_pair(writer, call, call_is_sine(call) ? sine : cosine);
}

static const char *kernel_text(LaneWriter *writer, const Node *call) {
  Node *const *child = call->children;
  const char *macro = macro_of(writer, call), *bits = active_bits(writer);
  bool is_extreme = node_means(call, MEANS_MINIMUM) || node_means(call, MEANS_MAXIMUM);
  bool is_swapped = is_extreme && node_is_number(child[0]);
  const char *first = lanes_text(writer, child[is_swapped]);
  if (call->child_count == 1)
    return formatted(writer, "%s(lw_ready, %s, %s)", macro, bits, first);
  const char *second = lanes_text(writer, child[!is_swapped]);
  if (call_may_tie(call, NULL))
    return formatted(writer, "LW_UNTIED_LANES(%s, %s, %s, %s)", macro, active_mask(writer), first,
                     second);
  return is_extreme && node_is_number(child[!is_swapped])
             ? formatted(writer, "LW_LIMITED(%s, %s, %s, %s)", macro, bits, first, second)
             : formatted(writer, "%s(lw_ready, %s, %s, %s)", macro, bits, first, second);
}

const char *call_vector(LaneWriter *writer, const Node *call) {
  const Node *argument = call->children[0], *partner;
  const char *type = vector_type(call->type), *text;
  switch (call_kind(writer->lanes, call)) {
  case CALL_BY_LANE:
    return by_lane(writer, call);
  case CALL_IDENTITY: /* in a statement of its own, it is not fused */
    return named_value(writer, type, "value", lanes_text(writer, argument));
  case CALL_ABSOLUTE:
    return formatted(writer,
                     call->type->kind == TYPE_FLOATING ? "LW_ABSOLUTE(%s)" : "LW_MAGNITUDE(%s)",
                     lanes_text(writer, argument));
  case CALL_SQUARE:
    text = named_value(writer, type, "base", muted_text(writer, argument));
    return named_value(writer, type, "square", formatted(writer, "%s * %s", text, text));
  case CALL_ROOT:
    text = formatted(writer, "LW_SQUARE_ROOT(%s, \"sqrtp%c\", %s, %s)", macro_of(writer, call),
                     call->type->bytes == 4 ? 's' : 'd', active_mask(writer),
                     muted_text(writer, argument));
    return named_value(writer, type, "root", text);
  default:
    partner = call_partner(writer->lanes, writer->loop->stmt, call);
    return partner ? sine_or_cosine(writer, call, partner)
                   : named_value(writer, type, call_name(call), kernel_text(writer, call));
  }
}
