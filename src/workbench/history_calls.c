/* The calls that change the history, or ask whether a step would. */
#include "workbench/command.h"
#include "workbench/effort.h"
#include "workbench/shared_loops.h"
#include "workbench/workbench.h"

enum { MAX_QUESTIONS = 64, MAX_DRAFTS = 32 };

static Station *find_child(const History *history, const GPtrArray *stations, const Station *parent,
                           const Wording *wording) {
  for_each (Station, station, stations)
    if (station->parent == parent && !station->is_deleted && !station_is_default(station) &&
        station->wording.text == wording->text &&
        g_str_equal(station->wording.command, wording->command) &&
        wording_sends(&station->wording, history->document, wording->command, wording->region))
      return station;
  return NULL;
}

/* The child that has this command; or else its draft, which is made if it is new. */
static Station *child_for(History *history, Station *parent, int region, const char *command) {
  g_auto(Wording) wording = wording_new(history->document, region, command);
  Station *known = find_child(history, history->stations, parent, &wording);
  known = known ? known : find_child(history, history->drafts, parent, &wording);
  if (known)
    return known;
  guint oldest_idle = 0;
  for (guint i = history->drafts->len; i-- > 0;)
    oldest_idle = ((Station *)history->drafts->pdata[i])->effort ? oldest_idle : i;
  if (history->drafts->len == MAX_DRAFTS)
    g_ptr_array_remove_index(history->drafts, oldest_idle);
  Station *draft = station_new(parent, wording);
  wording = (Wording){0};
  g_ptr_array_add(history->drafts, draft);
  return draft;
}

/* Gives `amended` the draft's command and result, and the draft those of `amended`. */
static Station *amend(Station *amended, Station *draft) {
  Station old = *amended;
  *amended = *draft;
  *draft = old;
  amended->id = old.id;
  amended->edition = old.edition + 1;
  return amended;
}

/* Returns the station to stand at, or NULL and a refusal. `amended` may be NULL. */
static Station *conclude(History *history, Station *child, Station *amended, json_t **refusal) {
  guint place;
  bool is_draft = g_ptr_array_find(history->drafts, child, &place);
  g_autoptr(Station) draft = is_draft ? g_ptr_array_steal_index(history->drafts, place) : NULL;
  if (child->refusal && !(amended && json_object_get(child->refusal, "is_idle"))) {
    *refusal = json_incref(child->refusal);
    return NULL;
  }
  if (amended && amended != child && (child->refusal || !draft))
    history_discard(history, amended);
  if (child->refusal || !draft)
    return child->refusal ? child->parent : child;
  if (amended) {
    history_reset(history, amended);
    return amend(amended, draft);
  }
  if (history_add(history, draft))
    return g_steal_pointer(&draft);
  refuse_plainly(refusal, "a history holds at most %d stations; delete a branch", MAX_STATIONS);
  return NULL;
}

/* With "amends", the step is taken in place of the station. That stays, on a branch of its own, if
   it has been built upon or measured. With "state_at" some sizes, the answer has the new state too.
 */
json_t *call_step(const Request *request, GError **error) {
  History *history = request->history;
  Station *here = request->station;
  const char *command = field_text(request->fields, "command", NULL);
  int region = 0;
  if ((!command && !fail(error, ERROR_USAGE, "`command` must be text")) ||
      ((history->document->written->len || !step_shares(command)) &&
       !requested_region(request, &region, error)))
    return NULL;
  bool amends = json_is_true(json_object_get(request->fields, "amends")) &&
                here->wording.region != ALL_REGIONS;
  Station *child = child_for(history, amends ? here->parent : here, region, command);
  const Station *unfinished = station_advance(history, child, request->deadline);
  if (unfinished)
    return pending_json(unfinished);
  bool is_disposable = amends && !here->measured && !history_has_followers(history, here);
  g_autoptr(json_t) refusal = NULL;
  Station *station = conclude(history, child, is_disposable ? here : NULL, &refusal);
  if (amends && json_object_get(refusal, "is_idle"))
    station = here->parent;
  if (!station)
    return json_pack("{sO}", "refusal", refusal);
  history->current = station;
  desk_save(request->desk);
  if (station->changes->len && !station_change(station, region))
    region = ((Change *)station->changes->pdata[0])->region;
  json_t *sizes = json_object_get(request->fields, "state_at");
  return json_pack("{si si so*}", "station", station->id, "region", region, "state",
                   sizes ? state_json(request->desk, station, region, sizes) : NULL);
}

/* Stops the work on a "command" that `step` has not finished; with none, that on all stations. */
json_t *call_withdraw(const Request *request, GError **error G_GNUC_UNUSED) {
  const char *command = field_text(request->fields, "command", NULL);
  for_each (Station, station, request->history->stations)
    if (!command && station->effort)
      history_reset(request->history, station);
  GPtrArray *drafts = request->history->drafts;
  for (guint i = drafts->len; i-- > 0;)
    if (g_strcmp0(((Station *)drafts->pdata[i])->wording.command, command) == 0)
      g_ptr_array_remove_index(drafts, i);
  return json_object();
}

json_t *call_go(const Request *request, GError **error G_GNUC_UNUSED) {
  request->history->current = request->station;
  desk_save(request->desk);
  return json_object();
}

static json_t *set_deleted(const Request *request, bool is_deleted, GError **error) {
  Station *station = request->station;
  if (!station || station->wording.region == ALL_REGIONS || !*station->wording.command) {
    fail(error, ERROR_USAGE, "only a step of the user's can be deleted or restored");
    return NULL;
  }
  history_set_deleted(request->history, station, is_deleted);
  request->history->current = is_deleted ? station->parent : station;
  desk_save(request->desk);
  return json_object();
}

json_t *call_delete(const Request *request, GError **error) {
  return set_deleted(request, true, error);
}

json_t *call_restore(const Request *request, GError **error) {
  return set_deleted(request, false, error);
}

/* Applies the waiting stations. The default line can take long, and waits for "with_default". */
json_t *call_settle(const Request *request, GError **error G_GNUC_UNUSED) {
  bool with_default = json_is_true(json_object_get(request->fields, "with_default"));
  for (int is_default = 0; is_default <= with_default; is_default++)
    for_each (Station, station, request->history->stations) {
      bool is_due = station->state == STATION_WAITING && station_is_live(station) &&
                    station_is_default(station) == is_default;
      const Station *unfinished =
          is_due ? station_advance(request->history, station, request->deadline) : NULL;
      if (unfinished)
        return pending_json(unfinished);
    }
  return json_object();
}

/* Whether each of the "commands" would be accepted now. They stay as drafts, so that the one that
   is then taken is done already. */
json_t *call_legal(const Request *request, GError **error) {
  const json_t *commands = json_object_get(request->fields, "commands"), *command;
  if ((!json_is_array(commands) || json_array_size(commands) > MAX_QUESTIONS) &&
      !fail(error, ERROR_USAGE, "`commands` must be a list of at most %d", MAX_QUESTIONS))
    return NULL;
  int region;
  if (!requested_region(request, &region, error))
    return NULL;
  json_t *answers = json_array();
  size_t index;
  json_array_foreach(commands, index, command) {
    const char *text = json_is_string(command) ? json_string_value(command) : "";
    Station *child = child_for(request->history, request->station, region, text);
    bool is_new = child->state == STATION_WAITING && !child->effort && !child->id;
    json_array_append_new(answers,
                          json_boolean(is_new ? station_try(request->history, child, region)
                                              : child->state != STATION_ASLEEP));
  }
  return json_pack("{so}", "legal", answers);
}
