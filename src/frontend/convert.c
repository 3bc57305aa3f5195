/* Turns a function's cursors into our tree. */
#include "frontend/reader.h"
#include <math.h>
#include <string.h>

enum { MAX_TREE_DEPTH = 400 };

typedef struct {
  Reader *reader;
  Function *function;
  const SourceFile *file;
  GHashTable *seen_names; /* offsets + 1 of the identifiers that became nodes */
  int depth;
} Converter;

static Node *convert(Converter *converter, CXCursor cursor);

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                       CXClientData data) {
  g_array_append_val((GArray *)data, cursor);
  return CXChildVisit_Continue;
}

static GArray *children_of(CXCursor cursor) {
  GArray *children = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  clang_visitChildren(cursor, collect, children);
  return children;
}

static CXCursor child_at(const GArray *children, guint index) {
  return g_array_index(children, CXCursor, index);
}

static bool is_in_macro(CXSourceLocation location) {
  CXFile spelled_in, expanded_in;
  unsigned spelled, expanded;
  clang_getSpellingLocation(location, &spelled_in, NULL, NULL, &spelled);
  clang_getExpansionLocation(location, &expanded_in, NULL, NULL, &expanded);
  return spelled != expanded || !clang_File_isEqual(spelled_in, expanded_in);
}

static Node *node_at(Converter *converter, CXCursor cursor) {
  Node *node = arena_make(converter->reader->arena, Node);
  const SourceFile *file = node->file = converter->file;
  CXSourceRange extent = clang_getCursorExtent(cursor);
  CXSourceLocation end = clang_getRangeEnd(extent);
  clang_getExpansionLocation(clang_getRangeStart(extent), NULL, NULL, NULL, &node->start);
  clang_getExpansionLocation(end, NULL, NULL, NULL, &node->end);
  const Range *call = range_holding(file->expansions, node->end);
  if (call && is_in_macro(end))
    node->end = call->end;
  node->end = MIN(node->end, file->length);
  node->start = MIN(node->start, node->end);
  node->type = type_of(converter->reader, clang_getCursorType(cursor));
  return node;
}

static void make_room(Converter *converter, Node *node, guint count) {
  node->child_count = (int)count;
  node->children = arena_keep(converter->reader->arena, g_new0(Node *, count), g_free);
}

static void attach(Node *node, guint position, Node *child) {
  node->children[position] = child;
  child->parent = node;
  child->position = (int)position;
}

static Node *with_children(Converter *converter, Node *node, NodeKind kind, const GArray *cursors) {
  node->kind = kind;
  make_room(converter, node, cursors->len);
  guint count = 0;
  for (guint i = 0; i < cursors->len; i++) {
    enum CXCursorKind child = child_at(cursors, i).kind;
    if (clang_isExpression(child) || clang_isStatement(child) || clang_isDeclaration(child))
      attach(node, count++, convert(converter, child_at(cursors, i)));
  }
  node->child_count = (int)count;
  return node;
}

static Node *opaque(Converter *converter, Node *node, const char *what, const GArray *cursors) {
  node->text = what;
  return with_children(converter, node, NODE_OPAQUE, cursors);
}

static void note_name(Converter *converter, CXCursor cursor) {
  unsigned offset;
  clang_getFileLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &offset);
  g_hash_table_add(converter->seen_names, GUINT_TO_POINTER(offset + 1));
}

/* A type is printed without its typedefs, so one that -D may change has to be tested. */
static void pin_typedefs(Converter *converter, Node *node, const GArray *children) {
  Reader *reader = converter->reader;
  for (guint i = 0; i < children->len; i++) {
    CXCursor named = clang_getCursorReferenced(child_at(children, i));
    if (child_at(children, i).kind != CXCursor_TypeRef || named.kind != CXCursor_TypedefDecl ||
        !declaration_is_configurable(reader, named))
      continue;
    const char *object =
        arena_printf(reader->arena, "(*(%s *)0)", intern_taken(clang_getCursorSpelling(named)));
    node->type_pin = type_pin(reader->arena, object, type_of(reader, clang_getCursorType(named)));
  }
}

