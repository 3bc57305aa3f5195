/* Skips the work on a source whose result is in the cache. The preprocessor always runs, so a new
   header on the include path, or a changed macro of the compiler's, is noticed. */
#include "launcher/cache.h"
#include "launcher/launch.h"
#include "support/files.h"

#include <glib/gstdio.h>

/* These read or write files of their own, or print what differs from run to run. */
#define SIDE_EFFECTS                                                                               \
  "^-(-?save-(temps|stats)|gsplit-dwarf|[vHQ]$|-verbose|B|-?specs|wrapper|aux-info|dump|"          \
  "d[a-zA-Z]$|time|"                                                                               \
  "-config|-serialize|-write-|MJ|Wa,|Wp,.*-M.*,.*,|X(assembler|clang|preprocessor)|mllvm|"         \
  "include-pch|f(lto|dump|opt-info|stack-usage|callgraph|(auto-|cs-|mem)?profile|branch-prob|"     \
  "plugin|pass-plugin|module|save-|time-|[a-z-]*report|diagnostics-format|[a-z-]*list=|"           \
  "compare-debug|basic-block-sections|optimization-record))"

#define SETTINGS "^(LANG|LANGUAGE|LC_\\w+|PATH|PWD|(GCC|CCC|LOOPWRIGHT)_\\w+|COMPILER_PATH)="

/* The other files read, with their checksums; the output; the dependency file; the Outcome. */
#define ENTRY_TYPE "(a(ays)ayayayayaybb)"

static char *dependency_file(const Launch *launch, const Unit *unit) {
  const char *passed = compiler_line_find(launch->line, "^-Wp,-MM?D,");
  if (passed)
    return g_strdup(strrchr(passed, ',') + 1);
  if (!compiler_line_find(launch->line, "^-MM?D$"))
    return NULL;
  const char *named = compiler_line_value(launch->line, "-MF");
  g_autofree char *folder = g_path_get_dirname(unit->output);
  g_autofree char *name = compiler_output_name(unit->output, "d");
  return named ? g_strdup(named) : g_build_filename(folder, name, NULL);
}

bool launch_is_plain(const Launch *launch) {
  const char *named = compiler_line_value(launch->line, "-MF");
  bool has_odd_dependencies =
      (launch->links && compiler_line_has_role(launch->line, ROLE_DEPENDENCY)) ||
      (named && (g_str_equal(named, "-") || g_str_has_prefix(named, "/dev/") ||
                 compiler_line_find(launch->line, "^-Wp,-M"))) ||
      compiler_line_find(launch->line, "^-Wp,-M.*,(-$|/dev/)") || g_getenv("DEPENDENCIES_OUTPUT") ||
      g_getenv("SUNPRO_DEPENDENCIES");
  return !has_odd_dependencies && !compiler_line_find(launch->line, SIDE_EFFECTS) &&
         (launch->links || !compiler_line_has_role(launch->line, ROLE_INPUT));
}

static void add_bytes(GChecksum *key, const void *bytes, gsize length) {
  g_checksum_update(key, (const guchar *)&length, sizeof length);
  g_checksum_update(key, bytes, (gssize)length);
}

static void add_text(GChecksum *key, const char *text) { add_bytes(key, text, strlen(text)); }

static void add_program(GChecksum *key, const char *name) {
  g_autofree char *path = g_find_program_in_path(name);
  GStatBuf status = {0};
  if (path)
    g_stat(path, &status);
  const gint64 marks[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  add_bytes(key, marks, sizeof marks);
}

static char *file_checksum(const char *path) {
  g_autoptr(GString) text =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL) : NULL;
  return text ? g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)text->str, text->len)
              : g_strdup("");
}

static void add_file(GChecksum *key, const char *path) {
  g_autofree char *checksum = file_checksum(path);
  add_text(key, checksum);
}

/* -march=native, and our own tiles, depend on the processor. */
static void add_processor(GChecksum *key) {
  FILE *stream = fopen("/proc/cpuinfo", "r");
  char line[256];
  while (stream && fgets(line, sizeof line, stream) && line[0] != '\n')
    if (g_str_has_prefix(line, "model") || g_str_has_prefix(line, "cache size") ||
        g_str_has_prefix(line, "CPU part"))
      add_text(key, line);
  if (stream)
    fclose(stream);
}

