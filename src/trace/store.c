/* Saved traces. A file holds a line with the version, a line of JSON, the graph's four arrays as
   they lie in memory, and the MD5 sum of all that. */
#include "trace/store.h"

#include "support/files.h"
#include "support/intern.h"
#include "trace/matrix.h"
#include "trace/report.h"

#include <stdio.h>
#include <string.h>

#define MAGIC "loopwright trace "
#define VERSION "1"
enum { SUM_LENGTH = 32, ARRAY_COUNT = 4, SAMPLE_LENGTH = 8192 };

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static GArray *array_at(const Trace *trace, int index) {
  return (GArray *[]){trace->rows, trace->origins, trace->runs, trace->edges}[index];
}

static json_t *header_json(const Trace *trace) {
  json_t *loops = json_array(), *lengths = json_array();
  for (guint i = 0; i < trace->loops->len; i++) {
    const TraceLoop *loop = trace_loop(trace, i);
    json_array_append_new(
        loops, json_pack("[s,i,i,i]", loop->name, loop->line, loop->parent, loop->direction));
  }
  for (int i = 0; i < ARRAY_COUNT; i++)
    json_array_append_new(lengths, json_integer(array_at(trace, i)->len));
  return json_pack("{s:O,s:o,s:o,s:o}", "about", trace->about, "loops", loops, "arrays",
                   names_json(trace->arrays), "lengths", lengths);
}

bool trace_save(const Trace *trace, const char *path, GError **error) {
  g_autoptr(json_t) header = header_json(trace);
  g_autofree char *line = json_dumps(header, JSON_COMPACT);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, MAGIC VERSION "\n%s\n", line);
  for (int i = 0; i < ARRAY_COUNT; i++) {
    GArray *array = array_at(trace, i);
    g_string_append_len(text, array->data, (gssize)array->len * g_array_get_element_size(array));
  }
  g_autofree char *sum =
      g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str, (gssize)text->len);
  return file_write(path, g_string_append(text, sum), error);
}

bool trace_is_saved(const char *path) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rb") : NULL;
  if (!file)
    return false;
  char start[SAMPLE_LENGTH] = "";
  gsize length = fread(start, 1, sizeof start - 1, file);
  fclose(file);
  bool is_no_text = length < strlen(MAGIC) || strlen(start) < length;
  return g_str_has_prefix(start, MAGIC) || (is_no_text && !g_str_has_suffix(path, ".c"));
}

static Trace *trace_from_header(json_t *header) {
  json_t *about, *loop_list, *names, *item;
  size_t i;
  if (json_unpack(header, "{s:o,s:o,s:o}", "about", &about, "loops", &loop_list, "arrays", &names))
    return NULL;
  g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(TraceLoop));
  json_array_foreach(loop_list, i, item) {
    TraceLoop loop = {0};
    if (json_unpack(item, "[s,i,i,i]", &loop.name, &loop.line, &loop.parent, &loop.direction) ||
        loop.parent >= (int)i || (i == 0 ? loop.parent != -1 : loop.parent < 0))
      return NULL;
    loop.name = intern(loop.name);
    loop.depth = i == 0 ? 0 : g_array_index(loops, TraceLoop, loop.parent).depth + 1;
    if (loop.depth >= TRACE_MAX_DEPTH)
      return NULL;
    g_array_append_val(loops, loop);
  }
  if (loops->len == 0)
    return NULL;
  Trace *trace = trace_new(loops);
  json_object_update(trace->about, about);
  json_array_foreach(names, i, item) {
    if (json_is_string(item))
      g_ptr_array_add(trace->arrays, (char *)intern(json_string_value(item)));
  }
  return trace;
}

static bool read_arrays(Trace *trace, const json_t *lengths, const char *bytes, const char *end) {
  for (int i = 0; i < ARRAY_COUNT; i++) {
    GArray *array = array_at(trace, i);
    guint64 length = json_integer_value(json_array_get(lengths, i));
    gsize size = g_array_get_element_size(array);
    if (length > G_MAXINT || length * size > (gsize)(end - bytes))
      return false;
    g_array_append_vals(array, bytes, length);
    bytes += length * size;
  }
  return bytes == end;
}

static bool is_coordinate(Wide value) { return ABS(value) <= TRACE_MAX_COORDINATE; }