static const char *integer_text(Arena *arena, const Type *type, gint64 value) {
  const char *suffix = type->bytes <= 4 ? "" : strstr(type->spelling, "long long") ? "LL" : "L";
  if (!type->is_signed && type->bytes >= 4)
    return arena_printf(arena, "%" G_GUINT64_FORMAT "U%s", (guint64)value, suffix);
  return arena_printf(arena, value < 0 ? "(%" G_GINT64_FORMAT "%s)" : "%" G_GINT64_FORMAT "%s",
                      value, suffix);
}

/* The shortest decimal form that reads back as the same number. */
static const char *floating_text(Arena *arena, const Type *type, double value) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  bool is_float = type->bytes == 4;
  for (int precision = 6; precision <= 17; precision++) {
    g_snprintf(digits, sizeof digits, "%.*g", precision, value);
    g_strdelimit(digits, ",", '.');
    double read = g_ascii_strtod(digits, NULL);
    if (is_float ? (float)read == (float)value : read == value)
      break;
  }
  return arena_printf(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                      is_float ? "f" : "");
}

static bool evaluate(Converter *converter, Node *node, CXCursor cursor) {
  Arena *arena = converter->reader->arena;
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  if (!result)
    return false;
  CXEvalResultKind kind = clang_EvalResult_getKind(result);
  if (kind == CXEval_Int && node->type->kind == TYPE_INTEGER && node->type->spelling) {
    node->value = clang_EvalResult_isUnsignedInt(result)
                      ? (gint64)clang_EvalResult_getAsUnsigned(result)
                      : clang_EvalResult_getAsLongLong(result);
    node->text = integer_text(arena, node->type, node->value);
  } else if (kind == CXEval_Float && node->type->kind == TYPE_FLOATING && node->type->bytes <= 8 &&
             isfinite(clang_EvalResult_getAsDouble(result))) {
    node->text = floating_text(arena, node->type, clang_EvalResult_getAsDouble(result));
  }
  clang_EvalResult_dispose(result);
  return node->text;
}

/* The node's own text, if it is on one line and no macro reaches across its ends. */
static const char *plain_text(Converter *converter, const Node *node, CXCursor cursor) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  const char *text = converter->file->text + node->start;
  guint length = node->end - node->start;
  if (is_in_macro(clang_getRangeStart(extent)) ||
      range_holding(converter->file->expansions, node->end - 1) || memchr(text, '\n', length))
    return NULL;
  return arena_printf(converter->reader->arena, "%.*s", (int)length, text);
}

static Node *convert_literal(Converter *converter, Node *node, CXCursor cursor) {
  bool is_number = evaluate(converter, node, cursor);
  const char *text = plain_text(converter, node, cursor);
  node->kind = is_number || text ? NODE_LITERAL : NODE_OPAQUE;
  node->text = text ? text : is_number ? node->text : "a literal";
  return node;
}

static bool note_mention(const Node *node, const void *data) {
  Node *constant = (Node *)data;
  Variable *named = node->variable;
  if (named && named->owner && (!constant->variable || named->offset > constant->variable->offset))
    constant->variable = named;
  return false;
}

static Node *convert_sizeof(Converter *converter, Node *node, CXCursor cursor,
                            const GArray *children) {
  opaque(converter, node, NULL, children);
  const char *text = plain_text(converter, node, cursor);
  node_find(node, note_mention, node);
  if (!evaluate(converter, node, cursor)) {
    node->text = "sizeof of a variable length";
    return node;
  }
  /* Left opaque inside a macro, unless the whole macro turns out to be a constant. */
  node->kind = text ? NODE_CONSTANT : NODE_OPAQUE;
  node->text = text ? text : "sizeof inside a macro";
  node->is_macro = !text;
  node->child_count = 0;
  return node;
}

static Node *convert_reference(Converter *converter, Node *node, CXCursor cursor) {
  CXCursor named = clang_getCursorReferenced(cursor);
  note_name(converter, cursor);
  if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl) {
    node->kind = NODE_VARIABLE;
    node->variable = variable_of(converter->reader, named, converter->function);
    if (node->variable->storage == STORAGE_PARAMETER)
      node->type = node->variable->type;
  } else if (named.kind == CXCursor_EnumConstantDecl && evaluate(converter, node, cursor)) {
    node->kind = NODE_CONSTANT;
    node->text = intern_taken(clang_getCursorSpelling(named));
  } else {
    node->kind = NODE_OPAQUE;
    node->text = "a function pointer";
  }
  return node;
}

