/* The table of calls, and what is done before each. */
#include "workbench/workbench.h"

#include "workbench/effort.h"
#include "workbench/examples.h"

/* How long a call may keep the others waiting, unless one step takes longer. */
enum { TURN_MILLISECONDS = 25 };

Workbench *workbench_new(const Job *job, GError **error) {
  g_autoptr(Workbench) workbench = g_new(Workbench, 1);
  *workbench = (Workbench){
      .job = *job,
      .desks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)desk_free)};
  if (job->profile && !(workbench->project = project_open(job->profile, error)))
    return NULL;
  Desk *desk = job->file ? desk_open(job, job->file, error) : NULL;
  if (desk)
    g_hash_table_insert(workbench->desks, g_strdup(""), desk);
  return desk || !job->file ? g_steal_pointer(&workbench) : NULL;
}

void workbench_free(Workbench *workbench) {
  runner_clear(&workbench->runner);
  g_hash_table_unref(workbench->desks);
  g_clear_pointer(&workbench->project, project_free);
  g_free(workbench);
}

json_t *stale_json(void) { return json_pack("{sb}", "is_stale", true); }

json_t *pending_json(const Station *unfinished) {
  return json_pack("{so}", "pending", json_from_text(unfinished->wording.command));
}

bool requested_region(const Request *request, int *region, GError **error) {
  int count = (int)request->desk->document->written->len;
  *region = 0;
  return count ? field_in_range(request->fields, "region", 0, count - 1, region, error)
               : fail(error, ERROR_INPUT, "this file has no loops that can be modelled");
}

const Plan *requested_plan(const Request *request, GError **error) {
  int region;
  return requested_region(request, &region, error)
             ? history_plan(request->history, request->station, region)
             : NULL;
}

/* Ends the server, unless a history that should be on disk is not and the page does not insist. */
static json_t *call_quit(const Request *request, GError **error G_GNUC_UNUSED) {
  json_t *problem = json_null();
  GHashTableIter desks;
  g_hash_table_iter_init(&desks, request->workbench->desks);
  for (void *each; json_is_null(problem) && g_hash_table_iter_next(&desks, NULL, &each);) {
    Desk *desk = each;
    if (desk->save_problem)
      desk_save(desk);
    problem = desk_save_problem(desk);
  }
  request->workbench->has_quit = !json_is_false(json_object_get(problem, "is_unwanted")) ||
                                 !json_is_true(json_object_get(request->fields, "if_saved"));
  return json_pack("{sb so}", "has_quit", request->workbench->has_quit, "save_problem", problem);
}

/* Each includes those before it. */
typedef enum {
  NEEDS_NOTHING,
  NEEDS_DESK,
  NEEDS_STATION, /* a live one, in the text that the page shows */
  NEEDS_PLANS,
} Need;

typedef struct {
  const char *name;
  Call *call;
  Need need;
} Entry;

static const Entry *entry_find(const char *name) {
  static const Entry entries[] = {{"session", call_session, NEEDS_NOTHING},
                                  {"quit", call_quit, NEEDS_NOTHING},
                                  {"profile", call_profile, NEEDS_NOTHING},
                                  {"loop_source", call_loop_source, NEEDS_NOTHING},
                                  {"ceilings", call_ceilings, NEEDS_NOTHING},
                                  {"state", call_state, NEEDS_DESK},
                                  {"settle", call_settle, NEEDS_DESK},
                                  {"task", call_task, NEEDS_DESK},
                                  {"cancel", call_cancel, NEEDS_DESK},
                                  {"withdraw", call_withdraw, NEEDS_DESK},
                                  {"restore", call_restore, NEEDS_DESK},
                                  {"verdicts", call_verdicts, NEEDS_STATION},
                                  {"go", call_go, NEEDS_STATION},
                                  {"delete", call_delete, NEEDS_STATION},
                                  {"trace", call_trace, NEEDS_STATION},
                                  {"step", call_step, NEEDS_PLANS},
                                  {"legal", call_legal, NEEDS_PLANS},
                                  {"code", call_code, NEEDS_PLANS},
                                  {"script", call_script, NEEDS_PLANS},
                                  {"chords", call_chords, NEEDS_PLANS},
                                  {"tiles", call_tiles, NEEDS_PLANS},
                                  {"space", call_space, NEEDS_PLANS},
                                  {"sweep", call_sweep, NEEDS_PLANS},
                                  {"matrix", call_matrix, NEEDS_PLANS},
                                  {"run", call_run, NEEDS_PLANS}};
  for (gsize i = 0; i < G_N_ELEMENTS(entries); i++)
    if (g_str_equal(entries[i].name, name))
      return &entries[i];
  return NULL;
}

static bool open_example(Workbench *workbench, const char *name, GError **error) {
  if (workbench->job.file)
    return fail(error, ERROR_USAGE, "this workbench is for one file");
  Job job = workbench->job;
  g_autofree char *path = NULL;
  bool is_there = workbench->project ? project_prepare_job(workbench->project, name, &job, error)
                                     : (job.file = path = example_unpack(name, error)) != NULL;
  Desk *desk = is_there ? desk_open(&job, job.file, error) : NULL;
  return desk && g_hash_table_insert(workbench->desks, g_strdup(name), desk);
}

static bool find_place(Request *request, Need need, GError **error) {
  const char *example = field_text(request->fields, "example", "");
  GHashTable *desks = request->workbench->desks;
  if (*example && !g_hash_table_contains(desks, example) &&
      !open_example(request->workbench, example, error))
    return false;
  if (!(request->desk = g_hash_table_lookup(desks, example)))
    return need == NEEDS_NOTHING || fail(error, ERROR_USAGE, "name an example");
  History *history = request->history = request->desk->history;
  history_load(history, &request->desk->file, NULL); /* the next save reports a failure */
  request->station = json_object_get(request->fields, "station")
                         ? history_find(history, field_number(request->fields, "station", -1))
                         : station_nearest_live(history->current);
  return request->station || need < NEEDS_STATION ||
         fail(error, ERROR_USAGE, "there is no such station");
}

static json_t *answer(const Entry *entry, Request *request, GError **error) {
  if (!find_place(request, entry->need, error))
    return NULL;
  if (entry->need >= NEEDS_STATION &&
      (!station_is_live(request->station) ||
       field_number(request->fields, "revision", request->desk->revision) !=
           request->desk->revision))
    return stale_json();
  request->deadline = g_get_monotonic_time() + TURN_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
  const Station *unfinished =
      entry->need == NEEDS_PLANS
          ? station_advance(request->history, request->station, request->deadline)
          : NULL;
  return unfinished ? pending_json(unfinished) : entry->call(request, error);
}

json_t *workbench_answer(Workbench *workbench, const char *name, const GString *body,
                         GError **error) {
  g_autoptr(json_t) fields = json_loadb(body->str, body->len, 0, NULL);
  const Entry *entry = entry_find(name);
  if (entry && json_is_object(fields))
    return answer(entry, &(Request){.workbench = workbench, .fields = fields}, error);
  fail(error, ERROR_USAGE, entry ? "the body must be a JSON object" : "there is no such call");
  return NULL;
}
