/* Reads the file, and models the regions that `loopwright steps` lists. */
#include "workbench/document.h"

#include "driver/regions.h"
#include "support/files.h"
#include "transform/labels.h"

typedef struct {
  const Source *source;
  unsigned line, column;
} Wanted;

static bool starts_at(const Node *node, const void *data) {
  const Wanted *wanted = data;
  if (!node_repeats(node) || node->file != wanted->source->file)
    return false;
  Position start = source_position(wanted->source, node->start);
  return start.line == wanted->line && start.column == wanted->column;
}

static const Node *loop_at(const Source *source, unsigned line, unsigned column) {
  const Node *found = NULL;
  for_each (Function, function, source->functions)
    if (!found && function->body)
      found = node_find(function->body, starts_at, &(Wanted){source, line, column});
  return found;
}

/* The last neighbouring nest that starts by `line` and before the offset `next`. */
static const Node *last_nest(const Source *source, const Node *first, unsigned line, guint next) {
  const Node *last = first, *block = first->parent;
  for (int i = first->position + 1; block->kind == NODE_BLOCK && i < block->child_count; i++) {
    const Node *sibling = block->children[i];
    if (sibling->end > next || source_position(source, sibling->start).line > line)
      break;
    last = node_repeats(sibling) ? sibling : last;
  }
  return last;
}

static unsigned fetch_number(const GMatchInfo *match, int group) {
  g_autofree char *digits = g_match_info_fetch(match, group);
  return digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
}

static void add_region(Document *document, const Node *first, const Node *last, bool reassociates) {
  g_auto(Obstacle) obstacle = {0};
  const Scop *scop = scop_build(document->ctx, document->source, first, last, &obstacle);
  if (!scop)
    return;
  Plan *plan = plan_as_written(scop, reassociates);
  plan_label(plan);
  g_ptr_array_add(document->written, plan);
}

/* The listing gives each region's start, and then a label for each of its loops and statements. */
static void add_listed(Document *document, const char *listing, bool reassociates) {
  g_autoptr(GRegex) form = g_regex_new(":(\\d+):(\\d+): region$|^[@S](\\d+)\\w*  ",
                                       G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  const Source *source = document->source;
  const Node *first = NULL;
  unsigned last_line = 0;
  for (g_regex_match(form, listing, 0, &match);; g_match_info_next(match, NULL)) {
    bool has_more = g_match_info_matches(match);
    if (has_more && fetch_number(match, 3)) {
      last_line = MAX(last_line, fetch_number(match, 3));
      continue;
    }
    const Node *next =
        has_more ? loop_at(source, fetch_number(match, 1), fetch_number(match, 2)) : NULL;
    if (first)
      add_region(document, first,
                 last_nest(source, first, last_line, next ? next->start : G_MAXUINT), reassociates);
    if (!has_more)
      return;
    first = next;
    last_line = 0;
  }
}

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

Document *document_read(const Job *job, GError **error) {
  g_autoptr(Document) document = g_new(Document, 1);
  *document =
      (Document){budget_context_new(), source_read(job->file, job->options.compiler_flags, error),
                 g_ptr_array_new_with_free_func((GDestroyNotify)written_free), json_array()};
  const Source *source = document->source;
  if (!source || !source_check_functions(source, job->options.functions, error))
    return NULL;
  OptimizeOptions options = job->options;
  options.only_lists = true;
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
  add_listed(document, steering_listing(steering), tactics.reassociates);
  return g_steal_pointer(&document);
}

void document_free(Document *document) {
  g_ptr_array_unref(document->written);
  json_decref(document->left);
  g_clear_pointer(&document->source, source_free);
  isl_ctx_free(document->ctx);
  g_free(document);
}

bool document_is_current(const Document *document) {
  const Source *source = document->source;
  g_autoptr(GString) text = file_read(source->path, NULL);
  return text && text->len == source->length && !memcmp(text->str, source->text, text->len);
}

int document_region_at(const Document *document, unsigned line) {
  for_each (Plan, plan, document->written)
    if (line >= source_position(document->source, plan->scop->first->start).line &&
        line <= source_position(document->source, plan->scop->last->end - 1).line)
      return (int)plan_index;
  return -1;
}

json_t *document_json(const Document *document) {
  const Source *source = document->source;
  json_t *regions = json_array();
  for_each (Plan, plan, document->written)
    json_array_append_new(regions, extent_json(source, plan->scop->first, plan->scop->last));
  return json_pack("{so so so sO}", "path", json_from_text(source->path), "text",
                   json_from_text(source->text), "regions", regions, "left", document->left);
}
