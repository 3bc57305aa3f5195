/* The text forms of the reports on a trace. */
#include "trace/report.h"

enum { LABEL_WIDTH = 13 };

static const json_t *get(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_null(value) ? NULL : value;
}

static long number(const json_t *object, const char *key) {
  return (long)json_integer_value(get(object, key));
}

static const char *string_of(const json_t *value) {
  return json_is_string(value) ? json_string_value(value) : "?";
}

static const char *string(const json_t *object, const char *key) {
  return string_of(get(object, key));
}

static const char *plural(long count) { return count == 1 ? "" : "s"; }

/* Lists of lists are joined by "; ". */
static void put_list(GString *text, const json_t *list, const char *separator) {
  for (size_t i = 0; i < json_array_size(list); i++) {
    const json_t *item = json_array_get(list, i);
    g_string_append(text, i == 0 ? "" : json_is_array(item) ? "; " : separator);
    if (json_is_array(item))
      put_list(text, item, separator);
    else if (json_is_integer(item))
      g_string_append_printf(text, "%ld", (long)json_integer_value(item));
    else
      g_string_append(text, string_of(item));
  }
}

static void put_wrapped(GString *text, const char *before, const json_t *list,
                        const char *separator, const char *after) {
  put_list(g_string_append(text, before), list, separator);
  g_string_append(text, after);
}

static GString *label(GString *text, const char *name) {
  g_string_append_printf(text, "%-*s", LABEL_WIDTH, name);
  return text;
}

static void put_arrow(GString *text, const json_t *arrow, const json_t *axes) {
  g_string_append_printf(text, "%s dependence on %s", string(arrow, "kind"),
                         string(arrow, "array"));
  g_string_append(text, " from ");
  if (axes)
    put_wrapped(text, "(", axes, ", ", ") = ");
  put_wrapped(text, "(", get(arrow, "source"), ", ", ")");
  put_wrapped(text, " to (", get(arrow, "sink"), ", ", ")");
}

char *trace_arrow_text(const json_t *arrow, const json_t *axes) {
  GString *text = g_string_new(NULL);
  put_arrow(text, arrow, axes);
  return g_string_free(text, FALSE);
}

static void put_unseen(GString *text, const json_t *report) {
  const json_t *unseen = get(report, "unseen");
  for (size_t i = 0; i < json_array_size(unseen); i++) {
    const json_t *call = json_array_get(unseen, i);
    g_string_append_printf(label(text, i ? "" : "incomplete"), "cannot see into %s (%s:%ld)\n",
                           string(call, "name"), string(call, "file"), number(call, "line"));
  }
}

static void put_heading(GString *text, const json_t *report) {
  g_string_append_printf(text, "%s:%ld: ", string(report, "file"), number(report, "line"));
  if (get(report, "execution"))
    g_string_append_printf(text, "execution %ld", number(report, "execution"));
  else
    g_string_append_printf(text, "%ld execution%s", number(report, "executions_traced"),
                           plural(number(report, "executions_traced")));
  if (get(report, "executions"))
    g_string_append_printf(text, " of %ld", number(report, "executions"));
  if (number(report, "status"))
    g_string_append_printf(text, ", in a run that exited with status %ld",
                           number(report, "status"));
  if (get(report, "window"))
    g_string_append_printf(text, ", window %s", string(report, "window"));
  const json_t *matrices = get(report, "transforms");
  for (size_t i = 0; i < json_array_size(matrices); i++)
    put_wrapped(text, ", times '", json_array_get(matrices, i), " ", "'");
  put_unseen(g_string_append(text, "\n\n"), report);
}

static void put_counts(GString *text, const json_t *counts) {
  g_string_append_printf(text, "%ld flow, %ld anti, %ld output\n", number(counts, "flow"),
                         number(counts, "anti"), number(counts, "output"));
}

