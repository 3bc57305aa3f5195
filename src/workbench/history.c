/* The tree of stations, and the Plans that they hold. */
#include "workbench/history.h"

#include "tactics/named.h"
#include "workbench/command.h"
#include "workbench/effort.h"
#include "workbench/shared_loops.h"

void change_free(Change *change) {
  trail_clear(&change->trail);
  g_free(change);
}

Station *station_new(Station *parent, Wording wording) {
  Station *station = g_new(Station, 1);
  *station = (Station){.parent = parent,
                       .wording = wording,
                       .changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
                       .shared = json_array()};
  return station;
}

static void forget_result(Station *station) {
  g_clear_pointer(&station->effort, effort_free);
  g_clear_pointer(&station->refusal, json_decref);
  g_ptr_array_set_size(station->changes, 0);
  json_array_clear(station->shared);
  station->state = station->parent ? STATION_WAITING : STATION_AWAKE;
}

void station_free(Station *station) {
  forget_result(station);
  wording_clear(&station->wording);
  g_ptr_array_unref(station->changes);
  json_decref(station->shared);
  json_decref(station->measured);
  g_free(station);
}

int station_id_for(const char *name) { return (int)(g_str_hash(name) % G_MAXINT) | 1; }

bool station_is_live(const Station *station) {
  while (station && !station->is_deleted)
    station = station->parent;
  return !station;
}

bool station_follows(const Station *station, const Station *ancestor) {
  while (station && station != ancestor)
    station = station->parent;
  return station;
}

const Change *station_change(const Station *station, int region) {
  for_each (Change, change, station->changes)
    if (change->region == region)
      return change;
  return NULL;
}

Station *station_nearest_live(Station *station) {
  for (const Station *earlier = station; earlier; earlier = earlier->parent)
    station = earlier->is_deleted ? earlier->parent : station;
  return station;
}

Station *station_shown_for(Station *station) {
  station = station_nearest_live(station);
  while (station_is_default(station) && station->state != STATION_AWAKE)
    station = station->parent;
  return station;
}

static void extend_default_line(History *history, const char *name) {
  Station *end = station_new(history->stations->pdata[history->stations->len - 1],
                             wording_new(history->document, ALL_REGIONS, name));
  end->id = station_id_for(name);
  g_ptr_array_add(history->stations, end);
}

History *history_new(const Document *document) {
  History *history = g_new(History, 1);
  *history = (History){
      document, g_ptr_array_new_with_free_func((GDestroyNotify)station_free),
      g_ptr_array_new_with_free_func((GDestroyNotify)station_free),
      station_new(NULL, wording_new(document, ALL_REGIONS, "as written")),
      g_hash_table_new_full(NULL, NULL, (GDestroyNotify)json_decref, (GDestroyNotify)json_decref)};
  history->current->state = STATION_AWAKE;
  g_ptr_array_add(history->stations, history->current);
  for (const PipelineStage *stage = default_pipeline; stage->name; stage++)
    extend_default_line(history, stage->name);
  extend_default_line(history, SHARE);
  return history;
}

void history_free(History *history) {
  g_ptr_array_unref(history->drafts);
  g_ptr_array_unref(history->stations);
  g_hash_table_unref(history->translations);
  g_free(history);
}

void history_reset(History *history, Station *station) {
  for (guint i = history->drafts->len; i-- > 0;)
    if (station_follows(history->drafts->pdata[i], station))
      g_ptr_array_remove_index(history->drafts, i);
  for_each (Station, later, history->stations) {
    if (!station_follows(later, station))
      continue;
    forget_result(later);
    g_autofree char *problem =
        wording_update(&later->wording, history->document, history->translations);
    if (problem) {
      later->state = STATION_ASLEEP;
      refuse_plainly(&later->refusal, "%s", problem);
    }
  }
}

void history_adopt(History *history, const Document *document) {
  history->document = document;
  g_hash_table_remove_all(history->translations);
  history_reset(history, history->stations->pdata[0]);
}

Station *history_find(const History *history, long id) {
  for_each (Station, station, history->stations)
    if (station->id == id)
      return station;
  return NULL;
}

/* A full history forgets the oldest deleted branch, from its ends inwards. */
static bool make_room(History *history, const Station *newcomer) {
  if (history->stations->len < MAX_STATIONS)
    return true;
  for_each (Station, deleted, history->stations) {
    if (!deleted->is_deleted || station_follows(newcomer, deleted))
      continue;
    guint last = history->stations->len - 1;
    while (!station_follows(history->stations->pdata[last], deleted))
      last--;
    history->current = station_shown_for(history->current);
    history_reset(history, deleted);
    g_ptr_array_remove_index(history->stations, last);
    return true;
  }
  return false;
}

bool history_add(History *history, Station *station) {
  if (!make_room(history, station))
    return false;
  while (history_find(history, station->id))
    station->id = g_random_int_range(1, G_MAXINT);
  g_ptr_array_add(history->stations, station);
  return true;
}

bool history_has_followers(const History *history, const Station *station) {
  for_each (Station, other, history->stations)
    if (other->parent == station && *other->wording.command)
      return true;
  return false;
}

void history_set_deleted(History *history, Station *station, bool is_deleted) {
  station->is_deleted = is_deleted;
  station->edition++;
  if (is_deleted)
    history_reset(history, station);
  else if (!station_is_live(station))
    history_set_deleted(history, station->parent, false);
}

void history_discard(History *history, Station *station) {
  *station->wording.command = 0;
  history_set_deleted(history, station, true);
}

const Plan *history_plan(const History *history, const Station *station, int region) {
  const Change *change = NULL;
  for (; station && !change; station = station->parent)
    change = station_change(station, region);
  return change && change->trail.steps->len ? change->trail.plan
                                            : history->document->written->pdata[region];
}
