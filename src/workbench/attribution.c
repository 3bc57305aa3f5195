/* Loops as written are known by their place, and generated ones by the names of their counters. */
#include "workbench/attribution.h"

#include "codegen/region.h"
#include "transform/labels.h"

#define COUNTER_PREFIX "lw_loop"

/* `loop` is -1 for none. A directive cannot stand in a continued line. */
static void append_line(GString *text, const char *line, int region, int loop) {
  if (!g_str_has_suffix(text->str + MAX(text->len, 3) - 3, "\\\n") &&
      !g_str_has_suffix(text->str + MAX(text->len, 3) - 3, "\\\r\n"))
    g_string_append_printf(text, "#line %d \"%s\"\n", 1 + region * LOOPS_PER_REGION + MAX(loop, 0),
                           loop < 0 ? "elsewhere" : ATTRIBUTED_FILE);
  g_string_append_printf(text, "%s\n", line);
}

static Patch *patch_as_written(const Plan *plan, int region) {
  const Source *source = plan->scop->source;
  Patch *patch = patch_new(source_statement_start(source, plan->scop->first),
                           source_statement_end(source, plan->scop->last));
  g_string_append(patch->text, "\n  \n");
  g_autofree char *original = g_strndup(source->text + patch->start, patch->end - patch->start);
  g_auto(GStrv) lines = g_strsplit(original, "\n", 0);
  g_autoptr(GArray) nests = plan_nests(plan);
  guint start = patch->start;
  for (char **line = lines; *line; start += strlen(*line++) + 1) {
    int loop = -1;
    for (guint i = 0; i < nests->len; i++) {
      const Node *node = nest_loop(plan, g_array_index(nests, Nest, i))->origin->node;
      if (node->start < start + strlen(*line) && node->end > start)
        loop = (int)i;
    }
    append_line(patch->text, *line, region, loop);
  }
  append_line(patch->text, "", region, -1);
  return patch;
}

/* A loop reaches as far as the lines that are indented more than its header. */
static GString *attribute_generated(const char *code, int region) {
  struct {
    gsize indent;
    int loop;
  } open[2 * MAX_LEVELS];
  gsize depth = 0;
  GString *text = g_string_new("\n  \n");
  g_auto(GStrv) lines = g_strsplit(code, "\n", 0);
  for (char **line = lines; *line; line++) {
    gsize indent = strspn(*line, " \t");
    const char *bare = *line + indent, *header = "for (long " COUNTER_PREFIX;
    while (bare[0] != '#' && depth && open[depth - 1].indent >= indent)
      depth--;
    if (g_str_has_prefix(bare, header) && depth < G_N_ELEMENTS(open)) {
      open[depth].indent = indent;
      open[depth++].loop = (int)strtol(bare + strlen(header), NULL, 10);
    }
    append_line(text, *line, region, depth ? open[depth - 1].loop : -1);
  }
  return text;
}

static Patch *patch_generated(const Plan *plan, int region) {
  g_autoptr(Plan) renamed = plan_copy(plan);
  g_autoptr(GArray) nests = plan_nests(renamed);
  for (guint i = 0; i < nests->len; i++)
    nest_loop(renamed, g_array_index(nests, Nest, i))->name =
        arena_printf(renamed->arena, COUNTER_PREFIX "%ux", i);
  const char *reason;
  Patch *patch = region_patch(renamed, "profiled", &reason);
  if (patch) {
    g_autoptr(GString) plain = patch->text;
    patch->text = attribute_generated(plain->str, region);
  }
  return patch;
}

GString *attributed_code(const History *history, const Station *station) {
  g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)patch_free);
  for_each (Plan, written, history->document->written) {
    int region = (int)written_index;
    const Plan *plan = history_plan(history, station, region);
    Patch *patch = plan == written ? patch_as_written(plan, region) : patch_generated(plan, region);
    if (patch)
      g_ptr_array_add(patches, patch);
  }
  return source_patched(history->document->source, patches);
}
