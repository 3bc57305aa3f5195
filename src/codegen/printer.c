/* Prints the loop IR as C. */
#include "codegen/generator.h"
#include "transform/labels.h"

/* Returns the printed variable, which counts down if the source's does. */
const char *name_counter(Generator *generator, const Item *item, int level) {
  const char *name = declare(generator, item->piece->loops[level]->name);
  generator->names[level] = counter_falls(item, level) ? format(generator, "-%s", name) : name;
  return name;
}

/* For a profiler: what follows belongs to the item's loop at this level, or to none if that is -1.
 */
static void mark_loop(Generator *generator, const Item *item, int level) {
  const LoopLines *lines = generator->loop_lines;
  if (!lines)
    return;
  g_autoptr(GArray) nests = plan_nests(generator->plan);
  for (guint i = 0; i < nests->len; i++) {
    Nest nest = g_array_index(nests, Nest, i);
    if (nest.level == level && nest.first <= item->index && item->index < nest.end)
      put_line(generator, "#line %u \"%s\"", lines->first + i, lines->file);
  }
  if (level < 0)
    put_line(generator, "#line %u \"%s\"", lines->first, lines->other_file);
}

static void load_register(Generator *generator, Register *held) {
  held->symbol.name = declare(generator, held->access->array->name);
  g_autofree char *declarator = declarator_text(held->access->place->type, held->symbol.name);
  if (held->needs_load)
    put_line(generator, "%s%s = %s;", held->is_written || held->feed ? "" : "const ", declarator,
             access_text(generator, held->item, held->access));
  else
    put_line(generator, "%s;", declarator);
}

static void store_register(Generator *generator, const Register *held) {
  put_line(generator, "%s = %s;", access_text(generator, held->item, held->access),
           held->symbol.name);
}

static const char *test_text(Generator *generator, isl_set *condition) {
  return keep_text(generator, condition_text(condition, generator->names));
}

static void switch_guard(Generator *generator, isl_set **open, isl_set *guard) {
  if (*open && guard && proven(isl_set_plain_is_equal(*open, guard)))
    return;
  if (*open)
    close_brace(generator);
  if (guard)
    open_brace(generator, "if (%s)", test_text(generator, guard));
  *open = guard;
}

static void emit_run(Generator *generator, const Ir *run) {
  isl_set *guard = NULL;
  for_each (Item, item, run->items) {
    for_each (Register, held, run->registers)
      if (held->first == item_index) {
        switch_guard(generator, &guard, NULL);
        load_register(generator, held);
      }
    switch_guard(generator, &guard, item->guard);
    emit_statement(generator, item);
    for_each (Register, held, run->registers)
      if (held->last == item_index && held->is_written) {
        switch_guard(generator, &guard, NULL);
        store_register(generator, held);
      }
  }
  switch_guard(generator, &guard, NULL);
}

static void emit_if(Generator *generator, const Ir *node) {
  open_brace(generator, "if (%s)", test_text(generator, node->condition));
  emit_block(generator, node->body);
  if (node->otherwise->len) {
    open_else(generator);
    emit_block(generator, node->otherwise);
  }
  close_brace(generator);
}

/* clang would pack jammed chains into one vector, and gather its operands at great cost. */
static void keep_chains_scalar(Generator *generator, const GPtrArray *registers) {
  enum { FEWEST_CHAINS = 4 };
  GPtrArray *names = arena_list(generator->arena);
  for_each (Register, held, registers)
    if (held->is_written && held->access->place->type->kind == TYPE_FLOATING &&
        held->access->place->type->bytes <= 8)
      g_ptr_array_add(names, (char *)format(generator, "LW_SCALAR(%s)", held->symbol.name));
  if (names->len >= FEWEST_CHAINS)
    put_line(generator, "%s", joined(generator, names, " "));
}

/* gcc drops its annotation from a loop whose condition has branches. */
static bool needs_last(Generator *generator, const Ir *loop) {
  return loop->vector && !sole_limit(generator, &loop->range, true);
}

