/* Requests to the workbench. Each line of an input is a call's name, a space, and its body. */
#include "target.h"

#include "workbench.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* These would start a copy of this program. */
  static const char *const tasks[] = {"run", "trace", NULL};
  Workbench *workbench = fresh_workbench();
  g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
  g_auto(GStrv) lines = g_strsplit(text->str, "\n", 0);
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) words = g_strsplit(*line, " ", 2);
    if (words[0] && !g_strv_contains(tasks, words[0]))
      ask(workbench, words[0], words[1] ? words[1] : "");
  }
  return 0;
}
