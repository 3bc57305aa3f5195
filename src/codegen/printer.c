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
      generator->writer.origin = format(generator, "%u \"%s\"", lines->first + i, lines->file);
  }
  if (level < 0)
    generator->writer.origin = format(generator, "%u \"%s\"", lines->first, lines->other_file);
}

/* "x_ = x[i]", or only the name. `type` is what goes before that in a declaration. */
static const char *register_text(Generator *generator, Register *held, const char **type) {
  held->symbol.name = declare(generator, held->access->array->name);
  const Type *cell = held->access->place->type;
  bool is_constant = held->needs_load && !held->is_written && !held->feed;
  bool is_plain = type_is_arithmetic(cell);
  *type = format(generator, "%s%s", is_constant ? "const " : "",
                 is_plain ? keep_text(generator, declarator_text(cell, "")) : "");
  const char *name =
      is_plain ? held->symbol.name : keep_text(generator, declarator_text(cell, held->symbol.name));
  return held->needs_load
             ? format(generator, "%s = %s", name, access_text(generator, held->item, held->access))
             : name;
}

/* Neighbours of one type share a declaration. A register that is fed starts with the cell of the
   loop's `first` iteration. */
static void load_registers(Generator *generator, const GPtrArray *registers, int level,
                           const char *first) {
  GPtrArray *list = arena_list(generator->arena);
  const char *open = NULL, *counter = generator->names[level];
  for_each (Register, held, registers) {
    const char *type;
    generator->names[level] = held->feed && first ? first : counter;
    const char *text = register_text(generator, held, &type);
    generator->names[level] = counter;
    if (open && (!g_str_equal(open, type) || !type_is_arithmetic(held->access->place->type))) {
      put_list(generator, open, list, ",", ";");
      g_ptr_array_set_size(list, 0);
    }
    g_ptr_array_add(list, (char *)text);
    open = type;
  }
  put_list(generator, open, list, ",", ";");
}

static void store_registers(Generator *generator, const GPtrArray *registers) {
  GPtrArray *list = arena_list(generator->arena);
  for_each (Register, held, registers)
    if (held->is_written)
      g_ptr_array_add(list, (char *)format(generator, "%s = %s",
                                           access_text(generator, held->item, held->access),
                                           held->symbol.name));
  put_list(generator, "", list, ",", ";");
}

static const char *test_text(Generator *generator, isl_set *condition) {
  return keep_text(generator, condition_text(condition, AS_CODE(generator->names)));
}

static bool share_guard(const Item *a, const Item *b) {
  return a->guard && b->guard && proven(isl_set_plain_is_equal(a->guard, b->guard));
}

/* Those that are loaded before the item at `index`, or else stored after it. */
static GPtrArray *registers_at(Generator *generator, const Ir *run, guint index, bool is_load) {
  GPtrArray *found = arena_list(generator->arena);
  for_each (Register, held, run->registers)
    if (is_load ? held->first == index : held->last == index && held->is_written)
      g_ptr_array_add(found, held);
  return found;
}

static void emit_run(Generator *generator, const Ir *run) {
  bool is_open = false; /* the brace of a guard that goes on from the last item */
  for_each (Item, item, run->items) {
    guint next = item_index + 1;
    GPtrArray *stored = registers_at(generator, run, item_index, false);
    load_registers(generator, registers_at(generator, run, item_index, true), 0, NULL);
    bool goes_on = next < run->items->len && share_guard(item, item_at(run->items, next)) &&
                   !stored->len && !registers_at(generator, run, next, true)->len;
    bool is_bare = item->guard && !is_open && !goes_on && is_one_line(item->piece->statement);
    if (is_bare)
      put_line(generator, "if (%s)", test_text(generator, item->guard));
    else if (item->guard && !is_open)
      open_brace(generator, "if (%s)", test_text(generator, item->guard));
    generator->writer.indent += is_bare;
    emit_statement(generator, item);
    generator->writer.indent -= is_bare;
    if (item->guard && !is_bare && !goes_on)
      close_brace(generator);
    is_open = goes_on;
    store_registers(generator, stored);
  }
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

/* What ends each iteration. clang would pack jammed chains into one vector, and gather its operands
   at great cost. */
static GPtrArray *hints_for(Generator *generator, const Ir *loop) {
  enum { FEWEST_CHAINS = 4 };
  GPtrArray *hints = arena_list(generator->arena);
  for_each (Register, held, loop->registers)
    if (held->is_written && held->access->place->type->kind == TYPE_FLOATING &&
        held->access->place->type->bytes <= 8)
      g_ptr_array_add(hints, (char *)format(generator, "LW_SCALAR(%s)", held->symbol.name));
  if (hints->len < FEWEST_CHAINS)
    g_ptr_array_set_size(hints, 0);
  for_each (Fetch, fetch, loop->fetches)
    g_ptr_array_add(hints, (char *)fetch_text(generator, fetch));
  return hints;
}

/* gcc drops its annotation from a loop whose condition has branches. */
static bool needs_last(Generator *generator, const Ir *loop) {
  return loop->vector && !sole_limit(generator, &loop->range, true);
}

static bool needs_braces(Generator *generator, const Ir *loop) {
  const Ir *only = loop->body->len == 1 ? loop->body->pdata[0] : NULL;
  for_each (Register, held, loop->registers)
    if (held->feed)
      return true;
  if (!only || only->registers->len || hints_for(generator, loop)->len)
    return true;
  if (only->kind == IR_RUN)
    return only->items->len > 1 || item_at(only->items, 0)->guard ||
           !is_one_line(item_at(only->items, 0)->piece->statement);
  return only->kind != IR_LOOP || needs_last(generator, only) || only->is_chunked ||
         only->transposition || item_noted_after(only);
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
  const GPtrArray *hints = hints_for(generator, loop);
  if (hints->len)
    put_line(generator, "%s", joined(generator, hints, " "));
  close_brace(generator);
}

static void emit_loop(Generator *generator, const Ir *loop) {
  int level = loop->range.level;
  const char *group = generator->names[level], *last = NULL;
  const char *name = name_counter(generator, item_at(loop->items, 0), level);
  const char *counter = generator->names[level];
  if (loop->registers->len) {
    g_autofree char *first = as_operand(g_strdup(bound_text(generator, &loop->range, false, 0)));
    load_registers(generator, loop->registers, level,
                   format(generator, "%s%s", counter == name ? "" : "-", first));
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
  const char *directive = loop->team && generator->is_in_team
                              ? sharing_pragma(generator, loop->team)
                          : loop->vector ? vector_pragma(generator, loop)
                                         : NULL;
  const Item *noted = item_noted_after(loop);
  generator->notes_errno_later = noted;
  emit_iterations(generator, loop,
                  directive ? format(generator, "%s %s", directive, header) : header);
  generator->notes_errno_later = false;
  if (noted)
    note_errno(generator, noted, false);
  close_to(generator, outside);
  store_registers(generator, loop->registers);
  undeclare(generator, name);
  generator->names[level] = group;
}

static void emit_node(Generator *generator, const Ir *node, bool is_alone) {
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
    emit_kernel(generator, item_at(node->items, 0), node->scope, is_alone);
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
    emit_node(generator, node, block->len == 1);
    if (is_loop)
      mark_loop(generator, first, node->scope.level - 1);
  }
}
