/* Saved histories, as far as the picture and the script of their current station. */
#include "target.h"

#include "workbench.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Workbench *workbench = fresh_workbench();
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
  Desk *desk = desk_of(workbench);
  desk->file.is_chosen = false;
  bool is_history = history_parse(desk->history, &desk->file, text, &error);
  g_assert(is_history != (error != NULL));
  if (!is_history)
    return 0;
  ask(workbench, "settle", "{}");
  ask(workbench, "state", "{}");
  ask(workbench, "script", "{}");
  ask(workbench, "go", "{}"); /* saves it again */
  return 0;
}
