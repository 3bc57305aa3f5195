/* Loops as written are known by their place; the printer marks generated ones itself. */
#include "workbench/attribution.h"

#include "codegen/region.h"
#include "transform/labels.h"

#define OTHER_FILE "elsewhere"

/* `loop` is -1 for none. A directive cannot stand in a continued line. */
static void append_line(GString *text, const char *line, int region, int loop) {
  if (!g_str_has_suffix(text->str + MAX(text->len, 3) - 3, "\\\n") &&
      !g_str_has_suffix(text->str + MAX(text->len, 3) - 3, "\\\r\n"))
    g_string_append_printf(text, "#line %d \"%s\"\n", 1 + region * LOOPS_PER_REGION + MAX(loop, 0),
                           loop < 0 ? OTHER_FILE : ATTRIBUTED_FILE);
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

static Patch *patch_generated(const Plan *plan, int region) {
  const LoopLines lines = {ATTRIBUTED_FILE, OTHER_FILE, 1 + region * LOOPS_PER_REGION};
  const char *reason;
  return region_patch_with_lines(plan, "profiled", &lines, &reason);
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
  return source_patched(history->document->source, patches, (Preamble){0}, NULL);
}