static Node *convert_member(Converter *converter, Node *node, CXCursor cursor,
                            const GArray *children) {
  Reader *reader = converter->reader;
  const char *name = intern_taken(clang_getCursorSpelling(cursor));
  CXCursor field = clang_getCursorReferenced(cursor);
  CXCursor record = clang_getCursorSemanticParent(field);
  if (children->len != 1 || !*name || clang_Cursor_isAnonymousRecordDecl(record))
    return opaque(converter, node, "a member of an anonymous struct or union", children);
  with_children(converter, node, NODE_MEMBER, children);
  node->text = name;
  node->is_bit_field = clang_Cursor_isBitField(field);
  Node *base = node->children[0];
  if (type_is_indexable(base->type)) {
    Node *object = arena_make(reader->arena, Node);
    *object = (Node){.kind = NODE_DEREFERENCE,
                     .type = base->type->element,
                     .file = base->file,
                     .start = base->start,
                     .end = base->end};
    make_room(converter, object, 1);
    attach(object, 0, base);
    attach(node, 0, object);
  }
  const char *record_type = node->children[0]->type->spelling;
  if (record_type && !node->is_bit_field && declaration_is_configurable(reader, field))
    node->type_pin =
        type_pin(reader->arena, arena_printf(reader->arena, "((%s *)0)->%s", record_type, name),
                 type_of(reader, clang_getCursorType(field)));
  return node;
}

static void note_target(const Node *target, bool takes_address) {
  while (target->kind == NODE_MEMBER)
    target = target->children[0];
  if (target->kind != NODE_VARIABLE)
    return;
  target->variable->is_assigned = true;
  target->variable->is_address_taken |= takes_address;
}

static Node *convert_unary(Converter *converter, Node *node, CXCursor cursor,
                           const GArray *children) {
  enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
  if (kind == CXUnaryOperator_Extension)
    return convert(converter, child_at(children, 0));
  if (kind == CXUnaryOperator_Deref)
    return with_children(converter, node, NODE_DEREFERENCE, children);
  node->type = type_decayed(converter->reader, node->type);
  if (kind >= CXUnaryOperator_Plus && kind <= CXUnaryOperator_LNot) {
    node->op = (Operator)(OP_PLUS + (kind - CXUnaryOperator_Plus));
    return with_children(converter, node, NODE_UNARY, children);
  }
  if (kind > CXUnaryOperator_AddrOf)
    return opaque(converter, node, "__real__ or __imag__", children);
  bool is_address = kind == CXUnaryOperator_AddrOf;
  with_children(converter, node, is_address ? NODE_ADDRESS : NODE_INCREMENT, children);
  note_target(node->children[0], is_address);
  node->is_postfix = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec;
  if (!is_address)
    node->op =
        kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc ? OP_ADD : OP_SUBTRACT;
  return node;
}

static Node *convert_binary(Converter *converter, Node *node, CXCursor cursor,
                            const GArray *children) {
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
  const char *spelling = intern_taken(clang_getBinaryOperatorKindSpelling(kind));
  bool assigns = kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign;
  gsize length = strlen(spelling) - assigns;
  for (int op = OP_MULTIPLY; op <= OP_COMMA; op++)
    if (strlen(operator_spelling(op)) == length &&
        !strncmp(spelling, operator_spelling(op), length))
      node->op = op;
  node->type = type_decayed(converter->reader, node->type);
  with_children(converter, node, assigns ? NODE_ASSIGN : NODE_BINARY, children);
  if (assigns)
    note_target(node->children[0], false);
  return node;
}

