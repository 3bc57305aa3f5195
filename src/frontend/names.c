/* Whether a name means the same in generated code as where the user wrote it. */
#include "frontend/reader.h"
#include "support/intern.h"

/* The words of generated code, other than the user's names and those that we make up. */
#define OUR_WORDS                                                                                  \
  "^(auto|break|case|char|const|continue|default|defined|do|double|else|enum|extern|float|for|if|" \
  "inline|int|long|restrict|return|short|signed|sizeof|static|struct|switch|typedef|union|"        \
  "unsigned|void|volatile|while|"                                                                  \
  "omp|parallel|simd|schedule|dynamic|guided|collapse|nowait|critical|reduction|min|max|"          \
  "firstprivate|num_threads|__(attribute|extension|typeof|asm)__|__thread|_Bool|__builtin_\\w+)$"

bool is_generated_word(const char *name) {
  static GRegex *regex;
  if (g_once_init_enter(&regex))
    g_once_init_leave(&regex, g_regex_new(OUR_WORDS, G_REGEX_RAW, 0, NULL));
  return g_regex_match(regex, name, 0, NULL);
}

bool source_macro_shadows(const Source *source, const char *name) {
  return macro_shadows(source->reader, intern(name));
}

bool macro_shadows(const Reader *reader, const char *name) {
  return macro_named(reader, name) &&
         (g_hash_table_contains(reader->identifiers, name) || is_generated_word(name));
}

bool text_reaches_shadowing_macro(Reader *reader, const char *text) {
  g_autoptr(GPtrArray) names = names_reached(reader, text);
  for_each (const char, name, names)
    if (macro_shadows(reader, name))
      return true;
  return false;
}

static enum CXChildVisitResult note_member_name(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                CXClientData reader) {
  if (cursor.kind != CXCursor_FieldDecl && clang_isDeclaration(cursor.kind))
    names_note_declaration(reader, cursor);
  return CXChildVisit_Continue;
}

void names_note_declaration(Reader *reader, CXCursor declaration) {
  const char *name = intern_taken(clang_getCursorSpelling(declaration));
  void *order = GUINT_TO_POINTER(++reader->declaration_count);
  g_hash_table_add(reader->names, (char *)name);
  if (!g_hash_table_contains(reader->first_declarations, name))
    g_hash_table_insert(reader->first_declarations, (char *)name, order);
  if (clang_isInvalidDeclaration(declaration))
    g_hash_table_add(reader->rejected_names, (char *)name);
  if (declaration.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(declaration))
    g_hash_table_insert(reader->definitions, (char *)name, order);
  if (cursor_is_tag(declaration))
    clang_visitChildren(declaration, note_member_name, reader);
}

static guint order_of(const Source *source, const char *name) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(source->reader->first_declarations, name));
}

/* Members and tags are not hidden by variables. */
static GPtrArray *names_but(const Source *source, const char *text, const char *left_out) {
  g_autoptr(GRegex) regex = g_regex_new(left_out, G_REGEX_RAW, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal(regex, text, -1, 0, " ", 0, NULL);
  return names_reached(source->reader, rest);
}

const char *source_unnameable(const Source *source, const char *text, const Node *use,
                              const Node *place) {
  const Function *there = node_function(use), *here = node_function(place);
  if (there == here)
    return NULL;
  if (use->kind == NODE_VARIABLE && !order_of(source, use->variable->name))
    return use->variable->name;
  g_autoptr(GPtrArray) declared = names_but(source, text, "(->|\\.)\\w+");
  for_each (const char, name, declared)
    if (order_of(source, name) > here->order || g_hash_table_contains(there->local_tags, name) ||
        g_hash_table_contains(here->local_tags, name))
      return name;
  g_autoptr(GPtrArray) ordinary = names_but(source, text, "(->|\\.|\\b(struct|union|enum) )\\w+");
  for_each (const char, name, ordinary)
    if (g_hash_table_contains(there->local_names, name) ||
        g_hash_table_contains(here->local_names, name))
      return name;
  return NULL;
}

bool source_has_global(const Source *source, const char *name) {
  return macro_named(source->reader, intern(name)) || order_of(source, intern(name));
}

bool source_constant_lasts(const Source *source, const Node *constant) {
  g_autoptr(GPtrArray) names = names_reached(source->reader, constant->text);
  for_each (const char, name, names) {
    const Macro *macro = macro_named(source->reader, name);
    if (macro ? macro->is_users && (macro->definitions->len > 1 || macro->is_undefined)
              : g_hash_table_contains(node_function(constant)->local_names, name))
      return false;
  }
  return true;
}
