/* loopwright view: serves the workbench. */
#include "cli/arguments.h"
#include "support/words.h"
#include "workbench/server.h"
#include "workbench/trial.h"

#include <signal.h>
#include <stdio.h>

enum { DEFAULT_TIMEOUT = 600 };

typedef struct {
  char *history, *compiler, *arguments, *input, *ignored, *trial;
  int port;
  double timeout;
  gboolean no_browser;
} Settings;

static void settings_clear(Settings *settings) {
  char *texts[] = {settings->history, settings->compiler, settings->arguments,
                   settings->input,   settings->ignored,  settings->trial};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  *settings = (Settings){.timeout = DEFAULT_TIMEOUT};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static Arguments *parse(const Command *command, char **words, Settings *settings, GError **error) {
  settings_clear(settings);
  const GOptionEntry entries[] = {
      {"port", 0, 0, G_OPTION_ARG_INT, &settings->port, "Listen on this port (any free one)", "N"},
      {"no-browser", 0, 0, G_OPTION_ARG_NONE, &settings->no_browser, "Only print the address",
       NULL},
      {"history", 0, 0, G_OPTION_ARG_FILENAME, &settings->history,
       "Keep the history here (under ~/.local/state/loopwright)", "FILE"},
      {"cc", 0, 0, G_OPTION_ARG_FILENAME, &settings->compiler, "The C compiler ($CC, or else cc)",
       "COMMAND"},
      {"args", 0, 0, G_OPTION_ARG_FILENAME, &settings->arguments,
       "The program's arguments, quoted as in a shell", "'WORDS'"},
      {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &settings->input,
       "The program's standard input (empty)", "FILE"},
      {"ignore", 0, 0, G_OPTION_ARG_FILENAME, &settings->ignored,
       "Do not compare the lines that match", "REGEX"},
      {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &settings->timeout,
       "Stop a run that takes longer (600)", "SECONDS"},
      {"trial", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &settings->trial,
       "Do the server's run in this folder", "DIR"},
      G_OPTION_ENTRY_NULL};
  return arguments_parse(command, words, entries, TAKES_SOURCE | TAKES_OPTIMIZE, error);
}

/* With no file, the operand is an empty name. */
static Arguments *parse_with_optional_file(const Command *command, char **words, Settings *settings,
                                           GError **error) {
  g_autoptr(GError) cause = NULL;
  Arguments *arguments = parse(command, words, settings, &cause);
  if (arguments)
    return arguments;
  g_autoptr(GPtrArray) padded = words_new();
  words_add(padded, "");
  words_add_all(padded, words);
  arguments = parse(command, words_view(padded), settings, NULL);
  if (!arguments)
    g_propagate_error(error, g_steal_pointer(&cause));
  return arguments;
}

static bool check_settings(Settings *settings, const Arguments *arguments, GError **error) {
  if (settings->arguments && !*g_strstrip(settings->arguments))
    g_clear_pointer(&settings->arguments, g_free);
  if (settings->port < 0 || settings->port > G_MAXUINT16 || !(settings->timeout > 0))
    return fail(error, ERROR_USAGE, "--port is from 0 to 65535, and --timeout must be positive");
  if (settings->history && !*arguments->file)
    return fail(error, ERROR_USAGE, "--history needs a C file");
  return arguments_check_output(arguments, settings->history, error);
}

static bool serve(const Job *job, const Settings *settings, GError **error) {
  g_autoptr(GBytes) page = workbench_resource("page/index.html");
  if (!page)
    return fail(error, ERROR_INPUT,
                "this build has no workbench page; install Node.js and npm, and run make again");
  g_autoptr(Workbench) workbench = workbench_new(job, error);
  g_autoptr(Server) server = workbench ? server_new(workbench, settings->port, error) : NULL;
  if (!server)
    return false;
  signal(SIGPIPE, SIG_IGN);
  printf("%s\n", server_url(server));
  fflush(stdout);
  bool is_shown =
      !settings->no_browser && g_app_info_launch_default_for_uri(server_url(server), NULL, NULL);
  fprintf(stderr, "%sCtrl-C ends the workbench.\n",
          is_shown ? "" : "Open this address in a browser. ");
  server_run(server);
  return true;
}

static bool view_run(const Command *command, char **words, GError **error) {
  g_auto(Settings) settings = {0};
  g_autoptr(Arguments) arguments = parse_with_optional_file(command, words, &settings, error);
  if (!arguments || !check_settings(&settings, arguments, error))
    return false;
  const Job job = {.file = *arguments->file ? arguments->file : NULL,
                   .options = arguments->options,
                   .compiler_words = arguments->compiler_words,
                   .history = settings.history,
                   .compiler = settings.compiler,
                   .arguments = settings.arguments,
                   .input = settings.input,
                   .ignored = settings.ignored,
                   .timeout = settings.timeout};
  return settings.trial && job.file ? trial_run(&job, settings.trial, error)
                                    : serve(&job, &settings, error);
}

const Command view_command = {
    .name = "view",
    .usage = "[FILE] [OPTION...] [-- COMPILER FLAGS, OTHER SOURCES, LIBRARIES]",
    .purpose = "Open the workbench: see the loops, drag them about, and measure",
    .example = "prog.c -- -I. util.c",
    .run = view_run,
};