static Node *convert_cast(Converter *converter, Node *node, CXCursor cursor,
                          const GArray *children) {
  node->is_implicit = cursor.kind == CXCursor_UnexposedExpr;
  if (node->is_implicit &&
      (children->len != 1 || !clang_equalRanges(clang_getCursorExtent(cursor),
                                                clang_getCursorExtent(child_at(children, 0)))))
    return opaque(converter, node, "a built-in operation", children);
  Node *operand = convert(converter, child_at(children, children->len - 1));
  node->type = type_decayed(converter->reader, node->type);
  bool same_target = type_is_indexable(node->type) && type_is_indexable(operand->type) &&
                     (node->type->element->kind == TYPE_ARRAY ||
                      type_equal(node->type->element, operand->type->element));
  bool decays = operand->type->kind == TYPE_ARRAY || operand->kind == NODE_VARIABLE;
  if (node->is_implicit &&
      (type_equal(node->type, operand->type) ||
       (same_target && decays && node->type->element->bytes == operand->type->element->bytes &&
        node->type->element->kind == operand->type->element->kind)))
    return operand;
  node->kind = NODE_CAST;
  pin_typedefs(converter, node, children);
  make_room(converter, node, 1);
  attach(node, 0, operand);
  return node;
}

static Node *convert_call(Converter *converter, Node *node, CXCursor cursor,
                          const GArray *children) {
  CXCursor callee = clang_getCursorReferenced(cursor);
  if (callee.kind != CXCursor_FunctionDecl)
    return opaque(converter, node, "a call through a pointer", children);
  node->kind = NODE_CALL;
  node->function = function_of(converter->reader, callee);
  make_room(converter, node, children->len - 1);
  for (guint i = 1; i < children->len; i++)
    attach(node, i - 1, convert(converter, child_at(children, i)));
  return node;
}

static Node *convert_declaration(Converter *converter, Node *node, CXCursor cursor,
                                 const GArray *children) {
  note_name(converter, cursor);
  node->variable = variable_of(converter->reader, cursor, converter->function);
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
  node->kind = NODE_DECLARATION;
  pin_typedefs(converter, node, children);
  make_room(converter, node, 1);
  if (!clang_Cursor_isNull(initializer))
    attach(node, 0, convert(converter, initializer));
  return node;
}

/* libclang omits the missing parts of a `for`, so the semicolons tell which ones are there. */
static Node *convert_for(Converter *converter, Node *node, const GArray *children) {
  const SourceFile *file = converter->file;
  guint semicolons[2] = {0, 0}, found = 0, first = file_token_at(file, node->start);
  if (children->len < 4 && !token_is(file, first, "for"))
    return opaque(converter, node, "a `for` with a missing part inside a macro", children);
  for (guint i = first; children->len < 4 && found < 2 && file_token(file, i); i++)
    if (token_is(file, i, ";"))
      semicolons[found++] = file_token(file, i)->range.start;
  guint body = node_at(converter, child_at(children, children->len - 1))->start;
  if (children->len < 4 && (found < 2 || semicolons[1] >= body))
    return opaque(converter, node, "a `for` with a missing part inside a macro", children);
  node->kind = NODE_LOOP;
  make_room(converter, node, 4);
  for (guint i = 0; i < children->len; i++) {
    Node *part = convert(converter, child_at(children, i));
    guint position = (part->start > semicolons[0]) + (part->start > semicolons[1]);
    attach(node, i + 1 == children->len ? LOOP_BODY : children->len == 4 ? i : position, part);
  }
  return node;
}

typedef struct {
  guint at[3];
} Places;

/* Places the children at the given positions, of `count` in all. */
static Node *with_places(Converter *converter, Node *node, NodeKind kind, const GArray *children,
                         guint count, Places places) {
  node->kind = kind;
  make_room(converter, node, count);
  for (guint i = 0; i < MIN(children->len, G_N_ELEMENTS(places.at)); i++)
    attach(node, places.at[i], convert(converter, child_at(children, i)));
  return node;
}

