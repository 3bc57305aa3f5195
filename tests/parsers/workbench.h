/* For the workbench's targets: one file, read once, with a new history for each input. */
#pragma once

#include "workbench/workbench.h"

static inline Workbench *fresh_workbench(void) {
  static char *functions[] = {"product", "sweep", "pair", "staged", NULL};
  static Workbench *workbench;
  if (!workbench)
    workbench = workbench_new(
        &(Job){.file = "examples/steps.c", .options.functions = functions, .history = "/dev/null"},
        NULL);
  g_assert(workbench);
  history_free(workbench->history);
  workbench->history = history_new(workbench->document);
  json_array_clear(workbench->notes);
  return workbench;
}

/* There must be an answer or an error. */
static inline void ask(Workbench *workbench, const char *name, const char *request) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) body = g_string_new(request);
  g_autoptr(json_t) answer = workbench_answer(workbench, name, body, &error);
  g_assert(!answer != !error);
}
