/* Steps that leave the loops as they are, and advise the tactics that come after them. */
#include "transform/steps/edit.h"

enum { MAX_WEIGHT = 1000 };

int plan_weight(const Plan *plan, WeightKind kind, const Statement *statement,
                const Statement *other) {
  for (guint i = plan->weights->len; i-- > 0;) {
    const Weight *weight = &g_array_index(plan->weights, Weight, i);
    if (weight->kind == kind && ((weight->statement == statement && weight->other == other) ||
                                 (weight->statement == other && weight->other == statement)))
      return weight->value;
  }
  return kind != WEIGHT_FUSION;
}

static bool set_weight(Edit *edit, WeightKind kind) {
  Weight weight = {.kind = kind};
  bool is_score = kind == WEIGHT_FUSION;
  if (!read_statement(edit, &weight.statement) ||
      (is_score && !read_statement(edit, &weight.other)) ||
      !read_number(edit, is_score ? -MAX_WEIGHT : 0, MAX_WEIGHT, &weight.value))
    return false;
  g_array_append_val(edit->plan->weights, weight);
  return true;
}

bool step_fusion_score(Edit *edit) { return set_weight(edit, WEIGHT_FUSION); }
bool step_execution_cost(Edit *edit) { return set_weight(edit, WEIGHT_EXECUTION); }
bool step_simd_weight(Edit *edit) { return set_weight(edit, WEIGHT_SIMD); }
