/* The ways in which a function may reach its variables, other than by the reads and assignments
   that its tree shows. */
#include "frontend/reader.h"

static bool is_assembly(const Node *node) {
  return node->kind == NODE_OPAQUE && node->construct == CONSTRUCT_ASSEMBLY;
}

/* Whether the parent may designate the node's own storage, or a part of it. */
static bool passes_storage_on(const Node *node) {
  const Node *parent = node->parent;
  switch (parent->kind) {
  case NODE_MEMBER:
    return true;
  case NODE_INDEX:
  case NODE_DEREFERENCE:
    return node->position == 0 && node->type->kind != TYPE_POINTER;
  case NODE_OPAQUE: /* such as __real__, _Generic or an anonymous member */
    return parent->construct != CONSTRUCT_POINTER_CALL &&
           (!type_is_indexable(node->type) || is_assembly(parent) ||
            type_equal(node->type, parent->type));
  default:
    return false;
  }
}

static bool note_use(const Node *use, const void *data G_GNUC_UNUSED) {
  if (use->kind != NODE_VARIABLE)
    return false;
  Variable *variable = use->variable;
  const Node *node = use;
  bool is_in_assembly = false;
  for (; passes_storage_on(node); node = node->parent)
    is_in_assembly |= is_assembly(node->parent);
  NodeKind user = node->parent->kind;
  bool is_addressed = user == NODE_ADDRESS || is_in_assembly;
  bool is_array = variable->type->kind == TYPE_ARRAY;
  variable->escapes |= is_addressed || node->type->kind == TYPE_ARRAY;
  variable->is_address_taken |= is_array ? is_addressed && node == use : is_addressed;
  variable->is_assigned |=
      is_addressed || user == NODE_INCREMENT || (user == NODE_ASSIGN && node->position == 0);
  return false;
}

/* libclang also shows the expressions within types, such as the size in `double row[n]`. */
static enum CXChildVisitResult note_cursor(CXCursor cursor, CXCursor parent, CXClientData data) {
  const Conversion *conversion = data;
  Function *function = conversion->function;
  if (clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_FieldDecl &&
      !(cursor.kind == CXCursor_VarDecl && clang_getCursorLinkage(cursor) != CXLinkage_NoLinkage))
    g_hash_table_add(cursor_is_tag(cursor) ? function->local_tags : function->local_names,
                     (char *)intern_taken(clang_getCursorSpelling(cursor)));
  if (cursor.kind != CXCursor_DeclRefExpr ||
      g_hash_table_contains(conversion->seen_references, reference_key(cursor)))
    return CXChildVisit_Recurse;
  CXCursor named = clang_getCursorReferenced(cursor);
  if (named.kind != CXCursor_VarDecl && named.kind != CXCursor_ParmDecl)
    return CXChildVisit_Continue;
  Variable *variable = variable_of(conversion->reader, named, function);
  variable->has_hidden_use = true;
  variable->is_address_taken |=
      !variable->is_register &&
      (conversion->is_cut_short ||
       (parent.kind == CXCursor_UnaryOperator &&
        clang_getCursorUnaryOperatorKind(parent) == CXUnaryOperator_AddrOf));
  return CXChildVisit_Continue;
}

/* A name that is in the text but not in the tree may be a use in another configuration. */
static void note_unseen_names(const Conversion *conversion) {
  const SourceFile *file = conversion->file;
  const Node *body = conversion->function->body;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL), exposed = g_hash_table_new(NULL, NULL);
  const Token *token;
  for (guint i = file_token_at(file, body->start);
       (token = file_token(file, i)) && token->range.start < body->end; i++) {
    if (token->kind != CXToken_Identifier || token_is(file, i - 1, ".") ||
        token_is(file, i - 1, "->") || token_names_no_value(file, i) ||
        g_hash_table_contains(conversion->seen_names, GUINT_TO_POINTER(token->range.start + 1)))
      continue;
    g_hash_table_add(used, (char *)token_text(file, i));
    guint before = i - 1;
    while (token_is(file, before, "(") || token_is(file, before, "__real__") ||
           token_is(file, before, "__imag__"))
      before--;
    if (token_is(file, before, "&"))
      g_hash_table_add(exposed, (char *)token_text(file, i));
  }
  for_each (Variable, variable, conversion->function->variables) {
    variable->has_hidden_use |=
        g_hash_table_contains(used, variable->name) ||
        g_hash_table_contains(conversion->reader->hidden_names, variable->name);
    variable->is_address_taken |=
        g_hash_table_contains(exposed, variable->name) && !variable->is_register;
  }
}

void uses_find(const Conversion *conversion, CXCursor definition) {
  node_find(conversion->function->body, note_use, NULL);
  clang_visitChildren(definition, note_cursor, (void *)conversion);
  note_unseen_names(conversion);
}
