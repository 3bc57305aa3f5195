/* The options that say how a program is built and run. */
#include "cli/run_setup.h"

#include "cli/arguments.h"
#include "cli/compare_setup.h"

enum { DEFAULT_TIMEOUT = 600 };

GArray *run_setup_entries(RunSetup *setup, const GOptionEntry *own) {
  RunSettings *settings = &setup->settings;
  settings->timeout = DEFAULT_TIMEOUT;
  const GOptionEntry shared[] = {
      {"cc", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&settings->compiler,
       "The C compiler ($CC, or else cc)", "COMMAND"},
      {"args", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&setup->argument_text,
       "The program's arguments, quoted as in a shell", "'WORDS'"},
      {"stdin", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&settings->input,
       "The program's standard input (empty)", "FILE"},
      {"ignore", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&setup->ignored_text,
       "Do not compare the lines that match", "REGEX"},
      {"param", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&settings->parameters,
       "Call the --function on generated data, with this value (repeatable)", "NAME=VALUE"},
      {"threads", 0, 0, G_OPTION_ARG_INT, &settings->threads,
       "Run on N threads ($OMP_NUM_THREADS, or else all cores)", "N"},
      {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &settings->timeout,
       "Stop a run that takes longer (600)", "SECONDS"},
      G_OPTION_ENTRY_NULL};
  return entries_joined(own, shared);
}

bool run_setup_read(RunSetup *setup, GError **error) {
  RunSettings *settings = &setup->settings;
  if (settings->threads < 0 || !(settings->timeout > 0))
    return fail(error, ERROR_USAGE, "--threads and --timeout must be positive");
  g_autoptr(GError) cause = NULL;
  if (setup->argument_text && *g_strstrip(setup->argument_text) &&
      !g_shell_parse_argv(setup->argument_text, NULL, &settings->arguments, &cause))
    return fail(error, ERROR_USAGE, "--args: %s", cause->message);
  if (!compare_setup_ignore(setup->ignored_text, &settings->rules, error))
    return false;
  return !settings->input || g_file_test(settings->input, G_FILE_TEST_IS_REGULAR) ||
         fail(error, ERROR_INPUT, "--stdin: %s is not a file that can be read twice",
              settings->input);
}

bool run_setup_is_given(const RunSetup *setup) {
  const RunSettings *settings = &setup->settings;
  return settings->compiler || setup->argument_text || settings->input || setup->ignored_text ||
         settings->parameters || settings->threads || settings->timeout != DEFAULT_TIMEOUT;
}

void run_setup_clear(RunSetup *setup) {
  g_free(setup->settings.compiler);
  g_strfreev(setup->settings.arguments);
  g_free(setup->settings.input);
  g_free(setup->settings.host);
  g_clear_pointer(&setup->settings.rules.ignored, g_regex_unref);
  g_strfreev(setup->settings.parameters);
  g_free(setup->argument_text);
  g_free(setup->ignored_text);
}
