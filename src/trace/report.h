/* What is said about an iteration graph: JSON objects, which also have a text form. */
#pragma once

#include "support/json.h"
#include "trace/graph.h"

enum { REPORT_MAX_LISTED = 1000000 };

/* "version", what the trace says about itself, and every analysis that takes no argument. */
json_t *trace_report(const Trace *trace);

/* Adds "plane": the verdict on the planes whose normal is `text`. */
bool trace_report_add_plane(json_t *report, const Trace *trace, const char *text, GError **error);

/* Adds "graph": each iteration's point, step and slice, and each edge. */
bool trace_report_add_graph(json_t *report, const Trace *trace, GError **error);

json_t *trace_arrow_json(const Trace *trace, Arrow arrow); /* null for no edge */
json_t *names_json(const GPtrArray *names);

/* verdict.c: adds "verdict" and "next", in sentences, and "assertions_hold" if any loop has one. */
void trace_report_add_verdict(json_t *report);

/* text.c. Free with g_free. */
char *trace_report_text(const json_t *report);
char *trace_sweep_text(const json_t *sweep);
char *trace_arrow_text(const json_t *arrow, const json_t *axes);

/* Appends a term of a sum such as "3i - j + 2". */
void term_append(GString *text, long factor, const char *name, bool is_first);
