/* The command-line grammar that the subcommands share: OPTIONS FILE [WORDS] [-- COMPILER FLAGS]. */
#include "cli/arguments.h"

#include "compiler/database.h"
#include "support/files.h"
#include "support/spelling.h"
#include "transform/script.h"

#include <stdio.h>

static void add_entries(GArray *all, const GOptionEntry *entries) {
  for (; entries && entries->long_name; entries++)
    g_array_append_vals(all, entries, 1);
}

GArray *entries_joined(const GOptionEntry *first, const GOptionEntry *second) {
  GArray *all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  add_entries(all, first);
  add_entries(all, second);
  return all;
}

static void print_help(const Command *command, const GOptionEntry *entries) {
  printf("Usage: loopwright %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
         command->purpose);
  for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
    if (entry->flags & G_OPTION_FLAG_HIDDEN)
      continue;
    const char letter[] = {'-', entry->short_name, ',', 0};
    g_autofree char *name = g_strjoin(" ", entry->long_name, entry->arg_description, NULL);
    printf("  %3s --%-20s %s\n", entry->short_name ? letter : "", name, entry->description);
  }
  printf("\nExample:\n  loopwright %s %s\n", command->name, command->example);
}

static bool fail_unknown_option(const Command *command, const char *word,
                                const GOptionEntry *entries, unsigned takes, GError **error) {
  g_autoptr(GPtrArray) names = words_new();
  for (const GOptionEntry *entry = entries; entry->long_name; entry++)
    g_ptr_array_add(names, g_strconcat("--", entry->long_name, NULL));
  g_autofree char *typed = g_strndup(word, strcspn(word, "="));
  const char *nearest = spelling_nearest(typed, (const char *const *)words_view(names));
  if (nearest)
    return fail(error, ERROR_USAGE, "unknown option '%s'; did you mean '%s'?", typed, nearest);
  if (takes & TAKES_SOURCE && word[1] != '-')
    return fail(error, ERROR_USAGE,
                "unknown option '%s'; compiler flags go after --, as in '-- %s'", word, word);
  return fail(error, ERROR_USAGE, "unknown option '%s'; see 'loopwright %s --help'", typed,
              command->name);
}

static const GOptionEntry *entry_find(const GOptionEntry *entries, const char *word) {
  for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
    gsize length = strlen(entry->long_name);
    if (word[1] == '-'
            ? strcspn(word + 2, "=") == length && g_str_has_prefix(word + 2, entry->long_name)
            : word[1] == entry->short_name && !word[2])
      return entry;
  }
  return NULL;
}

/* Sorts the words before `--`, and returns those after it. GOption alone would take -fopenmp for
   seven one-letter options, and would not tell which word it does not know. */
static char **sort_words(const Command *command, char **words, const GOptionEntry *entries,
                         unsigned takes, GPtrArray *options, GPtrArray *operands, GError **error) {
  for (; *words; words++) {
    const char *word = *words;
    if (takes & TAKES_COMMAND && operands->len > 0) {
      words_add(operands, word);
      continue;
    }
    if (g_str_equal(word, "--") && takes & TAKES_PROGRAM && words[1])
      word = *++words;
    else if (g_str_equal(word, "--"))
      return words + 1;
    if (word[0] != '-' || !word[1]) {
      words_add(operands, word);
      continue;
    }
    const GOptionEntry *entry = entry_find(entries, word);
    if (!entry) {
      fail_unknown_option(command, word, entries, takes, error);
      return NULL;
    }
    bool joined = strchr(word, '=') != NULL;
    if (entry->arg == G_OPTION_ARG_NONE && joined) {
      fail(error, ERROR_USAGE, "--%s takes no value", entry->long_name);
      return NULL;
    }
    words_add(options, word);
    if (entry->arg != G_OPTION_ARG_NONE && !joined && words[1] && !g_str_equal(words[1], "--"))
      words_add(options, *++words);
  }
  return words;
}

static bool parse_options(const GPtrArray *options, const GOptionEntry *entries, GError **error) {
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_add_main_entries(context, entries, NULL);
  g_auto(GStrv) words = g_strdupv(words_view(options));
  g_autoptr(GError) cause = NULL;
  return g_option_context_parse_strv(context, &words, &cause) ||
         fail(error, ERROR_USAGE, "%s", cause->message);
}

