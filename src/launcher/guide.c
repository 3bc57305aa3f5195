/* A profile may come from another checkout, so a file is known by its last name. Once it has
   changed, its lines mean nothing, and all the loops of a function that was hot are. */
#include "launcher/guide.h"

#include "launcher/record.h"
#include "transform/script.h"

static const double least_hot_share = 0.005;

static const char *last_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* A loop that is cheap because it was optimized must stay so. */
static bool is_hot(const json_t *loop) {
  return field_real(loop, "share") >= least_hot_share ||
         field_real(json_object_get(loop, "endings"), "new_loops");
}

static bool is_hot_in(const json_t *loop, const char *path) {
  return is_hot(loop) && g_str_equal(last_name(field_text(loop, "file", "")), last_name(path));
}

bool profile_concerns(const json_t *profile, const Preprocessed *text) {
  for (guint i = 0; i < text->passages->len; i++) {
    const Passage *passage = &g_array_index(text->passages, Passage, i);
    for_each_json (loop, passage->is_standard ? NULL : json_object_get(profile, "loops"))
      if (is_hot_in(loop, passage->path))
        return true;
  }
  return false;
}

typedef struct {
  const json_t *profile;
  const Source *source;
  GHashTable *checksums; /* by path */
} Guide;

static bool is_current(const Guide *guide, const json_t *loop, const char *path) {
  if (!g_hash_table_contains(guide->checksums, path))
    g_hash_table_insert(guide->checksums, (char *)path, record_checksum(path));
  const json_t *unit =
      json_array_get(json_object_get(guide->profile, "units"), field_number(loop, "unit", -1));
  return g_strcmp0(g_hash_table_lookup(guide->checksums, path),
                   field_text(json_object_get(unit, "files"), field_text(loop, "file", ""), "")) ==
         0;
}

static void mark_loop(const Guide *guide, Node *node) {
  Location at = source_locate(guide->source, node);
  node->is_cold = true;
  for_each_json (loop, json_object_get(guide->profile, "loops")) {
    if (!is_hot_in(loop, at.path) ||
        !g_str_equal(field_text(loop, "function", ""), node_function(node)->name))
      continue;
    bool has_lines = is_current(guide, loop, at.path);
    node->is_cold &= has_lines && (at.end_line < field_number(loop, "line", 0) ||
                                   at.line > field_number(loop, "end_line", 0));
    for_each_json (member, has_lines ? json_object_get(loop, "nest") : NULL)
      if (field_number(member, "line", 0) == at.line &&
          field_number(member, "column", 0) == at.column)
        node->usual_trips = MAX(field_number(member, "most_trips", 0), 0);
  }
  node->is_hot = !node->is_cold;
}

static void mark_loops(const Guide *guide, Node *node) {
  if (node && node_repeats(node))
    mark_loop(guide, node);
  for (int i = 0; node && i < node->child_count; i++)
    mark_loops(guide, node->children[i]);
}

void profile_mark_loops(const json_t *profile, const Source *source) {
  g_autoptr(GHashTable) checksums = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  for_each (Function, function, source->functions)
    mark_loops(&(Guide){profile, source, checksums}, function->body);
}

GPtrArray *scripts_for_source(const GPtrArray *scripts, const char *source) {
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  g_autofree char *whole = g_canonicalize_filename(source, NULL);
  for (guint i = 0; scripts && i < scripts->len; i++) {
    const Script *script = scripts->pdata[i];
    g_autofree char *named = script_source(script);
    g_autofree char *name =
        named ? g_steal_pointer(&named) : compiler_output_name(script->name, "c");
    g_autofree char *ending = g_build_filename("/", name, NULL);
    if (g_str_has_suffix(whole, ending))
      g_ptr_array_add(chosen, (void *)script);
  }
  return chosen->len ? g_steal_pointer(&chosen) : NULL;
}
