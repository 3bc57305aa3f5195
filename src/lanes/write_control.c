/* Prints statements for all active lanes. Where lanes part ways, each way has a mask, and is
   skipped once that is empty. */
#include "lanes/writer.h"

static bool is_fork(const Lanes *lanes, const Stmt *stmt) {
  return stmt->kind == STMT_IF && lane_stmt(lanes, stmt)->diverges;
}

/* The innermost statement, from `around` outwards, whose mask holds at this index; or NULL. */
static const Stmt *masker_at(const Lanes *lanes, const Stmt *around, int index) {
  for (; around != lanes->loop; around = around->parent) {
    int first_wait = lane_stmt(lanes, around)->first_wait;
    if (is_fork(lanes, around) || (first_wait && first_wait <= index))
      return around;
  }
  return NULL;
}

static void take_mask(LaneWriter *writer, const Stmt *around, int index) {
  const Stmt *masker = masker_at(writer->lanes, around, index);
  writer->mask = writer->masks[(masker ? masker : writer->lanes->loop)->index];
}

static const char *label_of(LaneWriter *writer, const Stmt *stmt, const GPtrArray *arm) {
  return formatted(writer, "lw_%s%d", stmt->kind == STMT_IF && arm == stmt->body ? "else" : "join",
                   stmt->index);
}

/* To the end of a loop or block, or of the arm that holds `from`. */
static const char *jump_text(LaneWriter *writer, const Stmt *from, const Stmt *outer) {
  while (from->parent != outer)
    from = from->parent;
  writer->is_joined[outer->index] = true;
  return formatted(writer, "goto %s;", label_of(writer, outer, from->list));
}

static void write_label(LaneWriter *writer, const Stmt *stmt, const GPtrArray *arm) {
  if (writer->is_joined[stmt->index])
    emit(writer, "%s:;", label_of(writer, stmt, arm));
  writer->is_joined[stmt->index] = false;
}

static void write_leave(LaneWriter *writer, const Stmt *leave) {
  const Lanes *lanes = writer->lanes;
  if (!lane_stmt(lanes, leave)->diverges) {
    emit(writer, "%s", jump_text(writer, leave, leave->destination));
    return;
  }
  const Stmt *masker = masker_at(lanes, leave->parent, leave->index);
  for (const Stmt *around = masker->parent; around != leave->destination->parent;
       around = around->parent)
    if (writer->masks[around->index])
      emit(writer, "%s &= ~%s;", writer->masks[around->index], writer->mask);
  if (leave->parent != masker || masker->kind == STMT_LOOP ||
      leave != leave->list->pdata[leave->list->len - 1])
    emit(writer, "%s", jump_text(writer, leave, masker));
}

static bool list_needs_a_lane(const Lanes *lanes, const GPtrArray *list) {
  enum { CHEAP = 6 };
  double cost = 0;
  for_each (Stmt, stmt, list) {
    if (!placement_of(lanes->sharing, stmt)->is_in_work ||
        (stmt->kind == STMT_LEAVE && stmt_index + 1 == list->len))
      continue;
    if (stmt->kind != STMT_ASSIGN || !stmt_defined(stmt) || lane_stmt(lanes, stmt)->is_ordered ||
        lane_local(lanes, stmt_defined(stmt))->is_result || node_needs_a_lane(lanes, stmt->value))
      return true;
    cost += stmt_cost(stmt) + 1;
  }
  return cost > CHEAP;
}

static void write_arm(LaneWriter *writer, const Stmt *fork, const GPtrArray *arm,
                      const char *mask) {
  if (!arm->len)
    return;
  writer->masks[fork->index] = mask;
  emit_open(writer, "%s",
            list_needs_a_lane(writer->lanes, arm) ? formatted(writer, "if (LW_BITS(%s))", mask)
                                                  : "");
  write_lanes_list(writer, arm);
  emit_close(writer);
  write_label(writer, fork, arm);
}

static void write_if(LaneWriter *writer, const Stmt *stmt) {
  if (!is_fork(writer->lanes, stmt)) {
    emit_open(writer, "if (%s)", first_text(writer, stmt->value));
    write_lanes_list(writer, stmt->body);
    if (stmt->other->len) {
      writer_close(&writer->loop->lines, "else {");
      writer->loop->lines.indent++;
      write_lanes_list(writer, stmt->other);
    }
    emit_close(writer);
    return;
  }
  const char *test = masked_condition(writer, stmt->value);
  const char *yes = temporary_name(writer, "on"),
             *no = stmt->other->len ? temporary_name(writer, "on") : NULL;
  emit(writer, "lw_mask %s = %s;", yes, test);
  if (no)
    emit(writer, "lw_mask %s = %s & ~%s;", no, active_mask(writer), yes);
  write_arm(writer, stmt, stmt->body, yes);
  write_arm(writer, stmt, stmt->other, no);
}

