/* Names the variables of a loop's functions. */
#include "codegen/patch.h"
#include "frontend/print.h"
#include "parallel/writer.h"
#include "support/intern.h"

static void note_mentions(LoopWriter *writer, const Stmt *stmt) {
  GPtrArray *locals = stmt_locals(writer->body, stmt);
  for_each (Local, local, locals)
    writer->first_mention[local->index] = MIN(writer->first_mention[local->index], stmt->index);
  if (stmt_defined(stmt))
    g_ptr_array_add(locals, stmt_defined(stmt));
  for_each (Local, local, locals)
    writer->last_mention[local->index] = stmt->index;
}

LoopWriter *loop_writer_new(Sharing *sharing, const char *name, bool may_thread) {
  Arena *arena = sharing->arena;
  Body *body = sharing->body;
  guint count = body->locals->len + 1;
  LoopWriter *writer = arena_make(arena, LoopWriter);
  *writer = (LoopWriter){.arena = arena,
                         .sharing = sharing,
                         .body = body,
                         .name = name,
                         .may_thread = may_thread,
                         .is_paced = may_thread && sharing_may_be_underrated(sharing),
                         .lines = writer_new(NULL, "", source_line_ending(body->source)),
                         .labels = "lw_end",
                         .names = arena_table(arena),
                         .taken = arena_table(arena),
                         .first_mention = arena_keep(arena, g_new(int, count), g_free),
                         .last_mention = arena_keep(arena, g_new0(int, count), g_free)};
  for (guint i = 0; i < count; i++)
    writer->first_mention[i] = G_MAXINT;
  for_each (Stmt, stmt, body->statements)
    note_mentions(writer, stmt);
  begin_contents(writer, PART_ENTRY);
  for_each (Local, local, body->locals)
    if (local->argument)
      local_name(writer, local);
  return writer;
}

static const char *new_name(LoopWriter *writer, const char *wanted) {
  if (g_ascii_strncasecmp(wanted, "lw", 2) == 0 || wanted[0] == '_')
    wanted = formatted(writer, "v%s", wanted);
  const char *name = intern(wanted);
  for (int number = 2;
       g_hash_table_contains(writer->taken, name) || source_has_global(writer->body->source, name);
       number++)
    name = intern(formatted(writer, "%s_%d", wanted, number));
  g_hash_table_add(writer->taken, (void *)name);
  return name;
}

const char *derived_name(LoopWriter *writer, const Local *local, const char *suffix) {
  void *key = (void *)intern(formatted(writer, "%d%s", local->index, suffix));
  if (!g_hash_table_contains(writer->names, key))
    g_hash_table_insert(
        writer->names, key,
        (void *)new_name(writer, formatted(writer, "%s%s", local->variable.name, suffix)));
  return g_hash_table_lookup(writer->names, key);
}

const char *local_name(LoopWriter *writer, const Local *local) {
  writer->is_used[local->index] = true;
  return derived_name(writer, local, "");
}

const char *field_name(LoopWriter *writer, Field *field) {
  const Local *local = node_local(field->value);
  if (!field->name)
    field->name =
        new_name(writer, formatted(writer, "the_%s", local ? local->variable.name : "term"));
  return field->name;
}

const char *declarator(LoopWriter *writer, const Type *type, const char *name) {
  return arena_keep(writer->arena, declarator_text(type, name), g_free);
}

void mark_origin(LoopWriter *writer, const Node *origin) {
  writer_set_origin(writer->arena, &writer->lines, writer->body->source, origin);
}

Writer begin_contents(LoopWriter *writer, Part part) {
  Writer outer = writer->lines;
  guint count = writer->body->locals->len + 1;
  writer->lines = writer_aside(writer->arena, &outer, 0);
  writer->part = part;
  writer->stmt = NULL;
  writer->is_used = arena_keep(writer->arena, g_new0(bool, count), g_free);
  writer->is_declared = arena_keep(writer->arena, g_new0(bool, count), g_free);
  writer->ranges = arena_table(writer->arena);
  return outer;
}

Writer end_contents(LoopWriter *writer, Writer outer) {
  Writer contents = writer->lines;
  writer->lines = outer;
  writer->stmt = NULL;
  return contents;
}
