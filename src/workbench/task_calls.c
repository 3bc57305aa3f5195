/* The calls that run the user's program. One task runs at a time, and the page asks how it goes. */
#include "support/files.h"
#include "workbench/attribution.h"
#include "workbench/export.h"
#include "workbench/trial.h"
#include "workbench/workbench.h"

static Task *next_task(const Request *request, GError **error) {
  Runner *runner = &request->workbench->runner;
  runner_poll(runner);
  if (runner->task)
    fail(error, ERROR_INPUT, "%s is running already; wait for it, or cancel it",
         runner->desk == request->desk ? "the program" : runner->desk->path);
  else if (request->desk->job.cannot_run)
    fail(error, ERROR_INPUT, "%s", request->desk->job.cannot_run);
  else if (request->desk->source_problem)
    fail(error, ERROR_INPUT, "The source cannot be read.\n%s", request->desk->source_problem);
  else
    return task_new(error);
  return NULL;
}

/* A task works on the text on disk, so that must be the one that the page shows. */
static bool finds_new_text(const Request *request) {
  int revision = request->desk->revision;
  desk_refresh(request->desk);
  return revision != request->desk->revision;
}

static json_t *start(const Request *request, Task *taken, TaskKind kind, const GPtrArray *options,
                     GError **error) {
  g_autoptr(Task) task = taken;
  Runner *runner = &request->workbench->runner;
  if (!task_start(task, &request->desk->job, kind == TASK_RUN ? "view" : "trace",
                  words_view(options), error))
    return NULL;
  runner_follow(runner, g_steal_pointer(&task), kind, request->desk, request->station);
  return json_incref(runner->status);
}

static bool leave_file(const Task *task, const char *name, GString *taken, GError **error) {
  g_autoptr(GString) text = taken;
  g_autofree char *path = scratch_path(task->scratch, name);
  return text && file_write(path, text, error);
}

/* Without a main, or with "parameters", the "function", or else that of the "region", is called by
 * itself. */
static GPtrArray *run_options(const Request *request, const Task *task) {
  const Job *job = &request->desk->job;
  GPtrArray *options = words_new();
  WORDS_ADD(options, "--trial", task->scratch->folder,
            job->options.reassociate ? "--reassociate" : NULL);
  g_ptr_array_add(options, g_strdup_printf("--threads=%d", job->run.threads));
  if (job->run.style == BUILD_AS_GIVEN)
    words_add(options, "--trial-of-project");
  task_add_option(options, "--trial-host", job->run.host);
  task_add_option(options, "--ignore", job->ignored_text);
  for (char **function = job->options.functions; function && *function; function++)
    task_add_option(options, "--function", *function);
  int region;
  const char *called = field_text(request->fields, "function", NULL);
  if (!called && requested_region(request, &region, NULL))
    called = document_function_of(request->desk->document, region);
  task_add_option(options, "--trial-function", called);
  const char *typed = field_text(request->fields, "parameters", NULL);
  g_auto(GStrv) parameters =
      typed ? g_strsplit_set(typed, " ,", 0) : g_strdupv(job->run.parameters);
  for (char **parameter = parameters; parameter && *parameter; parameter++)
    task_add_option(options, "--param", **parameter ? *parameter : NULL);
  return options;
}

json_t *call_run(const Request *request, GError **error) {
  if (finds_new_text(request))
    return stale_json();
  const History *history = request->history;
  g_autoptr(Task) task = next_task(request, error);
  if (!task || !leave_file(task, TRIAL_SCRIPT, station_script(history, request->station), error) ||
      !leave_file(task, TRIAL_CODE, station_code(history, request->station, NULL, error), error) ||
      !leave_file(task, TRIAL_ATTRIBUTED_CODE, attributed_code(history, request->station), error))
    return NULL;
  g_autoptr(GPtrArray) options = run_options(request, task);
  return start(request, g_steal_pointer(&task), TASK_RUN, options, error);
}

/* Traces the nest on a "line", within a "window"; or at each size of a "sweep". */
json_t *call_trace(const Request *request, GError **error) {
  int line = 0;
  const char *sweep = field_text(request->fields, "sweep", NULL);
  g_autofree char *window = g_strstrip(g_strdup(field_text(request->fields, "window", "")));
  /* The name becomes a compiler's -D option. */
  if (sweep && !g_regex_match_simple("^\\w+=[\\d.,]+\\z", sweep, 0, 0) &&
      !fail(error, ERROR_INPUT, "sizes are given as N=4..8 or N=4,8,16"))
    return NULL;
  if (finds_new_text(request))
    return stale_json();
  g_autoptr(Task) task = field_in_range(request->fields, "line", 1, G_MAXINT, &line, error)
                             ? next_task(request, error)
                             : NULL;
  if (!task)
    return NULL;
  g_autoptr(GPtrArray) options = words_new();
  g_ptr_array_add(options, g_strdup_printf("--loop=%d", line));
  WORDS_ADD(options, "--stop", "--json");
  if (sweep) {
    WORDS_ADD(options, "--sweep", sweep);
  } else {
    bool is_whole = !*window || g_ascii_strcasecmp(window, "all") == 0;
    task_add_option(options, "--window", is_whole ? WHOLE_WINDOW : window);
    words_add(options, "--output");
    g_ptr_array_add(options, scratch_path(task->scratch, TRACE_FILE));
  }
  return start(request, g_steal_pointer(&task), sweep ? TASK_SWEEP : TASK_TRACE, options, error);
}

/* The last task on this file. Its ending "is_reported" once a page has named it as "reported". */
json_t *call_task(const Request *request, GError **error G_GNUC_UNUSED) {
  Runner *runner = &request->workbench->runner;
  runner_poll(runner);
  if (runner->desk != request->desk)
    return json_pack("{sb}", "running", false);
  if (!runner->task && field_number(request->fields, "reported", 0) == runner->id)
    json_object_set_new(runner->status, "is_reported", json_true());
  return json_incref(runner->status);
}

json_t *call_cancel(const Request *request, GError **error) {
  if (request->workbench->runner.desk == request->desk)
    runner_cancel(&request->workbench->runner);
  return call_task(request, error);
}
