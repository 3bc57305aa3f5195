/* Prints the estimate of a loop's work, and the function that tests and runs it. */
#include "codegen/tally.h"
#include "parallel/writer.h"
#include "tactics/target.h"

/* Where it cannot be known, the guess is high, and a race with the loop as written corrects it. */
enum { GUESSED_TRIPS = 100, SMALL_FRAME = 1 << 14 };

static const char *work_text(LoopWriter *writer, const Stmt *loop, bool is_thrifty) {
  const Sharing *sharing = writer->sharing;
  const char *inner = "";
  double cost = 1;
  for (int i = loop->index + 1; i < loop->end;) {
    const Stmt *stmt = writer->body->statements->pdata[i];
    if (stmt->kind == STMT_LOOP)
      inner = formatted(writer, "%s + %s", inner, work_text(writer, stmt, is_thrifty));
    else
      cost += stmt_cost(stmt) * placement_of(sharing, stmt)->weight /
              MAX(placement_of(sharing, loop)->weight, 1e-9);
    i = stmt->kind == STMT_LOOP ? stmt->end : i + 1;
  }
  const char *count =
      loop_is_estimated(sharing, loop, is_thrifty)
          ? quantity_text(writer, evaluation_loop(sharing->evaluation, loop)->iteration->trips)
          : formatted(writer, "%ld",
                      loop->origin->usual_trips ? loop->origin->usual_trips : GUESSED_TRIPS);
  return formatted(writer, "lw_repeated(%s, %ld%s)", count, (long)cost, inner);
}

/* `stint` is C for the job's struct lw_stint *, or 0 once that job is settled. */
static const char *job_work_text(LoopWriter *writer, const char *stint, bool is_thrifty) {
  const char *work = work_text(writer, writer->body->loop, is_thrifty);
  return !writer->is_paced
             ? work
             : formatted(writer, "lw_paced(&%s_pace, %s, %s, %s, %ld)", writer->name, stint,
                         quantity_text(writer, writer->sharing->facts->iteration->trips), work,
                         target_here()->team_price);
}

static void mark_sources(LoopWriter *writer) {
  const GPtrArray *prologue = writer->body->prologue;
  for (guint i = prologue->len; i--;) {
    const Stmt *load = prologue->pdata[i];
    if (writer->is_used[node_local(load->target)->index])
      rvalue_text(writer, load->value);
  }
}

/* Declares the Locals that are used so far, and those that they come from. */
static void write_inputs(LoopWriter *writer) {
  Body *body = writer->body;
  mark_sources(writer);
  for_each (Local, local, body->locals)
    if (local->argument && writer->is_used[local->index] && !writer->is_declared[local->index]) {
      const char *name = local_name(writer, local);
      put(writer, "%s = lw_values->%s;", declarator(writer, local->variable.type, name), name);
      writer->is_declared[local->index] = true;
    }
  for_each (Local, local, body->locals)
    if (local->in_memory && writer->is_used[local->index] && !writer->is_declared[local->index])
      write_declaration(writer, local);
  for_each (Stmt, load, body->prologue) {
    const Local *local = node_local(load->target);
    if (!writer->is_used[local->index] || writer->is_declared[local->index])
      continue;
    const char *value = rvalue_text(writer, load->value);
    if (g_hash_table_contains(body->unsure, load)) {
      Reference cell = {.stmt = load, .cell = load->value};
      value = formatted(
          writer, "LW_IF_READABLE(%s, %s)", local_name(writer, local),
          quantity_text(writer, evaluation_of_fixed(writer->sharing->evaluation, cell)->address));
    }
    put(writer, "%s = %s;", declarator(writer, local->variable.type, local_name(writer, local)),
        value);
    writer->is_declared[local->index] = true;
  }
}

/* The other loads are sure only if there is an iteration. */
static void write_first_test(LoopWriter *writer, int result) {
  const char *test = rvalue_text(writer, writer->body->loop->value);
  if (g_hash_table_size(writer->body->unsure))
    put(writer, "unsigned long lw_readable = 0;");
  write_inputs(writer);
  put(writer, "if (!(%s)) return %d;", test, result);
}

