/* Follows names from a function to all that it depends on, and hashes that. */
#include "project/slice.h"

enum { MAX_CODE_LEXEMES = 12000, MAX_STATICS = 24, HASH_DIGITS = 24 };

/* Raised when a slice's hash would otherwise come to stand for something else. */
#define SYMBOL_VERSION "1"

/* These leave what a function computes as it is, or show in its preprocessed text. */
#define IDLE_FLAGS                                                                                 \
  "^-([IDUgwv]|W(?!p,(.*,)?-[fmO])|i[a-z]+|nostdinc|pedantic|pipe|pthread|Qunused|-sysroot|"       \
  "f(no-)?(pic|PIC|pie|PIE|plt|common|visibility|semantic-interposition|(function|data)-sections|" \
  "diagnostics|color|message|[a-z]+-prefix-map|random-seed|openmp|omit-frame|stack-|lto$))"

/* These also show the flags that a wrapper adds, and what -march=native has come to. */
static const char *const TELLING_MACROS[] = {
    "__VERSION__",           "__OPTIMIZE__",         "__STRICT_ANSI__",   "__FMA__",
    "__FAST_MATH__",         "__FINITE_MATH_ONLY__", "__NO_MATH_ERRNO__", "__GCC_IEC_559",
    "__GCC_IEC_559_COMPLEX", "__FLT_EVAL_METHOD__",  "__CHAR_UNSIGNED__", NULL};

typedef struct {
  GPtrArray *uses;
  const char *digest;
  bool is_odd;
} Summary;

struct Slicer {
  Arena *arena;
  const Outline *outline;
  GString *flags;
  GHashTable *summaries[2]; /* Declaration -> Summary: as others hold it, and whole */
  GHashTable *slices;       /* Entity -> Slice */
};

Slicer *slicer_new(const Outline *outline, const CompilerLine *line) {
  Arena *arena = arena_new();
  Slicer *slicer = arena_make(arena, Slicer);
  *slicer = (Slicer){arena,
                     outline,
                     g_string_new(SYMBOL_VERSION),
                     {arena_table(arena), arena_table(arena)},
                     arena_table(arena)};
  for (const char *const *name = TELLING_MACROS; *name; name++) {
    const char *value = g_hash_table_lookup(outline->preprocessed->macros, *name);
    g_string_append_printf(slicer->flags, "\n%s", value ? value : "");
  }
  for_each (const char, flag, outline->preprocessed->final_flags)
    if (g_regex_match_simple(SILENT_FLAGS, flag, G_REGEX_RAW, 0))
      g_string_append_printf(slicer->flags, "\n%s", flag);
  g_autoptr(GRegex) idle = g_regex_new(IDLE_FLAGS, G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *flag = compiler_line_at(line, i);
    if (flag->role == ROLE_FLAG && !g_regex_match(idle, flag->word, 0, NULL))
      g_string_append_printf(slicer->flags, "\n%s %s", flag->word,
                             flag->operand ? flag->operand : "");
  }
  return slicer;
}

void slicer_free(Slicer *slicer) {
  g_string_free(slicer->flags, TRUE);
  arena_free(slicer->arena);
}

guint declaration_extent(const Outline *outline, const Declaration *declaration) {
  const Lexeme *lexemes = outline->lexemes;
  const Entity *entity = declaration->is_type ? NULL : declared_entity(declaration);
  if (!entity || (entity_is_private(entity) && !entity->has_identity))
    return declaration->last;
  bool gives_length = entity->is_static && lexemes[declaration->name + 1].mark == '[' &&
                      lexemes[declaration->name + 2].mark == ']';
  for (guint at = declaration->end; at < declaration->last && gives_length; at++)
    gives_length = !lexemes[at].entity || lexemes[at].entity->kind < ENTITY_FUNCTION;
  return gives_length ? declaration->last : declaration->end;
}

static guint next_in(const Declaration *declaration, guint at) {
  return at + 1 == declaration->specifiers_end ? declaration->start : at + 1;
}

