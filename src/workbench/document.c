/* Reads the file, and models the regions that `loopwright steps` lists. */
#include "workbench/document.h"

#include "driver/regions.h"
#include "explain/explain.h"
#include "transform/labels.h"
#include "workbench/census.h"

static const Function *function_round(const Source *source, const Node *node) {
  for_each (Function, function, source->functions)
    if (function->body && node_is_within(node, function->body))
      return function;
  return NULL;
}

/* With the parameters of its function that are "integers". */
static json_t *extent_json(const Source *source, const Node *first, const Node *last) {
  const Function *function = function_round(source, first);
  json_t *integers = json_array();
  for_each (Variable, parameter, function->parameters)
    if (parameter->type->kind == TYPE_INTEGER)
      json_array_append_new(integers, json_from_text(parameter->name));
  return json_pack("{so si si so}", "function", json_from_text(function->name), "line",
                   source_position(source, first->start).line, "end_line",
                   source_position(source, last->end - 1).line, "integers", integers);
}

static void written_free(Plan *plan) {
  Scop *scop = (Scop *)plan->scop;
  plan_free(plan);
  scop_free(scop);
}

static void note_left(Document *document, const GPtrArray *left) {
  const Job *job = document->job;
  g_autoptr(GPtrArray) outlooks =
      left->len ? project_outlooks(job->file, job->compiler_words, job->database, &job->options)
                : g_ptr_array_new();
  for_each (Region, region, left) {
    json_t *entry = extent_json(document->source, region->first, region->last);
    g_autoptr(GString) reason = g_string_new(region->outcome);
    g_string_replace(reason, LEFT_AS_WRITTEN, "not modelled: ", 1); /* it may yet be shared */
    for_each (Outlook, outlook, outlooks)
      if (outlook->line == field_number(entry, "line", 0))
        g_string_append_printf(reason, ". %s", outlook->text);
    json_object_set_new(entry, "reason", json_from_text(reason->str));
    json_array_append_new(document->left, entry);
  }
}

Document *document_read(const Job *job, GError **error) {
  g_autoptr(Document) document = g_new(Document, 1);
  *document = (Document){.job = job,
                         .ctx = budget_context_new(),
                         .source = optimize_read(job->file, &job->options, error),
                         .written = g_ptr_array_new_with_free_func((GDestroyNotify)written_free),
                         .left = json_array(),
                         .carriers = carrier_memo_new(),
                         .checksums = json_object()};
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
  note_left(document, left);
  for_each (Scop, scop, models) {
    Plan *plan = plan_as_written(scop, tactics.reassociates);
    plan_label(plan);
    g_ptr_array_add(document->written, plan);
  }
  document->census = census_take(source, document->written);
  return g_steal_pointer(&document);
}

void document_free(Document *document) {
  g_hash_table_unref(document->carriers);
  g_ptr_array_unref(document->written);
  json_decref(document->left);
  json_decref(document->census);
  json_decref(document->checksums);
  g_clear_pointer(&document->source, source_free);
  isl_ctx_free(document->ctx);
  g_free(document);
}

bool document_region_holds(const Document *document, int region, unsigned line) {
  if (region < 0 || region >= (int)document->written->len)
    return false;
  const Scop *scop = ((Plan *)document->written->pdata[region])->scop;
  return line >= source_position(document->source, scop->first->start).line &&
         line <= source_position(document->source, scop->last->end - 1).line;
}

int document_region_at(const Document *document, unsigned line) {
  for (int region = 0; region < (int)document->written->len; region++)
    if (document_region_holds(document, region, line))
      return region;
  return -1;
}

const char *document_reason_at(const Document *document, unsigned line) {
  const char *reason = NULL;
  const json_t *nest;
  size_t index;
  json_array_foreach(document->left, index, nest) {
    if (line >= field_number(nest, "line", 0) && line <= field_number(nest, "end_line", 0))
      reason = field_text(nest, "reason", NULL);
  }
  return reason;
}

const char *document_function_of(const Document *document, int region) {
  return function_round(document->source, ((Plan *)document->written->pdata[region])->scop->first)
      ->name;
}

static bool defines_main(const Source *source) {
  for_each (Function, function, source->functions)
    if (g_str_equal(function->name, "main"))
      return true;
  return false;
}

/* Another source or an object may hold the main. */
static bool has_other_inputs(const Job *job) {
  g_autoptr(CompilerLine) line = compiler_line_parse(job->compiler_words, NULL);
  g_autoptr(GPtrArray) inputs = words_new();
  compiler_line_select(line, ROLE_SOURCE | ROLE_INPUT, inputs);
  return inputs->len;
}

static json_t *document_regions(const Document *document) {
  json_t *regions = json_array();
  for_each (Plan, plan, document->written)
    json_array_append_new(regions,
                          extent_json(document->source, plan->scop->first, plan->scop->last));
  return regions;
}

json_t *document_json(const Document *document) {
  const Source *source = document->source;
  return json_pack("{so so so sO ss}", "path", json_from_text(source->path), "text",
                   json_from_text(source->text), "regions", document_regions(document), "left",
                   document->left, "main",
                   defines_main(source)              ? "here"
                   : has_other_inputs(document->job) ? "elsewhere"
                                                     : "none");
}