GPtrArray *write_estimate(LoopWriter *writer) {
  Writer outer = begin_contents(writer, PART_ENTRY);
  mark_origin(writer, writer->body->origin);
  if (writer->is_paced)
    put(writer, "static struct lw_pace %s_pace;", writer->name);
  put_open(writer, "LW_INLINE long %s_estimate(const struct %s *lw_values)", writer->name,
           writer->name);
  write_first_test(writer, 0);
  const char *work = job_work_text(writer, "lw_values->lw_stint", true);
  write_inputs(writer);
  put(writer, "return %s;", work);
  put_close(writer);
  const Writer function = end_contents(writer, outer);
  writer_insert(&writer->lines, &function);
  GPtrArray *given = arena_list(writer->arena);
  for_each (Local, local, writer->body->locals)
    if (local->argument && writer->is_used[local->index])
      g_ptr_array_add(given, local);
  return given;
}

static long frame_bytes(const Body *body) {
  long bytes = 0;
  for_each (Local, local, body->locals)
    bytes += local->in_memory && local->uses && !local->table ? local->variable.type->bytes : 0;
  return bytes > SMALL_FRAME ? bytes : 0;
}

/* Its arrays, once for each level, may not fit where the loop as written has ample room. Only a
   team's stacks are measured. */
static bool may_outgrow_stack(const Body *body) {
  for_each (Local, local, body->locals)
    if (local->is_stack && local->uses)
      return frame_bytes(body);
  return false;
}

bool loop_has_rounds(const LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  return sharing->resumes || sharing->may_trim || sharing->has_trial || writer->is_paced;
}

static bool is_uncounted(const Node *node, const void *sharing) {
  Use use = node_scalar(node) ? role_of(sharing, node_local(node))->use : USE_STEADY;
  return node_is_memory(node) || node->kind == NODE_CALL ||
         (use != USE_STEADY && use != USE_COUNTER);
}

bool loop_is_all_or_none(const LoopWriter *writer) {
  const Body *body = writer->body;
  return writer->sharing->mode == MODE_DIRECT && !loop_has_rounds(writer) &&
         !node_has_side_effects(body->origin->children[LOOP_CONDITION]) &&
         !node_find(body->loop->value, is_uncounted, writer->sharing);
}

/* The count falls short where a counter wraps, or steps over its end. */
static void write_last_test(LoopWriter *writer) {
  const Node *test = writer->body->loop->value;
  put_open(writer, "%s", "");
  for_each (Local, local, writer->body->locals)
    if (role_of(writer->sharing, local)->use == USE_COUNTER && node_has_local(test, local))
      put(writer, "%s = %s;", declarator(writer, local->variable.type, local_name(writer, local)),
          counter_text(writer, local, "lw_task.lw_count"));
  put(writer, "if (%s) return %d;", rvalue_text(writer, test), ENDING_RANGE);
  put_close(writer);
}

static void write_job(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  const char *name = writer->name;
  put(writer, "struct lw_job lw_task = {lw_values, %s, 1, %s,",
      quantity_text(writer, sharing->facts->iteration->trips), job_work_text(writer, "0", false));
  put(writer, "    %s, %s_work, %s, sizeof(struct %s_result)};",
      sharing->has_head ? formatted(writer, "%s_head", name) : "0", name,
      sharing_has_commit(sharing) ? formatted(writer, "%s_commit", name) : "0", name);
  if (sharing->may_trim)
    put(writer, "lw_task.lw_count -= lw_values->lw_round;");
  put(writer, "if (lw_task.lw_count - 1UL >= LW_MANY - 1) return %d;", ENDING_RANGE);
  if (loop_is_all_or_none(writer))
    write_last_test(writer);
  if (writer->may_thread)
    put(writer,
        "const _Bool lw_is_large = lw_task.lw_count > 1 && LW_IS_WORTH(lw_task.lw_cost, %ld);",
        target_here()->team_price);
  put(writer, "lw_task.lw_threads = %s;",
      writer->may_thread ? formatted(writer, "LW_TEAM_SIZE(lw_is_large, %ld, %ld)",
                                     target_here()->team_price, frame_bytes(writer->body))
                         : "1");
  if (may_outgrow_stack(writer->body))
    put(writer, "if (lw_task.lw_threads < 2) return %d;", ENDING_MEMORY);
  if (!sharing->gains_alone)
    put(writer, "if (!LW_HAS_TEAM(lw_task)) return lw_is_large ? %d : %d;", ENDING_NO_THREADS,
        ENDING_TOO_SMALL);
  if (sharing->mode == MODE_DIRECT)
    return;
  put(writer, "static struct lw_habits lw_own;");
  put(writer, "lw_task.lw_habits = &lw_own;");
  put(writer, "lw_task.lw_longest = LW_MANY;");
  if (sharing->has_trial)
    put(writer, "lw_task.lw_may_pause = !LW_IS_LOOSE;");
  if (sharing->mode != MODE_SPECULATIVE)
    return;
  if (sharing->may_end)
    put(writer, "lw_task.lw_may_end = 1;");
  put(writer, "LW_WILL_SPECULATE(lw_task, %d, %s, %u, %s, %u);",
      allocation_number(writer->body, NULL),
      sharing->noted->len ? formatted(writer, "%s_groups", name) : "0", sharing->noted->len,
      sharing->pairs->len ? formatted(writer, "%s_pairs", name) : "0", sharing->pairs->len);
}

