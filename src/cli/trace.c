/* loopwright trace: runs a program and analyses the dependences that really occur in one nest. */
#include "cli/trace_project.h"
#include "support/files.h"
#include "trace/report.h"
#include "trace/store.h"
#include "trace/sweep.h"
#include "trace/transform.h"

#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT = 600, DEFAULT_MEMORY_MIB = 4096 };
static const double first_progress_seconds = 0.25, terminal_progress_seconds = 0.1;

typedef struct {
  char *compiler, *argument_text, *input, *window, *output, *plane, *sweep, *execution_text;
  char **arguments, **matrices, **private_arrays;
  int line, depth, memory;
  gint64 execution;
  double timeout;
  gboolean stop, as_json, lists_graph;
} Request;

static void request_clear(Request *request) {
  char *texts[] = {request->compiler, request->argument_text, request->input,
                   request->window,   request->output,        request->plane,
                   request->sweep,    request->execution_text};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  g_strfreev(request->arguments);
  g_strfreev(request->matrices);
  g_strfreev(request->private_arrays);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool request_check(Request *request, bool is_saved, GError **error) {
  if (request->line < 0 || request->depth < 1 || request->memory < 1 || !(request->timeout > 0))
    return fail(error, ERROR_USAGE, "--loop, --depth, --memory and --timeout must be positive");
  const char *execution = request->execution_text;
  request->execution = execution ? EXECUTION_ALL : EXECUTION_DEFAULT;
  if (execution && !g_str_equal(execution, "all") &&
      !g_ascii_string_to_signed(execution, 10, 1, G_MAXINT64, &request->execution, NULL))
    return fail(error, ERROR_USAGE, "--execution is a positive number, or all");
  if (is_saved &&
      (request->line || request->window || request->sweep || request->argument_text ||
       request->input || ABS(request->execution) != 1 || request->depth != TRACE_MAX_DEPTH))
    return fail(error, ERROR_USAGE,
                "a saved trace is not run again: it takes --json, --graph, --plane, --private, "
                "--transform and -o");
  if (request->sweep && (request->output || request->plane || request->lists_graph))
    return fail(error, ERROR_USAGE,
                "-o, --plane and --graph need one trace, and --sweep makes many");
  if (g_strcmp0(request->output, "-") == 0)
    return fail(error, ERROR_USAGE, "-o needs a file: standard output holds the report");
  g_autoptr(GError) cause = NULL;
  if (request->argument_text && *g_strstrip(request->argument_text) &&
      !g_shell_parse_argv(request->argument_text, NULL, &request->arguments, &cause))
    return fail(error, ERROR_USAGE, "--args: %s", cause->message);
  if (request->input && !g_file_test(request->input, G_FILE_TEST_IS_REGULAR))
    return fail(error, ERROR_INPUT, "--stdin: %s is not a file that can be read twice",
                request->input);
  if (request->input && request->output && file_same(request->input, request->output))
    return fail(error, ERROR_INPUT, "%s is an input, and is not overwritten", request->output);
  return true;
}

/* A terminal gets one line that changes; a log gets a line whenever the time has doubled. */
static void show_progress(const TraceProgress *progress, void *data) {
  double *due = data;
  bool is_terminal = isatty(STDERR_FILENO);
  if (!progress) {
    if (is_terminal && *due > first_progress_seconds)
      fputs("\r\033[K", stderr);
    *due = first_progress_seconds;
  } else if (progress->seconds >= *due) {
    fprintf(stderr, "%stracing: %u iterations, %zu MiB, %.1f s%s", is_terminal ? "\r" : "",
            progress->iterations, progress->bytes >> 20, progress->seconds,
            is_terminal ? "\033[K" : "\n");
    *due = progress->seconds + (is_terminal ? terminal_progress_seconds : progress->seconds);
  }
}

static Trace *apply_changes(Trace *taken, const void *data, GError **error) {
  const Request *request = data;
  g_autoptr(Trace) trace = taken;
  for (char **name = request->private_arrays; name && *name; name++)
    if (!trace_privatize(trace, *name, error))
      return NULL;
  for (char **text = request->matrices; trace && text && *text; text++) {
    g_autoptr(Trace) before = g_steal_pointer(&trace);
    g_autoptr(GArray) matrix =
        matrix_parse(before, "--transform", *text, before->axis_count, error);
    trace = matrix ? trace_transform(before, matrix, error) : NULL;
  }
  return g_steal_pointer(&trace);
}

static json_t *analyse(const Request *request, Trace *taken, GError **error) {
  g_autoptr(Trace) trace = taken ? apply_changes(taken, request, error) : NULL;
  if (!trace || (request->output && !trace_save(trace, request->output, error)))
    return NULL;
  g_autoptr(json_t) report = trace_report(trace);
  if ((request->plane && !trace_report_add_plane(report, trace, request->plane, error)) ||
      (request->lists_graph && !trace_report_add_graph(report, trace, error)))
    return NULL;
  return g_steal_pointer(&report);
}

static bool needs_edges(const Request *request) {
  return request->output || request->plane || request->lists_graph || request->matrices ||
         request->private_arrays;
}

static json_t *make_report(const Request *request, const Arguments *arguments, GError **error) {
  double progress_due = first_progress_seconds;
  TraceOptions options = {.file = arguments->file,
                          .compiler = request->compiler,
                          .compiler_words = arguments->compiler_words,
                          .arguments = request->arguments,
                          .input = request->input,
                          .line = request->line,
                          .depth = request->depth,
                          .execution = request->execution,
                          .window = request->window,
                          .timeout = request->timeout,
                          .memory = (gsize)request->memory << 20,
                          .stops_program = request->stop,
                          .drops_edges = !needs_edges(request),
                          .progress = show_progress,
                          .progress_data = &progress_due};
  g_autoptr(Arena) arena = arena_new();
  if (!trace_options_add_project(&options, arguments, arena, error))
    return NULL;
  return request->sweep ? trace_sweep(&options, request->sweep, apply_changes, request, error)
                        : analyse(request, trace_program(&options, NULL, error), error);
}

static bool trace_command_run(const Command *command, char **words, GError **error) {
  g_auto(Request) request = {
      .depth = TRACE_MAX_DEPTH, .memory = DEFAULT_MEMORY_MIB, .timeout = DEFAULT_TIMEOUT};
  const GOptionEntry entries[] = {
      {"loop", 0, 0, G_OPTION_ARG_INT, &request.line,
       "The nest that starts on this line (the one under a pragma)", "LINE"},
      {"execution", 0, 0, G_OPTION_ARG_FILENAME, &request.execution_text,
       "Trace the Nth time that the nest runs (1), or all", "N"},
      {"window", 0, 0, G_OPTION_ARG_FILENAME, &request.window,
       "Keep only some iterations: 1..5000, or i=1..4,j=1..4", "RANGES"},
      {"depth", 0, 0, G_OPTION_ARG_INT, &request.depth, "Take deeper loops as part of the body",
       "N"},
      {"args", 0, 0, G_OPTION_ARG_FILENAME, &request.argument_text,
       "The program's arguments, quoted as in a shell", "'WORDS'"},
      {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &request.input, "The program's standard input (empty)",
       "FILE"},
      {"cc", 0, 0, G_OPTION_ARG_FILENAME, &request.compiler, "The C compiler ($CC, or else cc)",
       "COMMAND"},
      {"stop", 0, 0, G_OPTION_ARG_NONE, &request.stop, "End the program when the trace is complete",
       NULL},
      {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &request.timeout, "Stop a run that takes longer (600)",
       "SECONDS"},
      {"memory", 0, 0, G_OPTION_ARG_INT, &request.memory, "Stop a trace that grows larger (4096)",
       "MIB"},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output,
       "Save the graph; it can stand for FILE later", "OUT"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, "Print JSON", NULL},
      {"graph", 0, 0, G_OPTION_ARG_NONE, &request.lists_graph,
       "Print JSON with every iteration and edge", NULL},
      {"plane", 0, 0, G_OPTION_ARG_FILENAME, &request.plane, "Judge the planes with this normal",
       "A,B,C"},
      {"transform", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.matrices,
       "Re-map the graph by a matrix, as in '0 1; 1 0' (repeatable)", "'ROWS'"},
      {"private", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.private_arrays,
       "Drop this array's anti and output edges (repeatable)", "NAME"},
      {"sweep", 0, 0, G_OPTION_ARG_FILENAME, &request.sweep,
       "Tabulate the steps for each size, as in N=4..8", "SIZES"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments = arguments_parse(command, words, entries, TAKES_SOURCE, error);
  bool is_saved = arguments && trace_is_saved(arguments->file);
  if (!arguments || !request_check(&request, is_saved, error) ||
      !arguments_check_output(arguments, request.output, error))
    return false;
  g_autoptr(json_t) report = is_saved ? analyse(&request, trace_load(arguments->file, error), error)
                                      : make_report(&request, arguments, error);
  if (!report)
    return false;
  if (request.as_json || request.lists_graph) {
    json_dumpf(report, stdout, request.lists_graph ? JSON_COMPACT : JSON_INDENT(2));
    putchar('\n');
  } else {
    g_autofree char *text = request.sweep ? trace_sweep_text(report) : trace_report_text(report);
    fputs(text, stdout);
  }
  fflush(stdout);
  return !json_is_false(json_object_get(report, "assertions_hold")) ||
         fail(error, ERROR_INPUT, "`#pragma loopwright independent` did not hold");
}

const Command trace_command = {
    .name = "trace",
    .usage = "FILE|PROFILE [--loop LINE] [OPTION...] [-- COMPILER FLAGS, OTHER SOURCES, LIBRARIES]",
    .purpose = "Run the program and analyse the dependences that really occur in a nest",
    .example = "prog.c --loop 12 --args '100' -- -I. util.c",
    .run = trace_command_run,
};
