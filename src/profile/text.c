/* A profile for people, on one screen. */
#include "profile/report.h"

#include "support/files.h"
#include "support/page.h"

enum { MARGIN = 20 };
static const double least_share = 0.01, waiting_share = 0.2;

/* `text` may be NULL. */
static void put_row(Page *page, const char *label, const char *text) {
  if (!text || !*text)
    return;
  page_put(page, STYLE_FAINT, "%*s  ", MARGIN - 2, label);
  page_put(page, NULL, "%s\n", text);
}

static void put_loop(Page *page, const json_t *loop, size_t rank) {
  g_autofree char *path = path_for_people(field_text(loop, "file", ""));
  page_put(page, STYLE_FAINT, "%2zu", rank);
  page_put(page, STYLE_BOLD, " %5.1f%%", 100 * field_real(loop, "share"));
  page_put(page, NULL, " %5.1f%%    ", 100 * field_real(loop, "own_share"));
  page_put(page, STYLE_BOLD, "%s:%ld", path, field_number(loop, "line", 0));
  page_put(page, NULL, " in %s\n", field_text(loop, "function", "?"));
  const json_t *comparison = json_object_get(loop, "comparison");
  if (json_is_null(json_object_get(loop, "unit")))
    return;
  put_row(page, "trips", field_text(loop, "trips_text", NULL));
  put_row(page, "done", field_text(loop, "outcome", NULL));
  put_row(page, "ran", field_text(loop, "ran", NULL));
  if (field_is_true(loop, "changed"))
    put_row(page, "speed-up", field_text(comparison, "text", NULL));
  put_row(page, "next", field_text(loop, "advice", NULL));
  page_put_diff(page, field_text(loop, "edit", ""), MARGIN);
}

static void put_heading(Page *page, const json_t *profile) {
  double seconds = field_real(profile, "seconds"), busy = field_real(profile, "busy_seconds");
  page_put(page, STYLE_BOLD, "%s",
           json_string_value(json_array_get(json_object_get(profile, "command"), 0)));
  if (field_is_true(profile, "interrupted"))
    page_put(page, NULL, " was interrupted after");
  else if (field_number(profile, "status", 0))
    page_put(page, NULL, " %s after", field_text(profile, "ending", ""));
  else
    page_put(page, NULL, " took");
  page_put(page, NULL, " %.2f s", seconds);
  if (busy < (1 - waiting_share) * seconds && field_number(profile, "samples", 0))
    page_put(page, NULL, ", of which it worked for %.2f s", busy);
  long samples = field_number(profile, "samples", 0);
  page_put(page, NULL, "; %.1f threads busy; %ld sample%s\n", field_real(profile, "threads"),
           samples, samples == 1 ? "" : "s");
}

GString *profile_text(const json_t *profile, int most, bool in_colour) {
  Page page = {g_string_new(NULL), in_colour};
  const json_t *loops = json_object_get(profile, "loops");
  put_heading(&page, profile);
  if (json_array_size(loops))
    page_put(&page, STYLE_FAINT, "\n    share    own    loop\n");
  else
    page_put(&page, NULL, "No sample was in a known loop.\n");
  for_each_json (loop, loops)
    if ((int)loop_index < most && (!loop_index || field_real(loop, "share") >= least_share))
      put_loop(&page, loop, loop_index + 1);
  const json_t *comparison = json_object_get(profile, "comparison");
  if (comparison) {
    page_put(&page, NULL, "\nas written %8.3f s\noptimized  %8.3f s\n",
             field_real(comparison, "seconds_before"), field_real(comparison, "seconds_after"));
    page_put(&page, STYLE_BOLD, "speed-up       %s\n", field_text(comparison, "text", ""));
  }
  if (field_is_true(comparison, "same"))
    page_put(&page, NULL, "%s\n", field_text(comparison, "results", ""));
  for_each_json (note, json_object_get(profile, "notes"))
    page_put(&page, NULL, "%snote: %s\n", note_index ? "" : "\n", json_string_value(note));
  return page.text;
}
