/* Prints the statements of a Body that belong to the head, the work or the commit. */
#include "parallel/writer.h"

static bool is_printed(const LoopWriter *writer, const Stmt *stmt) {
  const Placement *placement = placement_of(writer->sharing, stmt);
  return writer->part == PART_HEAD ? placement->is_in_head
                                   : writer->part == PART_COMMIT || placement->is_in_work;
}

int allocation_number(const Body *body, const Stmt *stmt) {
  int number = 0;
  for_each (Stmt, other, body->statements) {
    if (other == stmt)
      break;
    number += other->kind == STMT_ALLOCATE;
  }
  return number;
}

/* Whether all that names the Local follows this, its first definition, in one list. */
static bool may_declare(const LoopWriter *writer, const Stmt *stmt, const Local *local) {
  const Stmt *last = stmt->list->pdata[stmt->list->len - 1];
  return writer->part != PART_COMMIT && role_of(writer->sharing, local)->use == USE_PRIVATE &&
         local->definitions->pdata[0] == stmt && !writer->is_used[local->index] &&
         writer->first_mention[local->index] > stmt->index &&
         writer->last_mention[local->index] < last->end;
}

static const char *defined_text(LoopWriter *writer, const Stmt *stmt, const Local *local) {
  if (!may_declare(writer, stmt, local))
    return local_name(writer, local);
  writer->is_declared[local->index] = true;
  return declarator(writer, local->variable.type, local_name(writer, local));
}

static bool is_update(const Stmt *stmt) {
  const Node *value = stmt->value;
  return value->kind == NODE_BINARY && !operator_compares(value->op) && value->op < OP_AND &&
         node_equal(value->children[0], stmt->target);
}

/* With `is_short`, an update names its target once. */
static const char *assignment_text(LoopWriter *writer, const Stmt *stmt, const char *target,
                                   bool is_short) {
  return is_short && is_update(stmt)
             ? formatted(writer, "%s %s= %s", target, operator_spelling(stmt->value->op),
                         rvalue_text(writer, stmt->value->children[1]))
             : formatted(writer, "%s = %s", target, rvalue_text(writer, stmt->value));
}

static void write_definition(LoopWriter *writer, const Stmt *stmt, const Local *local) {
  const Placement *placement = placement_of(writer->sharing, stmt);
  const char *target = defined_text(writer, stmt, local), *name = local_name(writer, local);
  if (placement->is_queued && writer->part == PART_WORK)
    put(writer, "%s = LW_DEQUEUE(%s);", target, name);
  else
    put(writer, "%s;", assignment_text(writer, stmt, target, true));
  if (placement->is_queued && placement->is_in_work && writer->part == PART_HEAD)
    put(writer, "LW_ENQUEUE(%s);", name);
  if (writer->part == PART_WORK && local_has_flag(writer->sharing, local))
    put(writer, "%s = 1;", derived_name(writer, local, "_is_set"));
}

void write_store(LoopWriter *writer, const Stmt *stmt, bool is_short) {
  const Touch *touch = touch_of(writer->sharing, stmt, stmt->target, true);
  bool is_marked = touch_is_marked(writer, touch);
  bool is_undone = writer->part == PART_COMMIT && writer->sharing->undoes;
  const char *target = lvalue_text(writer, stmt->target, true);
  if (is_marked || is_undone) {
    put_open(writer, "%s", "");
    put(writer, "__auto_type lw_target = &%s;", target);
    target = "*lw_target";
  }
  if (is_undone)
    put(writer, "LW_KEEP_OLD(*lw_target);");
  const char *size = stmt->size ? rvalue_text(writer, stmt->size) : "sizeof *lw_target";
  if (is_marked && stmt->size) {
    put(writer, "const unsigned long lw_bytes = %s;", size);
    size = "lw_bytes";
  }
  if (stmt->kind == STMT_ASSIGN)
    put(writer, "%s;", assignment_text(writer, stmt, target, is_short && !is_marked));
  else if (stmt->sorts_by)
    put(writer, "(void)&%s, qsort(&%s, (%s) / %ld, %ld, %s);",
        lvalue_text(writer, stmt->value, false), target, size, stmt->sorted_width,
        stmt->sorted_width, stmt->sorts_by->name);
  else if (stmt->kind == STMT_COPY)
    put(writer, "__builtin_memmove(&%s, &%s, %s);", target, lvalue_text(writer, stmt->value, false),
        size);
  else
    put(writer, "__builtin_memset(&%s, %s, %s);", target, rvalue_text(writer, stmt->value), size);
  if (is_marked)
    put(writer, "LW_MARK(lw_target, %s);", size);
  if (is_marked || is_undone)
    put_close(writer);
}

