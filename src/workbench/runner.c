/* Follows a task, and keeps what it finds. */
#include "workbench/runner.h"

#include "trace/store.h"
#include "workbench/measurement.h"
#include "workbench/space.h"

#include <math.h>

G_STATIC_ASSERT(MAX_DRAWN_ITERATIONS == 20000); /* see WHOLE_WINDOW */

void runner_clear(Runner *runner) {
  g_clear_pointer(&runner->task, task_free);
  json_decref(runner->basis);
  json_decref(runner->status);
  for (int i = 0; i < KEPT_TRACES; i++)
    trace_free(runner->traces[i].trace);
}

void runner_follow(Runner *runner, Task *task, TaskKind kind, Desk *desk, const Station *station) {
  runner->task = task;
  runner->id++;
  runner->kind = kind;
  runner->desk = desk;
  runner->revision = desk->revision;
  runner->station = station->id;
  runner->edition = station->edition;
  g_clear_pointer(&runner->basis, json_decref);
  runner->basis = kind == TASK_RUN ? basis_now(desk->document) : NULL;
  runner_poll(runner);
}

const Trace *runner_trace(const Runner *runner, long id) {
  for (int i = 0; i < KEPT_TRACES; i++)
    if (runner->traces[i].id == id)
      return runner->traces[i].trace;
  return NULL;
}

/* A window of a few values for each counter, from its first. */
static char *small_window(const Trace *trace) {
  enum { FEW_ITERATIONS = 1000, MOST_VALUES = 30 };
  GString *window = g_string_new(NULL);
  int depth = 1;
  for (guint i = 0; i < trace->loops->len; i++)
    depth = MAX(depth, trace_loop(trace, i)->depth + 1);
  gint64 values = (gint64)CLAMP(round(pow(FEW_ITERATIONS, 1.0 / depth)), 2, MOST_VALUES);
  for (guint i = 0; i < trace->loops->len; i++) {
    const TraceLoop *loop = trace_loop(trace, i);
    g_autofree char *name = g_strdup_printf(",%s=", loop->name);
    gint64 first = trace_origin(trace, 0)[loop->axis], last = first + values - 1;
    if (!strstr(window->str, name))
      g_string_append_printf(window, "%s%" G_GINT64_FORMAT "..%" G_GINT64_FORMAT, name,
                             loop->direction > 0 ? first : -last,
                             loop->direction > 0 ? last : -first);
  }
  return g_string_free(g_string_erase(window, 0, 1), FALSE);
}

static void keep_trace(Runner *runner) {
  g_autofree char *path = scratch_path(runner->task->scratch, TRACE_FILE);
  g_autoptr(GError) error = NULL;
  g_autoptr(Trace) trace = trace_load(path, &error);
  if (trace && trace->count > MAX_DRAWN_ITERATIONS) {
    fail(
        &error, ERROR_INPUT,
        "There are more than %d iterations, which is too many to draw. Give a window, or a smaller "
        "size after -- on the command line.",
        MAX_DRAWN_ITERATIONS);
    json_object_set_new(runner->status, "window", json_from_owned_text(small_window(trace)));
  }
  if (error) {
    json_object_set_new(runner->status, "error", json_from_text(error->message));
    return;
  }
  if (g_strcmp0(field_text(trace->about, "window", NULL), WHOLE_WINDOW) == 0)
    json_object_del(trace->about, "window");
  int oldest = 0;
  for (int i = 1; i < KEPT_TRACES; i++)
    oldest = runner->traces[i].id < runner->traces[oldest].id ? i : oldest;
  trace_free(runner->traces[oldest].trace);
  runner->traces[oldest].id = runner->id;
  runner->traces[oldest].trace = g_steal_pointer(&trace);
}

/* Times count as soon as they are known, and a failure takes the place of those before it. */
static void keep_findings(const Runner *runner) {
  Station *station = history_find(runner->desk->history, runner->station);
  json_t *findings = json_object_get(runner->status, "result");
  json_t *error = json_object_get(runner->status, "error");
  if (json_is_string(error))
    json_object_set(findings, "error", error);
  if (!station || station->edition != runner->edition ||
      !(json_object_get(findings, "current") || json_is_string(error)) ||
      (json_equal(findings, json_object_get(station->measured, "findings")) &&
       json_equal(runner->basis, json_object_get(station->measured, "basis"))))
    return;
  json_decref(station->measured);
  station->measured = measurement_new(findings, runner->basis);
  desk_save(runner->desk);
}

static void stop(Runner *runner, const char *field, json_t *taken) {
  json_object_update_new(runner->status, json_pack("{sb so}", "running", false, field, taken));
  g_clear_pointer(&runner->task, task_free);
}

void runner_poll(Runner *runner) {
  if (!runner->task)
    return;
  json_decref(runner->status);
  runner->status = task_status(runner->task);
  json_object_update_new(runner->status,
                         json_pack("{si ss si}", "id", runner->id, "kind",
                                   (const char *[]){"run", "trace", "sweep"}[runner->kind],
                                   "station", runner->station));
  /* The task reads the source at several times. */
  if (runner->revision != runner->desk->revision ||
      !source_is_current(runner->desk->document->source)) {
    json_object_del(runner->status, "result");
    stop(runner, "error", json_string("The source has changed since it began."));
    return;
  }
  if (runner->kind == TASK_RUN)
    keep_findings(runner);
  if (json_is_true(json_object_get(runner->status, "running")))
    return;
  if (runner->kind == TASK_TRACE && json_is_null(json_object_get(runner->status, "error")))
    keep_trace(runner);
  g_clear_pointer(&runner->task, task_free);
}

void runner_cancel(Runner *runner) {
  runner_poll(runner);
  if (runner->task)
    stop(runner, "cancelled", json_true());
}
