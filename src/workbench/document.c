/* Reads the file, and models the regions that `loopwright steps` lists. */
#include "workbench/document.h"

#include "driver/regions.h"
#include "transform/labels.h"

static json_t *extent_json(const Source *source, const Node *first, const Node *last) {
  const char *name = NULL;
  for_each (Function, function, source->functions)
    if (function->body && node_is_within(first, function->body))
      name = function->name;
  return json_pack("{so si si}", "function", json_from_text(name), "line",
                   source_position(source, first->start).line, "end_line",
                   source_position(source, last->end - 1).line);
}

static void written_free(Plan *plan) {
  Scop *scop = (Scop *)plan->scop;
  plan_free(plan);
  scop_free(scop);
}

static json_t *setup_json(const Job *job) {
  json_t *setup = json_pack("[ooob]", json_from_text(job->compiler), json_from_text(job->arguments),
                            json_from_text(job->input), job->options.reassociate);
  for (char **word = job->compiler_words; word && *word; word++)
    json_array_append_new(setup, json_from_text(*word));
  return setup;
}

Document *document_read(const Job *job, GError **error) {
  g_autoptr(Document) document = g_new(Document, 1);
  *document = (Document){
      budget_context_new(), source_read(job->file, job->options.compiler_flags, error),
      g_ptr_array_new_with_free_func((GDestroyNotify)written_free), json_array(), setup_json(job)};
  const Source *source = document->source;
  if (!source || !source_check_functions(source, job->options.functions, error))
    return NULL;
  OptimizeOptions options = job->options;
  g_autoptr(GPtrArray) models = g_ptr_array_new();
  options.only_lists = true;
  options.models = models;
  Tactics tactics = {.reassociates = options.reassociate || source->dialect.fast_math};
  g_autoptr(Steering) steering = steering_new(source, &options, tactics, error);
  if (!steering)
    return NULL;
  g_autoptr(GPtrArray) left =
      regions_optimize(document->ctx, source, options.functions, tactics, steering);
  for_each (Region, region, left) {
    json_t *entry = extent_json(source, region->first, region->last);
    json_object_set_new(entry, "reason", json_from_text(region->outcome));
    json_array_append_new(document->left, entry);
  }
  for_each (Scop, scop, models) {
    Plan *plan = plan_as_written(scop, tactics.reassociates);
    plan_label(plan);
    g_ptr_array_add(document->written, plan);
  }
  return g_steal_pointer(&document);
}

void document_free(Document *document) {
  g_ptr_array_unref(document->written);
  json_decref(document->left);
  json_decref(document->setup);
  g_clear_pointer(&document->source, source_free);
  isl_ctx_free(document->ctx);
  g_free(document);
}

int document_region_at(const Document *document, unsigned line) {
  for_each (Plan, plan, document->written)
    if (line >= source_position(document->source, plan->scop->first->start).line &&
        line <= source_position(document->source, plan->scop->last->end - 1).line)
      return (int)plan_index;
  return -1;
}

json_t *document_regions(const Document *document) {
  json_t *regions = json_array();
  for_each (Plan, plan, document->written)
    json_array_append_new(regions,
                          extent_json(document->source, plan->scop->first, plan->scop->last));
  return regions;
}

json_t *document_json(const Document *document) {
  const Source *source = document->source;
  return json_pack("{so so so sO}", "path", json_from_text(source->path), "text",
                   json_from_text(source->text), "regions", document_regions(document), "left",
                   document->left);
}
