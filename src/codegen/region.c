/* Puts a region's block together. */
#include "codegen/region.h"
#include "codegen/arithmetic.h"
#include "codegen/generator.h"
#include "codegen/preamble.h"

enum { GENERATION_BUDGET = 6000000 };

static void text_free(GString *text) { g_string_free(text, TRUE); }

static GString *new_text(Generator *generator) {
  GString *text = g_string_new(NULL);
  arena_keep(generator->arena, text, (GDestroyNotify)text_free);
  return generator->writer.text = text;
}

static Generator generator_new(Arena *arena, const Plan *plan) {
  const Scop *scop = plan->scop;
  Generator generator = {.arena = arena,
                         .plan = plan,
                         .scop = scop,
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

static GString *loops_text(Generator *generator, const GPtrArray *items, const char *last_pass) {
  GPtrArray *block = ir_of_items(generator, items, outermost_scope(generator), last_pass);
  allocate_buffers(generator);
  effects_begin(generator);
  GString *text = new_text(generator);
  emit_block(generator, block);
  return text;
}

/* The contents of LW_TRY. The loops come first, as they decide what is needed. */
static const char *attempt_text(Generator *generator, Arithmetic *arithmetic) {
  const Scop *scop = generator->scop;
  GPtrArray *items = items_of_plan(generator);
  if (generator->has_failed)
    return "";
  GString *loops = loops_text(generator, items, NULL);
  mark_line(generator, scop->first);
  note_roots(generator);
  emit_final_values(generator);
  GString *setup = new_text(generator);
  if (generator->slots->len)
    emit_allocation(generator);
  effects_enter(generator);
  g_string_append(setup, loops->str);
  if (generator->slots->len)
    put_line(generator, "lw_free(%s);", generator->scratch);
  if (scop->source->is_preprocessed)
    put_line(generator, TALLY_CLOSING);
  GString *guards = new_text(generator);
  *arithmetic = arithmetic_of(generator);
  emit_guards(generator, items, outermost_scope(generator), last_tests(generator, arithmetic));
  return g_string_append(guards, setup->str)->str;
}

static const char *availability_test(Generator *generator, const Arithmetic *arithmetic) {
  const char *test = AVAILABLE;
  for_each (const char, pin, generator->scop->pins.preprocessor)
    test = format(generator, "%s \\\n    && (%s)", test, pin);
  return arithmetic->pin ? format(generator, "%s \\\n    && %s", test, arithmetic->pin) : test;
}

/* The user's macros are tested first, and then put aside where they would change our words. */
static const char *opening_text(Generator *generator, Arithmetic *arithmetic) {
  const Scop *scop = generator->scop;
  const char *same = scop->pins.spelling->len ? declare(generator, "same_macros") : NULL;
  generator->writer.indent = 2;
  const char *code =
      format(generator, "%s  LW_TRY(%s) {\n%s  } LW_OTHERWISE\n",
             keep_text(generator, tally_opening(scop->source, scop->first, scop->last)),
             same ? same : "1", attempt_text(generator, arithmetic));
  GString *text = new_text(generator);
  generator->writer.indent = 1;
  g_string_append_printf(text, "#if %s\n", availability_test(generator, arithmetic));
  mark_line(generator, scop->first);
  if (same)
    put_list(generator, format(generator, "LW_QUIET _Bool %s = ", same), scop->pins.spelling, " &&",
             ";");
  else
    put_line(generator, "LW_QUIET");
  g_autofree char *shielded = preamble_shield(scop->source, code);
  g_string_append_printf(text, "%s#endif\n  {\n", shielded);
  return keep_text(generator, preamble_renamed(scop->source, text->str));
}

static bool uses_reserved_name(const Node *node, const void *data G_GNUC_UNUSED) {
  return preamble_has_name_of(node);
}

static bool has_reserved_name(const Scop *scop) {
  for (const Node *node = scop->first;; node = node->parent->children[node->position + 1]) {
    if (node_find(node, uses_reserved_name, NULL))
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
  const GString *text = stored ? loops_text(&generator, items_of_plan(&generator), pass) : NULL;
  return g_strdup(budget_end(plan->scop->ctx) && text ? text->str : "");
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
  const char *opening = arithmetic.refusal ? NULL : opening_text(generator, &arithmetic);
  if (!budget_end(scop->ctx) || generator->has_failed) {
    *reason = "its new loops are too complex to generate within the budget";
    return NULL;
  }
  if (arithmetic.refusal) {
    *reason = arithmetic.refusal;
    return NULL;
  }
  Patch *patch = patch_new(source_statement_start(source, scop->first),
                           source_statement_end(source, scop->last));
  patch->fears_fusing = arithmetic.fears_fusing;
  const char *ending = source_line_ending(source);
  const char *margin = margin_before(arena, source, scop->first->start, false);
  g_autoptr(GString) comment = g_string_new(description);
  g_string_replace(comment, "*", "", 0);
  g_string_append_printf(patch->text, GENERATED_BEGIN ": %s */ {%s", comment->str, ending);
  append_lines(patch->text, opening, margin, ending);
  g_string_append_printf(patch->text, "#line %u%s%s",
                         source_position(source, patch->start).presumed_line, ending,
                         margin_before(arena, source, patch->start, true));
  g_string_append_len(patch->text, source->text + patch->start, patch->end - patch->start);
  g_string_append_printf(patch->text, "%s#line %u%s%s}} " GENERATED_END, ending,
                         source_position(source, patch->end).presumed_line, ending, margin);
  return patch;
}
