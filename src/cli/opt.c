/* loopwright opt: writes the optimized C. */
#include "cli/arguments.h"
#include "support/files.h"

#include <stdio.h>

static bool opt_run(const Command *command, char **words, GError **error) {
  g_autofree char *output = NULL;
  gboolean in_place = FALSE;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, (gpointer)&output,
       "Write to OUT instead of standard output", "OUT"},
      {"in-place", 0, 0, G_OPTION_ARG_NONE, &in_place, "Overwrite FILE", NULL},
      G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries, TAKES_SOURCE | TAKES_OPTIMIZE, error);
  if (!arguments)
    return false;
  if (in_place && output && !file_same(output, arguments->file))
    return fail(error, ERROR_USAGE, "-o and --in-place name different outputs; give one of them");
  if (!in_place && !arguments_check_output(arguments, output, error))
    return false;

  g_autoptr(Optimized) optimized = optimize_file(arguments->file, &arguments->options, error);
  if (!optimized || !file_write(in_place ? arguments->file : output, optimized->text, error))
    return false;
  fputs(optimized->summary->str, stderr);
  return true;
}

const Command opt_command = {
    .name = "opt",
    .usage = "FILE [-o OUT] [OPTION...] [-- COMPILER FLAGS]",
    .purpose = "Rewrite the loops of a C file as faster C with the same results",
    .example = "prog.c -o fast.c -- -I. -DN=2000",
    .run = opt_run,
};
