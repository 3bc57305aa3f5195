/* Prints the functions that run a chunk, and the structs through which they talk. */
#include "parallel/writer.h"

bool local_is_kept(const Sharing *sharing, const Local *local) {
  Use use = role_of(sharing, local)->use;
  return local_has_first_value(local) && use != USE_PRIVATE && use != USE_PARTIAL &&
         (use != USE_STEADY || local->uses);
}

bool local_has_flag(const Sharing *sharing, const Local *local) {
  Use use = role_of(sharing, local)->use;
  return use == USE_LAST || use == USE_EXTREME;
}

bool local_needs_first(const Sharing *sharing, const Local *local) {
  return local_has_flag(sharing, local) && local->is_exposed;
}

/* Whether a chunk hands its value to the commit. */
static bool is_result(const Sharing *sharing, const Local *local) {
  Use use = role_of(sharing, local)->use;
  return local_is_kept(sharing, local) && use != USE_STEADY && use != USE_COUNTER &&
         use != USE_TAIL;
}

bool sharing_has_commit(const Sharing *sharing) {
  for_each (Local, local, sharing->body->locals)
    if (is_result(sharing, local))
      return true;
  return sharing->mode != MODE_DIRECT;
}

/* A type that can be named before any of the user's declarations. */
static const char *member_text(LoopWriter *writer, const Type *type, const char *name) {
  if (type->kind == TYPE_POINTER)
    return formatted(writer, "void *%s", name);
  return declarator(writer,
                    type->kind == TYPE_INTEGER && type->bytes <= 8
                        ? integer_type(type->bytes, type->is_signed)
                        : type,
                    name);
}

void write_values_struct(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  put_open(writer, "struct %s", writer->name);
  for_each (Local, local, writer->body->locals) {
    if (local_is_kept(sharing, local))
      put(writer, "%s;", member_text(writer, local->variable.type, local_name(writer, local)));
    if (local_needs_first(sharing, local))
      put(writer, "%s;",
          member_text(writer, local->variable.type, derived_name(writer, local, "_first")));
  }
  int offsets = allocation_number(writer->body, NULL) + (int)sharing->noted->len;
  if (offsets && sharing->mode != MODE_SPECULATIVE)
    put(writer, "unsigned long lw_offsets[%d];", offsets);
  if (sharing->lanes)
    put(writer, "_Bool lw_may_use_lanes;");
  if (sharing->lanes && sharing->lanes->rooms)
    put(writer, "unsigned long lw_rooms[%d];", sharing->lanes->rooms);
  put(writer, "long lw_pause%s;", sharing->may_trim ? ", lw_round" : "");
  if (writer->is_paced)
    put(writer, "struct lw_stint *lw_stint;");
  writer->lines.indent--;
  put(writer, "};");
}

static void write_result_struct(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  put_open(writer, "struct %s_result", writer->name);
  for_each (Local, local, writer->body->locals) {
    const Type *type = local->variable.type;
    if (is_result(sharing, local))
      put(writer, "%s;", member_text(writer, type, local_name(writer, local)));
    if (role_of(sharing, local)->use == USE_HEAD)
      put(writer, "%s;", member_text(writer, type, derived_name(writer, local, "_first")));
    if (local_has_flag(sharing, local))
      put(writer, "_Bool %s;", derived_name(writer, local, "_is_set"));
  }
  writer->lines.indent--;
  put(writer, "};");
}

static void write_event_structs(LoopWriter *writer) {
  const GPtrArray *events = writer->sharing->events;
  long alignment = 4;
  for_each (Event, event, events)
    for_each (Field, field, event->fields)
      alignment = MAX(alignment, MIN(field->value->type->bytes, 16));
  for_each (Event, event, events) {
    put_open(writer, "struct %s_event%d", writer->name, event->number);
    if (events->len > 1 || !event->fields->len)
      put(writer, "int lw_tag __attribute__((__aligned__(%ld)));", alignment);
    for (long bytes = 32; bytes; bytes /= 2)
      for_each (Field, field, event->fields)
        if (field->value->type->bytes == bytes)
          put(writer, "%s;", declarator(writer, field->value->type, field_name(writer, field)));
    writer->lines.indent--;
    put(writer, "};");
  }
}

const char *counter_text(LoopWriter *writer, const Local *counter, const char *iterations) {
  const Type *type = counter->variable.type;
  return formatted(writer, "(%s)((unsigned long)lw_values->%s + %s * (%s))",
                   type->kind == TYPE_POINTER ? "void *" : type->spelling,
                   local_name(writer, counter), iterations,
                   quantity_text(writer, role_of(writer->sharing, counter)->step));
}

const char *sum_identity(const Role *role) {
  return role->op == OP_MULTIPLY ? "1" : role->op == OP_BIT_AND ? "-1" : "0";
}

