/* Reads saved profiles. */
#include "profile/saved.h"

#include "compiler/database.h"
#include "profile/symbols.h"
#include "support/files.h"
#include "support/intern.h"

static GString *read_json(const char *path, GError **error) {
  GString *text = file_read(path, error);
  return text ? g_string_erase(text, 0, (gssize)byte_order_mark_length(text)) : NULL;
}

bool profile_is_saved_in(const char *path) {
  g_autoptr(GString) text =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_json(path, NULL) : NULL;
  return text && text->str[strspn(text->str, " \t\r\n")] == '{';
}

json_t *profile_load(const char *path, GError **error) {
  g_autoptr(GString) text = read_json(path, error);
  if (!text)
    return NULL;
  json_error_t problem;
  g_autoptr(json_t) profile = json_loadb(text->str, text->len, 0, &problem);
  long version = field_number(profile, "version", 0);
  if (!profile)
    fail(error, ERROR_INPUT, "%s:%d:%d: not a saved profile: %s", path, problem.line,
         problem.column, problem.text);
  else if (!g_str_equal(field_text(profile, "format", ""), PROFILE_FORMAT) || version < 1)
    fail(error, ERROR_INPUT, "%s is not a profile; `loopwright profile -o FILE` saves one", path);
  else if (version > PROFILE_VERSION)
    fail(error, ERROR_INPUT, "%s is a profile of version %ld, and this Loopwright reads up to %d",
         path, version, PROFILE_VERSION);
  else if (!json_is_array(json_object_get(profile, "loops")))
    fail(error, ERROR_INPUT, "%s is damaged: it has no list of loops", path);
  else
    return g_steal_pointer(&profile);
  return NULL;
}

const json_t *profile_hottest_loop(const json_t *profile) {
  const json_t *hottest = NULL;
  for_each_json (loop, json_object_get(profile, "loops"))
    if (field_real(loop, "own_share") > field_real(hottest, "own_share"))
      hottest = loop;
  return hottest;
}

const json_t *profile_unit_of(const json_t *profile, const json_t *loop) {
  return json_array_get(json_object_get(profile, "units"), field_number(loop, "unit", -1));
}

void unit_add_flags(const json_t *unit, GPtrArray *flags) {
  g_autoptr(GPtrArray) words = words_new();
  words_add_json(words, json_object_get(unit, "flags"));
  database_add_command_flags(words_view(words), field_text(unit, "directory", "."), flags);
}

const char *unit_source(const json_t *unit) {
  return source_path_resolve(field_text(unit, "source", ""), field_text(unit, "directory", NULL));
}

static bool is_made_from(const char *input, const char *source) {
  g_autoptr(Symbols) symbols = symbols_new();
  g_autoptr(json_t) records = symbols_records(symbols, intern(input));
  if (!source)
    return json_array_size(records) > 0;
  return json_array_size(records) == 1 && unit_source(json_array_get(records, 0)) == source;
}

void link_add_words(const json_t *link, const char *source, GPtrArray *words) {
  const char *folder = field_text(link, "directory", ".");
  g_autofree char *home = g_path_get_dirname(field_text(link, "output", "."));
  g_autoptr(GPtrArray) given = words_new();
  words_add_json(given, json_object_get(link, "link"));
  g_autoptr(CompilerLine) line = compiler_line_parse(words_view(given), NULL);
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    const char *libraries = compiler_argument_value(argument, "-L");
    if (argument->role & (ROLE_SOURCE | ROLE_INPUT)) {
      const char *path = source_path_resolve(argument->word, folder);
      if (path != source && (source || argument->role != ROLE_SOURCE) &&
          !is_made_from(path, source))
        words_add(words, path);
    } else if (libraries) {
      WORDS_ADD(words, "-L", source_path_resolve(libraries, folder));
    } else if (argument->role != ROLE_FLAG) {
      g_autoptr(GString) word = g_string_new(argument->word);
      g_string_replace(word, "$ORIGIN", home, 0);
      WORDS_ADD(words, word->str, argument->operand);
    }
  }
  if (source)
    database_add_command_flags(words_view(given), folder, words);
}
