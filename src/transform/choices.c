/* The steps that are legal on a loop: every kind is tried, with each partner that it could have. */
#include "transform/steps/edit.h"

enum { TYPICAL_TILE = 32, TYPICAL_COPIES = 4 };

typedef struct {
  const Plan *plan;
  GPtrArray *legal;
} Search;

static void G_GNUC_PRINTF(2, 3) try_step(const Search *search, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *step = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(Plan) result = step_apply(search->plan, step, NULL);
  if (result)
    g_ptr_array_add(search->legal, g_steal_pointer(&step));
}

static void try_with_nested(const Search *search, Nest nest, const char *label) {
  const Plan *plan = search->plan;
  int depth = band_depth(plan, nest);
  for (int level = 0; level < nest.level + depth; level++)
    if (level != nest.level)
      try_step(search, "interchange %s %s", label,
               nest_label(plan, plan_nest(plan, nest.first, level)));
  for (int level = 0; level < nest.level; level++)
    try_step(search, "skew %s %s 1", label, nest_label(plan, plan_nest(plan, nest.first, level)));
  g_autoptr(GString) sizes = g_string_new(NULL);
  for (int count = 1; count <= depth; count++) {
    g_string_append_printf(sizes, " %d", TYPICAL_TILE);
    try_step(search, "%s %s%s", count == 1 ? "strip-mine" : "tile", label, sizes->str);
  }
  try_step(search, "wavefront %s", label);
}

static void try_with_siblings(const Search *search, Nest nest, const char *label) {
  const Plan *plan = search->plan;
  Nest parent =
      nest.level ? plan_nest(plan, nest.first, nest.level - 1) : (Nest){0, plan->pieces->len, -1};
  for (guint next = parent.first; next < parent.end;) {
    Nest sibling = plan_part(plan, next, nest.level);
    next = sibling.end;
    if (sibling.first == nest.first)
      continue;
    try_step(search, "fuse %s %s", label, part_label(plan, sibling));
    try_step(search, "move %s %s %s", label, sibling.first < nest.first ? "before" : "after",
             part_label(plan, sibling));
  }
}

static void try_cuts(const Search *search, Nest nest, const char *label) {
  const Plan *plan = search->plan;
  int level = nest.level + band_depth(plan, nest);
  try_step(search, "fission %s", label);
  for (Nest part = plan_part(plan, nest.first, level); part.end < nest.end;) {
    bool is_only_cut = part.first == nest.first && plan_part(plan, part.end, level).end == nest.end;
    part = plan_part(plan, part.end, level);
    if (!is_only_cut)
      try_step(search, "fission %s before %s", label, part_label(plan, part));
  }
  try_step(search, "peel %s first", label);
  try_step(search, "peel %s last", label);
}

GPtrArray *steps_legal(const Plan *plan, const char *label) {
  g_autoptr(Plan) labelled = plan_labelled_copy(plan);
  Search search = {labelled, g_ptr_array_new_with_free_func(g_free)};
  Nest nest;
  if (!plan_find_loop(labelled, label, &nest))
    return search.legal;
  const PlanLoop *loop = nest_loop(labelled, nest);
  if (!loop->is_threaded)
    try_step(&search, "parallel %s", label);
  if (!loop->is_vector)
    try_step(&search, "vectorize %s", label);
  if (!loop->is_kernel)
    try_step(&search, "pack %s", label);
  if (loop->is_threaded || loop->is_followed || loop->is_vector || loop->is_kernel ||
      loop->is_unrolled || loop->jam)
    try_step(&search, "serial %s", label);
  try_step(&search, "reverse %s", label);
  try_step(&search, "shift %s 1", label);
  try_with_nested(&search, nest, label);
  try_with_siblings(&search, nest, label);
  try_cuts(&search, nest, label);
  try_step(&search, "unroll %s", label);
  try_step(&search, "unroll %s %d", label, TYPICAL_COPIES);
  if (!nest_is_innermost(labelled, nest))
    try_step(&search, "unroll-and-jam %s %d", label, TYPICAL_COPIES);
  return search.legal;
}
