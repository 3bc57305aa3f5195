/* Skims C files, the nearest first, and preprocesses only those that seem to have a definition. */
#include "project/siblings.h"

#include "compiler/database.h"
#include "support/files.h"
#include "support/intern.h"

#include <glib/gstdio.h>

enum {
  MAX_SKIMMED_BYTES = 16 << 20,
  MAX_ENTRIES = 4000,
  MAX_PREPROCESSED = 12,
  FOLDER_DEPTH = 3,
  DATABASE_HEIGHT = 4,
};

typedef struct {
  const char *path;
  GHashTable *defined; /* the names that seem to have a body; NULL until it is skimmed */
  Sibling sibling;     /* its outline is NULL if it could not be read */
} Candidate;

struct Siblings {
  Arena *arena;
  Invocation invocation;
  GHashTable *candidates; /* the interned absolute path -> Candidate */
  GHashTable *folders;    /* likewise -> the paths of its entries */
  GPtrArray *read;        /* Candidate */
  GPtrArray *listed;      /* the sources in the database; NULL until it is read */
  gsize skimmed_bytes;
  guint entries;
};

Siblings *siblings_new(const Invocation *invocation) {
  Arena *arena = arena_new();
  Siblings *siblings = arena_make(arena, Siblings);
  *siblings = (Siblings){arena, *invocation, arena_table(arena), arena_table(arena),
                         .read = arena_list(arena)};
  return siblings;
}

void siblings_free(Siblings *siblings) { arena_free(siblings->arena); }

void siblings_add_inputs(const Siblings *siblings, GPtrArray *paths) {
  for_each (Candidate, candidate, siblings->read)
    if (candidate->sibling.preprocessed)
      preprocessed_add_inputs(candidate->sibling.preprocessed, paths);
    else
      words_add(paths, candidate->path);
}

static const char *absolute(const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  return intern(whole);
}

static Candidate *candidate_at(Siblings *siblings, const char *path) {
  Candidate *candidate = g_hash_table_lookup(siblings->candidates, absolute(path));
  if (candidate)
    return candidate;
  candidate = arena_make(siblings->arena, Candidate);
  candidate->path = intern(path);
  g_hash_table_insert(siblings->candidates, (char *)absolute(path), candidate);
  return candidate;
}

static const char *space_before(const char *text, const char *at) {
  while (at > text && g_ascii_isspace(at[-1]))
    at--;
  return at;
}

/* Takes the NAME of each `NAME (...) {`. */
static void skim_text(const char *text, GHashTable *defined) {
  enum { LONGEST_PARAMETERS = 2000 };
  for (const char *brace = text; (brace = strchr(brace, '{')); brace++) {
    const char *at = space_before(text, brace);
    if (at == text || *--at != ')')
      continue;
    for (int depth = 1; depth && at > text && brace - at < LONGEST_PARAMETERS;) {
      at--;
      depth += (*at == ')') - (*at == '(');
    }
    const char *end = space_before(text, at);
    for (at = end; at > text && (g_ascii_isalnum(at[-1]) || at[-1] == '_');)
      at--;
    const char *line = at;
    while (line > text && line[-1] != '\n' && at - line < LONGEST_PARAMETERS)
      line--;
    g_autofree char *name = g_strndup(at, end - at);
    if (!g_str_has_prefix(line, "static"))
      g_hash_table_add(defined, (char *)intern(name));
  }
}

static bool seems_to_define(Siblings *siblings, Candidate *candidate, const char *name) {
  GStatBuf status;
  if (!candidate->defined) {
    candidate->defined = arena_table(siblings->arena);
    if (g_stat(candidate->path, &status) != 0 || !S_ISREG(status.st_mode) ||
        siblings->skimmed_bytes + status.st_size > MAX_SKIMMED_BYTES)
      return false;
    siblings->skimmed_bytes += status.st_size;
    g_autoptr(GString) text = file_read(candidate->path, NULL);
    skim_text(text ? text->str : "", candidate->defined);
  }
  return g_hash_table_contains(candidate->defined, name);
}

static const GPtrArray *listed_sources(Siblings *siblings) {
  if (siblings->listed)
    return siblings->listed;
  const char **database = &siblings->invocation.database, *folder = ".";
  for (int height = 0; !*database && height < DATABASE_HEIGHT; height++) {
    const char *path = arena_printf(siblings->arena, "%s/compile_commands.json", folder);
    *database = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
    folder = arena_printf(siblings->arena, "%s/..", folder);
  }
  return siblings->listed =
             arena_keep(siblings->arena, *database ? database_sources(*database) : words_new(),
                        (GDestroyNotify)g_ptr_array_unref);
}

