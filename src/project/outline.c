/* Parses declarations, and passes over expressions and statements. */
#include "project/outline.h"

enum { UNKNOWN_RANK = 100 };

/* Those that leave the meaning of a function or variable as it is. */
#define PLAIN_ATTRIBUTES                                                                           \
  " access aligned alloc_align alloc_size always_inline artificial cold const deprecated flatten " \
  "format format_arg gnu_inline hot leaf malloc noclone noinline noipa nonnull noreturn nothrow "  \
  "pure returns_nonnull sentinel unused visibility warn_unused_result "

typedef struct {
  guint first, end;
  int rank;
  bool is_typedef, is_static, is_inline, is_odd, has_body;
} Specifiers;

typedef struct {
  guint start, name, end; /* `name` is 0 if it has none */
  int rank;
  bool is_function;
  bool has_strays; /* words that it cannot account for */
} Declarator;

void outline_free(Outline *outline) { arena_free(outline->arena); }

const Passage *outline_passage(const Outline *outline, guint lexeme) {
  return preprocessed_passage(outline->preprocessed, outline->lexemes[lexeme].start);
}

static Specifiers read_specifiers(const Outline *outline, guint at, bool must_have_type) {
  const Lexeme *lexemes = outline->lexemes;
  Specifiers read = {.first = at};
  for (bool has_type = false;; at++) {
    const Lexeme *lexeme = &lexemes[at];
    const Entity *named = g_hash_table_lookup(outline->names, lexeme->word);
    bool takes_type =
        lexeme[1].mark == '(' && (lexeme->kind == LEXEME_TYPEOF || lexeme_is(lexeme, "_Atomic"));
    if (takes_type || (lexeme->kind == LEXEME_ATTRIBUTE && lexeme[1].mark == '(')) {
      at = lexeme[1].partner;
      has_type |= takes_type;
      read.rank = takes_type ? UNKNOWN_RANK : read.rank;
    } else if (lexeme->kind == LEXEME_RECORD) {
      at = record_body(lexemes, at);
      read.has_body = lexemes[at].mark == '{';
      at = read.has_body ? lexemes[at].partner : at - 1;
      has_type = true;
    } else if (lexeme->kind == LEXEME_NAME && !has_type &&
               (must_have_type || (named && named->is_typedef) || lexeme[1].mark == '*' ||
                lexeme[1].word)) {
      read.rank = named ? named->rank : 0;
      has_type = true;
    } else if (lexeme->kind >= LEXEME_STORAGE && lexeme->kind <= LEXEME_TYPE) {
      has_type |= lexeme->kind == LEXEME_TYPE;
      read.is_typedef |= lexeme_is(lexeme, "typedef");
      read.is_static |= lexeme_is(lexeme, "static");
      read.is_inline |= lexeme->kind == LEXEME_INLINE;
      read.is_odd |= strstr(lexeme->word, "hread") != NULL;
    } else {
      read.end = at;
      return read;
    }
  }
}

static Declarator read_declarator(const Lexeme *lexemes, guint at, int base_rank) {
  Declarator read = {.start = at, .rank = base_rank};
  guint name = at;
  while (name = lexemes_skip_attributes(lexemes, name),
         lexeme_is_one_of(&lexemes[name], "(*") || lexemes[name].kind == LEXEME_QUALIFIER)
    name++;
  read.name = lexemes[name].kind == LEXEME_NAME ? name : 0;
  guint after = name + 1;
  while (read.name && lexemes[after].mark == ')' && lexemes[after].partner == 2 * name - after)
    after++;
  read.is_function = read.name && lexemes[after].mark == '(';
  for (; lexemes[at].kind && !lexeme_is_one_of(&lexemes[at], ",;={}:");
       at = lexeme_skip(lexemes, at)) {
    read.has_strays |= at > name && lexemes[at].word && lexemes_skip_attributes(lexemes, at) == at;
    for (guint i = at; i < lexeme_skip(lexemes, at) && !read.is_function; i++)
      read.rank += lexemes[i].mark == '[';
  }
  read.end = at;
  return read;
}

static guint skip_to(const Lexeme *lexemes, guint at, const char *marks) {
  while (lexemes[at].kind && !lexeme_is_one_of(&lexemes[at], marks))
    at = lexeme_skip(lexemes, at);
  return at;
}

