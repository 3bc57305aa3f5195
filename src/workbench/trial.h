/* The task behind the Run button. It prints its progress and its findings as JSON objects. */
#pragma once

#include "workbench/job.h"

/* The files that the server leaves in the task's folder. */
#define TRIAL_SCRIPT "station.lws"
#define TRIAL_CODE "current.c"
#define TRIAL_ATTRIBUTED_CODE "attributed.c"

/* Times the original, the default and the current program, compares them, and profiles the last.
   `function`, which may be NULL, is what is called if there is no main. */
bool trial_run(const Job *job, const char *folder, char *function, GError **error);
