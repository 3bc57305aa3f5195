/* Generated code is written from one configuration's tree, yet must stay right when rebuilt with
   other -D values. A pin is a compile-time test that something it relies on has not changed. */
#include "compiler/headers.h"
#include "frontend/reader.h"
#include "support/files.h"

typedef struct {
  const Source *source;
  Reader *reader;
  const SourceFile *main_file;
  const Node *place;
  const Node *root;
  Pins *pins;
  GHashTable *constant_calls; /* macro calls that are printed as they are */
  GHashTable *callees;        /* and the variables that are done */
  const char *problem;
  GHashTable *declarations; /* those that are done, if all are to stay as they are; or NULL */
  bool takes_values;        /* of constants, and not their text */
} Pinner;

static void add_pin(GPtrArray *pins, const char *pin) {
  if (pin && !g_ptr_array_find_with_equal_func(pins, pin, g_str_equal, NULL))
    g_ptr_array_add(pins, (char *)pin);
}

Pins pins_new(Arena *arena) {
  return (Pins){arena_list(arena), arena_list(arena), arena_list(arena)};
}

const char *type_pin(Arena *arena, const char *object, const Type *type) {
  g_autoptr(GString) pin = g_string_new(NULL);
  for (bool outermost = true; type_is_indexable(type); outermost = false) {
    const Type *element = type->element;
    if (!type_is_indexable(element) && (element->kind == TYPE_OTHER || element->bytes <= 0))
      return NULL;
    if (type->kind == TYPE_ARRAY && !type_is_indexable(element) && element->qualified)
      return arena_printf(arena, "%sLW_HAS_TYPE(%s, %s[])", pin->str, object, element->qualified);
    if (type->kind == TYPE_ARRAY || !outermost)
      g_string_append_printf(pin, "%sLW_IS_ARRAY(%s) && ", type->kind == TYPE_ARRAY ? "" : "!",
                             object);
    object = arena_printf(arena, "%s[0]", object);
    type = element;
  }
  if (type->qualified)
    return arena_printf(arena, "%sLW_HAS_TYPE(%s, %s)", pin->str, object, type->qualified);
  return pin->len ? arena_printf(arena, "%.*s", (int)pin->len - 4, pin->str) : NULL;
}

/* Whether the macro is defined or undefined after `offset` and before the generated code. */
static bool changes_on_the_way(const Pinner *pinner, const SourceFile *file, guint offset,
                               const char *name) {
  const Macro *macro = macro_named(pinner->reader, name);
  if (!macro || !macro->is_users)
    return false;
  guint place = file == pinner->main_file ? pinner->place->start : G_MAXUINT;
  guint end = file_directive_at(file, MAX(offset, place));
  for (guint i = file_directive_at(file, MIN(offset, place)); i < end; i++) {
    const Directive *directive = file->directives->pdata[i];
    if (directive->subject == macro->name &&
        (directive_is(directive, "define") || directive_is(directive, "undef")))
      return true;
  }
  return file != pinner->main_file && macro->is_undefined;
}

static void pin_condition(Pinner *pinner, const SourceFile *file, const Directive *branch,
                          bool holds) {
  if (directive_is(branch, "else"))
    return;
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = branch->first_token; i < branch->end_token; i++) {
    bool spaced = file_token(file, i)->range.start != file_token(file, i - 1)->range.end;
    g_string_append_printf(text, "%s%s", text->len && spaced ? " " : "", token_text(file, i));
    if (changes_on_the_way(pinner, file, branch->range.start, token_text(file, i)))
      pinner->problem = "it depends on an #if whose macro is redefined nearby";
  }
  bool tests_definition = g_str_has_suffix(branch->name, "def");
  bool negated = holds == g_str_has_suffix(branch->name, "ndef");
  add_pin(pinner->pins->preprocessor,
          arena_printf(pinner->reader->arena, "%s%s(%s)", negated ? "!" : "",
                       tests_definition ? "defined" : "", text->str));
}

static bool is_taken(const SourceFile *file, const Directive *branch) {
  return !range_holding(file->skipped, branch->range.end);
}

static void pin_branch(Pinner *pinner, const SourceFile *file, const Directive *branch) {
  pin_condition(pinner, file, branch, true);
  for (const Directive *earlier = branch->previous; earlier; earlier = earlier->previous)
    pin_condition(pinner, file, earlier, false);
}

static bool follows_taken_branch(const SourceFile *file, const Directive *branch) {
  for (branch = branch->previous; branch; branch = branch->previous)
    if (is_taken(file, branch))
      return true;
  return false;
}

