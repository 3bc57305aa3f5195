/* Steps that say where a temporary is kept. They only make requests: the layout follows from them
   and from the order, and is verified. */
#include "transform/storage.h"
#include "support/spelling.h"
#include "transform/steps/edit.h"

/* One variable is several temporaries if it is used for unrelated values. */
static GPtrArray *read_temporaries(Edit *edit) {
  const char *name = read_until(edit, " \t");
  GPtrArray *found = arena_list(edit->plan->arena);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for_each (Array, array, edit->plan->scop->arrays) {
    g_ptr_array_add(names, (char *)array->name);
    if (g_str_equal(array->name, name) && (array->is_temporary || array->is_scratch) &&
        array_users(edit->plan, array).end)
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

static void request_storage(Plan *plan, StorageRequest request) {
  g_array_append_val(plan->storage_requests, request);
}

bool step_privatize(Edit *edit) {
  Plan *plan = edit->plan;
  GPtrArray *arrays = read_temporaries(edit);
  Nest nest;
  if (!arrays || !read_loop(edit, &nest))
    return false;
  guint before = plan->storage_requests->len;
  const char *label = nest_label(plan, nest), *name = ((Array *)arrays->pdata[0])->name;
  for_each (Array, array, arrays) {
    Nest users = array_users(plan, array);
    if (users.end <= nest.first || users.first >= nest.end)
      continue;
    if (!array_is_private(plan, array, users, nest.level + 1))
      return refuse(edit, REFUSAL_SHAPE, "values of `%s` outlive an iteration of %s", name, label);
    request_storage(plan, (StorageRequest){array, label, false});
  }
  return plan->storage_requests->len > before ||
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
    request_storage(edit->plan, (StorageRequest){arrays->pdata[i], NULL, true});
  return arrays;
}

bool step_contract(Edit *edit) {
  GPtrArray *arrays = read_temporaries_of_region(edit);
  if (!arrays)
    return false;
  for_each (Array, array, arrays) {
    if (!array->is_temporary &&
        !array_is_private(edit->plan, array, array_users(edit->plan, array), 1))
      return refuse(edit, REFUSAL_SHAPE,
                    "values of `%s` outlive an iteration of the outermost loop; "
                    "`fuse` the loops that write and read them first",
                    array->name);
    request_storage(edit->plan, (StorageRequest){array, NULL, false});
  }
  return true;
}
