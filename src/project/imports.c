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

/* What some code may lead to, through the functions of its own file. */
typedef struct {
  GHashTable *words;
  GPtrArray *entities;
  guint64 arities; /* bit N: it has a call through a pointer with N arguments */
} Reach;

static Reach reach_new(Arena *arena) { return (Reach){arena_table(arena), arena_list(arena), 0}; }

static guint64 arity_bit(const Lexeme *lexemes, guint open) {
  guint count = lexemes[open].partner > open + 1 && !lexeme_is(&lexemes[open + 1], "void");
  for (guint at = open + 1; at < lexemes[open].partner; at = lexeme_skip(lexemes, at))
    count += lexemes[at].mark == ',';
  return count < 64 ? (guint64)1 << count : 0;
}

static bool opens_indirect_call(const Lexeme *lexemes, guint at) {
  const Lexeme *callee = &lexemes[at - 1];
  if (lexemes[at].mark != '(')
    return false;
  if (callee->kind == LEXEME_NAME)
    return callee->entity ? callee->entity->kind == ENTITY_VARIABLE
                          : !g_str_has_prefix(callee->word, "__");
  return callee->mark == ']' ||
         (callee->kind == LEXEME_MEMBER && callee[-1].mark != '(' && callee[-1].mark != ',') ||
         (callee->mark == ')' && lexemes[callee->partner + 1].mark == '*' &&
          lexemes[callee->partner - 1].kind != LEXEME_KEYWORD);
}

static void reach_from(Reach *reach, const Outline *outline, guint from, guint to) {
  g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(guint));
  g_array_append_vals(ranges, (guint[]){from, to}, 2);
  for (guint next = 0; next < ranges->len; next += 2)
    for (guint at = g_array_index(ranges, guint, next); at < g_array_index(ranges, guint, next + 1);
         at++) {
      const Lexeme *lexeme = &outline->lexemes[at];
      if (opens_indirect_call(outline->lexemes, at))
        reach->arities |= arity_bit(outline->lexemes, at);
      if (lexeme->kind != LEXEME_NAME || !g_hash_table_add(reach->words, (char *)lexeme->word))
        continue;
      const Entity *entity = g_hash_table_lookup(outline->names, lexeme->word);
      if (entity)
        g_ptr_array_add(reach->entities, (void *)entity);
      if (entity && entity->definition)
        g_array_append_vals(ranges, (guint[]){entity->definition->end, entity->definition->last},
                            2);
    }
}

/* Follows its calls through pointers to this file's functions too. */
static void reach_targets(Reach *reach, const Outline *home) {
  for_each (Declaration, declaration, home->declarations) {
    const Entity *function = declaration->is_type ? NULL : declared_entity(declaration);
    if (function && function->is_address_taken &&
        home->lexemes[declaration->name + 1].mark == '(' &&
        reach->arities & arity_bit(home->lexemes, declaration->name + 1))
      reach_from(reach, home, declaration->name, declaration->name + 1);
  }
}

static void import_function(Importer *importer, const Outline *user, const Entity *declared,
                            const Sibling *nearest);

static void import_slice(Importer *importer, const Sibling *sibling, const Entity *function) {
  const Slice *slice = function ? slice_of(sibling->slicer, function) : NULL;
  if (!slice || importer->imports->len >= MAX_IMPORTS)
    return;
  for_each (Entity, external, slice->externals)
    import_function(importer, sibling->outline, external, sibling);
  copy_slice(importer, sibling, slice);
  Reach reach = reach_new(importer->arena);
  reach_from(&reach, sibling->outline, function->definition->end, function->definition->last);
  importer->copied_arities |= reach.arities;
}

static void import_function(Importer *importer, const Outline *user, const Entity *declared,
                            const Sibling *nearest) {
  const Declaration *first = declared->declarations->pdata[0];
  const Entity *own = g_hash_table_lookup(importer->home->names, declared->name);
  if (declared->kind != ENTITY_FUNCTION || first->is_standard || declared->is_odd ||
      (own && (own->definition || own->is_static)) ||
      !g_hash_table_add(importer->tried, (char *)declared->name))
    return;
  const Sibling *sibling = declared->definition
                               ? nearest
                               : siblings_defining(importer->siblings, declared->name,
                                                   outline_passage(user, first->name)->path);
  if (sibling)
    import_slice(importer, sibling, g_hash_table_lookup(sibling->outline->names, declared->name));
}

