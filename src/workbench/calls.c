/* The table of calls, and those on the document and its history. */
#include "explain/explain.h"
#include "tactics/named.h"
#include "workbench/scene.h"
#include "workbench/sizes.h"
#include "workbench/workbench.h"

enum { MAX_QUESTIONS = 64 };

static bool requested_region(const Workbench *workbench, const json_t *request, int *region,
                             GError **error) {
  int count = (int)workbench->document->written->len;
  *region = 0;
  return count ? field_in_range(request, "region", 0, count - 1, region, error)
               : fail(error, ERROR_INPUT, "this file has no loops that can be modelled");
}

const Plan *requested_plan(const Workbench *workbench, const json_t *request, GError **error) {
  int region;
  return requested_region(workbench, request, &region, error)
             ? history_plan(workbench->history, workbench->history->current, region)
             : NULL;
}

/* The current one if the request names none. */
static Station *requested_station(const Workbench *workbench, const json_t *request,
                                  GError **error) {
  const History *history = workbench->history;
  Station *station = json_object_get(request, "station")
                         ? history_find(history, field_number(request, "station", -1))
                         : history->current;
  if (!station)
    fail(error, ERROR_USAGE, "there is no such station");
  return station;
}

static json_t *call_session(Workbench *workbench, const json_t *request G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED) {
  json_t *tactics = json_array(), *steps = json_array();
  for (const NamedTactic *tactic = named_tactics; tactic->name; tactic++)
    json_array_append_new(tactics, json_pack("{ss ss ss}", "name", tactic->name, "arguments",
                                             tactic->options, "purpose", tactic->purpose));
  for (const StepKind *kind = step_kinds; kind->name; kind++)
    json_array_append_new(steps, json_pack("{ss ss ss}", "name", kind->name, "arguments",
                                           kind->arguments, "purpose", kind->purpose));
  bool has_own_file = workbench->job.file && !workbench->example_path;
  return json_pack("{si so? so so so}", "revision", workbench->revision, "document",
                   workbench->document ? document_json(workbench->document) : NULL, "examples",
                   has_own_file ? json_array() : workbench_examples(), "tactics", tactics, "steps",
                   steps);
}

static json_t *call_open(Workbench *workbench, const json_t *request, GError **error) {
  return workbench_open_example(workbench, field_text(request, "example", ""), error)
             ? json_object()
             : NULL;
}

static json_t *call_verdicts(Workbench *workbench, const json_t *request G_GNUC_UNUSED,
                             GError **error) {
  g_autoptr(Explanation) explanation =
      explanation_new(workbench->document->source, workbench->job.options.functions, error);
  return explanation ? explanation_json(explanation) : NULL;
}

static json_t *current_scene(const Workbench *workbench, int region, const json_t *sizes) {
  const Station *station = workbench->history->current;
  g_autofree char *key = g_strdup_printf("%d", region);
  const json_t *costs = json_object_get(json_object_get(station->measured, "costs"), key);
  budget_start(workbench->document->ctx, PICTURE_BUDGET);
  json_t *scene = scene_json(history_plan(workbench->history, station, region), costs, sizes);
  json_object_set_new(scene, "is_complete", json_boolean(budget_end(workbench->document->ctx)));
  json_object_set_new(scene, "previous",
                      station_changes(station, region)
                          ? outline_json(history_plan(workbench->history, station->parent, region))
                          : json_null());
  const Station *unshaped = station;
  for (; station->parent; station = station->parent)
    unshaped = station_changes(station, region) ? station->parent : unshaped;
  json_object_set_new(scene, "unshaped_station", json_integer(unshaped->id));
  return scene;
}

/* Where the user last was; or else the first of the deepest, which is likely to take the time. */
static int likeliest_region(const Workbench *workbench) {
  int region = 0, deepest = 0;
  for_each (Plan, plan, workbench->document->written)
    for_each (Piece, piece, plan->pieces) {
      region = piece->depth > deepest ? (int)plan_index : region;
      deepest = MAX(deepest, piece->depth);
    }
  int last = workbench->history->current->region;
  return last == ALL_REGIONS ? region : last;
}

static json_t *call_state(Workbench *workbench, const json_t *request,
                          GError **error G_GNUC_UNUSED) {
  workbench_refresh(workbench);
  int count = (int)workbench->document->written->len;
  long wanted = field_number(request, "region", -1);
  int region = wanted >= 0 && wanted < count ? (int)wanted : likeliest_region(workbench);
  json_t *outlines = json_array(), *notes = workbench->notes;
  for (int each = 0; each < count; each++)
    json_array_append_new(outlines, outline_json(history_plan(workbench->history,
                                                              workbench->history->current, each)));
  workbench->notes = json_array();
  return json_pack("{si si sb so so so? so}", "revision", workbench->revision, "region", region,
                   "has_default_line", workbench->history->has_default_line, "history",
                   history_json(workbench->history, true), "outlines", outlines, "scene",
                   count ? current_scene(workbench, region, json_object_get(request, "sizes"))
                         : NULL,
                   "notes", notes);
}

