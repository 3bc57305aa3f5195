/* A run of one unit repeats the project's own link, with that unit's source in place of its object.
 */
#include "workbench/project.h"

#include "profile/saved.h"
#include "support/files.h"

#include <glib/gstdio.h>

Project *project_open(const char *path, GError **error) {
  json_t *profile = profile_load(path, error);
  if (!profile)
    return NULL;
  g_chdir(field_text(profile, "directory", ".")); /* without it, the table can still be read */
  return g_memdup2(&(Project){arena_new(), profile, NULL}, sizeof(Project));
}

void project_free(Project *project) {
  arena_free(project->arena);
  json_decref(project->profile);
  json_decref(project->ceilings);
  g_free(project);
}

static GPtrArray *kept_words(Project *project) {
  return arena_keep(project->arena, words_new(), (GDestroyNotify)g_ptr_array_unref);
}

static char *quoted(Project *project, const json_t *words, size_t first) {
  g_autoptr(GString) text = g_string_new(NULL);
  for_each_json (word, words) {
    g_autofree char *one = g_shell_quote(json_is_string(word) ? json_string_value(word) : "");
    if (word_index >= first)
      g_string_append_printf(text, "%s ", one);
  }
  return text->len ? (char *)arena_printf(project->arena, "%s", text->str) : NULL;
}

static void prepare_run(Project *project, const json_t *link, Job *job) {
  const json_t *command = json_object_get(project->profile, "command");
  const char *name = json_string_value(json_array_get(command, 0));
  const char *output = field_text(link, "output", "");
  g_autofree char *program = name ? g_find_program_in_path(name) : NULL;
  job->argument_text = quoted(project, command, 1);
  if (!link)
    job->cannot_run = "The link of this program was not recorded. Link through `loopwright cc` too "
                      "(in CMake, CMAKE_C_LINKER_LAUNCHER), and profile again.";
  else if (!program)
    job->cannot_run = "The program that was profiled is gone; build it again.";
  else if (g_strv_contains((const char *const *)job->compiler_words, "-shared"))
    job->run.host = (char *)arena_printf(project->arena, "%s", program);
  else if (!file_same(program, output))
    job->cannot_run = arena_printf(
        project->arena, "The profile is of %s, which started %s; profile that by itself.", name,
        output);
}

bool project_prepare_job(Project *project, const char *name, Job *job, GError **error) {
  guint64 index;
  const json_t *unit = g_ascii_string_to_unsigned(name, 10, 0, G_MAXINT, &index, NULL)
                           ? json_array_get(json_object_get(project->profile, "units"), index)
                           : NULL;
  if (!unit)
    return fail(error, ERROR_USAGE, "the profile has no such unit");
  const json_t *link =
      json_array_get(json_object_get(project->profile, "links"), field_number(unit, "link", -1));
  GPtrArray *flags = kept_words(project), *words = kept_words(project);
  job->file = unit_source(unit);
  link_add_words(link, job->file, words);
  unit_add_flags(unit, flags);
  words_add_all(words, words_view(flags));
  job->compiler_words = words_view(words);
  job->options.compiler_flags = words_view(flags);
  job->options.reassociate = field_is_true(unit, "reassociate");
  job->run.compiler = quoted(project, json_object_get(unit, "compiler"), 0);
  job->run.style = BUILD_AS_GIVEN;
  prepare_run(project, link, job);
  return true;
}
