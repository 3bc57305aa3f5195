/* Lets the copy of another file's function stand for it in our trees. */
#include "frontend/reader.h"

bool cursor_is_imported(const Reader *reader, CXCursor cursor) {
  guint offset;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &offset);
  return reader->preprocessed && preprocessed_is_imported(reader->preprocessed, offset);
}

CXCursor imports_resolve(const Reader *reader, CXCursor declaration) {
  const char *name = intern_taken(clang_getCursorSpelling(declaration));
  for (guint i = 0; reader->preprocessed && i < reader->preprocessed->imports->len; i++) {
    const Import *import = reader->preprocessed->imports->pdata[i];
    const CXCursor *copy =
        import->name == name ? g_hash_table_lookup(reader->function_cursors, import->copy) : NULL;
    if (copy && clang_equalTypes(clang_getCanonicalType(clang_getCursorType(declaration)),
                                 clang_getCanonicalType(clang_getCursorType(*copy))))
      return *copy;
  }
  return declaration;
}

typedef struct {
  const Source *source;
  GHashTable *seen;
} Walk;

/* A copy with a loop would gain nothing, and would lack the new loops of the real function. */
static bool needs_real_call(const Node *node, const void *data) {
  const Walk *walk = data;
  const Function *callee = node->kind == NODE_CALL ? node->function : NULL;
  if (callee && callee->body)
    return g_hash_table_add(walk->seen, (void *)callee) &&
           node_find(callee->body, needs_real_call, walk);
  if (callee)
    return !callee->pure || call_may_be_rounded(node);
  bool computes = node->op == OP_MULTIPLY || node->op == OP_DIVIDE || node->op == OP_ADD ||
                  node->op == OP_SUBTRACT;
  const Dialect *dialect = &walk->source->dialect;
  bool may_fuse = (dialect->fusing != FUSES_NOWHERE || dialect->has_other_targets) &&
                  dialect->contraction != CONTRACTION_WELCOME;
  return node_repeats(node) || (may_fuse && computes && node->type->kind != TYPE_INTEGER &&
                                node->type->kind != TYPE_POINTER);
}

/* Whether a pointer comes to read its object as integers, or as a struct that has another name
   here. Between files that is safe, but within one, different types are taken to be apart. */
static bool reinterprets(const Node *node, const void *seen) {
  const Function *callee = node->kind == NODE_CALL ? node->function : NULL;
  if (callee)
    return callee->is_imported && callee->body && g_hash_table_add((void *)seen, (void *)callee) &&
           node_find(callee->body, reinterprets, seen);
  if (node->kind != NODE_CAST || node->type->kind != TYPE_POINTER)
    return false;
  const Node *operand = node->children[0];
  const Type *to = node->type->element, *from = operand->type->element;
  if (operand->kind == NODE_CALL || operand->kind == NODE_LITERAL ||
      (from && to->spelling && g_strcmp0(from->spelling, to->spelling) == 0))
    return false;
  while (to->kind == TYPE_ARRAY)
    to = to->element;
  return to->kind == TYPE_INTEGER
             ? to->bytes > 1
             : to->kind == TYPE_RECORD && to->spelling && strstr(to->spelling, "_lw");
}

static bool mark_constant(const Node *node, const void *data G_GNUC_UNUSED) {
  if (node->kind == NODE_VARIABLE)
    node->variable->is_known_in_part = node->variable->is_linked_constant;
  return false;
}

void imports_finish(Source *source) {
  Reader *reader = source->reader;
  if (!reader->preprocessed)
    return;
  g_autoptr(GPtrArray) unsafe = g_ptr_array_new();
  for_each (Import, import, reader->preprocessed->imports) {
    const CXCursor *copy = g_hash_table_lookup(reader->function_cursors, import->copy);
    CXCursor canonical = copy ? clang_getCanonicalCursor(*copy) : clang_getNullCursor();
    Function *function = g_hash_table_lookup(reader->declarations, &canonical);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool is_unsafe = function && node_find(function->body, reinterprets, seen);
    if (function)
      node_reaches(function->body, mark_constant, NULL);
    if (is_unsafe)
      g_ptr_array_add(unsafe, function);
    if (!function || !import->name)
      continue;
    function->guard = import->guard;
    g_hash_table_remove_all(seen);
    function->is_called_as_is = is_unsafe || !function->body ||
                                node_find(function->body, needs_real_call, &(Walk){source, seen});
    if (function->is_called_as_is)
      function->name = import->name;
  }
  for_each (Function, function, unsafe)
    function->body = NULL;
}
