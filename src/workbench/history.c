/* Applies commands, and keeps the Plans that they make. */
#include "workbench/history.h"

#include "codegen/region.h"
#include "driver/script.h"
#include "tactics/named.h"
#include "transform/script.h"
#include "workbench/retile.h"

typedef struct {
  int region;
  Trail trail;
} Change;

static void change_free(Change *change) {
  trail_clear(&change->trail);
  g_free(change);
}

static void station_free(Station *station) {
  g_free(station->command);
  g_ptr_array_unref(station->changes);
  json_decref(station->measured);
  g_free(station);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Station, station_free)

static Station *station_new(Station *parent, int region, const char *command) {
  Station *station = g_new(Station, 1);
  *station = (Station){.parent = parent,
                       .region = region,
                       .command = g_strdup(command),
                       .changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free)};
  return station;
}

History *history_new(const Document *document) {
  History *history = g_new(History, 1);
  *history = (History){.document = document,
                       .stations = g_ptr_array_new_with_free_func((GDestroyNotify)station_free),
                       .current = station_new(NULL, ALL_REGIONS, "as written"),
                       .next_id = 1};
  g_ptr_array_add(history->stations, history->current);
  return history;
}

void history_free(History *history) {
  g_ptr_array_unref(history->stations);
  g_free(history->saved);
  g_free(history);
}

Station *history_find(const History *history, long id) {
  for_each (Station, station, history->stations)
    if (station->id == id)
      return station;
  return NULL;
}

static const Trail *trail_of(const Station *station, int region) {
  for_each (Change, change, station->changes)
    if (change->region == region)
      return &change->trail;
  return NULL;
}

bool station_changes(const Station *station, int region) { return trail_of(station, region); }

const Plan *history_plan(const History *history, const Station *station, int region) {
  for (; station; station = station->parent)
    if (station_changes(station, region))
      return trail_of(station, region)->plan;
  return history->document->written->pdata[region];
}

static bool refuse_plainly(json_t **refusal, const char *message) {
  if (refusal)
    *refusal = json_pack("{so ss}", "message", json_from_text(message), "notes", "");
  return false;
}

static json_t *refusal_json(const Plan *plan, const char *step, const Refusal *refusal) {
  bool is_illegal = refusal->kind == REFUSAL_DEPENDENCE;
  char *message = g_strdup_printf(
      "`%s` %s: %s", step, is_illegal ? "is illegal" : "cannot be applied", refusal->message);
  json_t *json = json_pack("{so so}", "message", json_from_owned_text(message), "notes",
                           json_from_owned_text(refusal_notes(plan, step, refusal)));
  if (is_illegal) {
    const Dependence *dependence = refusal->conflict.dependence;
    json_object_update_new(
        json, json_pack("{so s[ss]}", "remedy", json_from_owned_text(step_remedy(plan, step)),
                        "statements", statement_label(plan->scop, dependence->source->statement),
                        statement_label(plan->scop, dependence->sink->statement)));
  }
  return json;
}

static bool trail_command(Trail *trail, const char *command, json_t **refusal) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) text = g_string_new(command);
  g_autoptr(Script) script = script_parse("step", text, &error);
  if (!script)
    return refuse_plainly(refusal, error->message);
  TacticCall call = {
      .defaults = {.enabled = TACTICS_ALL, .reassociates = trail->plan->reassociates}};
  for_each (ScriptStep, step, script->steps) {
    g_auto(Refusal) reason = {0};
    if (is_retiling(step->text) ? trail_retile(trail, step->text, &reason)
                                : trail_take(trail, step->text, call, refusal ? &reason : NULL))
      continue;
    if (refusal)
      *refusal = refusal_json(trail->plan, step->text, &reason);
    return false;
  }
  return true;
}

Plan *command_preview(const Plan *plan, const char *command, json_t **refusal) {
  g_auto(Trail) trail = trail_start(plan_copy(plan));
  return trail_command(&trail, command, refusal) ? g_steal_pointer(&trail.plan) : NULL;
}

