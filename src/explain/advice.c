/* Gives the refused loops of an explanation the remedies that are found to work. */
#include "explain/explain.h"
#include "explain/remedy.h"

enum { TRIALS_FOR_A_FILE = 40 };

static bool meets(const Region *region, const Node *loop) {
  return region->first->start < loop->end && loop->start < region->last->end;
}

/* Whether none of it is optimized. */
static bool is_all_as_written(const GPtrArray *regions, const Node *loop) {
  for_each (Region, region, regions)
    if (region->patch && meets(region, loop))
      return false;
  return true;
}

static void advise(const Explanation *explanation, const FunctionReport *report, Verdict *verdict,
                   RemedyRequest request, int *trials_left) {
  g_autoptr(GArray) inner = g_array_new(FALSE, FALSE, sizeof(unsigned));
  for_each (Verdict, other, report->verdicts)
    if (other != verdict && node_is_within(other->loop, verdict->loop))
      g_array_append_vals(inner, (unsigned[]){source_locate(report->source, other->loop).line}, 1);
  Location at = source_locate(report->source, verdict->loop);
  request.source = g_str_equal(at.path, explanation->source->path) ? explanation->source : NULL;
  request.function = report->function->name;
  request.line = at.line;
  request.inner_lines = inner;
  json_t *remedy = remedy_find(&request, trials_left);
  if (!remedy)
    return;
  g_hash_table_insert(explanation->remedies, verdict,
                      arena_keep(explanation->arena, remedy, json_release));
  for_each (Verdict, other, report->verdicts)
    if (node_is_within(other->loop, verdict->loop))
      g_ptr_array_set_size(other->advice, 0);
  g_ptr_array_add(verdict->advice, (char *)field_text(remedy, "advice", ""));
}

void explanation_advise(Explanation *explanation, const Invocation *invocation,
                        const OptimizeOptions *options) {
  int trials_left = TRIALS_FOR_A_FILE;
  for_each (FunctionReport, report, explanation->functions) {
    const RemedyRequest request = {.path = explanation->source->path,
                                   .options = options,
                                   .invocation = report->regions ? invocation : NULL};
    const Node *tried = NULL;
    for_each (Verdict, verdict, report->verdicts)
      if (!(tried && node_is_within(verdict->loop, tried)) &&
          is_all_as_written(report->regions ? report->regions : explanation->regions,
                            verdict->loop)) {
        advise(explanation, report, verdict, request, &trials_left);
        tried = verdict->loop;
      }
  }
}
