/* Puts a region's block together. */
#include "codegen/region.h"
#include "codegen/arithmetic.h"
#include "codegen/generator.h"

enum { GENERATION_BUDGET = 6000000 };

static Generator generator_new(Arena *arena, const Plan *plan) {
  const Scop *scop = plan->scop;
  Generator generator = {.arena = arena,
                         .plan = plan,
                         .scop = scop,
                         .writer = writer_at(arena, scop->source, scop->first),
                         .taken = arena_table(arena),
                         .declared = arena_list(arena),
                         .buffers = arena_table(arena),
                         .slots = arena_list(arena)};
  GHashTableIter names;
  g_hash_table_iter_init(&names, scop->names);
  for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
    g_hash_table_add(generator.taken, name);
  for_each (Piece, piece, plan->pieces)
    generator.depth = MAX(generator.depth, piece->depth);
  generator.space =
      arena_own(arena, isl_space,
                isl_space_add_unnamed_tuple_ui(isl_set_get_space(scop->context), generator.depth));
  return generator;
}

static bool reshapes_counters(const Plan *plan) {
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++)
      if (piece->loops[level]->is_unrolled)
        return true;
  return plan->pieces->len > plan->scop->statements->len;
}

static bool reorders_rounding(const Plan *plan) {
  for_each (Dependence, dependence, plan->scop->dependences)
    if (plan_may_reorder(plan, dependence) && dependence->source->update < UPDATE_NORM &&
        dependence->source->place->type->kind == TYPE_FLOATING)
      return true;
  return false;
}

static Arithmetic arithmetic_of(const Generator *generator) {
  const Plan *plan = generator->plan;
  Rounding rounding = scop_rounding(plan->scop);
  bool may_fold =
      rounding.stores_constants || (rounding.converts_counters && reshapes_counters(plan));
  return arithmetic_needs(
      generator->arena, plan->scop->source, plan->scop->first, rounding,
      (Rewriting){.may_fold = may_fold || plan_has_kernel(plan),
                  .regroups = may_fold || rounding.regroups || generator->regroups,
                  .may_reassociate = plan->reassociates,
                  .reassociates = reorders_rounding(plan)});
}

static const char *last_tests(Generator *generator, const Arithmetic *arithmetic) {
  if (!generator->scop->source->is_preprocessed)
    return arithmetic->test;
  GPtrArray *tests = arena_list(generator->arena);
  g_ptr_array_add(tests, (char *)counted_test(generator, ENDING_OFF, "LW_IS_ON"));
  if (arithmetic->test)
    g_ptr_array_add(tests, (char *)counted_test(generator, ENDING_ROUNDING, arithmetic->test));
  if (generator->has_team_of_one)
    g_ptr_array_add(tests, (char *)counted_test(generator, ENDING_NO_THREADS, "lw_has_library()"));
  return joined(generator, tests, " && ");
}

static Scope outermost_scope(Generator *generator) {
  isl_set *known = isl_set_intersect_params(isl_set_universe(isl_space_copy(generator->space)),
                                            isl_set_copy(generator->scop->context));
  known = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(known)));
  return (Scope){.known = own(generator, isl_set, known)};
}

/* Starts lines that will stand in LW_TRY. */
static void begin_aside(Generator *generator) {
  generator->writer = writer_aside(generator->arena, &generator->writer, 0);
  mark_line(generator, generator->scop->first);
}

static void emit_loops(Generator *generator, const GPtrArray *items, const char *last_pass) {
  GPtrArray *block = ir_of_items(generator, items, outermost_scope(generator), last_pass);
  allocate_buffers(generator);
  effects_begin(generator);
  begin_aside(generator);
  emit_block(generator, block);
}

/* What LW_TRY holds. */
typedef struct {
  Writer entry; /* the tests, and what the loops need */
  Writer loops;
} Attempt;

/* The loops come first, as they decide what is needed. */
static Attempt attempt_new(Generator *generator, const GPtrArray *items, Arithmetic *arithmetic) {
  const Scop *scop = generator->scop;
  generator->writer.indent = 2;
  emit_loops(generator, items, NULL);
  mark_line(generator, scop->first);
  note_roots(generator);
  emit_final_values(generator);
  Writer loops = generator->writer;
  begin_aside(generator);
  if (generator->slots->len)
    emit_allocation(generator);
  effects_enter(generator);
  Writer setup = generator->writer;
  if (generator->slots->len)
    writer_line(&loops, "lw_free(%s);", generator->scratch);
  if (scop->source->is_preprocessed)
    writer_line(&loops, TALLY_CLOSING);
  begin_aside(generator);
  *arithmetic = arithmetic_of(generator);
  emit_guards(generator, items, outermost_scope(generator), last_tests(generator, arithmetic));
  writer_insert(&generator->writer, &setup);
  return (Attempt){generator->writer, loops};
}

static const char *availability_test(Generator *generator, const Arithmetic *arithmetic) {
  const Writer *lines = &generator->writer;
  const char *test =
      pinned_condition(generator->arena, lines, AVAILABLE, generator->scop->pins.preprocessor);
  return arithmetic->pin ? format(generator, "%s \\%s%s    && %s", test, lines->ending,
                                  lines->margin, arithmetic->pin)
                         : test;
}