/* NULL if it has none in this part. */
static const char *first_value(LoopWriter *writer, const Local *local) {
  const Role *role = role_of(writer->sharing, local);
  const char *name = local_name(writer, local);
  switch (role->use) {
  case USE_STEADY:
  case USE_TAIL:
    return local_has_first_value(local) ? formatted(writer, "lw_values->%s", name) : NULL;
  case USE_COUNTER:
    return counter_text(writer, local, "lw_chunk->lw_first");
  case USE_SUM:
    return sum_identity(role);
  case USE_HEAD:
    return writer->part == PART_HEAD
               ? formatted(writer, "lw_before ? lw_before->%s : lw_values->%s", name, name)
               : formatted(writer, "lw_result->%s", derived_name(writer, local, "_first"));
  default:
    return local_needs_first(writer->sharing, local)
               ? formatted(writer, "lw_values->%s", derived_name(writer, local, "_first"))
           : is_result(writer->sharing, local) ? "0"
                                               : NULL;
  }
}

void write_declaration(LoopWriter *writer, const Local *local) {
  writer->is_declared[local->index] = true;
  Use use = role_of(writer->sharing, local)->use;
  const Type *type = local->variable.type;
  /* A part of a sum may overflow where the whole does not. */
  if (use == USE_SUM || use == USE_PARTIAL)
    type = type->bytes <= 8 ? integer_type(type->bytes, false) : type;
  const char *value = local->table ? rvalue_text(writer, local->table) : first_value(writer, local);
  put(writer, "%s%s%s%s;", local->table ? "static const " : "",
      declarator(writer, type, local_name(writer, local)), value ? " = " : "", value ? value : "");
  if (writer->part == PART_WORK && local_has_flag(writer->sharing, local))
    put(writer, "_Bool %s = 0;", derived_name(writer, local, "_is_set"));
}

static void declare_locals(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  for_each (Local, local, writer->body->locals)
    if (writer->is_used[local->index] && role_of(sharing, local)->use == USE_COUNTER)
      first_value(writer, local);
  for (int is_steady = 1; is_steady >= 0; is_steady--)
    for_each (Local, local, writer->body->locals)
      if (writer->is_used[local->index] && !writer->is_declared[local->index] &&
          (role_of(sharing, local)->use == USE_STEADY) == is_steady)
        write_declaration(writer, local);
}

static void write_notes_back(LoopWriter *writer) {
  for_each (Group, group, writer->sharing->noted)
    if (writer->sharing->mode == MODE_SPECULATIVE &&
        group->is_late == (writer->part == PART_COMMIT))
      put(writer, "LW_HAND_IN(%d);", group->number);
}

static void write_iterations(LoopWriter *writer) {
  const Stmt *loop = writer->body->loop;
  mark_origin(writer, loop->origin);
  put_open(writer, "for (; lw_left > 0; lw_left--)");
  for_each (Stmt, stmt, writer->body->statements)
    if (stmt->piles_up && writer->part == PART_WORK)
      put(writer, "struct lw_span lw_pile%d = {0, 0};", allocation_number(writer->body, stmt));
  write_list(writer, loop->body);
  write_list(writer, loop->other);
  put_close(writer);
  writer->stmt = NULL;
  mark_origin(writer, loop->origin);
}

static void write_head(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  for_each (Local, local, writer->body->locals)
    if (role_of(sharing, local)->use == USE_HEAD)
      put(writer, "lw_result->%s = %s;", derived_name(writer, local, "_first"),
          local_name(writer, local));
  write_iterations(writer);
  for_each (Local, local, writer->body->locals)
    if (role_of(sharing, local)->use == USE_HEAD)
      put(writer, "lw_result->%s = %s;", local_name(writer, local), local_name(writer, local));
  write_notes_back(writer);
  if (sharing->lanes)
    put(writer, "lw_chunk->lw_queued = lw_queue;");
}

static void write_work(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  bool speculates = sharing->mode == MODE_SPECULATIVE;
  for (guint i = 0; i < sharing->noted->len && !speculates; i++)
    put(writer, "lw_shifts[%u] = LW_SCRATCH(lw_values->lw_offsets[%u]);", i,
        allocation_number(writer->body, NULL) + i);
  write_claims(writer, writer->body->loop);
  if (sharing->lanes)
    sharing->lanes->before_loop(writer, writer->body->loop);
  write_iterations(writer);
  for_each (Local, local, writer->body->locals) {
    if (is_result(sharing, local) && role_of(sharing, local)->use != USE_HEAD)
      put(writer, "lw_result->%s = %s;", local_name(writer, local), local_name(writer, local));
    if (local_has_flag(sharing, local))
      put(writer, "lw_result->%s = %s;", derived_name(writer, local, "_is_set"),
          derived_name(writer, local, "_is_set"));
  }
  if (sharing->events->len)
    put(writer, "lw_chunk->lw_logged = lw_log;");
  if (speculates) {
    write_notes_back(writer);
    put(writer, "if (lw_unmarked) return lw_conflicted;");
  }
}

