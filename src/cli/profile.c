/* loopwright profile: runs a program, and ranks its loops by their share of the time. */
#include "profile/profile.h"
#include "cli/arguments.h"
#include "cli/compare_setup.h"
#include "profile/advice.h"
#include "profile/report.h"
#include "support/files.h"
#include "support/page.h"

enum { DEFAULT_TOP = 6 };

typedef struct {
  gboolean as_json, compares;
  char *saved, *ignored;
  int top;
  CompareSetup comparing;
  ProfileOptions options;
} Settings;

static void settings_clear(Settings *settings) {
  g_free(settings->saved);
  g_free(settings->ignored);
  compare_setup_clear(&settings->comparing);
  g_clear_pointer(&settings->options.rules.ignored, g_regex_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static bool check_settings(Settings *settings, const Arguments *arguments, GError **error) {
  CompareSetup *comparing = &settings->comparing;
  CompareRules *rules = &settings->options.rules;
  if (!compare_setup_read(comparing, rules, error) ||
      !compare_setup_ignore(settings->ignored, rules, error))
    return false;
  if (!settings->compares && (comparing->files || comparing->tolerance || settings->ignored))
    return fail(error, ERROR_USAGE,
                "--output, --ignore and --tolerance go with --compare; -o saves the profile");
  if (settings->top < 1)
    return fail(error, ERROR_USAGE, "--top must be positive");
  if (!settings->saved)
    return true;
  /* The run may be long, so these are found out first. */
  g_autofree char *folder = g_path_get_dirname(settings->saved);
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
    return fail(error, ERROR_INPUT, "cannot write %s: there is no such folder", settings->saved);
  for (char **word = arguments->words; *word; word++)
    if (file_same(*word, settings->saved))
      return fail(error, ERROR_INPUT, "%s is one of the program's arguments; -o would overwrite it",
                  *word);
  return arguments_check_output(arguments, settings->saved, error);
}

static bool profile_run(const Command *command, char **words, GError **error) {
  g_auto(Settings) settings = {.top = DEFAULT_TOP};
  const GOptionEntry own[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &settings.as_json,
       "Print JSON; the program's own output goes to standard error", NULL},
      {"save", 'o', 0, G_OPTION_ARG_FILENAME, (gpointer)&settings.saved,
       "Save the profile, for `view` and `cc --profile`", "FILE"},
      {"top", 0, 0, G_OPTION_ARG_INT, &settings.top, "Show and advise on so many loops (6)", "N"},
      {"compare", 0, 0, G_OPTION_ARG_NONE, &settings.compares,
       "Also run the loops as written; compare results and times", NULL},
      {"ignore", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&settings.ignored,
       "Do not compare the lines that match", "REGEX"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(GArray) all = compare_setup_entries(&settings.comparing, own);
  g_autoptr(Arguments) arguments = arguments_parse(
      command, words, &g_array_index(all, GOptionEntry, 0), TAKES_COMMAND | TAKES_PROGRAM, error);
  if (!arguments || !check_settings(&settings, arguments, error))
    return false;
  g_autoptr(GPtrArray) call = words_new();
  words_add(call, arguments->file);
  words_add_all(call, arguments->words);
  settings.options = (ProfileOptions){words_view(call), settings.as_json, settings.compares,
                                      settings.options.rules, settings.comparing.runs};
  g_autoptr(json_t) profile = profile_take(&settings.options, error);
  if (!profile)
    return false;
  profile_advise(profile, settings.top);
  g_autoptr(GString) json = json_text(profile);
  g_autoptr(GString) text = profile_text(profile, settings.top, output_wants_colour());
  if ((settings.saved && !file_write(settings.saved, json, error)) ||
      !file_write(NULL, settings.as_json ? json : text, error))
    return false;
  const json_t *comparison = json_object_get(profile, "comparison");
  return !comparison || field_is_true(comparison, "same") ||
         fail(error, ERROR_INPUT, "%s", field_text(comparison, "results", ""));
}

const Command profile_command = {
    .name = "profile",
    .usage = "[OPTION...] -- PROGRAM [ARGUMENT...]",
    .purpose = "Run a program, rank its loops by time, and say what would help each",
    .example = "-o run.json -- ./prog 2000",
    .run = profile_run,
};
