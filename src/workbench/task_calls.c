/* The calls that run the user's program. One task runs at a time, and the page asks how it goes. */
#include "support/files.h"
#include "support/words.h"
#include "trace/store.h"
#include "workbench/attribution.h"
#include "workbench/space.h"
#include "workbench/trial.h"
#include "workbench/workbench.h"

#define TRACE_FILE "saved.trace"

static Task *next_task(const Workbench *workbench, GError **error) {
  if (workbench->task)
    fail(error, ERROR_INPUT, "the program is running already; wait for it, or cancel it");
  else if (!source_is_current(workbench->document->source))
    fail(error, ERROR_INPUT, "the source has changed; reload the page");
  else
    return task_new(error);
  return NULL;
}

static json_t *start(Workbench *workbench, Task *taken, TaskKind kind, const GPtrArray *options,
                     GError **error) {
  g_autoptr(Task) task = taken;
  if (!task_start(task, &workbench->job, kind == TASK_RUN ? "view" : "trace", words_view(options),
                  error))
    return NULL;
  workbench->task = g_steal_pointer(&task);
  workbench->task_kind = kind;
  workbench->task_station = workbench->history->current->id;
  return json_object();
}

static bool leave_file(const Task *task, const char *name, GString *taken, GError **error) {
  g_autoptr(GString) text = taken;
  g_autofree char *path = scratch_path(task->scratch, name);
  return text && file_write(path, text, error);
}

json_t *call_run(Workbench *workbench, const json_t *request G_GNUC_UNUSED, GError **error) {
  const History *history = workbench->history;
  const Job *job = &workbench->job;
  g_autoptr(Task) task = next_task(workbench, error);
  if (!task ||
      !leave_file(task, TRIAL_CODE, history_code(history, history->current, error), error) ||
      !leave_file(task, TRIAL_ATTRIBUTED_CODE, attributed_code(history, history->current), error))
    return NULL;
  g_autoptr(GPtrArray) options = words_new();
  WORDS_ADD(options, "--trial", task->scratch->folder,
            job->options.reassociate ? "--reassociate" : NULL);
  if (job->ignored)
    g_ptr_array_add(options, g_strconcat("--ignore=", job->ignored, NULL));
  for (char **function = job->options.functions; function && *function; function++)
    WORDS_ADD(options, "--function", *function);
  return start(workbench, g_steal_pointer(&task), TASK_RUN, options, error);
}

/* Traces the nest on a "line", within a "window"; or at each size of a "sweep". */
json_t *call_trace(Workbench *workbench, const json_t *request, GError **error) {
  int line = 0;
  const char *sweep = field_text(request, "sweep", NULL),
             *window = field_text(request, "window", "");
  /* The name becomes a compiler's -D option. */
  if (sweep && !g_regex_match_simple("^\\w+=[\\d.,]+\\z", sweep, 0, 0) &&
      !fail(error, ERROR_INPUT, "sizes are given as N=4..8 or N=4,8,16"))
    return NULL;
  g_autoptr(Task) task = field_in_range(request, "line", 1, G_MAXINT, &line, error)
                             ? next_task(workbench, error)
                             : NULL;
  if (!task)
    return NULL;
  g_autoptr(GPtrArray) options = words_new();
  g_ptr_array_add(options, g_strdup_printf("--loop=%d", line));
  WORDS_ADD(options, "--stop", "--json");
  if (sweep) {
    WORDS_ADD(options, "--sweep", sweep);
  } else {
    g_ptr_array_add(options, *window ? g_strconcat("--window=", window, NULL)
                                     : g_strdup_printf("--window=1..%d", MAX_DRAWN_ITERATIONS));
    words_add(options, "--output");
    g_ptr_array_add(options, scratch_path(task->scratch, TRACE_FILE));
  }
  return start(workbench, g_steal_pointer(&task), sweep ? TASK_SWEEP : TASK_TRACE, options, error);
}

static void keep_trace(Workbench *workbench, json_t *status) {
  g_autofree char *path = scratch_path(workbench->task->scratch, TRACE_FILE);
  g_autoptr(GError) error = NULL;
  g_autoptr(Trace) trace = trace_load(path, &error);
  if (trace && trace->count > MAX_DRAWN_ITERATIONS)
    fail(&error, ERROR_INPUT, "at most %d iterations can be drawn, and the window holds %u",
         MAX_DRAWN_ITERATIONS, trace->count);
  if (error) {
    json_object_set_new(status, "error", json_from_text(error->message));
    return;
  }
  trace_free(workbench->recorded);
  workbench->recorded = g_steal_pointer(&trace);
}

/* Times count as soon as they are known, even if the profile is cancelled. */
static void keep_measurements(Workbench *workbench, json_t *result) {
  Station *station = history_find(workbench->history, workbench->task_station);
  if (!station || !json_object_get(result, "current") || json_equal(result, station->measured))
    return;
  json_decref(station->measured);
  station->measured = json_incref(result);
  workbench_save(workbench);
}

static void end_task(Workbench *workbench, json_t *status) {
  g_clear_pointer(&workbench->task, task_free);
  json_decref(workbench->last_status);
  workbench->last_status = json_incref(status);
}

json_t *call_task(Workbench *workbench, const json_t *request G_GNUC_UNUSED,
                  GError **error G_GNUC_UNUSED) {
  if (!workbench->task)
    return workbench->last_status ? json_incref(workbench->last_status)
                                  : json_pack("{sb}", "running", false);
  json_t *status = task_status(workbench->task);
  json_object_set_new(status, "kind",
                      json_string((const char *[]){"run", "trace", "sweep"}[workbench->task_kind]));
  if (workbench->task_kind == TASK_RUN)
    keep_measurements(workbench, json_object_get(status, "result"));
  if (json_is_true(json_object_get(status, "running")))
    return status;
  if (workbench->task_kind == TASK_TRACE && json_is_null(json_object_get(status, "error")))
    keep_trace(workbench, status);
  end_task(workbench, status);
  return status;
}

json_t *call_cancel(Workbench *workbench, const json_t *request, GError **error) {
  json_t *status = call_task(workbench, request, error);
  if (workbench->task) {
    json_object_update_new(status, json_pack("{sb sb}", "running", false, "cancelled", true));
    end_task(workbench, status);
  }
  return status;
}
