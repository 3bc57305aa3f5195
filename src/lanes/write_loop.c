/* Prints a loop over vectors, and what the entry must test and reserve for it. */
#include "codegen/tally.h"
#include "lanes/writer.h"

static LaneWriter *lane_writer_new(LoopWriter *loop, const Lanes *lanes) {
  Arena *arena = loop->arena;
  guint statements = lanes->body->statements->len;
  LaneWriter *writer = arena_make(arena, LaneWriter);
  *writer =
      (LaneWriter){.loop = loop,
                   .lanes = lanes,
                   .arena = arena,
                   .keeps_turns = lanes_mix_errors(lanes),
                   .muted_in = arena_keep(arena, g_new0(int, lanes->body->locals->len + 1), g_free),
                   .masks = arena_keep(arena, g_new0(const char *, statements), g_free),
                   .is_joined = arena_keep(arena, g_new0(bool, statements), g_free),
                   .angles = arena_table(arena)};
  return writer;
}

static void declare_owned(LaneWriter *writer) {
  for_each (Local, owner, writer->lanes->owned) {
    const char *copies = derived_name(writer->loop, owner, "_copies");
    if (owner_is_small(owner))
      emit(writer, "LW_VECTOR(int) %s[%ld];", copies, (owner->variable.type->bytes + 3) / 4);
    else
      emit(writer, "void *const %s = %s;", copies, own_room(writer, owner));
    if (!owner->in_memory)
      emit(writer, "void *const %s = %s;", derived_name(writer->loop, owner, "_start"), copies);
  }
}

static void declare_local(LaneWriter *writer, const Local *local) {
  const LaneLocal *own = lane_local(writer->lanes, local);
  const Type *type = local->variable.type;
  const char *name = lanes_name(writer, local);
  const char *scalar = own->is_counter ? local_name(writer->loop, local) : "0";
  if (own->shape.form != FORM_LINEAR) {
    emit(writer, "%s %s = %s;", vector_type(type), name,
         own->is_counter
             ? formatted(writer, "LW_RAMP(%s, %s, %ld)", vector_type(type), scalar, own->step)
             : "{0}");
    return;
  }
  /* The first lane may be inactive, and then beyond what an `int` can hold. */
  emit(writer, "%s = %s;",
       declarator(writer->loop,
                  type->kind == TYPE_POINTER ? type : integer_type(8, type->is_signed), name),
       scalar);
  if (!own->shape.has_step)
    emit(writer, "long %s = %ld;", lane_step_name(writer, local), own->step);
}

static void declare_locals(LaneWriter *writer) {
  for_each (Local, local, writer->lanes->body->locals) {
    const LaneLocal *own = lane_local(writer->lanes, local);
    if (own->is_ordered) /* so that no ordered statement declares it */
      local_name(writer->loop, local);
    else if (own->is_set && own->shape.form != FORM_UNIFORM && !own->is_total)
      declare_local(writer, local);
    if (own->is_result)
      emit(writer, "%s %s = {0}; unsigned %s = 0;", vector_type(local->variable.type),
           derived_name(writer->loop, local, "_last"), derived_name(writer->loop, local, "_lanes"));
  }
}

static void declare_totals(LaneWriter *writer) {
  for_each (Local, local, writer->lanes->body->locals) {
    if (!lane_local(writer->lanes, local)->is_total)
      continue;
    const char *type = vector_type(local->variable.type);
    emit(writer, "%s %s = LW_ALL(%s, %s);", type, lanes_name(writer, local), type,
         sum_identity(role_of(writer->lanes->sharing, local)));
  }
}

static void join_totals(LaneWriter *writer) {
  for_each (Local, local, writer->lanes->body->locals)
    if (lane_local(writer->lanes, local)->is_total)
      emit(writer, "LW_EVERY_LANE %s %s= %s[lw_lane];", local_name(writer->loop, local),
           operator_spelling(role_of(writer->lanes->sharing, local)->op),
           lanes_name(writer, local));
}

