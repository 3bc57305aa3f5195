/* loopwright view: serves the workbench. */
#include "cli/arguments.h"
#include "cli/run_setup.h"
#include "profile/saved.h"
#include "workbench/examples.h"
#include "workbench/server.h"
#include "workbench/trial.h"

#include <signal.h>
#include <stdio.h>

typedef struct {
  RunSetup how;
  char *history, *trial, *trial_function;
  int port;
  gboolean no_browser, is_of_project;
} Settings;

static void settings_clear(Settings *settings) {
  run_setup_clear(&settings->how);
  g_free(settings->history);
  g_free(settings->trial);
  g_free(settings->trial_function);
  *settings = (Settings){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static Arguments *parse(const Command *command, char **words, Settings *settings, GError **error) {
  settings_clear(settings);
  const GOptionEntry own[] = {
      {"port", 0, 0, G_OPTION_ARG_INT, &settings->port, "Listen on this port (any free one)", "N"},
      {"no-browser", 0, 0, G_OPTION_ARG_NONE, &settings->no_browser, "Only print the address",
       NULL},
      {"history", 0, 0, G_OPTION_ARG_FILENAME, &settings->history,
       "Keep the history here (under ~/.local/state/loopwright)", "FILE"},
      {"trial", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &settings->trial,
       "Do the server's run in this folder", "DIR"},
      {"trial-function", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &settings->trial_function,
       "In that run, call this if there is no main", "NAME"},
      {"trial-of-project", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &settings->is_of_project,
       "In that run, build through cc, with no flags of ours", NULL},
      {"trial-host", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &settings->how.settings.host,
       "In that run, build a library for this", "PROGRAM"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(GArray) all = run_setup_entries(&settings->how, own);
  const GOptionEntry *entries = &g_array_index(all, GOptionEntry, 0);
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
  if (!run_setup_read(&settings->how, error))
    return false;
  if (settings->port < 0 || settings->port > G_MAXUINT16)
    return fail(error, ERROR_USAGE, "--port is from 0 to 65535");
  if (settings->history && !*arguments->file)
    return fail(error, ERROR_USAGE, "--history needs a C file");
  return arguments_check_output(arguments, settings->history, error);
}

/* The server moves to the folder in which the program was run. */
static bool prepare_for_profile(Settings *settings, const Arguments *arguments, GError **error) {
  RunSettings *run = &settings->how.settings;
  g_autofree char *input = run->input;
  run->input = input ? g_canonicalize_filename(input, NULL) : NULL;
  return !(settings->history || *arguments->compiler_words || run->arguments || run->parameters ||
           arguments->options.functions) ||
         fail(error, ERROR_USAGE,
              "a profile has its own flags and command; --history, --args, --param, --function and "
              "flags are for a C file");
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
  bool is_profile = profile_is_saved_in(arguments->file);
  if (is_profile && !prepare_for_profile(&settings, arguments, error))
    return false;
  settings.how.settings.style = settings.is_of_project ? BUILD_AS_GIVEN : BUILD_WITH_DEFAULTS;
  arguments->options.compiler = settings.how.settings.compiler;
  const Job job = {.file = *arguments->file && !is_profile ? arguments->file : NULL,
                   .profile = is_profile ? arguments->file : NULL,
                   .options = arguments->options,
                   .compiler_words = arguments->compiler_words,
                   .database = arguments->database,
                   .history = settings.history,
                   .run = settings.how.settings,
                   .argument_text =
                       settings.how.settings.arguments ? settings.how.argument_text : NULL,
                   .ignored_text = settings.how.ignored_text};
  return settings.trial && job.file
             ? trial_run(&job, settings.trial, settings.trial_function, error)
             : serve(&job, &settings, error);
}

const Command view_command = {
    .name = "view",
    .usage = "[FILE.c | PROFILE] [OPTION...] [-- COMPILER FLAGS, OTHER SOURCES, LIBRARIES]",
    .purpose = "Open the workbench: see the loops, drag them about, and measure",
    .example = "prog.c -- -I. util.c",
    .run = view_run,
};