GPtrArray *declaration_uses(const Outline *outline, const Declaration *declaration, guint extent) {
  const Lexeme *lexemes = outline->lexemes;
  /* Elsewhere, what looks like a variable or a function is the name of a parameter. */
  bool has_expressions = extent > declaration->end;
  for (guint at = declaration->first; at < extent; at = next_in(declaration, at))
    has_expressions |= lexemes[at].kind == LEXEME_SIZEOF || lexemes[at].kind == LEXEME_TYPEOF;
  GPtrArray *uses = g_ptr_array_copy(declaration->entities, NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint at = declaration->first; at < extent; at = next_in(declaration, at)) {
    Entity *entity = lexemes[at].entity;
    if (entity && (has_expressions || entity->kind < ENTITY_FUNCTION) &&
        g_hash_table_add(seen, entity))
      g_ptr_array_add(uses, entity);
  }
  return uses;
}

/* Whether the body names something that the outline does not know, or depends on where it is. */
static bool has_odd_body(const Outline *outline, const Declaration *declaration) {
  g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
  for (guint at = declaration->start; at < declaration->last; at++) {
    const Lexeme *lexeme = &outline->lexemes[at];
    const Entity *entity = lexeme->entity;
    bool is_called = lexeme[1].mark == '(';
    if (lexeme->kind == LEXEME_PRAGMA || lexeme->kind == LEXEME_ASM ||
        lexeme_is(lexeme, "extern") ||
        (entity && entity->kind == ENTITY_FUNCTION && entity_is_private(entity) && !is_called))
      return true;
    if (lexeme->kind != LEXEME_NAME || entity || !g_hash_table_add(locals, (char *)lexeme->word))
      continue;
    if (is_called && (!g_str_has_prefix(lexeme->word, "__") || strstr(lexeme->word, "_address")))
      return true;
  }
  return g_str_has_suffix(outline_passage(outline, declaration->name)->path, "intrin.h");
}

static const Summary *summary_of(Slicer *slicer, const Declaration *declaration, bool is_whole) {
  const Outline *outline = slicer->outline;
  Summary *summary = g_hash_table_lookup(slicer->summaries[is_whole], declaration);
  if (summary)
    return summary;
  guint extent = is_whole ? declaration->last : declaration_extent(outline, declaration);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint at = declaration->first; at < extent; at = next_in(declaration, at)) {
    const Lexeme *lexeme = &outline->lexemes[at];
    g_string_append_len(text, outline->preprocessed->text->str + lexeme->start,
                        lexeme->end - lexeme->start);
    g_string_append_c(text, '\n');
  }
  summary = arena_make(slicer->arena, Summary);
  summary->uses = arena_keep(slicer->arena, declaration_uses(outline, declaration, extent),
                             (GDestroyNotify)g_ptr_array_unref);
  summary->digest = arena_keep(
      slicer->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1), g_free);
  summary->is_odd = extent > declaration->end && declaration_has_body(outline, declaration) &&
                    has_odd_body(outline, declaration);
  g_hash_table_insert(slicer->summaries[is_whole], (void *)declaration, summary);
  return summary;
}

static int compare_declarations(const void *a, const void *b) {
  return (int)(*(Declaration *const *)a)->order - (int)(*(Declaration *const *)b)->order;
}

static bool gather(Slicer *slicer, Slice *slice) {
  g_autoptr(GPtrArray) entities = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(entities, (void *)slice->function);
  g_hash_table_add(seen, (void *)slice->function);
  guint code = 0;
  for_each (Entity, entity, entities) {
    if (entity->is_odd || code > MAX_CODE_LEXEMES)
      return false;
    if (entity->kind >= ENTITY_FUNCTION && !entity_is_private(entity))
      g_ptr_array_add(slice->externals, entity);
    else if (entity->has_identity)
      g_ptr_array_add(slice->statics, entity);
    for_each (Declaration, declaration, entity->declarations) {
      bool is_root = declaration == slice->function->definition;
      const Summary *summary = summary_of(slicer, declaration, is_root);
      if (summary->is_odd)
        return false;
      if (g_hash_table_add(seen, declaration))
        g_ptr_array_add(slice->declarations, declaration);
      if (declaration->base && g_hash_table_add(seen, declaration->base))
        g_ptr_array_add(slice->declarations, declaration->base);
      if (declaration == entity->definition && (is_root || entity_is_private(entity)))
        code += declaration->last - declaration->end;
      for_each (Entity, used, summary->uses)
        if (g_hash_table_add(seen, used))
          g_ptr_array_add(entities, used);
    }
  }
  g_ptr_array_sort(slice->declarations, compare_declarations);
  return code <= MAX_CODE_LEXEMES && slice->statics->len <= MAX_STATICS;
}

