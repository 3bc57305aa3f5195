/* The calls that describe the document and its history. */
#include "explain/explain.h"
#include "tactics/named.h"
#include "workbench/effort.h"
#include "workbench/examples.h"
#include "workbench/export.h"
#include "workbench/measurement.h"
#include "workbench/scene.h"
#include "workbench/shared_loops.h"
#include "workbench/sizes.h"
#include "workbench/weight_notes.h"
#include "workbench/workbench.h"

json_t *call_session(const Request *request, GError **error G_GNUC_UNUSED) {
  json_t *tactics = json_array(), *steps = json_array();
  for (const NamedTactic *tactic = named_tactics; tactic->name; tactic++)
    json_array_append_new(tactics, json_pack("{ss ss ss}", "name", tactic->name, "arguments",
                                             tactic->options, "purpose", tactic->purpose));
  for (const StepKind *kind = step_kinds; kind->name; kind++)
    json_array_append_new(steps, json_pack("{ss ss ss}", "name", kind->name, "arguments",
                                           kind->arguments, "purpose", kind->purpose));
  json_array_append_new(steps,
                        json_pack("{ss ss ss}", "name", SHARE, "arguments", "LOOP", "purpose",
                                  "Share the iterations of any loop among threads"));
  const Desk *desk = request->desk;
  const Job *job = &request->workbench->job;
  json_t *parameters = json_array();
  for (char **parameter = job->run.parameters; parameter && *parameter; parameter++)
    json_array_append_new(parameters, json_from_text(*parameter));
  return json_pack("{si so? so so so so sb}", "revision", desk ? desk->revision : 0, "document",
                   desk ? document_json(desk->document) : NULL, "examples",
                   job->file || job->profile ? json_array() : examples_json(), "tactics", tactics,
                   "steps", steps, "parameters", parameters, "has_profile", job->profile != NULL);
}

json_t *call_verdicts(const Request *request, GError **error) {
  const Desk *desk = request->desk;
  g_autoptr(Explanation) explanation =
      explanation_new(desk->document->source, desk->job.options.functions, error);
  return explanation ? explanation_json(explanation) : NULL;
}

static json_t *station_scene(const History *history, const Station *station, int region,
                             const json_t *sizes) {
  const Document *document = history->document;
  const Plan *plan = history_plan(history, station, region);
  g_autofree char *key = g_strdup_printf("%d", region);
  const json_t *costs = json_object_get(measurement_findings(station->measured, document), "costs");
  budget_start(document->ctx, PICTURE_BUDGET);
  json_t *scene = scene_json(plan, json_object_get(costs, key), sizes, document->carriers);
  json_object_set_new(scene, "is_complete", json_boolean(budget_end(document->ctx)));
  json_object_update_new(
      scene,
      json_pack("{so? so so}", "previous",
                station_change(station, region)
                    ? outline_json(history_plan(history, station->parent, region))
                    : NULL,
                "description",
                json_from_owned_text(
                    plan == document->written->pdata[region] ? NULL : plan_description(plan)),
                "weight_notes", weight_notes_json(history, station, region)));
  return scene;
}

/* Where the user last was; or else the first of the deepest, which is likely to take the time. */
static int likeliest_region(const Document *document, const Station *station) {
  if (!station_is_default(station) && station->changes->len)
    return ((Change *)station->changes->pdata[0])->region;
  int region = 0, deepest = 0;
  for_each (Plan, plan, document->written)
    for_each (Piece, piece, plan->pieces) {
      region = piece->depth > deepest ? (int)plan_index : region;
      deepest = MAX(deepest, piece->depth);
    }
  return region;
}

static json_t *station_json(const Document *document, const Station *station) {
  json_t *regions = json_array();
  for_each (Change, change, station->changes)
    json_array_append_new(regions, json_integer(change->region));
  return json_pack("{si si so so sb ss sO? sO? sI}", "id", station->id, "parent",
                   station->parent ? station_shown_for(station->parent)->id : -1, "regions",
                   regions, "command", json_from_text(station->wording.command), "is_default",
                   station_is_default(station), "state",
                   (const char *[]){"waiting", "awake", "asleep"}[station->state], "reason",
                   json_object_get(station->refusal, "message"), "measured",
                   measurement_findings(station->measured, document), "measured_at",
                   (json_int_t)field_number(station->measured, "at", 0));
}

static json_t *deleted_json(const History *history, const Station *station) {
  int count = 0;
  for_each (Station, other, history->stations)
    count += station_follows(other, station) && *other->wording.command;
  return json_pack("{si so si}", "id", station->id, "command",
                   json_from_text(station->wording.command), "count", count);
}

static json_t *history_json(const History *history, const Station *current) {
  json_t *stations = json_array(), *deleted = json_array();
  bool has_default_line = true;
  for_each (Station, station, history->stations) {
    has_default_line &= !station_is_default(station) || station->state != STATION_WAITING ||
                        !station_is_live(station);
    if (station_shown_for(station) == station)
      json_array_append_new(stations, station_json(history->document, station));
    else if (station->is_deleted && *station->wording.command)
      json_array_append_new(deleted, deleted_json(history, station));
  }
  return json_pack("{si so so sb}", "current", current->id, "stations", stations, "deleted",
                   deleted, "has_default_line", has_default_line);
}

json_t *state_json(const Desk *desk, Station *station, int region, const json_t *sizes) {
  const History *history = desk->history;
  station = station_shown_for(station);
  int count = (int)desk->document->written->len;
  json_t *outlines = json_array(),
         *scene = count ? station_scene(history, station, region, sizes) : NULL;
  for (int each = 0; each < count; each++)
    json_array_append_new(outlines, each == region
                                        ? json_incref(json_object_get(scene, "tree"))
                                        : outline_json(history_plan(history, station, each)));
  return json_pack("{si si so so so? so so so}", "revision", desk->revision, "region", region,
                   "history", history_json(history, station), "outlines", outlines, "scene", scene,
                   "shared", station_shared_loops(station), "source_problem",
                   json_from_text(desk->source_problem), "save_problem", desk_save_problem(desk));
}

/* In another text than the page's, its "region" means nothing. */
json_t *call_state(const Request *request, GError **error G_GNUC_UNUSED) {
  Desk *desk = request->desk;
  long revision = field_number(request->fields, "revision", desk->revision);
  desk_refresh(desk);
  runner_poll(&request->workbench->runner);
  Station *station =
      station_nearest_live(request->station ? request->station : desk->history->current);
  const Station *unfinished = station_advance(desk->history, station, request->deadline);
  if (unfinished)
    return pending_json(unfinished);
  long region = revision == desk->revision ? field_number(request->fields, "region", -1) : -1;
  if (region < 0 || region >= desk->document->written->len)
    region = likeliest_region(desk->document, station);
  return state_json(desk, station, (int)region, json_object_get(request->fields, "sizes"));
}

/* In base 64, since the bytes need not be UTF-8. */
static json_t *file_json(GString *taken) {
  g_autoptr(GString) text = taken;
  return text ? json_pack("{so}", "base64",
                          json_from_owned_text(g_base64_encode((guchar *)text->str, text->len)))
              : NULL;
}

json_t *call_code(const Request *request, GError **error) {
  g_autoptr(json_t) places = json_array();
  json_t *file = file_json(station_code(request->history, request->station, places, error));
  json_object_set(file, "places", places);
  return file;
}

json_t *call_script(const Request *request, GError **error G_GNUC_UNUSED) {
  return file_json(station_script(request->history, request->station));
}
