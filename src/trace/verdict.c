/* What a trace comes to, and what to do next, in sentences. */
#include "model/verdict.h"
#include "trace/report.h"

#include <string.h>

typedef struct {
  const json_t *report, *loops;
  GString *verdict, *next;
  const char *scope; /* "in this run" */
} Judgement;

static bool has_kind(const json_t *loop, LoopKind kind) {
  return g_str_equal(field_text(loop, "kind", "?"), loop_kind_name(kind));
}

static bool is_reduction_of(const json_t *loop, const char *name) {
  const json_t *names = json_object_get(loop, "reductions");
  for (size_t i = 0; i < json_array_size(names); i++)
    if (g_strcmp0(json_string_value(json_array_get(names, i)), name) == 0)
      return true;
  return false;
}

/* Of the arrays that it carries, those that it only updates or else the others. */
static char *carried_names(const json_t *loop, bool reductions, const char *before,
                           const char *after, const char *between) {
  GString *names = g_string_new(NULL);
  const char *name;
  json_t *kinds;
  json_object_foreach(json_object_get(loop, "carries"), name, kinds) {
    if (is_reduction_of(loop, name) == reductions)
      g_string_append_printf(names, "%s%s%s%s", names->len ? between : "", before, name, after);
  }
  return g_string_free(names, FALSE);
}

static char *scope_of(const json_t *report) {
  long executions = field_number(report, "executions", 0),
       traced = field_number(report, "executions_traced", 0);
  if (json_is_string(json_object_get(report, "window")))
    return g_strdup_printf("in the window %s", field_text(report, "window", "?"));
  if (executions == MAX(traced, 1))
    return g_strdup("in this run");
  if (!field_number(report, "execution", 0))
    return g_strdup_printf("in %ld of its executions", traced);
  return g_strdup_printf("in execution %ld", field_number(report, "execution", 0));
}

static void say_loop(const Judgement *judgement, const json_t *loop, const char *article) {
  g_string_append_printf(judgement->verdict, "%s loop %s", article, field_text(loop, "name", "?"));
  if (!json_object_get(judgement->report, "transforms"))
    g_string_append_printf(judgement->verdict, " on line %ld", field_number(loop, "line", 0));
}

static void say_example(const Judgement *judgement, const json_t *loop) {
  g_autofree char *example = trace_arrow_text(json_object_get(loop, "example"),
                                              json_object_get(judgement->report, "axes"));
  g_string_append_printf(judgement->verdict, ": there is %s %s.",
                         strchr("ao", *example) ? "an" : "a", example);
}

static void advise(const Judgement *judgement, const char *sentence) {
  g_string_append_printf(judgement->next, "%s%s", judgement->next->len ? " " : "", sentence);
}

static void advise_on_gaps(const Judgement *judgement) {
  const json_t *report = judgement->report;
  if (json_is_false(json_object_get(report, "complete"))) {
    g_string_append_printf(
        judgement->verdict, " What %s touches was not seen.",
        field_text(json_array_get(json_object_get(report, "unseen"), 0), "name", "?"));
    advise(judgement,
           "Give the unseen code's source after --, or make sure that it keeps no state.");
  }
  if (field_number(report, "execution", 0) && field_number(report, "executions", 0) > 1)
    advise(judgement, "`--execution all` checks the other executions too.");
}

static void judge_free_loop(const Judgement *judgement, const json_t *loop) {
  g_autofree char *sums = carried_names(loop, true, "`", "`", " and ");
  if (*sums)
    g_string_append_printf(judgement->verdict,
                           " is a reduction %s: only updates of %s order its iterations.",
                           judgement->scope, sums);
  else
    g_string_append_printf(judgement->verdict, " is parallel %s.", judgement->scope);
  advise_on_gaps(judgement);
  if (json_object_get(judgement->report, "transforms"))
    advise(judgement, "Write the loops in this order, and trace them again.");
  else if (json_array_size(json_object_get(judgement->report, "private")))
    advise(judgement, "Declare the private arrays inside the loop, and trace it again.");
  else if (field_is_true(loop, "proven") || *sums)
    advise(judgement, field_is_true(loop, "proven")
                          ? "Loopwright sees that without a run; `loopwright "
                            "explain` says what it does with the loop."
                          : "Updates in another order may round differently; "
                            "`loopwright explain` says what can be done.");
  else
    advise(judgement,
           "`loopwright explain` says whether it gets threads already. If not, and it is parallel "
           "for every input, put `#pragma loopwright independent` before it.");
}