static void write_run(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  const Body *body = writer->body;
  put(writer, "const long lw_done = %s(&lw_task);",
      sharing->mode == MODE_DIRECT ? "lw_share" : "lw_run_in_order");
  put(writer, "lw_values->lw_pause = lw_task.lw_pause;");
  if (sharing->has_trial)
    put(writer, "if (lw_task.lw_is_slower) return %d;", ENDING_SLOWER);
  put(writer, "if (!lw_done) return %d;",
      sharing->mode == MODE_SPECULATIVE || sharing->starts_over ? ENDING_CHECK : ENDING_MEMORY);
  put(writer, "LW_ON_ENTRY(%u);", source_position(body->source, body->origin->start).line);
  for_each (Local, local, body->locals) {
    const char *name = local_is_kept(sharing, local) ? local_name(writer, local) : NULL;
    if (role_of(sharing, local)->use == USE_COUNTER)
      put(writer, "lw_values->%s = %s;", name, counter_text(writer, local, "lw_done"));
    if (local->home && name)
      put(writer, "LW_PUT_BACK(%s, %s, lw_values->%s);", rvalue_text(writer, local->home), name,
          name);
  }
  put(writer, "return %d;", ENDING_NEW_LOOPS);
}

void write_entry(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  Writer outer = begin_contents(writer, PART_ENTRY);
  mark_origin(writer, writer->body->origin);
  put_open(writer, "LW_UNCHECKED int %s_run(struct %s *lw_values)", writer->name, writer->name);
  write_layout_test(writer);
  write_first_test(writer, ENDING_TOO_SMALL);
  for_each (Node, surprise, writer->body->surprises) {
    const char *test = rvalue_text(writer, surprise);
    write_inputs(writer);
    put(writer, "if (%s) return %d;", test, ENDING_BUILD);
  }
  for_each (Local, local, writer->body->locals)
    if (local_is_kept(sharing, local))
      local_name(writer, local);
  write_inputs(writer);
  for_each (Local, local, writer->body->locals) {
    const char *name = local_is_kept(sharing, local) ? local_name(writer, local) : NULL;
    if (name && !local->argument)
      put(writer, "lw_values->%s = %s;", name, name);
    if (local_needs_first(sharing, local))
      put(writer, "lw_values->%s = %s;", derived_name(writer, local, "_first"), name);
  }
  for_each (Touch, touch, sharing->touches)
    if (touch->group->treatment == TREAT_FIXED && !touch->footprint->object->variable &&
        touch->footprint->reference.cell->kind != NODE_MEMBER &&
        touch->footprint->reference.cell->type->kind == TYPE_INTEGER)
      put(writer, "if (%s == (unsigned long)&LW_ERRNO) return %d;",
          quantity_text(writer, touch->footprint->address), ENDING_OVERLAP);
  work_text(writer, writer->body->loop, false);
  write_inputs(writer);
  write_job(writer);
  if (sharing->mode != MODE_SPECULATIVE) {
    const Writer before = writer->lines, tests = writer_aside(writer->arena, &before, 0);
    writer->lines = tests;
    write_tests(writer);
    writer->lines = before;
    write_inputs(writer);
    writer_insert(&writer->lines, &tests);
  }
  if (sharing->lanes)
    sharing->lanes->before_run(writer);
  write_run(writer);
  put_close(writer);
  const Writer function = end_contents(writer, outer);
  writer_insert(&writer->lines, &function);
}
