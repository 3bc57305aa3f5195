/* Lanes that each walk along a row read too many short streams for the processor to foresee. So
   the rows of the next vector are fetched meanwhile. */
#include "lanes/writer.h"

enum { LONGEST_STEP = 16, FEWEST_ROW_BYTES = 128 };

/* The bytes by which the access moves in the innermost loop round it, if they are few; else 0. */
static long walking_step(const Lanes *lanes, const Touch *touch) {
  const Stmt *loop = touch->footprint->reference.stmt->parent;
  while (loop->kind != STMT_LOOP)
    loop = loop->parent;
  Algebra *algebra = lanes->sharing->evaluation->algebra;
  Linear linear = quantity_linear(algebra, touch->footprint->address, G_MAXUINT64, 8, true);
  const Quantity *factor = linear_factor(algebra, &linear, loop);
  for (long step = 4; step <= LONGEST_STEP && loop != lanes->loop; step *= 2)
    if (quantity_is(factor, step))
      return step;
  return 0;
}

/* Such rows mostly come from malloc, one after another. */
static bool is_in_own_row(const Lanes *lanes, const Node *cell) {
  return cell->kind == NODE_INDEX && cell->children[0]->type->kind == TYPE_POINTER &&
         node_is_uniform(lanes, cell->children[1]);
}

void write_row_fetch(LaneWriter *writer, const Node *cell, const Touch *touch) {
  const Lanes *lanes = writer->lanes;
  Shape shape = cell_shape(lanes, cell);
  bool is_linear = shape.form == FORM_LINEAR;
  if (writer->mask || (touch->is_noted && !touch->claim) ||
      (is_linear ? shape.has_step && shape.step < FEWEST_ROW_BYTES : !is_in_own_row(lanes, cell)))
    return;
  long step = walking_step(lanes, touch);
  if (step && is_linear) {
    emit(writer, "LW_FETCH_ROWS(lw_width, %ld, &%s, &%s);", step,
         cell_in_lane(writer, cell, VIEW_FIRST), cell_in_lane(writer, cell, VIEW_SECOND));
  } else if (step) {
    const char *rows = named_value(writer, "lw_u64", "rows", lanes_text(writer, cell->children[0]));
    const char *offset = formatted(writer, "(unsigned long)(%s) * %ld",
                                   first_text(writer, cell->children[1]), cell->type->bytes);
    emit(writer, "LW_FETCH_ROWS(lw_width, %ld, %s[0] + %s, %s[1] + %s);", step, rows, offset, rows,
         offset);
  }
}