static void pin_directives(Pinner *pinner, const SourceFile *file, Range range) {
  guint end = file_directive_at(file, range.end);
  for (guint i = file_directive_at(file, range.start); i < end; i++) {
    const Directive *directive = file->directives->pdata[i];
    if (directive->branch && !is_taken(file, directive->branch))
      continue;
    if (directive->branch_end) {
      if (!follows_taken_branch(file, directive))
        pin_condition(pinner, file, directive, is_taken(file, directive));
    } else if (!directive_is(directive, "endif") && !directive_is(directive, "pragma")) {
      pinner->problem = arena_printf(pinner->reader->arena, "it contains #%s", directive->name);
    }
  }
}

static void pin_macros(Pinner *pinner, const SourceFile *file, Range range, bool is_constant) {
  g_autoptr(GPtrArray) macros = macros_reached(pinner->reader, file, range);
  /* A lone name is tested by what it comes to, since it may drop some of the macros it reaches. */
  const Macro *whole = macros->len ? macros->pdata[0] : NULL;
  if (file_token_at(file, range.end) != file_token_at(file, range.start) + 1 ||
      (whole && (whole->definitions->len != 1 || whole->is_undefined)))
    whole = NULL;
  for_each (Macro, macro, macros) {
    if (macro->hides_pragma)
      pinner->problem = "it uses a macro that holds a pragma";
    if ((is_constant || macro->is_open) &&
        changes_on_the_way(pinner, file, range.start, macro->name))
      pinner->problem = "it uses a macro that is redefined nearby";
    if (is_constant || !macro->is_open)
      continue;
    if (!macro->definitions->len) {
      add_pin(pinner->pins->preprocessor,
              arena_printf(pinner->reader->arena, "!defined(%s)", macro->name));
      continue;
    }
    const char *pin = macro_spelling_pin(pinner->reader, whole ? whole : macro);
    add_pin(pinner->pins->spelling, pin);
    if (!pin)
      pinner->problem = "it uses a macro whose expansion cannot be tested";
  }
}

/* Pins the conditions under which the compiler reads this part of a file at all. */
static void pin_presence(Pinner *pinner, const SourceFile *file, guint offset) {
  guint place = pinner->place->start;
  for (const Directive *branch = file_branch_at(file, offset); branch; branch = branch->branch)
    if (file != pinner->main_file || branch->branch_end < place || branch->range.start > place)
      pin_branch(pinner, file, branch);
  if (!file->includer)
    return;
  if (!strchr("\"<", file->includer->text[file->included_at]))
    pinner->problem = "it depends on a header whose name comes from a macro";
  pin_presence(pinner, file->includer, file->included_at);
}

static bool is_read_already(const Reader *reader, const char *name) {
  g_autofree char *ending = g_strconcat("/", name, NULL);
  for_each (SourceFile, file, reader->files) {
    const char *path = intern_taken(clang_getFileName(file->handle));
    if (g_str_equal(path, name) || g_str_has_suffix(path, ending))
      return true;
  }
  return false;
}

/* Whether the header lies beside the file, and defines no macro that the program has a use for. */
static bool is_harmless(const Reader *reader, const SourceFile *file, const char *name) {
  g_autofree char *folder = g_path_get_dirname(intern_taken(clang_getFileName(file->handle)));
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GString) text =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL) : NULL;
  if (!text)
    return false;
  g_autoptr(GRegex) directive =
      g_regex_new("#\\s*(?:(define|undef)|include|pragma\\s+(?!once))\\s*[<\"]?([^\\s(>\"]*)",
                  G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(directive, text->str, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *definition = g_match_info_fetch(match, 1),
                    *subject = g_match_info_fetch(match, 2);
    if (*definition ? g_hash_table_contains(reader->names, subject) || is_generated_word(subject)
                    : !header_name_is_standard(subject))
      return false;
  }
  return true;
}

/* A header that this build skips could redefine anything, so it must stay skipped. */
static void pin_skipped_inclusion(Pinner *pinner, const SourceFile *file,
                                  const Directive *inclusion) {
  const Token *first = file_token(file, inclusion->first_token);
  if (inclusion->end_token <= inclusion->first_token || !inclusion->branch)
    return;
  g_autofree char *name = g_strndup(file->text + first->range.start + 1,
                                    MAX((int)(inclusion->range.end - first->range.start) - 2, 0));
  if (header_name_is_standard(name) || is_read_already(pinner->reader, name) ||
      is_harmless(pinner->reader, file, name))
    return;
  const Directive *skipped = inclusion->branch;
  while (skipped->branch && !is_taken(file, skipped->branch))
    skipped = skipped->branch;
  if (!follows_taken_branch(file, skipped)) {
    pin_condition(pinner, file, skipped, false);
    return;
  }
  while (!is_taken(file, skipped))
    skipped = skipped->previous;
  pin_condition(pinner, file, skipped, true);
}