static void mark_members(Outline *outline, guint open) {
  Lexeme *lexemes = outline->lexemes;
  for (guint at = open + 1; at < lexemes[open].partner; at++) {
    Specifiers specifiers = read_specifiers(outline, at, true);
    for (at = specifiers.end;; at++) {
      Declarator member = read_declarator(lexemes, at, specifiers.rank);
      if (member.name) {
        void *name = (char *)lexemes[member.name].word;
        int rank = GPOINTER_TO_INT(g_hash_table_lookup(outline->member_ranks, name));
        g_hash_table_insert(outline->member_ranks, name, GINT_TO_POINTER(MAX(rank, member.rank)));
        lexemes[member.name].kind = LEXEME_MEMBER;
      }
      at = skip_to(lexemes, member.end, ",;}");
      if (lexemes[at].mark != ',')
        break;
    }
  }
}

static void mark_as_member(Lexeme *lexeme) {
  lexeme->kind = lexeme->word ? LEXEME_MEMBER : lexeme->kind;
}

/* Sets apart the identifiers that lie in other name spaces. */
static void mark_name_spaces(Outline *outline, guint from, guint to) {
  Lexeme *lexemes = outline->lexemes;
  for (guint at = from; at < to; at++) {
    if (lexemes[at].kind == LEXEME_RECORD) {
      guint body = record_body(lexemes, at);
      if (lexemes[body - 1].kind == LEXEME_NAME)
        lexemes[body - 1].kind = LEXEME_TAG;
      if (lexemes[body].mark == '{' && !lexeme_is(&lexemes[at], "enum"))
        mark_members(outline, body);
    } else if (lexemes[at].kind == LEXEME_ATTRIBUTE && lexemes[at + 2].mark == '(') {
      for (guint i = at + 2; i < lexemes[at + 2].partner; i = skip_to(lexemes, i + 1, ",)"))
        mark_as_member(&lexemes[i + 1]);
    } else if (lexemes[at + 1].mark == '(' && lexeme_is(&lexemes[at], "__builtin_offsetof")) {
      mark_as_member(&lexemes[skip_to(lexemes, at + 2, ",)") + 1]);
    }
  }
}

static bool has_odd_attribute(const Lexeme *lexemes, guint from, guint to) {
  for (guint at = from; at < to; at++) {
    if (lexemes[at].kind == LEXEME_ASM || (lexemes[at].mark == '[' && lexemes[at + 1].mark == '['))
      return true;
    if (lexemes[at].kind != LEXEME_ATTRIBUTE || lexemes[at + 2].mark != '(')
      continue;
    for (guint i = at + 2; i < lexemes[at + 2].partner; i = skip_to(lexemes, i + 1, ",)")) {
      const char *word = lexemes[i + 1].word ? lexemes[i + 1].word : "pure";
      int margin = g_str_has_prefix(word, "__") && strlen(word) > 4 ? 2 : 0;
      g_autofree char *spaced =
          g_strdup_printf(" %.*s ", (int)strlen(word) - 2 * margin, word + margin);
      if (!strstr(PLAIN_ATTRIBUTES, spaced))
        return true;
    }
  }
  return false;
}

static Declaration *add_declaration(Outline *outline, Declaration given) {
  Declaration *declaration = arena_make(outline->arena, Declaration);
  *declaration = given;
  declaration->entities = arena_list(outline->arena);
  declaration->is_standard = outline_passage(outline, given.last - 1)->is_standard;
  declaration->order = outline->declarations->len;
  g_ptr_array_add(outline->declarations, declaration);
  return declaration;
}

/* `scope` is NULL for a variable in a function. */
static Entity *declare(Outline *outline, GHashTable *scope, guint name, EntityKind kind,
                       Declaration *declaration) {
  Lexeme *lexeme = &outline->lexemes[name];
  Entity *entity = scope ? g_hash_table_lookup(scope, lexeme->word) : NULL;
  if (!entity) {
    entity = arena_make(outline->arena, Entity);
    *entity = (Entity){lexeme->word, kind, .declarations = arena_list(outline->arena)};
  }
  if (scope)
    g_hash_table_insert(scope, (char *)lexeme->word, entity);
  entity->is_odd |= entity->kind != kind;
  g_ptr_array_add(entity->declarations, declaration);
  g_ptr_array_add(declaration->entities, entity);
  return lexeme->entity = entity;
}

