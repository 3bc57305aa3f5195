/* Gathers what there is to say about a file. */
#include "explain/explain.h"
#include "support/spelling.h"

static bool check_function(const Source *source, const char *name, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for_each (Function, function, source->functions) {
    if (g_str_equal(function->name, name))
      return true;
    g_ptr_array_add(names, (char *)function->name);
  }
  const char *nearest = spelling_nearest(name, (const char *const *)names->pdata);
  if (nearest)
    return fail(error, ERROR_INPUT, "%s defines no function '%s'; did you mean '%s'?", source->path,
                name, nearest);
  return fail(error, ERROR_INPUT, "%s defines no function '%s'", source->path, name);
}

Explanation *explanation_new(const Source *source, char *const *functions, GError **error) {
  for (char *const *name = functions; name && *name; name++)
    if (!check_function(source, *name, error))
      return NULL;
  Arena *arena = arena_new();
  Explanation *explanation = arena_make(arena, Explanation);
  *explanation = (Explanation){arena, source, arena_list(arena)};
  g_autoptr(isl_ctx) ctx = budget_context_new();
  for_each (Function, function, source->functions) {
    if (!function->body ||
        (functions && !g_strv_contains((const char *const *)functions, function->name)))
      continue;
    FunctionReport *report = arena_make(arena, FunctionReport);
    *report =
        (FunctionReport){function, arena_keep(arena, verdicts_find(ctx, source, function->body),
                                              (GDestroyNotify)g_ptr_array_unref)};
    if (report->verdicts->len)
      g_ptr_array_add(explanation->functions, report);
  }
  return explanation;
}

void explanation_free(Explanation *explanation) { arena_free(explanation->arena); }
