/* Traces a program at several sizes, and fits a formula to the steps. */
#include "trace/sweep.h"

#include "support/words.h"
#include "trace/analysis.h"
#include "trace/report.h"
#include "trace/window.h"

#include <string.h>

enum { SWEEP_VERSION = 1 };

static GArray *parse_sizes(const char *text, char **name, GError **error) {
  g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(gint64));
  bool is_valid = g_regex_match_simple("^ *[A-Za-z_]\\w* *=.", text, G_REGEX_RAW, 0);
  g_auto(GStrv) items = g_strsplit(is_valid ? strchr(text, '=') + 1 : "", ",", 0);
  for (char **item = items; is_valid && *item; item++) {
    Range range;
    is_valid = range_parse(*item, &range) && range.low >= -G_MAXINT && range.high <= G_MAXINT &&
               range.high - range.low + sizes->len < SWEEP_MAX_SIZES &&
               (sizes->len == 0 || range.low > g_array_index(sizes, gint64, sizes->len - 1));
    for (gint64 size = range.low; is_valid && size <= range.high; size++)
      g_array_append_val(sizes, size);
  }
  if (!is_valid) {
    fail(error, ERROR_USAGE,
         "--sweep takes up to %d rising sizes, as in N=4..8 or N=10,20,40; not '%s'",
         SWEEP_MAX_SIZES, text);
    return NULL;
  }
  *name = g_strstrip(g_strndup(text, strcspn(text, "=")));
  return g_steal_pointer(&sizes);
}

/* `last_hash` is that of the size before, or 0. */
static Trace *trace_at_size(TraceOptions options, const char *name, gint64 size, guint *last_hash,
                            GError **error) {
  g_autofree char *slot = g_strdup_printf("{%s}", name);
  g_autofree char *value = g_strdup_printf("%" G_GINT64_FORMAT, size);
  g_autoptr(GPtrArray) arguments = words_new(), words = words_new();
  guint replaced = 0, hash = 0;
  for (char **word = options.arguments; word && *word; word++) {
    GString *argument = g_string_new(*word);
    replaced += g_string_replace(argument, slot, value, 0);
    g_ptr_array_add(arguments, g_string_free(argument, FALSE));
  }
  words_add_all(words, options.compiler_words);
  if (!replaced)
    g_ptr_array_add(words, g_strdup_printf("-D%s=%s", name, value));
  options.arguments = words_view(arguments);
  options.compiler_words = words_view(words);
  g_autoptr(Trace) trace = trace_program(&options, &hash, error);
  if (trace && !replaced && hash == *last_hash) {
    fail(error, ERROR_INPUT,
         "-D%s does not change the program; put #ifndef %s round its #define, or %s in --args",
         name, name, slot);
    return NULL;
  }
  *last_hash = hash;
  return g_steal_pointer(&trace);
}

static gint64 entry(const json_t *rows, size_t row, const char *key) {
  return json_integer_value(json_object_get(json_array_get(rows, row), key));
}

static gint64 greatest_divisor(gint64 a, gint64 b) {
  return b ? greatest_divisor(b, a % b) : ABS(a);
}

/* "6N - 5" or "(N + 2)/2", if three points or more lie on one line. */
static json_t *formula_json(const json_t *rows, const char *name) {
  if (json_array_size(rows) < 3)
    return json_null();
  gint64 size = entry(rows, 0, "value"), steps = entry(rows, 0, "steps");
  gint64 run = entry(rows, 1, "value") - size, rise = entry(rows, 1, "steps") - steps;
  gint64 common = greatest_divisor(run, rise);
  run /= common;
  rise /= common;
  gint64 constant = steps * run - rise * size;
  for (size_t i = 2; i < json_array_size(rows); i++)
    if (entry(rows, i, "steps") * run != rise * entry(rows, i, "value") + constant)
      return json_null();
  g_autoptr(GString) text = g_string_new(NULL);
  if (rise)
    term_append(text, rise, name, true);
  if (constant)
    term_append(text, constant, "", !rise);
  if (run == 1)
    return json_string(text->str);
  return json_sprintf(constant ? "(%s)/%ld" : "%s/%ld", text->str, (long)run);
}

static json_t *row_json(const Trace *trace, gint64 size) {
  json_int_t steps = trace->analysis ? trace->analysis->dataflow.steps : trace_steps(trace);
  return json_pack("{s:I,s:I,s:I,s:f}", "value", (json_int_t)size, "iterations",
                   (json_int_t)trace->count, "steps", steps, "parallelism",
                   (double)trace->count / (double)steps);
}

json_t *trace_sweep(const TraceOptions *options, const char *text, TraceChange *change,
                    const void *data, GError **error) {
  g_autofree char *name = NULL;
  g_autoptr(GArray) sizes = parse_sizes(text, &name, error);
  if (!sizes)
    return NULL;
  g_autoptr(json_t) sweep = json_pack("{s:i,s:s,s:b,s:[],s:[]}", "version", SWEEP_VERSION,
                                      "parameter", name, "complete", true, "unseen", "sweep");
  json_t *rows = json_object_get(sweep, "sweep");
  for (guint i = 0, last_hash = 0; i < sizes->len; i++) {
    gint64 size = g_array_index(sizes, gint64, i);
    Trace *recorded = trace_at_size(*options, name, size, &last_hash, error);
    g_autoptr(Trace) trace = recorded ? change(recorded, data, error) : NULL;
    if (!trace) {
      g_prefix_error(error, "%s = %" G_GINT64_FORMAT ": ", name, size);
      return NULL;
    }
    json_array_append_new(rows, row_json(trace, size));
    if (json_is_false(json_object_get(trace->about, "complete")))
      json_object_update_existing(sweep, trace->about);
  }
  json_object_set_new(sweep, "formula", formula_json(rows, name));
  return g_steal_pointer(&sweep);
}
