/* Saved traces, as far as their reports. An input is a file without its closing sum, which no
   fuzzer would guess. */
#include "target.h"

#include "trace/report.h"
#include "trace/store.h"
#include "trace/transform.h"

/* A few bytes can describe 250 million iterations, which take seconds. */
enum { MOST_ITERATIONS = 5000 };

static void report_on(const Trace *trace) {
  g_autoptr(json_t) report = trace_report(trace);
  g_autoptr(GString) normal = g_string_new("2");
  for (int axis = 1; axis < trace->axis_count; axis++)
    g_string_append(normal, ",1");
  trace_report_add_plane(report, trace, normal->str, NULL);
  g_free(trace_report_text(report));
  trace_report_add_graph(report, trace, NULL);
}

static Trace *skewed(const Trace *trace) {
  g_autoptr(GArray) matrix = matrix_new();
  for (int axis = 0; axis < trace->axis_count; axis++) {
    Vector row = {0};
    row.at[axis] = row.at[trace->axis_count - 1] = 1;
    matrix_add_row(matrix, row.at, trace->axis_count);
  }
  return trace_transform(trace, matrix, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
  g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, data, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(Trace) trace = trace_parse("input", g_string_append(text, sum), &error);
  g_assert(!trace != !error);
  if (!trace || trace->count > MOST_ITERATIONS)
    return 0;
  report_on(trace);
  g_autoptr(Trace) moved = skewed(trace);
  if (moved)
    report_on(moved);
  return 0;
}