static void open_scope(LaneWriter *writer, const Stmt *stmt) {
  if (!lane_stmt(writer->lanes, stmt)->first_wait)
    return;
  writer->masks[stmt->index] = temporary_name(writer, "on");
  emit(writer, "lw_mask %s = %s;", writer->masks[stmt->index], active_mask(writer));
}

/* A claim that is the same for all lanes is made once. */
static void write_lanes_claims(LaneWriter *writer, const Stmt *loop) {
  for_each (Touch, touch, writer->lanes->sharing->touches) {
    if (touch->claim != loop)
      continue;
    Aside aside;
    begin_scalar(writer, &aside, VIEW_LANE);
    writer->has_varied = g_ptr_array_find(writer->lanes->watched, touch->group, NULL);
    writer->loop->bounds = own_bounds(writer, touch->footprint->reference.cell);
    write_claim(writer->loop, loop, touch_index);
    writer->loop->bounds = NULL;
    const char *line = end_scalar(writer, &aside);
    if (writer->has_varied) {
      write_for_each_lane(writer, line);
    } else if (*line) {
      writer_open(&writer->loop->lines, "");
      g_string_append(writer->loop->lines.text, line);
      emit_close(writer);
    }
  }
}

static void write_loop(LaneWriter *writer, const Stmt *loop) {
  write_lanes_claims(writer, loop);
  forget_memos(writer, loop);
  open_scope(writer, loop);
  take_mask(writer, loop, loop->index);
  writer->epoch = ++writer->epochs;
  bool diverges = lane_stmt(writer->lanes, loop)->diverges;
  emit_open(writer, "while (%s)", loop->value && !diverges ? first_text(writer, loop->value) : "1");
  if (diverges) {
    const char *test = mask_text(writer, loop->value);
    emit(writer, "%s &= %s;", writer->mask, test);
    emit(writer, "if (!LW_BITS(%s)) break;", writer->mask);
  }
  if (loop_needs_fuel(writer->loop, loop))
    emit(writer, "LW_BURN;");
  write_lanes_list(writer, loop->body);
  write_lanes_list(writer, loop->other);
  emit_close(writer);
}

static const char *dequeued_text(LaneWriter *writer, const Type *type) {
  return formatted(writer, "LW_DEQUEUE_ALL(%s, %s, %s)", vector_type(type),
                   type->kind == TYPE_POINTER ? "unsigned long" : type->spelling,
                   active_mask(writer));
}

static void write_definition(LaneWriter *writer, const Stmt *stmt, const Local *local) {
  Shape shape = lane_local(writer->lanes, local)->shape;
  if (shape.form == FORM_UNIFORM) {
    emit(writer, "%s = %s;", local_name(writer->loop, local), first_text(writer, stmt->value));
    return;
  }
  const char *name = lanes_name(writer, local);
  if (shape.form == FORM_LINEAR) {
    const char *step =
        shape.has_step ? NULL
                       : named_value(writer, "long", "step", lane_step_text(writer, stmt->value));
    emit(writer, "%s = %s;", name, first_text(writer, stmt->value));
    if (step)
      emit(writer, "%s = %s;", lane_step_name(writer, local), step);
    return;
  }
  bool is_queued = placement_of(writer->lanes->sharing, stmt)->is_queued,
       blends = lane_stmt(writer->lanes, stmt)->blends ||
                (writer->mask && lane_local(writer->lanes, local)->is_total);
  const char *value =
      is_queued ? dequeued_text(writer, local->variable.type) : lanes_text(writer, stmt->value);
  emit(writer, "%s = %s;", name,
       blends ? formatted(writer, "LW_BLEND(%s, %s, %s)", writer->mask, value, name) : value);
  writer->muted_in[local->index] =
      !blends && !is_queued && node_is_muted(writer, stmt->value) ? writer->epoch : 0;
}

/* Its cells are only named: the lanes' copies lie elsewhere. */
static void write_allocation(LaneWriter *writer, const Stmt *stmt) {
  const Local *local = stmt_defined(stmt);
  bool is_owned = g_ptr_array_find(writer->lanes->owned, local, NULL);
  const char *start = is_owned ? derived_name(writer->loop, local, "_start") : "lw_chunk";
  if (lane_local(writer->lanes, local)->shape.form == FORM_UNIFORM)
    emit(writer, "%s = (void *)%s;", local_name(writer->loop, local), start);
  else
    emit(writer, "%s = LW_BLEND(%s, LW_ALL(lw_u64, %s), %s);", lanes_name(writer, local),
         active_mask(writer), start, lanes_name(writer, local));
}

