/* Which macros a piece of code uses, and which of them another -D could change. */
#include "frontend/reader.h"
#include "support/identifiers.h"
#include "support/intern.h"

Macro *macro_named(const Reader *reader, const char *name) {
  return g_hash_table_lookup(reader->macros, name);
}

static Macro *macro_entry(Reader *reader, const char *name) {
  Macro *macro = macro_named(reader, name);
  if (macro)
    return macro;
  macro = arena_make(reader->arena, Macro);
  macro->name = name;
  macro->definitions = arena_keep(reader->arena, g_array_new(FALSE, FALSE, sizeof(CXCursor)),
                                  (GDestroyNotify)g_array_unref);
  g_hash_table_insert(reader->macros, (char *)name, macro);
  g_hash_table_add(reader->names, (char *)name);
  return macro;
}

static void note_definition(Reader *reader, CXCursor cursor) {
  Macro *macro = macro_entry(reader, intern_taken(clang_getCursorSpelling(cursor)));
  g_array_append_val(macro->definitions, cursor);
  CXSourceLocation location = clang_getCursorLocation(cursor);
  if (clang_Location_isInSystemHeader(location) && !cursor_file(reader, cursor))
    return;
  CXFile handle;
  clang_getFileLocation(location, &handle, NULL, NULL, NULL);
  macro->is_users = true;
  macro->is_open |= !handle; /* from the command line */
}

static void note_expansion(Reader *reader, CXCursor cursor) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  CXFile handle;
  Range range;
  clang_getFileLocation(clang_getRangeStart(extent), &handle, NULL, NULL, &range.start);
  clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &range.end);
  SourceFile *file = handle ? file_of(reader, handle) : NULL;
  if (!file)
    return;
  GArray *all = file->expansions;
  if (!all->len || g_array_index(all, Range, all->len - 1).end <= range.start)
    g_array_append_val(all, range);
}

static enum CXChildVisitResult note_cursor(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           CXClientData data) {
  Reader *reader = data;
  if (cursor.kind == CXCursor_MacroDefinition)
    note_definition(reader, cursor);
  else if (cursor.kind == CXCursor_MacroExpansion)
    note_expansion(reader, cursor);
  return CXChildVisit_Continue;
}

static bool is_macro_parameter(const SourceFile *file, const Directive *definition, guint index) {
  guint open = definition->first_token + 1;
  if (!token_is(file, open, "(") ||
      file_token(file, open)->range.start != file_token(file, open - 1)->range.end)
    return false;
  const char *name = token_text(file, index);
  for (guint i = open; i < definition->end_token && !token_is(file, i, ")"); i++)
    if (token_is(file, i, name))
      return true;
  return false;
}

static void note_directive(Reader *reader, const SourceFile *file, const Directive *directive) {
  bool defines = directive_is(directive, "define");
  if (!defines && !directive_is(directive, "undef"))
    return;
  Macro *macro = macro_entry(reader, directive->subject);
  macro->is_users = true;
  macro->is_open |= directive->branch || file->is_conditional;
  macro->is_undefined |= !defines && !directive->is_skipped;
  for (guint i = directive->first_token + 1; i < directive->end_token; i++) {
    macro->hides_pragma |= token_is(file, i, "_Pragma");
    macro->counts_lines |= token_is(file, i, "__LINE__") || token_is(file, i, "__COUNTER__");
    if (directive->is_skipped && file_token(file, i)->kind == CXToken_Identifier &&
        !is_macro_parameter(file, directive, i))
      g_hash_table_add(reader->hidden_names, (char *)token_text(file, i));
  }
}

void macros_scan(Reader *reader) {
  clang_visitChildren(clang_getTranslationUnitCursor(reader->unit), note_cursor, reader);
  for_each (SourceFile, file, reader->files)
    for_each (Directive, directive, file->directives)
      note_directive(reader, file, directive);
}

static void reach(Reader *reader, const char *name, GPtrArray *reached);

/* Reaches the macros that a definition names and, if asked, spells the definition. */
static void read_definition(Reader *reader, CXCursor definition, GPtrArray *reached,
                            GString *spelling) {
  CXToken *tokens;
  unsigned count, previous_end = 0;
  clang_tokenize(reader->unit, clang_getCursorExtent(definition), &tokens, &count);
  for (unsigned i = 0; i < count; i++) {
    if (clang_getTokenKind(tokens[i]) == CXToken_Comment)
      continue;
    const char *text = intern_taken(clang_getTokenSpelling(reader->unit, tokens[i]));
    if (reached)
      reach(reader, text, reached);
    if (!spelling)
      continue;
    CXSourceRange extent = clang_getTokenExtent(reader->unit, tokens[i]);
    unsigned start;
    clang_getFileLocation(clang_getRangeStart(extent), NULL, NULL, NULL, &start);
    g_string_append_printf(spelling, "%s%s", start == previous_end ? "" : " ", text);
    clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &previous_end);
  }
  clang_disposeTokens(reader->unit, tokens, count);
}

static void reach(Reader *reader, const char *name, GPtrArray *reached) {
  Macro *macro = macro_named(reader, name);
  if (!macro || !macro->is_users || g_ptr_array_find(reached, macro, NULL))
    return;
  g_ptr_array_add(reached, macro);
  for (guint i = 0; i < macro->definitions->len; i++)
    read_definition(reader, g_array_index(macro->definitions, CXCursor, i), reached, NULL);
}