/* calloc fails where its product would wrap, which that of two small factors cannot. */
static void write_size_check(LoopWriter *writer, const Node *size) {
  for (int i = 0; i < size->child_count && size->op == OP_MULTIPLY; i++)
    put(writer, "LW_BAIL_UNLESS((unsigned long)(%s) <= LW_ROOM)",
        rvalue_text(writer, size->children[i]));
  put(writer, "LW_BAIL_UNLESS((unsigned long)(%s) <= LW_ROOM)", rvalue_text(writer, size));
}

static void write_allocation(LoopWriter *writer, const Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  int number = allocation_number(writer->body, stmt);
  const char *offset = formatted(writer, "lw_values->lw_offsets[%d]", number);
  if (writer->sharing->mode == MODE_SPECULATIVE) {
    write_size_check(writer, stmt->size);
    offset = formatted(writer, "%d * LW_SPACING", number);
  }
  if (stmt->piles_up) {
    put(writer, "LW_PILE_UP(lw_pile%d, %s)", number, rvalue_text(writer, stmt->size));
    offset = formatted(writer, "%s + lw_pile%d.lw_low", offset, number);
  }
  put(writer, "%s = lw_as_fresh(LW_BLOCK(%s));", defined_text(writer, stmt, local), offset);
}

static void write_record(LoopWriter *writer, const Stmt *stmt) {
  const Sharing *sharing = writer->sharing;
  const Event *event = placement_of(sharing, stmt)->event;
  if (stmt->kind == STMT_LOOP)
    write_claims(writer, stmt);
  write_foreseen(writer, stmt);
  if (event->statements->pdata[0] == stmt) {
    put(writer, "%s(struct %s_event%d, lw_event%d);",
        sharing->mode == MODE_SPECULATIVE ? "LW_TRY_TO_LOG" : "LW_LOG", writer->name, event->number,
        event->number);
    if (sharing->events->len > 1)
      put(writer, "lw_event%d->lw_tag = %d;", event->number, event->number);
  }
  for_each (Field, field, event->fields)
    if (field->at == stmt)
      put(writer, "lw_event%d->%s = %s;", event->number, field_name(writer, field),
          rvalue_text(writer, field->value));
}

static bool has_printed(const LoopWriter *writer, const GPtrArray *list) {
  for_each (Stmt, stmt, list)
    if (is_printed(writer, stmt))
      return true;
  return false;
}

static void write_if(LoopWriter *writer, const Stmt *stmt) {
  put_open(writer, "if (%s)", rvalue_text(writer, stmt->value));
  write_list(writer, stmt->body);
  if (has_printed(writer, stmt->other)) {
    writer_close(&writer->lines, "else {");
    writer->lines.indent++;
    write_list(writer, stmt->other);
  }
  put_close(writer);
}

/* A chunk that is not sound may compute any bound. */
bool loop_needs_fuel(const LoopWriter *writer, const Stmt *loop) {
  const LoopFacts *facts = evaluation_loop(writer->sharing->evaluation, loop);
  const Quantity *trips = facts ? facts->iteration->trips : NULL;
  return writer->sharing->mode == MODE_SPECULATIVE && writer->part != PART_COMMIT &&
         (!trips || (writer->sharing->may_end && trips->loops) ||
          quantity_has(trips, QUANTITY_LOAD) || quantity_has(trips, QUANTITY_UNKNOWN));
}

