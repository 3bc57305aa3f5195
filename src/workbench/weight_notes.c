/* Compares each fusion score with the loops, and tries by hand what it asks for. */
#include "workbench/weight_notes.h"

#include "tactics/named.h"
#include "transform/parts.h"
#include "workbench/command.h"

static guint piece_of(const Plan *plan, const Statement *statement) {
  for_each (Piece, piece, plan->pieces)
    if (piece->statement == statement)
      return piece_index;
  return 0;
}

static bool has_kernel(const Piece *piece) {
  for (int level = 0; level < piece->depth; level++)
    if (piece->loops[level]->is_kernel)
      return true;
  return false;
}

/* NULL if it is accepted. */
static char *refusal_of(const Plan *plan, const char *step) {
  g_autoptr(json_t) refusal = NULL;
  g_autoptr(Plan) result = command_preview(plan, step, &refusal);
  return result ? NULL : g_strdup(field_text(refusal, "message", ""));
}

/* The two are in different loops at the first level that they do not share as written. */
static char *why_apart(const Plan *plan, const Plan *written, Weight weight) {
  const Statement *a = weight.statement, *b = weight.other;
  int level = statements_common_depth(a, b);
  if (level == a->depth || level == b->depth)
    return g_strdup("one of them has no loop of its own to fuse");
  if (has_kernel(plan_piece(plan, piece_of(plan, a))) ||
      has_kernel(plan_piece(plan, piece_of(plan, b))))
    return g_strdup("a product that runs as a register kernel is never fused");
  guint first = piece_of(written, a), second = piece_of(written, b);
  g_autofree char *step = g_strdup_printf(
      "fuse %s %s", nest_label(written, plan_nest(written, MIN(first, second), level)),
      nest_label(written, plan_nest(written, MAX(first, second), level)));
  int cost =
      plan_weight(plan, WEIGHT_EXECUTION, a, NULL) + plan_weight(plan, WEIGHT_EXECUTION, b, NULL);
  g_autofree char *refusal = refusal_of(written, step);
  if (weight.value <= cost)
    return g_strdup_printf("it is no more than their execution costs, %d together%s%s", cost,
                           refusal ? "; and as written, " : "", refusal ? refusal : "");
  return refusal
             ? g_strconcat("as written, ", refusal, NULL)
             : g_strdup_printf("the scheduler fuses only small neighbouring nests that run over "
                               "the same values; from the loops as written, `%s` does it",
                               step);
}

static char *why_together(const Plan *plan, guint first, guint second) {
  Nest nest = plan_nest(plan, first, plan_piece(plan, first)->depth - 1);
  g_autofree char *step =
      g_strdup_printf("fission %s before %s", nest_label(plan, nest),
                      statement_label(plan->scop, plan_piece(plan, MAX(first, second))->statement));
  char *refusal = refusal_of(plan, step);
  return refusal ? refusal
                 : g_strdup_printf("the scheduler has left this nest whole; `%s` parts them", step);
}

/* Whether a tactic has come after the last fusion score. */
static bool has_been_heard(const Station *station, int region) {
  for (; station; station = station->parent) {
    g_autoptr(Script) script =
        station_change(station, region) ? command_parse(station->wording.command, NULL) : NULL;
    for (guint i = script ? script->steps->len : 0; i-- > 0;) {
      const char *step = ((ScriptStep *)script->steps->pdata[i])->text;
      if (tactic_find(step) || g_str_has_prefix(step, "fusion-score"))
        return tactic_find(step);
    }
  }
  return false;
}

static char *note_on(const History *history, const Station *station, int region, Weight weight) {
  const Plan *plan = history_plan(history, station, region);
  guint first = piece_of(plan, weight.statement), second = piece_of(plan, weight.other);
  const Piece *a = plan_piece(plan, first), *b = plan_piece(plan, second);
  int shared = pieces_common_depth(a, b);
  bool are_together = shared && shared == a->depth && shared == b->depth;
  bool are_fused = are_together || shared > statements_common_depth(a->statement, b->statement);
  if (weight.value > 0 ? are_fused : !weight.value || !are_together || a == b)
    return NULL;
  if (!has_been_heard(station, region))
    return g_strdup("a score steers only the tactics that come after it, such as `auto`");
  return weight.value > 0 ? why_apart(plan, history->document->written->pdata[region], weight)
                          : why_together(plan, first, second);
}

json_t *weight_notes_json(const History *history, const Station *station, int region) {
  const Plan *plan = history_plan(history, station, region);
  json_t *notes = json_array();
  for (guint i = 0; i < plan->weights->len; i++) {
    Weight weight = g_array_index(plan->weights, Weight, i);
    bool counts = weight.kind == WEIGHT_FUSION &&
                  weight.value == plan_weight(plan, WEIGHT_FUSION, weight.statement, weight.other);
    char *note = counts ? note_on(history, station, region, weight) : NULL;
    if (note)
      json_array_append_new(notes, json_pack("{s[ss] so}", "statements",
                                             statement_label(plan->scop, weight.statement),
                                             statement_label(plan->scop, weight.other), "text",
                                             json_from_owned_text(note)));
  }
  return notes;
}