static bool change_region(History *history, Station *station, int region, json_t **refusal) {
  g_auto(Trail) trail = trail_start(plan_copy(history_plan(history, station->parent, region)));
  if (!trail_command(&trail, station->command, refusal))
    return false;
  /* Like `opt`, the default line leaves a region that has nothing to gain. */
  if (trail.steps->len && (station->region != ALL_REGIONS ||
                           (plan_is_ever_worthwhile(trail.plan) && plan_has_gain(trail.plan)))) {
    g_ptr_array_add(station->changes, g_memdup2(&(Change){region, trail}, sizeof(Change)));
    trail = (Trail){0};
  }
  return true;
}

Station *history_take(History *history, Station *parent, int region, const char *command,
                      json_t **refusal) {
  for_each (Station, known, history->stations)
    if (known->parent == parent && known->region == region && g_str_equal(known->command, command))
      return known;
  g_autoptr(Station) station = station_new(parent, region, command);
  for (int each = 0; each < (int)history->document->written->len; each++)
    if ((region == ALL_REGIONS || region == each) &&
        !change_region(history, station, each, refusal))
      return NULL;
  if (!station->changes->len || history->stations->len >= MAX_STATIONS) {
    g_autofree char *message =
        station->changes->len
            ? g_strdup_printf("a history holds at most %d stations; delete a branch", MAX_STATIONS)
            : g_strdup_printf("`%s` finds nothing to change here", command);
    refuse_plainly(refusal, message);
    return NULL;
  }
  station->id = history->next_id++;
  g_ptr_array_add(history->stations, station);
  return g_steal_pointer(&station);
}

void history_add_default_line(History *history) {
  Station *end = history->stations->pdata[0];
  for (const char *const *tactic = default_pipeline; *tactic; tactic++) {
    Station *next = history_take(history, end, ALL_REGIONS, *tactic, NULL);
    end = next ? next : end;
  }
  history->has_default_line = true;
}

static bool follows(const Station *station, const Station *ancestor) {
  while (station && station != ancestor)
    station = station->parent;
  return station;
}

void history_prune(History *history, Station *station) {
  if (!station->parent)
    return;
  if (follows(history->current, station))
    history->current = station->parent;
  guint first = 0;
  g_ptr_array_find(history->stations, station, &first);
  for (guint i = history->stations->len; i-- > first;)
    if (follows(history->stations->pdata[i], station))
      g_ptr_array_remove_index(history->stations, i);
}

GString *history_script(const History *history, const Station *station, bool reassociates) {
  GString *script = script_heading(reassociates);
  for (int region = 0; region < (int)history->document->written->len; region++) {
    g_autoptr(GString) steps = g_string_new(NULL);
    for (const Station *earlier = station; earlier; earlier = earlier->parent)
      if (station_changes(earlier, region))
        g_string_prepend(steps, trail_of(earlier, region)->steps->str);
    if (steps->len)
      script_append_region(script, history_plan(history, station, region), steps->str);
  }
  return script;
}

GString *history_code(const History *history, const Station *station, GError **error) {
  const Source *source = history->document->source;
  g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)patch_free);
  for_each (Plan, written, history->document->written) {
    const Plan *plan = history_plan(history, station, (int)written_index);
    if (plan == written)
      continue;
    const char *reason = NULL;
    g_autofree char *description = plan_description(plan);
    Patch *patch = region_patch(plan, description, &reason);
    if (!patch) {
      fail(error, ERROR_INPUT, "the region at line %u cannot be rewritten: %s",
           source_position(source, plan->scop->first->start).line, reason);
      return NULL;
    }
    g_ptr_array_add(patches, patch);
  }
  return source_patched(source, patches);
}

json_t *history_json(const History *history, bool with_default_line) {
  json_t *stations = json_array();
  for_each (Station, station, history->stations)
    if (with_default_line || !station_is_default(station))
      json_array_append_new(stations,
                            json_pack("{si si si so sO?}", "id", station->id, "parent",
                                      station->parent ? station->parent->id : -1, "region",
                                      station->region, "command", json_from_text(station->command),
                                      "measured", station->measured));
  return json_pack("{si so}", "current", history->current->id, "stations", stations);
}