static void write_events(LoopWriter *writer) {
  const GPtrArray *events = writer->sharing->events;
  put_open(writer, "for (const char *const lw_end = lw_chunk->lw_logged; lw_log < lw_end;)");
  if (events->len > 1)
    put_open(writer, "switch (*(const int *)lw_log)");
  for_each (Event, event, events) {
    if (events->len > 1)
      put_open(writer, "case %d:", event->number);
    put(writer, "LW_LOG(const struct %s_event%d, lw_event);", writer->name, event->number);
    for_each (Stmt, stmt, event->statements)
      write_statement(writer, stmt);
    if (events->len > 1)
      writer_close(&writer->lines, "break;");
  }
  if (events->len > 1)
    put_close(writer);
  put_close(writer);
  writer->stmt = NULL;
  mark_origin(writer, writer->body->origin);
}

static void write_joined_extreme(LoopWriter *writer, const Local *best) {
  const Node *test = role_of(writer->sharing, best)->test->value;
  const char *name = derived_name(writer, best, ""), *flag = derived_name(writer, best, "_is_set");
  const char *sides[] = {formatted(writer, "lw_values->%s", name),
                         formatted(writer, "lw_result->%s", name)};
  bool is_negated = test->op == OP_NOT;
  test = is_negated ? test->children[0] : test;
  bool is_second = node_local(test->children[0]) != best;
  if (test->kind == NODE_CALL) {
    put(writer, "if (lw_result->%s) %s = %s(%s, %s);", flag, sides[0], test->function->name,
        sides[is_second], sides[!is_second]);
    return;
  }
  put_open(writer, "if (lw_result->%s && %s(%s %s %s))", flag, is_negated ? "!" : "",
           sides[is_second], operator_spelling(test->op), sides[!is_second]);
  for_each (Local, local, writer->body->locals)
    if (local == best ||
        (is_result(writer->sharing, local) && role_of(writer->sharing, local)->leader == best))
      put(writer, "lw_values->%s = lw_result->%s;", derived_name(writer, local, ""),
          derived_name(writer, local, ""));
  put_close(writer);
}

static void write_joined(LoopWriter *writer, const Local *local) {
  const Role *role = role_of(writer->sharing, local);
  const char *name = derived_name(writer, local, "");
  if (role->use == USE_SUM)
    put(writer, "lw_values->%s %s= lw_result->%s + 0UL;", name, operator_spelling(role->op), name);
  else if (role->use == USE_LAST)
    put(writer, "if (lw_result->%s) lw_values->%s = lw_result->%s;",
        derived_name(writer, local, "_is_set"), name, name);
  else if (role->use == USE_HEAD)
    put(writer, "lw_values->%s = lw_result->%s;", name, name);
  else if (role->use == USE_EXTREME)
    write_joined_extreme(writer, local);
  else if (role->use == USE_TAIL && writer->is_used[local->index])
    put(writer, "lw_values->%s = %s;", name, name);
}

/* Only the tail can fail, and so it goes first. */
static void write_commit(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  if (sharing->events->len)
    write_events(writer);
  for_each (Local, local, writer->body->locals)
    if (local_is_kept(sharing, local))
      write_joined(writer, local);
  if (sharing->mode != MODE_SPECULATIVE)
    return;
  write_notes_back(writer);
  for_each (Group, group, sharing->noted)
    if (group_is_copied(group))
      put(writer, "lw_commit_window(lw_chunk->lw_windows + %d, %s_groups[%d]);", group->number,
          writer->name, group->number);
}

static void write_part(LoopWriter *writer, Part part, const char *title,
                       void (*write)(LoopWriter *)) {
  const Sharing *sharing = writer->sharing;
  mark_origin(writer, writer->body->origin);
  put_open(writer, "LW_OUTLINE int %s_%s(void *lw_shared, struct lw_chunk *lw_chunk)", writer->name,
           title);
  put(writer, "LW_BEGIN_PART(struct %s, struct %s_result);", writer->name, writer->name);
  if (sharing->mode == MODE_SPECULATIVE)
    put(writer, "LW_SPECULATE(%u);", MAX(sharing->noted->len, 1));
  else if (sharing->noted->len && part == PART_WORK)
    put(writer, "unsigned long lw_shifts[%u];", sharing->noted->len);
  if (sharing->has_head && part != PART_COMMIT)
    put(writer, "LW_BEGIN_QUEUE;");
  Writer outer = begin_contents(writer, part);
  write(writer);
  Writer contents = end_contents(writer, outer);
  declare_locals(writer);
  writer_insert(&writer->lines, &contents);
  put(writer, "return lw_went_well;");
  put_close(writer);
}

void write_parts(LoopWriter *writer) {
  write_redeclarations(writer);
  write_result_struct(writer);
  write_event_structs(writer);
  write_tables(writer);
  if (writer->sharing->has_head)
    write_part(writer, PART_HEAD, "head", write_head);
  write_part(writer, PART_WORK, "work", write_work);
  if (sharing_has_commit(writer->sharing))
    write_part(writer, PART_COMMIT, "commit", write_commit);
}