static void put_totals(GString *text, const json_t *report) {
  g_string_append_printf(label(text, "iterations"), "%ld", number(report, "iterations"));
  put_wrapped(text, ", at points (", get(report, "axes"), ", ", ")\n");
  g_string_append_printf(label(text, "steps"), "%ld\n", number(report, "steps"));
  g_string_append_printf(label(text, "parallelism"), "%.2f\n",
                         json_number_value(get(report, "parallelism")));
  g_string_append_printf(label(text, "slices"), "%ld\n", number(report, "slices"));
  put_counts(label(text, "edges"), get(report, "edges"));
  const char *name;
  json_t *counts;
  json_object_foreach((json_t *)get(get(report, "edges"), "arrays"), name, counts) {
    g_string_append_printf(text, "  %-*s ", LABEL_WIDTH - 3, name);
    put_counts(text, counts);
  }
  if (json_array_size(get(report, "private")))
    put_wrapped(label(text, "private"), "", get(report, "private"), ", ", "\n");
}

static void put_kind(GString *text, const json_t *loop, bool is_complete) {
  const json_t *example = get(loop, "example");
  if (!example) {
    g_string_append(text, !json_is_true(get(loop, "ran")) ? "did not run\n"
                          : is_complete                   ? "parallel\n"
                                                          : "parallel, as far as was seen\n");
    return;
  }
  g_string_append_printf(text, "%s: ", string(loop, "kind"));
  put_arrow(text, example, NULL);
  g_string_append_c(text, '\n');
}

static void put_loops(GString *text, const json_t *report) {
  const json_t *loops = get(report, "loops");
  for (size_t i = 0; i < json_array_size(loops); i++) {
    const json_t *loop = json_array_get(loops, i);
    g_autofree char *line = g_strdup_printf("line %ld", number(loop, "line"));
    g_string_append_printf(label(text, get(report, "transforms") ? "loop" : line), "%*s%s  ",
                           2 * (int)number(loop, "depth"), "", string(loop, "name"));
    put_kind(text, loop, !json_is_false(get(report, "complete")));
  }
}

static void put_combinations(GString *text, const json_t *report) {
  const json_t *loops = get(report, "loops"), *all = get(report, "combinations");
  for (size_t i = 0; i < json_array_size(loops); i++)
    g_string_append_printf(text, "%-6s ", string(json_array_get(loops, i), "name"));
  g_string_append(text, "     steps  parallelism  of the limit\n");
  long illegal = 0;
  for (size_t i = 0; i < json_array_size(all); i++) {
    const json_t *combination = json_array_get(all, i);
    illegal += !get(combination, "steps");
    if (!get(combination, "steps"))
      continue;
    for (size_t l = 0; l < json_array_size(loops); l++)
      g_string_append_printf(text, "%-*s ",
                             (int)MAX(6, strlen(string(json_array_get(loops, l), "name"))),
                             string_of(json_array_get(get(combination, "loops"), l)));
    double parallelism = json_number_value(get(combination, "parallelism"));
    g_string_append_printf(text, "%10ld %12.2f %12.0f%%\n", number(combination, "steps"),
                           parallelism,
                           100 * parallelism / json_number_value(get(report, "parallelism")));
  }
  if (illegal)
    g_string_append_printf(text, "%ld other combination%s would break a dependence.\n", illegal,
                           plural(illegal));
}

void term_append(GString *text, long factor, const char *name, bool is_first) {
  const char *sign = is_first ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
  g_string_append(text, sign);
  if (ABS(factor) != 1 || !*name)
    g_string_append_printf(text, "%ld", ABS(factor));
  g_string_append_printf(text, strchr(name, '/') ? "(%s)" : "%s", name);
}

static void put_planes(GString *text, const json_t *report, const json_t *normal, long count) {
  g_string_append_printf(text, "%ld plane%s ", count, plural(count));
  gsize start = text->len;
  for (size_t i = 0; i < json_array_size(normal); i++) {
    long factor = (long)json_integer_value(json_array_get(normal, i));
    const char *name = string_of(json_array_get(get(report, "axes"), i));
    bool is_negated = name[0] == '-' && !strchr(name, '/');
    if (factor)
      term_append(text, is_negated ? -factor : factor, name + is_negated, text->len == start);
  }
  put_wrapped(text, ", normal (", normal, ", ", ")");
}

static void put_matrix(GString *text, const json_t *matrix) {
  if (matrix)
    put_wrapped(label(text, ""), "--transform '", matrix, " ", "'\n");
}