GPtrArray *macros_reached(Reader *reader, const SourceFile *file, Range range) {
  GPtrArray *reached = g_ptr_array_new();
  const Token *token;
  for (guint i = file_token_at(file, range.start);
       (token = file_token(file, i)) && token->range.start < range.end; i++)
    if (token->kind != CXToken_Punctuation && token->kind != CXToken_Literal &&
        !token->in_directive && !range_holding(file->skipped, token->range.start))
      reach(reader, token_text(file, i), reached);
  return reached;
}

static void add_names(Reader *reader, const char *text, char **parameters, GPtrArray *names);

static void add_names_of_definition(Reader *reader, CXCursor definition, GPtrArray *names) {
  g_autoptr(GString) spelling = g_string_new(NULL);
  read_definition(reader, definition, NULL, spelling);
  const char *start = g_strchug(spelling->str), *rest = start + strcspn(start, " (");
  g_autofree char *list = g_strndup(rest, *rest == '(' ? strcspn(rest, ")") : 0);
  g_auto(GStrv) parameters = g_strsplit_set(list, "(, ", 0);
  add_names(reader, rest, parameters, names);
}

static void add_names(Reader *reader, const char *text, char **parameters, GPtrArray *names) {
  g_autoptr(GPtrArray) words = text_identifiers(text);
  for_each (const char, word, words) {
    const char *name = intern(word);
    if (g_strv_contains((const char *const *)parameters, name) ||
        g_ptr_array_find(names, name, NULL))
      continue;
    g_ptr_array_add(names, (char *)name);
    const Macro *macro = macro_named(reader, name);
    for (guint i = 0; macro && i < macro->definitions->len; i++)
      add_names_of_definition(reader, g_array_index(macro->definitions, CXCursor, i), names);
  }
}

GPtrArray *names_reached(Reader *reader, const char *text) {
  GPtrArray *names = g_ptr_array_new();
  add_names(reader, text, (char *[]){NULL}, names);
  return names;
}

static CXCursor last_definition(const Macro *macro) {
  return g_array_index(macro->definitions, CXCursor, macro->definitions->len - 1);
}

/* A call of the macro on made-up arguments. */
static char *sample_call(Reader *reader, const Macro *macro) {
  g_autoptr(GString) definition = g_string_new(NULL);
  read_definition(reader, last_definition(macro), NULL, definition);
  const char *rest = g_strchug(definition->str) + strlen(macro->name);
  GString *call = g_string_new(macro->name);
  if (*rest == '(') {
    int count = 0;
    g_string_append(call, rest[1] == ')' ? "(" : "(_a");
    for (; *rest && *rest != ')'; rest++)
      if (*rest == ',')
        g_string_append_printf(call, ", _%c", 'a' + ++count % 26);
    g_string_append_c(call, ')');
  }
  return g_string_free(call, FALSE);
}

static enum CXChildVisitResult read_string(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           CXClientData data) {
  CXEvalResult result = cursor.kind == CXCursor_VarDecl ? clang_Cursor_Evaluate(cursor) : NULL;
  if (!result)
    return CXChildVisit_Continue;
  if (clang_EvalResult_getKind(result) == CXEval_StrLiteral)
    *(char **)data = g_strescape(clang_EvalResult_getAsStr(result), NULL);
  clang_EvalResult_dispose(result);
  return CXChildVisit_Break;
}

/* libclang does not give expansions as text, so have it read a file that turns one into a string.
 */
static char *expand(Reader *reader, const Macro *macro, const char *call) {
  g_autoptr(GPtrArray) needed = g_ptr_array_new();
  g_autoptr(GString) probe = g_string_new(NULL);
  reach(reader, macro->name, needed);
  for_each (Macro, used, needed) {
    if (!used->definitions->len)
      continue;
    g_string_append(probe, "\n#define ");
    read_definition(reader, last_definition(used), NULL, probe);
  }
  g_string_append_printf(probe,
                         "\n#define LW_QUOTE(...) #__VA_ARGS__\n"
                         "#define LW_TEXT(...) LW_QUOTE(__VA_ARGS__)\n"
                         "const char *lw_text = LW_TEXT(%s);\n",
                         call);
  struct CXUnsavedFile file = {"probe.c", probe->str, probe->len};
  CXTranslationUnit unit =
      clang_parseTranslationUnit(reader->index, file.Filename, NULL, 0, &file, 1, 0);
  char *text = NULL;
  if (unit)
    clang_visitChildren(clang_getTranslationUnitCursor(unit), read_string, (void *)&text);
  clang_disposeTranslationUnit(unit);
  return text;
}

const char *macro_spelling_pin(Reader *reader, const Macro *macro) {
  const char *pin = g_hash_table_lookup(reader->spellings, macro);
  if (pin)
    return pin;
  g_autofree char *call = sample_call(reader, macro);
  g_autofree char *text = expand(reader, macro, call);
  if (!text)
    return NULL;
  pin = arena_printf(reader->arena, "LW_SPELLS(\"%s\", %s)", text, call);
  g_hash_table_insert(reader->spellings, (void *)macro, (char *)pin);
  return pin;
}
