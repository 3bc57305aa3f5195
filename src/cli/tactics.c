/* loopwright tactics: all that a script can say. */
#include "cli/command.h"
#include "support/diagnostic.h"
#include "tactics/named.h"

#include <stdio.h>

static void print_entry(const char *name, const char *arguments, const char *purpose) {
  enum { WIDTH = 40 };
  g_autofree char *usage = g_strchomp(g_strjoin(" ", name, arguments, NULL));
  if (strlen(usage) < WIDTH)
    printf("  %-*s%s\n", WIDTH, usage, purpose);
  else
    printf("  %s\n  %*s%s\n", usage, WIDTH, "", purpose);
}

static bool tactics_run(const Command *command, char **words, GError **error) {
  if (words[0] && !g_strv_contains((const char *[]){"--help", "-h", NULL}, words[0]))
    return fail(error, ERROR_USAGE, "'tactics' takes no arguments");
  if (words[0]) {
    printf("Usage: loopwright tactics [--help]\n\n%s.\n\nExample:\n  loopwright tactics\n",
           command->purpose);
    return true;
  }
  printf("The default pipeline: ");
  for (const PipelineStage *stage = default_pipeline; stage->name; stage++)
    printf("%s%s", stage->name, stage[1].name ? "; " : "\n\n");
  puts("Tactics act on every region, or with a loop after their name on that loop's region.");
  for (const NamedTactic *tactic = named_tactics; tactic->name; tactic++)
    print_entry(tactic->name, tactic->options, tactic->purpose);
  print_entry("inspect", "[STAKE%]",
              "Find at run time which iterations of a sweep may run together");
  puts("\nSteps do one thing, or say why not. A LOOP is like @12, a STATEMENT like S14, and a PART "
       "either.");
  for (const StepKind *kind = step_kinds; kind->name; kind++)
    print_entry(kind->name, kind->arguments, kind->purpose);
  return true;
}

const Command tactics_command = {
    .name = "tactics",
    .usage = "[--help]",
    .purpose = "List the default pipeline, and the tactics and steps that scripts can use",
    .example = "",
    .run = tactics_run,
};