/* The last of the user's headers, or else the source: it tells where the project lies. */
static const char *last_header(const Outline *home) {
  const char *header = preprocessed_passage(home->preprocessed, G_MAXUINT)->path;
  for (guint i = 0; i < home->preprocessed->passages->len; i++) {
    const Passage *passage = &g_array_index(home->preprocessed->passages, Passage, i);
    if (!passage->is_standard && g_str_has_suffix(passage->path, ".h") &&
        !g_str_has_prefix(passage->path, "/usr/include/"))
      header = passage->path;
  }
  return header;
}

static void import_targets(Importer *importer, int parameters) {
  g_autoptr(GArray) found =
      siblings_addressed(importer->siblings, parameters, last_header(importer->home));
  for (guint i = 0; i < found->len; i++) {
    const Definition *target = &g_array_index(found, Definition, i);
    const Entity *function =
        target->sibling ? g_hash_table_lookup(target->sibling->outline->names, target->name) : NULL;
    if (!function || !function->definition)
      continue;
    if (!function->is_static)
      import_function(importer, target->sibling->outline, function, target->sibling);
    else if (function->is_address_taken && !g_hash_table_contains(importer->added, function))
      import_slice(importer, target->sibling, function);
    g_hash_table_add(importer->targets, g_hash_table_lookup(importer->added, function));
  }
}

/* At a loop, the function's own name may be hidden, or not yet declared. */
static void declare_address(Importer *importer, const Entity *function) {
  if (function->kind != ENTITY_FUNCTION || !function->is_address_taken ||
      !g_hash_table_add(importer->tried, (void *)function))
    return;
  Import *import = g_new0(Import, 1);
  *import = (Import){.copy = function->name,
                     .address = importer_name(importer, importer->home, function->name)};
  g_string_append_printf(importer->text, "static void *const %s;", import->address);
  g_string_append_printf(importer->ending, "\n__extension__ static void *const %s = (void *)%s;",
                         import->address, function->name);
  g_ptr_array_add(importer->imports, import);
  g_hash_table_add(importer->targets, import);
}

/* A loop names every target of the calls that it reaches, so all must be declared before the first.
   Each copy may bring more such calls. */
static void import_reached(Importer *importer, Reach *reach, const Reach *wanted) {
  guint64 sought;
  do {
    sought = reach->arities |= importer->copied_arities;
    reach_targets(reach, importer->home);
    for_each (Entity, entity, reach->entities) {
      if (g_hash_table_contains(wanted->words, entity->name))
        import_function(importer, importer->home, entity, NULL);
      if (sought && g_hash_table_contains(importer->live_words, entity->name))
        declare_address(importer, entity);
    }
    for (int parameters = 0; parameters < 64; parameters++)
      if ((sought & ~importer->arities) >> parameters & 1)
        import_targets(importer, parameters);
    importer->arities |= sought;
  } while ((reach->arities | importer->copied_arities) != sought);
}

#define VISIBILITY_PRAGMA "#pragma GCC visibility p" /* `ush` or `op` */

/* There, all that a copy declares would get that visibility, the C library too. Offsets must rise.
 */
static bool is_under_visibility_pragma(Importer *importer, guint offset) {
  const char *end = importer->home->preprocessed->text->str + offset;
  for (const char **at = &importer->next_pragma; *at && *at < end;
       *at = strstr(*at + 1, VISIBILITY_PRAGMA))
    importer->open_pragmas += (*at)[strlen(VISIBILITY_PRAGMA)] == 'u' ? 1 : -1;
  return importer->open_pragmas > 0;
}

