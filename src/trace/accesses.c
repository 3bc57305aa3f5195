/* The probes round reads, writes and declarations. Each keeps its expression's type and value, and
   evaluates it once. */
#include "trace/prober.h"

#include <string.h>

static bool is_member(const Node *node) {
  return node->kind == NODE_MEMBER ||
         (node->construct == CONSTRUCT_ANONYMOUS_MEMBER && node->child_count == 1);
}

bool is_object(const Node *node) {
  return node->kind == NODE_VARIABLE || node->kind == NODE_INDEX ||
         node->kind == NODE_DEREFERENCE || is_member(node) ||
         node->construct == CONSTRUCT_COMPLEX_PART;
}

/* The object that this one is a part of, or NULL if a pointer leads to it. */
static const Node *whole_of(const Node *object) {
  const Node *base = object->child_count ? object->children[0] : NULL;
  return base && base->type->kind != TYPE_POINTER &&
                 (object->kind == NODE_INDEX || base->type->kind != TYPE_ARRAY)
             ? base
             : NULL;
}

/* A bit-field, or a lane of a vector, has no address: it counts as all that holds it. */
static bool lacks_address(const Node *object) {
  if (object->kind == NODE_OPAQUE)
    return !is_member(object) || object->type->kind <= TYPE_BOOL;
  return object->is_bit_field ||
         (object->kind == NODE_INDEX && !type_is_indexable(object->children[0]->type));
}

static const Node *outermost(const Node *object) {
  while (is_object(object) && whole_of(object))
    object = whole_of(object);
  return object;
}

static Use use_of(const Prober *prober, const Node *object) {
  object = outermost(object);
  if (object->kind == NODE_VARIABLE)
    return variable_use(prober->in_nest ? prober->nest : NULL, object->variable, object);
  return is_object(object) ? USE_MEMORY : USE_IGNORED;
}

const char *probe_name(Prober *prober, const Node *node) {
  if (node->variable && node->kind != NODE_CONSTANT)
    return node->variable->name;
  if (node->kind == NODE_CALL)
    return TEXT(prober, "%s()", node->function->name);
  if (node->child_count == 0)
    return "memory";
  const Node *base = node->children[0];
  if (node->kind == NODE_MEMBER)
    return TEXT(prober, "%s%s%s", probe_name(prober, base),
                base->kind == NODE_DEREFERENCE ? "->" : ".", node->text);
  bool is_second = node->kind == NODE_CONDITIONAL ||
                   (node->kind == NODE_BINARY && !type_is_indexable(base->type));
  return probe_name(prober, node->children[is_second]);
}

guint probe_array(Prober *prober, const Node *node) {
  return trace_array(prober->trace, probe_name(prober, node));
}

const char *temporary_event(Prober *prober, SiteKind kind, const Variable *variable) {
  GHashTable *slots = prober->temporaries;
  if (!g_hash_table_contains(slots, variable))
    g_hash_table_insert(slots, (void *)variable, GUINT_TO_POINTER(g_hash_table_size(slots)));
  guint site = site_add(prober, kind, trace_array(prober->trace, variable->name),
                        GPOINTER_TO_UINT(g_hash_table_lookup(slots, variable)));
  return TEXT(prober, "lw_trace_if(lw_chosen, %u, 0)", site);
}

/* An event about the object `*pointer`. */
static const char *memory_event(Prober *prober, SiteKind kind, guint array, const Type *type,
                                const char *pointer) {
  bool is_sized = type->bytes > 0 && type->bytes <= G_MAXINT32;
  guint site = site_add(prober, kind, array, is_sized ? type->bytes : 0);
  if (!is_sized)
    return TEXT(prober, "lw_trace_range(%u, %s, sizeof *%s)", site, pointer, pointer);
  if (kind != SITE_READ)
    return TEXT(prober, "lw_trace_event(%u, (unsigned long)%s)", site, pointer);
  return TEXT(prober, "lw_trace_read(lw_quiet%u, %u, (unsigned long)%s)", site, site, pointer);
}

/* `p->x` has a dereference without text of its own. */
static bool is_unspelled(const Node *object) {
  return object->kind == NODE_DEREFERENCE && object->start == object->children[0]->start;
}

/* Sends the event as soon as the object has been found. */
static void wrap_object(Prober *prober, const Node *object, SiteKind kind) {
  if (use_of(prober, object) == USE_IGNORED || object->type->bytes <= 0)
    return;
  guint array = probe_array(prober, object);
  bool is_pointer = false;
  for (; !is_pointer && lacks_address(object); object = object->children[0]) {
    kind = kind == SITE_WRITE ? SITE_UPDATE : kind;
    is_pointer = type_is_indexable(object->children[0]->type);
  }
  const Type *type = is_pointer ? object->type->element : object->type;
  is_pointer |= is_unspelled(object);
  const char *pointer = TEXT(prober, "lw_at%u", prober->result->sites->len);
  const char *event = memory_event(prober, kind, array, type, pointer);
  probe_wrap(prober, object->start, object->end,
             TEXT(prober, "(%s({ __auto_type %s = %s(", is_pointer ? "" : "*", pointer,
                  is_pointer ? "" : "&"),
             TEXT(prober, "); %s; %s; }))", event, pointer));
}