static void add_call(GChecksum *key, const Launch *launch) {
  add_program(key, "/proc/self/exe");
  add_processor(key);
  /* An option of ours may name a file, such as a script. */
  for (char *const *word = launch->how.words; *word; word++) {
    add_text(key, *word);
    add_file(key, **word == '-' && strchr(*word, '=') ? strchr(*word, '=') + 1 : *word);
  }
  for_each (const char, word, launch->compiler) {
    add_text(key, word);
    add_program(key, word);
  }
  g_autoptr(GPtrArray) words = words_new();
  compiler_line_select(launch->line, launch->links ? ROLE_FLAG | ROLE_SOURCE : ROLE_ANY, words);
  words_add(words, compiler_line_find(launch->line, "^-static") ? "static" : "shared");
  g_ptr_array_add(words, g_get_current_dir());
  words_add(words, launch_colours_messages(launch) ? "coloured" : "plain");
  g_auto(GStrv) environment = g_get_environ();
  g_autoptr(GRegex) matters = g_regex_new(SETTINGS, G_REGEX_RAW, 0, NULL);
  for (char **setting = environment; *setting; setting++)
    if (g_regex_match(matters, *setting, 0, NULL))
      words_add(words, *setting);
  for_each (const char, word, words)
    add_text(key, word);
}

/* Comments and columns show in messages and debug information, and not in preprocessed text. */
static void add_sources(GChecksum *key, const Unit *unit) {
  g_autoptr(GPtrArray) paths = words_new();
  words_add(paths, unit->source);
  preprocessed_add_inputs(unit->preprocessed, paths);
  for_each (const char, path, paths)
    add_file(key, path);
}

static char *key_of(const Launch *launch, const Unit *unit) {
  g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA1);
  add_call(key, launch);
  add_text(key, unit->source);
  add_sources(key, unit);
  for_each (const char, flag, unit->preprocessed->final_flags)
    add_text(key, flag);
  add_bytes(key, unit->preprocessed->output->str, unit->preprocessed->output->len);
  return g_strdup(g_checksum_get_string(key));
}

static GVariant *packed(const GString *text) {
  return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, text ? text->str : "", text ? text->len : 0,
                                   1);
}

static void store(const char *key, const Unit *unit, const char *dependencies) {
  g_autoptr(GString) output = file_read(unit->output, NULL);
  g_autoptr(GString) rules = dependencies ? file_read(dependencies, NULL) : NULL;
  if (!output || (dependencies && !rules))
    return;
  GVariantBuilder inputs;
  g_variant_builder_init(&inputs, G_VARIANT_TYPE("a(ays)"));
  for_each (const char, path, unit->siblings) {
    g_autofree char *checksum = file_checksum(path);
    g_variant_builder_add(&inputs, "(^ays)", path, checksum);
  }
  const Outcome *outcome = &unit->outcome;
  g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new(
      "(a(ays)@ay@ay^ay^ay^aybb)", &inputs, packed(output), packed(rules), outcome->messages->str,
      outcome->notes->str, outcome->fusing_at ? outcome->fusing_at : "", outcome->is_changed,
      outcome->lacks_threads));
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(entry);
  cache_put(key, bytes);
}

static bool unpack_to(const char *path, GVariant *contents) {
  g_autoptr(GString) text =
      g_string_new_len(g_variant_get_data(contents), (gssize)g_variant_get_size(contents));
  return file_replace(path, text, NULL);
}

static bool restore(const char *key, Unit *unit, const char *dependencies) {
  g_autoptr(GBytes) bytes = cache_get(key);
  if (!bytes)
    return false;
  g_autoptr(GVariant) entry =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(ENTRY_TYPE), bytes, FALSE));
  g_autoptr(GVariantIter) inputs = NULL;
  g_autoptr(GVariant) output = NULL, rules = NULL;
  const char *messages, *notes, *fusing_at, *path, *then;
  gboolean is_changed, lacks_threads;
  g_variant_get(entry, "(a(ays)@ay@ay^&ay^&ay^&aybb)", &inputs, &output, &rules, &messages, &notes,
                &fusing_at, &is_changed, &lacks_threads);
  while (g_variant_iter_next(inputs, "(^&ay&s)", &path, &then)) {
    g_autofree char *now = file_checksum(path);
    if (!g_str_equal(now, then))
      return false;
  }
  if ((dependencies && !unpack_to(dependencies, rules)) || !unpack_to(unit->output, output))
    return false;
  Outcome *outcome = &unit->outcome;
  *outcome = (Outcome){g_string_assign(outcome->messages, messages),
                       g_string_assign(outcome->notes, notes),
                       *fusing_at ? g_strdup(fusing_at) : NULL, is_changed, lacks_threads};
  return true;
}

bool unit_compile_or_reuse(const Launch *launch, Unit *unit) {
  /* The assembler may read files too, and replaces a link that we would write through. */
  bool may_keep = unit->preprocessed && cache_is_on() &&
                  !g_regex_match_simple("\\.inc(bin|lude)[\\s\\\\\"]",
                                        unit->preprocessed->text->str, G_REGEX_RAW, 0) &&
                  !g_file_test(unit->output, G_FILE_TEST_IS_SYMLINK);
  g_autofree char *key = may_keep ? key_of(launch, unit) : NULL;
  g_autofree char *dependencies = dependency_file(launch, unit);
  if (key && restore(key, unit, dependencies))
    return true;
  if (!unit_build(launch, unit))
    return false;
  if (key && unit_is_current(unit))
    store(key, unit, dependencies);
  return true;
}
