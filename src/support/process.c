/* Runs another program and waits for it. No shell is involved. */
#include "support/process.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16, SIGNAL_STATUS_BASE = 128 };

typedef struct {
  GSubprocess *child;
  GCancellable *reading;
  ProcessResult *result;
  gint64 start;
  int awaited; /* the exit, and the end of each pipe */
  bool overflowed;
} Run;

static void run_stop(Run *run) {
  cleanup_signal_child(run->child, SIGKILL);
  g_cancellable_cancel(run->reading);
}

static void on_output(GObject *source, GAsyncResult *outcome, gpointer data);

static void run_read(Run *run, GInputStream *stream) {
  run->awaited++;
  g_input_stream_read_bytes_async(stream, READ_SIZE, G_PRIORITY_DEFAULT, run->reading, on_output,
                                  run);
}

static void on_output(GObject *source, GAsyncResult *outcome, gpointer data) {
  Run *run = data;
  GInputStream *stream = G_INPUT_STREAM(source);
  g_autoptr(GBytes) bytes = g_input_stream_read_bytes_finish(stream, outcome, NULL);
  run->awaited--;
  if (!bytes || g_bytes_get_size(bytes) == 0)
    return;
  ProcessResult *result = run->result;
  GString *text = stream == g_subprocess_get_stdout_pipe(run->child) ? result->out : result->err;
  g_string_append_len(text, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  if (result->out->len + result->err->len > (gsize)PROCESS_OUTPUT_LIMIT_MIB << 20) {
    run->overflowed = true;
    run_stop(run);
  }
  run_read(run, stream);
}

static void on_exited(GObject *source G_GNUC_UNUSED, GAsyncResult *outcome, gpointer data) {
  Run *run = data;
  ProcessResult *result = run->result;
  g_subprocess_wait_finish(run->child, outcome, NULL);
  result->seconds = (double)(g_get_monotonic_time() - run->start) / G_USEC_PER_SEC;
  if (g_subprocess_get_if_signaled(run->child)) {
    result->signal = g_subprocess_get_term_sig(run->child);
    result->status = SIGNAL_STATUS_BASE + result->signal;
  } else {
    result->status = g_subprocess_get_exit_status(run->child);
  }
  run->awaited--;
}

static gboolean on_timeout(gpointer data) {
  Run *run = data;
  run->result->timed_out = true;
  run_stop(run);
  return G_SOURCE_REMOVE;
}

/* Waits in a main context of its own, so that any thread may run a program. */
static void run_wait(Run *run, const ProcessOptions *options) {
  g_autoptr(GMainContext) context = g_main_context_new();
  g_main_context_push_thread_default(context);
  run->awaited++;
  g_subprocess_wait_async(run->child, NULL, on_exited, run);
  if (!options->share_streams) {
    run_read(run, g_subprocess_get_stdout_pipe(run->child));
    run_read(run, g_subprocess_get_stderr_pipe(run->child));
  }
  if (options->timeout > 0) {
    g_autoptr(GSource) timer = g_timeout_source_new((guint)MIN(options->timeout * 1000, G_MAXINT));
    g_source_set_callback(timer, on_timeout, run, NULL);
    g_source_attach(timer, context);
  }
  while (run->awaited > 0)
    g_main_context_iteration(context, TRUE);
  g_main_context_pop_thread_default(context);
}

/* Runs in the child. A group lets a time-out end its children too, but cannot use the terminal. */
static void prepare_child(gpointer data) {
  const ProcessOptions *options = data;
  signal(SIGPIPE, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!options->share_streams)
    setpgid(0, 0);
}

static GSubprocessLauncher *launcher_new(const ProcessOptions *options) {
  /* Inherited descriptors carry make's job server to `gcc -flto=jobserver`. */
  GSubprocessLauncher *launcher = g_subprocess_launcher_new(
      options->share_streams ? G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS
                             : G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_set_child_setup(launcher, prepare_child, (gpointer)options, NULL);
  if (options->directory)
    g_subprocess_launcher_set_cwd(launcher, options->directory);
  if (options->input_path && !options->share_streams)
    g_subprocess_launcher_set_stdin_file_path(launcher, options->input_path);
  for (char *const *setting = options->environment; setting && *setting; setting++) {
    g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
    g_subprocess_launcher_setenv(launcher, parts[0], parts[1], TRUE);
  }
  return launcher;
}

ProcessResult *process_run(char *const *words, const ProcessOptions *options, GError **error) {
  const ProcessOptions defaults = {0};
  options = options ? options : &defaults;
  g_autoptr(GSubprocessLauncher) launcher = launcher_new(options);
  g_autoptr(GError) cause = NULL;
  gint64 start = g_get_monotonic_time();
  g_autoptr(GSubprocess) child = cleanup_spawn(launcher, words, &cause);
  if (!child) {
    bool missing = g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
    fail(error, ERROR_INPUT, "cannot run %s: %s", words[0],
         missing ? "no such program" : cause->message);
    return NULL;
  }
  g_autoptr(ProcessResult) result = g_new0(ProcessResult, 1);
  result->out = g_string_new(NULL);
  result->err = g_string_new(NULL);
  g_autoptr(GCancellable) reading = g_cancellable_new();
  Run run = {.child = child, .reading = reading, .result = result, .start = start};
  run_wait(&run, options);
  cleanup_forget(child);
  if (run.overflowed) {
    fail(error, ERROR_INPUT, "%s printed more than the limit of %d MiB", words[0],
         PROCESS_OUTPUT_LIMIT_MIB);
    return NULL;
  }
  return g_steal_pointer(&result);
}

ProcessResult *process_run_checked(const char *what, char *const *words,
                                   const ProcessOptions *options, GError **error) {
  g_autoptr(ProcessResult) result = process_run(words, options, error);
  if (!result || (result->status == 0 && !result->timed_out))
    return g_steal_pointer(&result);
  g_autofree char *ending = process_result_describe(result);
  fail(error, ERROR_INPUT, "%s %s%s%s", what, ending, result->err->len ? ":\n" : "",
       result->err->str);
  return NULL;
}

char *process_result_describe(const ProcessResult *result) {
  if (result->timed_out)
    return g_strdup("timed out");
  if (result->signal)
    return g_strdup_printf("was killed by signal %d (%s)", result->signal,
                           g_strsignal(result->signal));
  return g_strdup_printf("exited with status %d", result->status);
}

void process_result_free(ProcessResult *result) {
  if (!result)
    return;
  g_string_free(result->out, TRUE);
  g_string_free(result->err, TRUE);
  g_clear_pointer(&result->files, g_ptr_array_unref);
  g_free(result);
}