static const json_t *free_loop_in(const json_t *loops, size_t root) {
  const json_t *best = NULL;
  for (size_t i = root + 1; i < json_array_size(loops); i++) {
    const json_t *loop = json_array_get(loops, i);
    if (has_kind(loop, LOOP_PARALLEL) && field_is_true(loop, "repeated") &&
        (!best || field_number(loop, "depth", 0) < field_number(best, "depth", 0)))
      best = loop;
  }
  return best;
}

static void judge_sequential_loop(const Judgement *judgement, const json_t *loop,
                                  const json_t *inner) {
  const double worthwhile = 2;
  double parallelism = json_number_value(json_object_get(judgement->report, "parallelism"));
  g_string_append(judgement->verdict, " is sequential");
  say_example(judgement, loop);
  if (!g_str_equal(field_text(json_object_get(loop, "example"), "kind", "?"), "flow")) {
    g_autofree char *options = carried_names(loop, false, "--private ", "", " ");
    g_string_append(judgement->verdict, " No value flows that way: it only reuses memory.");
    g_string_append_printf(
        judgement->next,
        "Write to a second array, or declare a scratch array inside the loop; `%s` shows the gain.",
        options);
  } else if (inner) {
    say_loop(judgement, inner, " The inner");
    judge_free_loop(judgement, inner);
  } else if (parallelism >= worthwhile) {
    g_string_append_printf(judgement->verdict,
                           " Still, %.3g iterations could run at once on average.", parallelism);
    advise(judgement,
           "`loopwright explain` says whether `cc` finds such an order. If subscripts come from "
           "tables, `opt --strategy inspect` finds one in each run.");
  } else {
    advise(judgement,
           "Nearly every iteration waits for the one before. If only a small part of each does, "
           "`loopwright explain` says whether the rest is shared among threads; otherwise they "
           "need another algorithm.");
  }
}

static void judge_nest(const Judgement *judgement) {
  size_t root = json_is_null(json_object_get(judgement->report, "execution")) &&
                !json_object_get(judgement->report, "transforms") &&
                json_array_size(judgement->loops) > 1;
  const json_t *loop = json_array_get(judgement->loops, root);
  say_loop(judgement, loop, "The");
  if (!field_is_true(loop, "repeated")) {
    g_string_append(judgement->verdict, " ran only one iteration, which shows nothing.");
    advise(judgement, json_is_string(json_object_get(judgement->report, "window"))
                          ? "Widen the window, or trace an inner loop."
                          : "Trace a larger input, or an inner loop.");
  } else if (has_kind(loop, LOOP_SEQUENTIAL)) {
    judge_sequential_loop(judgement, loop, free_loop_in(judgement->loops, root));
  } else {
    judge_free_loop(judgement, loop);
  }
}

/* Returns whether all hold; NULL if there is none. */
static json_t *judge_assertions(const Judgement *judgement) {
  bool hold = true;
  for (size_t i = 0; i < json_array_size(judgement->loops); i++) {
    const json_t *loop = json_array_get(judgement->loops, i);
    if (!field_is_true(loop, "asserted"))
      continue;
    bool holds = field_is_true(loop, "independent");
    g_autofree char *sums = carried_names(loop, true, "`", "`", " and ");
    say_loop(judgement, loop, judgement->verdict->len ? " The" : "The");
    g_string_append_printf(judgement->verdict, " is asserted to be independent, and that %s %s",
                           !holds                            ? "did NOT hold"
                           : field_is_true(loop, "repeated") ? "held"
                                                             : "was not put to the test",
                           judgement->scope);
    if (holds && *sums)
      g_string_append_printf(judgement->verdict, ", but for updates of %s, whose order is kept.",
                             sums);
    else if (holds)
      g_string_append(judgement->verdict,
                      field_is_true(loop, "repeated") ? "." : ": it never ran two iterations.");
    else
      say_example(judgement, loop);
    hold &= holds;
  }
  if (!judgement->verdict->len)
    return NULL;
  if (hold)
    advise_on_gaps(judgement);
  advise(judgement, hold ? "A run speaks for one input, so try those that differ most."
                         : "Remove that pragma: with it, results may be wrong.");
  return json_boolean(hold);
}

void trace_report_add_verdict(json_t *report) {
  g_autoptr(GString) verdict = g_string_new(NULL), next = g_string_new(NULL);
  g_autofree char *scope = scope_of(report);
  const Judgement judgement = {report, json_object_get(report, "loops"), verdict, next, scope};
  json_t *hold = judge_assertions(&judgement);
  if (!hold)
    judge_nest(&judgement);
  json_object_update_new(report, json_pack("{s:o?,s:s,s:s}", "assertions_hold", hold, "verdict",
                                           verdict->str, "next", next->str));
}
