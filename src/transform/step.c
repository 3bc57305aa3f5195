/* The table of steps, and the one way that any of them is applied. */
#include "support/spelling.h"
#include "transform/steps/edit.h"

enum { STEP_BUDGET = 20000000 };

const StepKind step_kinds[] = {
    {"interchange", "LOOP LOOP", "Swap two perfectly nested loops", step_interchange},
    {"permute", "LOOP LOOP...", "Put perfectly nested loops in this order", step_permute},
    {"reverse", "LOOP", "Run a loop backwards", step_reverse},
    {"skew", "LOOP OTHER [FACTOR]", "Add a multiple of another loop's counter", step_skew},
    {"shift", "PART [in LOOP] AMOUNT", "Run a loop or statement so many iterations later",
     step_shift},
    {"matrix", "LOOP [ROW] [ROW]...", "Multiply the counters by a non-singular matrix",
     step_matrix},
    {"wavefront", "LOOP [DEPTH]", "Run diagonals in turn, and each in parallel", step_wavefront},
    {"fuse", "LOOP LOOP...", "Join loops", step_fuse},
    {"fission", "LOOP [before PART]", "Give the parts of a body loops of their own", step_fission},
    {"move", "PART before|after PART", "Move a loop or statement among its siblings", step_move},
    {"split", "LOOP CONDITION", "Run the iterations that meet a condition first", step_split},
    {"peel", "LOOP [first|last] [COUNT]", "Take iterations off one end", step_peel},
    {"strip-mine", "LOOP SIZE", "Cut a loop into strips", step_strip_mine},
    {"tile", "LOOP SIZE...", "Cut nested loops into tiles", step_tile},
    {"unroll", "LOOP [FACTOR]", "Repeat the body", step_unroll},
    {"unroll-and-jam", "LOOP FACTOR", "Run several iterations together through the inner loops",
     step_unroll_and_jam},
    {"parallel", "LOOP...", "Share the iterations among threads", step_parallel},
    {"follow", "LOOP", "Share a loop's chains or trees among threads, following each at run time",
     step_follow},
    {"vectorize", "LOOP", "Run an innermost loop in vector lanes", step_vectorize},
    {"pack", "LOOP", "Run a product as a register kernel on packed operands", step_pack},
    {"serial", "LOOP", "Undo parallel, follow, vectorize, unrolling and pack", step_serial},
    {"privatize", "ARRAY LOOP", "Give each iteration a copy of a temporary", step_privatize},
    {"expand", "ARRAY [LOOP]", "Keep every value of a temporary in a cell of its own", step_expand},
    {"contract", "ARRAY [LOOP]", "Shrink a temporary to the values that are alive at once",
     step_contract},
    {"schedule", "{ LOOP = VALUE { STATEMENT... }... }", "State a region's loops outright",
     step_schedule},
    {"fusion-score", "STATEMENT STATEMENT SCORE",
     "Ask the tactics for fusion or, if negative, fission", step_fusion_score},
    {"execution-cost", "STATEMENT COST", "Say how much a statement's parallel loop is worth",
     step_execution_cost},
    {"simd-weight", "STATEMENT WEIGHT", "Say how much a statement's vector loop is worth",
     step_simd_weight},
    {"name", "LOOP @NAME", "Give a loop another name", step_name},
    {0},
};

void refusal_clear(Refusal *refusal) {
  g_free(refusal->message);
  isl_set_free(refusal->conflict.sizes);
  g_clear_pointer(&refusal->attempt, plan_free);
  *refusal = (Refusal){0};
}

static bool read_kind(Edit *edit) {
  const char *word = read_word(edit), *names[G_N_ELEMENTS(step_kinds)] = {0};
  for (edit->kind = step_kinds; edit->kind->name; edit->kind++) {
    if (g_str_equal(edit->kind->name, word))
      return true;
    names[edit->kind - step_kinds] = edit->kind->name;
  }
  const char *nearest = spelling_nearest(word, names);
  return nearest ? refuse(edit, REFUSAL_SYNTAX, "unknown step; did you mean `%s`?", nearest)
                 : refuse(edit, REFUSAL_SYNTAX, "unknown step");
}

