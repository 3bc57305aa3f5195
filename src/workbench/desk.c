/* Opens a file, follows its edits, and keeps its history on disk. */
#include "workbench/desk.h"

#include <errno.h>

char *state_path(const char *folder, const char *name, GError **error) {
  g_autofree char *parent = g_build_filename(g_get_user_state_dir(), "loopwright", folder, NULL);
  if (g_mkdir_with_parents(parent, 0700) == 0)
    return g_build_filename(parent, name, NULL);
  fail(error, ERROR_INPUT, "cannot create %s: %s; --history FILE names another place", parent,
       g_strerror(errno));
  return NULL;
}

static char *history_path_for(const Job *job, GError **error) {
  if (job->history)
    return g_strdup(job->history);
  g_autofree char *whole = g_canonicalize_filename(job->file, NULL);
  /* In a workbench on some functions, the steps in the others would all sleep. */
  g_autoptr(GString) subject = g_string_new(whole);
  for (char **function = job->options.functions; function && *function; function++)
    g_string_append_printf(subject, "\n%s", *function);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject->str, -1);
  g_autofree char *name = g_strdup_printf("%.32s.json", digest);
  return state_path("history", name, error);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Desk, desk_free)

Desk *desk_open(const Job *job, const char *path, GError **error) {
  g_autoptr(Desk) desk = g_new(Desk, 1);
  *desk =
      (Desk){.job = *job, .path = g_strdup(path), .file.is_chosen = job->history, .revision = 1};
  desk->job.file = desk->path;
  if (!(desk->document = document_read(&desk->job, error)) ||
      !(desk->file.path = history_path_for(&desk->job, error)))
    return NULL;
  desk->history = history_new(desk->document);
  if (!history_load(desk->history, &desk->file, error))
    return NULL;
  if (desk->file.is_behind) /* edits are easier to follow a few at a time */
    desk_save(desk);
  return g_steal_pointer(&desk);
}

void desk_free(Desk *desk) {
  g_clear_pointer(&desk->history, history_free);
  g_clear_pointer(&desk->document, document_free);
  history_file_clear(&desk->file);
  g_free(desk->path);
  g_free(desk->source_problem);
  g_free(desk->save_problem);
  g_free(desk);
}

static void set_problem(char **problem, const GError *error) {
  g_free(*problem);
  *problem = error ? g_strdup(error->message) : NULL;
}

void desk_save(Desk *desk) {
  g_autoptr(GError) error = NULL;
  history_save(desk->history, &desk->file, &error);
  set_problem(&desk->save_problem, error);
}

json_t *desk_save_problem(const Desk *desk) {
  bool is_unwanted = g_file_test(desk->file.path, G_FILE_TEST_EXISTS) &&
                     !g_file_test(desk->file.path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
  if (!desk->save_problem && !is_unwanted)
    return json_null();
  return json_pack("{sb so}", "is_unwanted", !desk->save_problem, "message",
                   json_from_owned_text(
                       desk->save_problem ? g_strdup(desk->save_problem)
                                          : g_strdup_printf("%s keeps nothing", desk->file.path)));
}

void desk_refresh(Desk *desk) {
  g_autoptr(GError) error = NULL;
  Document *document =
      source_is_current(desk->document->source) ? NULL : document_read(&desk->job, &error);
  set_problem(&desk->source_problem, error);
  if (!document)
    return;
  history_adopt(desk->history, document);
  document_free(desk->document);
  desk->document = document;
  desk->revision++;
  if (desk->file.seen)
    desk_save(desk);
}