static char *symbol_of(Slicer *slicer, const Slice *slice) {
  g_autoptr(GString) text = g_string_new(slicer->flags->str);
  for_each (Declaration, declaration, slice->declarations)
    g_string_append(
        text, summary_of(slicer, declaration, declaration == slice->function->definition)->digest);
  for_each (Entity, variable, slice->statics)
    g_string_append_printf(text, "\n%s %s", variable->owner ? variable->owner : "", variable->name);
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
  return g_strdup_printf("%s.lw.%.*s", slice->function->name, HASH_DIGITS, hash);
}

const Slice *slice_of(Slicer *slicer, const Entity *function) {
  Slice *slice = NULL;
  if (g_hash_table_lookup_extended(slicer->slices, function, NULL, (void **)&slice))
    return slice;
  Arena *arena = slicer->arena;
  slice = arena_make(arena, Slice);
  *slice = (Slice){function, arena_list(arena), arena_list(arena), arena_list(arena), NULL};
  if (function->definition && !function->definition->is_standard &&
      (function->is_static || !function->is_inline) && gather(slicer, slice))
    slice->symbol = arena_keep(arena, symbol_of(slicer, slice), g_free);
  else
    slice = NULL;
  g_hash_table_insert(slicer->slices, (void *)function, slice);
  return slice;
}

char *slice_static_symbol(const Slice *slice, guint index) {
  return g_strdup_printf("%s.%u", slice->symbol, index);
}

static bool has_namesake(const Outline *outline, const Entity *variable) {
  for_each (Declaration, declaration, outline->declarations) {
    const Entity *other = declaration->is_type ? NULL : declared_entity(declaration);
    if (other && other != variable && other->owner && other->name == variable->name &&
        (!outline->preprocessed->traits.is_clang || other->owner == variable->owner))
      return true;
  }
  return false;
}

/* What the compiler calls it, as Alias.target; empty if that is not certain. */
static char *assembler_name(const Outline *outline, const Entity *variable) {
  if (!variable->owner)
    return g_strdup(variable->name);
  if (has_namesake(outline, variable))
    return g_strdup("");
  return outline->preprocessed->traits.is_clang
             ? g_strconcat(variable->owner, ".", variable->name, NULL)
             : g_strconcat(variable->name, ".", NULL);
}

/* A compiler that finds it never written may compute `cbrt` of it, and a copy would not. */
static bool may_fold_unseen(const Outline *outline, const Slice *slice, const Entity *variable) {
  const Declaration *declaration = variable->declarations->pdata[0];
  for (guint at = declaration->first; at < declaration->name; at++)
    if (lexeme_is(&outline->lexemes[at], "const"))
      return false;
  for_each (Entity, external, slice->externals)
    if (entity_is_standard(external))
      return true;
  return false;
}

Aliases *slicer_exports(Slicer *slicer) {
  const Outline *outline = slicer->outline;
  Aliases *aliases = aliases_new();
  for_each (Declaration, declaration, outline->declarations) {
    const Entity *function = declaration->statics ? declared_entity(declaration) : NULL;
    bool is_reachable = function && (!function->is_static || function->is_address_taken) &&
                        !g_str_equal(function->name, "main");
    const Slice *slice = is_reachable ? slice_of(slicer, function) : NULL;
    if (!slice)
      continue;
    aliases_add(aliases, g_strdup(slice->symbol), g_strdup(function->name), false);
    for_each (Entity, variable, slice->statics)
      aliases_add(aliases, slice_static_symbol(slice, variable_index),
                  assembler_name(outline, variable), may_fold_unseen(outline, slice, variable));
  }
  return aliases;
}
