/* Whether two runs of a program did the same. */
#include "measure/compare.h"

#include "support/files.h"

#include <math.h>
#include <sys/stat.h>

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

/* The length of the number that starts here, with the blanks before it; or 0. */
static gsize number_at(const Line *line, gsize at, double *value, bool *is_whole) {
  const char *start = line->start + at, *first = start + strspn(start, " \t");
  const char *digit = first + (*first == '-' || *first == '+');
  bool is_in_word = at && first == start && (g_ascii_isalnum(start[-1]) || strchr("._", start[-1]));
  if (is_in_word || !g_ascii_isdigit(digit[*digit == '.']))
    return 0;
  char *end;
  *value = g_ascii_strtod(first, &end);
  *is_whole = digit + (digit[1] == 'x' ? 2 + strspn(digit + 2, "0123456789abcdefABCDEF")
                                       : strspn(digit, "0123456789")) ==
              end;
  return g_ascii_isalnum(*end) ? 0 : (gsize)(end - start);
}

/* Moves past what agrees. Two whole numbers, such as counts, must be equal. */
static bool lines_agree(const Line *a, const Line *b, const CompareRules *rules, gsize at[2],
                        double *deviation) {
  bool has_tolerance = (rules->relative || rules->absolute) && !memchr(a->start, 0, a->length);
  while (at[0] < a->length && at[1] < b->length) {
    double x, y;
    bool x_is_whole, y_is_whole;
    gsize first = has_tolerance ? number_at(a, at[0], &x, &x_is_whole) : 0;
    gsize second = first ? number_at(b, at[1], &y, &y_is_whole) : 0;
    if (second && !(x_is_whole && y_is_whole) && isfinite(x) && isfinite(y)) {
      double size = MAX(fabs(x), fabs(y));
      if (fabs(x - y) > MAX(rules->relative * size, rules->absolute))
        return false;
      if (first != second || memcmp(a->start + at[0], b->start + at[1], first) != 0)
        *deviation = MAX(*deviation, x != y ? fabs(x - y) / size : G_MINDOUBLE);
      at[0] += first;
      at[1] += second;
    } else if (a->start[at[0]] == b->start[at[1]]) {
      at[0]++;
      at[1]++;
    } else {
      return false;
    }
  }
  return at[0] == a->length && at[1] == b->length;
}

static bool report_stream(GString *report, const char *stream, const GString *original,
                          const GString *optimized, const CompareRules *rules, double *deviation) {
  Line a = line_first(original, rules->ignored), b = line_first(optimized, rules->ignored);
  gsize at[2] = {0};
  while ((a.length == b.length && memcmp(a.start, b.start, a.length) == 0) ||
         lines_agree(&a, &b, rules, at, deviation)) {
    if (a.length == 0)
      return false;
    line_advance(&a, rules->ignored);
    line_advance(&b, rules->ignored);
    at[0] = at[1] = 0;
  }
  g_string_append_printf(report, "%s, line %zu, column %zu:\n", stream, a.number, at[0] + 1);
  append_line(report, "original:", &a, at[0]);
  append_line(report, "optimized:", &b, at[1]);
  return true;
}

static guint file_count(const CompareRules *rules) {
  return rules->files ? g_strv_length(rules->files) : 0;
}

static struct stat status_of(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status : (struct stat){0};
}

/* The files are the user's, and may be inputs too, so they are not removed. */
GArray *compare_watch_files(const CompareRules *rules) {
  enum { CLOCK_TICK_MICROSECONDS = 20000 }; /* a file's times are no finer */
  GArray *watch = g_array_new(FALSE, FALSE, sizeof(struct stat));
  for (guint i = 0; i < file_count(rules); i++)
    g_array_append_vals(watch, (struct stat[]){status_of(rules->files[i])}, 1);
  if (watch->len)
    g_usleep(CLOCK_TICK_MICROSECONDS);
  return watch;
}

static void file_free(GString *text) {
  if (text)
    g_string_free(text, TRUE);
}

bool compare_read_files(const CompareRules *rules, const GArray *watch, ProcessResult *run,
                        GError **error) {
  run->files = g_ptr_array_new_with_free_func((GDestroyNotify)file_free);
  for (guint i = 0; i < watch->len; i++) {
    const char *path = rules->files[i];
    struct stat before = g_array_index(watch, struct stat, i), now = status_of(path);
    if (now.st_mode && (!S_ISREG(now.st_mode) || now.st_size >> 20 >= PROCESS_OUTPUT_LIMIT_MIB))
      return fail(error, ERROR_INPUT, "--output: %s is not a plain file of under %d MiB", path,
                  PROCESS_OUTPUT_LIMIT_MIB);
    bool is_written = now.st_mode && memcmp(&now.st_ctim, &before.st_ctim, sizeof now.st_ctim) != 0;
    g_ptr_array_add(run->files, is_written ? file_read(path, error) : NULL);
    if (is_written && !run->files->pdata[i])
      return false;
  }
  return true;
}

bool compare_require_files(const CompareRules *rules, const ProcessResult *run, GError **error) {
  for (guint i = 0; i < file_count(rules); i++)
    if (!run->files->pdata[i])
      return fail(error, ERROR_INPUT, "--output: the program did not write %s", rules->files[i]);
  return true;
}

char *compare_runs(const ProcessResult *original, const ProcessResult *optimized,
                   const CompareRules *rules, double *deviation) {
  double unwanted = 0;
  deviation = deviation ? deviation : &unwanted;
  GString *report = g_string_new(NULL);
  g_autofree char *first = process_result_describe(original);
  g_autofree char *second = process_result_describe(optimized);
  if (!g_str_equal(first, second))
    g_string_append_printf(report, "the original %s, but the optimized program %s\n", first,
                           second);
  if (!report_stream(report, "standard output", original->out, optimized->out, rules, deviation))
    report_stream(report, "standard error", original->err, optimized->err, rules, deviation);
  for (guint i = 0; i < file_count(rules) && !report->len; i++) {
    const GString *a = original->files->pdata[i], *b = optimized->files->pdata[i];
    if (a && b)
      report_stream(report, rules->files[i], a, b, rules, deviation);
    else if (a || b)
      g_string_append_printf(report, "only the %s program wrote %s\n", a ? "original" : "optimized",
                             rules->files[i]);
  }
  return g_string_free(report, report->len == 0);
}

bool compare_has_output(const ProcessResult *run, const CompareRules *rules) {
  for (guint i = 0; i < file_count(rules); i++)
    if (run->files->pdata[i] && line_first(run->files->pdata[i], rules->ignored).length > 0)
      return true;
  return line_first(run->out, rules->ignored).length > 0 ||
         line_first(run->err, rules->ignored).length > 0;
}

char *compare_agreement_text(const ProcessResult *run, const CompareRules *rules,
                             double deviation) {
  if (!compare_has_output(run, rules))
    return g_strdup_printf("only the exit status (%d) was compared: make the program print its "
                           "results, or name its files with --output",
                           run->status);
  GString *text = g_string_new("results identical");
  if (deviation)
    g_string_printf(text, "results agree within the tolerance (numbers differ by at most %.1e)",
                    deviation > G_MINDOUBLE ? deviation : 0);
  g_string_append(text, ": standard output, standard error");
  for (guint i = 0; i < file_count(rules); i++)
    g_string_append_printf(text, ", %s", rules->files[i]);
  g_string_append_printf(text, " and exit status %d", run->status);
  return g_string_free(text, FALSE);
}
