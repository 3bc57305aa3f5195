/* Work that builds and runs the user's program. It is another run of `loopwright`, so that it can
   be cancelled, and no crash or time-out reaches the server. */
#pragma once

#include "support/cleanup.h"
#include "trace/report.h"
#include "workbench/job.h"

typedef struct {
  Scratch *scratch; /* for its inputs and results */
  GSubprocess *child;
  gint64 start;
} Task;

Task *task_new(GError **error);

/* Adds "NAME=VALUE", unless the value is NULL. */
void task_add_option(GPtrArray *words, const char *name, const char *value);

/* Runs `loopwright COMMAND FILE OPTIONS...` with the job's compiler, arguments and flags. */
bool task_start(Task *task, const Job *job, const char *command, char *const *options,
                GError **error);

/* Ends the work if it is still going on. */
void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* {"running", "seconds", "progress": its last message, "error": why it failed or null,
   "result": the JSON objects that it has printed so far, merged} */
json_t *task_status(const Task *task);
