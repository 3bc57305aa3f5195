/* Steps that say where a temporary is kept. They cannot change a result: whatever they ask, code
   generation declares storage only inside loops whose iterations share none of its cells. */
#include "support/spelling.h"
#include "transform/steps/edit.h"

int plan_storage_depth(const Plan *plan, const Array *array) {
  for (guint i = plan->housings->len; i-- > 0;) {
    const Housing *housing = &g_array_index(plan->housings, Housing, i);
    Nest nest;
    if (housing->array != array)
      continue;
    if (housing->is_expanded)
      return array->is_temporary ? 0 : -1;
    return housing->loop && plan_find_loop(plan, housing->loop, &nest) ? nest.level + 1
                                                                       : MAX_LEVELS;
  }
  return array->is_temporary ? MAX_LEVELS : -1;
}

static bool uses(const Piece *piece, const Array *array) {
  for_each (Access, access, piece->statement->accesses)
    if (access->array == array)
      return true;
  return false;
}

/* The pieces from the array's first user to its last, at the number of loops that they share. */
static Nest users_of(const Plan *plan, const Array *array) {
  Nest users = {0};
  for_each (Piece, piece, plan->pieces)
    if (uses(piece, array)) {
      users.first = users.end ? users.first : piece_index;
      users.end = piece_index + 1;
      users.level = pieces_common_depth(plan_piece(plan, users.first), piece);
    }
  return users;
}

/* Whether each cell is used by one iteration of the first `depth` loops. */
static bool is_private(const Plan *plan, const Array *array, int depth) {
  Nest users = users_of(plan, array);
  g_autoptr(isl_union_map) cells = isl_union_map_empty_ctx(plan->scop->ctx);
  for (guint p = users.first; p < users.end && depth <= users.level; p++) {
    const Piece *piece = plan_piece(plan, p);
    for_each (Access, access, piece->statement->accesses)
      if (access->array == array)
        cells = isl_union_map_add_map(
            cells, isl_map_apply_domain(isl_map_intersect_domain(isl_map_copy(access->relation),
                                                                 isl_set_copy(piece->domain)),
                                        isl_map_from_multi_aff(piece_counters(piece, 0, depth))));
  }
  cells = isl_union_map_intersect_params(cells, isl_set_copy(plan->scop->context));
  return depth <= users.level && proven(isl_union_map_is_injective(cells));
}

/* One variable is several temporaries if it is used for unrelated values. */
static GPtrArray *read_temporaries(Edit *edit) {
  const char *name = read_until(edit, " \t");
  GPtrArray *found = arena_list(edit->plan->arena);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for_each (Array, array, edit->plan->scop->arrays) {
    g_ptr_array_add(names, (char *)array->name);
    if (g_str_equal(array->name, name) && (array->is_temporary || array->is_scratch) &&
        users_of(edit->plan, array).end)
      g_ptr_array_add(found, array);
  }
  if (found->len)
    return found;
  const char *nearest = spelling_nearest(name, (const char *const *)names->pdata);
  if (!*name || *name == '@')
    refuse_expecting(edit, "the name of a variable");
  else if (g_strcmp0(nearest, name) == 0)
    refuse(edit, REFUSAL_SHAPE,
           "`%s` is not a temporary: its values may come from before the region, be read after it, "
           "or pass between iterations",
           name);
  else if (nearest)
    refuse(edit, REFUSAL_SYNTAX, "this region has no variable `%s`; did you mean `%s`?", name,
           nearest);
  else
    refuse(edit, REFUSAL_SYNTAX, "this region has no variable `%s`", name);
  return NULL;
}

static void house(Plan *plan, Housing housing) { g_array_append_val(plan->housings, housing); }

void plan_contract_scratch(Plan *plan) {
  for_each (Array, array, plan->scop->arrays) {
    bool is_housed = false;
    for (guint i = 0; i < plan->housings->len; i++)
      is_housed |= g_array_index(plan->housings, Housing, i).array == array;
    if (array->is_scratch && !is_housed && is_private(plan, array, 1))
      house(plan, (Housing){array, NULL, false});
  }
}

bool step_privatize(Edit *edit) {
  Plan *plan = edit->plan;
  GPtrArray *arrays = read_temporaries(edit);
  Nest nest;
  if (!arrays || !read_loop(edit, &nest))
    return false;
  guint before = plan->housings->len;
  const char *label = nest_label(plan, nest), *name = ((Array *)arrays->pdata[0])->name;
  for_each (Array, array, arrays) {
    Nest users = users_of(plan, array);
    if (users.end <= nest.first || users.first >= nest.end)
      continue;
    if (!is_private(plan, array, nest.level + 1))
      return refuse(edit, REFUSAL_SHAPE, "values of `%s` outlive an iteration of %s", name, label);
    house(plan, (Housing){array, label, false});
  }
  return plan->housings->len > before ||
         refuse(edit, REFUSAL_SHAPE, "`%s` is not a temporary of %s", name, label);
}

/* A loop after the name only says which region is meant. */
static GPtrArray *read_temporaries_of_region(Edit *edit) {
  GPtrArray *arrays = read_temporaries(edit);
  Nest nest;
  return arrays && (!peek(edit) || read_loop(edit, &nest)) ? arrays : NULL;
}

bool step_expand(Edit *edit) {
  GPtrArray *arrays = read_temporaries_of_region(edit);
  for (guint i = 0; arrays && i < arrays->len; i++)
    house(edit->plan, (Housing){arrays->pdata[i], NULL, true});
  return arrays;
}

bool step_contract(Edit *edit) {
  GPtrArray *arrays = read_temporaries_of_region(edit);
  if (!arrays)
    return false;
  for_each (Array, array, arrays) {
    if (!array->is_temporary && !is_private(edit->plan, array, 1))
      return refuse(edit, REFUSAL_SHAPE,
                    "values of `%s` outlive an iteration of the outermost loop; "
                    "`fuse` the loops that write and read them first",
                    array->name);
    house(edit->plan, (Housing){array, NULL, false});
  }
  return true;
}
