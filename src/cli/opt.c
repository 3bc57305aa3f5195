/* loopwright opt: writes the optimized C. */
#include "cli/arguments.h"
#include "cli/run_setup.h"
#include "cli/tuning.h"
#include "compiler/standard.h"
#include "explain/explain.h"
#include "support/files.h"
#include "transform/script.h"

#include <stdio.h>

static bool check_scripts(const Arguments *arguments, const char *emitted, const char *output,
                          GError **error) {
  const GPtrArray *scripts = arguments->options.scripts;
  for (guint i = 0; scripts && output && i < scripts->len; i++)
    if (file_same(output, ((Script *)scripts->pdata[i])->name))
      return fail(error, ERROR_INPUT, "%s is the script, and would be overwritten", output);
  if (emitted && output && (g_str_equal(emitted, output) || file_same(emitted, output)))
    return fail(error, ERROR_USAGE, "-o and --emit-script name the same file");
  return arguments_check_output(arguments, emitted, error);
}

/* A mistyped path should not cost a whole search. */
static bool check_folder(const char *output, GError **error) {
  g_autofree char *folder = g_path_get_dirname(output ? output : "");
  return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
         fail(error, ERROR_INPUT, "cannot write %s: there is no folder %s", output, folder);
}

static bool spares_inputs(const Optimized *optimized, const char *output, GError **error) {
  for (char **input = optimized->inputs; output && input && *input; input++)
    if (file_same(output, *input))
      return fail(error, ERROR_INPUT, "%s is an input, and would be overwritten", output);
  return true;
}

static bool opt_run(const Command *command, char **words, GError **error) {
  g_autofree char *output = NULL, *script = NULL, *tactic = NULL;
  g_autofree char *budget = NULL;
  gboolean in_place = FALSE, tunes = FALSE;
  g_auto(RunSetup) setup = {0};
  const GOptionEntry own[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, (gpointer)&output,
       "Write to OUT instead of standard output", "OUT"},
      {"in-place", 0, 0, G_OPTION_ARG_NONE, &in_place, "Overwrite FILE", NULL},
      {"emit-script", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&script,
       "Write what was done to FILE, as steps", "FILE"},
      {"dump-after", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&tactic,
       "List the loops after this tactic or pass, on standard error", "TACTIC"},
      {"tune", 0, 0, G_OPTION_ARG_NONE, &tunes, "Time other plans and tile sizes; keep the fastest",
       NULL},
      {"budget", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&budget, "Let --tune take this long (60)",
       "SECONDS"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(GArray) all = run_setup_entries(&setup, own);
  const GOptionEntry *entries = &g_array_index(all, GOptionEntry, 0);
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries,
                      TAKES_SOURCE | TAKES_OPTIMIZE | TAKES_SCRIPT | TAKES_STRATEGY, error);
  if (!arguments)
    return false;
  if (in_place && output && !file_same(output, arguments->file))
    return fail(error, ERROR_USAGE, "-o and --in-place name different outputs; give one of them");
  if (!in_place && !arguments_check_output(arguments, output, error))
    return false;
  if (!check_scripts(arguments, script, output, error))
    return false;
  arguments->options.records_script = script != NULL;
  arguments->options.dump_after = tactic;
  arguments->options.compiler = setup.settings.compiler;
  if (tactic && (arguments->options.strategy || arguments->options.only_inspects))
    return fail(error, ERROR_USAGE, "--dump-after needs tactics; give the strategy by --apply");
  if (!tunes && (budget || run_setup_is_given(&setup)))
    return fail(error, ERROR_USAGE,
                "--budget, and the options that run the program, go with --tune");
  if (tunes && !(check_folder(output, error) && check_folder(script, error)))
    return false;

  g_autoptr(Optimized) optimized = tunes
                                       ? tuning_run(arguments, &setup, budget, error)
                                       : optimize_file(arguments->file, &arguments->options, error);
  if (!optimized || !spares_inputs(optimized, script, error) ||
      (!in_place && !spares_inputs(optimized, output, error)))
    return false;
  g_autoptr(GPtrArray) outlooks = project_outlooks(arguments->file, arguments->compiler_words,
                                                   arguments->database, &arguments->options);
  if ((script && !file_write(script, optimized->script, error)) ||
      !file_write(in_place ? arguments->file : output, optimized->text, error))
    return false;
  fputs(optimized->listing->str, stderr);
  fputs(optimized->summary->str, stderr);
  fputs(optimized->skipped ? optimized->skipped->str : "", stderr);
  for_each (Outlook, outlook, outlooks)
    fprintf(stderr, "%s:%u:%u: note: %s\n", arguments->file, outlook->line, outlook->column,
            outlook->text);
  if (optimized->regions_changed && flags_predate_c99(arguments->options.compiler_flags))
    fprintf(stderr, "%s: note: " ADVICE_FOR_C89 ", or the original loops run\n", arguments->file);
  if (optimized->fusing_at)
    fprintf(stderr,
            "%s: note: give -ffp-contract=off to opt and the compiler, or these loops may run as "
            "written, to keep their bits\n",
            optimized->fusing_at);
  return true;
}

const Command opt_command = {
    .name = "opt",
    .usage = "FILE [-o OUT] [OPTION...] [-- COMPILER FLAGS]",
    .purpose = "Rewrite the loops of a C file as faster C with the same results",
    .example = "prog.c -o fast.c -- -I. -DN=2000",
    .run = opt_run,
};
