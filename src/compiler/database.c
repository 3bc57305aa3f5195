/* The flags that compile_commands.json records for a file. */
#include "compiler/database.h"

#include "support/files.h"
#include "support/json.h"

static const char *const folder_options[] = {"-I",        "-iquote",    "-isystem",  "-idirafter",
                                             "-isysroot", "--sysroot=", "--sysroot", NULL};
/* These name a file in the compiler's folder or, failing that, on the include path. */
static const char *const header_options[] = {"-include", "-imacros", NULL};

static char *path_from(const char *directory, const char *path) {
  return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(directory, path, NULL);
}

static bool add_with_path(const CompilerArgument *argument, const char *const *options,
                          bool must_exist, const char *directory, GPtrArray *flags) {
  for (; *options; options++) {
    const char *value = compiler_argument_value(argument, *options);
    g_autofree char *path = value ? path_from(directory, value) : NULL;
    if (!path || (must_exist && !g_file_test(path, G_FILE_TEST_EXISTS)))
      continue;
    if (argument->operand)
      WORDS_ADD(flags, *options, path);
    else
      g_ptr_array_add(flags, g_strconcat(*options, path, NULL));
    return true;
  }
  return false;
}

/* NULL if the entry has no readable command. */
static char **entry_words(const json_t *entry) {
  const json_t *list = json_object_get(entry, "arguments");
  const char *command = json_string_value(json_object_get(entry, "command"));
  g_auto(GStrv) words = NULL;
  if (json_array_size(list) > 0) {
    words = g_new0(char *, json_array_size(list) + 1);
    for (gsize i = 0; i < json_array_size(list); i++)
      if (!(words[i] = g_strdup(json_string_value(json_array_get(list, i)))))
        return NULL;
  } else if (command) {
    g_shell_parse_argv(command, NULL, &words, NULL);
  }
  return g_steal_pointer(&words);
}

void database_add_command_flags(char *const *words, const char *directory, GPtrArray *flags) {
  g_autoptr(CompilerLine) line = compiler_line_parse(words, directory);
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    if (argument->role == ROLE_FLAG &&
        !add_with_path(argument, folder_options, false, directory, flags) &&
        !add_with_path(argument, header_options, true, directory, flags))
      compiler_argument_append(argument, flags);
  }
}

static char *database_path(const char *location) {
  return g_file_test(location, G_FILE_TEST_IS_DIR)
             ? g_build_filename(location, "compile_commands.json", NULL)
             : g_strdup(location);
}

static bool check_entries(const json_t *entries, const char *path, GError **error) {
  if (!json_is_array(entries))
    return fail(error, ERROR_INPUT, "%s: expected a list of compile commands", path);
  for (gsize i = 0; i < json_array_size(entries); i++)
    if (!json_is_string(json_object_get(json_array_get(entries, i), "directory")) ||
        !json_is_string(json_object_get(json_array_get(entries, i), "file")))
      return fail(error, ERROR_INPUT, "%s: entry %zu needs a \"directory\" and a \"file\"", path,
                  i + 1);
  return true;
}

static json_t *read_entries(const char *path, GError **error) {
  g_autoptr(GString) text = file_read(path, error);
  if (!text)
    return NULL;
  gsize mark = byte_order_mark_length(text);
  json_error_t problem;
  g_autoptr(json_t) entries = json_loadb(text->str + mark, text->len - mark, 0, &problem);
  if (!entries)
    fail(error, ERROR_INPUT, "%s:%d:%d: %s", path, problem.line, problem.column, problem.text);
  return entries && check_entries(entries, path, error) ? g_steal_pointer(&entries) : NULL;
}

static char *entry_directory(const json_t *entry, const char *path) {
  g_autofree char *home = g_path_get_dirname(path);
  return path_from(home, json_string_value(json_object_get(entry, "directory")));
}

static char *entry_file(const json_t *entry, const char *path) {
  g_autofree char *directory = entry_directory(entry, path);
  return path_from(directory, json_string_value(json_object_get(entry, "file")));
}

GPtrArray *database_sources(const char *location) {
  g_autofree char *path = database_path(location);
  g_autoptr(json_t) entries = read_entries(path, NULL);
  GPtrArray *sources = words_new();
  for (gsize i = 0; i < json_array_size(entries); i++) {
    g_autofree char *file = entry_file(json_array_get(entries, i), path);
    if (g_str_has_suffix(file, ".c"))
      words_add(sources, file);
  }
  return sources;
}

bool database_add_flags(const char *location, const char *source, GPtrArray *flags,
                        GError **error) {
  g_autofree char *path = database_path(location);
  g_autoptr(json_t) entries = read_entries(path, error);
  if (!entries)
    return false;
  for (gsize i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    g_autofree char *directory = entry_directory(entry, path), *file = entry_file(entry, path);
    if (!file_same(file, source))
      continue;
    g_auto(GStrv) words = entry_words(entry);
    if (!words)
      return fail(error, ERROR_INPUT, "%s: entry %zu has no readable \"command\" or \"arguments\"",
                  path, i + 1);
    database_add_command_flags(words + 1, directory, flags);
    return true;
  }
  return fail(error, ERROR_INPUT, "%s has no entry for %s; give its flags after --", path, source);
}