static bool check_operands(const Command *command, const GPtrArray *operands, char **after_dashes,
                           unsigned takes, GError **error) {
  if (operands->len == 0)
    return fail(error, ERROR_USAGE, "too few arguments\nUsage: loopwright %s %s", command->name,
                command->usage);
  if (operands->len > 1 && !(takes & (TAKES_WORDS | TAKES_COMMAND)))
    return fail(error, ERROR_USAGE, "unexpected argument '%s'%s", words_view(operands)[1],
                takes & TAKES_SOURCE ? "; other sources and compiler flags go after --" : "");
  if (*after_dashes && !(takes & TAKES_SOURCE))
    return fail(error, ERROR_USAGE, "'%s' takes nothing after --", command->name);
  return true;
}

static bool collect_compiler_words(Arguments *arguments, const char *database, char **after_dashes,
                                   GError **error) {
  g_autoptr(GPtrArray) all = words_new();
  if (database && *arguments->file && !database_add_flags(database, arguments->file, all, error))
    return false;
  words_add_all(all, after_dashes);
  arguments->database = g_strdup(database);
  arguments->extra_words = g_strdupv(after_dashes);
  arguments->compiler_words = g_strdupv(words_view(all));
  g_autoptr(CompilerLine) line = compiler_line_parse(arguments->compiler_words, NULL);
  g_autoptr(GPtrArray) flags = words_new();
  compiler_line_select(line, ROLE_FLAG, flags);
  arguments->options.compiler_flags = g_strdupv(words_view(flags));
  return true;
}

static bool add_script(Arguments *arguments, const char *name, const GString *text,
                       GError **error) {
  Script *script = text ? script_parse(name, text, error) : NULL;
  if (!arguments->options.scripts)
    arguments->options.scripts = g_ptr_array_new_with_free_func((GDestroyNotify)script_free);
  if (script)
    g_ptr_array_add(arguments->options.scripts, script);
  return script;
}

static bool read_scripts(Arguments *arguments, char **paths, char **steps, GError **error) {
  for (; paths && *paths; paths++) {
    g_autoptr(GString) text = file_read(*paths, error);
    if (!add_script(arguments, *paths, text, error))
      return false;
  }
  for (; steps && *steps; steps++) {
    g_autoptr(GString) text = g_string_new(*steps);
    if (!add_script(arguments, "--apply", text, error))
      return false;
  }
  return true;
}

static bool read_strategy(Arguments *arguments, const char *name, const char *tile,
                          GError **error) {
  enum { LARGEST_TILE = 4096 };
  OptimizeOptions *options = &arguments->options;
  options->only_inspects = g_strcmp0(name, "inspect") == 0;
  options->strategy = g_strcmp0(name, "slices") == 0 ? STRATEGY_SLICES
                      : g_strcmp0(name, "free") == 0 ? STRATEGY_FREE
                                                     : STRATEGY_AUTO;
  if (name && !options->strategy && !options->only_inspects && !g_str_equal(name, "auto"))
    return fail(error, ERROR_USAGE, "--strategy is auto, slices, free or inspect, not '%s'", name);
  if ((options->strategy || options->only_inspects) && options->scripts)
    return fail(error, ERROR_USAGE, "a script alone says what is done; make `%s` one of its steps",
                name);
  guint64 size = 0;
  if (tile && (options->strategy != STRATEGY_FREE ||
               !g_ascii_string_to_unsigned(tile, 10, 2, LARGEST_TILE, &size, NULL)))
    return fail(error, ERROR_USAGE, "--tile goes with --strategy free, and is from 2 to %d",
                LARGEST_TILE);
  options->step_tile = (int)size;
  return true;
}

