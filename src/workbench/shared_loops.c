/* Each question goes to the driver as a script, so the answer is that of `opt`. */
#include "workbench/shared_loops.h"

#include "workbench/command.h"

bool step_shares(const char *step) { return g_regex_match_simple("^\\s*" SHARE "\\b", step, 0, 0); }

static json_t *shared_loops_of(const Document *document, const Optimized *optimized) {
  json_t *loops = json_array();
  for_each (Region, region, optimized->regions)
    if (region->is_shared)
      json_array_append_new(
          loops, json_pack("{si si so}", "line",
                           source_position(document->source, region->first->start).line, "end_line",
                           source_position(document->source, region->last->end - 1).line, "outcome",
                           json_from_text(region->outcome)));
  return loops;
}

void script_append_shares(GString *script, const json_t *loops) {
  for_each_json (loop, loops)
    g_string_append_printf(script, SHARE " @%ld\n", field_number(loop, "line", 0));
}

char *default_share_steps(const Document *document) {
  g_autoptr(Optimized) optimized = optimize_source(document->source, &document->job->options, NULL);
  g_autoptr(json_t) loops = optimized ? shared_loops_of(document, optimized) : NULL;
  GString *steps = g_string_new(NULL);
  script_append_shares(steps, loops);
  return g_string_free(steps, FALSE);
}

Optimized *optimize_shared(const Document *document, const json_t *loops, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  script_append_shares(text, loops);
  g_autoptr(Script) script = script_parse(SHARE, text, error);
  g_autoptr(GPtrArray) scripts = g_ptr_array_new();
  g_ptr_array_add(scripts, script);
  OptimizeOptions options = document->job->options;
  options.scripts = scripts;
  return script ? optimize_source(document->source, &options, error) : NULL;
}

static bool has_line(const json_t *loops, unsigned line) {
  for_each_json (loop, loops)
    if (field_number(loop, "line", 0) == line)
      return true;
  return false;
}

bool station_share(const Document *document, Station *station, const char *step, unsigned *line) {
  guint64 number = 0;
  bool is_read =
      g_str_has_prefix(step, SHARE " @") &&
      g_ascii_string_to_unsigned(step + strlen(SHARE " @"), 10, 1, G_MAXINT, &number, NULL);
  *line = (unsigned)number;
  if (!is_read)
    return refuse_plainly(&station->refusal, "expected the line of a loop, as in `" SHARE " @12`");
  g_autoptr(json_t) earlier = station_shared_loops(station),
                    wanted = json_pack("[{si}]", "line", *line);
  if (has_line(earlier, *line))
    return true;
  g_autoptr(GError) error = NULL;
  g_autoptr(Optimized) optimized = optimize_shared(document, wanted, &error);
  if (!optimized) {
    g_strdelimit(error->message, "\n", '\0');
    const char *reason = strstr(error->message, ": "); /* after its place in that script */
    return refuse_plainly(&station->refusal, "`%s` cannot be applied: %s", step,
                          reason ? reason + 2 : error->message);
  }
  g_autoptr(json_t) found = shared_loops_of(document, optimized);
  return json_array_extend(station->shared, found) == 0;
}

json_t *station_shared_loops(const Station *station) {
  json_t *loops = json_array();
  for (; station; station = station->parent)
    for_each_json (loop, station->shared) {
      size_t place = 0;
      while (field_number(json_array_get(loops, place), "line", G_MAXINT) <
             field_number(loop, "line", 0))
        place++;
      json_array_insert(loops, place, loop);
    }
  return loops;
}

unsigned shared_line_in(const Document *document, const json_t *loops, int region) {
  for_each_json (loop, loops)
    if (document_region_holds(document, region, field_number(loop, "line", 0)))
      return field_number(loop, "line", 0);
  return 0;
}
