/* Saves a History, and replays it on a source that may have changed. */
#include "workbench/history_file.h"

#include "support/files.h"

#define HISTORY_FORMAT "loopwright-history"
enum { HISTORY_VERSION = 1 };

static char *source_checksum(const Source *source) {
  return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)source->text,
                                     source->length);
}

/* A hash of each line, without its margins. */
static json_t *line_hashes(const Source *source) {
  json_t *hashes = json_array();
  g_auto(GStrv) lines = g_strsplit(source->text, "\n", 0);
  for (char **line = lines; *line; line++)
    json_array_append_new(hashes, json_integer(g_str_hash(g_strstrip(*line))));
  return hashes;
}

/* The default line can take long to replay, and can be had again, so it is saved only if the user
   stands on it, has measured it or has gone on from it. */
static bool uses_default_line(const History *history) {
  for_each (Station, station, history->stations) {
    bool is_users = station->region != ALL_REGIONS;
    if (is_users
            ? station_is_default(station->parent)
            : station_is_default(station) && (station->measured || station == history->current))
      return true;
  }
  return false;
}

json_t *history_snapshot(const History *history) {
  const Document *document = history->document;
  json_t *snapshot =
      json_pack("{ss si so so}", "format", HISTORY_FORMAT, "version", HISTORY_VERSION, "checksum",
                json_from_owned_text(source_checksum(document->source)), "lines",
                line_hashes(document->source));
  json_object_set(snapshot, "setup", document->setup);
  json_object_set_new(snapshot, "regions", document_regions(document));
  json_object_update_new(snapshot, history_json(history, uses_default_line(history)));
  return snapshot;
}

typedef struct {
  const json_t *before, *now; /* line hashes */
  long same_at_start, same_at_end;
  long lost; /* a line that was asked for and is gone, or 0 */
} LineMap;

static long count_lines(const json_t *lines) { return (long)json_array_size(lines); }

static bool lines_match(const json_t *a, long in_a, const json_t *b, long in_b) {
  return in_a > 0 && in_b > 0 &&
         json_equal(json_array_get(a, in_a - 1), json_array_get(b, in_b - 1));
}

static LineMap line_map_new(const json_t *before, const json_t *now) {
  LineMap map = {before, now, 0, 0, 0};
  while (lines_match(before, map.same_at_start + 1, now, map.same_at_start + 1))
    map.same_at_start++;
  while (map.same_at_start + map.same_at_end < MIN(count_lines(before), count_lines(now)) &&
         lines_match(before, count_lines(before) - map.same_at_end, now,
                     count_lines(now) - map.same_at_end))
    map.same_at_end++;
  return map;
}

/* Where a line is now, or 0. Between the first and last edits, the Nth of its text stays the Nth.
 */
static long line_now(const LineMap *map, long line) {
  long old_end = count_lines(map->before) - map->same_at_end;
  long growth = count_lines(map->now) - count_lines(map->before);
  if (line <= map->same_at_start || line > old_end)
    return line <= map->same_at_start ? line : line + growth;
  long rank = 0, old_count = 0, new_count = 0, found = 0;
  for (long other = map->same_at_start + 1; other <= old_end; other++)
    if (lines_match(map->before, line, map->before, other)) {
      old_count++;
      rank += other <= line;
    }
  for (long other = map->same_at_start + 1; other <= old_end + growth; other++)
    if (lines_match(map->before, line, map->now, other) && ++new_count == rank)
      found = other;
  return old_count == new_count ? found : growth ? 0 : line;
}

static gboolean move_label(const GMatchInfo *match, GString *result, void *data) {
  LineMap *map = data;
  g_autofree char *label = g_match_info_fetch(match, 0);
  long line = strtol(label + 1, NULL, 10), moved = line_now(map, line);
  map->lost = moved ? map->lost : line;
  g_string_append_printf(result, "%c%ld", label[0], moved);
  return FALSE;
}

typedef struct {
  History *history;
  const json_t *regions;
  LineMap lines;
  bool has_same_regions;
  json_t *notes;
} Replay;

/* The region that holds the first line that the command names, or else what is left of its own. */
static int region_now(const Replay *replay, long region, const char *command) {
  const Document *document = replay->history->document;
  if (replay->has_same_regions)
    return region >= 0 && region < document->written->len ? (int)region : -1;
  const char *label = strchr(command, '@');
  int found = label ? document_region_at(document, strtoul(label + 1, NULL, 10)) : -1;
  const json_t *extent = json_array_get(replay->regions, region);
  long end = CLAMP(field_number(extent, "end_line", 0), 0, count_lines(replay->lines.before));
  for (long line = MAX(field_number(extent, "line", 1), 1); found < 0 && line <= end; line++)
    found = document_region_at(document, line_now(&replay->lines, line));
  return found;
}

