/* Whether two runs of a program did the same. */
#include "measure/compare.h"

enum { SHOWN_BEFORE = 50, SHOWN_AFTER = 30 };

/* A line of output, with its newline. The length is 0 past the end. */
typedef struct {
  const char *start, *limit;
  gsize length, number;
} Line;

static void line_advance(Line *line, const GRegex *ignored) {
  do {
    line->start += line->length;
    line->number++;
    const char *newline = memchr(line->start, '\n', line->limit - line->start);
    line->length = (newline ? newline + 1 : line->limit) - line->start;
  } while (line->length > 0 && ignored &&
           g_regex_match_full(ignored, line->start, (gssize)line->length, 0, 0, NULL, NULL));
}

static Line line_first(const GString *text, const GRegex *ignored) {
  Line line = {.start = text->str, .limit = text->str + text->len};
  line_advance(&line, ignored);
  return line;
}

/* The part of the line around `column`, with all but printable ASCII as \xNN. */
static void append_line(GString *report, const char *label, const Line *line, gsize column) {
  gsize from = column > SHOWN_BEFORE ? column - SHOWN_BEFORE : 0;
  gsize to = MIN(line->length, column + SHOWN_AFTER);
  g_string_append_printf(report, "  %-11s%s", label, from > 0 ? "..." : "");
  for (gsize i = from; i < to && line->start[i] != '\n'; i++)
    if (g_ascii_isprint(line->start[i]) || line->start[i] == '\t')
      g_string_append_c(report, line->start[i]);
    else
      g_string_append_printf(report, "\\x%02x", (guchar)line->start[i]);
  if (to < line->length)
    g_string_append(report, "...");
  else if (line->length == 0 || line->start[line->length - 1] != '\n')
    g_string_append(report, "(end of output)");
  g_string_append_c(report, '\n');
}

static bool report_stream(GString *report, const char *stream, const GString *original,
                          const GString *optimized, const GRegex *ignored) {
  Line a = line_first(original, ignored), b = line_first(optimized, ignored);
  while (a.length == b.length && memcmp(a.start, b.start, a.length) == 0) {
    if (a.length == 0)
      return false;
    line_advance(&a, ignored);
    line_advance(&b, ignored);
  }
  gsize column = 0;
  while (column < MIN(a.length, b.length) && a.start[column] == b.start[column])
    column++;
  g_string_append_printf(report, "%s, line %zu, column %zu:\n", stream, a.number, column + 1);
  append_line(report, "original:", &a, column);
  append_line(report, "optimized:", &b, column);
  return true;
}

char *compare_runs(const ProcessResult *original, const ProcessResult *optimized,
                   const GRegex *ignored) {
  GString *report = g_string_new(NULL);
  g_autofree char *first = process_result_describe(original);
  g_autofree char *second = process_result_describe(optimized);
  if (!g_str_equal(first, second))
    g_string_append_printf(report, "the original %s, but the optimized program %s\n", first,
                           second);
  if (!report_stream(report, "standard output", original->out, optimized->out, ignored))
    report_stream(report, "standard error", original->err, optimized->err, ignored);
  return g_string_free(report, report->len == 0);
}

bool compare_has_output(const ProcessResult *run, const GRegex *ignored) {
  return line_first(run->out, ignored).length > 0 || line_first(run->err, ignored).length > 0;
}