/* Opens the loop, and finds lw_count: how many iterations the vector has. */
static void write_header(LaneWriter *writer) {
  const Lanes *lanes = writer->lanes;
  const Node *test = lanes->loop->value;
  LoopWriter *loop = writer->loop;
  const char *left = "lw_left";
  emit_open(writer, "while (%s)", lanes->loop->parent ? rvalue_text(loop, test) : "1");
  if (lanes->loop->parent)
    left = formatted(writer, "LW_STEPS(%s, %s, %d, %ld)",
                     rvalue_text(loop, lanes->step > 0 ? lanes->moving : lanes->bound),
                     rvalue_text(loop, lanes->step > 0 ? lanes->bound : lanes->moving),
                     test->op == OP_LESS_EQUAL || test->op == OP_GREATER_EQUAL, ABS(lanes->step));
  emit(writer, "LW_TAKE_%s(%s);", lanes->is_ragged ? "SOME" : "ALL", left);
  writer->masks[lanes->loop->index] = lanes->is_ragged ? "lw_taken" : NULL;
  if (loop_needs_fuel(loop, lanes->loop) && lanes->loop->parent)
    emit(writer, "LW_BURN;");
  if (writer->keeps_turns)
    emit(writer, "int lw_failed[1] = {0};");
  if (lanes->sharing->has_head && !lanes->loop->parent)
    emit(writer, "char *const lw_entries = lw_queue;");
  if (lanes->has_own_logs)
    emit(writer, "LW_BEGIN_LOGS(%d);", lanes->log_room);
  for_each (Group, group, lanes->watched)
    emit(writer, "LW_BEGIN_WATCH(lw_watch%d);", group->number);
}

static void write_result(LaneWriter *writer, const Local *local) {
  LoopWriter *loop = writer->loop;
  const char *bits = derived_name(loop, local, "_lanes");
  emit(writer, "LW_LEAVE_LAST(%s, %s, %s);", local_name(loop, local),
       derived_name(loop, local, "_last"), bits);
  if (local_has_flag(loop->sharing, local))
    emit(writer, "%s |= %s != 0;", derived_name(loop, local, "_is_set"), bits);
}

static void write_footer(LaneWriter *writer) {
  const Lanes *lanes = writer->lanes;
  for_each (Local, local, lanes->body->locals)
    if (lane_local(lanes, local)->is_result)
      write_result(writer, local);
  if (lanes->has_own_logs)
    emit(writer, "LW_JOIN_LOGS(%d);", lanes->log_room);
  for_each (Group, group, lanes->watched)
    emit(writer, "if (lw_spans_meet(lw_watch%d, lw_width)) return lw_conflicted;", group->number);
  for_each (Local, local, lanes->body->locals)
    if (lane_local(lanes, local)->is_counter)
      emit(writer, "LW_ADVANCE(%s, %ld);", local_name(writer->loop, local),
           lane_local(lanes, local)->step);
  if (lanes->sharing->has_head && !lanes->loop->parent)
    emit(writer, "lw_queue = lw_entries + lw_count * lw_entry_bytes;");
  if (!lanes->loop->parent)
    emit(writer, "lw_left -= lw_count;");
  emit_close(writer);
}

static void write_vector(LaneWriter *writer) {
  LoopWriter *loop = writer->loop;
  const Stmt *stmt = writer->lanes->loop;
  Writer outer = loop->lines;
  writer->declarations = writer_aside(writer->arena, &outer, 0);
  writer->ordered = writer_aside(writer->arena, &outer, 1);
  loop->lines = writer_aside(writer->arena, &outer, 0);
  loop->stand_in = lane_stand_in;
  loop->lane_writer = writer;
  loop->labels = "lw_late_end";
  loop->watched = writer->lanes->watched;
  write_lanes_list(writer, stmt->body);
  write_lanes_list(writer, stmt->other);
  loop->stand_in = NULL;
  loop->labels = "lw_end";
  loop->watched = NULL;
  writer_insert(&outer, &writer->declarations);
  writer_insert(&outer, &loop->lines);
  loop->lines = outer;
  mark_origin(loop, stmt->origin);
  if (!writer->ran)
    return;
  emit_open(writer, "LW_EACH_LANE(%s)", writer->ran);
  writer_insert(&outer, &writer->ordered);
  emit_close(writer);
}

static void write_loop_of_vectors(LaneWriter *writer) {
  const Lanes *lanes = writer->lanes;
  bool is_wide = lanes->lane_bytes == 8;
  put_directive(writer->loop, "#if LW_LANES_BYTES >= %d", lanes->least_bytes);
  put_directive(writer->loop, "#define LW_FOR_LANES LW_FOR_%s_LANES", is_wide ? "WIDE" : "NARROW");
  mark_origin(writer->loop, lanes->loop->origin);
  emit_open(writer, "if (lw_values->lw_may_use_lanes)");
  emit(writer, "LW_LANES_OF(%s);", is_wide ? "long" : "int");
  if (lanes_have_calls(lanes))
    emit(writer, "_Bool lw_ready = LW_LANES_ARE_READY;");
  if (lanes->sharing->has_head && !lanes->loop->parent)
    emit(writer, "const long lw_entry_bytes = (lw_chunk->lw_queued - lw_queue) / lw_length;");
  declare_owned(writer);
  declare_memos(writer);
  declare_totals(writer);
  write_header(writer);
  declare_locals(writer);
  write_vector(writer);
  write_footer(writer);
  join_totals(writer);
  emit_close(writer);
  put_directive(writer->loop, "#undef LW_FOR_LANES");
  put_directive(writer->loop, "#endif");
}

