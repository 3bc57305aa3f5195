/* Guesses the functions that a call through a pointer may reach. */
#include "frontend/reader.h"

enum { MAX_TARGETS = 8 };

typedef struct {
  Node *node;
  CXType type;
} IndirectCall;

static CXType function_type(CXCursor cursor) {
  CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
  return type.kind == CXType_Pointer ? clang_getCanonicalType(clang_getPointeeType(type)) : type;
}

Node *targets_note_call(Reader *reader, Node *node, CXCursor callee) {
  IndirectCall *call = arena_make(reader->arena, IndirectCall);
  *call = (IndirectCall){node, function_type(callee)};
  node->targets = arena_list(reader->arena);
  g_ptr_array_add(reader->indirect_calls, call);
  return node;
}

/* The names of the functions that the user's text mentions other than to call or declare them. */
static GPtrArray *find_addressed(const Reader *reader) {
  GPtrArray *names = arena_list(reader->arena);
  GHashTable *seen = arena_table(reader->arena);
  for_each (SourceFile, file, reader->files)
    for (guint i = 0; i < file->tokens->len; i++) {
      const Token *token = file_token(file, i);
      if (token->kind != CXToken_Identifier || token_is(file, i + 1, "(") ||
          token_is(file, i - 1, ".") || token_is(file, i - 1, "->") ||
          offset_is_standard(reader, token->range.start) ||
          preprocessed_is_imported(reader->preprocessed, token->range.start))
        continue;
      char *name = (char *)token_text(file, i);
      if (g_hash_table_contains(reader->function_cursors, name) && g_hash_table_add(seen, name))
        g_ptr_array_add(names, name);
    }
  for_each (Import, import, reader->preprocessed->imports) {
    char *name = (char *)(import->name ? import->name : import->copy);
    if (import->address && g_hash_table_add(seen, name))
      g_ptr_array_add(names, name);
  }
  return names;
}

/* NULL if it has only its own name, which a variable at the loop may hide. */
static const char *address_of(const Reader *reader, const char *name) {
  for_each (Import, import, reader->preprocessed->imports)
    if (import->address && name == (import->name ? import->name : import->copy))
      return import->address;
  return NULL;
}

static void find_targets(Reader *reader, const IndirectCall *call, const GPtrArray *addressed) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for_each (char, name, addressed) {
    const CXCursor *declaration = g_hash_table_lookup(reader->function_cursors, name);
    if (clang_equalTypes(call->type, function_type(*declaration)) && address_of(reader, name))
      g_ptr_array_add(names, name);
  }
  for (guint i = 0; i < names->len && names->len <= MAX_TARGETS; i++) {
    const char *name = names->pdata[i];
    CallTarget *target = arena_make(reader->arena, CallTarget);
    *target = (CallTarget){
        function_of(reader, *(CXCursor *)g_hash_table_lookup(reader->function_cursors, name)),
        address_of(reader, name)};
    g_ptr_array_add(call->node->targets, target);
  }
}

void targets_find(Reader *reader) {
  if (!reader->preprocessed || !reader->indirect_calls->len)
    return;
  if (!reader->addressed)
    reader->addressed = find_addressed(reader);
  for_each (IndirectCall, call, reader->indirect_calls)
    find_targets(reader, call, reader->addressed);
  g_ptr_array_set_size(reader->indirect_calls, 0);
}