static Declaration *declare_types(Outline *outline, guint first, guint last) {
  const Lexeme *lexemes = outline->lexemes;
  Declaration *declaration = add_declaration(
      outline, (Declaration){first, last, last, 0, last, .last = last, .is_type = true});
  for (guint at = first; at < last; at++) {
    guint body = lexemes[at].kind == LEXEME_RECORD ? record_body(lexemes, at) : 0;
    if (lexemes[body].mark != '{')
      continue;
    if (lexemes[body - 1].kind == LEXEME_TAG)
      declare(outline, outline->tags, body - 1, ENTITY_TAG, declaration);
    for (guint i = body; lexeme_is(&lexemes[at], "enum") && i < lexemes[body].partner;
         i = skip_to(lexemes, i + 1, ",}"))
      if (lexemes[i + 1].kind == LEXEME_NAME)
        declare(outline, outline->names, i + 1, ENTITY_TYPE, declaration);
  }
  return declaration;
}

static void resolve_names(Outline *outline, guint from, guint to) {
  for (Lexeme *lexeme = outline->lexemes + from; lexeme < outline->lexemes + to; lexeme++)
    if (lexeme->kind == LEXEME_NAME && !lexeme->entity)
      lexeme->entity = g_hash_table_lookup(outline->names, lexeme->word);
}

static Declaration *declare_object(Outline *outline, GHashTable *scope,
                                   const Specifiers *specifiers, const Declarator *declarator,
                                   guint last) {
  const Lexeme *lexemes = outline->lexemes;
  Declaration *declaration =
      add_declaration(outline, (Declaration){specifiers->first, specifiers->end, declarator->start,
                                             declarator->name, declarator->end, .last = last});
  Entity *entity =
      declare(outline, scope, declarator->name,
              declarator->is_function ? ENTITY_FUNCTION : ENTITY_VARIABLE, declaration);
  entity->rank = declarator->rank;
  entity->is_static |= specifiers->is_static;
  entity->is_inline |= specifiers->is_inline;
  entity->is_odd |=
      specifiers->is_odd || (!declaration->is_standard &&
                             (has_odd_attribute(lexemes, specifiers->first, specifiers->end) ||
                              has_odd_attribute(lexemes, declarator->start, declarator->end)));
  return declaration;
}

/* `function` is the index of its name. Where a type must stand, no variable can have hidden it. */
static bool may_be_local(const Outline *outline, guint function, guint at, bool is_type) {
  const Lexeme *lexeme = &outline->lexemes[at];
  if (lexeme->kind != LEXEME_NAME || lexeme->entity)
    return false;
  const Entity *named = g_hash_table_lookup(outline->names, lexeme->word);
  if (!named)
    return !g_str_has_prefix(lexeme->word, "__builtin_");
  for (guint i = function + 1; i < at && !is_type; i++)
    if (outline->lexemes[i].kind == LEXEME_NAME && outline->lexemes[i].word == lexeme->word &&
        !lexeme_is_one_of(&outline->lexemes[i - 1], "[<=+-"))
      return true;
  return named->kind == ENTITY_VARIABLE;
}

/* Declares the variables from `first` on, whose names hold until `scope_end`. */
static void declare_statics(Outline *outline, guint first, guint scope_end, guint owner,
                            GPtrArray *statics) {
  Lexeme *lexemes = outline->lexemes;
  Specifiers specifiers = read_specifiers(outline, first, true);
  for (guint at = specifiers.end;; at++) {
    Declarator declarator = read_declarator(lexemes, at, specifiers.rank);
    at = skip_to(lexemes, declarator.end, ",;}");
    if (!declarator.name)
      return;
    Declaration *declaration = declare_object(outline, NULL, &specifiers, &declarator, at);
    Entity *entity = declared_entity(declaration);
    entity->owner = lexemes[owner].word;
    entity->is_odd |= specifiers.has_body;
    for (guint i = first; i < at; i++)
      entity->is_odd |=
          may_be_local(outline, owner, i, i < specifiers.end && lexemes[i - 1].mark != '(');
    for (guint i = declarator.name; i < scope_end; i++)
      if (lexemes[i].kind == LEXEME_NAME && lexemes[i].word == entity->name)
        lexemes[i].entity = entity;
    g_ptr_array_add(statics, declaration);
    if (lexemes[at].mark != ',')
      return;
  }
}

