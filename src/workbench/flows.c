/* Which loops carry a dependence is exact. Distances and volumes are estimates from the ranges of
   the iterators, meant for a logarithmic scale. */
#include "workbench/flows.h"

#include "transform/parts.h"
#include "transform/step.h"

#include <math.h>

typedef struct {
  const Plan *plan;
  const Sizes *sizes;
  double (*work)[MAX_LEVELS + 1]; /* a piece's instances while so many outer counters stand still */
  GHashTable *kinds;
  json_t *edges; /* by a key of their ends, array and kind */
  CarrierMemo *memo;
} Survey;

static double trip_count(const Survey *survey, const Piece *piece, int level) {
  const PlanLoop *loop = piece->loops[level];
  double trips = interval_length(linear_range(linear_new(survey->sizes, piece->values[level]),
                                              survey->sizes->iterators[piece->statement->index]));
  for (int outer = 0; outer < level; outer++)
    if (piece->loops[outer]->tile && piece->loops[outer]->origin == loop->origin)
      trips = fmin(trips, (double)piece->loops[outer]->tile / MAX(loop->tile, 1));
  return fmax(trips, 1);
}

static void estimate_work(Survey *survey) {
  for_each (Piece, piece, survey->plan->pieces) {
    double *work = survey->work[piece_index], instances = 1;
    for (int d = 0; d < piece->statement->depth; d++)
      instances *= fmax(interval_length(survey->sizes->iterators[piece->statement->index][d]), 1);
    work[piece->depth] = 1;
    for (int level = piece->depth; level-- > 0;)
      work[level] = fmin(work[level + 1] * trip_count(survey, piece, level), instances);
  }
}

static double work_of(const Survey *survey, guint first, guint end, int fixed) {
  double work = 0;
  for (guint p = first; p < end; p++)
    work += survey->work[p][fixed];
  return work;
}

/* From the middle of the source's part of the body to the middle of the sink's. */
static double distance_in_body(const Survey *survey, guint from, guint to, int depth) {
  Nest a = plan_piece(survey->plan, from)->depth > depth ? plan_nest(survey->plan, from, depth)
                                                         : (Nest){from, from + 1, depth};
  Nest b = plan_piece(survey->plan, to)->depth > depth ? plan_nest(survey->plan, to, depth)
                                                       : (Nest){to, to + 1, depth};
  return (work_of(survey, a.first, b.end, depth) + work_of(survey, a.end, b.first, depth)) / 2;
}

static double shared_bytes(const Sizes *sizes, const Dependence *dependence) {
  const Access *source = dependence->source, *sink = dependence->sink;
  GPtrArray *from = access_subscripts(sizes, source), *to = access_subscripts(sizes, sink);
  double bytes = element_bytes(source->array);
  for (guint d = 0; from && to && d < from->len; d++) {
    Interval a = linear_range(from->pdata[d], sizes->iterators[source->statement->index]);
    Interval b = linear_range(to->pdata[d], sizes->iterators[sink->statement->index]);
    bytes *= fmax(interval_length((Interval){fmax(a.low, b.low), fmin(a.high, b.high)}), 1);
  }
  return bytes;
}

typedef struct {
  unsigned carriers; /* a bit for each level */
  int depth;         /* some pair is in one iteration of so many loops; -1 if there is no pair */
  double distance;   /* of those pairs, in instances */
} Reach;

static Reach follow(Survey *survey, const Dependence *dependence, guint from, guint to) {
  const Piece *source = plan_piece(survey->plan, from), *sink = plan_piece(survey->plan, to);
  Carriers carriers = carriers_find(survey->memo, dependence, source, sink);
  LoopKind kind = dependence->is_reduction ? LOOP_REDUCTION : LOOP_SEQUENTIAL;
  for (int level = 0; level <= carriers.deepest; level++)
    if (carriers.levels >> level & 1 &&
        GPOINTER_TO_UINT(g_hash_table_lookup(survey->kinds, source->loops[level])) < kind)
      g_hash_table_insert(survey->kinds, source->loops[level], GUINT_TO_POINTER(kind));
  int common = pieces_common_depth(source, sink);
  if (carriers.is_in_body)
    return (Reach){carriers.levels, common, distance_in_body(survey, from, to, common)};
  if (carriers.deepest < 0)
    return (Reach){.depth = -1};
  Nest nest = plan_nest(survey->plan, from, carriers.deepest);
  return (Reach){carriers.levels, carriers.deepest,
                 (double)MAX(carriers.least, 1) *
                     work_of(survey, nest.first, nest.end, carriers.deepest + 1)};
}

static double real_or(const json_t *object, const char *name, double otherwise) {
  return object ? json_number_value(json_object_get(object, name)) : otherwise;
}

static void add_edge(Survey *survey, const Dependence *dependence, guint from, guint to) {
  Reach reach = follow(survey, dependence, from, to);
  if (reach.depth < 0)
    return;
  const char *array = dependence->source->array->name,
             *kind = dependence_kind_name(dependence->kind);
  g_autofree char *key = g_strdup_printf("%u %u %s %s", from, to, kind, array);
  const json_t *known = json_object_get(survey->edges, key);
  json_object_set_new(
      survey->edges, key,
      json_pack("{si si so ss si si sf sf}", "from", from, "to", to, "array", json_from_text(array),
                "kind", kind, "carriers",
                reach.carriers | (unsigned)field_number(known, "carriers", 0), "depth",
                (int)MAX(reach.depth, field_number(known, "depth", 0)), "distance",
                fmin(fmax(reach.distance, 1), real_or(known, "distance", G_MAXDOUBLE)), "bytes",
                fmax(shared_bytes(survey->sizes, dependence), real_or(known, "bytes", 0))));
}

Flows flows_find(const Plan *plan, const Sizes *sizes, CarrierMemo *memo) {
  carrier_memo_trim(memo, plan->scop);
  g_autoptr(json_t) edges = json_object();
  Survey survey = {plan,
                   sizes,
                   g_malloc0_n(plan->pieces->len, sizeof *survey.work),
                   g_hash_table_new(NULL, NULL),
                   edges,
                   memo};
  estimate_work(&survey);
  for_each (Dependence, dependence, plan->scop->dependences)
    for_each (Piece, source, plan->pieces) {
      if (source->statement != dependence->source->statement)
        continue;
      for_each (Piece, sink, plan->pieces)
        if (sink->statement == dependence->sink->statement)
          add_edge(&survey, dependence, source_index, sink_index);
    }
  g_free(survey.work);
  Flows flows = {survey.kinds, json_array()};
  const char *key;
  json_t *edge;
  json_object_foreach(edges, key, edge) json_array_append(flows.edges, edge);
  return flows;
}

void flows_clear(Flows *flows) {
  g_hash_table_unref(flows->kinds);
  json_decref(flows->edges);
}
