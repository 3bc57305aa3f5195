/* Writes a History, and merges what has been written into one. */
#include "workbench/history_file.h"

#include "support/files.h"
#include "workbench/history_v1.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define HISTORY_FORMAT "loopwright-history"
enum { HISTORY_VERSION = 2 };

void history_file_clear(HistoryFile *file) {
  g_free(file->path);
  g_free(file->seen);
}

static json_t *source_path_json(const History *history) {
  return json_from_owned_text(g_canonicalize_filename(history->document->source->path, NULL));
}

static size_t place_of_text(json_t *texts, json_t *text) {
  const json_t *known;
  size_t index;
  json_array_foreach(texts, index, known) {
    if (known == text || json_equal(known, text))
      return index;
  }
  json_array_append(texts, text);
  return index;
}

/* The first of the "texts" is the present one; the others are those of sleeping stations. */
static char *history_text(const History *history) {
  json_t *texts = json_pack("[O]", history->document->census), *stations = json_array();
  for_each (Station, station, history->stations) {
    const Wording *wording = &station->wording;
    size_t text = wording->region == ALL_REGIONS ? 0 : place_of_text(texts, wording->text);
    json_array_append_new(stations,
                          json_pack("{si si so si ss si sI sb sO*}", "id", station->id, "parent",
                                    station->parent ? station->parent->id : -1, "command",
                                    json_from_text(wording->command), "region", wording->region,
                                    "home", wording->home, "text", (int)text, "edition",
                                    (json_int_t)station->edition, "is_deleted", station->is_deleted,
                                    "measured", station->measured));
  }
  g_autoptr(json_t) json =
      json_pack("{ss si so si so so}", "format", HISTORY_FORMAT, "version", HISTORY_VERSION,
                "source", source_path_json(history), "current", history->current->id, "stations",
                stations, "texts", texts);
  return json_dumps(json, JSON_COMPACT);
}

static Wording read_wording(const History *history, const json_t *saved, const json_t *texts) {
  json_t *text = json_array_get(texts, field_number(saved, "text", 0));
  return (Wording){
      g_strdup(field_text(saved, "command", "")), g_strdup(field_text(saved, "home", "")),
      (int)CLAMP(field_number(saved, "region", 0), ALL_REGIONS, G_MAXINT),
      json_equal(text, history->document->census) ? json_incref(history->document->census)
      : text                                      ? json_incref(text)
                                                  : json_object()};
}

static void merge_station(History *history, const json_t *saved, const json_t *texts) {
  int id = (int)CLAMP(field_number(saved, "id", 0), 0, G_MAXINT);
  long edition = CLAMP(field_number(saved, "edition", 0), 0, G_MAXINT);
  Station *station = history_find(history, id);
  bool is_news = !station || (edition > station->edition && station->wording.region != ALL_REGIONS);
  if (!station) {
    Station *parent = history_find(history, field_number(saved, "parent", 0));
    station = station_new(parent ? parent : history->stations->pdata[0], (Wording){0});
    station->id = id;
    g_ptr_array_add(history->stations, station);
  }
  if (is_news) {
    wording_clear(&station->wording);
    station->wording = read_wording(history, saved, texts);
    station->edition = edition;
    station->is_deleted = json_is_true(json_object_get(saved, "is_deleted"));
    history_reset(history, station);
  }
  json_t *measured = json_object_get(saved, "measured");
  if (field_number(measured, "at", 0) > field_number(station->measured, "at", 0)) {
    json_decref(station->measured);
    station->measured = json_incref(measured);
  }
}

/* A source may have been moved or copied, with its history. */
static bool is_of_this_source(const History *history, const json_t *saved) {
  g_autoptr(json_t) path = source_path_json(history);
  return json_equal(path, json_object_get(saved, "source")) ||
         text_is_akin(json_array_get(json_object_get(saved, "texts"), 0), history->document);
}

static bool refuse_file(const HistoryFile *file, const char *problem, const char *detail,
                        GError **error) {
  return fail(error, ERROR_INPUT, "%s %s%s; name another file with --history", file->path, problem,
              detail);
}

bool history_parse(History *history, HistoryFile *file, const GString *text, GError **error) {
  g_autoptr(json_t) read = json_loadb(text->str, text->len, 0, NULL);
  long version = field_number(read, "version", 0);
  if (!g_str_equal(field_text(read, "format", ""), HISTORY_FORMAT) ||
      json_array_size(json_object_get(read, "stations")) > (size_t)2 * MAX_STATIONS)
    return refuse_file(file, "is not a saved history", "", error);
  if (version < 1 || version > HISTORY_VERSION)
    return refuse_file(file, "was saved by another version", "", error);
  g_autoptr(json_t) saved =
      version == 1 ? history_v1_upgrade(read, history->document) : json_incref(read);
  if (file->is_chosen && !is_of_this_source(history, saved))
    return refuse_file(file, "is the history of ", field_text(saved, "source", "another program"),
                       error);
  const json_t *station;
  size_t index;
  json_array_foreach(json_object_get(saved, "stations"), index, station)
      merge_station(history, station, json_object_get(saved, "texts"));
  file->is_behind =
      version == HISTORY_VERSION &&
      !json_equal(json_array_get(json_object_get(saved, "texts"), 0), history->document->census);
  Station *current = history_find(history, field_number(saved, "current", 0));
  history->current = current && !file->seen ? current : history->current;
  g_free(file->seen);
  file->seen = g_strdup(text->str);
  return true;
}

bool history_load(History *history, HistoryFile *file, GError **error) {
  if (!g_file_test(file->path, G_FILE_TEST_EXISTS))
    return true;
  g_autoptr(GString) text = file_read(file->path, error);
  return text && (!text->len || g_strcmp0(text->str, file->seen) == 0 ||
                  history_parse(history, file, text, error));
}

static bool merge_and_write(History *history, HistoryFile *file, GError **error) {
  Station *current = history->current;
  if (!history_load(history, file, error))
    return false;
  history->current = current;
  g_autofree char *dump = history_text(history);
  g_autoptr(GString) text = g_string_new(dump);
  if (!file_write(file->path, text, error))
    return false;
  g_free(file->seen);
  file->seen = g_steal_pointer(&dump);
  return true;
}

/* The file is replaced as a whole, so the lock is on its folder. */
bool history_save(History *history, HistoryFile *file, GError **error) {
  enum { TRIES = 200, PAUSE_MICROSECONDS = 5000 };
  g_autofree char *folder = g_path_get_dirname(file->path);
  int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for (int try = 0; try < TRIES && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       try++)
    g_usleep(PAUSE_MICROSECONDS);
  bool is_saved = merge_and_write(history, file, error);
  if (lock >= 0)
    close(lock);
  return is_saved;
}
