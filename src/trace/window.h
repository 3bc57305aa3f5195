/* Which iterations of an execution are kept. */
#pragma once

#include "trace/graph.h"

typedef struct {
  gint64 low, high;
} Span;

typedef struct {
  Span ordinals;       /* of innermost iterations, from 1 */
  GArray *coordinates; /* Span, for each loop */
} Window;

/* Reads "A..B" or "A", where either end may be left out. */
bool span_parse(const char *text, Span *span);

/* `text` is NULL, or a list such as "1..5000" or "i=1..4,j=2". */
Window *window_parse(const Trace *trace, const char *text, GError **error);
void window_free(Window *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Window, window_free)

static inline bool span_holds(Span span, gint64 value) {
  return value >= span.low && value <= span.high;
}
