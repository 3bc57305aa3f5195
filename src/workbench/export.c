/* A station as a script, and as C. */
#include "workbench/export.h"

#include "codegen/region.h"
#include "driver/script.h"
#include "support/files.h"
#include "transform/script.h"
#include "workbench/shared_loops.h"

GString *station_script(const History *history, const Station *station) {
  GString *script = script_heading(history->document->job->options.reassociate);
  const Job *job = history->document->job;
  g_autofree char *path = path_for_people(job->file), *name = g_path_get_basename(job->file);
  if (job->profile && !strpbrk(job->file, "\r\n"))
    g_string_append_printf(script, SCRIPT_SOURCE "%s\n", g_path_is_absolute(path) ? name : path);
  g_autoptr(json_t) shared = station_shared_loops(station);
  script_append_shares(script, shared);
  for (int region = 0; region < (int)history->document->written->len; region++) {
    g_autoptr(GString) steps = g_string_new(NULL);
    for (const Station *earlier = station; earlier; earlier = earlier->parent) {
      const Change *change = station_change(earlier, region);
      g_string_prepend(steps, change ? change->trail.steps->str : "");
      if (change && change->starts_anew)
        break;
    }
    if (steps->len)
      script_append_region(script, history_plan(history, station, region), steps->str);
  }
  return script;
}

static int compare_starts(const void *a, const void *b) {
  return (int)(*(Patch *const *)a)->start - (int)(*(Patch *const *)b)->start;
}

static bool add_shared_patches(const History *history, const Station *station, GPtrArray *patches,
                               GError **error) {
  g_autoptr(json_t) loops = station_shared_loops(station);
  if (!json_array_size(loops))
    return true;
  g_autoptr(Optimized) optimized = optimize_shared(history->document, loops, error);
  if (!optimized)
    return false;
  for_each (Region, region, optimized->regions)
    if (region->patch)
      g_ptr_array_add(patches, g_steal_pointer(&region->patch));
  g_ptr_array_sort(patches, compare_starts);
  return true;
}

GString *station_code(const History *history, const Station *station, json_t *places,
                      GError **error) {
  const Source *source = history->document->source;
  g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)patch_free);
  for_each (Plan, written, history->document->written) {
    const Plan *plan = history_plan(history, station, (int)written_index);
    if (plan == written)
      continue;
    const char *reason = NULL;
    g_autofree char *description = plan_description(plan);
    Patch *patch = region_patch(plan, description, &reason);
    if (!patch) {
      fail(error, ERROR_INPUT, "the region at line %u cannot be rewritten: %s",
           source_position(source, plan->scop->first->start).line, reason);
      return NULL;
    }
    g_ptr_array_add(patches, patch);
  }
  if (!add_shared_patches(history, station, patches, error))
    return NULL;
  g_autofree guint *lines = g_new(guint, patches->len);
  GString *code = source_patched(source, patches, (Preamble){0}, lines);
  optimize_secure(source, &history->document->job->options, patches, &code, lines);
  for_each (Patch, patch, patches)
    json_array_append_new(
        places,
        json_pack("{sisisi}", "line", source_position(source, patch->start).line, "end_line",
                  source_position(source, MAX(patch->end, patch->closing_at)).line, "loops_line",
                  lines[patch_index]));
  return code;
}
