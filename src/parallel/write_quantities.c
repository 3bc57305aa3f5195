/* Prints a quantity as its value, in arithmetic that wraps, or as the range of its values. */
#include "parallel/writer.h"

static bool is_unsigned_long(const Quantity *quantity) {
  return quantity->kind == QUANTITY_WRAPPED && quantity->type->bytes == 8 &&
         !quantity->type->is_signed;
}

static const char *factor_text(LoopWriter *writer, const Quantity *quantity) {
  const char *text = quantity_text(writer, quantity);
  return quantity->plain->kind == QUANTITY_SUM ? formatted(writer, "(%s)", text) : text;
}

static const char *typed_text(LoopWriter *writer, const Quantity *quantity, const Type *type) {
  return formatted(writer, "(%s)(%s)", type->spelling, quantity_text(writer, quantity));
}

static const char *call_text(LoopWriter *writer, const char *macro, const Quantity *quantity) {
  return formatted(writer, "%s(%s, %s)", macro, quantity_text(writer, quantity->a),
                   quantity_text(writer, quantity->b));
}

static const char *division_text(LoopWriter *writer, const Quantity *quantity, const char *op) {
  return formatted(writer, "LW_DIVIDED(%s, %s, %s)",
                   typed_text(writer, quantity->a, quantity->type), op,
                   typed_text(writer, quantity->b, quantity->type));
}

/* An iteration stands for the middle one, which only an estimate asks for. */
const char *quantity_text(LoopWriter *writer, const Quantity *quantity) {
  quantity = quantity->plain;
  const Quantity *a = quantity->a, *b = quantity->b;
  switch (quantity->kind) {
  case QUANTITY_CONSTANT:
    return formatted(writer, quantity->number < 0 ? "(%ldUL)" : "%ldUL", quantity->number);
  case QUANTITY_INPUT: {
    const Stmt *stmt = g_steal_pointer(&writer->stmt);
    const char *text =
        quantity == writer->sharing->length ? "lw_length" : rvalue_text(writer, quantity->node);
    writer->stmt = stmt;
    bool has_operator = quantity->node->child_count > 1;
    return formatted(writer, has_operator ? "(unsigned long)(%s)" : "(unsigned long)%s", text);
  }
  case QUANTITY_ITERATION:
    return formatted(writer, "(%s / 2)", factor_text(writer, quantity->trips));
  case QUANTITY_LOAD:
    return formatted(writer, "LW_CELL(%s, %s)",
                     quantity->type ? quantity->type->spelling : "unsigned long",
                     quantity_text(writer, a));
  case QUANTITY_SUM:
    return formatted(writer, "%s + %s", quantity_text(writer, a), quantity_text(writer, b));
  case QUANTITY_PRODUCT:
    return formatted(writer, "%s * %s", factor_text(writer, a), factor_text(writer, b));
  case QUANTITY_QUOTIENT:
    return division_text(writer, quantity, "/");
  case QUANTITY_REMAINDER:
    return division_text(writer, quantity, "%");
  case QUANTITY_SHIFTED:
    return formatted(writer, "(unsigned long)(%s >> %d)", typed_text(writer, a, quantity->type),
                     g_bit_nth_msf((gulong)b->number, -1));
  case QUANTITY_MASKED:
    return formatted(writer, "(%s & %s)", factor_text(writer, a), factor_text(writer, b));
  case QUANTITY_WRAPPED:
    return quantity->type->bytes == 8
               ? factor_text(writer, a)
               : formatted(writer, "(unsigned long)%s", typed_text(writer, a, quantity->type));
  case QUANTITY_LESSER:
    return call_text(writer, "lw_smaller", quantity);
  case QUANTITY_GREATER:
    return call_text(writer, "lw_larger", quantity);
  case QUANTITY_TRIPS:
    return call_text(writer,
                     is_unsigned_long(a->kind == QUANTITY_SUM ? a->a : a) ? "LW_UNSIGNED_TRIPS"
                                                                          : "LW_TRIPS",
                     quantity);
  default:
    return factor_text(writer, a);
  }
}

