/* Functions, and how far the definition that we see can be relied on. */
#include "frontend/reader.h"
#include "support/intern.h"

/* libclang has no cursor for most attributes, but prints them. */
static bool has_attribute(CXCursor declaration, const char *names) {
  if (!clang_Cursor_hasAttrs(declaration))
    return false;
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
  const char *text = intern_taken(clang_getCursorPrettyPrinted(declaration, policy));
  clang_PrintingPolicy_dispose(policy);
  g_autofree char *pattern = g_strdup_printf("(__attribute__\\(\\(|::)(%s)\\b", names);
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A `weak` that comes from _Pragma shows only as an attribute that libclang does not print. */
static bool is_named_by_pragma(const Reader *reader, CXCursor declaration) {
  const char *name = intern_taken(clang_getCursorSpelling(declaration));
  bool may_hide =
      clang_Cursor_hasAttrs(declaration) && g_hash_table_contains(reader->names, "_Pragma");
  for_each (SourceFile, file, reader->files) {
    if (may_hide && g_strstr_len(file->text, (gssize)file->length, "weak"))
      return true;
    for_each (Directive, directive, file->directives)
      if ((g_str_equal(directive->subject, "weak") ||
           g_str_equal(directive->subject, "redefine_extname")) &&
          token_is(file, directive->first_token + 1, name))
        return true;
  }
  return false;
}

/* What a copy from another file names is weak too, but the copy's guard tests that it is there. */
bool variable_may_be_absent(const Reader *reader, CXCursor declaration) {
  return clang_Cursor_hasAttrs(declaration) && !cursor_is_imported(reader, declaration) &&
         clang_Cursor_isNull(clang_getCursorDefinition(declaration)) &&
         (has_attribute(declaration, "weak|weakref") ||
          has_attribute(clang_getCanonicalCursor(declaration), "weak|weakref") ||
          is_named_by_pragma(reader, declaration));
}

/* clang drops an attribute that follows the definition, and gcc obeys it. */
static bool says_weak(Reader *reader, CXCursor declaration) {
  const SourceFile *file = cursor_file(reader, declaration);
  if (!file || clang_isCursorDefinition(declaration))
    return false;
  guint start = declaration_range(file, declaration).start, end = file_token_at(file, start);
  while (file_token(file, end) && !token_is(file, end, ";"))
    end++;
  guint stop = file_token(file, end) ? file_token(file, end)->range.start : start;
  g_autofree char *text = g_strndup(file->text + start, stop - start);
  g_autoptr(GPtrArray) names = names_reached(reader, text);
  return g_ptr_array_find(names, intern("weak"), NULL) ||
         g_ptr_array_find(names, intern("__weak__"), NULL);
}

static bool is_standard(const Reader *reader, CXCursor declaration) {
  return location_is_standard(reader, clang_getCursorLocation(declaration));
}

/* Each declaration may add to what the others say. */
void function_note_declaration(Reader *reader, CXCursor declaration) {
  g_hash_table_insert(reader->function_cursors,
                      (char *)intern_taken(clang_getCursorSpelling(declaration)),
                      reader_cursor_key(reader, declaration));
  if (is_standard(reader, declaration) ||
      clang_Cursor_isNull(clang_getCursorDefinition(declaration)))
    return;
  CXCursor canonical = clang_getCanonicalCursor(declaration);
  Declared *declared = g_hash_table_lookup(reader->linkages, &canonical);
  if (!declared) {
    declared = arena_make(reader->arena, Declared);
    g_hash_table_insert(reader->linkages, reader_cursor_key(reader, canonical), declared);
  }
  declared->is_weak |=
      has_attribute(declaration, "weak|weakref|alias|ifunc") ||
      (clang_getCursorLinkage(declaration) != CXLinkage_Internal &&
       (is_named_by_pragma(reader, declaration) || says_weak(reader, declaration)));
  declared->is_never_inlined |= has_attribute(declaration, "noinline");
  declared->is_gnu_inline |= has_attribute(declaration, "gnu_inline");
  declared->is_external |= !clang_Cursor_isFunctionInlined(declaration) ||
                           clang_Cursor_getStorageClass(declaration) == CX_SC_Extern;
}

static Linkage linkage_of(const Reader *reader, CXCursor definition) {
  CXCursor canonical = clang_getCanonicalCursor(definition);
  const Declared *declared = g_hash_table_lookup(reader->linkages, &canonical);
  if (!declared || declared->is_weak)
    return LINKAGE_REPLACEABLE;
  if (clang_getCursorLinkage(definition) == CXLinkage_Internal)
    return LINKAGE_FINAL;
  if (clang_Cursor_isFunctionInlined(definition) &&
      declared->is_external == declared->is_gnu_inline)
    return declared->is_never_inlined ? LINKAGE_REPLACEABLE : LINKAGE_INLINE;
  return clang_getCursorVisibility(definition) == CXVisibility_Default ? LINKAGE_EXPORTED
                                                                       : LINKAGE_FINAL;
}

static bool is_readable(const Reader *reader, const SourceFile *file, CXCursor definition) {
  Range range = cursor_range(definition);
  for (guint i = 0; i < reader->errors->len; i++) {
    guint offset = g_array_index(reader->errors, guint, i);
    if (offset >= range.start && offset <= range.end)
      return false;
  }
  /* clang silently drops code that uses a declaration which it has rejected. */
  for (guint i = file_token_at(file, range.start), end = file_token_at(file, range.end);
       i < end && g_hash_table_size(reader->rejected_names); i++)
    if (file_token(file, i)->kind == CXToken_Identifier &&
        g_hash_table_contains(reader->rejected_names, token_text(file, i)))
      return false;
  return true;
}

static enum CXChildVisitResult find_effect(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           CXClientData found) {
  enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(cursor);
  *(bool *)found |= cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_StmtExpr ||
                    cursor.kind == CXCursor_CompoundAssignOperator ||
                    (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec) ||
                    clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign;
  return CXChildVisit_Recurse;
}

Function *function_of(Reader *reader, CXCursor declaration) {
  declaration = imports_resolve(reader, declaration);
  CXCursor canonical = clang_getCanonicalCursor(declaration);
  Function *function = g_hash_table_lookup(reader->declarations, &canonical);
  if (function)
    return function;
  function = arena_make(reader->arena, Function);
  g_hash_table_insert(reader->declarations, reader_cursor_key(reader, canonical), function);
  function->name = intern_taken(clang_getCursorSpelling(declaration));
  function->parameters = arena_list(reader->arena);
  function->variables = arena_list(reader->arena);
  function->local_names = arena_table(reader->arena);
  function->local_tags = arena_table(reader->arena);
  function->result = type_of(reader, clang_getCursorResultType(declaration));
  function->is_static = clang_getCursorLinkage(declaration) == CXLinkage_Internal;
  g_hash_table_add(reader->names, (char *)function->name);
  g_hash_table_add(reader->identifiers, (char *)function->name);

  CXCursor definition = clang_getCursorDefinition(declaration);
  const SourceFile *file = is_standard(reader, definition) ? NULL : cursor_file(reader, definition);
  function->is_library =
      !file && (g_str_has_prefix(function->name, "__builtin_") || is_standard(reader, canonical) ||
                is_standard(reader, declaration));
  function->pure = function->is_library ? pure_function_named(function->name) : NULL;
  if (!file)
    return function;
  function->is_imported = cursor_is_imported(reader, definition);
  function->linkage = linkage_of(reader, definition);
  function->order = GPOINTER_TO_UINT(g_hash_table_lookup(reader->definitions, function->name));
  for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++)
    clang_visitChildren(clang_Cursor_getArgument(definition, i), find_effect,
                        &function->has_busy_parameters);
  function->is_unreadable = !is_readable(reader, file, definition);
  if (!function->is_unreadable)
    g_ptr_array_add(reader->pending, reader_cursor_key(reader, definition));
  return function;
}