Arguments *arguments_parse(const Command *command, char **words, const GOptionEntry *entries,
                           unsigned takes, GError **error) {
  g_autoptr(Arguments) arguments = g_new0(Arguments, 1);
  g_autofree char *database = NULL;
  gboolean reassociate = FALSE, help = FALSE;
  const GOptionEntry optimize_entries[] = {
      {"reassociate", 0, 0, G_OPTION_ARG_NONE, &reassociate,
       "Let floating-point sums and products be reordered", NULL},
      {"function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&arguments->options.functions,
       "Touch only this function (repeatable)", "NAME"},
      G_OPTION_ENTRY_NULL};
  g_auto(GStrv) script_paths = NULL, steps = NULL;
  const GOptionEntry script_entries[] = {
      {"script", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&script_paths,
       "Apply just the steps in this file", "FILE"},
      {"apply", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&steps,
       "Apply just these steps, after any --script", "'STEP; STEP'"},
      G_OPTION_ENTRY_NULL};
  const GOptionEntry script_file_entries[] = {
      {"script", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&script_paths,
       "Take the steps in this file for the source that it names (repeatable)", "FILE"},
      G_OPTION_ENTRY_NULL};
  g_autofree char *strategy = NULL, *tile = NULL;
  const GOptionEntry strategy_entries[] = {
      {"strategy", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&strategy,
       "auto, slices, free or, to find dependences at run time, inspect", "NAME"},
      {"tile", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&tile,
       "With --strategy free, schedule tiles of this size", "SIZE"},
      G_OPTION_ENTRY_NULL};
  const GOptionEntry source_entries[] = {
      {"build-dir", 'p', 0, G_OPTION_ARG_FILENAME, (gpointer)&database,
       "Take the file's flags from DIR/compile_commands.json", "DIR"},
      G_OPTION_ENTRY_NULL};
  const GOptionEntry help_entries[] = {
      {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL}, G_OPTION_ENTRY_NULL};
  g_autoptr(GArray) all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  add_entries(all, entries);
  add_entries(all, takes & TAKES_STRATEGY ? strategy_entries : NULL);
  add_entries(all, takes & TAKES_SCRIPT ? script_entries : NULL);
  add_entries(all, takes & TAKES_SCRIPT_FILES ? script_file_entries : NULL);
  add_entries(all, takes & TAKES_OPTIMIZE ? optimize_entries : NULL);
  add_entries(all, takes & TAKES_SOURCE ? source_entries : NULL);
  add_entries(all, help_entries);
  entries = &g_array_index(all, GOptionEntry, 0);

  g_autoptr(GPtrArray) options = words_new();
  g_autoptr(GPtrArray) operands = words_new();
  words_add(options, command->name);
  char **after_dashes = sort_words(command, words, entries, takes, options, operands, error);
  if (!after_dashes || !parse_options(options, entries, error))
    return NULL;
  if (help) {
    print_help(command, entries);
    exit(0);
  }
  if (takes & TAKES_PROJECT && database && !operands->len)
    words_add(operands, "");
  if (!check_operands(command, operands, after_dashes, takes, error))
    return NULL;
  arguments->file = g_strdup(words_view(operands)[0]);
  arguments->words = g_strdupv(words_view(operands) + 1);
  arguments->options.reassociate = reassociate;
  if (!collect_compiler_words(arguments, database, after_dashes, error) ||
      !read_scripts(arguments, script_paths, steps, error) ||
      !read_strategy(arguments, strategy, tile, error))
    return NULL;
  return g_steal_pointer(&arguments);
}

bool arguments_check_output(const Arguments *arguments, const char *output, GError **error) {
  if (!output || !g_file_test(output, G_FILE_TEST_IS_REGULAR))
    return true;
  bool is_input = file_same(output, arguments->file);
  for (char **word = arguments->compiler_words; *word; word++)
    is_input = is_input || file_same(output, *word);
  return !is_input ||
         fail(error, ERROR_INPUT, "%s is an input; only 'opt --in-place' overwrites one", output);
}

void arguments_free(Arguments *arguments) {
  if (!arguments)
    return;
  g_free(arguments->file);
  g_strfreev(arguments->words);
  g_free(arguments->database);
  g_strfreev(arguments->extra_words);
  g_strfreev(arguments->compiler_words);
  g_strfreev(arguments->options.functions);
  g_strfreev(arguments->options.compiler_flags);
  g_clear_pointer(&arguments->options.scripts, g_ptr_array_unref);
  g_free(arguments);
}