static bool row_is_sound(const Trace *trace, guint index) {
  const TraceRow *row = trace_row(trace, index);
  if (row->first != trace->count || row->count == 0 ||
      row->count > TRACE_MAX_ITERATIONS - row->first || row->loop < 0 ||
      row->loop >= trace->loops->len || !is_coordinate(row->step / 2) ||
      row->step < (row->count > 1))
    return false;
  const gint64 *origin = trace_origin(trace, index);
  gint64 last[TRACE_MAX_AXES], order = index == 0;
  if (index > 0)
    trace_point(trace, row->first - 1, last);
  for (int axis = 0; axis < trace->axis_count; axis++) {
    if (!is_coordinate(origin[axis]))
      return false;
    order = order || index == 0 ? order : origin[axis] - last[axis];
  }
  return order > 0 && is_coordinate(origin[trace_loop(trace, row->loop)->axis] +
                                    (Wide)row->step * (row->count - 1));
}

static bool run_is_sound(const Trace *trace, const TraceRun *run) {
  if (run->count == 0 || run->count > trace->count - run->first ||
      (guint64)run->first_edge + run->edge_count > trace->edges->len)
    return false;
  for (guint e = 0; e < run->edge_count; e++) {
    const TraceEdge *edge = trace_edge(trace, run->first_edge + e);
    gint64 last = edge->source + (gint64)(gint32)edge->stride * (run->count - 1);
    if (edge->source >= run->first || last < 0 || last >= run->first + run->count - 1 ||
        edge->array >= trace->arrays->len || edge->kind >= EDGE_KINDS)
      return false;
  }
  return true;
}

/* The sum catches accidents; this keeps any file at all from misleading the analyses. */
static bool is_sound(Trace *trace) {
  if (trace->origins->len != (gsize)trace->rows->len * trace->axis_count)
    return false;
  for (guint i = 1; i < trace->rows->len; i++)
    if (trace_row(trace, i)->first <= trace_row(trace, i - 1)->first)
      return false;
  for (guint i = 0; i < trace->rows->len; trace->count += trace_row(trace, i++)->count)
    if (!row_is_sound(trace, i))
      return false;
  guint32 covered = 0, edges = 0;
  for (guint i = 0; i < trace->runs->len; i++) {
    const TraceRun *run = trace_run(trace, i);
    if (run->first != covered || run->first_edge != edges || !run_is_sound(trace, run))
      return false;
    covered += run->count;
    edges += run->edge_count;
  }
  return covered == trace->count && covered > 0;
}

static Trace *decode(const GString *text) {
  const char *line = text->str + strlen(MAGIC VERSION "\n");
  if (text->len < strlen(MAGIC VERSION "\n") + SUM_LENGTH)
    return NULL;
  const char *end = text->str + text->len - SUM_LENGTH, *line_end = memchr(line, '\n', end - line);
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str, end - text->str);
  if (!line_end || !g_str_equal(sum, end))
    return NULL;
  g_autoptr(json_t) header = json_loadb(line, line_end - line, 0, NULL);
  g_autoptr(Trace) trace = header ? trace_from_header(header) : NULL;
  bool is_whole =
      trace && read_arrays(trace, json_object_get(header, "lengths"), line_end + 1, end);
  return is_whole && is_sound(trace) ? g_steal_pointer(&trace) : NULL;
}

Trace *trace_parse(const char *path, const GString *text, GError **error) {
  guint64 version = g_str_has_prefix(text->str, MAGIC)
                        ? g_ascii_strtoull(text->str + strlen(MAGIC), NULL, 10)
                        : 0;
  Trace *trace = g_str_has_prefix(text->str, MAGIC VERSION "\n") ? decode(text) : NULL;
  if (!trace && version > 1)
    fail(error, ERROR_INPUT,
         "%s is a trace of version %" G_GUINT64_FORMAT ", and this program reads version " VERSION,
         path, version);
  else if (!trace)
    fail(error, ERROR_INPUT, "%s is damaged or cut short; trace the program again", path);
  return trace;
}

Trace *trace_load(const char *path, GError **error) {
  g_autoptr(GString) text = file_read(path, error);
  return text ? trace_parse(path, text, error) : NULL;
}