static Node *convert_statement(Converter *converter, Node *node, CXCursor cursor,
                               const GArray *children) {
  switch (cursor.kind) {
  case CXCursor_CompoundStmt:
    return with_children(converter, node, NODE_BLOCK, children);
  case CXCursor_DeclStmt:
    return with_children(converter, node, NODE_DECLARATIONS, children);
  case CXCursor_IfStmt:
    return with_places(converter, node, NODE_IF, children, 3, (Places){{0, 1, 2}});
  case CXCursor_ForStmt:
    return convert_for(converter, node, children);
  case CXCursor_WhileStmt:
    return with_places(converter, node, NODE_LOOP, children, 4,
                       (Places){{LOOP_CONDITION, LOOP_BODY}});
  case CXCursor_DoStmt:
    return with_children(converter, node, NODE_DO, children);
  case CXCursor_SwitchStmt:
    return with_children(converter, node, NODE_SWITCH, children);
  case CXCursor_CaseStmt:
    return children->len == 2 ? with_children(converter, node, NODE_CASE, children)
                              : opaque(converter, node, "a case range", children);
  case CXCursor_DefaultStmt:
    return with_places(converter, node, NODE_CASE, children, 2, (Places){{1}});
  case CXCursor_BreakStmt:
    return with_children(converter, node, NODE_BREAK, children);
  case CXCursor_ContinueStmt:
    return with_children(converter, node, NODE_CONTINUE, children);
  case CXCursor_ReturnStmt:
    return with_places(converter, node, NODE_RETURN, children, 1, (Places){{0}});
  case CXCursor_GotoStmt:
  case CXCursor_IndirectGotoStmt:
    return with_children(converter, node, NODE_GOTO, children);
  case CXCursor_LabelStmt:
    converter->function->has_labels = true;
    return with_children(converter, node, NODE_LABEL, children);
  case CXCursor_NullStmt:
    return with_children(converter, node, NODE_EMPTY, children);
  case CXCursor_UnexposedStmt: /* a statement with a loop hint or `fallthrough` */
    if (children->len == 1 && clang_isStatement(child_at(children, 0).kind))
      return convert(converter, child_at(children, 0));
    return opaque(converter, node, "a statement with an attribute", children);
  default:
    return opaque(converter, node, "assembly code", children);
  }
}

static Node *convert_cursor(Converter *converter, Node *node, CXCursor cursor,
                            const GArray *children) {
  if (clang_isStatement(cursor.kind))
    return convert_statement(converter, node, cursor, children);
  switch (cursor.kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_FloatingLiteral:
  case CXCursor_CharacterLiteral:
  case CXCursor_ImaginaryLiteral:
    return convert_literal(converter, node, cursor);
  case CXCursor_UnaryExpr:
    return convert_sizeof(converter, node, cursor, children);
  case CXCursor_DeclRefExpr:
    return convert_reference(converter, node, cursor);
  case CXCursor_MemberRefExpr:
    return convert_member(converter, node, cursor, children);
  case CXCursor_ParenExpr: {
    Node *inner = convert(converter, child_at(children, 0));
    inner->is_parenthesized = true;
    inner->start = node->start;
    inner->end = node->end;
    return inner;
  }
  case CXCursor_ArraySubscriptExpr:
    with_children(converter, node, NODE_INDEX, children);
    if (type_is_indexable(node->children[1]->type)) {
      Node *subscript = node->children[0];
      attach(node, 0, node->children[1]);
      attach(node, 1, subscript);
    }
    return node;
  case CXCursor_UnaryOperator:
    return convert_unary(converter, node, cursor, children);
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
    return convert_binary(converter, node, cursor, children);
  case CXCursor_ConditionalOperator:
    node->type = type_decayed(converter->reader, node->type);
    return with_children(converter, node, NODE_CONDITIONAL, children);
  case CXCursor_CStyleCastExpr:
  case CXCursor_UnexposedExpr:
    return convert_cast(converter, node, cursor, children);
  case CXCursor_CallExpr:
    return convert_call(converter, node, cursor, children);
  case CXCursor_InitListExpr:
    return with_children(converter, node, NODE_LIST, children);
  case CXCursor_VarDecl:
    return convert_declaration(converter, node, cursor, children);
  case CXCursor_StringLiteral:
    return opaque(converter, node, "a string", children);
  case CXCursor_StmtExpr:
    return opaque(converter, node, "a statement expression", children);
  case CXCursor_CompoundLiteralExpr:
    return opaque(converter, node, "a compound literal", children);
  default:
    return opaque(converter, node,
                  clang_isDeclaration(cursor.kind) ? "a declaration of a type or function"
                                                   : "_Generic or a built-in operation",
                  children);
  }
}

