/* Skims C files, the nearest first, and preprocesses only those that seem to have a definition. */
#include "project/siblings.h"

#include "compiler/database.h"
#include "project/skim.h"
#include "support/intern.h"

#include <glib/gstdio.h>

enum {
  MAX_SKIMMED_BYTES = 16 << 20,
  MAX_ENTRIES = 4000,
  MAX_PREPROCESSED = 12,
  MAX_FILES_FOR_TARGETS = 64,
  MAX_TARGETS = 12,
  FOLDER_DEPTH = 3,
  DATABASE_HEIGHT = 4,
};

#define TEXT_FLAGS "-([IDU]|i(nclude$|macros|system|quote|dirafter)|pthread$|fopenmp$)"
#define PASSING_FLAGS "-(Wp,.*-M|Xpreprocessor|Xclang)"

typedef struct {
  const char *path;
  Skim skim;          /* its text is NULL until it is needed */
  GHashTable *values; /* from skim_values; or NULL */
  bool is_on_line;
  Sibling sibling; /* its outline is NULL if it could not be read */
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

static const Skim *skim_of(Siblings *siblings, Candidate *candidate) {
  if (candidate->skim.text)
    return &candidate->skim;
  GStatBuf status;
  char *text = NULL;
  if (g_stat(candidate->path, &status) == 0 && S_ISREG(status.st_mode) &&
      siblings->skimmed_bytes + status.st_size <= MAX_SKIMMED_BYTES &&
      g_file_get_contents(candidate->path, &text, NULL, NULL))
    siblings->skimmed_bytes += status.st_size;
  candidate->skim =
      skim_text(siblings->arena, text ? arena_keep(siblings->arena, text, g_free) : "");
  return &candidate->skim;
}

static bool seems_to_define(Siblings *siblings, Candidate *candidate, const char *name) {
  return g_hash_table_contains(skim_of(siblings, candidate)->exported, name);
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

/* An `assert` holds its file's name as the build spells it, which we guess from the source's. */
static char *unspoken_prefix(const char *source, const char *sibling) {
  if (g_path_is_absolute(sibling) && !g_path_is_absolute(source))
    return g_get_current_dir();
  return g_str_has_prefix(sibling, "../") && !strchr(source, '/') ? g_path_get_dirname(sibling)
                                                                  : NULL;
}

/* The database may be anybody's, so it gives only paths and macros. Of the call's own flags, those
   that pass words on may name its dependency file. */
static CompilerLine *line_for(Siblings *siblings, const Candidate *candidate) {
  const Invocation *invocation = &siblings->invocation;
  g_autoptr(GPtrArray) listed = words_new(), flags = words_new();
  if (!candidate->is_on_line && listed_sources(siblings)->len)
    database_add_flags(invocation->database, candidate->path, listed, NULL);
  g_autoptr(CompilerLine) own = compiler_line_parse(words_view(listed), NULL);
  compiler_line_select_flags(
      invocation->line,
      listed->len ? "^(?!" TEXT_FLAGS "|" PASSING_FLAGS ")" : "^(?!" PASSING_FLAGS ")", flags);
  compiler_line_select_flags(own, "^" TEXT_FLAGS, flags);
  g_autofree char *prefix = unspoken_prefix(invocation->source, candidate->path);
  if (prefix)
    g_ptr_array_add(flags, g_strdup_printf("-fmacro-prefix-map=%s/=", prefix));
  CompilerLine *line = compiler_line_parse(words_view(flags), NULL);
  line->has_response_file = invocation->line->has_response_file;
  return line;
}

static void read_sibling(Siblings *siblings, Candidate *candidate) {
  const Invocation *invocation = &siblings->invocation;
  Arena *arena = siblings->arena;
  Sibling *sibling = &candidate->sibling;
  g_ptr_array_add(siblings->read, candidate);
  g_autoptr(CompilerLine) line = line_for(siblings, candidate);
  sibling->path = candidate->path;
  sibling->preprocessed =
      preprocessed_new(invocation->compiler, line, candidate->path, invocation->scratch, NULL);
  if (!sibling->preprocessed)
    return;
  arena_keep(arena, sibling->preprocessed, (GDestroyNotify)preprocessed_free);
  if (!(sibling->outline = outline_new(sibling->preprocessed)))
    return;
  arena_keep(arena, sibling->outline, (GDestroyNotify)outline_free);
  sibling->slicer = arena_keep(arena, slicer_new(sibling->outline, invocation->line),
                               (GDestroyNotify)slicer_free);
}

/* NULL if it cannot be read, or too many have been. */
static const Sibling *sibling_of(Siblings *siblings, Candidate *candidate) {
  if (!g_ptr_array_find(siblings->read, candidate, NULL) && siblings->read->len < MAX_PREPROCESSED)
    read_sibling(siblings, candidate);
  return candidate->sibling.outline ? &candidate->sibling : NULL;
}

/* Whether a search ends with this file. */
typedef bool Visit(Siblings *siblings, Candidate *candidate, void *data);

static bool visit_file(Siblings *siblings, const char *path, Visit *visit, void *data) {
  Candidate *candidate = candidate_at(siblings, path);
  Candidate *home = candidate_at(siblings, siblings->invocation.source);
  const char *main = intern("main");
  return candidate != home &&
         !(seems_to_define(siblings, candidate, main) && seems_to_define(siblings, home, main)) &&
         visit(siblings, candidate, data);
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
  words_sort(paths);
  return paths;
}

static bool visit_folder(Siblings *siblings, const char *folder, int depth, Visit *visit,
                         void *data) {
  const GPtrArray *paths = entries_of(siblings, folder);
  for_each (const char, path, paths)
    if (g_str_has_suffix(path, ".c") && visit_file(siblings, path, visit, data))
      return true;
  for_each (const char, path, paths)
    if (depth && !g_str_has_suffix(path, ".c") &&
        visit_folder(siblings, path, depth - 1, visit, data))
      return true;
  return false;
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

/* Visits the likeliest files first, and some more than once. */
static void search(Siblings *siblings, const char *header, Visit *visit, void *data) {
  const CompilerLine *line = siblings->invocation.line;
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    if (argument->role != ROLE_SOURCE)
      continue;
    candidate_at(siblings, argument->word)->is_on_line = true;
    if (visit_file(siblings, argument->word, visit, data))
      return;
  }
  bool has_all = !compiler_line_has_role(line, ROLE_STAGE | ROLE_INPUT) &&
                 !compiler_line_find(line, "^-[lL](?!(m|rt|dl|pthread)$)");
  if (g_str_has_prefix(header, "/usr/include/") || (has_all && !siblings->invocation.database))
    return;
  g_autofree char *home = g_path_get_dirname(siblings->invocation.source);
  g_autofree char *headers = g_path_get_dirname(header), *root = common_folder(home, headers);
  g_autofree char *stem = compiler_output_name(header, "c");
  g_autofree char *namesake =
      g_build_filename(g_str_equal(headers, ".") ? "" : headers, stem, NULL);
  for_each (const char, path, listed_sources(siblings))
    if (visit_file(siblings, path, visit, data))
      return;
  if (!visit_file(siblings, namesake, visit, data) &&
      !visit_folder(siblings, home, 0, visit, data) &&
      !visit_folder(siblings, headers, 0, visit, data) && root)
    visit_folder(siblings, root, FOLDER_DEPTH, visit, data);
}

static bool find_definition(Siblings *siblings, Candidate *candidate, void *data) {
  Definition *sought = data;
  const Sibling *sibling =
      seems_to_define(siblings, candidate, sought->name) ? sibling_of(siblings, candidate) : NULL;
  const Entity *entity =
      sibling ? g_hash_table_lookup(sibling->outline->names, sought->name) : NULL;
  if (entity && entity->definition && !entity_is_private(entity))
    sought->sibling = sibling;
  return sought->sibling;
}

const Sibling *siblings_defining(Siblings *siblings, const char *name, const char *header) {
  Definition sought = {name, NULL};
  search(siblings, header, find_definition, &sought);
  return sought.sibling;
}

static bool collect(Siblings *siblings, Candidate *candidate, void *candidates) {
  if (!candidate->values) {
    candidate->values = arena_table(siblings->arena);
    skim_values(skim_of(siblings, candidate), candidate->values);
  }
  if (!g_ptr_array_find(candidates, candidate, NULL))
    g_ptr_array_add(candidates, candidate);
  return ((GPtrArray *)candidates)->len == MAX_FILES_FOR_TARGETS;
}

static bool is_given(const GPtrArray *candidates, const Candidate *owner,
                     const Sighting *function) {
  for_each (Candidate, candidate, candidates)
    if ((candidate == owner || !function->is_static) &&
        g_hash_table_contains(candidate->values, function->name))
      return true;
  return false;
}

GArray *siblings_addressed(Siblings *siblings, int parameters, const char *header) {
  g_autoptr(GPtrArray) candidates = g_ptr_array_new(), owners = g_ptr_array_new();
  search(siblings, header, collect, candidates);
  GArray *found = g_array_new(FALSE, FALSE, sizeof(Definition));
  guint others = candidates->len;
  collect(siblings, candidate_at(siblings, siblings->invocation.source), candidates);
  for_each (Candidate, candidate, candidates)
    for_each (Sighting, function, candidate->skim.functions)
      if (candidate_index < others && function->parameters == parameters &&
          is_given(candidates, candidate, function)) {
        g_array_append_val(found, ((Definition){function->name, NULL}));
        g_ptr_array_add(owners, candidate);
      }
  g_array_set_size(found, found->len <= MAX_TARGETS ? found->len : 0);
  for (guint i = 0; i < found->len; i++)
    g_array_index(found, Definition, i).sibling = sibling_of(siblings, owners->pdata[i]);
  return found;
}