static bool needs_braces(Generator *generator, const Ir *loop) {
  const Ir *only = loop->body->len == 1 ? loop->body->pdata[0] : NULL;
  if (!only || loop->registers->len || only->registers->len)
    return true;
  if (only->kind == IR_RUN)
    return only->items->len > 1 || item_at(only->items, 0)->guard ||
           !is_one_line(item_at(only->items, 0)->piece->statement);
  return only->kind != IR_LOOP || needs_last(generator, only) || only->is_chunked ||
         only->transposition;
}

static void emit_iterations(Generator *generator, const Ir *loop, const char *header) {
  if (!needs_braces(generator, loop)) {
    put_line(generator, "%s", header);
    generator->writer.indent++;
    emit_block(generator, loop->body);
    generator->writer.indent--;
    return;
  }
  open_scope(generator, header);
  emit_block(generator, loop->body);
  for_each (Register, held, loop->registers)
    if (held->feed)
      put_line(generator, "%s = %s;", held->symbol.name,
               access_text(generator, held->feeder, held->feed));
  keep_chains_scalar(generator, loop->registers);
  close_brace(generator);
}

static void emit_loop(Generator *generator, const Ir *loop) {
  int level = loop->range.level;
  const char *group = generator->names[level], *last = NULL;
  const char *name = name_counter(generator, item_at(loop->items, 0), level);
  const char *counter = generator->names[level];
  for_each (Register, held, loop->registers) {
    if (held->feed)
      generator->names[level] =
          format(generator, "%s%s", counter == name ? "" : "-",
                 keep_text(generator,
                           as_operand(g_strdup(bound_text(generator, &loop->range, false, 0)))));
    load_register(generator, held);
    generator->names[level] = counter;
  }
  int outside = generator->writer.indent;
  if (loop->is_chunked)
    emit_chunks(generator, loop);
  if (loop->transposition)
    emit_whole_lanes(generator, loop);
  if (needs_last(generator, loop)) {
    last = declare(generator, "last");
    put_line(generator, "const long %s = %s;", last, bound_text(generator, &loop->range, true, 0));
  }
  const char *start = loop->is_remainder ? group + (group[0] == '-') : NULL;
  const char *header = range_header(generator, &loop->range, start, last, loop->step);
  emit_iterations(generator, loop,
                  loop->vector ? format(generator, "%s %s", vector_pragma(generator, loop), header)
                               : header);
  close_to(generator, outside);
  for_each (Register, held, loop->registers)
    if (held->is_written)
      store_register(generator, held);
  undeclare(generator, name);
  generator->names[level] = group;
}

static void emit_node(Generator *generator, const Ir *node) {
  switch (node->kind) {
  case IR_BUFFERS:
    declare_buffers(generator, node->items, node->scope);
    break;
  case IR_RUN:
    emit_run(generator, node);
    break;
  case IR_IF:
    emit_if(generator, node);
    break;
  case IR_LOOP:
    (node->transposition && !node->is_innermost ? emit_transposed : emit_loop)(generator, node);
    break;
  case IR_REDUCTION:
    emit_reduction(generator, node);
    break;
  case IR_TEAM:
    emit_team(generator, node);
    break;
  case IR_CHAINS:
    emit_chains(generator, node);
    break;
  case IR_KERNEL:
    emit_kernel(generator, item_at(node->items, 0), node->scope);
  }
}

void emit_block(Generator *generator, const GPtrArray *block) {
  for_each (Ir, node, block) {
    generator->has_failed |= budget_spent(generator->scop->ctx);
    if (generator->has_failed)
      return;
    const Item *first = item_at(node->items, 0);
    bool is_loop = node->kind > IR_RUN;
    if (is_loop) {
      const PlanLoop *loop = first->piece->loops[node->scope.level];
      mark_line(generator, loop->is_kernel || !loop->origin ? first->piece->statement->node
                                                            : loop->origin->node);
      mark_loop(generator, first, node->scope.level);
    }
    emit_node(generator, node);
    if (is_loop)
      mark_loop(generator, first, node->scope.level - 1);
  }
}
