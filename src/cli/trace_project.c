#include "cli/trace_project.h"

#include "compiler/database.h"
#include "profile/saved.h"

static void add_project_file(GPtrArray *project, const char *path, GPtrArray *flags,
                             const Arguments *arguments) {
  g_autoptr(CompilerLine) extra = compiler_line_parse(arguments->extra_words, NULL);
  compiler_line_select(extra, ROLE_FLAG, flags);
  g_ptr_array_add(project, project_file_new(path, flags));
}

static void add_database(GPtrArray *project, const Arguments *arguments) {
  g_autoptr(GPtrArray) sources = database_sources(arguments->database);
  for_each (char, source, sources) {
    g_autoptr(GPtrArray) flags = words_new();
    if (database_add_flags(arguments->database, source, flags, NULL))
      add_project_file(project, source, flags, arguments);
  }
}

/* The hottest, or the hottest that holds this line. */
static const json_t *profiled_loop(const json_t *profile, int line) {
  if (!line)
    return profile_hottest_loop(profile);
  for_each_json (loop, json_object_get(profile, "loops"))
    if (field_number(loop, "line", 0) <= line && line <= field_number(loop, "end_line", 0))
      return loop;
  return NULL;
}

static char *command_text(const json_t *command) {
  GString *text = g_string_new(NULL);
  for_each_json (word, command) {
    g_autofree char *quoted = g_shell_quote(json_is_string(word) ? json_string_value(word) : "");
    g_string_append_printf(text, "%s ", quoted);
  }
  return g_string_free(text, FALSE);
}

static void free_json(void *json) { json_decref(json); }

static bool follow_profile(TraceOptions *options, const Arguments *arguments, GPtrArray *project,
                           Arena *arena, GError **error) {
  const json_t *profile = arena_keep(arena, profile_load(arguments->file, error), free_json);
  if (!profile)
    return false;
  const json_t *loop = profiled_loop(profile, options->line),
               *unit = profile_unit_of(profile, loop);
  if (!loop)
    return fail(error, ERROR_INPUT, "%s ranks no loop%s", arguments->file,
                options->line ? " on that line" : "");
  options->loop_file = field_text(loop, "file", "");
  options->line = options->line ? options->line : (int)field_number(loop, "line", 1);
  if (!unit)
    return fail(
        error, ERROR_INPUT,
        "%s was not built through `loopwright cc`, so its flags are not known; trace it with "
        "--loop %d, and -p DIR or flags after --",
        options->loop_file, options->line);
  GPtrArray *words = arena_keep(arena, words_new(), (GDestroyNotify)g_ptr_array_unref);
  GPtrArray *command = arena_keep(arena, words_new(), (GDestroyNotify)g_ptr_array_unref);
  unit_add_flags(unit, words);
  for_each_json (link, json_object_get(profile, "links"))
    link_add_words(link, NULL, words);
  words_add_all(words, arguments->extra_words);
  words_add_json(command, json_object_get(profile, "command"));
  options->file = unit_source(unit);
  options->compiler_words = words_view(words);
  if (!options->compiler)
    options->compiler = arena_keep(arena, command_text(json_object_get(unit, "compiler")), g_free);
  options->directory = field_text(profile, "directory", NULL);
  if (!options->arguments && command->len)
    options->arguments = words_view(command) + 1;
  for_each_json (other, json_object_get(profile, "units")) {
    g_autoptr(GPtrArray) flags = words_new();
    unit_add_flags(other, flags);
    add_project_file(project, unit_source(other), flags, arguments);
  }
  return true;
}

/* Such an object would win over the project's source, and then run unseen. */
static bool names_object(char *const *words) {
  while (*words && !g_str_has_suffix(*words, ".o"))
    words++;
  return *words;
}

bool trace_options_add_project(TraceOptions *options, const Arguments *arguments, Arena *arena,
                               GError **error) {
  GPtrArray *project =
      arena_keep(arena, g_ptr_array_new_with_free_func((GDestroyNotify)project_file_free),
                 (GDestroyNotify)g_ptr_array_unref);
  options->project = project;
  if (arguments->database && !names_object(arguments->extra_words))
    add_database(project, arguments);
  return !profile_is_saved_in(arguments->file) ||
         follow_profile(options, arguments, project, arena, error);
}
