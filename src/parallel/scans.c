/* Finds the tables of integers that can be scanned, before the loop, for the range of their values.
 */
#include "parallel/sharing.h"

static long common_divisor(long a, long b) { return b ? common_divisor(b, a % b) : ABS(a); }

/* Whether a step of so many bytes would meet other members of a struct. */
static bool crosses_members(const Node *cell, long stride) {
  for (; node_is_memory(cell) && cell->child_count; cell = cell->children[0])
    if (cell->kind == NODE_MEMBER &&
        (cell->children[0]->kind == NODE_INDEX || cell->children[0]->kind == NODE_DEREFERENCE) &&
        stride % MAX(cell->children[0]->type->bytes, 1))
      return true;
  return false;
}

/* The trips of a short loop that takes the term from one cell to the next; else 0. */
static long run_of(const LinearTerm *term, long bytes) {
  enum { LONGEST_RUN = 32 };
  const Quantity *part = term->part->plain;
  const Quantity *trips = part->kind == QUANTITY_ITERATION && !part->number ? part->trips : NULL;
  return quantity_is(term->factor, bytes) && trips && trips->kind == QUANTITY_CONSTANT &&
                 trips->number > 1 && trips->number <= LONGEST_RUN
             ? trips->number
             : 0;
}

static long stride_without(const Linear *linear, const LinearTerm *left_out, long bytes) {
  long stride = 0;
  for_each (LinearTerm, term, linear->terms)
    if (term != left_out)
      stride = common_divisor(stride, term->factor->kind == QUANTITY_CONSTANT ? term->factor->number
                                                                              : bytes);
  return stride;
}

/* The cells are found from the sum, since a bound on the whole address may lie between two. */
Scan load_scan(Sharing *sharing, const Quantity *load) {
  Algebra *algebra = sharing->evaluation->algebra;
  if (!load->type || quantity_has(load->a, QUANTITY_UNKNOWN) ||
      !sample_is_bounded(sharing, load->a))
    return (Scan){0};
  Linear linear = quantity_linear(algebra, load->a, G_MAXUINT64, 8, false);
  int depth = sharing_long_depth(sharing, load->loops);
  Scan scan = {linear.start, linear.start,
               .is_long = depth && depth == sharing_long_depth(sharing, G_MAXUINT64)};
  long bytes = load->type->bytes;
  const LinearTerm *within = NULL; /* a struct, whose other members are no part of the table */
  for_each (LinearTerm, term, linear.terms)
    if (run_of(term, bytes) && run_of(term, bytes) * bytes < stride_without(&linear, term, bytes))
      within = term;
  for_each (LinearTerm, term, linear.terms)
    if (term != within)
      scan.cells = quantity_of(algebra, QUANTITY_SUM, scan.cells,
                               quantity_of(algebra, QUANTITY_PRODUCT, term->factor, term->part));
  scan.stride = stride_without(&linear, within, bytes);
  scan.run = within ? run_of(within, bytes) : 0;
  if (crosses_members(load->node, scan.stride))
    return (Scan){0};
  scan.stride = MAX(scan.stride, 1);
  return scan;
}