static void read_sibling(Siblings *siblings, Candidate *candidate, bool is_on_line) {
  const Invocation *invocation = &siblings->invocation;
  Arena *arena = siblings->arena;
  Sibling *sibling = &candidate->sibling;
  g_ptr_array_add(siblings->read, candidate);
  g_autoptr(GPtrArray) flags = words_new();
  bool has_own_flags = !is_on_line && listed_sources(siblings)->len &&
                       database_add_flags(invocation->database, candidate->path, flags, NULL);
  g_autoptr(CompilerLine) own = compiler_line_parse(words_view(flags), NULL);
  sibling->path = candidate->path;
  sibling->preprocessed =
      preprocessed_new(invocation->compiler, has_own_flags ? own : invocation->line,
                       candidate->path, invocation->scratch, NULL);
  if (!sibling->preprocessed)
    return;
  arena_keep(arena, sibling->preprocessed, (GDestroyNotify)preprocessed_free);
  if (!(sibling->outline = outline_new(sibling->preprocessed)))
    return;
  arena_keep(arena, sibling->outline, (GDestroyNotify)outline_free);
  sibling->slicer = arena_keep(arena, slicer_new(sibling->outline, invocation->line),
                               (GDestroyNotify)slicer_free);
}

static bool defines(const Sibling *sibling, const char *name) {
  const Entity *entity =
      sibling->outline ? g_hash_table_lookup(sibling->outline->names, name) : NULL;
  return entity && entity->definition && !entity_is_private(entity);
}

static const Sibling *try_file(Siblings *siblings, const char *path, const char *name,
                               bool is_on_line) {
  Candidate *candidate = candidate_at(siblings, path);
  Candidate *home = candidate_at(siblings, siblings->invocation.source);
  const char *main = intern("main");
  if (candidate == home || !seems_to_define(siblings, candidate, name) ||
      (seems_to_define(siblings, candidate, main) && seems_to_define(siblings, home, main)))
    return NULL;
  if (!g_ptr_array_find(siblings->read, candidate, NULL) && siblings->read->len < MAX_PREPROCESSED)
    read_sibling(siblings, candidate, is_on_line);
  return defines(&candidate->sibling, name) ? &candidate->sibling : NULL;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static const GPtrArray *entries_of(Siblings *siblings, const char *folder) {
  GPtrArray *paths = g_hash_table_lookup(siblings->folders, absolute(folder));
  if (paths)
    return paths;
  paths = arena_list(siblings->arena);
  g_hash_table_insert(siblings->folders, (char *)absolute(folder), paths);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name;
       listing && siblings->entries < MAX_ENTRIES && (name = g_dir_read_name(listing));) {
    if (strchr(name, '.') && !g_str_has_suffix(name, ".c"))
      continue;
    siblings->entries++;
    char *path = g_build_filename(g_str_equal(folder, ".") ? "" : folder, name, NULL);
    g_ptr_array_add(paths, arena_keep(siblings->arena, path, g_free));
  }
  g_ptr_array_sort(paths, compare_paths);
  return paths;
}

static const Sibling *try_folder(Siblings *siblings, const char *folder, int depth,
                                 const char *name) {
  const Sibling *found = NULL;
  const GPtrArray *paths = entries_of(siblings, folder);
  for_each (const char, path, paths)
    if (!found && g_str_has_suffix(path, ".c"))
      found = try_file(siblings, path, name, false);
  for_each (const char, path, paths)
    if (!found && depth && !g_str_has_suffix(path, ".c"))
      found = try_folder(siblings, path, depth - 1, name);
  return found;
}

/* The nearest folder that holds both, spelled from the first; NULL if it is far from it. */
static char *common_folder(const char *folder, const char *other) {
  g_autofree char *inner = g_strconcat(absolute(other), "/", NULL);
  g_autofree char *above = g_strdup(folder);
  for (int height = 0; height <= FOLDER_DEPTH; height++) {
    g_autofree char *outer = g_strconcat(absolute(above), "/", NULL);
    if (g_str_has_prefix(inner, outer))
      return g_steal_pointer(&above);
    g_autofree char *below = above, *name = g_path_get_basename(below);
    above = name[0] == '.' ? g_build_filename(g_str_equal(below, ".") ? "" : below, "..", NULL)
                           : g_path_get_dirname(below);
  }
  return NULL;
}

const Sibling *siblings_defining(Siblings *siblings, const char *name, const char *header) {
  const CompilerLine *line = siblings->invocation.line;
  const Sibling *found = NULL;
  for (guint i = 0; i < line->arguments->len && !found; i++)
    if (compiler_line_at(line, i)->role == ROLE_SOURCE)
      found = try_file(siblings, compiler_line_at(line, i)->word, name, true);
  if (found || g_str_has_prefix(header, "/usr/include/"))
    return found;
  for_each (const char, path, listed_sources(siblings))
    found = found ? found : try_file(siblings, path, name, false);
  g_autofree char *home = g_path_get_dirname(siblings->invocation.source);
  g_autofree char *headers = g_path_get_dirname(header), *root = common_folder(home, headers);
  g_autofree char *stem = compiler_output_name(header, "c");
  g_autofree char *namesake =
      g_build_filename(g_str_equal(headers, ".") ? "" : headers, stem, NULL);
  found = found ? found : try_file(siblings, namesake, name, false);
  found = found ? found : try_folder(siblings, home, 0, name);
  found = found ? found : try_folder(siblings, headers, 0, name);
  return found || !root ? found : try_folder(siblings, root, FOLDER_DEPTH, name);
}
