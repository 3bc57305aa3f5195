/* Opens a file or an example, and keeps its history on disk. */
#include "workbench/workbench.h"

#include "support/files.h"
#include "workbench/history_file.h"

#include <errno.h>

GResource *workbench_get_resource(void); /* written by cmake/Workbench.cmake */

GBytes *workbench_resource(const char *path) {
  g_autofree char *name = g_strconcat("/", path, NULL);
  return g_resource_lookup_data(workbench_get_resource(), name, 0, NULL);
}

static char *state_path(const char *folder, const char *name, GError **error) {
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
  /* A workbench on some functions would drop the steps in the others, so it keeps its own. */
  g_autoptr(GString) subject = g_string_new(whole);
  for (char **function = job->options.functions; function && *function; function++)
    g_string_append_printf(subject, "\n%s", *function);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject->str, -1);
  g_autofree char *name = g_strdup_printf("%.32s.json", digest);
  return state_path("history", name, error);
}

static void close_document(Workbench *workbench) {
  g_clear_pointer(&workbench->task, task_free);
  g_clear_pointer(&workbench->last_status, json_decref);
  g_clear_pointer(&workbench->recorded, trace_free);
  g_clear_pointer(&workbench->history, history_free);
  g_clear_pointer(&workbench->document, document_free);
}

/* Takes both. */
static void adopt(Workbench *workbench, Document *document, History *history) {
  close_document(workbench);
  workbench->document = document;
  workbench->history = history;
  workbench->revision++;
}

static bool open_job(Workbench *workbench, const Job *job, GError **error) {
  g_autoptr(Document) document = document_read(job, error);
  g_autofree char *path = document ? history_path_for(job, error) : NULL;
  g_autoptr(History) history = path ? history_new(document) : NULL;
  if (!history || !history_load(history, path, workbench->notes, error))
    return false;
  adopt(workbench, g_steal_pointer(&document), g_steal_pointer(&history));
  workbench->job = *job;
  g_free(workbench->history_path);
  workbench->history_path = g_steal_pointer(&path);
  return true;
}

Workbench *workbench_new(const Job *job, GError **error) {
  g_autoptr(Workbench) workbench = g_new(Workbench, 1);
  *workbench = (Workbench){.job = *job, .notes = json_array()};
  return !job->file || open_job(workbench, job, error) ? g_steal_pointer(&workbench) : NULL;
}

void workbench_free(Workbench *workbench) {
  close_document(workbench);
  json_decref(workbench->notes);
  g_free(workbench->example_path);
  g_free(workbench->history_path);
  g_free(workbench);
}

static char **example_files(void) {
  return g_resource_enumerate_children(workbench_get_resource(), "/examples", 0, NULL);
}

static GString *example_text(const char *name) {
  g_autofree char *path = g_strconcat("examples/", name, NULL);
  g_autoptr(GBytes) bytes = workbench_resource(path);
  return g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

/* An example's purpose is the first sentence of its opening comment. */
json_t *workbench_examples(void) {
  json_t *examples = json_array();
  g_autoptr(GRegex) opening = g_regex_new("^/\\* (.*?\\.)\\s", G_REGEX_DOTALL, 0, NULL);
  g_auto(GStrv) names = example_files();
  for (char **name = names; *name; name++) {
    g_autoptr(GString) text = example_text(*name);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(opening, text->str, 0, &match) || !g_str_has_suffix(*name, ".c"))
      continue;
    json_array_append_new(examples, json_pack("{ss so}", "name", *name, "purpose",
                                              json_from_owned_text(g_match_info_fetch(match, 1))));
  }
  return examples;
}

/* The compiler needs the examples as files. One that is there may have been edited, and stays. */
static bool unpack_example(const char *name, GError **error) {
  g_autofree char *path = state_path("examples", name, error);
  g_autoptr(GString) text = example_text(name);
  return path && (g_file_test(path, G_FILE_TEST_EXISTS) || file_write(path, text, error));
}

bool workbench_open_example(Workbench *workbench, const char *name, GError **error) {
  g_auto(GStrv) names = example_files();
  if (workbench->job.file && !workbench->example_path)
    return fail(error, ERROR_USAGE, "this workbench is for one file");
  if (!g_strv_contains((const char *const *)names, name) || !g_str_has_suffix(name, ".c"))
    return fail(error, ERROR_USAGE, "there is no such example");
  for (char **each = names; *each; each++)
    if (!unpack_example(*each, error))
      return false;
  g_autofree char *path = state_path("examples", name, error);
  Job job = workbench->job;
  job.file = path;
  if (!path || !open_job(workbench, &job, error))
    return false;
  g_free(workbench->example_path);
  workbench->example_path = g_steal_pointer(&path);
  return true;
}

static void note_error(Workbench *workbench, const char *context, const GError *error) {
  json_array_append_new(workbench->notes,
                        json_from_owned_text(g_strconcat(context, "\n", error->message, NULL)));
}

void workbench_save(Workbench *workbench) {
  g_autoptr(GError) error = NULL;
  if (!history_save(workbench->history, workbench->history_path, &error))
    note_error(workbench, "The history is not saved.", error);
}

void workbench_refresh(Workbench *workbench) {
  if (source_is_current(workbench->document->source))
    return;
  g_autoptr(GError) error = NULL;
  Document *document = document_read(&workbench->job, &error);
  if (!document) {
    note_error(workbench, "The source has changed and cannot be read; the earlier text is shown.",
               error);
    return;
  }
  g_autoptr(json_t) snapshot = history_snapshot(workbench->history);
  History *history = history_new(document);
  history->saved = g_steal_pointer(&workbench->history->saved);
  history_replay(history, snapshot, workbench->notes);
  adopt(workbench, document, history);
}
