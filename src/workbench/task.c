/* Starts a task, and reads what it has written. */
#include "workbench/task.h"

#include "support/files.h"
#include "support/words.h"

#include <signal.h>
#include <sys/prctl.h>

enum { LONGEST_ERROR = 4000 };

Task *task_new(GError **error) {
  Scratch *scratch = scratch_new(error);
  return scratch ? g_memdup2(&(Task){.scratch = scratch}, sizeof(Task)) : NULL;
}

static void prepare_child(gpointer unused G_GNUC_UNUSED) {
  signal(SIGTERM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

void task_add_option(GPtrArray *words, const char *name, const char *value) {
  if (value)
    g_ptr_array_add(words, g_strconcat(name, "=", value, NULL));
}

bool task_start(Task *task, const Job *job, const char *command, char *const *options,
                GError **error) {
  g_autoptr(GPtrArray) words = words_new();
  WORDS_ADD(words, "/proc/self/exe", command, job->file);
  words_add_all(words, options);
  task_add_option(words, "--cc", job->run.compiler);
  task_add_option(words, "--args", job->argument_text);
  task_add_option(words, "--stdin", job->run.input);
  g_ptr_array_add(words, g_strdup_printf("--timeout=%g", job->run.timeout));
  words_add(words, "--");
  words_add_all(words, job->compiler_words);
  g_autofree char *out = scratch_path(task->scratch, "out"),
                  *err = scratch_path(task->scratch, "err");
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  g_subprocess_launcher_set_stdout_file_path(launcher, out);
  g_subprocess_launcher_set_stderr_file_path(launcher, err);
  /* However abruptly it ends, its own temporary files go with the task's. */
  g_subprocess_launcher_setenv(launcher, "TMPDIR", task->scratch->folder, TRUE);
  g_subprocess_launcher_set_child_setup(launcher, prepare_child, NULL, NULL);
  task->start = g_get_monotonic_time();
  task->child = cleanup_spawn(launcher, words_view(words), error);
  return task->child;
}

void task_free(Task *task) {
  if (task->child) {
    g_subprocess_send_signal(task->child, SIGTERM);
    g_subprocess_wait(task->child, NULL, NULL);
    cleanup_forget(task->child);
    g_object_unref(task->child);
  }
  scratch_free(task->scratch);
  g_free(task);
}

static GString *read_stream(const Task *task, const char *name) {
  g_autofree char *path = scratch_path(task->scratch, name);
  GString *text = file_read(path, NULL);
  return text ? text : g_string_new(NULL);
}

static json_t *merged_objects(const GString *text) {
  json_t *merged = json_object(), *next;
  json_error_t place;
  for (gsize done = 0;
       (next = json_loadb(text->str + done, text->len - done, JSON_DISABLE_EOF_CHECK, &place));
       done += place.position)
    json_object_update_new(merged, next);
  return merged;
}

json_t *task_status(const Task *task) {
  bool is_running = g_subprocess_get_identifier(task->child);
  bool has_failed = !is_running && !g_subprocess_wait_check(task->child, NULL, NULL);
  g_autoptr(GString) out = read_stream(task, "out"), err = read_stream(task, "err");
  json_t *result = merged_objects(out);
  g_string_truncate(err, LONGEST_ERROR);
  const char *messages = g_strchomp(err->str), *last = strrchr(messages, '\n');
  json_t *status =
      json_pack("{sb sf so so so}", "running", is_running, "seconds",
                (double)(g_get_monotonic_time() - task->start) / G_USEC_PER_SEC, "progress",
                json_from_text(field_text(result, "progress", last ? last + 1 : messages)), "error",
                json_from_text(!has_failed ? NULL
                               : *messages ? messages
                                           : "it ended without a message"),
                "result", result);
  json_object_del(result, "progress");
  return status;
}