/* Returns the station that stands for the saved one: its parent, if it no longer applies. */
static Station *replay_station(Replay *replay, const json_t *saved, Station *parent) {
  g_autoptr(GRegex) label = g_regex_new("(@|\\bS)\\d{1,9}", 0, 0, NULL);
  const char *original = field_text(saved, "command", "");
  replay->lines.lost = 0;
  g_autofree char *command =
      g_regex_replace_eval(label, original, -1, 0, 0, move_label, &replay->lines, NULL);
  long saved_region = field_number(saved, "region", ALL_REGIONS);
  int region =
      saved_region == ALL_REGIONS ? ALL_REGIONS : region_now(replay, saved_region, command);
  g_autoptr(json_t) refusal = NULL;
  Station *station = replay->lines.lost || (region < 0 && saved_region != ALL_REGIONS)
                         ? NULL
                         : history_take(replay->history, parent, region, command, &refusal);
  g_autofree char *gone = g_strdup_printf("line %ld is gone", replay->lines.lost);
  if (!station)
    json_array_append_new(
        replay->notes,
        json_sprintf("Dropped `%s`: %s", original,
                     field_text(refusal, "message",
                                replay->lines.lost ? gone : "its loops are in no region now")));
  return station ? station : parent;
}

void history_replay(History *history, const json_t *snapshot, json_t *notes) {
  const Document *document = history->document;
  g_autofree char *checksum = source_checksum(document->source);
  g_autoptr(json_t) lines = line_hashes(document->source);
  g_autoptr(json_t) regions = document_regions(document);
  bool is_same_source = g_str_equal(checksum, field_text(snapshot, "checksum", ""));
  bool keeps_times =
      is_same_source && json_equal(document->setup, json_object_get(snapshot, "setup"));
  Replay replay = {history, json_object_get(snapshot, "regions"),
                   line_map_new(json_object_get(snapshot, "lines"), lines), .notes = notes};
  replay.has_same_regions = is_same_source && json_equal(regions, replay.regions);
  if (!is_same_source && json_array_size(json_object_get(snapshot, "stations")) > 1)
    json_array_append_new(notes, json_string("The source has changed. Its history was replayed, "
                                             "and the measured times were dropped."));
  Station *root = history->stations->pdata[0];
  g_autoptr(GHashTable) by_saved_id = g_hash_table_new(NULL, NULL);
  const json_t *saved;
  size_t index;
  json_array_foreach(json_object_get(snapshot, "stations"), index, saved) {
    long id = field_number(saved, "id", 0);
    size_t dropped = json_array_size(notes);
    Station *parent =
        g_hash_table_lookup(by_saved_id, GINT_TO_POINTER(field_number(saved, "parent", 0)));
    Station *station = index ? replay_station(&replay, saved, parent ? parent : root) : root;
    g_hash_table_insert(by_saved_id, GINT_TO_POINTER(id), station);
    history->has_default_line |= station_is_default(station);
    json_t *measured = json_object_get(saved, "measured");
    keeps_times &= dropped == json_array_size(notes); /* a header may have changed */
    if (keeps_times && json_is_object(measured) && !station->measured)
      station->measured = json_incref(measured);
    if (id == field_number(snapshot, "current", 0))
      history->current = station;
  }
}

bool history_parse(History *history, const char *path, const GString *text, json_t *notes,
                   GError **error) {
  g_autoptr(json_t) snapshot = json_loadb(text->str, text->len, 0, NULL);
  const char *problem =
      !g_str_equal(field_text(snapshot, "format", ""), HISTORY_FORMAT) ? "is not a saved history"
      : field_number(snapshot, "version", 0) != HISTORY_VERSION ? "was saved by another version"
                                                                : NULL;
  if (problem)
    return fail(error, ERROR_INPUT, "%s %s; remove it, or name another file with --history", path,
                problem);
  history_replay(history, snapshot, notes);
  g_free(history->saved);
  history->saved = g_strdup(text->str);
  return true;
}

bool history_load(History *history, const char *path, json_t *notes, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return true;
  g_autoptr(GString) text = file_read(path, error);
  return text && (!text->len || g_strcmp0(text->str, history->saved) == 0 ||
                  history_parse(history, path, text, notes, error));
}

bool history_save(History *history, const char *path, GError **error) {
  Station *current = history->current;
  g_autoptr(json_t) ignored_notes = json_array();
  bool is_merged = history_load(history, path, ignored_notes, error);
  history->current = current;
  if (!is_merged)
    return false;
  g_autoptr(json_t) snapshot = history_snapshot(history);
  g_autofree char *dump = json_dumps(snapshot, JSON_COMPACT);
  g_autoptr(GString) text = g_string_new(dump);
  if (!file_write(path, text, error))
    return false;
  g_free(history->saved);
  history->saved = g_steal_pointer(&dump);
  return true;
}
