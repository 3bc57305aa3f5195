/* Prints the structs that stand for the user's, and the test that all are laid out as they were
   when the loop was planned: a pragma or a flag may pack them in another build. */
#include "codegen/tally.h"
#include "model/wording.h"
#include "parallel/writer.h"

/* Each comes after those that it holds. They reach the user's memory by a type of their own. */
static void write_redeclaration(LoopWriter *writer, const Type *type, GHashTable *written) {
  for_each (Redeclaration, copy, writer->body->redeclarations) {
    if (&copy->type != type_without_arrays(type) || !g_hash_table_add(written, copy))
      continue;
    for (guint i = 0; i < copy->members->len; i++)
      write_redeclaration(writer, g_array_index(copy->members, Member, i).type, written);
    put_open(writer, "%s __attribute__((__may_alias__)) %s",
             copy->type.is_union ? "union" : "struct", copy->tag);
    for (guint i = 0; i < copy->members->len; i++) {
      const Member *member = &g_array_index(copy->members, Member, i);
      put(writer, "%s;", declarator(writer, member->type, member->name));
    }
    writer->lines.indent--;
    put(writer, "};");
  }
}

void write_redeclarations(LoopWriter *writer) {
  GHashTable *written = arena_table(writer->arena);
  for_each (Redeclaration, copy, writer->body->redeclarations)
    write_redeclaration(writer, &copy->type, written);
}

/* NULL if nothing names it. */
static const char *type_text(LoopWriter *writer, const Node *node) {
  if (node->type->spelling)
    return node->type->spelling;
  if (node->kind == NODE_VARIABLE)
    return formatted(writer, "__typeof__(%s)", node->variable->name);
  const char *outer = node_is_memory(node) ? type_text(writer, node->children[0]) : NULL;
  return !outer ? NULL
         : node->kind == NODE_MEMBER
             ? formatted(writer, "__typeof__(((%s *)0)->%s)", outer, node->text)
             : formatted(writer, "__typeof__(**(__typeof__(%s) *)0)", outer);
}

static void add_facts(LoopWriter *writer, const Node *node, GPtrArray *facts) {
  if (!node)
    return;
  for (int i = 0; i < node->child_count; i++)
    add_facts(writer, node->children[i], facts);
  const Type *record = node->type->kind == TYPE_POINTER ? node->type->element : node->type;
  const char *name = record == node->type ? type_text(writer, node) : record->spelling;
  bool is_measured = record == node->type || node->kind == NODE_BINARY;
  if (record->kind == TYPE_RECORD && record->bytes > 0 && name && is_measured)
    add_distinct(facts, formatted(writer, "sizeof(%s) == %ld", name, record->bytes));
  name = node->kind == NODE_MEMBER ? type_text(writer, node->children[0]) : NULL;
  if (name && node->value)
    add_distinct(facts, formatted(writer, "__builtin_offsetof(%s, %s) == %ld", name, node->text,
                                  (long)node->value));
}

void write_layout_test(LoopWriter *writer) {
  GPtrArray *facts = arena_list(writer->arena);
  const GPtrArray *lists[] = {writer->body->prologue, writer->body->statements};
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
    for_each (Stmt, stmt, lists[i]) {
      add_facts(writer, stmt->target, facts);
      add_facts(writer, stmt->value, facts);
    }
  g_ptr_array_add(facts, NULL);
  g_autofree char *all = g_strjoinv(" && ", (char **)facts->pdata);
  if (*all)
    put(writer, "if (!(%s)) return %d;", all, ENDING_BUILD);
}
