/* Sentences about a ranked loop. */
#include "profile/describe.h"

#include "profile/counts.h"

enum { LONGEST_NEST = 6 };
static const double noted_share = 0.02, most_of_the_time = 0.75;

static void append_count(GString *text, double count) {
  if (count >= 1e7)
    g_string_append_printf(text, "%.0f million", count / 1e6);
  else
    g_string_append_printf(text, count < 9.95 && count != (double)(long)count ? "%.1f" : "%.0f",
                           count);
}

/* The hottest of the loops at this depth from `start` on, or else the first; NULL if there is none.
   Moves `start` past it. */
static const json_t *hottest_at(const json_t *nest, long depth, size_t *start) {
  const json_t *hottest = NULL, *each;
  for (size_t i = *start;
       (each = json_array_get(nest, i)) && field_number(each, "depth", 0) >= depth; i++)
    if (field_number(each, "depth", 0) == depth &&
        (!hottest || field_real(each, "share") > field_real(hottest, "share"))) {
      hottest = each;
      *start = i + 1;
    }
  return hottest;
}

static char *trips_text(const json_t *loop) {
  GString *text = g_string_new(NULL);
  bool has_count = false;
  size_t start = 0;
  const json_t *each;
  for (long depth = 0;
       depth < LONGEST_NEST && (each = hottest_at(json_object_get(loop, "nest"), depth, &start));
       depth++) {
    g_string_append(text, depth ? " x " : "");
    bool is_counted = json_is_number(json_object_get(each, "trips"));
    has_count |= is_counted;
    if (is_counted)
      append_count(text, field_real(each, "trips"));
    else
      g_string_append_c(text, '?');
    if (field_text(each, "iterator", NULL))
      g_string_append_printf(text, " (%s)", field_text(each, "iterator", NULL));
  }
  return g_string_free(text, !has_count);
}

static char *ran_text(const json_t *loop) {
  double entries = field_real(loop, "entries"), threads = field_real(loop, "threads");
  const json_t *endings = json_object_get(loop, "endings");
  if (!entries)
    return NULL;
  double runs = field_real(endings, "new_loops");
  GString *text = g_string_new(runs ? "the new loops, " : "your own loops, ");
  if (runs && runs < entries) {
    append_count(text, runs);
    g_string_append(text, " of ");
  }
  append_count(text, entries);
  g_string_append(text, entries > 1 ? " times" : " time");
  if (runs && threads)
    g_string_append_printf(text, ", with %.1f threads busy", threads);
  double part = field_real(loop, "share_in_new_loops") / field_real(loop, "share");
  if (runs && json_object_get(loop, "share_in_new_loops") && part < most_of_the_time)
    g_string_append_printf(text, "; but %.0f%% of its time was in your own loop", 100 * (1 - part));
  const char *other = loop_usual_failure(loop);
  if (other && field_real(endings, other) >= noted_share * entries)
    g_string_append_printf(text, "%s %s", runs ? "; else" : ":", ending_text(other));
  return g_string_free(text, FALSE);
}

void loop_describe(json_t *loop) {
  json_object_set_new(loop, "trips_text", json_from_owned_text(trips_text(loop)));
  json_object_set_new(loop, "ran", json_from_owned_text(ran_text(loop)));
}
