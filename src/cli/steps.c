/* loopwright steps: the loops under the names that scripts use, and what may be done to one. */
#include "cli/arguments.h"

#include <stdio.h>

static bool steps_run(const Command *command, char **words, GError **error) {
  g_autofree char *loop = NULL;
  const GOptionEntry entries[] = {{"loop", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&loop,
                                   "List the steps that are legal on this loop", "LOOP"},
                                  G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries, TAKES_SOURCE | TAKES_OPTIMIZE | TAKES_SCRIPT, error);
  if (!arguments)
    return false;
  g_autofree char *label = loop ? g_strconcat(loop[0] == '@' ? "" : "@", loop, NULL) : NULL;
  arguments->options.only_lists = true;
  arguments->options.choices_for = label;
  g_autoptr(Optimized) optimized = optimize_file(arguments->file, &arguments->options, error);
  if (!optimized)
    return false;
  fputs(optimized->listing->str, stdout);
  if (!loop)
    fputs(optimized->summary->str, stderr);
  return true;
}

const Command steps_command = {
    .name = "steps",
    .usage = "FILE [--loop LOOP] [OPTION...] [-- COMPILER FLAGS]",
    .purpose = "List the loops as scripts name them, or the steps that are legal on one",
    .example = "prog.c --apply 'fuse @12 @15' --loop 12",
    .run = steps_run,
};
