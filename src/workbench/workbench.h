/* All that the server holds, and the calls that the page makes on it. A page's place is in each of
   its requests, so several can be open at once. */
#pragma once

#include "workbench/desk.h"
#include "workbench/project.h"
#include "workbench/runner.h"

typedef struct {
  Job job;
  GHashTable
      *desks;       /* by the example's name or the unit's index, or by "" for the job's own file */
  Project *project; /* or NULL */
  Runner runner;
  bool has_quit;
} Workbench;

Workbench *workbench_new(const Job *job, GError **error);
void workbench_free(Workbench *workbench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbench, workbench_free)

/* Makes one call of the API. `body` is a JSON object, which may name an "example", the "revision"
   of the text that the page shows, and a "station" other than the one last visited. Fails with
   ERROR_USAGE for a malformed request, and with ERROR_INPUT for one that has no answer; a refused
   step is an answer. Any call may also answer
     {"pending": COMMAND}: it needs more time for that station; repeat it.
     {"is_stale": true}: the text has changed, or the station is deleted; ask for the `state`. */
json_t *workbench_answer(Workbench *workbench, const char *name, const GString *body,
                         GError **error);

typedef struct {
  Workbench *workbench;
  const json_t *fields;
  gint64 deadline; /* for work that can be continued */
  Desk *desk;
  History *history;
  Station *station;
} Request;

typedef json_t *Call(const Request *request, GError **error);

json_t *stale_json(void);
json_t *pending_json(const Station *unfinished);
bool requested_region(const Request *request, int *region, GError **error);

/* The Plan of its "region" at its station. */
const Plan *requested_plan(const Request *request, GError **error);

/* state_calls.c. The station must have been applied; `region` is any if there is none. */
json_t *state_json(const Desk *desk, Station *station, int region, const json_t *sizes);
Call call_session, call_state, call_verdicts, call_code, call_script;

/* history_calls.c */
Call call_step, call_withdraw, call_go, call_delete, call_restore, call_settle, call_legal;

/* picture_calls.c */
Call call_chords, call_tiles, call_space, call_sweep, call_matrix;

/* task_calls.c */
Call call_run, call_trace, call_task, call_cancel;

/* project_calls.c */
Call call_profile, call_loop_source, call_ceilings;