static Node *convert(Converter *converter, CXCursor cursor) {
  Node *node = node_at(converter, cursor);
  if (converter->depth == MAX_TREE_DEPTH) {
    node->kind = NODE_OPAQUE;
    node->text = "code nested more than 400 deep";
    return node;
  }
  g_autoptr(GArray) children = children_of(cursor);
  converter->depth++;
  node = convert_cursor(converter, node, cursor, children);
  converter->depth--;
  return node;
}

/* A name that is in the text but not in the tree may be a use in another configuration. */
static void find_hidden_uses(Converter *converter) {
  const SourceFile *file = converter->file;
  const Node *body = converter->function->body;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL), exposed = g_hash_table_new(NULL, NULL);
  const Token *token;
  for (guint i = file_token_at(file, body->start);
       (token = file_token(file, i)) && token->range.start < body->end; i++) {
    if (token->kind != CXToken_Identifier || token_is(file, i - 1, ".") ||
        token_is(file, i - 1, "->") ||
        g_hash_table_contains(converter->seen_names, GUINT_TO_POINTER(token->range.start + 1)))
      continue;
    g_hash_table_add(used, (char *)token_text(file, i));
    if (token_is(file, i - 1, "&"))
      g_hash_table_add(exposed, (char *)token_text(file, i));
  }
  for_each (Variable, variable, converter->function->variables) {
    variable->has_hidden_use =
        g_hash_table_contains(used, variable->name) ||
        g_hash_table_contains(converter->reader->hidden_names, variable->name);
    variable->is_address_taken |=
        g_hash_table_contains(exposed, variable->name) && !variable->is_register;
  }
}

static void convert_definition(Reader *reader, Function *function, CXCursor definition,
                               const SourceFile *file) {
  g_autoptr(GHashTable) seen_names = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) children = children_of(definition);
  Converter converter = {reader, function, file, seen_names, 0};
  function->start = node_at(&converter, definition)->start;
  for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++)
    g_ptr_array_add(function->parameters,
                    variable_of(reader, clang_Cursor_getArgument(definition, i), function));
  for (guint i = 0; i < children->len; i++)
    if (child_at(children, i).kind == CXCursor_CompoundStmt)
      function->body = convert(&converter, child_at(children, i));
  if (!function->body)
    return;
  find_hidden_uses(&converter);
  constants_fold_macros(reader, function->body);
}

Function *function_of(Reader *reader, CXCursor declaration) {
  CXCursor canonical = clang_getCanonicalCursor(declaration);
  Function *function = g_hash_table_lookup(reader->declarations, &canonical);
  if (function)
    return function;
  function = arena_make(reader->arena, Function);
  g_hash_table_insert(reader->declarations, reader_cursor_key(reader, canonical), function);
  function->name = intern_taken(clang_getCursorSpelling(declaration));
  function->parameters = arena_list(reader->arena);
  function->variables = arena_list(reader->arena);
  function->result = type_of(reader, clang_getCursorResultType(declaration));
  function->is_static = clang_getCursorLinkage(declaration) == CXLinkage_Internal;
  g_hash_table_add(reader->names, (char *)function->name);

  CXCursor definition = clang_getCursorDefinition(declaration);
  CXFile handle = NULL;
  clang_getExpansionLocation(clang_getCursorLocation(definition), &handle, NULL, NULL, NULL);
  const SourceFile *file = handle ? file_of(reader, handle) : NULL;
  function->is_library =
      !file && (g_str_has_prefix(function->name, "__builtin_") ||
                clang_Location_isInSystemHeader(clang_getCursorLocation(canonical)) ||
                clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)));
  if (file)
    g_ptr_array_add(reader->pending, reader_cursor_key(reader, definition));
  return function;
}

void functions_convert(Reader *reader) {
  for_each (CXCursor, definition, reader->pending) {
    CXFile handle;
    clang_getExpansionLocation(clang_getCursorLocation(*definition), &handle, NULL, NULL, NULL);
    convert_definition(reader, function_of(reader, *definition), *definition,
                       file_of(reader, handle));
  }
}
