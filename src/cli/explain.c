/* loopwright explain: each loop's kind and the reason for it. */
#include "explain/explain.h"
#include "cli/arguments.h"
#include "support/page.h"

#include <stdio.h>

static bool add_project(Explanation *explanation, const Arguments *arguments, GError **error) {
  g_auto(GStrv) compiler = compiler_command(NULL, error);
  g_autoptr(Scratch) scratch = compiler ? scratch_new(error) : NULL;
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, arguments->compiler_words);
  words_add(words, "-c");
  g_autoptr(CompilerLine) line = compiler_line_parse(words_view(words), NULL);
  return scratch && explanation_add_project(explanation,
                                            &(Invocation){compiler, line, arguments->file,
                                                          arguments->database, scratch},
                                            &arguments->options, error);
}

static bool explain_run(const Command *command, char **words, GError **error) {
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
                                  G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries, TAKES_SOURCE | TAKES_OPTIMIZE, error);
  if (!arguments)
    return false;
  g_autoptr(Source) source = source_read(arguments->file, arguments->options.compiler_flags, error);
  if (!source)
    return false;
  g_autoptr(CompilerLine) line = compiler_line_parse(arguments->compiler_words, NULL);
  g_autoptr(GArray) headers = source_included_loops(source);
  bool has_project =
      headers->len || arguments->database || compiler_line_has_role(line, ROLE_SOURCE);
  OptimizeOptions options = arguments->options;
  g_autoptr(GPtrArray) own = words_new();
  for (char **name = options.functions; name && *name; name++)
    if (!has_project || source_check_functions(source, (char *[]){*name, NULL}, NULL))
      words_add(own, *name);
  bool needs_project = options.functions && own->len < g_strv_length(options.functions);
  options.functions = options.functions ? words_view(own) : NULL;
  g_autoptr(Explanation) explanation = explanation_new(source, options.functions, error);
  g_autoptr(Optimized) optimized = explanation ? optimize_source(source, &options, error) : NULL;
  if (!optimized)
    return false;
  explanation->regions = optimized->regions;
  g_autoptr(GError) cause = NULL;
  if (has_project && !add_project(explanation, arguments, needs_project ? error : &cause) &&
      needs_project)
    return false;
  if (cause)
    fprintf(stderr, "%s: note: it is explained without other files: %s\n", source->path,
            message_body(cause->message));
  if (as_json) {
    json_auto_t *report = explanation_json(explanation);
    g_autofree char *text = json_dumps(report, JSON_INDENT(2));
    g_autofree char *plain = imports_plain_names(text);
    puts(has_project ? plain : text);
  } else {
    g_autoptr(GString) text = explanation_text(explanation, output_wants_colour());
    g_autofree char *plain = imports_plain_names(text->str);
    fputs(has_project ? plain : text->str, stdout);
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