/* NULL unless the loop's step can stand in its header. */
static const char *step_text(LoopWriter *writer, const Stmt *loop) {
  const Stmt *step = loop->other->len == 1 ? loop->other->pdata[0] : NULL;
  const Local *local = step && step->kind == STMT_ASSIGN ? stmt_defined(step) : NULL;
  if (!local || !is_printed(writer, step) || placement_of(writer->sharing, step)->is_queued ||
      local_has_flag(writer->sharing, local) ||
      (writer->part == PART_WORK && placement_of(writer->sharing, step)->is_in_tail) ||
      !writer->is_used[local->index])
    return NULL;
  writer->stmt = step;
  return assignment_text(writer, step, local_name(writer, local), true);
}

static void write_loop(LoopWriter *writer, const Stmt *loop) {
  const Quantity *trips =
      writer->part == PART_WORK ? placement_of(writer->sharing, loop)->trips : NULL;
  if (trips && loop_needs_fuel(writer, loop))
    put(writer, "LW_BURN_FOR(%s);", quantity_text(writer, trips));
  if (writer->part == PART_WORK)
    write_claims(writer, loop);
  if (writer->part == PART_WORK && writer->sharing->lanes)
    writer->sharing->lanes->before_loop(writer, loop);
  const char *test = loop->value ? rvalue_text(writer, loop->value) : "";
  const char *step = step_text(writer, loop);
  put_open(writer, "for (; %s; %s)", test, step ? step : "");
  if (!trips && loop_needs_fuel(writer, loop))
    put(writer, "LW_BURN;");
  write_list(writer, loop->body);
  if (!step)
    write_list(writer, loop->other);
  put_close(writer);
}

static bool is_break(const Stmt *leave) {
  const Stmt *loop = leave->parent;
  while (loop->kind != STMT_LOOP)
    loop = loop->parent;
  return loop == leave->destination;
}

static bool needs_label(const LoopWriter *writer, const Stmt *stmt) {
  for (int i = stmt->index; i < stmt->end && stmt->is_left; i++) {
    const Stmt *leave = writer->body->statements->pdata[i];
    if (leave->destination == stmt && !is_break(leave) && is_printed(writer, leave))
      return true;
  }
  return false;
}

void write_statement(LoopWriter *writer, const Stmt *stmt) {
  writer->stmt = stmt;
  mark_origin(writer, stmt->origin);
  if (writer->part == PART_WORK && placement_of(writer->sharing, stmt)->is_in_tail) {
    write_record(writer, stmt);
    return;
  }
  switch (stmt->kind) {
  case STMT_ALLOCATE:
    write_allocation(writer, stmt);
    break;
  case STMT_OUTPUT:
    put(writer, "%s;", rvalue_text(writer, stmt->value));
    break;
  case STMT_IF:
    write_if(writer, stmt);
    break;
  case STMT_LOOP:
    write_loop(writer, stmt);
    break;
  case STMT_BLOCK:
    put_open(writer, "%s", "");
    write_list(writer, stmt->body);
    put_close(writer);
    break;
  case STMT_LEAVE:
    put(writer, "%s;",
        is_break(stmt) ? "break"
                       : formatted(writer, "goto %s%d", writer->labels, stmt->destination->index));
    break;
  case STMT_BAIL:
    put(writer, "return %s;", bail_outcome(writer));
    break;
  default:
    if (stmt_defined(stmt))
      write_definition(writer, stmt, stmt_defined(stmt));
    else
      write_store(writer, stmt, true);
  }
  if (needs_label(writer, stmt))
    put(writer, "%s%d:;", writer->labels, stmt->index);
}

void write_list(LoopWriter *writer, const GPtrArray *list) {
  for_each (Stmt, stmt, list)
    if (is_printed(writer, stmt))
      write_statement(writer, stmt);
}