static void put_found(GString *text, const json_t *report, const char *name) {
  g_autofree char *count = g_strconcat(name, "_planes", NULL);
  g_autofree char *matrix = g_strconcat(name, "_matrix", NULL);
  label(text, name);
  if (get(report, name))
    put_planes(text, report, get(report, name), number(report, count));
  else
    g_string_append(text, get(report, "distances") ? "none" : "not sought");
  put_matrix(g_string_append_c(text, '\n'), get(report, matrix));
}

static void put_plane(GString *text, const json_t *report, const json_t *plane) {
  const char *verdict = string(plane, "verdict");
  bool is_neither = g_str_equal(verdict, "neither");
  put_planes(label(text, "plane"), report, get(plane, "normal"), number(plane, "planes"));
  g_string_append_printf(text, ": %s\n",
                         is_neither                          ? "neither partitions nor wavefronts"
                         : g_str_equal(verdict, "partition") ? "independent partitions"
                         : get(plane, "backward")            ? "wavefronts, from the highest down"
                                                             : "wavefronts");
  static const char *const ways[] = {"within", "forward", "backward"};
  for (gsize i = 0; is_neither && i < G_N_ELEMENTS(ways); i++)
    if (get(plane, ways[i])) {
      g_string_append_printf(label(text, ""), "%s: ", ways[i]);
      put_arrow(text, get(plane, ways[i]), NULL);
      g_string_append_c(text, '\n');
    }
  put_matrix(text, get(plane, "matrix"));
}

static void put_geometry(GString *text, const json_t *report) {
  const json_t *distances = get(report, "distances");
  for (size_t i = 0; i < json_array_size(distances); i++)
    put_wrapped(label(text, i ? "" : "distances"), "(", json_array_get(distances, i), ", ", ")\n");
  if (json_array_size(distances) == 0)
    g_string_append(label(text, "distances"),
                    distances ? "none\n" : "their cone is too complex to compute\n");
  put_found(text, report, "partition");
  put_found(text, report, "wavefront");
  if (get(report, "plane"))
    put_plane(text, report, get(report, "plane"));
}

static void put_paragraph(GString *text, const char *name, const char *sentences) {
  enum { WIDTH = 100 };
  g_auto(GStrv) words = g_strsplit(sentences, " ", 0);
  gsize line = text->len;
  label(text, name);
  for (char **word = words; *word; word++) {
    if (word > words && text->len - line + strlen(*word) >= WIDTH) {
      line = g_string_append_c(text, '\n')->len;
      label(text, "");
    } else if (word > words) {
      g_string_append_c(text, ' ');
    }
    g_string_append(text, *word);
  }
  g_string_append_c(text, '\n');
}

char *trace_report_text(const json_t *report) {
  GString *text = g_string_new(NULL);
  put_heading(text, report);
  put_totals(text, report);
  put_loops(g_string_append_c(text, '\n'), report);
  put_combinations(g_string_append_c(text, '\n'), report);
  put_geometry(g_string_append_c(text, '\n'), report);
  put_paragraph(g_string_append_c(text, '\n'), "verdict", string(report, "verdict"));
  put_paragraph(text, "next", string(report, "next"));
  return g_string_free(text, FALSE);
}

char *trace_sweep_text(const json_t *sweep) {
  GString *text = g_string_new(NULL);
  put_unseen(text, sweep);
  g_string_append_printf(text, "%8s  iterations       steps  parallelism\n",
                         string(sweep, "parameter"));
  const json_t *rows = get(sweep, "sweep");
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const json_t *row = json_array_get(rows, i);
    g_string_append_printf(text, "%8ld %11ld %11ld %12.2f\n", number(row, "value"),
                           number(row, "iterations"), number(row, "steps"),
                           json_number_value(get(row, "parallelism")));
  }
  if (get(sweep, "formula"))
    g_string_append_printf(text, "\nsteps = %s\n", string(sweep, "formula"));
  else
    g_string_append(text, json_array_size(rows) < 3 ? "\nA formula takes three sizes or more.\n"
                                                    : "\nThe steps are not an affine function.\n");
  return g_string_free(text, FALSE);
}
