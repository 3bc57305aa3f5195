/* A C file in, its optimized text out. */
#include "driver/optimize.h"

#include "codegen/pairs.h"
#include "driver/regions.h"

Source *optimize_read(const char *path, const OptimizeOptions *options, GError **error) {
  Source *source = source_read(path, options->compiler_flags, error);
  if (source)
    source->compiler = options->compiler;
  return source;
}

Optimized *optimize_file(const char *path, const OptimizeOptions *options, GError **error) {
  g_autoptr(Source) source = optimize_read(path, options, error);
  Optimized *optimized = source ? optimize_source(source, options, error) : NULL;
  if (optimized)
    optimize_secure(source, options, optimized->patches, &optimized->text, NULL);
  return optimized;
}

void optimize_secure(const Source *source, const OptimizeOptions *options, const GPtrArray *patches,
                     GString **text, guint *loop_lines) {
  const Preamble form = {.condition = options->reassociate || !patches->len
                                          ? NULL
                                          : condition_for_pairs(source, *text)};
  if (!form.condition)
    return;
  g_string_free(*text, TRUE);
  *text = source_patched(source, patches, form, loop_lines);
}

Tactics optimize_tactics(const Source *source, const OptimizeOptions *options) {
  return (Tactics){.enabled =
                       TACTICS_ALL & ~(source->dialect.tends_own_threads ? TACTIC_THREAD : 0),
                   .reassociates = options->reassociate || source->dialect.fast_math,
                   .strategy = options->strategy,
                   .step_tile = options->step_tile};
}

Optimized *optimize_source(const Source *source, const OptimizeOptions *options, GError **error) {
  if (!source_check_functions(source, options->functions, error))
    return NULL;
  g_autoptr(isl_ctx) ctx = budget_context_new();
  Tactics tactics = optimize_tactics(source, options);
  g_autoptr(Steering) steering = steering_new(source, options, tactics, error);
  if (!steering)
    return NULL;
  g_autoptr(GPtrArray) regions =
      regions_optimize(ctx, source, options->functions, tactics, steering);
  if (!steering_succeeded(steering, error))
    return NULL;
  Optimized *optimized = g_new0(Optimized, 1);
  GPtrArray *patches = optimized->patches = g_ptr_array_new();
  optimized->summary = g_string_new(NULL);
  optimized->script = g_string_new(steering_script(steering));
  optimized->listing = g_string_new(steering_listing(steering));
  for_each (Region, region, regions) {
    g_autofree char *line = region_summary(source, region);
    g_string_append_printf(optimized->summary, "%s\n", line);
    if (region->patch)
      g_ptr_array_add(patches, region->patch);
    Location at = source_locate(source, region->first);
    if (region->fears_fusing && !optimized->fusing_at)
      optimized->fusing_at = g_strdup_printf("%s:%u:%u", at.path, at.line, at.column);
    optimized->regions_threaded += region->is_threaded;
  }
  if (options->only_inspects && !regions->len)
    g_string_printf(optimized->summary,
                    "%s: no counted loop writes an array that it subscripts from a table\n",
                    source->path);
  optimized->skipped = g_string_new(NULL);
  g_autoptr(GArray) included = source_included_loops(source);
  for (guint i = 0; i < included->len; i++) {
    const Location *at = &g_array_index(included, Location, i);
    g_string_append_printf(
        optimized->skipped,
        "%s:%u:%u: note: `opt` skips the loops of included files; `loopwright cc` optimizes them\n",
        at->path, at->line, at->column);
  }
  optimized->inputs = source_inputs(source);
  optimized->regions = g_ptr_array_ref(regions);
  optimized->regions_changed = (int)patches->len;
  const Preamble form = {.is_prebuilt = source->has_cheap_teams && optimized->regions_threaded};
  optimized->text = source_patched(source, patches, form, NULL);
  return optimized;
}

void optimized_free(Optimized *optimized) {
  if (!optimized)
    return;
  g_string_free(optimized->text, TRUE);
  g_string_free(optimized->summary, TRUE);
  g_string_free(optimized->script, TRUE);
  g_string_free(optimized->listing, TRUE);
  g_clear_pointer(&optimized->regions, g_ptr_array_unref);
  g_clear_pointer(&optimized->patches, g_ptr_array_unref);
  if (optimized->skipped)
    g_string_free(optimized->skipped, TRUE);
  g_strfreev(optimized->inputs);
  g_free(optimized->fusing_at);
  g_free(optimized);
}
