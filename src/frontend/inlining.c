/* Whether a function's body would mean the same if it were printed where it is called. */
#include "frontend/reader.h"

typedef struct {
  const Source *source;
  const Node *place;
} Site;

static bool is_nameable(const Site *site, const char *text, const Node *use) {
  return text && !source_unnameable(site->source, text, use, site->place);
}

static bool has_settled_macros(const Site *site, const Node *constant) {
  g_autoptr(GPtrArray) macros =
      macros_reached(site->source->reader, constant->file, (Range){constant->start, constant->end});
  for_each (Macro, macro, macros)
    if (macro->definitions->len > 1 || macro->is_undefined || macro->counts_lines)
      return false;
  return node_function(constant)->order < node_function(site->place)->order;
}

static bool would_change(const Node *node, const void *data) {
  const Site *site = data;
  switch (node->kind) {
  case NODE_VARIABLE:
    return node->variable->storage >= STORAGE_STATIC &&
           !is_nameable(site, node->variable->name, node);
  case NODE_CONSTANT:
    return node->variable || !is_nameable(site, node->text, node) ||
           !has_settled_macros(site, node);
  case NODE_CALL:
    return !is_nameable(site, node->function->name, node);
  case NODE_CAST:
    return !node->is_implicit && !is_nameable(site, node->type->spelling, node);
  default:
    return node->kind == NODE_OPAQUE;
  }
}

/* Or `void`, which is the only type of its kind that an inlined function may return. */
static bool is_assignable(const Source *source, const Type *type) {
  if (type->kind != TYPE_RECORD)
    return type->kind != TYPE_OTHER || type->bytes <= 1;
  g_autoptr(GArray) members = source_members(source, type);
  for (guint i = 0; i < members->len; i++) {
    const Type *own = type_without_arrays(g_array_index(members, Member, i).type);
    if (own->is_const || (own->kind == TYPE_RECORD && !is_assignable(source, own)))
      return false;
  }
  return true;
}

bool source_may_inline(const Source *source, const Function *function, const Node *place) {
  const Site site = {source, place};
  if (!function->body || function->has_labels || function->is_called_as_is ||
      source->dialect.has_own_options || source->dialect.has_other_targets ||
      !is_assignable(source, function->result) ||
      !is_nameable(&site, function->result->spelling, function->body))
    return false;
  for_each (Variable, variable, function->variables)
    if (variable->is_configurable || variable->type->is_volatile ||
        !is_nameable(&site, variable->type->spelling, function->body))
      return false;
  return !node_find(function->body, would_change, &site);
}