static void pin_skipped_inclusions(Pinner *pinner) {
  for_each (SourceFile, file, pinner->reader->files)
    for_each (Directive, directive, file->directives)
      if (directive->is_skipped && directive_is(directive, "include") &&
          (file != pinner->main_file || directive->range.start < pinner->place->start))
        pin_skipped_inclusion(pinner, file, directive);
}

static void pin_code(Pinner *pinner, const Node *node, guint start);

static void pin_callee(Pinner *pinner, const Function *callee) {
  if (callee->pure && !g_str_has_prefix(callee->name, "__builtin_"))
    add_pin(pinner->pins->preprocessor, "LW_HAS_BUILT_INS");
  if (!callee->body || !g_hash_table_add(pinner->callees, (void *)callee))
    return;
  if (callee->linkage == LINKAGE_EXPORTED && !pinner->source->is_preprocessed)
    add_pin(pinner->pins->preprocessor, "!defined __PIC__ || defined __PIE__");
  if (callee->linkage == LINKAGE_INLINE)
    add_pin(pinner->pins->preprocessor, "!defined __NO_INLINE__");
  pin_presence(pinner, callee->body->file, callee->start);
  pin_code(pinner, callee->body, callee->start);
}

/* A type can be tested, but not whether a variable is static or each thread's own. So all that may
   say so must stay as it is: the declaration, less its sizes and the arguments of its macros. */
static void pin_storage(Pinner *pinner, const Variable *variable) {
  const CXCursor *declaration = g_hash_table_lookup(pinner->reader->places, variable);
  const SourceFile *file = cursor_file(pinner->reader, *declaration);
  if (variable->storage == STORAGE_PARAMETER || !file ||
      !g_hash_table_add(pinner->callees, (void *)variable))
    return;
  Range range = declaration_range(file, *declaration);
  pin_presence(pinner, file, variable->offset);
  guint before = file_directive_at(file, range.start);
  const Directive *closing = before ? file->directives->pdata[before - 1] : NULL;
  if (closing && closing->end_token == file_token_at(file, range.start) &&
      branch_ends_midway(file, closing))
    for (; closing->previous; closing = closing->previous)
      range.start = closing->previous->range.start;
  pin_directives(pinner, file, range);
  int depth = 0;
  for (guint i = file_token_at(file, range.start); i < file_token_at(file, range.end); i++) {
    depth += (token_is(file, i, "[") || token_is(file, i, "(")) -
             (token_is(file, i, "]") || token_is(file, i, ")"));
    if (!depth)
      pin_macros(pinner, file, file_token(file, i)->range, false);
  }
}

/* The test stands in the region's function, and what it names may be a helper's. */
static void add_naming_pin(Pinner *pinner, const Node *use, const char *pin) {
  const char *name = pin ? source_unnameable(pinner->source, pin, use, pinner->place) : NULL;
  if (name)
    pinner->problem = arena_printf(pinner->reader->arena,
                                   "`%s` uses `%s`, which cannot be named where the loop is",
                                   node_function(use)->name, name);
  add_pin(pinner->pins->constant, pin);
}

static bool is_visible_outside(const Pinner *pinner, const Node *use) {
  const Variable *variable = use->variable;
  return !variable->owner ||
         (node_is_within(use, pinner->root) && variable->offset < pinner->root->start);
}

static bool pin_node(const Node *node, const void *data) {
  Pinner *pinner = (Pinner *)data;
  Arena *arena = pinner->reader->arena;
  if (pinner->declarations) {
    if (node->kind == NODE_CALL)
      pin_callee(pinner, node->function);
    return false;
  }
  add_naming_pin(pinner, node, node->type_pin);
  if (node->kind == NODE_VARIABLE && node->variable->is_configurable &&
      is_visible_outside(pinner, node)) {
    add_naming_pin(pinner, node, type_pin(arena, node->variable->name, node->type));
    pin_storage(pinner, node->variable);
  }
  if (node->kind == NODE_CALL)
    pin_callee(pinner, node->function);
  if (node->kind != NODE_CONSTANT)
    return false;
  if (node->variable && !is_visible_outside(pinner, node) && !pinner->takes_values)
    pinner->problem = "it takes sizeof of one of its own variables";
  if (!node->is_macro)
    return false;
  const Range *call = range_holding(node->file->expansions, node->start);
  g_hash_table_add(pinner->constant_calls, (void *)call);
  g_autoptr(GPtrArray) macros = macros_reached(pinner->reader, node->file, *call);
  for_each (Macro, macro, macros)
    if (macro->is_open)
      add_naming_pin(
          pinner, node,
          arena_printf(arena, "LW_IS_CONSTANT(%s, %s)", node->text, node->type->spelling));
  return false;
}

