/* For the workbench's targets: one file, read once, with a new history for each input. */
#pragma once

#include "workbench/workbench.h"

static inline Desk *desk_of(const Workbench *workbench) {
  return g_hash_table_lookup(workbench->desks, "");
}

static inline Workbench *fresh_workbench(void) {
  static char *functions[] = {"product", "sweep", "pair", "staged", NULL};
  static Workbench *workbench;
  if (!workbench)
    workbench = workbench_new(
        &(Job){.file = "examples/steps.c", .options.functions = functions, .history = "/dev/null"},
        NULL);
  g_assert(workbench);
  Desk *desk = desk_of(workbench);
  history_free(desk->history);
  desk->history = history_new(desk->document);
  g_clear_pointer(&desk->file.seen, g_free);
  return workbench;
}

/* There must be an answer or an error. */
static inline void ask(Workbench *workbench, const char *name, const char *request) {
  g_autoptr(GString) body = g_string_new(request);
  for (bool is_pending = true; is_pending;) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = workbench_answer(workbench, name, body, &error);
    g_assert(!answer != !error);
    is_pending = json_object_get(answer, "pending");
  }
}
