/* A temporary file that a compiler takes for the user's own.

   A quoted #include is first looked for beside the file that holds it. -iquote cannot imitate that,
   since it applies to every header as well. So the stand-in is put in a mirror of the original's
   folder and of each folder above it, in which every other entry is a link to the real one. Prefix
   maps then turn the mirror's name back into the real one. */
#include "compiler/stand_in.h"

#include "support/files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool cannot_create(const char *path, GError **error) {
  return fail(error, ERROR_INPUT, "cannot create %s: %s", path, g_strerror(errno));
}

/* Entries that the mirror has already, the stand-in and the folders above it, stay. */
static bool link_entries(const char *root, const char *real_folder, GError **error) {
  g_autoptr(GDir) entries = g_dir_open(real_folder, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *target = g_build_filename(real_folder, name, NULL);
    g_autofree char *link = g_build_filename(root, target, NULL);
    if (symlink(target, link) != 0 && errno != EEXIST)
      return cannot_create(link, error);
  }
  g_autofree char *parent = g_path_get_dirname(real_folder);
  return g_str_equal(parent, real_folder) || link_entries(root, parent, error);
}

static GString *text_under_name(const GString *text, const char *name) {
  g_autofree char *escaped = g_strescape(name, NULL);
  GString *named = g_string_new(escaped);
  g_string_replace(named, "?", "\\?", 0); /* trigraphs */
  g_string_prepend(named, "#line 1 \"");
  g_string_append(named, "\"\n");
  gsize mark = byte_order_mark_length(text);
  return g_string_append_len(named, text->str + mark, (gssize)(text->len - mark));
}

/* A compiler applies one map to a path, so ours must do the work of the user's too. */
static char *apply_user_maps(const char *path, const CompilerLine *line, const char *option) {
  for (guint i = line->arguments->len; i > 0; i--) {
    const CompilerArgument *argument = compiler_line_at(line, i - 1);
    const char *map = compiler_argument_value(argument, "-ffile-prefix-map=");
    map = map ? map : compiler_argument_value(argument, option);
    const char *equals = map ? strrchr(map, '=') : NULL;
    if (equals && strncmp(path, map, equals - map) == 0)
      return g_strconcat(equals + 1, path + (equals - map), NULL);
  }
  return g_strdup(path);
}

static void add_prefix_map(const char *ours, const char *theirs, const CompilerLine *line,
                           GPtrArray *flags) {
  g_autofree char *in_macros = apply_user_maps(theirs, line, "-fmacro-prefix-map=");
  g_autofree char *in_debug = apply_user_maps(theirs, line, "-fdebug-prefix-map=");
  if (g_str_equal(in_macros, in_debug)) {
    g_ptr_array_add(flags, g_strdup_printf("-ffile-prefix-map=%s=%s", ours, in_macros));
  } else {
    g_ptr_array_add(flags, g_strdup_printf("-fmacro-prefix-map=%s=%s", ours, in_macros));
    g_ptr_array_add(flags, g_strdup_printf("-fdebug-prefix-map=%s=%s", ours, in_debug));
  }
}

static bool user_asks_for_reproducible_names(const CompilerLine *line) {
  return compiler_line_value(line, "-ffile-prefix-map=") ||
         compiler_line_value(line, "-fmacro-prefix-map=") ||
         compiler_line_value(line, "-ffile-compilation-dir=") ||
         compiler_line_has(line, "-ffile-reproducible");
}

char *stand_in_write(const Scratch *scratch, const char *original, const GString *text,
                     const CompilerLine *line, const CompilerTraits *traits, GPtrArray *flags,
                     GError **error) {
  g_autofree char *name = g_path_get_basename(original);
  g_autofree char *prefix = g_strndup(original, strlen(original) - strlen(name));
  if (!traits->is_clang && strchr(prefix, '=')) {
    fail(error, ERROR_INPUT,
         "gcc cannot keep the '=' in the folder name %s; name the file from inside that folder",
         prefix);
    return NULL;
  }
  g_autofree char *real_folder = realpath(*prefix ? prefix : ".", NULL);
  g_autofree char *home = scratch_path(scratch, "source-XXXXXX");
  if (!real_folder || !g_mkdtemp(home)) {
    cannot_create(home, error);
    return NULL;
  }
  g_autofree char *root = g_build_filename(home, "root", NULL);
  g_autofree char *mirror = g_build_filename(root, real_folder, NULL);
  /* The compiler is given a plain name for the mirror: maps have no way to quote. */
  g_autofree char *alias = g_build_filename(home, "here", NULL);
  if (g_mkdir_with_parents(mirror, 0700) != 0 || symlink(mirror, alias) != 0) {
    cannot_create(mirror, error);
    return NULL;
  }
  g_autofree char *alias_prefix = g_strconcat(alias, "/", NULL);
  g_autofree char *path = g_strconcat(alias_prefix, name, NULL);
  g_autoptr(GString) named = text_under_name(text, original);
  if (!file_write(path, named, error) || !link_entries(root, real_folder, error))
    return NULL;

  /* Beside a.c, gcc finds a.h and clang ./a.h. */
  bool dotted = traits->is_clang && !*prefix;
  add_prefix_map(alias_prefix, dotted ? "./" : prefix, line, flags);
  if (dotted && !strchr(name, '='))
    add_prefix_map(path, original, line, flags);
  /* Since version 15, any map makes clang drop "./" from every __FILE__. */
  if (traits->clang_major >= 15 && !user_asks_for_reproducible_names(line))
    words_add(flags, "-fno-file-reproducible");
  return g_steal_pointer(&path);
}
