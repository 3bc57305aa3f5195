/* Upgrades a history of version 1, and finds its lines in the text as it is now. */
#include "workbench/history_v1.h"

#include "workbench/history.h"
#include "workbench/measurement.h"

static json_t *line_hashes(const Source *source) {
  json_t *hashes = json_array();
  g_auto(GStrv) lines = g_strsplit(source->text, "\n", 0);
  for (char **line = lines; *line; line++)
    json_array_append_new(hashes, json_integer(g_str_hash(g_strstrip(*line))));
  return hashes;
}

bool text_is_v1(const json_t *text) { return json_object_get(text, "lines"); }

static long last_line(const json_t *extent, const json_t *lines) {
  return CLAMP(field_number(extent, "end_line", 0), 0, (long)json_array_size(lines));
}

static long first_line(const json_t *extent) { return MAX(field_number(extent, "line", 1), 1); }

typedef struct {
  const json_t *before, *now; /* line hashes */
  const json_t *sites;
  bool is_same_text;
} Lines;

/* How many lines are the same, from these two on, upwards or downwards. */
static long run_length(const Lines *lines, long old, long new, int step) {
  long length = 0;
  for (; old > 0 && new > 0; old += step, new += step, length++)
    if (!json_equal(json_array_get(lines->before, old - 1), json_array_get(lines->now, new - 1)))
      break;
  return length;
}

/* Many loops have the same header, so the same lines must go on as far as a statement, unless no
   line has moved. */
static long evidence(const Lines *lines, long old, size_t site) {
  long new = field_number(json_array_get(lines->sites, site), "line", 0);
  long below = run_length(lines, old, new, 1);
  while (json_is_true(json_object_get(json_array_get(lines->sites, site), "is_loop")))
    site++;
  bool reaches_statement =
      field_number(json_array_get(lines->sites, site), "line", G_MAXLONG) < new + below;
  bool is_in_place = old == new && json_array_size(lines->before) == json_array_size(lines->now);
  return reaches_statement || (below && is_in_place)
             ? below * (long)json_array_size(lines->now) + run_length(lines, old, new, -1)
             : 0;
}

/* 0 if it is gone, or could be one of several. */
static long line_now(const Lines *lines, const char *function, long old) {
  long found = 0, best = 0;
  const json_t *site;
  size_t index;
  json_array_foreach(lines->sites, index, site) {
    long line = field_number(site, "line", 0);
    long value =
        g_str_equal(field_text(site, "function", ""), function) ? evidence(lines, old, index) : 0;
    if (value > best || (value == best && line != found))
      found = value > best ? line : 0;
    best = MAX(best, value);
  }
  return found;
}

static void translate_line(const Lines *lines, long old, long new, json_t *translation) {
  const json_t *site;
  json_t *label;
  size_t index, place;
  json_array_foreach(lines->sites, index, site) {
    if (field_number(site, "line", 0) != new)
      continue;
    json_array_foreach(json_object_get(site, "labels"), place, label) {
      const char *text = json_string_value(label);
      g_autofree char *was =
          g_strdup_printf("%c%ld%s", *text, old, text + 1 + strspn(text + 1, "0123456789"));
      json_object_set(translation, was, label);
    }
  }
}

json_t *text_v1_match(const json_t *text, const Document *document) {
  g_autoptr(json_t) now = line_hashes(document->source);
  const json_t *before = json_object_get(text, "lines"), *extent;
  Lines lines = {before, now, json_object_get(document->census, "sites"), json_equal(before, now)};
  json_t *translation = json_object();
  size_t index;
  json_array_foreach(json_object_get(text, "regions"), index, extent) {
    const char *function = field_text(extent, "function", "");
    for (long old = first_line(extent); old <= last_line(extent, before); old++)
      translate_line(&lines, old, lines.is_same_text ? old : line_now(&lines, function, old),
                     translation);
  }
  return translation;
}

bool text_v1_is_akin(const json_t *text, const Document *document) {
  g_autoptr(json_t) now = line_hashes(document->source);
  const json_t *old, *new;
  size_t i, j;
  long lead = 0;
  json_array_foreach(json_object_get(text, "lines"), i, old) {
    bool is_kept = false;
    json_array_foreach(now, j, new) is_kept |= json_equal(old, new);
    /* Any two files share these. */
    if (json_integer_value(old) != g_str_hash("") && json_integer_value(old) != g_str_hash("}"))
      lead += is_kept ? 1 : -1;
  }
  return lead > 0;
}

/* Any line of the region may have held a loop. */
static json_t *home_json(const json_t *old, long region) {
  const json_t *extent = json_array_get(json_object_get(old, "regions"), region);
  GString *home = g_string_new(NULL);
  for (long line = first_line(extent); line <= last_line(extent, json_object_get(old, "lines"));
       line++)
    g_string_append_printf(home, "@%ld ", line);
  return json_from_owned_text(g_string_free(home, FALSE));
}

static json_t *upgrade_measured(const json_t *old, const json_t *measured, const Document *document,
                                json_t **basis) {
  if (!json_is_object(measured))
    return NULL;
  /* Version 1 did not note the headers, so they are taken to be as they are now. */
  if (!*basis) {
    *basis = basis_now(document);
    basis_amend(*basis, json_object_get(old, "setup"), document->source->path,
                field_text(old, "checksum", ""));
  }
  return measurement_new(measured, *basis);
}

static int new_id(GHashTable *new_ids, const json_t *object, const char *field) {
  return GPOINTER_TO_INT(
      g_hash_table_lookup(new_ids, GINT_TO_POINTER(field_number(object, field, 0))));
}

json_t *history_v1_upgrade(const json_t *old, const Document *document) {
  g_autoptr(GHashTable) new_ids = g_hash_table_new(NULL, NULL);
  g_autoptr(json_t) basis = NULL;
  json_t *stations = json_array();
  const json_t *station;
  size_t index;
  json_array_foreach(json_object_get(old, "stations"), index, station) {
    const char *command = field_text(station, "command", "");
    long region = field_number(station, "region", ALL_REGIONS);
    int parent = new_id(new_ids, station, "parent");
    /* Two workbenches that upgrade one file must agree on the numbers. */
    g_autofree char *name = g_strdup_printf("%zu %d %s", index, parent, command);
    int id = index ? station_id_for(region == ALL_REGIONS ? command : name) : 0;
    g_hash_table_insert(new_ids, GINT_TO_POINTER(field_number(station, "id", 0)),
                        GINT_TO_POINTER(id));
    json_array_append_new(
        stations,
        json_pack("{si si ss sI so si so?}", "id", id, "parent", parent, "command", command,
                  "region", (json_int_t)region, "home", home_json(old, region), "text", 0,
                  "measured",
                  upgrade_measured(old, json_object_get(station, "measured"), document, &basis)));
  }
  int current = new_id(new_ids, old, "current");
  return json_pack("{s[{sO? sO?}] si so}", "texts", "lines", json_object_get(old, "lines"),
                   "regions", json_object_get(old, "regions"), "current", current, "stations",
                   stations);
}
