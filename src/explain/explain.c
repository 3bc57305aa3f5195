/* Gathers what there is to say about a file. */
#include "explain/explain.h"

#include "driver/sharer.h"

Explanation *explanation_new(const Source *source, char *const *functions, GError **error) {
  if (!source_check_functions(source, functions, error))
    return NULL;
  Arena *arena = arena_new();
  Explanation *explanation = arena_make(arena, Explanation);
  *explanation =
      (Explanation){arena, source, arena_list(arena), arena_list(arena), arena_table(arena)};
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(Sharer) sharer = sharer_new(source, true);
  for_each (Function, function, source->functions) {
    if (!function->body ||
        (functions && !g_strv_contains((const char *const *)functions, function->name)))
      continue;
    FunctionReport *report = arena_make(arena, FunctionReport);
    *report = (FunctionReport){function,
                               arena_keep(arena, verdicts_find(ctx, source, function->body),
                                          (GDestroyNotify)g_ptr_array_unref),
                               source, NULL};
    for_each (Verdict, verdict, report->verdicts)
      sharer_judge(sharer, verdict);
    if (report->verdicts->len)
      g_ptr_array_add(explanation->functions, report);
  }
  return explanation;
}

void explanation_free(Explanation *explanation) { arena_free(explanation->arena); }