static void note_result(LaneWriter *writer, const Stmt *stmt) {
  const char *last = derived_name(writer->loop, stmt_defined(stmt), "_last"),
             *value = lanes_text(writer, stmt->target);
  emit(writer, "%s = %s, %s |= %s;", last,
       writer->mask ? formatted(writer, "LW_BLEND(%s, %s, %s)", writer->mask, value, last) : value,
       derived_name(writer->loop, stmt_defined(stmt), "_lanes"), active_bits(writer));
}

static void write_in_lanes(LaneWriter *writer, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_IF:
    write_if(writer, stmt);
    break;
  case STMT_LOOP:
    write_loop(writer, stmt);
    write_label(writer, stmt, NULL);
    break;
  case STMT_BLOCK:
    open_scope(writer, stmt);
    write_lanes_list(writer, stmt->body);
    write_label(writer, stmt, NULL);
    break;
  case STMT_LEAVE:
    write_leave(writer, stmt);
    break;
  case STMT_BAIL:
    emit(writer, "return lw_bailed;");
    break;
  case STMT_ALLOCATE:
    write_allocation(writer, stmt);
    break;
  default:
    if (stmt_defined(stmt))
      write_definition(writer, stmt, stmt_defined(stmt));
    else
      write_lanes_store(writer, stmt);
  }
  if (stmt_defined(stmt) && lane_local(writer->lanes, stmt_defined(stmt))->is_result)
    note_result(writer, stmt);
}

/* What follows in the ordered statements is for the lanes that get here. */
static void open_order(LaneWriter *writer) {
  const char *ran = temporary_name(writer, "ran");
  writer_line(&writer->declarations, "unsigned %s = 0;", ran);
  emit(writer, "%s = %s;", ran, active_bits(writer));
  writer_open(&writer->ordered, formatted(writer, "if (%s >> lw_lane & 1)", ran));
  writer->ran = writer->ran ? formatted(writer, "%s | %s", writer->ran, ran) : ran;
}

static void write_ordered(LaneWriter *writer, const Stmt *stmt) {
  Aside aside;
  writer->late = stmt;
  writer->terms = stmt_terms(writer->lanes, stmt);
  begin_scalar(writer, &aside, VIEW_LATE);
  writer->loop->lines.indent = writer->ordered.indent;
  write_statement(writer->loop, stmt);
  g_string_append(writer->ordered.text, end_scalar(writer, &aside));
}

/* A later statement of an event adds to the lane's last record. */
static void write_logged(LaneWriter *writer, const Stmt *stmt) {
  const Event *event = placement_of(writer->lanes->sharing, stmt)->event;
  bool is_first = event->statements->pdata[0] == stmt, has_fields = false;
  for_each (Field, field, event->fields)
    has_fields |= field->at == stmt;
  if (!is_first && !has_fields)
    return;
  Aside aside;
  begin_scalar(writer, &aside, VIEW_LANE);
  emit(writer, "char *lw_log = lw_logs[lw_lane];");
  if (!is_first)
    emit(writer, "LW_LAST_LOGGED(struct %s_event%d, lw_event%d);", writer->loop->name,
         event->number, event->number);
  write_statement(writer->loop, stmt);
  if (is_first)
    emit(writer, "lw_logs[lw_lane] = lw_log;");
  write_for_each_lane(writer, end_scalar(writer, &aside));
}

void write_lanes_list(LaneWriter *writer, const GPtrArray *list) {
  const Lanes *lanes = writer->lanes;
  int indent = writer->ordered.indent;
  bool is_open = false;
  writer->epoch = ++writer->epochs;
  for_each (Stmt, stmt, list) {
    if (!placement_of(lanes->sharing, stmt)->is_in_work)
      continue;
    writer->loop->stmt = stmt;
    take_mask(writer, stmt->parent, stmt->index);
    mark_origin(writer->loop, stmt->origin);
    if (stmt_is_logged(lanes, stmt)) {
      write_logged(writer, stmt);
      continue;
    }
    if (lane_stmt(lanes, stmt)->is_ordered) {
      if (!is_open)
        open_order(writer);
      is_open = true;
      write_ordered(writer, stmt);
      continue;
    }
    write_in_lanes(writer, stmt);
    if (stmt->end > stmt->index + 1)
      writer->epoch = ++writer->epochs;
    is_open &= !stmt_is_escaped(lanes, stmt, false);
    const Stmt *masker = masker_at(lanes, stmt->parent, stmt->end - 1);
    if (stmt_is_escaped(lanes, stmt, true) &&
        (stmt->parent->kind == STMT_LOOP || stmt_index + 1 < list->len))
      emit(writer, "if (!LW_BITS(%s)) %s", writer->masks[masker->index],
           jump_text(writer, stmt, masker));
  }
  while (writer->ordered.indent > indent)
    writer_close(&writer->ordered, "");
}
