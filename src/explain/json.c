/* The explanation for tools. docs/explain.md lists the fields. */
#include "explain/explain.h"

static json_t *texts_json(const GPtrArray *texts) {
  json_t *list = json_array();
  for_each (char, text, texts)
    json_array_append_new(list, json_from_text(text));
  return list;
}

static json_t *span_json(const Source *source, const Node *node) {
  Location location = source_locate(source, node);
  json_t *span = json_pack("{si si si si}", "line", location.line, "column", location.column,
                           "end_line", location.end_line, "end_column", location.end_column);
  if (!g_str_equal(location.path, source->path))
    json_object_set_new(span, "file", json_from_text(location.path));
  return span;
}

static json_t *mention_json(const Source *source, const Mention *mention) {
  json_t *span = span_json(source, &mention->node);
  json_object_set_new(span, "text", json_from_text(mention->text));
  return span;
}

static json_t *bound_json(long bound) {
  return bound == G_MININT64 || bound == G_MAXINT64 ? json_null() : json_integer(bound);
}

static json_t *carried_json(const Source *source, const Carried *carried) {
  static const char *const kinds[] = {"flow", "anti", "output"};
  json_t *distances = json_array();
  for (const Distance *d = carried->distances; d < carried->distances + carried->distance_count;
       d++)
    json_array_append_new(distances,
                          json_pack("{so so so}", "loop", json_from_text(d->loop), "min",
                                    bound_json(d->least), "max", bound_json(d->greatest)));
  return json_pack("{ss sb sb so so so}", "kind", kinds[carried->kind], "reduction",
                   carried->is_reduction, "depends_on_data", carried->depends_on_data, "source",
                   mention_json(source, &carried->source), "sink",
                   mention_json(source, &carried->sink), "distances", distances);
}

json_t *verdict_json(const Source *source, const Verdict *verdict) {
  json_t *loop = span_json(source, verdict->loop), *carried = json_array(), *strides = json_array();
  for_each (Carried, dependence, verdict->carried)
    json_array_append_new(carried, carried_json(source, dependence));
  for_each (AccessStride, stride, verdict->strides)
    json_array_append_new(strides, json_pack("{so so}", "access", json_from_text(stride->access),
                                             "stride", json_from_text(stride->stride)));
  json_object_set_new(loop, "kind", json_string(loop_kind_name(verdict->kind)));
  json_object_set_new(loop, "reason", json_from_text(verdict->reason));
  json_object_set_new(loop, "iterator", json_from_text(verdict->iterator));
  json_object_set_new(loop, "depth", json_integer(verdict->depth));
  json_object_set_new(loop, "obstacle",
                      verdict->obstacle ? mention_json(source, verdict->obstacle) : json_null());
  json_object_set_new(loop, "dependences", carried);
  json_object_set_new(loop, "private", texts_json(verdict->privates));
  json_object_set_new(loop, "strides", strides);
  json_object_set_new(loop, "assumptions", texts_json(verdict->assumptions));
  json_object_set_new(loop, "advice", texts_json(verdict->advice));
  return loop;
}

static json_t *region_json(const Source *source, const Region *region) {
  Location start = source_locate(source, region->first);
  return json_pack("{si si sb so so*}", "line", start.line, "end_line",
                   source_locate(source, region->last).end_line, "changed", region->patch != NULL,
                   "outcome", json_from_text(region->outcome), "file",
                   g_str_equal(start.path, source->path) ? NULL : json_from_text(start.path));
}

json_t *explanation_json(const Explanation *explanation) {
  json_t *loops = json_array(), *regions = json_array();
  for_each (FunctionReport, report, explanation->functions) {
    for_each (Verdict, verdict, report->verdicts) {
      json_t *loop = verdict_json(report->source, verdict);
      json_object_set_new(loop, "function", json_from_text(report->function->name));
      const json_t *remedy = g_hash_table_lookup(explanation->remedies, verdict);
      if (remedy)
        json_object_update_new(loop, json_pack("{sO sO}", "edit", json_object_get(remedy, "edit"),
                                               "changes", json_object_get(remedy, "changes")));
      json_array_append_new(loops, loop);
    }
    for_each (Region, region, report->regions ? report->regions : explanation->regions)
      if (node_is_within(region->first, report->function->body))
        json_array_append_new(regions, region_json(report->source, region));
  }
  return json_pack("{si so so so}", "version", EXPLANATION_VERSION, "file",
                   json_from_text(explanation->source->path), "loops", loops, "regions", regions);
}
