/* The plan as text. */
#include "outofcore/report.h"

static const json_t *field(const json_t *object, const char *key) {
  return json_object_get(object, key);
}

static const char *string_at(const json_t *object, const char *key) {
  return json_string_value(field(object, key));
}

static double number_at(const json_t *object, const char *key) {
  return json_number_value(field(object, key));
}

static void put_list(GString *text, const char *open, const json_t *list, const char *separator,
                     const char *close) {
  g_string_append(text, open);
  for (size_t i = 0; i < json_array_size(list); i++) {
    const json_t *item = json_array_get(list, i);
    g_string_append(text, i ? separator : "");
    if (json_is_array(item))
      put_list(text, "", item, " ", "");
    else if (json_is_string(item))
      g_string_append(text, json_string_value(item));
    else
      g_string_append_printf(text, json_is_real(item) ? "%.3g" : "%.0f", json_number_value(item));
  }
  g_string_append(text, close);
}

/* GLib's own has a no-break space, which grep does not find. */
static void put_size(GString *text, double bytes) {
  g_autoptr(GString) size = g_string_new(NULL);
  g_autofree char *formatted = g_format_size_full((guint64)bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_string_replace(g_string_append(size, formatted), "\xc2\xa0", " ", 0);
  g_string_append(text, size->str);
}

static void put_array(GString *text, const json_t *array) {
  const char *order = string_at(array, "order"), *working = string_at(array, "working_order");
  bool is_input = json_is_true(field(array, "input")),
       is_result = json_is_true(field(array, "result"));
  g_string_append_printf(text, "  %-12s %s", string_at(array, "name"), string_at(array, "type"));
  put_list(text, " (", field(array, "shape"), ", ", "), ");
  put_size(text, number_at(array, "bytes"));
  g_string_append_printf(text, ", %s order: %s", *order == 'F' ? "Fortran" : "C",
                         is_input && is_result ? "input and result"
                         : is_input            ? "input"
                         : is_result           ? "result"
                                               : "scratch");
  if (*order != *working)
    g_string_append_printf(text, "; in %s order between passes", *working == 'F' ? "Fortran" : "C");
  g_string_append_c(text, '\n');
}

static void put_vectors(GString *text, const json_t *stage) {
  for (size_t i = 0; i < json_array_size(field(stage, "reuse_vectors")); i++) {
    const json_t *reuse = json_array_get(field(stage, "reuse_vectors"), i);
    g_string_append_printf(text, "  %-14s %s ", i ? "" : "reuse vectors", string_at(reuse, "kind"));
    put_list(text, "r = (", field(reuse, "vector"), ", ", "), ");
    put_list(text, "A r = (", field(reuse, "chain"), ", ", ")");
    g_string_append_printf(text, "  %s -> %s\n", string_at(reuse, "from"), string_at(reuse, "to"));
  }
  for (size_t i = 0; i < json_array_size(field(stage, "chain_vectors")); i++) {
    const json_t *chain = json_array_get(field(stage, "chain_vectors"), i);
    g_string_append_printf(text, "  %-14s ", i ? "" : "chain vectors");
    put_list(text, "c = (", field(chain, "vector"), ", ", ")");
    g_string_append_printf(text, "  %s -> %s\n", string_at(chain, "from"), string_at(chain, "to"));
  }
  if (json_array_size(field(stage, "U")))
    put_list(text, "  U = A D        [", field(stage, "U"), "; ", "]\n");
}

static bool has_shifts(const json_t *axis) {
  for (size_t i = 0; i < json_array_size(field(axis, "shifts")); i++)
    if (json_integer_value(json_array_get(field(axis, "shifts"), i)))
      return true;
  return false;
}

static void put_tiles(GString *text, const json_t *stage) {
  const json_t *axes = field(stage, "axes");
  if (!json_array_size(axes))
    g_string_append(text, "  cuts           none: one tile holds everything\n");
  for (size_t i = 0; i < json_array_size(axes); i++) {
    const json_t *axis = json_array_get(axes, i);
    g_string_append_printf(text, "  %-14s %s: %.0f tiles of %.0f", i ? "" : "cuts",
                           string_at(axis, "cut"), number_at(axis, "tiles"),
                           number_at(axis, "size"));
    if (has_shifts(axis))
      put_list(text, ", statements shifted by ", field(axis, "shifts"), ", ", "");
    g_string_append_c(text, '\n');
  }
  if (field(stage, "P")) {
    g_string_append_printf(text, "  data tile      of %s: ", string_at(stage, "array"));
    put_list(text, "P = [", field(stage, "P"), "; ", "], ");
    put_list(text, "H = [", field(stage, "H"), "; ", "]\n");
  }
  for (size_t i = 0; i < json_array_size(field(stage, "windows")); i++) {
    const json_t *window = json_array_get(field(stage, "windows"), i);
    g_string_append_printf(text, "  %-14s %s: ", i ? "" : "in memory", string_at(window, "array"));
    put_list(text, "", field(window, "buffer"), " x ",
             number_at(window, "buffers") > 1 ? ", twice\n" : "\n");
  }
}

static void put_stage(GString *text, const json_t *stage, size_t number) {
  const json_t *lines = field(stage, "lines"), *heuristic = field(stage, "heuristic");
  double passes = number_at(stage, "passes"), steps = number_at(stage, "steps_per_pass");
  g_string_append_printf(text, "\nStage %zu, line%s ", number,
                         json_array_size(lines) > 1 ? "s" : "");
  put_list(text, "", lines, ", ", "");
  if (json_array_size(field(stage, "loops")))
    put_list(text, ", loops (", field(stage, "loops"), ", ", ")");
  g_string_append_printf(text, ": %.0f pass%s", passes, passes > 1 ? "es" : "");
  if (steps > 0)
    g_string_append_printf(text, " of %.0f time step%s", steps, steps > 1 ? "s" : "");
  g_string_append(text, json_is_true(field(stage, "shares_passes"))
                            ? ", in turn with the stage before\n"
                            : "\n");
  put_vectors(text, stage);
  put_tiles(text, stage);
  g_string_append_printf(text, "  cost           %.3g s",
                         number_at(field(stage, "predicted"), "seconds"));
  if (heuristic)
    g_string_append_printf(text, "; the three-step heuristic's tile costs %.3g s",
                           number_at(heuristic, "seconds"));
  g_string_append_c(text, '\n');
}

static void put_traffic(GString *text, const json_t *predicted, const char *label,
                        const char *calls, const char *bytes) {
  g_string_append_printf(text, "  %-14s %.0f, of ", label, number_at(predicted, calls));
  put_size(text, number_at(predicted, bytes));
  g_string_append(text, " in all\n");
}

GString *plan_text(const json_t *plan) {
  GString *text = g_string_new(NULL);
  double ranks = number_at(plan, "ranks");
  g_string_printf(text, "%s in ", string_at(plan, "function"));
  put_size(text, number_at(plan, "memory"));
  g_string_append_printf(text, ranks > 1 ? " on each of %.0f ranks\n" : " on %.0f rank\n", ranks);
  const json_t *arrays = field(plan, "arrays"), *stages = field(plan, "stages");
  for (size_t i = 0; i < json_array_size(arrays); i++)
    put_array(text, json_array_get(arrays, i));
  for (size_t i = 0; i < json_array_size(stages); i++)
    put_stage(text, json_array_get(stages, i), i + 1);
  const json_t *predicted = field(plan, "predicted");
  g_string_append(text, "\nPredicted\n");
  put_traffic(text, predicted, "read calls", "read_calls", "bytes_read");
  put_traffic(text, predicted, "write calls", "write_calls", "bytes_written");
  put_traffic(text, predicted, "messages", "messages", "message_bytes");
  g_string_append(text, "  memory         ");
  put_size(text, number_at(predicted, "memory_bytes"));
  g_string_append_printf(text,
                         "\n  time           %.3g s = I/O %.3g + communication %.3g + computation "
                         "%.3g - overlap %.3g\n",
                         number_at(predicted, "seconds"), number_at(predicted, "io_seconds"),
                         number_at(predicted, "communication_seconds"),
                         number_at(predicted, "computation_seconds"),
                         number_at(predicted, "overlap_seconds"));
  return text;
}
