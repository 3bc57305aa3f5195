/* Puts a verifier's fault into words, with the smallest pair of iterations that shows it. */
#include "model/wording.h"
#include "transform/formula.h"
#include "transform/steps/edit.h"

const char *dependence_kind_name(DependenceKind kind) {
  return (const char *[]){"flow", "anti", "output"}[kind];
}

/* Takes `set`. A point near the origin, without negative numbers if possible. */
static isl_point *small_point(isl_set *set) {
  static const int boxes[][2] = {{0, 4}, {0, 16}, {-16, 16}, {0, 4096}, {-4096, 4096}};
  for (size_t b = 0; b < G_N_ELEMENTS(boxes); b++) {
    g_autoptr(isl_set) near = isl_set_copy(set);
    for (int d = 0; d < isl_set_dim(set, isl_dim_set); d++)
      near = isl_set_upper_bound_si(isl_set_lower_bound_si(near, isl_dim_set, d, boxes[b][0]),
                                    isl_dim_set, d, boxes[b][1]);
    if (isl_set_is_empty(near) == isl_bool_false) {
      isl_set_free(set);
      return isl_set_sample_point(isl_set_lexmin(g_steal_pointer(&near)));
    }
  }
  return isl_set_sample_point(set);
}

static long coordinate(isl_point *point, enum isl_dim_type type, int position) {
  long value = 0;
  value_to_long(isl_point_get_coordinate_val(point, type, position), &value);
  return value;
}

/* This build's constants are preferred, but the code must stay right under other -D values too. */
static void find_conflict(const Scop *scop, const Fault *fault, Conflict *conflict) {
  g_autoptr(isl_set) pairs = isl_set_flatten(
      isl_set_align_params(isl_set_copy(fault->pairs), isl_set_get_space(scop->context)));
  int sizes = isl_set_dim(pairs, isl_dim_param);
  g_autoptr(isl_set) here =
      isl_set_intersect_params(isl_set_copy(pairs), isl_set_copy(scop->known_sizes));
  isl_set *chosen = isl_set_copy(proven(isl_set_is_empty(here)) ? pairs : here);
  isl_set *free_of_sizes = isl_set_project_out(isl_set_copy(chosen), isl_dim_param, 0, sizes);
  g_autoptr(isl_point) pair = small_point(free_of_sizes);
  const Dependence *dependence = fault->dependence;
  int depth = dependence->source->statement->depth;
  for (int d = 0; d < depth + dependence->sink->statement->depth; d++) {
    *(d < depth ? &conflict->source[d] : &conflict->sink[d - depth]) =
        coordinate(pair, isl_dim_set, d);
    chosen =
        isl_set_fix_val(chosen, isl_dim_set, d, isl_point_get_coordinate_val(pair, isl_dim_set, d));
  }
  isl_set *allowed = isl_set_from_params(isl_set_params(chosen));
  g_autoptr(isl_point) size =
      small_point(isl_set_move_dims(allowed, isl_dim_set, 0, isl_dim_param, 0, sizes));
  conflict->sizes = isl_set_universe(isl_set_get_space(scop->context));
  for (int p = 0; p < sizes; p++)
    conflict->sizes = isl_set_fix_val(conflict->sizes, isl_dim_param, p,
                                      isl_point_get_coordinate_val(size, isl_dim_set, p));
  conflict->dependence = dependence;
  conflict->is_race = fault->kind == FAULT_CARRIED;
}

static unsigned line_of(const Scop *scop, const Access *access) {
  return source_position(scop->source, access->node->start).line;
}

bool refuse_for_fault(Edit *edit, const Fault *fault) {
  const Scop *scop = edit->plan->scop;
  const Dependence *dependence = fault->dependence;
  find_conflict(scop, fault, &edit->refusal->conflict);
  g_autofree char *effect =
      fault->kind == FAULT_CARRIED
          ? g_strdup_printf("join different iterations of %s", loop_label(fault->loop))
          : g_strdup("run backwards");
  return refuse(edit, REFUSAL_DEPENDENCE,
                "the %s dependence on `%s` from line %u to line %u would %s",
                dependence_kind_name(dependence->kind), dependence->source->array->name,
                line_of(scop, dependence->source), line_of(scop, dependence->sink), effect);
}

static char *instance_text(const Statement *statement, const long *instance) {
  GString *text = g_string_new(NULL);
  for (int d = 0; d < statement->depth; d++) {
    const Loop *loop = statement->loops[d];
    g_string_append(text, d ? ", " : " at ");
    if (loop->is_iterator)
      g_string_append_printf(text, "%s = %ld", loop->name, instance[d]);
    else
      g_string_append_printf(text, "round %ld of %s", instance[d] + 1,
                             loop->is_named ? loop->name : "its loop");
  }
  return g_string_free(text, FALSE);
}

/* Only the sizes that the two statements' loops or subscripts use. */
static char *sizes_text(const Scop *scop, const Conflict *conflict) {
  GString *text = g_string_new(NULL);
  g_autoptr(isl_point) sizes = isl_set_sample_point(isl_set_copy(conflict->sizes));
  for (int p = 0; p < isl_set_dim(conflict->sizes, isl_dim_param); p++) {
    if (!proven(
            isl_map_involves_dims(conflict->dependence->source->relation, isl_dim_param, p, 1)) &&
        !proven(isl_map_involves_dims(conflict->dependence->sink->relation, isl_dim_param, p, 1)))
      continue;
    g_string_append_printf(text, "%s%s = %ld", text->len ? ", " : ", when ",
                           parameter_label(scop, p), coordinate(sizes, isl_dim_param, p));
  }
  return g_string_free(text, FALSE);
}

static void append_note(GString *notes, const Scop *scop, const Access *access, const char *text) {
  g_autofree char *note = source_message(scop->source, access->node, text);
  g_string_append_printf(notes, "%s\n", g_strchomp(note));
}

char *refusal_notes(const Plan *plan, const char *step, const Refusal *refusal) {
  if (refusal->kind != REFUSAL_DEPENDENCE)
    return g_strdup("");
  const Scop *scop = plan->scop;
  const Conflict *conflict = &refusal->conflict;
  const Dependence *dependence = conflict->dependence;
  g_autoptr(Arena) arena = arena_new();
  GString *notes = g_string_new(NULL);
  Mention source = access_mention(arena, dependence->source);
  Mention sink = access_mention(arena, dependence->sink);
  g_autofree char *from = instance_text(dependence->source->statement, conflict->source);
  g_autofree char *to = instance_text(dependence->sink->statement, conflict->sink);
  g_autofree char *sizes = sizes_text(scop, conflict);
  bool is_sure = dependence->source->index && dependence->sink->index;
  append_note(notes, scop, dependence->source,
              arena_printf(arena, "note: `%s` is %s%s%s", source.text, source.role, from, sizes));
  append_note(notes, scop, dependence->sink,
              arena_printf(arena, "note: it %s then %s as `%s`%s; the two %s",
                           is_sure ? "is" : "may be", sink.role, sink.text, to,
                           conflict->is_race ? "could run at once" : "would swap"));
  g_autofree char *remedy = step_remedy(plan, step);
  if (remedy)
    g_string_append_printf(notes, "note: it is legal after `%s`\n", remedy);
  g_autoptr(Plan) lax = plan_copy(plan);
  lax->reassociates = true;
  g_autoptr(Plan) reassociated =
      dependence->is_reduction && !plan->reassociates ? step_apply(lax, step, NULL) : NULL;
  if (reassociated)
    g_string_append(notes, "note: it is legal under --reassociate, which may change rounding\n");
  return g_string_free(notes, FALSE);
}
