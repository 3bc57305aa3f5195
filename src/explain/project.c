/* Reports on the loops that only `cc` sees whole: those of headers, and those that call other
   files. */
#include "explain/explain.h"

static bool is_imported_call(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL && node->function->is_imported;
}

static bool needs_project(const Node *node, const void *data) {
  const Source *source = data;
  if (!node_repeats(node))
    return false;
  return !g_str_equal(source_locate(source, node).path, source->path) ||
         node_reaches(node, is_imported_call, NULL);
}

Source *source_read_as_compiled(Arena *arena, const Invocation *invocation, const char *path,
                                char **flags, GError **error) {
  Preprocessed *plain =
      preprocessed_new(invocation->compiler, invocation->line, path, invocation->scratch, error);
  if (!plain)
    return NULL;
  arena_keep(arena, plain, (GDestroyNotify)preprocessed_free);
  if (!compiler_find_fusing(invocation->compiler, invocation->line, &plain->traits, error))
    return NULL;
  g_autoptr(Outline) outline = outline_new(plain);
  g_autoptr(Siblings) siblings = siblings_new(invocation);
  Preprocessed *extended = outline ? imports_add(outline, siblings) : NULL;
  Source *source = NULL;
  if (extended) {
    arena_keep(arena, extended, (GDestroyNotify)preprocessed_free);
    source = source_read_preprocessed(invocation->source, extended, flags, NULL);
  }
  source = source ? source : source_read_preprocessed(invocation->source, plain, flags, error);
  return source ? arena_keep(arena, source, (GDestroyNotify)source_free) : NULL;
}

static gboolean reports_on(const void *report, const void *name) {
  return g_str_equal(((const FunctionReport *)report)->function->name, name);
}

/* The names of the chosen functions that have such loops. */
static GPtrArray *functions_in_need(const Source *source, char *const *chosen) {
  GPtrArray *names = words_new();
  for_each (Function, function, source->functions)
    if (function->body && node_find(function->body, needs_project, source) &&
        (chosen ? g_strv_contains((const char *const *)chosen, function->name)
                : source_may_run(source, function)))
      words_add(names, function->name);
  return names;
}

bool explanation_add_project(Explanation *explanation, const Invocation *invocation,
                             const OptimizeOptions *options, GError **error) {
  Arena *arena = explanation->arena;
  const Source *source = source_read_as_compiled(arena, invocation, invocation->source,
                                                 options->compiler_flags, error);
  if (!source || !source_check_functions(source, options->functions, error))
    return false;
  g_autoptr(GPtrArray) names = functions_in_need(source, options->functions);
  OptimizeOptions chosen = *options;
  chosen.functions = words_view(names);
  Explanation *more = arena_keep(arena, explanation_new(source, chosen.functions, error),
                                 (GDestroyNotify)explanation_free);
  Optimized *optimized = arena_keep(arena, more ? optimize_source(source, &chosen, error) : NULL,
                                    (GDestroyNotify)optimized_free);
  if (!optimized)
    return false;
  for_each (FunctionReport, report, more->functions) {
    report->regions = optimized->regions;
    guint index;
    if (g_ptr_array_find_with_equal_func(explanation->functions, report->function->name, reports_on,
                                         &index))
      explanation->functions->pdata[index] = report;
    else
      g_ptr_array_add(explanation->functions, report);
  }
  return true;
}

static void add_outlook(GPtrArray *outlooks, const Source *source, const Region *region) {
  for (int i = region->first->position; i <= region->last->position; i++) {
    const Node *nest = region->first->parent->children[i];
    Location at = source_locate(source, nest);
    if (!g_str_equal(at.path, source->path) || !needs_project(nest, source))
      continue;
    g_autofree char *outcome = imports_plain_names(region->outcome);
    char *text = g_strconcat("`loopwright cc` sees the other files, and gives: ", outcome, NULL);
    Outlook *outlook = g_new(Outlook, 1);
    *outlook = (Outlook){at.line, at.column, text};
    g_ptr_array_add(outlooks, outlook);
  }
}

static void outlook_free(Outlook *outlook) {
  g_free(outlook->text);
  g_free(outlook);
}

GPtrArray *project_outlooks(const char *path, char *const *compiler_words, const char *database,
                            const OptimizeOptions *options) {
  GPtrArray *outlooks = g_ptr_array_new_with_free_func((GDestroyNotify)outlook_free);
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, compiler_words);
  words_add(words, "-c");
  g_autoptr(CompilerLine) line = compiler_line_parse(words_view(words), NULL);
  if (!database && !compiler_line_has_role(line, ROLE_SOURCE))
    return outlooks;
  g_auto(GStrv) compiler = compiler_command(NULL, NULL);
  g_autoptr(Scratch) scratch = compiler ? scratch_new(NULL) : NULL;
  g_autoptr(Arena) arena = arena_new();
  const Source *source =
      scratch
          ? source_read_as_compiled(arena, &(Invocation){compiler, line, path, database, scratch},
                                    path, options->compiler_flags, NULL)
          : NULL;
  if (!source)
    return outlooks;
  g_autoptr(GPtrArray) names = functions_in_need(source, options->functions);
  OptimizeOptions chosen = {.reassociate = options->reassociate,
                            .functions = words_view(names),
                            .compiler_flags = options->compiler_flags};
  g_autoptr(Optimized) optimized = optimize_source(source, &chosen, NULL);
  for (guint i = 0; optimized && i < optimized->regions->len; i++)
    add_outlook(outlooks, source, optimized->regions->pdata[i]);
  return outlooks;
}
