/* A profile for people, on one screen. */
#include "profile/report.h"

#include "support/files.h"
#include "support/page.h"

enum { LONGEST_NEST = 6 };
static const double least_share = 0.01, waiting_share = 0.2;

static void put_row(Page *page, const char *label, const char *text) {
  page_put(page, STYLE_FAINT, "%18s  ", label);
  page_put(page, NULL, "%s\n", text);
}

static void append_count(GString *text, double count) {
  if (count >= 1e7)
    g_string_append_printf(text, "%.0f million", count / 1e6);
  else
    g_string_append_printf(text, count < 10 && count != (long)count ? "%.1f" : "%.0f", count);
}

/* The nest's hottest chain of loops, or its first. */
static void put_trips(Page *page, const json_t *loop) {
  g_autoptr(GString) text = g_string_new(NULL);
  const json_t *nest = json_object_get(loop, "nest");
  bool has_count = false;
  for (size_t start = 0, depth = 0; depth < LONGEST_NEST; depth++) {
    const json_t *best = NULL, *each;
    for (size_t i = start;
         (each = json_array_get(nest, i)) && field_number(each, "depth", 0) >= (long)depth; i++)
      if (field_number(each, "depth", 0) == (long)depth &&
          (!best || field_real(each, "share") > field_real(best, "share"))) {
        best = each;
        start = i + 1;
      }
    if (!best)
      break;
    g_string_append(text, depth ? " x " : "");
    if (json_is_number(json_object_get(best, "trips"))) {
      append_count(text, field_real(best, "trips"));
      has_count = true;
    } else {
      g_string_append_c(text, '?');
    }
    if (field_text(best, "iterator", NULL))
      g_string_append_printf(text, " (%s)", field_text(best, "iterator", NULL));
  }
  if (has_count)
    put_row(page, "trips", text->str);
}

static void put_loop(Page *page, const json_t *loop, size_t rank) {
  g_autofree char *path = path_for_people(field_text(loop, "file", ""));
  page_put(page, STYLE_FAINT, "%2zu", rank);
  page_put(page, STYLE_BOLD, " %5.1f%%", 100 * field_real(loop, "share"));
  page_put(page, NULL, " %5.1f%%    ", 100 * field_real(loop, "own_share"));
  page_put(page, STYLE_BOLD, "%s:%ld", path, field_number(loop, "line", 0));
  page_put(page, NULL, " in %s\n", field_text(loop, "function", "?"));
  if (json_is_null(json_object_get(loop, "unit")))
    return;
  put_trips(page, loop);
  put_row(page, "done", field_text(loop, "outcome", ""));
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
  page_put(page, NULL, "; %.1f threads busy; %ld samples\n", field_real(profile, "threads"),
           field_number(profile, "samples", 0));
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
  for_each_json (note, json_object_get(profile, "notes"))
    page_put(&page, NULL, "%snote: %s\n", note_index ? "" : "\n", json_string_value(note));
  return page.text;
}