static bool is_computable(const Quantity *quantity) {
  return !quantity || (!quantity->loops && quantity->kind != QUANTITY_LOAD &&
                       quantity->kind != QUANTITY_UNKNOWN && quantity->kind != QUANTITY_EITHER &&
                       is_computable(quantity->a) && is_computable(quantity->b));
}

static bool is_polynomial(const Quantity *quantity) {
  if (quantity->kind == QUANTITY_WRAPPED && quantity->type->bytes < 8)
    return is_computable(quantity);
  return quantity->kind == QUANTITY_SUM || quantity->kind == QUANTITY_PRODUCT
             ? is_polynomial(quantity->a) && is_polynomial(quantity->b)
             : quantity->kind <= QUANTITY_INPUT;
}

static const char *type_range_text(LoopWriter *writer, const Type *type) {
  if (!type || type->bytes == 8)
    return type && !type->is_signed ? "lw_between(0, LW_HUGE)" : "lw_between(-LW_HUGE, LW_HUGE)";
  long count = 1L << 8 * type->bytes, least = type->is_signed ? -count / 2 : 0;
  return formatted(writer, "lw_between(%ld, %ld)", least, least + count - 1);
}

static const char *loaded_range_text(LoopWriter *writer, const Quantity *load) {
  Scan scan = load_scan(writer->sharing, load);
  const char *all = type_range_text(writer, load->type);
  if (!scan.stride)
    return all;
  const char *cells = range_text(writer, scan.cells), *hull = range_text(writer, load->a);
  if (scan.run)
    cells = formatted(writer, "lw_plus(%s, LW_JUST(lw_offset))", cells);
  if (cells != hull)
    cells = formatted(writer, "lw_cells_within(%s, %ld, %s)", cells, scan.stride, hull);
  const char *found = formatted(writer, "%s(&lw_task, %s, %ld, %ld, %s)",
                                scan.is_long ? "LW_SCAN_TOGETHER" : "lw_scan", cells, scan.stride,
                                load->type->bytes, all);
  if (scan.run)
    found = formatted(writer, "LW_SCAN_EACH(%ld, %ld, %s)", scan.run, load->type->bytes, found);
  if (is_polynomial(scan.start))
    return found;
  const char *start = range_text(writer, scan.start);
  return formatted(writer, "%s.lw_least == %s.lw_most ? %s : %s", start, start, found, all);
}

static const char *new_range_text(LoopWriter *writer, Quantity *quantity) {
  if (is_polynomial(quantity))
    return formatted(writer, "LW_JUST(%s)", quantity_text(writer, quantity));
  switch (quantity->kind) {
  case QUANTITY_ITERATION:
    if (quantity->loop == writer->body->loop)
      return formatted(writer, "lw_between(0, lw_task.lw_count%s)", quantity->number ? "" : " - 1");
    return quantity->trips ? formatted(writer, "lw_below(%s)", range_text(writer, quantity->trips))
                           : "lw_between(0, LW_HUGE)";
  case QUANTITY_LOAD:
    return loaded_range_text(writer, quantity);
  case QUANTITY_UNKNOWN:
    return type_range_text(writer, quantity->type);
  default: {
    const char *a = range_text(writer, quantity->a);
    return formatted(writer, "%s(%s, %s)", range_function(quantity->kind), a,
                     quantity->b ? range_text(writer, quantity->b)
                                 : type_range_text(writer, quantity->type));
  }
  }
}

const char *range_text(LoopWriter *writer, Quantity *quantity) {
  if (quantity->kind == QUANTITY_CONSTANT)
    return formatted(writer, "LW_JUST(%ld)", quantity->number);
  if (!g_hash_table_contains(writer->ranges, quantity)) {
    const char *text = new_range_text(writer, quantity);
    const char *name = formatted(writer, "lw_r%u", g_hash_table_size(writer->ranges));
    put(writer, "const struct lw_range %s = %s;", name, text);
    g_hash_table_insert(writer->ranges, quantity, (void *)name);
  }
  return g_hash_table_lookup(writer->ranges, quantity);
}
