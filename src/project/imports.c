/* Finds the calls that loops may reach, and the place before which each callee must be known. */
#include "project/importer.h"

enum { MAX_IMPORTS = 200 };

/* Roughly: the index after the statement that starts here. */
static guint statement_end(const Lexeme *lexemes, guint at) {
  for (;; at = lexeme_skip(lexemes, at))
    if (lexemes[at].mark == '}' || !lexemes[at].kind)
      return at;
    else if (lexeme_is_one_of(&lexemes[at], ";{") &&
             !lexeme_is(&lexemes[lexeme_skip(lexemes, at)], "else"))
      return lexeme_skip(lexemes, at);
}

/* The index after the loop that starts here; or 0. */
static guint loop_end(const Lexeme *lexemes, guint at) {
  if (lexemes[at].kind != LEXEME_KEYWORD)
    return 0;
  if (lexeme_is(&lexemes[at], "do")) {
    guint end = statement_end(lexemes, at);
    return lexemes[end + 2].kind == LEXEME_NUMBER ? 0 : end;
  }
  bool repeats =
      lexeme_is(&lexemes[at], "for") ||
      (lexeme_is(&lexemes[at], "while") && lexemes[lexemes[at + 1].partner + 1].mark != ';');
  return repeats ? statement_end(lexemes, at) : 0;
}

/* Adds what these tokens name to `seen`, and what that names in turn. `reached` may be NULL. */
static void reach(const Outline *outline, guint from, guint to, GHashTable *seen,
                  GPtrArray *reached) {
  g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(guint));
  g_array_append_vals(ranges, (guint[]){from, to}, 2);
  for (guint next = 0; next < ranges->len; next += 2)
    for (guint at = g_array_index(ranges, guint, next); at < g_array_index(ranges, guint, next + 1);
         at++) {
      const Lexeme *lexeme = &outline->lexemes[at];
      if (lexeme->kind != LEXEME_NAME || !g_hash_table_add(seen, (char *)lexeme->word))
        continue;
      const Entity *entity = g_hash_table_lookup(outline->names, lexeme->word);
      if (entity && reached)
        g_ptr_array_add(reached, (void *)entity);
      if (entity && entity->definition)
        g_array_append_vals(ranges, (guint[]){entity->definition->end, entity->definition->last},
                            2);
    }
}

static void import_function(Importer *importer, const Outline *user, const Entity *declared,
                            const Sibling *nearest) {
  const Declaration *first = declared->declarations->pdata[0];
  const Entity *own = g_hash_table_lookup(importer->home->names, declared->name);
  if (declared->kind != ENTITY_FUNCTION || first->is_standard || declared->is_odd ||
      (own && (own->definition || own->is_static)) || importer->imports->len >= MAX_IMPORTS ||
      !g_hash_table_add(importer->tried, (char *)declared->name))
    return;
  const Sibling *sibling = declared->definition
                               ? nearest
                               : siblings_defining(importer->siblings, declared->name,
                                                   outline_passage(user, first->name)->path);
  const Slice *slice =
      sibling
          ? slice_of(sibling->slicer, g_hash_table_lookup(sibling->outline->names, declared->name))
          : NULL;
  if (!slice)
    return;
  for_each (Entity, external, slice->externals)
    import_function(importer, sibling->outline, external, sibling);
  copy_slice(importer, sibling, slice);
}

static void append_marker(Importer *importer, guint offset) {
  g_string_append_c(importer->text, '\n');
  preprocessed_append_marker(importer->home->preprocessed, offset, importer->text);
}

/* `done` is how much of the file's own text has been appended. */
static void import_for(Importer *importer, const Declaration *function, GHashTable *wanted,
                       guint *done, GArray *spans) {
  const Outline *home = importer->home;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) reached = g_ptr_array_new();
  reach(home, function->end, function->last, seen, reached);
  guint offset = home->lexemes[function->first].start;
  g_string_append_len(importer->text, home->preprocessed->text->str + *done, offset - *done);
  *done = offset;
  guint start = importer->text->len;
  importer->position = function->first;
  for_each (Entity, entity, reached)
    if (g_hash_table_contains(wanted, entity->name))
      import_function(importer, home, entity, NULL);
  if (importer->text->len == start)
    return;
  append_marker(importer, offset);
  g_array_append_vals(spans, (guint[]){start, importer->text->len}, 2);
}

static void find_words(Importer *importer) {
  const Outline *home = importer->home;
  for (guint at = 0; at < home->count; at++)
    g_hash_table_add(importer->home_words, (char *)home->lexemes[at].word);
  for_each (Declaration, declaration, home->declarations) {
    const Entity *entity = declaration->is_type ? NULL : declared_entity(declaration);
    if (entity &&
        (!entity->is_inline || entity->is_odd || (!entity->is_static && !declaration->is_standard)))
      reach(home, declaration->end, declaration->last, importer->live_words, NULL);
  }
}

Preprocessed *imports_add(const Outline *home, Siblings *siblings) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GPtrArray) imports = g_ptr_array_new_with_free_func(g_free);
  Importer importer = {arena,
                       home,
                       siblings,
                       arena_table(arena),
                       arena_table(arena),
                       .text = text,
                       arena_table(arena),
                       arena_table(arena),
                       arena_table(arena),
                       arena_table(arena),
                       arena_table(arena),
                       arena_table(arena),
                       imports};
  find_words(&importer);
  GHashTable *wanted = arena_table(arena);
  GPtrArray *looping = arena_list(arena);
  for_each (Declaration, function, home->declarations) {
    const Entity *entity = function->statics ? declared_entity(function) : NULL;
    if (!entity || function->is_standard ||
        (entity->is_static && !g_hash_table_contains(importer.live_words, entity->name)))
      continue;
    bool has_loop = false;
    for (guint at = function->end, end; at < function->last; at = MAX(at + 1, end))
      if ((end = loop_end(home->lexemes, at))) {
        reach(home, at, end, wanted, NULL);
        has_loop = true;
      }
    if (has_loop)
      g_ptr_array_add(looping, function);
  }
  g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(guint));
  guint done = 0;
  for_each (Declaration, function, looping)
    import_for(&importer, function, wanted, &done, spans);
  if (!imports->len)
    return NULL;
  g_string_append(text, home->preprocessed->text->str + done);
  Preprocessed *result = preprocessed_with_text(home->preprocessed, g_steal_pointer(&text));
  g_ptr_array_extend_and_steal(result->imports, g_steal_pointer(&imports));
  g_array_append_vals(result->imported, spans->data, spans->len);
  return result;
}
