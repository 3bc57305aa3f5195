/* loopwright explain: each loop's kind and the reason for it. */
#include "explain/explain.h"
#include "cli/arguments.h"
#include "compiler/database.h"
#include "explain/survey.h"
#include "support/files.h"
#include "support/page.h"

#include <stdio.h>

/* What is said of one file, in either form. */
typedef struct {
  char *text;
  json_t *json;
} Account;

/* Functions of other files go by their own names. */
static Account account_of(const Explanation *explanation, bool has_project) {
  g_autoptr(GString) text = explanation_text(explanation, output_wants_colour());
  json_t *json = explanation_json(explanation);
  if (!has_project)
    return (Account){g_strdup(text->str), json};
  g_autofree char *spelled = json_dumps(json, 0), *plain = imports_plain_names(spelled);
  json_decref(json);
  return (Account){imports_plain_names(text->str), json_loads(plain, 0, NULL)};
}

static bool explain_source(const Arguments *arguments, const Invocation *invocation, bool advises,
                           Account *account, GError **error) {
  g_autoptr(GPtrArray) flags = words_new();
  compiler_line_select(invocation->line, ROLE_FLAG, flags);
  OptimizeOptions options = arguments->options, all = options;
  options.compiler_flags = all.compiler_flags = words_view(flags);
  g_autoptr(Source) source = source_read(invocation->source, options.compiler_flags, error);
  if (!source)
    return false;
  g_autoptr(GArray) headers = source_included_loops(source);
  bool has_project =
      headers->len || arguments->database || compiler_line_has_role(invocation->line, ROLE_SOURCE);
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
  if (has_project &&
      !explanation_add_project(explanation, invocation, &all, needs_project ? error : &cause) &&
      needs_project)
    return false;
  if (cause)
    fprintf(stderr, "%s: note: it is explained without other files: %s\n", source->path,
            message_body(cause->message));
  if (advises)
    explanation_advise(explanation, invocation, &all);
  *account = account_of(explanation, has_project);
  return true;
}

/* Adds its JSON to `explanations`. Text is printed only for a file alone, and a project's summary
   needs no advice. */
static bool explain_file(const Arguments *arguments, const char *path, bool as_text,
                         json_t *explanations, GError **error) {
  bool is_alone = path == arguments->file;
  g_auto(GStrv) compiler = compiler_command(NULL, error);
  g_autoptr(Scratch) scratch = compiler ? scratch_new(error) : NULL;
  g_autoptr(GPtrArray) words = words_new();
  if (!scratch || (!is_alone && !database_add_flags(arguments->database, path, words, error)))
    return false;
  words_add_all(words, arguments->compiler_words);
  words_add(words, "-c");
  g_autoptr(CompilerLine) line = compiler_line_parse(words_view(words), NULL);
  Account account;
  if (!explain_source(arguments, &(Invocation){compiler, line, path, arguments->database, scratch},
                      is_alone || !as_text, &account, error))
    return false;
  fputs(is_alone && as_text ? account.text : "", stdout);
  g_free(account.text);
  json_array_append_new(explanations, account.json);
  return true;
}

/* A file that cannot be read does not stop the others. */
static bool explain_project(const Arguments *arguments, bool as_text, json_t *explanations,
                            GError **error) {
  if (arguments->options.functions)
    return fail(error, ERROR_USAGE, "--function needs the C file that defines it");
  g_autoptr(GPtrArray) sources = database_sources(arguments->database);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for_each (char, source, sources) {
    g_autofree char *whole = g_canonicalize_filename(source, NULL);
    char *path = path_for_people(whole);
    g_autoptr(GError) cause = NULL;
    if (g_hash_table_add(seen, path) &&
        !explain_file(arguments, path, as_text, explanations, &cause))
      fprintf(stderr, "%s\nloopwright: %s is left out\n", g_strchomp(cause->message), path);
  }
  return json_array_size(explanations) ||
         fail(error, ERROR_INPUT, "%s has no compile_commands.json with a C file that can be read",
              arguments->database);
}

static bool explain_run(const Command *command, char **words, GError **error) {
  gboolean as_json = FALSE, as_sarif = FALSE;
  const GOptionEntry entries[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
                                  {"sarif", 0, 0, G_OPTION_ARG_NONE, &as_sarif,
                                   "Print SARIF, for editors and code review", NULL},
                                  G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments = arguments_parse(
      command, words, entries, TAKES_SOURCE | TAKES_OPTIMIZE | TAKES_PROJECT, error);
  if (!arguments)
    return false;
  if (as_json && as_sarif)
    return fail(error, ERROR_USAGE, "give --json or --sarif, not both");
  bool is_project = arguments->database && !*arguments->file, as_text = !as_json && !as_sarif;
  g_autoptr(json_t) explanations = json_array();
  if (!(is_project ? explain_project(arguments, as_text, explanations, error)
                   : explain_file(arguments, arguments->file, as_text, explanations, error)))
    return false;
  g_autoptr(json_t) survey = survey_json(explanations);
  g_autoptr(json_t) report = as_sarif     ? survey_sarif(explanations)
                             : is_project ? json_pack("{si sO sO}", "version", EXPLANATION_VERSION,
                                                      "summary", survey, "files", explanations)
                                          : json_incref(json_array_get(explanations, 0));
  g_autoptr(GString) text = !as_text     ? json_text(report)
                            : is_project ? survey_text(survey, output_wants_colour())
                                         : NULL;
  return !text || file_write(NULL, text, error);
}

const Command explain_command = {
    .name = "explain",
    .usage = "FILE | -p DIR [OPTION...] [-- COMPILER FLAGS]",
    .purpose = "Say of each loop whether it can run in parallel, and why",
    .example = "prog.c --function solve",
    .run = explain_run,
};
