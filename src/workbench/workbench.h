/* All that the server holds, and the calls that the page makes on it. */
#pragma once

#include "workbench/history.h"
#include "workbench/task.h"

typedef enum { TASK_RUN, TASK_TRACE, TASK_SWEEP } TaskKind;

typedef struct {
  Job job;
  char *example_path, *history_path;
  Document *document; /* NULL until an example is chosen */
  History *history;
  int revision;  /* counts the documents that have been read */
  json_t *notes; /* for the user; the next `state` takes them */
  Task *task;
  TaskKind task_kind;
  int task_station;
  json_t *last_status; /* of the task, once it has ended */
  Trace *recorded;
  bool has_quit;
} Workbench;

Workbench *workbench_new(const Job *job, GError **error);
void workbench_free(Workbench *workbench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbench, workbench_free)

/* Each with its "name" and "purpose". */
json_t *workbench_examples(void);
bool workbench_open_example(Workbench *workbench, const char *name, GError **error);

/* Reads the source again if it has changed, and replays the history. */
void workbench_refresh(Workbench *workbench);
void workbench_save(Workbench *workbench);

/* A file of the page or an example, such as "page/index.html"; or NULL. */
GBytes *workbench_resource(const char *path);

/* Makes one call of the API; `body` is a JSON object. Fails with ERROR_USAGE for a malformed
   request, and with ERROR_INPUT for one that has no answer; a refused step is an answer. */
json_t *workbench_answer(Workbench *workbench, const char *name, const GString *body,
                         GError **error);

typedef json_t *Call(Workbench *workbench, const json_t *request, GError **error);

/* The current Plan of the request's "region". */
const Plan *requested_plan(const Workbench *workbench, const json_t *request, GError **error);

/* picture_calls.c */
Call call_chords, call_tiles, call_space, call_sweep;

/* task_calls.c */
Call call_run, call_trace, call_task, call_cancel;
