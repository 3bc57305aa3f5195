/* Lists the loops of a source for its record. The first loop of a changed region stands for all of
   it, as the new loops need not keep them apart. */
#include "codegen/tally.h"
#include "frontend/counting.h"
#include "launcher/record.h"
#include "launcher/record_work.h"
#include "project/imports.h"

typedef struct {
  const Source *source;
  GHashTable *regions; /* a statement -> the last Region that it is one of */
  GHashTable *leaders; /* a changed Region -> 1 + the index of its first loop */
  json_t *files, *loops;
} Lister;

static json_int_t file_index(const Lister *lister, const char *path) {
  g_autoptr(json_t) name = json_from_text(path);
  for_each_json (file, lister->files)
    if (json_equal(file, name))
      return (json_int_t)file_index;
  json_array_append(lister->files, name);
  return (json_int_t)json_array_size(lister->files) - 1;
}

static void add_counting(json_t *entry, const Node *loop) {
  Counting counting;
  gint64 start, bound;
  if (!loop_counting(loop, &counting))
    return;
  json_object_set_new(entry, "iterator", json_from_text(counting.counter->name));
  if (node_integer_value(counting.start, &start) && node_integer_value(counting.bound, &bound))
    json_object_set_new(entry, "trips",
                        json_real(counting_trips(&counting, (double)start, (double)bound)));
}

/* `outer` is the index of the loop round it, or -1. Returns its own. */
static int add_loop(const Lister *lister, const Node *loop, const Region *region, int outer) {
  int index = (int)json_array_size(lister->loops);
  bool is_changed = region && region->patch;
  int leader = GPOINTER_TO_INT(g_hash_table_lookup(lister->leaders, region)) - 1;
  bool leads = is_changed && leader < 0;
  Location at = source_locate(lister->source, leads ? region->first : loop);
  json_t *entry = json_pack(
      "{sI so si si si si si}", "file", file_index(lister, at.path), "function",
      json_from_text(node_function(loop)->name), "line", at.line, "column", at.column, "end_line",
      leads ? source_locate(lister->source, region->last).end_line : at.end_line, "outer", outer,
      "parent", MAX(outer, leader));
  add_counting(entry, loop);
  if (region && (leads || !is_changed))
    json_object_set_new(entry, "outcome",
                        json_from_owned_text(imports_plain_names(region->outcome)));
  if (leads) {
    g_hash_table_insert(lister->leaders, (void *)region, GINT_TO_POINTER(index + 1));
    json_object_update_new(entry,
                           json_pack("{sb sb sb sI so}", "changed", true, "threaded",
                                     region->is_threaded, "shared", region->is_shared, "key",
                                     (json_int_t)tally_key(lister->source, region->first), "arrays",
                                     statements_arrays(region->first, region->last)));
  }
  if (is_changed)
    json_object_set_new(entry, "operations", json_real(loop_operations(loop)));
  json_array_append_new(lister->loops, entry);
  return index;
}

static void list_loops(const Lister *lister, const Node *node, const Region *region, int outer) {
  if (!node)
    return;
  const Region *own = g_hash_table_lookup(lister->regions, node);
  region = own && (own->patch || !region || !region->patch) ? own : region;
  if (node_repeats(node))
    outer = add_loop(lister, node, region, outer);
  for (int i = 0; i < node->child_count; i++)
    list_loops(lister, node->children[i], region, outer);
}

json_t *record_loops(const Source *source, const GPtrArray *regions) {
  g_autoptr(Arena) arena = arena_new();
  Lister lister = {source, arena_table(arena), arena_table(arena), json_array(), json_array()};
  for_each (Region, region, regions)
    for (int i = region->first->position; i <= region->last->position; i++)
      g_hash_table_insert(lister.regions, region->first->parent->children[i], region);
  for_each (Function, function, source->functions)
    if (!function->is_imported && source_may_run(source, function))
      list_loops(&lister, function->body, NULL, -1);
  return json_pack("{so so}", "files", lister.files, "loops", lister.loops);
}
