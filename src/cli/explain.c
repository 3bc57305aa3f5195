/* loopwright explain: each loop's kind and the reason for it. */
#include "explain/explain.h"
#include "cli/arguments.h"
#include "support/page.h"

#include <stdio.h>

static bool explain_run(const Command *command, char **words, GError **error) {
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
                                  G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries, TAKES_SOURCE | TAKES_OPTIMIZE, error);
  if (!arguments)
    return false;
  g_autoptr(Source) source = source_read(arguments->file, arguments->options.compiler_flags, error);
  g_autoptr(Explanation) explanation =
      source ? explanation_new(source, arguments->options.functions, error) : NULL;
  g_autoptr(Optimized) optimized =
      explanation ? optimize_source(source, &arguments->options, error) : NULL;
  if (!optimized)
    return false;
  explanation->regions = optimized->regions;
  if (as_json) {
    json_auto_t *report = explanation_json(explanation);
    json_dumpf(report, stdout, JSON_INDENT(2));
    putchar('\n');
  } else {
    g_autoptr(GString) text = explanation_text(explanation, output_wants_colour());
    fputs(text->str, stdout);
  }
  return true;
}

const Command explain_command = {
    .name = "explain",
    .usage = "FILE [OPTION...] [-- COMPILER FLAGS]",
    .purpose = "Say of each loop whether it can run in parallel, and why",
    .example = "prog.c --function solve",
    .run = explain_run,
};
