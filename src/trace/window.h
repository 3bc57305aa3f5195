/* Which iterations of an execution are kept. */
#pragma once

#include "trace/graph.h"

typedef struct {
  gint64 low, high;
} Range;

typedef struct {
  Range ordinals;      /* of innermost iterations, from 1 */
  GArray *coordinates; /* Range, for each loop */
} Window;

/* Reads "A..B" or "A", where either end may be left out. */
bool range_parse(const char *text, Range *range);

/* `text` is NULL, or a list such as "1..5000" or "i=1..4,j=2". */
Window *window_parse(const Trace *trace, const char *text, GError **error);
void window_free(Window *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Window, window_free)

static inline bool range_holds(Range range, gint64 value) {
  return value >= range.low && value <= range.high;
}