/* `done` is how much of the file's own text has been appended. */
static void import_for(Importer *importer, const Declaration *function, const Reach *wanted,
                       guint *done, GArray *spans) {
  const Outline *home = importer->home;
  guint offset = home->lexemes[function->first].start;
  if (is_under_visibility_pragma(importer, offset))
    return;
  Reach reach = reach_new(importer->arena);
  reach_from(&reach, home, function->end, function->last);
  reach.arities &= wanted->arities;
  g_string_append_len(importer->text, home->preprocessed->text->str + *done, offset - *done);
  *done = offset;
  guint start = importer->text->len;
  importer->position = function->first;
  import_reached(importer, &reach, wanted);
  if (importer->text->len == start)
    return;
  g_string_append_c(importer->text, '\n');
  preprocessed_append_marker(home->preprocessed, offset, importer->text);
  g_array_append_vals(spans, (guint[]){start, importer->text->len}, 2);
}

static void find_words(Importer *importer) {
  const Outline *home = importer->home;
  for (guint at = 0; at < home->count; at++)
    g_hash_table_add(importer->home_words, (char *)home->lexemes[at].word);
  Reach live = {importer->live_words, arena_list(importer->arena), 0};
  for_each (Declaration, declaration, home->declarations) {
    const Entity *entity = declaration->is_type ? NULL : declared_entity(declaration);
    if (entity &&
        (!entity->is_inline || entity->is_odd || (!entity->is_static && !declaration->is_standard)))
      reach_from(&live, home, declaration->end, declaration->last);
  }
}

/* Declaration: the functions that have loops and may run. Adds what those loops reach. */
static GPtrArray *find_loops(const Importer *importer, Reach *reach) {
  const Outline *home = importer->home;
  GPtrArray *looping = arena_list(importer->arena);
  for_each (Declaration, function, home->declarations) {
    const Entity *entity = function->statics ? declared_entity(function) : NULL;
    if (!entity || function->is_standard ||
        (entity->is_static && !g_hash_table_contains(importer->live_words, entity->name)))
      continue;
    bool has_loop = false;
    for (guint at = function->end, end; at < function->last; at = MAX(at + 1, end))
      if ((end = loop_end(home->lexemes, at))) {
        reach_from(reach, home, at, end);
        has_loop = true;
      }
    if (has_loop)
      g_ptr_array_add(looping, function);
  }
  reach_targets(reach, home);
  return looping;
}

Preprocessed *imports_add(const Outline *home, Siblings *siblings) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) text = g_string_new(NULL), ending = g_string_new(NULL);
  g_autoptr(GPtrArray) imports = g_ptr_array_new_with_free_func(g_free);
  Importer importer = {arena, home, siblings, .text = text, .ending = ending, .imports = imports};
  GHashTable **tables[] = {&importer.home_words, &importer.live_words, &importer.names,
                           &importer.tags,       &importer.spellings,  &importer.settled,
                           &importer.tried,      &importer.copies,     &importer.added,
                           &importer.targets,    &importer.records};
  for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
    *tables[i] = arena_table(arena);
  importer.variables = arena_list(arena);
  importer.needs = arena_list(arena);
  importer.next_pragma = strstr(home->preprocessed->text->str, VISIBILITY_PRAGMA);
  find_words(&importer);
  importer_note_records(&importer, home, 0, home->count);
  Reach wanted = reach_new(arena);
  const GPtrArray *looping = find_loops(&importer, &wanted);
  g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(guint));
  guint done = 0;
  for_each (Declaration, function, looping)
    import_for(&importer, function, &wanted, &done, spans);
  if (!imports->len)
    return NULL;
  for_each (Import, import, imports)
    import->address = g_hash_table_contains(importer.targets, import) ? import->address : NULL;
  g_string_append_printf(text, "%s%s\n", home->preprocessed->text->str + done, ending->str);
  Preprocessed *result = preprocessed_with_text(home->preprocessed, g_steal_pointer(&text));
  g_ptr_array_extend_and_steal(result->imports, g_steal_pointer(&imports));
  for_each (const char, name, importer.needs)
    words_add(result->imports_need, name);
  g_array_append_vals(result->imported, spans->data, spans->len);
  return result;
}