void probe_address(Prober *prober, const Node *object) {
  for (int i = 0; i < object->child_count; i++) {
    const Node *child = object->children[i];
    if (i == 0 && whole_of(object) && is_object(child))
      probe_address(prober, child);
    else
      probe_node(prober, child);
  }
}

void probe_read(Prober *prober, const Node *object) {
  prober->object = object;
  if (use_of(prober, object) == USE_TEMPORARY)
    probe_wrap(
        prober, object->start, object->end,
        TEXT(prober, "(%s, ", temporary_event(prober, SITE_GET, outermost(object)->variable)), ")");
  else if (object->type->kind != TYPE_ARRAY)
    wrap_object(prober, object, SITE_READ);
  prober->object = NULL;
  probe_address(prober, object);
}

static bool is_compound_literal(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->construct == CONSTRUCT_COMPOUND_LITERAL;
}

/* A write is sent after the value's reads. The braces that this takes would end the life of a
   compound literal that a pointer is set to, so that write is sent first. */
void probe_change(Prober *prober, const Node *change) {
  const Node *target = change->children[0];
  const Node *value = change->kind == NODE_ASSIGN ? change->children[1] : NULL;
  bool reads = !value || change->op != OP_NONE;
  bool is_early =
      !value || (change->type->kind == TYPE_POINTER && node_find(value, is_compound_literal, NULL));
  Use use = is_object(target) ? use_of(prober, target) : USE_IGNORED;
  guint number = prober->result->sites->len;
  prober->object = target;
  if (use == USE_TEMPORARY) {
    const Variable *variable = outermost(target)->variable;
    const char *get =
        reads || !target->variable ? temporary_event(prober, SITE_GET, variable) : "(void)0";
    const char *set = nest_has_closed_form(prober->nest, change)
                          ? "(void)0"
                          : temporary_event(prober, SITE_SET, variable);
    probe_wrap(prober, change->start, change->end,
               is_early ? TEXT(prober, "(%s, %s, ", get, set)
                        : TEXT(prober, "({ __auto_type lw_value%u = (", number),
               is_early ? ")" : TEXT(prober, "); %s; %s; lw_value%u; })", get, set, number));
  } else if (use != USE_IGNORED && (is_early || lacks_address(target))) {
    wrap_object(prober, target, reads ? SITE_UPDATE : SITE_WRITE);
  } else if (use != USE_IGNORED) {
    const char *pointer = TEXT(prober, "lw_at%u", number);
    const char *event = memory_event(prober, reads ? SITE_UPDATE : SITE_WRITE,
                                     probe_array(prober, target), target->type, pointer);
    probe_wrap(prober, target->start, value->end, "({ ",
               TEXT(prober, "); %s; lw_value%u; })", event, number));
    probe_wrap(prober, target->start, target->end, TEXT(prober, "__auto_type %s = &(", pointer),
               TEXT(prober, "); __auto_type lw_value%u = (*%s", number, pointer));
  }
  prober->object = NULL;
  probe_address(prober, target);
  probe_node(prober, value);
}

/* The events with which a variable begins its life, as one expression; or NULL. */
static const char *birth_events(Prober *prober, const Variable *variable, Use use, bool is_set) {
  if (use == USE_TEMPORARY)
    return is_set ? temporary_event(prober, SITE_SET, variable) : NULL;
  if (use == USE_IGNORED)
    return NULL;
  const char *pointer = TEXT(prober, "&%s", variable->name);
  guint array = trace_array(prober->trace, variable->name);
  const char *create = memory_event(prober, SITE_CREATE, array, variable->type, pointer);
  return !is_set ? create
                 : TEXT(prober, "%s, %s", create,
                        memory_event(prober, SITE_WRITE, array, variable->type, pointer));
}

/* Past any attributes. */
static guint declarator_end(const char *text, guint offset) {
  for (int depth = 0; text[offset] && (depth > 0 || !strchr(",;", text[offset])); offset++)
    depth += (text[offset] == '(') - (text[offset] == ')');
  return offset;
}

void probe_declaration(Prober *prober, const Node *declaration) {
  const Variable *variable = declaration->variable;
  if (variable->storage >= STORAGE_STATIC)
    return;
  const Node *list = declaration->parent;
  Use use = variable_use(prober->in_nest ? prober->nest : NULL, variable, declaration);
  const char *events = birth_events(prober, variable, use, declaration->children[0]);
  if (events && list->parent->kind == NODE_BLOCK &&
      declaration->position + 1 == list->child_count) {
    probe_wrap(prober, list->start, list->end, "", TEXT(prober, " %s;", events));
  } else if (events) {
    const Expansion *unit = prober->units->pdata[prober->unit];
    probe_wrap(prober, declaration->start, declarator_end(unit->text->str, declaration->end), "",
               TEXT(prober, ", *lw_born%u = (%s, (void *)0)", prober->result->sites->len, events));
  }
  probe_node(prober, declaration->children[0]);
}

const char *parameter_probes(Prober *prober, const Function *function) {
  const char *text = "";
  for_each (Variable, parameter, function->parameters) {
    const char *events = *parameter->name ? birth_events(prober, parameter,
                                                         variable_use(NULL, parameter, NULL), false)
                                          : NULL;
    text = events ? TEXT(prober, "%s %s;", text, events) : text;
  }
  return text;
}
