/* Scalar expansion. All that touches one copy of a temporary runs in one tile, so the sum of a
   column would have each tile hold whole columns. As an array of sums, it lets tiles follow the
   file. */
#include "outofcore/problem.h"

enum { LONG_LOOP = 64 };

static double box_points(isl_set *set) {
  double points = 1;
  for (int d = 0; d < isl_set_dim(set, isl_dim_set); d++)
    points *= (double)interval_length(values_along(set, d));
  return points;
}

/* [iterators, subscripts] of all its copies; NULL unless each cell is used in a long loop. */
static isl_set *cells_if_long_lived(const Problem *problem, const Array *local) {
  g_autoptr(isl_set) cells = NULL;
  double uses = 0;
  for_each (Access, access, local->accesses) {
    isl_map *relation = fixed_map(problem, access->relation);
    if (proven(isl_map_is_empty(relation)))
      continue;
    isl_set *touched = isl_map_range(isl_map_copy(relation));
    cells = cells ? isl_set_union(cells, touched) : touched;
    uses = MAX(uses, box_points(fixed_set(problem, access->statement->domain)));
  }
  return cells && isl_set_dim(cells, isl_dim_set) <= MAX_RANK &&
                 local->shape->type->kind <= TYPE_FLOATING && uses >= LONG_LOOP * box_points(cells)
             ? g_steal_pointer(&cells)
             : NULL;
}

static void expand(Problem *problem, const Array *local, isl_set *cells) {
  DiskArray *array = arena_make(problem->arena, DiskArray);
  *array = (DiskArray){.name = problem_file_name(problem, local->shape->root->variable),
                       .variable = local->shape->root->variable,
                       .model = local,
                       .index = (int)problem->arrays->len,
                       .layout = layout_of_elements(local->shape->type),
                       .is_written = true,
                       .is_expanded = true,
                       .references = arena_list(problem->arena)};
  for (int d = 0; d < isl_set_dim(cells, isl_dim_set); d++) {
    Interval values = values_along(cells, d);
    array->first_copy[d] = values.low;
    array->layout.shape[array->layout.rank++] = interval_length(values);
  }
  array->stored = array->layout;
  g_ptr_array_add(problem->arrays, array);
}

void problem_expand_temporaries(Problem *problem) {
  GPtrArray *staying = arena_list(problem->arena);
  for_each (Array, local, problem->locals) {
    g_autoptr(isl_set) cells = cells_if_long_lived(problem, local);
    problem->can_expand |= cells != NULL;
    if (cells && problem->request->expands)
      expand(problem, local, cells);
    else
      g_ptr_array_add(staying, local);
  }
  problem->locals = staying;
}