bool edit_run(Edit *edit, const Plan *plan, const char *step, Refusal *refusal) {
  *edit = (Edit){.plan = plan_labelled_copy(plan), .text = step, .next = step, .refusal = refusal};
  return read_kind(edit) && edit->kind->edit(edit) &&
         (!*read_word(edit) || refuse_expecting(edit, "the end of the step"));
}

/* Updates are reordered only when a step needs it, since that changes how they are printed. */
static bool verify(Plan *plan, Fault *fault) {
  if (plan_verify(plan, fault))
    return true;
  if (plan->reorders_updates || !fault->dependence || !plan_may_reorder(plan, fault->dependence))
    return false;
  fault_clear(fault);
  plan->reorders_updates = true;
  return plan_verify(plan, fault);
}

/* A value that arrives too late says more than the storage that it passes through. */
static void prefer_flow(const Plan *plan, Fault *fault) {
  g_autoptr(GPtrArray) flows = g_ptr_array_new();
  for_each (Dependence, dependence, plan->scop->dependences)
    if (dependence->kind == DEPENDENCE_FLOW)
      g_ptr_array_add(flows, dependence);
  Scop only_flows = *plan->scop;
  Plan view = *plan;
  only_flows.dependences = flows;
  view.scop = &only_flows;
  Fault found = {0};
  if (!plan_verify_nest(&view, (Nest){0, plan->pieces->len, 0}, &found)) {
    fault_clear(fault);
    *fault = found;
  }
}

/* The generator passes over marks that make no sense, so a step only may not bring in the first. */
static bool keeps_marks_sound(Edit *edit, const Plan *before) {
  if (edit->kind->edit == step_schedule || require_sound_marks(edit))
    return true;
  g_auto(Refusal) earlier = {0};
  g_autoptr(Plan) labelled = plan_labelled_copy(before);
  return !require_sound_marks(&(Edit){.plan = labelled, .refusal = &earlier});
}

static bool require_legal(Edit *edit, const Plan *before, bool wants_conflict) {
  edit->refusal->offset = 0;
  edit->refusal->length = strlen(edit->text);
  g_auto(Fault) fault = {0};
  if (edit->plan->pieces->len > MAX_PIECES)
    return refuse(edit, REFUSAL_SHAPE, "a region may be cut into at most %d pieces", MAX_PIECES);
  if (!require_small_numbers(edit) || !keeps_marks_sound(edit, before))
    return false;
  if (verify(edit->plan, &fault))
    return true;
  if (wants_conflict && fault.dependence && fault.dependence->kind != DEPENDENCE_FLOW)
    prefer_flow(edit->plan, &fault);
  if (wants_conflict && (fault.kind == FAULT_REVERSED || fault.kind == FAULT_CARRIED))
    return refuse_for_fault(edit, &fault);
  return refuse(edit, REFUSAL_SHAPE,
                "each instance of each statement must run once, at counters of its own");
}

Plan *step_apply(const Plan *plan, const char *step, Refusal *refusal) {
  g_auto(Refusal) unwanted = {0};
  Edit edit;
  budget_start(plan->scop->ctx, STEP_BUDGET);
  bool is_legal = edit_run(&edit, plan, step, refusal ? refusal : &unwanted) &&
                  require_legal(&edit, plan, refusal);
  if (!budget_end(plan->scop->ctx) && edit.refusal->kind != REFUSAL_SYNTAX)
    is_legal = refuse(&edit, REFUSAL_BUDGET, "it is too complex to check within the budget");
  if (is_legal) {
    refusal_clear(edit.refusal);
    return edit.plan;
  }
  if (edit.refusal->kind == REFUSAL_DEPENDENCE)
    edit.refusal->attempt = edit.plan;
  else
    plan_free(edit.plan);
  return NULL;
}
