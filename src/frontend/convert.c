/* Turns a function's cursors into our tree. */
#include "frontend/reader.h"
#include "support/intern.h"
#include <math.h>
#include <string.h>

enum { MAX_TREE_DEPTH = 400 };

static Node *convert(Conversion *conversion, CXCursor cursor);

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

static Node *node_at(Conversion *conversion, CXCursor cursor) {
  Node *node = arena_make(conversion->reader->arena, Node);
  const SourceFile *file = node->file = conversion->file;
  CXSourceRange extent = clang_getCursorExtent(cursor);
  CXSourceLocation end = clang_getRangeEnd(extent);
  clang_getExpansionLocation(clang_getRangeStart(extent), NULL, NULL, NULL, &node->start);
  clang_getExpansionLocation(end, NULL, NULL, NULL, &node->end);
  const Range *call = range_holding(file->expansions, node->end);
  if (call && is_in_macro(end))
    node->end = call->end;
  node->end = MIN(node->end, file->length);
  node->start = MIN(node->start, node->end);
  node->type = type_of(conversion->reader, clang_getCursorType(cursor));
  return node;
}

static void make_room(Conversion *conversion, Node *node, guint count) {
  node->child_count = (int)count;
  node->children = arena_keep(conversion->reader->arena, g_new0(Node *, count), g_free);
}

static void attach(Node *node, guint position, Node *child) {
  node->children[position] = child;
  child->parent = node;
  child->position = (int)position;
}

static Node *with_children(Conversion *conversion, Node *node, NodeKind kind,
                           const GArray *cursors) {
  node->kind = kind;
  make_room(conversion, node, cursors->len);
  guint count = 0;
  for (guint i = 0; i < cursors->len; i++) {
    enum CXCursorKind child = child_at(cursors, i).kind;
    if (clang_isExpression(child) || clang_isStatement(child) || clang_isDeclaration(child))
      attach(node, count++, convert(conversion, child_at(cursors, i)));
  }
  node->child_count = (int)count;
  return node;
}

static Node *opaque(Conversion *conversion, Node *node, const char *what, const GArray *cursors) {
  node->text = what;
  return with_children(conversion, node, NODE_OPAQUE, cursors);
}

static Node *construct(Node *node, Construct kind, const char *spelling) {
  node->construct = kind;
  node->spelling = spelling;
  return node;
}

static void note_name(Conversion *conversion, CXCursor cursor) {
  unsigned offset;
  clang_getFileLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &offset);
  g_hash_table_add(conversion->seen_names, GUINT_TO_POINTER(offset + 1));
  g_hash_table_add(conversion->seen_references, reference_key(cursor));
  g_hash_table_add(conversion->reader->identifiers,
                   (char *)intern_taken(clang_getCursorSpelling(cursor)));
}