/* The user's macros are tested first, and then put aside where they would change our words. */
static void write_opening(Generator *generator, Arithmetic *arithmetic, Patch *patch) {
  const Scop *scop = generator->scop;
  const Source *source = scop->source;
  Writer *lines = &generator->writer, head = *lines;
  const char *same = scop->pins.spelling->len ? declare(generator, "same_macros") : NULL;
  GPtrArray *items = items_of_plan(generator);
  if (generator->has_failed)
    return;
  Attempt attempt = attempt_new(generator, items, arithmetic);
  head.indent = 1;
  writer_set_origin(generator->arena, &head, source, scop->first);
  Writer entry = writer_aside(generator->arena, &head, 0);
  write_tally_opening(&entry, source, scop->first, scop->last);
  writer_open(&entry, format(generator, "LW_TRY(%s)", same ? same : "1"));
  writer_insert(&entry, &attempt.entry);
  attempt.loops.indent = 2;
  writer_close(&attempt.loops, "LW_OTHERWISE");
  g_autoptr(GPtrArray) macros = macros_in_the_way(
      source, format(generator, "%s%s", entry.text->str, attempt.loops.text->str));

  *lines = head;
  writer_directive(lines, "#if %s", availability_test(generator, arithmetic));
  if (same)
    put_list(generator, format(generator, "LW_QUIET _Bool %s = ", same), scop->pins.spelling, " &&",
             ";");
  else
    put_line(generator, "LW_QUIET");
  write_pushes(lines, macros);
  writer_insert(lines, &entry);
  link_lines(source, lines, patch->text, patch->symbols);
  patch->loops_at = (guint)patch->text->len;
  writer_insert(lines, &attempt.loops);
  write_pops(lines, macros);
  writer_directive(lines, "#endif");
  put_line(generator, "{");
  link_lines(source, lines, patch->text, patch->symbols);
}

static bool has_reserved_name(const Scop *scop) {
  for (const Node *node = scop->first;; node = node->parent->children[node->position + 1]) {
    if (node_find(node, node_has_runtime_name, NULL))
      return true;
    if (node == scop->last)
      return false;
  }
}

char *region_listing(const Plan *plan, const char *pass) {
  g_autoptr(Arena) arena = arena_new();
  budget_start(plan->scop->ctx, GENERATION_BUDGET);
  g_autoptr(Plan) stored = plan_with_storage(plan);
  Generator generator = generator_new(arena, stored ? stored : plan);
  generator.writer.margin = "";
  generator.writer.ending = "\n";
  if (stored)
    emit_loops(&generator, items_of_plan(&generator), pass);
  return g_strdup(budget_end(plan->scop->ctx) ? generator.writer.text->str : "");
}

Patch *region_patch(const Plan *plan, const char *description, const char **reason) {
  return region_patch_with_lines(plan, description, NULL, reason);
}

Patch *region_patch_with_lines(const Plan *plan, const char *description, const LoopLines *lines,
                               const char **reason) {
  const Scop *scop = plan->scop;
  const Source *source = scop->source;
  if (has_reserved_name(scop)) {
    *reason = REFUSAL_FOR_NAMES;
    return NULL;
  }
  g_autoptr(Arena) arena = arena_new();
  budget_start(scop->ctx, GENERATION_BUDGET);
  g_autoptr(Plan) stored = plan_with_storage(plan);
  Generator state = generator_new(arena, stored ? stored : plan), *generator = &state;
  generator->has_failed = !stored;
  generator->loop_lines = lines;
  Arithmetic arithmetic = arithmetic_of(generator);
  g_autoptr(Patch) patch = patch_new(source_statement_start(source, scop->first),
                                     source_statement_end(source, scop->last));
  const char *ending = generator->writer.ending, *margin = generator->writer.margin;
  g_autoptr(GString) comment = g_string_new(description);
  g_string_replace(comment, "*", "", 0);
  g_string_printf(patch->text, GENERATED_BEGIN ": %s */ {%s", comment->str, ending);
  if (!arithmetic.refusal)
    write_opening(generator, &arithmetic, patch);
  if (!budget_end(scop->ctx) || generator->has_failed) {
    *reason = "its new loops are too complex to generate within the budget";
    return NULL;
  }
  if (arithmetic.refusal) {
    *reason = arithmetic.refusal;
    return NULL;
  }
  patch->fears_fusing = arithmetic.fears_fusing;
  g_string_append_printf(patch->text, "#line %u%s%s",
                         source_position(source, patch->start).presumed_line, ending,
                         margin_before(arena, source, patch->start, true));
  g_string_append_len(patch->text, source->text + patch->start, patch->end - patch->start);
  g_string_append_printf(patch->text, "%s#line %u%s%s}} " GENERATED_END, ending,
                         source_position(source, patch->end).presumed_line, ending, margin);
  return g_steal_pointer(&patch);
}
