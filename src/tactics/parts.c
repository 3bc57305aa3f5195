/* Parts, and which of their iterators are still to be given a loop. */
#include "tactics/scheduler.h"

enum { TINY_EXTENT = 5, LONGEST_COUNTED = 1 << 16 };

/* Returns the first column left over; -1 if the subspace holds the row. */
static int reduce(const Subspace *subspace, long *row) {
  for (int d = 0; d < MAX_DEPTH; d++) {
    long pivot = subspace->rows[d][d], factor = row[d], divisor = 0;
    if (factor && !pivot)
      return d;
    for (int e = d; factor && e < MAX_DEPTH; e++) {
      row[e] = (long)((unsigned long)row[e] * pivot - (unsigned long)factor * subspace->rows[d][e]);
      divisor = greatest_common_divisor(divisor, row[e]);
    }
    for (int e = d; divisor > 1 && e < MAX_DEPTH; e++)
      row[e] /= divisor;
  }
  return -1;
}

static bool read_row(isl_aff *function, long *row) {
  for (int d = 0; d < isl_aff_dim(function, isl_dim_in); d++) {
    row[d] = affine_coefficient(function, d);
    if (!row[d] && isl_aff_involves_dims(function, isl_dim_in, d, 1))
      return false;
  }
  return true;
}

void subspace_add(Subspace *subspace, isl_aff *function) {
  long row[MAX_DEPTH] = {0};
  int first =
      isl_aff_dim(function, isl_dim_div) || !read_row(function, row) ? -1 : reduce(subspace, row);
  if (first >= 0)
    memcpy(subspace->rows[first], row, sizeof row);
}

bool subspace_has_iterator(const Subspace *subspace, int iterator) {
  long row[MAX_DEPTH] = {0};
  row[iterator] = 1;
  return reduce(subspace, row) < 0;
}

bool subspace_has(const Subspace *subspace, isl_aff *function) {
  long row[MAX_DEPTH] = {0};
  if (!isl_aff_dim(function, isl_dim_div) && read_row(function, row))
    return reduce(subspace, row) < 0;
  for (int d = 0; d < isl_aff_dim(function, isl_dim_in); d++)
    if (isl_aff_involves_dims(function, isl_dim_in, d, 1) && !subspace_has_iterator(subspace, d))
      return false;
  return true;
}

Part *part_new(Scheduler *scheduler, const Part *model, isl_set *domain) {
  Part *part = arena_keep(scheduler->arena, g_memdup2(model, sizeof *model), g_free);
  if (!domain)
    return part;
  part->piece.domain = domain;
  g_autoptr(isl_basic_set) hull =
      isl_basic_set_remove_divs(isl_set_affine_hull(isl_set_copy(domain)));
  g_autoptr(isl_constraint_list) equalities = isl_basic_set_get_constraint_list(hull);
  for (int i = 0; i < isl_constraint_list_size(equalities); i++) {
    g_autoptr(isl_constraint) equality = isl_constraint_list_get_at(equalities, i);
    g_autoptr(isl_aff) function = isl_constraint_get_aff(equality);
    subspace_add(&part->fixed, function);
    subspace_add(&part->bounded, function);
  }
  return part;
}

bool part_is_free(const Part *part, int iterator) {
  return !subspace_has_iterator(&part->fixed, iterator);
}

int part_free_count(const Part *part) {
  int count = 0;
  for (int d = 0; d < part->piece.statement->depth; d++)
    count += !part->fixed.rows[d][d];
  return count;
}

static long constant_extent(const Part *part, int iterator) {
  isl_set *domain = part->piece.statement->domain;
  long first, last;
  if (!value_to_long(isl_set_dim_max_val(isl_set_copy(domain), iterator), &last) ||
      !value_to_long(isl_set_dim_min_val(isl_set_copy(domain), iterator), &first) ||
      last - first >= LONGEST_COUNTED)
    return UNBOUNDED;
  return last - first + 1;
}

long part_extent(const Part *part, int iterator) {
  const Node *loop = part->piece.statement->loops[iterator]->node;
  long usual = loop && loop->usual_trips < LONGEST_COUNTED ? loop->usual_trips : 0;
  return MIN(constant_extent(part, iterator), usual ? usual : UNBOUNDED);
}

bool part_is_tiny(const Part *part, int iterator) {
  return constant_extent(part, iterator) <= TINY_EXTENT;
}

isl_aff *access_subscript(const Access *access, int dimension) {
  g_autoptr(isl_pw_aff) subscript =
      access->index ? isl_multi_pw_aff_get_at(access->index, dimension) : NULL;
  return subscript ? affine_single_piece(subscript) : NULL;
}

bool part_fixes_cell(const Part *part, const Access *access) {
  for (int d = 0; d < isl_map_dim(access->relation, isl_dim_out); d++) {
    g_autoptr(isl_aff) subscript = access_subscript(access, d);
    if (!subscript || !subspace_has(&part->fixed, subscript))
      return false;
  }
  return true;
}