void write_lanes(LoopWriter *loop_writer, const Stmt *loop) {
  const Stmt *stmt = loop_writer->stmt;
  for_each (Lanes, lanes, loop_writer->sharing->lanes->loops)
    if (lanes->loop == loop) {
      write_loop_of_vectors(lane_writer_new(loop_writer, lanes));
      mark_origin(loop_writer, loop->origin);
    }
  loop_writer->stmt = stmt;
}

static void add_test(LoopWriter *writer, GPtrArray *tests, const char *test) {
  if (!g_ptr_array_find_with_equal_func(tests, test, g_str_equal, NULL))
    g_ptr_array_add(tests, (void *)formatted(writer, "%s", test));
}

/* Unlike the size itself, its range does not wrap where calloc would fail. */
static const char *most_bytes(LaneWriter *writer, const Local *owner) {
  Quantity *size =
      g_hash_table_lookup(writer->lanes->sharing->evaluation->sizes, allocation_of(owner));
  return owner->in_memory ? own_bytes(writer, owner)
                          : formatted(writer, "%s.lw_most", range_text(writer->loop, size));
}

static void list_tests(LoopWriter *loop_writer, const Lanes *lanes, GPtrArray *tests) {
  LaneWriter *writer = lane_writer_new(loop_writer, lanes);
  for (guint i = 0; i < lanes->tested->len; i++) {
    LanePair pair = g_array_index(lanes->tested, LanePair, i);
    add_test(loop_writer, tests,
             formatted(writer, "LW_LANES_ARE_APART(%d, %d, %d, %d, %d)", pair.first->access,
                       access_term(lanes->sharing, pair.first->footprint, lanes->loop),
                       pair.second->access,
                       access_term(lanes->sharing, pair.second->footprint, lanes->loop),
                       pair.may_share));
  }
  for_each (Local, owner, lanes->owned)
    if (!owner_is_small(owner))
      add_test(loop_writer, tests,
               formatted(writer, "LW_ADD_ROOM(%d, %s)", lanes->first_room + (int)owner_index,
                         most_bytes(writer, owner)));
  if (lanes->has_own_logs)
    add_test(loop_writer, tests,
             formatted(writer, "lw_add_logs(&lw_task, %s, lw_values->lw_rooms + %d)",
                       log_bytes_text(loop_writer, lanes->loop), lanes->log_room));
  for_each (Memo, memo, lanes->memos)
    if (memo->slots > 1)
      add_test(loop_writer, tests,
               formatted(writer, "LW_ADD_ROOM(%d, %d)", memo->room, memo->slots * 9));
}

void write_lanes_entry(LoopWriter *loop_writer) {
  const InLanes *all = loop_writer->sharing->lanes;
  GPtrArray *tests = arena_list(loop_writer->arena);
  for_each (Lanes, lanes, all->loops)
    list_tests(loop_writer, lanes, tests);
  put_directive(loop_writer, "#if LW_LANES_BYTES >= %d", all->least_bytes);
  put(loop_writer, "lw_values->lw_may_use_lanes = 1%s", tests->len ? "" : ";");
  for_each (const char, test, tests)
    put(loop_writer, "    && %s%s", test, test_index + 1 == tests->len ? ";" : "");
  if (all->saving < SURE_SAVING &&
      loop_writer->body->source->dialect.contraction != CONTRACTION_WELCOME)
    put(loop_writer, "LW_RACE_LANES(lw_values->lw_may_use_lanes);");
  const Lanes *first = all->loops->pdata[0];
  if (!first->loop->parent)
    put(loop_writer, "lw_task.lw_grain = LW_GRAIN(lw_task.lw_count, %d);", first->lane_bytes);
  put_directive(loop_writer, "#endif");
  if (all->are_the_gain)
    put(loop_writer, "if (!lw_values->lw_may_use_lanes && !LW_HAS_TEAM(lw_task)) return %d;",
        ENDING_NO_THREADS);
}