static void pin_text(Pinner *pinner, const SourceFile *file, Range text) {
  pin_directives(pinner, file, text);
  if (pinner->source->is_preprocessed)
    return;
  const Token *token;
  guint done = 0;
  for (guint i = file_token_at(file, text.start);
       (token = file_token(file, i)) && token->range.start < text.end; i++) {
    if (token->range.start < done)
      continue;
    const Range *call = range_holding(file->expansions, token->range.start);
    Range range = call ? *call : token->range;
    pin_macros(pinner, file, range, g_hash_table_contains(pinner->constant_calls, call));
    if (call && token_is(file, i, "assert"))
      add_pin(pinner->pins->preprocessor,
              macro_named(pinner->reader, "NDEBUG") ? "defined NDEBUG" : "!defined NDEBUG");
    done = range.end;
  }
}

static void pin_code(Pinner *pinner, const Node *node, guint start) {
  node_find(node, pin_node, pinner);
  pin_text(pinner, node->file, (Range){start, node->end});
}

static enum CXChildVisitResult pin_named(CXCursor cursor, CXCursor parent, CXClientData pinner);

static void pin_declaration(Pinner *pinner, CXCursor declaration) {
  CXCursor definition = clang_getCursorDefinition(declaration);
  if (declaration.kind == CXCursor_FieldDecl || declaration.kind == CXCursor_EnumConstantDecl)
    declaration = clang_getCursorSemanticParent(declaration);
  else if (!clang_Cursor_isNull(definition))
    declaration = definition;
  const SourceFile *file = cursor_file(pinner->reader, declaration);
  if (!file || !g_hash_table_add(pinner->declarations, (void *)declaration.data[0]))
    return;
  if (declaration.kind != CXCursor_FunctionDecl) {
    Range range = {declaration_range(file, declaration).start, cursor_range(declaration).end};
    pin_presence(pinner, file, range.end - 1);
    pin_text(pinner, file, range);
  }
  if (declaration.kind == CXCursor_VarDecl)
    pin_storage(pinner,
                variable_of(pinner->reader, declaration, (Function *)node_function(pinner->place)));
  clang_visitChildren(declaration, pin_named, pinner);
}

static enum CXChildVisitResult pin_named(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData pinner) {
  if (cursor.kind == CXCursor_TypeRef || cursor.kind == CXCursor_DeclRefExpr ||
      cursor.kind == CXCursor_MemberRefExpr)
    pin_declaration(pinner, clang_getCursorReferenced(cursor));
  return CXChildVisit_Recurse;
}

static enum CXChildVisitResult pin_named_in_loop(CXCursor cursor, CXCursor parent,
                                                 CXClientData data) {
  const Node *loop = ((Pinner *)data)->root;
  Range range = cursor_range(cursor);
  return range.end < loop->start || range.start >= loop->end ? CXChildVisit_Continue
                                                             : pin_named(cursor, parent, data);
}

const char *source_pin_rigidly(const Source *source, const Node *loop, Pins *pins) {
  Reader *reader = source->reader;
  g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) declarations = g_hash_table_new(NULL, NULL);
  Pinner pinner = {source, reader,       source->file,           loop, loop, pins, calls, callees,
                   NULL,   declarations, source->is_preprocessed};
  pin_skipped_inclusions(&pinner);
  pin_code(&pinner, loop, loop->start);
  for_each (CXCursor, definition, reader->pending)
    if (!source->is_preprocessed && function_of(reader, *definition) == node_function(loop))
      clang_visitChildren(*definition, pin_named_in_loop, &pinner);
  return pinner.problem;
}

const char *source_pin(const Source *source, const Node *node, const Node *place, Pins *pins) {
  g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
  Pinner pinner = {source, source->reader, source->file, place, node, pins,
                   calls,  callees,        NULL,         NULL,  false};
  pin_skipped_inclusions(&pinner);
  pin_code(&pinner, node, node->start);
  return pinner.problem;
}
