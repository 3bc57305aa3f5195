/* Writes another file's declarations so that they mean here what they mean there. A type keeps its
   name if this file lacks it or has the same one, and all that is private gets a new name. */
#include "project/importer.h"

#include "support/embedded.h"
#include "support/intern.h"

#define WEAK_AND_HIDDEN "__attribute__((__weak__, __visibility__(\"hidden\")))"
#define SAME_ADDRESS "lw_imported_is"

typedef struct {
  Importer *importer;
  const Outline *outline;
  const Slice *slice;
  GHashTable *renamed; /* Entity: the types that clash with ours */
  GHashTable *shared;  /* Declaration: those that we have already */
} Copier;

const char *importer_name(Importer *importer, const Outline *other, const char *base) {
  for (;;) {
    const char *name = intern(arena_printf(importer->arena, "%s_lw%u", base, ++importer->serial));
    if (!g_hash_table_contains(importer->home_words, name) &&
        !strstr(other->preprocessed->text->str, name))
      return name;
  }
}

char *imports_plain_names(const char *message) {
  g_autoptr(GRegex) suffix = g_regex_new("\\B_lw[0-9]+\\b", G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(suffix, message, -1, 0, "", 0, NULL);
}

/* What has this entity's name in the text so far, or later in the file. */
static Holder holder_of(const Importer *importer, const Entity *entity) {
  bool is_tag = entity->kind == ENTITY_TAG;
  const Outline *home = importer->home;
  const Entity *own = g_hash_table_lookup(is_tag ? home->tags : home->names, entity->name);
  const Holder *added =
      g_hash_table_lookup(is_tag ? importer->tags : importer->names, entity->name);
  return own || !added ? (Holder){home, own} : *added;
}

static bool same_tokens(const Outline *a, guint from, guint to, const Outline *b, guint other) {
  for (; from < to; from++, other++) {
    const Lexeme *x = &a->lexemes[from], *y = &b->lexemes[other];
    if (x->end - x->start != y->end - y->start ||
        memcmp(a->preprocessed->text->str + x->start, b->preprocessed->text->str + y->start,
               x->end - x->start) != 0)
      return false;
  }
  return true;
}

/* The holder's declaration that is spelled like this one, but for any body; or NULL. */
static const Declaration *twin_of(const Copier *copier, const Declaration *ours, Holder holder) {
  for_each (Declaration, theirs, holder.entity->declarations)
    if (ours->end - ours->first == theirs->end - theirs->first && !theirs->is_base &&
        same_tokens(copier->outline, ours->first, ours->end, holder.outline, theirs->first))
      return theirs;
  return NULL;
}

static bool is_in_scope(const Importer *importer, const Declaration *declaration, Holder holder) {
  return declaration &&
         (holder.outline == importer->home ? declaration->last <= importer->position
                                           : g_hash_table_contains(importer->settled, declaration));
}

static bool uses_new_name(const Copier *copier, const Declaration *declaration) {
  g_autoptr(GPtrArray) uses = declaration_uses(copier->outline, declaration, declaration->end);
  for_each (Entity, used, uses)
    if (g_hash_table_contains(copier->renamed, used) || entity_is_private(used) ||
        g_hash_table_contains(copier->importer->spellings, used))
      return true;
  return false;
}

static bool clashes(const Copier *copier, const Declaration *types) {
  guint held = 0;
  for_each (Entity, entity, types->entities) {
    Holder holder = holder_of(copier->importer, entity);
    if (!holder.entity || holder.entity == entity)
      continue;
    if (types->is_base || !is_in_scope(copier->importer, twin_of(copier, types, holder), holder))
      return true;
    held++;
  }
  if (held)
    g_hash_table_add(copier->shared, (void *)types);
  return (held && held < types->entities->len) || uses_new_name(copier, types);
}

static void find_clashes(Copier *copier) {
  for (guint known = G_MAXUINT; known != g_hash_table_size(copier->renamed);) {
    known = g_hash_table_size(copier->renamed);
    for_each (Declaration, types, copier->slice->declarations) {
      if (!types->is_type || g_hash_table_contains(copier->importer->settled, types) ||
          !clashes(copier, types))
        continue;
      g_hash_table_remove(copier->shared, types);
      for_each (Entity, entity, types->entities)
        g_hash_table_add(copier->renamed, entity);
    }
  }
}

void importer_note_records(Importer *importer, const Outline *outline, guint from, guint to) {
  g_autoptr(GPtrArray) keys = outline_record_keys(outline, from, to);
  for_each (const char, key, keys)
    g_hash_table_insert(importer->records, (char *)intern(key), (void *)outline);
}

static bool is_written(const Copier *copier, const Declaration *declaration) {
  return !g_hash_table_contains(copier->importer->settled, declaration) &&
         !g_hash_table_contains(copier->shared, declaration);
}

/* Structs that are compatible between files would be different types in one, and so be apart. */
static bool would_confuse_types(const Copier *copier, const Declaration *declaration) {
  const Importer *importer = copier->importer;
  const Lexeme *lexemes = copier->outline->lexemes;
  for (guint at = declaration->first; at < declaration->end; at++)
    if (lexemes[at].kind == LEXEME_TAG &&
        g_hash_table_contains(importer->home->late_tags, lexemes[at].word))
      return true;
  if (!is_written(copier, declaration))
    return false;
  g_autoptr(GPtrArray) keys =
      outline_record_keys(copier->outline, declaration->first, declaration->last);
  for_each (const char, key, keys) {
    const Outline *owner = g_hash_table_lookup(importer->records, intern(key));
    if (owner && owner != copier->outline)
      return true;
  }
  return false;
}

/* Whether the name leads to the same function or variable here. */
static bool may_declare(Copier *copier, const Entity *external) {
  Holder holder = holder_of(copier->importer, external);
  if (!holder.entity || holder.entity == external)
    return true;
  if (holder.entity->kind != external->kind || entity_is_private(holder.entity) ||
      holder.entity->is_odd)
    return false;
  for_each (Declaration, declaration, external->declarations) {
    const Declaration *twin = twin_of(copier, declaration, holder);
    bool is_wrapper = declaration->is_standard && declaration->statics;
    if (!is_wrapper && (uses_new_name(copier, declaration) || (declaration->is_standard && !twin)))
      return false;
    if (is_in_scope(copier->importer, twin, holder))
      g_hash_table_add(copier->shared, declaration);
  }
  return true;
}

static const char *spelling_of(const Copier *copier, const Entity *entity) {
  const char *name = g_hash_table_lookup(copier->importer->spellings, entity);
  return name ? name : entity->name;
}

/* Anything else may be a local variable of that name, or compare its address. */
static bool is_only_called(const Copier *copier, const Declaration *function,
                           const Entity *callee) {
  const Lexeme *lexemes = copier->outline->lexemes;
  for (guint at = function->start; at < function->last; at++)
    if (lexemes[at].entity == callee &&
        (lexemes[at + 1].mark != '(' || (at > function->name && at < function->end)))
      return false;
  return true;
}

static const char *word_in(const Copier *copier, const Declaration *declaration, guint at) {
  const Lexeme *lexeme = &copier->outline->lexemes[at];
  const Entity *entity = lexeme->entity;
  bool is_in_body = declaration->statics && at >= declaration->end;
  if (is_in_body && (lexeme_is(lexeme, "__func__") || lexeme_is(lexeme, "__FUNCTION__") ||
                     lexeme_is(lexeme, "__PRETTY_FUNCTION__")))
    return arena_printf(copier->importer->arena, "\"%s\"", declared_entity(declaration)->name);
  if (!entity)
    return NULL;
  const char *copy = is_in_body && entity->kind == ENTITY_FUNCTION && !entity_is_private(entity)
                         ? g_hash_table_lookup(copier->importer->copies, entity->name)
                         : NULL;
  return copy && is_only_called(copier, declaration, entity) ? copy : spelling_of(copier, entity);
}

/* The index after the tokens from here on that the copy leaves out; `at` if there are none. */
static guint left_out(const Copier *copier, const Declaration *declaration, guint at) {
  const Lexeme *lexemes = copier->outline->lexemes;
  if (at >= declaration->end) {
    for (guint i = 0; declaration->statics && i < declaration->statics->len; i++) {
      const Declaration *variable = declaration->statics->pdata[i];
      if (variable->first <= at && at < variable->last + (lexemes[variable->last].mark == ','))
        return at + 1;
    }
    return at;
  }
  if (lexemes[at].kind == LEXEME_ATTRIBUTE && !declaration->is_type)
    for (guint i = at; i < lexemes[at + 1].partner; i++)
      if (lexemes[i].word &&
          (strstr(lexemes[i].word, "visibility") || strstr(lexemes[i].word, "_inline")))
        return lexeme_skip(lexemes, at + 1);
  return at + (lexemes[at].kind == LEXEME_INLINE || lexeme_is(&lexemes[at], "extern") ||
               (at < declaration->specifiers_end &&
                (lexeme_is(&lexemes[at], "static") || lexeme_is(&lexemes[at], "__extension__"))));
}

/* `name` replaces that of the declarator, unless it is NULL. */
static void put_tokens(const Copier *copier, const Declaration *declaration, guint from, guint to,
                       const char *name) {
  const Lexeme *lexemes = copier->outline->lexemes;
  const char *source = copier->outline->preprocessed->text->str;
  GString *text = copier->importer->text;
  for (guint at = from, resume = from; at < to; at++) {
    if (at > from)
      g_string_append_len(text, source + lexemes[at - 1].end,
                          lexemes[at].start - lexemes[at - 1].end);
    if (at < resume || (resume = left_out(copier, declaration, at)) > at)
      continue;
    const char *word = name && at == declaration->name ? name : word_in(copier, declaration, at);
    if (word)
      g_string_append(text, word);
    else
      g_string_append_len(text, source + lexemes[at].start, lexemes[at].end - lexemes[at].start);
  }
  g_string_append_c(text, ' ');
}

static void put_declaration(const Copier *copier, const Declaration *declaration,
                            const char *storage, guint extent, const char *name) {
  GString *text = copier->importer->text;
  const Lexeme *lexemes = copier->outline->lexemes;
  g_string_append(text, declaration->is_standard ? "\n# 1 \"" STANDARD_PATH "\" 1 3\n" : "\n");
  if (!declaration->is_standard)
    preprocessed_append_marker(copier->outline->preprocessed, lexemes[declaration->first].start,
                               text);
  g_string_append_printf(text, "__extension__ %s ", storage);
  if (declaration->base)
    g_string_append_printf(
        text, "%s ", (char *)g_hash_table_lookup(copier->importer->spellings, declaration->base));
  else
    put_tokens(copier, declaration, declaration->first, declaration->specifiers_end, NULL);
  if (declaration->specifiers_end == declaration->start && declaration->start < extent)
    for (guint i = lexemes[declaration->start - 1].end; i < lexemes[declaration->start].start; i++)
      if (copier->outline->preprocessed->text->str[i] == '\n')
        g_string_append_c(text, '\n');
  put_tokens(copier, declaration, declaration->start, extent, name);
}

static void end_declaration(const Copier *copier, const Declaration *declaration, const char *end) {
  g_string_append_printf(copier->importer->text, "%s%s\n# 1 \"<loopwright>\"\n", end,
                         declaration->is_standard ? "\n# 1 \"<loopwright>\" 2" : "");
}

/* A static variable of the other file is reached through its hidden name. */
static void put_shared_variable(const Copier *copier, const Declaration *declaration, guint index) {
  Importer *importer = copier->importer;
  const Entity *variable = declared_entity(declaration);
  guint extent = declaration_extent(copier->outline, declaration);
  const char *shape = importer_name(importer, copier->outline, variable->name);
  put_declaration(copier, declaration, extent > declaration->end ? "static" : "extern", extent,
                  shape);
  g_autofree char *symbol = slice_static_symbol(copier->slice, index);
  end_declaration(copier, declaration,
                  arena_printf(importer->arena,
                               "; extern __typeof__(%s) %s __asm__(\"%s\") " WEAK_AND_HIDDEN ";",
                               shape, spelling_of(copier, variable), symbol));
}

static void put_any(const Copier *copier, const Declaration *declaration) {
  Importer *importer = copier->importer;
  const Entity *entity = declaration->is_type ? NULL : declared_entity(declaration);
  guint extent = declaration_extent(copier->outline, declaration), index;
  if (declaration->is_base) {
    const char *name = importer_name(importer, copier->outline, "type");
    g_hash_table_insert(importer->spellings, (void *)declaration, (char *)name);
    put_declaration(copier, declaration, "typedef", extent, NULL);
    end_declaration(copier, declaration, arena_printf(importer->arena, "%s;", name));
  } else if (g_ptr_array_find(copier->slice->statics, entity, &index)) {
    put_shared_variable(copier, declaration, index);
  } else if (!entity || !declaration->is_standard || !declaration->statics || entity->is_static) {
    put_declaration(copier, declaration,
                    !entity                           ? ""
                    : !entity_is_private(entity)      ? "extern"
                    : entity->kind == ENTITY_FUNCTION ? "static __inline__"
                                                      : "static",
                    extent, NULL);
    end_declaration(copier, declaration,
                    declaration->statics && extent > declaration->end ? "" : ";");
  }
}

/* A tag that is first met in a list of parameters would be known only there. */
static void put_tags(const Copier *copier) {
  const Lexeme *lexemes = copier->outline->lexemes;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for_each (Declaration, declaration, copier->slice->declarations)
    for (guint at = declaration->first; at < declaration->end; at++)
      if (lexemes[at].kind == LEXEME_TAG && lexemes[at - 1].kind == LEXEME_RECORD &&
          !lexeme_is(&lexemes[at - 1], "enum") && g_hash_table_add(seen, (char *)lexemes[at].word))
        g_string_append_printf(copier->importer->text, "%s %s;\n", lexemes[at - 1].word,
                               lexemes[at].entity ? spelling_of(copier, lexemes[at].entity)
                                                  : lexemes[at].word);
}

static void name_entities(const Copier *copier, const Declaration *declaration) {
  Importer *importer = copier->importer;
  for_each (Entity, entity, declaration->entities) {
    if (g_hash_table_contains(importer->spellings, entity))
      continue;
    if (entity_is_private(entity) || g_hash_table_contains(copier->renamed, entity)) {
      g_hash_table_insert(importer->spellings, entity,
                          (char *)importer_name(importer, copier->outline, entity->name));
    } else if (!holder_of(importer, entity).entity) {
      Holder *holder = arena_make(importer->arena, Holder);
      *holder = (Holder){copier->outline, entity};
      g_hash_table_insert(entity->kind == ENTITY_TAG ? importer->tags : importer->names,
                          (char *)entity->name, holder);
    }
  }
}

static const char *put_symbol(const Copier *copier, const char *symbol) {
  const char *name = importer_name(copier->importer, copier->outline, "symbol");
  g_string_append_printf(copier->importer->text,
                         "extern char %s[] __asm__(\"%s\") " WEAK_AND_HIDDEN ";\n", name, symbol);
  return name;
}

/* Two files that were copied from may be versions of the one that is linked. */
static void test_variable_is_new(const Copier *copier, Entity *variable, GString *test) {
  GPtrArray *earlier = copier->importer->variables;
  for_each (Entity, other, earlier)
    if (other != variable && other->name == variable->name)
      g_string_append_printf(test, " && !" SAME_ADDRESS "(&%s, &%s)", spelling_of(copier, other),
                             spelling_of(copier, variable));
  if (!g_ptr_array_find(earlier, variable, NULL))
    g_ptr_array_add(earlier, variable);
}

/* `ld --wrap` turns only the references that leave their file, and a copy is in another. */
static void test_nothing_is_wrapped(const Copier *copier, GString *test) {
  Importer *importer = copier->importer;
  for_each (Entity, external, copier->slice->externals) {
    const Entity *own = g_hash_table_lookup(importer->home->names, external->name);
    if (entity_is_standard(external) ||
        (external->kind == ENTITY_FUNCTION && !(own && own->definition)))
      continue;
    const char *wrapper = arena_printf(importer->arena, "__wrap_%s", external->name);
    const char *name = importer_name(importer, copier->outline, "wrapper");
    g_string_append_printf(importer->text,
                           "static char %s%s __attribute__((__weakref__(\"%s\")));\n", name,
                           external->kind == ENTITY_FUNCTION ? "(void)" : "", wrapper);
    g_string_append_printf(test, " && !" SAME_ADDRESS "((void *)&%s, (void *)&%s)", name, name);
  }
}

/* `known` are the shared variables that an earlier copy has declared, through its own symbols. */
static void put_guard(const Copier *copier, Import *import, const GPtrArray *known) {
  Importer *importer = copier->importer;
  const Slice *slice = copier->slice;
  const char *symbol = put_symbol(copier, slice->symbol);
  const char *address = slice->function->is_static ? symbol : slice->function->name;
  g_autoptr(GString) test = g_string_new(NULL);
  g_string_printf(test, "lw_imported_have_library() && " SAME_ADDRESS "(%s, (void *)%s)", symbol,
                  address);
  for_each (Entity, variable, slice->statics) {
    g_autofree char *own = slice_static_symbol(slice, variable_index);
    const char *ours = arena_printf(importer->arena, "&%s", spelling_of(copier, variable));
    g_string_append_printf(
        test, " && " SAME_ADDRESS "(%s, %s)",
        g_ptr_array_find((GPtrArray *)known, variable, NULL) ? put_symbol(copier, own) : ours,
        ours);
    test_variable_is_new(copier, variable, test);
  }
  test_nothing_is_wrapped(copier, test);
  const char *guard = importer_name(importer, copier->outline, "is_unchanged");
  g_string_append_printf(importer->text, "static __inline__ int %s(void) { return %s; }\n", guard,
                         test->str);
  import->guard_name = intern(guard);
  import->guard = intern(arena_printf(importer->arena, "%s()", guard));
  import->address =
      intern(arena_printf(importer->arena, "(%s ? (void *)%s : 0)", import->guard, address));
}

void copy_slice(Importer *importer, const Sibling *sibling, const Slice *slice) {
  Copier copier = {importer, sibling->outline, slice, arena_table(importer->arena),
                   arena_table(importer->arena)};
  find_clashes(&copier);
  for_each (Entity, external, slice->externals)
    if (!may_declare(&copier, external))
      return;
  for_each (Declaration, declaration, slice->declarations)
    if (would_confuse_types(&copier, declaration))
      return;
  for_each (Declaration, declaration, slice->declarations)
    if (is_written(&copier, declaration))
      importer_note_records(importer, copier.outline, declaration->first, declaration->last);
  GPtrArray *known = arena_list(importer->arena);
  for_each (Entity, variable, slice->statics)
    if (g_hash_table_contains(importer->spellings, variable))
      g_ptr_array_add(known, variable);
  for_each (Declaration, declaration, slice->declarations)
    name_entities(&copier, declaration);
  g_string_append(importer->text, "\n# 1 \"<loopwright>\"\n");
  if (!g_hash_table_size(importer->added))
    g_string_append(importer->text, embedded_text("runtime/imports.inc"));
  put_tags(&copier);
  for_each (Declaration, declaration, slice->declarations)
    if (g_hash_table_add(importer->settled, declaration) &&
        !g_hash_table_contains(copier.shared, declaration))
      put_any(&copier, declaration);
  for_each (Entity, external, slice->externals)
    if (!entity_is_standard(external))
      g_ptr_array_add(importer->needs, (char *)external->name);

  const Entity *function = slice->function;
  Import *import = g_new0(Import, 1);
  *import = (Import){.name = function->is_static ? NULL : function->name,
                     .copy = function->is_static
                                 ? spelling_of(&copier, function)
                                 : importer_name(importer, copier.outline, function->name)};
  if (!function->is_static) {
    g_hash_table_insert(importer->copies, (char *)function->name, (char *)import->copy);
    put_declaration(&copier, function->definition, "static __inline__", function->definition->last,
                    import->copy);
    end_declaration(&copier, function->definition, "");
  }
  put_guard(&copier, import, known);
  g_ptr_array_add(importer->imports, import);
  g_hash_table_insert(importer->added, (void *)function, import);
}