bool source_may_run(const Source *source, const Function *function) {
  if (!function->is_static || !node_contains_loop(function->body))
    return true;
  for (guint i = 0; i < source->file->tokens->len; i++) {
    guint offset = file_token(source->file, i)->range.start;
    if ((offset < function->start || offset >= function->body->end) &&
        token_is(source->file, i, function->name))
      return true;
  }
  return false;
}

const char *function_doubt(const Source *source, const Function *function) {
  const Dialect *dialect = &source->dialect;
  if (function->is_library)
    return (dialect->has_own_library && !g_str_has_prefix(function->name, "__builtin_")) ||
                   g_hash_table_contains(source->reader->own_functions, function->name)
               ? "which need not be the C library's under these flags"
               : NULL;
  if (!function->body)
    return function->is_unreadable ? "which libclang cannot read"
           : function->is_imported ? "which is defined elsewhere and reads memory as another type"
                                   : "which is defined elsewhere";
  if (function->has_busy_parameters)
    return "in which the length of a parameter has effects";
  if (function->linkage == LINKAGE_EXPORTED && dialect->interposes)
    return "which another library may replace unless it is `static` or hidden";
  return function->linkage == LINKAGE_REPLACEABLE ||
                 (function->linkage == LINKAGE_INLINE && dialect->never_inlines)
             ? "which the linker may replace"
             : NULL;
}

void functions_convert(Reader *reader) {
  for_each (CXCursor, definition, reader->pending) {
    convert_definition(reader, function_of(reader, *definition), *definition);
    targets_find(reader);
  }
  /* Only now are all the names known that a macro may hide. */
  for_each (CXCursor, definition, reader->pending)
    constants_fold_macros(reader, function_of(reader, *definition)->body);
}