static bool is_disposable(const History *history, const Station *station) {
  for_each (Station, other, history->stations)
    if (other->parent == station)
      return false;
  return !station->measured;
}

/* With "amends", the step takes the current station's place, unless that has been built upon. */
static json_t *call_step(Workbench *workbench, const json_t *request, GError **error) {
  History *history = workbench->history;
  const char *command = field_text(request, "command", NULL);
  int region;
  if (!command && !fail(error, ERROR_USAGE, "`command` must be text"))
    return NULL;
  Station *parent = requested_station(workbench, request, error), *earlier = history->current;
  if (!parent || !requested_region(workbench, request, &region, error))
    return NULL;
  json_t *refusal = NULL;
  Station *station = history_take(history, parent, region, command, &refusal);
  if (!station)
    return json_pack("{so}", "refusal", refusal);
  history->current = station;
  if (json_is_true(json_object_get(request, "amends")) && earlier != station &&
      is_disposable(history, earlier))
    history_prune(history, earlier);
  workbench_save(workbench);
  return json_pack("{si}", "station", station->id);
}

static json_t *call_go(Workbench *workbench, const json_t *request, GError **error) {
  Station *station = requested_station(workbench, request, error);
  if (!station)
    return NULL;
  workbench->history->current = station;
  workbench_save(workbench);
  return json_object();
}

static json_t *call_prune(Workbench *workbench, const json_t *request, GError **error) {
  Station *station = requested_station(workbench, request, error);
  if (!station)
    return NULL;
  history_prune(workbench->history, station);
  workbench_save(workbench);
  return json_object();
}

static json_t *call_default(Workbench *workbench, const json_t *request G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED) {
  history_add_default_line(workbench->history);
  workbench_save(workbench);
  return json_object();
}

/* Whether each of the "commands" would be accepted now. */
static json_t *call_legal(Workbench *workbench, const json_t *request, GError **error) {
  const json_t *commands = json_object_get(request, "commands"), *command;
  if ((!json_is_array(commands) || json_array_size(commands) > MAX_QUESTIONS) &&
      !fail(error, ERROR_USAGE, "`commands` must be a list of at most %d", MAX_QUESTIONS))
    return NULL;
  const Plan *plan = requested_plan(workbench, request, error);
  if (!plan)
    return NULL;
  json_t *answers = json_array();
  size_t index;
  json_array_foreach(commands, index, command) {
    g_autoptr(Plan) result =
        json_is_string(command) ? command_preview(plan, json_string_value(command), NULL) : NULL;
    json_array_append_new(answers, json_boolean(result));
  }
  return json_pack("{so}", "legal", answers);
}

/* In base 64, since the bytes need not be UTF-8. */
static json_t *file_json(GString *taken) {
  g_autoptr(GString) text = taken;
  return text ? json_pack("{so}", "base64",
                          json_from_owned_text(g_base64_encode((guchar *)text->str, text->len)))
              : NULL;
}

static json_t *call_code(Workbench *workbench, const json_t *request G_GNUC_UNUSED,
                         GError **error) {
  return file_json(history_code(workbench->history, workbench->history->current, error));
}

static json_t *call_script(Workbench *workbench, const json_t *request G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED) {
  return file_json(history_script(workbench->history, workbench->history->current,
                                  workbench->job.options.reassociate));
}

static json_t *call_quit(Workbench *workbench, const json_t *request G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED) {
  workbench->has_quit = true;
  return json_object();
}

static Call *call_find(const char *name) {
  static const struct {
    const char *name;
    Call *call;
  } calls[] = {{"session", call_session}, {"open", call_open},       {"verdicts", call_verdicts},
               {"state", call_state},     {"step", call_step},       {"go", call_go},
               {"prune", call_prune},     {"default", call_default}, {"legal", call_legal},
               {"code", call_code},       {"script", call_script},   {"chords", call_chords},
               {"tiles", call_tiles},     {"space", call_space},     {"sweep", call_sweep},
               {"run", call_run},         {"trace", call_trace},     {"task", call_task},
               {"cancel", call_cancel},   {"quit", call_quit}};
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++)
    if (g_str_equal(calls[i].name, name))
      return calls[i].call;
  return NULL;
}

json_t *workbench_answer(Workbench *workbench, const char *name, const GString *body,
                         GError **error) {
  g_autoptr(json_t) request = json_loadb(body->str, body->len, 0, NULL);
  Call *call = call_find(name);
  bool needs_document = call != call_session && call != call_open && call != call_quit;
  const char *problem = !call                                    ? "there is no such call"
                        : !json_is_object(request)               ? "the body must be a JSON object"
                        : needs_document && !workbench->document ? "open an example first"
                                                                 : NULL;
  if (!problem)
    return call(workbench, request, error);
  fail(error, ERROR_USAGE, "%s", problem);
  return NULL;
}
