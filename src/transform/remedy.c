/* Finds shifts and skews after which a refused step is legal. Distances suggest them, and each
   suggestion is then tried. */
#include "transform/steps/edit.h"
#include "transform/trail.h"

enum { REMEDY_BUDGET = 5000000, MAX_SKEWS = 12 };

static void suggest_shift(const Plan *plan, Nest first, Nest second, GPtrArray *remedies) {
  g_autoptr(isl_set) lags = isl_set_neg(parts_distances(plan, first, second, 1));
  long lag = set_largest(lags, 0);
  if (lag > 0 && lag <= MAX_TILE)
    g_ptr_array_add(remedies, g_strdup_printf("shift %s %ld", nest_label(plan, second), lag));
}

/* Lines up a later part of the body with the earlier ones, so that the loop carries nothing. */
static void suggest_alignment(const Plan *plan, Nest nest, GPtrArray *remedies) {
  for (Nest part = plan_part(plan, nest.first, nest.level + 1); part.end < nest.end;) {
    part = plan_part(plan, part.end, nest.level + 1);
    g_autoptr(isl_set) distances = parts_distances(plan, (Nest){nest.first, part.first, nest.level},
                                                   (Nest){part.first, part.end, nest.level}, 1);
    long distance = set_largest(distances, 0);
    if (distance > 0 && distance <= MAX_TILE)
      g_ptr_array_add(remedies, g_strdup_printf("shift %s in %s %ld", part_label(plan, part),
                                                nest_label(plan, nest), -distance));
  }
}

static const char *label_at(const Plan *plan, Nest band, int offset) {
  return nest_label(plan, (Nest){band.first, band.end, band.level + offset});
}

/* The outermost loop that carries a dependence which runs backwards in `inner`; else -1. */
static int backward_carrier(isl_set *distances, int inner) {
  g_autoptr(isl_set) backward =
      isl_set_upper_bound_si(isl_set_copy(distances), isl_dim_set, inner, -1);
  for (int outer = inner - 1; outer >= 0; outer--) {
    g_autoptr(isl_set) carried =
        isl_set_lower_bound_si(isl_set_copy(backward), isl_dim_set, outer, 1);
    for (int d = 0; d < outer; d++)
      carried = isl_set_fix_si(carried, isl_dim_set, d, 0);
    if (isl_set_is_empty(carried) == isl_bool_false)
      return outer;
  }
  return -1;
}

/* Skews after which no distance in the band is negative, so that its loops may go in any order. */
static char *permutability_skews(const Plan *plan, Nest band, int count) {
  g_autoptr(isl_set) distances = parts_distances(plan, band, band, count);
  g_autoptr(GString) text = g_string_new(NULL);
  for (int inner = 1; inner < count; inner++) {
    int factors[MAX_LEVELS] = {0};
    for (int outer, tries = 0; (outer = backward_carrier(distances, inner)) >= 0; tries++) {
      if (tries == MAX_SKEWS)
        return NULL;
      factors[outer]++;
      isl_multi_aff *undo = isl_multi_aff_identity_on_domain_space(isl_set_get_space(distances));
      isl_aff *before =
          isl_aff_set_coefficient_si(isl_multi_aff_get_at(undo, inner), isl_dim_in, outer, -1);
      distances = isl_set_preimage_multi_aff(distances, isl_multi_aff_set_at(undo, inner, before));
    }
    for (int outer = 0; outer < inner; outer++)
      if (factors[outer])
        g_string_append_printf(text, "%sskew %s %s %d", text->len ? "; " : "",
                               label_at(plan, band, inner), label_at(plan, band, outer),
                               factors[outer]);
  }
  return text->len ? g_strdup(text->str) : NULL;
}

/* To free one loop: hand what it carries to the loop outside, or to the one inside. */
static void suggest_handovers(const Plan *plan, Nest nest, GPtrArray *remedies) {
  static const int factors[] = {-1, 1, -2, 2};
  Nest outer = nest.level ? plan_nest(plan, nest.first, nest.level - 1) : nest;
  if (nest.level && band_depth(plan, outer) > 1) {
    g_autofree char *skews = permutability_skews(plan, outer, 2);
    g_ptr_array_add(remedies,
                    g_strdup_printf("%s%sskew %s %s 1", skews ? skews : "", skews ? "; " : "",
                                    nest_label(plan, outer), nest_label(plan, nest)));
  }
  for (size_t i = 0; i < G_N_ELEMENTS(factors) && band_depth(plan, nest) > 1; i++)
    g_ptr_array_add(remedies, g_strdup_printf("skew %s %s %d", nest_label(plan, nest),
                                              label_at(plan, nest, 1), factors[i]));
}

static void suggest(const Plan *plan, const Edit *edit, GPtrArray *remedies) {
  Nest first, second;
  if (!edit->subject_count || !plan_find_loop(plan, edit->subjects[0], &first))
    return;
  if (edit->kind->edit == step_fuse) {
    if (plan_find_loop(plan, edit->subjects[1], &second))
      suggest_shift(plan, first, second, remedies);
  } else if (edit->subject_count > 1) {
    char *skews = permutability_skews(plan, first, edit->subject_count);
    if (skews)
      g_ptr_array_add(remedies, skews);
  } else {
    suggest_alignment(plan, first, remedies);
    suggest_handovers(plan, first, remedies);
  }
}

char *step_remedy(const Plan *plan, const char *step) {
  g_autoptr(Plan) labelled = plan_labelled_copy(plan);
  g_autoptr(GPtrArray) remedies = g_ptr_array_new_with_free_func(g_free);
  g_auto(Refusal) refusal = {0};
  Edit edit;
  budget_start(labelled->scop->ctx, REMEDY_BUDGET);
  if (edit_run(&edit, labelled, step, &refusal))
    suggest(labelled, &edit, remedies);
  plan_free(edit.plan);
  budget_end(labelled->scop->ctx);
  g_auto(Trail) trail = trail_start(g_steal_pointer(&labelled));
  for_each (char, remedy, remedies)
    if (trail_try(&trail, "%s; %s", remedy, step))
      return g_strdup(remedy);
  return NULL;
}