static void define_function(Outline *outline, const Specifiers *specifiers,
                            const Declarator *declarator, guint body) {
  const Lexeme *lexemes = outline->lexemes;
  GPtrArray *statics = arena_list(outline->arena);
  bool is_odd = body != declarator->end || specifiers->has_body, has_types = false;
  is_odd |= outline_find_late_tags(outline, body);
  for (guint at = body; at < lexemes[body].partner; at++) {
    has_types |=
        lexeme_is(&lexemes[at], "typedef") ||
        (lexemes[at].kind == LEXEME_RECORD && lexemes[record_body(lexemes, at)].mark == '{');
    if (lexemes[at].kind != LEXEME_STORAGE || !lexeme_is(&lexemes[at], "static"))
      continue;
    guint first = at;
    while (lexemes[first - 1].kind == LEXEME_QUALIFIER)
      first--;
    /* Its declaration must be able to stand before the function. */
    is_odd |= has_types || !lexeme_is_one_of(&lexemes[first - 1], "{};");
    declare_statics(outline, first, skip_to(lexemes, at, "}"), declarator->name, statics);
  }
  Declaration *declaration =
      declare_object(outline, outline->names, specifiers, declarator, lexeme_skip(lexemes, body));
  declaration->statics = statics;
  declared_entity(declaration)->definition = declaration;
  declared_entity(declaration)->is_odd |= is_odd;
}

/* The body of the function that starts here, or else the closing semicolon. */
static guint find_end(const Outline *outline, guint first) {
  const Lexeme *lexemes = outline->lexemes;
  Declarator declarator = read_declarator(lexemes, read_specifiers(outline, first, false).end, 0);
  guint after = declarator.is_function && lexemes[declarator.name + 1].mark == '('
                    ? lexemes_skip_attributes(lexemes, lexeme_skip(lexemes, declarator.name + 1))
                    : 0;
  bool is_old_style = lexemes[after].word;
  return skip_to(lexemes, declarator.end,
                 is_old_style || lexemes[declarator.end].mark == '{' ? "{" : ";");
}

/* False if it may declare a name that we do not find. */
static bool read_declaration(Outline *outline, guint first, guint end) {
  const Lexeme *lexemes = outline->lexemes;
  Specifiers specifiers = read_specifiers(outline, first, false);
  Declaration *types = NULL;
  if (specifiers.is_typedef || specifiers.has_body) {
    types = declare_types(outline, first, specifiers.is_typedef ? end : specifiers.end);
    types->is_base = !specifiers.is_typedef && specifiers.end < end;
  }
  for (guint at = specifiers.end; at < end; at++) {
    Declarator declarator = read_declarator(lexemes, at, specifiers.rank);
    at = lexemes[end].mark == '{' ? end : skip_to(lexemes, declarator.end, ",;");
    if (!declarator.name || (declarator.has_strays && lexemes[end].mark != '{'))
      return lexemes[first].kind == LEXEME_ASM ||
             lexeme_is(&lexemes[declarator.start], "_Static_assert");
    if (specifiers.is_typedef) {
      Entity *entity = declare(outline, outline->names, declarator.name, ENTITY_TYPE, types);
      entity->is_typedef = true;
      entity->rank = declarator.rank;
    } else if (lexemes[end].mark == '{') {
      define_function(outline, &specifiers, &declarator, end);
    } else {
      declare_object(outline, outline->names, &specifiers, &declarator, at)->base = types;
    }
  }
  return true;
}

Outline *outline_new(const Preprocessed *preprocessed) {
  GArray *read = lexemes_read(preprocessed);
  if (!read)
    return NULL;
  Arena *arena = arena_new();
  arena_keep(arena, read, (GDestroyNotify)g_array_unref);
  Lexeme *lexemes = (Lexeme *)read->data;
  Outline *outline = arena_make(arena, Outline);
  *outline = (Outline){arena,
                       preprocessed,
                       lexemes,
                       read->len,
                       arena_list(arena),
                       arena_table(arena),
                       arena_table(arena),
                       arena_table(arena),
                       arena_table(arena)};
  for (guint first = 1, last; lexemes[first].kind; first = last) {
    guint end = find_end(outline, first);
    last = lexeme_skip(lexemes, end);
    mark_name_spaces(outline, first, last);
    if (!read_declaration(outline, first, end) &&
        !outline_passage(outline, last - 1)->is_standard) {
      outline_free(outline);
      return NULL;
    }
    resolve_names(outline, first, last);
  }
  /* A tag may be used before it is defined. */
  for (guint at = 0; at < outline->count; at++)
    if (lexemes[at].kind == LEXEME_TAG)
      lexemes[at].entity = g_hash_table_lookup(outline->tags, lexemes[at].word);
  outline_find_identities(outline);
  return outline;
}
