/* Which iterations of an execution are kept. */
#include "trace/window.h"

#include <string.h>

static const Range everything = {-TRACE_MAX_COORDINATE, TRACE_MAX_COORDINATE};

static bool parse_end(char *text, gint64 *end) {
  return !*g_strstrip(text) ||
         g_ascii_string_to_signed(text, 10, everything.low, everything.high, end, NULL);
}

bool range_parse(const char *text, Range *range) {
  g_auto(GStrv) ends = g_strsplit(text, "..", 2);
  *range = everything;
  return ends[0] && parse_end(ends[0], &range->low) &&
         parse_end(ends[1] ? ends[1] : ends[0], &range->high) && (ends[1] || *ends[0]) &&
         range->low <= range->high;
}

static bool limit_loops(Window *window, const Trace *trace, const char *name, Range range,
                        GError **error) {
  bool found = false;
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < trace->loops->len; i++) {
    const TraceLoop *loop = trace_loop(trace, i);
    g_string_append_printf(names, "%s%s", i ? ", " : "", loop->name);
    if (!g_str_equal(loop->name, name))
      continue;
    g_array_index(window->coordinates, Range, i) =
        loop->direction < 0 ? (Range){-range.high, -range.low} : range;
    found = true;
  }
  return found || fail(error, ERROR_USAGE, "--window: the nest has no loop '%s'; its loops are %s",
                       name, names->str);
}

Window *window_parse(const Trace *trace, const char *text, GError **error) {
  g_autoptr(Window) window = g_new0(Window, 1);
  window->ordinals = everything;
  window->coordinates = g_array_new(FALSE, FALSE, sizeof(Range));
  for (guint i = 0; i < trace->loops->len; i++)
    g_array_append_val(window->coordinates, everything);
  g_auto(GStrv) items = g_strsplit(text ? text : "", ",", 0);
  for (char **item = items; *item; item++) {
    char *equals = strchr(*item, '=');
    Range range;
    if (!range_parse(equals ? equals + 1 : *item, &range)) {
      fail(error, ERROR_USAGE, "--window takes ranges such as 1..5000 or i=1..4,j=1..4, not '%s'",
           *item);
      return NULL;
    }
    g_autofree char *name = equals ? g_strndup(*item, equals - *item) : NULL;
    if (!name)
      window->ordinals = range;
    else if (!limit_loops(window, trace, g_strstrip(name), range, error))
      return NULL;
  }
  return g_steal_pointer(&window);
}

void window_free(Window *window) {
  if (!window)
    return;
  g_array_unref(window->coordinates);
  g_free(window);
}