/* A type is printed without its typedefs, so one that -D may change has to be tested. */
static void pin_typedefs(Conversion *conversion, Node *node, const GArray *children) {
  Reader *reader = conversion->reader;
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

static bool evaluate(Conversion *conversion, Node *node, CXCursor cursor) {
  Arena *arena = conversion->reader->arena;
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

/* The node's own text, if it is on one line and no macro reaches across its ends. A preprocessor
   breaks lines round the system's macros, and leaves no comment to be joined with. */
static const char *plain_text(Conversion *conversion, const Node *node, CXCursor cursor) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  const char *text = conversion->file->text + node->start;
  guint length = node->end - node->start;
  if (is_in_macro(clang_getRangeStart(extent)) ||
      range_holding(conversion->file->expansions, node->end - 1) ||
      (memchr(text, '\n', length) &&
       (!conversion->reader->preprocessed || memchr(text, '#', length))))
    return NULL;
  char *copy = arena_keep(conversion->reader->arena, g_strndup(text, length), g_free);
  return g_strdelimit(copy, "\n", ' ');
}

static Node *convert_literal(Conversion *conversion, Node *node, CXCursor cursor) {
  bool is_number = evaluate(conversion, node, cursor);
  const char *text = plain_text(conversion, node, cursor);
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

static Node *convert_sizeof(Conversion *conversion, Node *node, CXCursor cursor,
                            const GArray *children) {
  opaque(conversion, node, NULL, children);
  const char *text = plain_text(conversion, node, cursor);
  node_find(node, note_mention, node);
  if (!evaluate(conversion, node, cursor)) {
    node->text = "sizeof of a variable length";
    return node;
  }
  /* Left opaque inside a macro, unless the whole macro turns out to be a constant. */
  node->kind = text ? NODE_CONSTANT : NODE_OPAQUE;
  node->text = text ? text : "sizeof inside a macro";
  node->is_macro = !text;
  node->child_count = 0;
  return construct(node, CONSTRUCT_SIZE, NULL);
}

static Node *convert_reference(Conversion *conversion, Node *node, CXCursor cursor) {
  CXCursor named = clang_getCursorReferenced(cursor);
  note_name(conversion, cursor);
  if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl) {
    node->kind = NODE_VARIABLE;
    node->variable = variable_of(conversion->reader, named, conversion->function);
    if (node->variable->storage == STORAGE_PARAMETER)
      node->type = node->variable->type;
  } else if (named.kind == CXCursor_EnumConstantDecl && evaluate(conversion, node, cursor)) {
    node->kind = NODE_CONSTANT;
    node->text = intern_taken(clang_getCursorSpelling(named));
    node->is_fixed = enumerator_is_fixed(conversion->reader, named);
  } else {
    node->kind = NODE_OPAQUE;
    node->text = "a function pointer";
    if (conversion->reader->preprocessed && named.kind == CXCursor_FunctionDecl) {
      node->function = function_of(conversion->reader, named);
      construct(node, CONSTRUCT_FUNCTION_NAME, intern_taken(clang_getCursorSpelling(named)));
    }
  }
  return node;
}

static Node *convert_member(Conversion *conversion, Node *node, CXCursor cursor,
                            const GArray *children) {
  Reader *reader = conversion->reader;
  const char *name = intern_taken(clang_getCursorSpelling(cursor));
  CXCursor field = clang_getCursorReferenced(cursor);
  CXCursor record = clang_getCursorSemanticParent(field);
  if (children->len != 1 || !*name || clang_Cursor_isAnonymousRecordDecl(record))
    return construct(opaque(conversion, node, "a member of an anonymous struct or union", children),
                     CONSTRUCT_ANONYMOUS_MEMBER, NULL);
  with_children(conversion, node, NODE_MEMBER, children);
  node->text = name;
  g_hash_table_add(reader->identifiers, (char *)name);
  node->is_bit_field = clang_Cursor_isBitField(field);
  Node *base = node->children[0];
  if (type_is_indexable(base->type)) {
    Node *object = arena_make(reader->arena, Node);
    *object = (Node){.kind = NODE_DEREFERENCE,
                     .type = base->type->element,
                     .file = base->file,
                     .start = base->start,
                     .end = base->end};
    make_room(conversion, object, 1);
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

static Node *convert_unary(Conversion *conversion, Node *node, CXCursor cursor,
                           const GArray *children) {
  enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
  if (kind == CXUnaryOperator_Extension)
    return convert(conversion, child_at(children, 0));
  if (kind == CXUnaryOperator_Deref)
    return with_children(conversion, node, NODE_DEREFERENCE, children);
  node->type = type_decayed(conversion->reader, node->type);
  if (kind >= CXUnaryOperator_Plus && kind <= CXUnaryOperator_LNot) {
    node->op = (Operator)(OP_PLUS + (kind - CXUnaryOperator_Plus));
    return with_children(conversion, node, NODE_UNARY, children);
  }
  if (kind > CXUnaryOperator_AddrOf)
    return construct(opaque(conversion, node, "__real__ or __imag__", children),
                     CONSTRUCT_COMPLEX_PART, NULL);
  bool is_address = kind == CXUnaryOperator_AddrOf;
  with_children(conversion, node, is_address ? NODE_ADDRESS : NODE_INCREMENT, children);
  node->is_postfix = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec;
  if (!is_address)
    node->op =
        kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc ? OP_ADD : OP_SUBTRACT;
  return node;
}

static Node *convert_binary(Conversion *conversion, Node *node, CXCursor cursor,
                            const GArray *children) {
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
  const char *spelling = intern_taken(clang_getBinaryOperatorKindSpelling(kind));
  bool assigns = kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign;
  gsize length = strlen(spelling) - assigns;
  for (int op = OP_MULTIPLY; op <= OP_COMMA; op++)
    if (strlen(operator_spelling(op)) == length &&
        !strncmp(spelling, operator_spelling(op), length))
      node->op = op;
  node->type = type_decayed(conversion->reader, node->type);
  return with_children(conversion, node, assigns ? NODE_ASSIGN : NODE_BINARY, children);
}

static bool hide_use(const Node *node, const void *data G_GNUC_UNUSED) {
  if (node->kind == NODE_VARIABLE)
    node->variable->has_hidden_use = true;
  return false;
}

/* The tree keeps only a cast's operand, its last child. False if that would lose an effect. */
static bool drop_lengths(Conversion *conversion, const GArray *children) {
  for (guint i = 0; i + 1 < children->len; i++) {
    const Node *length = clang_isExpression(child_at(children, i).kind)
                             ? convert(conversion, child_at(children, i))
                             : NULL;
    node_find(length, hide_use, NULL);
    if (length && node_has_side_effects(length))
      return false;
  }
  return true;
}

static Node *convert_cast(Conversion *conversion, Node *node, CXCursor cursor,
                          const GArray *children) {
  node->is_implicit = cursor.kind == CXCursor_UnexposedExpr;
  if (node->is_implicit && children->len == 2 && clang_getCursorType(cursor).kind == CXType_Void)
    return construct(opaque(conversion, node, "a designated initializer", children),
                     CONSTRUCT_DESIGNATED,
                     child_at(children, 0).kind == CXCursor_MemberRef
                         ? intern_taken(clang_getCursorSpelling(child_at(children, 0)))
                         : NULL);
  if (node->is_implicit &&
      (children->len != 1 || !clang_equalRanges(clang_getCursorExtent(cursor),
                                                clang_getCursorExtent(child_at(children, 0)))))
    return opaque(conversion, node, "a built-in operation", children);
  if (!node->type->spelling && !drop_lengths(conversion, children))
    return opaque(conversion, node, "a cast whose lengths have effects", children);
  Node *operand = convert(conversion, child_at(children, children->len - 1));
  node->type = type_decayed(conversion->reader, node->type);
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
  pin_typedefs(conversion, node, children);
  make_room(conversion, node, 1);
  attach(node, 0, operand);
  return node;
}

static Node *convert_call(Conversion *conversion, Node *node, CXCursor cursor,
                          const GArray *children) {
  CXCursor callee = clang_getCursorReferenced(cursor);
  /* libclang says that `pick(1)(x)` calls `pick`. */
  if (callee.kind != CXCursor_FunctionDecl || child_at(children, 0).kind == CXCursor_CallExpr)
    return targets_note_call(
        conversion->reader,
        construct(opaque(conversion, node, "a call through a pointer", children),
                  CONSTRUCT_POINTER_CALL, NULL),
        child_at(children, 0));
  node->kind = NODE_CALL;
  node->function = function_of(conversion->reader, callee);
  make_room(conversion, node, children->len - 1);
  for (guint i = 1; i < children->len; i++)
    attach(node, i - 1, convert(conversion, child_at(children, i)));
  return node;
}

static Node *convert_declaration(Conversion *conversion, Node *node, CXCursor cursor,
                                 const GArray *children) {
  note_name(conversion, cursor);
  node->variable = variable_of(conversion->reader, cursor, conversion->function);
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(cursor);
  node->kind = NODE_DECLARATION;
  pin_typedefs(conversion, node, children);
  make_room(conversion, node, 1);
  if (!clang_Cursor_isNull(initializer))
    attach(node, 0, convert(conversion, initializer));
  return node;
}

/* libclang omits the missing parts of a `for`, so the semicolons tell which ones are there. */
static Node *convert_for(Conversion *conversion, Node *node, const GArray *children) {
  const SourceFile *file = conversion->file;
  guint semicolons[2] = {0, 0}, found = 0, first = file_token_at(file, node->start);
  if (children->len < 4 && !token_is(file, first, "for"))
    return opaque(conversion, node, "a `for` with a missing part inside a macro", children);
  for (guint i = first; children->len < 4 && found < 2 && file_token(file, i); i++)
    if (token_is(file, i, ";"))
      semicolons[found++] = file_token(file, i)->range.start;
  guint body = node_at(conversion, child_at(children, children->len - 1))->start;
  if (children->len < 4 && (found < 2 || semicolons[1] >= body))
    return opaque(conversion, node, "a `for` with a missing part inside a macro", children);
  node->kind = NODE_LOOP;
  make_room(conversion, node, 4);
  for (guint i = 0; i < children->len; i++) {
    Node *part = convert(conversion, child_at(children, i));
    guint position = (part->start > semicolons[0]) + (part->start > semicolons[1]);
    attach(node, i + 1 == children->len ? LOOP_BODY : children->len == 4 ? i : position, part);
  }
  return node;
}

typedef struct {
  guint at[3];
} Places;

/* Places the children at the given positions, of `count` in all. */
static Node *with_places(Conversion *conversion, Node *node, NodeKind kind, const GArray *children,
                         guint count, Places places) {
  node->kind = kind;
  make_room(conversion, node, count);
  for (guint i = 0; i < MIN(children->len, G_N_ELEMENTS(places.at)); i++)
    attach(node, places.at[i], convert(conversion, child_at(children, i)));
  return node;
}

static Node *convert_statement(Conversion *conversion, Node *node, CXCursor cursor,
                               const GArray *children) {
  switch (cursor.kind) {
  case CXCursor_CompoundStmt:
    return with_children(conversion, node, NODE_BLOCK, children);
  case CXCursor_DeclStmt:
    return with_children(conversion, node, NODE_DECLARATIONS, children);
  case CXCursor_IfStmt:
    return with_places(conversion, node, NODE_IF, children, 3, (Places){{0, 1, 2}});
  case CXCursor_ForStmt:
    return convert_for(conversion, node, children);
  case CXCursor_WhileStmt:
    return with_places(conversion, node, NODE_LOOP, children, 4,
                       (Places){{LOOP_CONDITION, LOOP_BODY}});
  case CXCursor_DoStmt:
    return with_children(conversion, node, NODE_DO, children);
  case CXCursor_SwitchStmt:
    return with_children(conversion, node, NODE_SWITCH, children);
  case CXCursor_CaseStmt:
    return children->len == 2 ? with_children(conversion, node, NODE_CASE, children)
                              : opaque(conversion, node, "a case range", children);
  case CXCursor_DefaultStmt:
    return with_places(conversion, node, NODE_CASE, children, 2, (Places){{1}});
  case CXCursor_BreakStmt:
    return with_children(conversion, node, NODE_BREAK, children);
  case CXCursor_ContinueStmt:
    return with_children(conversion, node, NODE_CONTINUE, children);
  case CXCursor_ReturnStmt:
    return with_places(conversion, node, NODE_RETURN, children, 1, (Places){{0}});
  case CXCursor_GotoStmt:
  case CXCursor_IndirectGotoStmt:
    return with_children(conversion, node, NODE_GOTO, children);
  case CXCursor_LabelStmt:
    conversion->function->has_labels = true;
    return with_children(conversion, node, NODE_LABEL, children);
  case CXCursor_NullStmt:
    return with_children(conversion, node, NODE_EMPTY, children);
  case CXCursor_UnexposedStmt: /* a statement with a loop hint or `fallthrough` */
    if (children->len == 1 && clang_isStatement(child_at(children, 0).kind))
      return convert(conversion, child_at(children, 0));
    return opaque(conversion, node, "a statement with an attribute", children);
  default:
    return construct(opaque(conversion, node, "assembly code", children), CONSTRUCT_ASSEMBLY, NULL);
  }
}

/* libclang spells "?\?/" as a trigraph. */
static const char *string_spelling(CXCursor cursor) {
  g_autoptr(GString) text = g_string_new(intern_taken(clang_getCursorSpelling(cursor)));
  while (g_string_replace(text, "??", "?\\?", 0))
    continue;
  return intern(text->str);
}

static Node *convert_cursor(Conversion *conversion, Node *node, CXCursor cursor,
                            const GArray *children) {
  if (clang_isStatement(cursor.kind))
    return convert_statement(conversion, node, cursor, children);
  switch (cursor.kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_FloatingLiteral:
  case CXCursor_CharacterLiteral:
  case CXCursor_ImaginaryLiteral:
    return convert_literal(conversion, node, cursor);
  case CXCursor_UnaryExpr:
    return convert_sizeof(conversion, node, cursor, children);
  case CXCursor_DeclRefExpr:
    return convert_reference(conversion, node, cursor);
  case CXCursor_MemberRefExpr:
    return convert_member(conversion, node, cursor, children);
  case CXCursor_ParenExpr: {
    Node *inner = convert(conversion, child_at(children, 0));
    inner->is_parenthesized = true;
    inner->file = node->file;
    inner->start = node->start;
    inner->end = node->end;
    return inner;
  }
  case CXCursor_ArraySubscriptExpr:
    with_children(conversion, node, NODE_INDEX, children);
    if (type_is_indexable(node->children[1]->type)) {
      Node *subscript = node->children[0];
      attach(node, 0, node->children[1]);
      attach(node, 1, subscript);
    }
    return node;
  case CXCursor_UnaryOperator:
    return convert_unary(conversion, node, cursor, children);
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator:
    return convert_binary(conversion, node, cursor, children);
  case CXCursor_ConditionalOperator:
    node->type = type_decayed(conversion->reader, node->type);
    return with_children(conversion, node, NODE_CONDITIONAL, children);
  case CXCursor_CStyleCastExpr:
  case CXCursor_UnexposedExpr:
    return convert_cast(conversion, node, cursor, children);
  case CXCursor_CallExpr:
    return convert_call(conversion, node, cursor, children);
  case CXCursor_InitListExpr:
    return with_children(conversion, node, NODE_LIST, children);
  case CXCursor_VarDecl:
    return convert_declaration(conversion, node, cursor, children);
  case CXCursor_StringLiteral:
    return construct(opaque(conversion, node, "a string", children), CONSTRUCT_STRING,
                     string_spelling(cursor));
  case CXCursor_StmtExpr:
    return construct(opaque(conversion, node, "a statement expression", children),
                     CONSTRUCT_STATEMENTS, NULL);
  case CXCursor_CompoundLiteralExpr:
    return construct(opaque(conversion, node, "a compound literal", children),
                     CONSTRUCT_COMPOUND_LITERAL, NULL);
  default:
    if (clang_isDeclaration(cursor.kind))
      return construct(opaque(conversion, node, "a declaration of a type or function", children),
                       CONSTRUCT_DECLARATION, NULL);
    return opaque(conversion, node, "_Generic or a built-in operation", children);
  }
}

static Node *convert(Conversion *conversion, CXCursor cursor) {
  const SourceFile *file = cursor_file(conversion->reader, cursor);
  if (file && file != conversion->file) { /* an #include stands in the function */
    const SourceFile *includer = conversion->file;
    conversion->file = file;
    Node *included = convert(conversion, cursor);
    conversion->file = includer;
    return included;
  }
  Node *node = node_at(conversion, cursor);
  if (conversion->depth == MAX_TREE_DEPTH) {
    node->kind = NODE_OPAQUE;
    node->text = "code nested more than 400 deep";
    node->construct = CONSTRUCT_TOO_DEEP;
    conversion->is_cut_short = true;
    return node;
  }
  g_autoptr(GArray) children = children_of(cursor);
  conversion->depth++;
  node = convert_cursor(conversion, node, cursor, children);
  conversion->depth--;
  return node;
}

/* libclang visits the lengths from the innermost, and none that a typedef holds. */
static void convert_lengths(Conversion *conversion, Variable *variable) {
  if (!type_is_indexable(variable->type) || variable->type->spelling)
    return;
  CXCursor declaration = *(CXCursor *)g_hash_table_lookup(conversion->reader->places, variable);
  /* The operand of typeof would pass for a length. */
  if (strstr(intern_taken(clang_getTypeSpelling(clang_getCursorType(declaration))), "typeof"))
    return;
  g_autoptr(GArray) children = children_of(declaration);
  variable->lengths = arena_list(conversion->reader->arena);
  guint initializers = !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration));
  for (guint i = 0; i + initializers < children->len; i++)
    if (clang_isExpression(child_at(children, i).kind))
      g_ptr_array_insert(variable->lengths, 0, convert(conversion, child_at(children, i)));
}

void convert_definition(Reader *reader, Function *function, CXCursor definition) {
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) references = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) children = children_of(definition);
  Conversion conversion = {reader, function,   cursor_file(reader, definition),
                           names,  references, .depth = 0};
  function->start = declaration_range(conversion.file, definition).start;
  for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++)
    g_ptr_array_add(function->parameters,
                    variable_of(reader, clang_Cursor_getArgument(definition, i), function));
  for (guint i = 0; i < children->len; i++)
    if (child_at(children, i).kind == CXCursor_CompoundStmt)
      function->body = convert(&conversion, child_at(children, i));
  if (!function->body)
    return;
  function->body->function = function;
  uses_find(&conversion, definition);
  for_each (Variable, variable, function->variables)
    convert_lengths(&conversion, variable);
}
