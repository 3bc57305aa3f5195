/* Puts probes into a nest and into every function that it may call. runtime/trace_probes.h defines
   them. `lw_chosen` is true in the one execution of the nest that is traced, and so tells its own
   variables and loops from those of a recursive call. */
#include "trace/prober.h"

#include "support/embedded.h"

#include <string.h>

typedef struct {
  const Function *function;
  guint unit;
} Pending;

guint site_add(Prober *prober, SiteKind kind, guint subject, long bytes) {
  GArray *sites = prober->result->sites;
  const Node *object = prober->object;
  Site site = {.kind = kind,
               .is_pointer = object && object->type->kind == TYPE_POINTER,
               .subject = subject,
               .bytes = bytes};
  g_array_append_val(sites, site);
  ArrayMention mention = {subject, GPOINTER_TO_INT(g_hash_table_lookup(prober->updates, object)),
                          prober->loop, !prober->in_nest};
  if (kind <= SITE_SET && !(site.is_pointer && (kind == SITE_READ || kind == SITE_GET)))
    g_array_append_val(prober->mentions, mention);
  return sites->len - 1;
}

void probe_wrap(Prober *prober, guint start, guint end, const char *before, const char *after) {
  insert_round(prober->insertions->pdata[prober->unit], start, end, before, after);
}

static const Expansion *current_unit(const Prober *prober) {
  return prober->units->pdata[prober->unit];
}

/* Calls. */

static void reach(Prober *prober, const Function *function, guint unit) {
  if (!function->body || !g_hash_table_add(prober->reached, (void *)function))
    return;
  Pending *pending = arena_make(prober->result->arena, Pending);
  *pending = (Pending){function, unit};
  g_ptr_array_add(prober->pending, pending);
}

/* Reaches the definitions that `callee` may mean, or all if it is NULL. False if there is none. */
static bool reach_definitions(Prober *prober, const Function *callee) {
  bool found = false;
  for_each (Expansion, unit, prober->units)
    for (guint i = 0; unit->source && i < unit->source->functions->len; i++) {
      const Function *function = unit->source->functions->pdata[i];
      if (callee && function != callee &&
          (callee->is_static || function->is_static || function->name != callee->name))
        continue;
      reach(prober, function, unit_index);
      found = true;
    }
  return found;
}

static guint unseen_site(Prober *prober, const Node *node, const char *name) {
  guint site = site_add(prober, SITE_UNSEEN, 0, 0);
  Unseen *unseen = arena_make(prober->result->arena, Unseen);
  *unseen = (Unseen){name, expansion_origin(current_unit(prober), node)};
  g_hash_table_insert(prober->result->unseen, GUINT_TO_POINTER(site), unseen);
  return site;
}

static const char *without_builtin(const char *name) {
  return g_str_has_prefix(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

/* A library function that makes a number from numbers, like all of <math.h>, touches no data. */
static bool touches_nothing(const Node *call) {
  static const char *const harmless[] = {"abs",
                                         "labs",
                                         "llabs",
                                         "imaxabs",
                                         "toupper",
                                         "tolower",
                                         "free",
                                         "prefetch",
                                         "assume_aligned",
                                         "constant_p",
                                         "va_start",
                                         "va_end",
                                         "va_copy",
                                         "__errno_location",
                                         "__ctype_b_loc",
                                         "__ctype_tolower_loc",
                                         "__ctype_toupper_loc",
                                         NULL};
  const char *name = call->function->name;
  bool is_mathematical = name != without_builtin(name) || g_str_has_prefix(name, "_mm");
  bool has_pointer = type_is_indexable(call->type);
  for (int i = 0; i < call->child_count; i++) {
    TypeKind kind = call->children[i]->type->kind;
    has_pointer |= type_is_indexable(call->children[i]->type);
    is_mathematical |=
        (kind == TYPE_FLOATING || kind == TYPE_COMPLEX) && type_is_arithmetic(call->type);
  }
  return g_strv_contains(harmless, without_builtin(name)) || (is_mathematical && !has_pointer);
}

/* Library functions that have a stand-in among the probes, and what they do to their first two
   arguments; or to their result, if they create it. */
static const struct {
  const char *name;
  int argument_count;
  SiteKind first, second;
} stand_ins[] = {
    {"memcpy", 3, SITE_WRITE, SITE_READ},  {"memmove", 3, SITE_WRITE, SITE_READ},
    {"memcmp", 3, SITE_READ, SITE_READ},   {"memset", 3, SITE_WRITE, SITE_NONE},
    {"malloc", 1, SITE_CREATE, SITE_NONE}, {"calloc", 2, SITE_CREATE, SITE_WRITE},
};

static bool use_stand_in(Prober *prober, const Node *call) {
  const char *name = without_builtin(call->function->name);
  for (gsize i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
    if (!g_str_equal(name, stand_ins[i].name) || call->child_count != stand_ins[i].argument_count)
      continue;
    bool creates = stand_ins[i].first == SITE_CREATE;
    guint first = site_add(prober, stand_ins[i].first,
                           probe_array(prober, creates ? call : call->children[0]), 0);
    site_add(prober, stand_ins[i].second, probe_array(prober, creates ? call : call->children[1]),
             0);
    const char *text = current_unit(prober)->text->str, *spelled = call->function->name;
    guint start = strstr(text + call->start, spelled) - text;
    probe_wrap(prober, start, start + strlen(spelled), TEXT(prober, "lw_trace_%s/*", name), "*/");
    probe_wrap(prober, call->children[0]->start, call->end, TEXT(prober, "%u, ", first), "");
    return true;
  }
  return false;
}

static void probe_call(Prober *prober, const Node *call) {
  const Function *callee = call->function;
  bool is_known = reach_definitions(prober, callee) ||
                  (callee->is_library && (touches_nothing(call) || use_stand_in(prober, call)));
  if (!is_known)
    probe_wrap(prober, call->start, call->end,
               TEXT(prober, "(lw_trace_event(%u, 0), ", unseen_site(prober, call, callee->name)),
               ")");
  for (int i = 0; i < call->child_count && !g_str_has_suffix(callee->name, "_va_start"); i++)
    probe_node(prober, call->children[i]);
}

static void probe_pointer_call(Prober *prober, const Node *call) {
  const Node *callee = call->children[0];
  const char *pointer = probe_name(prober, callee);
  guint site = unseen_site(prober, call, TEXT(prober, "the function that %s points to", pointer));
  probe_wrap(prober, callee->start, callee->end,
             TEXT(prober, "({ __auto_type lw_callee%u = (", site),
             TEXT(prober, "); lw_trace_call(%u, (unsigned long)lw_callee%u); lw_callee%u; })", site,
                  site, site));
  if (!prober->has_reached_all)
    reach_definitions(prober, NULL);
  prober->has_reached_all = true;
}

/* Loops. */

static void wrap_statement(Prober *prober, const Node *statement, const char *opening) {
  probe_wrap(prober, statement->start,
             source_statement_end(current_unit(prober)->source, statement),
             TEXT(prober, "{ %s ", opening), " }");
}

/* The steps inside the loop send nothing, so one before it stands for them all. */
static void step_closed_forms(Prober *prober, const NestLoop *loop) {
  const Node *start = loop->node->kind == NODE_LOOP ? loop->node->children[LOOP_INIT] : NULL;
  for_each (Variable, variable, loop->closed_forms) {
    if (variable_use(prober->nest, variable, loop->node) != USE_TEMPORARY ||
        node_find(start, node_changes, variable))
      continue;
    const char *get = temporary_event(prober, SITE_GET, variable);
    wrap_statement(prober, loop->node,
                   TEXT(prober, "%s; %s;", get, temporary_event(prober, SITE_SET, variable)));
  }
}

static void probe_loop(Prober *prober, const Node *node, int index) {
  const NestLoop *loop = prober->nest->loops->pdata[index];
  step_closed_forms(prober, loop);
  wrap_statement(prober, node,
                 TEXT(prober,
                      "const unsigned lw_exit%d __attribute__((__cleanup__(lw_trace_exit))) = "
                      "lw_chosen ? %u : 0;",
                      index,
                      site_add(prober, loop->is_last ? SITE_EXIT_LAST : SITE_EXIT, index, 0)));
  const char *coordinate =
      !loop->counter
          ? "0"
          : TEXT(prober, "%s(unsigned long long)%s",
                 trace_loop(prober->trace, index)->direction < 0 ? "-" : "", loop->counter->name);
  wrap_statement(prober, loop_body(node),
                 TEXT(prober, "lw_trace_if(lw_chosen, %u, %s);",
                      site_add(prober, SITE_ITERATE, index, 0), coordinate));
  int outer = prober->loop;
  for (int i = 0; i < node->child_count; i++) {
    const Node *part = node->children[i];
    prober->loop = node->kind == NODE_LOOP && i == LOOP_INIT ? outer : index;
    if (!part || part != loop_condition(node)) {
      probe_node(prober, part);
      continue;
    }
    guint test = site_add(prober, SITE_TEST, index, 0);
    probe_wrap(prober, part->start, part->end,
               TEXT(prober, "(lw_trace_if(lw_chosen && !lw_quiet%u, %u, 0), ", test, test), ")");
    probe_node(prober, part);
    GArray *sites = prober->result->sites;
    g_array_index(sites, Site, test).bytes = node_has_side_effects(part) ? 0 : sites->len - test;
  }
  prober->loop = outer;
}

static void probe_children(Prober *prober, const Node *node) {
  for (int i = node->kind == NODE_CASE; i < node->child_count; i++)
    probe_node(prober, node->children[i]);
}

static void probe_opaque(Prober *prober, const Node *node) {
  if (node->construct == CONSTRUCT_ASSEMBLY || node->construct == CONSTRUCT_TOO_DEEP) {
    if (node->parent->kind == NODE_BLOCK)
      wrap_statement(prober, node,
                     TEXT(prober, "lw_trace_event(%u, 0);", unseen_site(prober, node, node->text)));
    return;
  }
  if (node->construct == CONSTRUCT_POINTER_CALL)
    probe_pointer_call(prober, node);
  if (node->construct != CONSTRUCT_DECLARATION)
    probe_children(prober, node);
}

static bool is_value_unused(const Node *node) {
  const Node *parent = node->parent;
  if (parent && parent->kind == NODE_BINARY && parent->op == OP_COMMA)
    return node->position == 0 || is_value_unused(parent);
  if (!parent || parent->kind == NODE_BLOCK)
    return parent && (!parent->parent || parent->parent->kind != NODE_OPAQUE);
  if (node_is_loop(parent))
    return node != loop_condition(parent);
  return parent->kind == NODE_LABEL ||
         ((parent->kind == NODE_IF || parent->kind == NODE_CASE) && node->position > 0);
}

void probe_node(Prober *prober, const Node *node) {
  if (!node)
    return;
  if (is_value_unused(node))
    note_updates(node, prober->updates);
  if (node == prober->nest->root && !prober->in_nest)
    return; /* it has its probes already */
  int loop = prober->in_nest && node_is_loop(node) ? nest_loop_index(prober->nest, node) : -1;
  if (loop >= 0)
    probe_loop(prober, node, loop);
  else if (is_object(node))
    probe_read(prober, node);
  else if (node->kind == NODE_ADDRESS && is_object(node->children[0]))
    probe_address(prober, node->children[0]);
  else if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT)
    probe_change(prober, node);
  else if (node->kind == NODE_DECLARATION)
    probe_declaration(prober, node);
  else if (node->kind == NODE_CALL)
    probe_call(prober, node);
  else if (node->kind == NODE_OPAQUE)
    probe_opaque(prober, node);
  else
    probe_children(prober, node);
}

static void probe_all(Prober *prober) {
  prober->in_nest = true;
  wrap_statement(prober, prober->nest->root,
                 "const int lw_chosen __attribute__((__cleanup__(lw_trace_leave))) = "
                 "lw_trace_enter();");
  if (prober->nest->root_index)
    wrap_statement(prober, prober->nest->root,
                   TEXT(prober, "lw_trace_if(lw_chosen, %u, lw_chosen);",
                        site_add(prober, SITE_ITERATE, 0, 0)));
  probe_node(prober, prober->nest->root);
  prober->in_nest = false;
  for_each (Pending, pending, prober->pending) {
    const Node *body = pending->function->body;
    prober->unit = pending->unit;
    probe_wrap(prober, body->start, body->end,
               TEXT(prober, "{%s ", parameter_probes(prober, pending->function)), "}");
    probe_node(prober, body);
  }
  for (guint i = 0; prober->has_reached_all && i < prober->pending->len; i++) {
    const Pending *pending = prober->pending->pdata[i];
    prober->unit = pending->unit;
    probe_wrap(prober, pending->function->start, pending->function->body->end,
               "__attribute__((__section__(\"lw_traced\"))) ", "");
  }
}

/* Decides which sites send no events: the reads of names that nothing writes, and the conditions
   that hold only such reads. */
static char *quiet_sites_text(const Prober *prober, GHashTable *aliased) {
  Site *sites = (Site *)prober->result->sites->data;
  guint count = prober->result->sites->len;
  g_autofree guint8 *written = g_new0(guint8, prober->trace->arrays->len + 1); /* data, pointers */
  for (guint i = 0; i < count; i++)
    if (sites[i].kind >= SITE_WRITE && sites[i].kind <= SITE_CREATE)
      written[sites[i].subject] |= sites[i].kind == SITE_CREATE ? 3 : 1 << sites[i].is_pointer;
  GString *text = g_string_new("enum {\n  lw_quiet0,\n");
  for (guint i = count, next_loud = count; i-- > 0;) {
    if (sites[i].kind == SITE_READ && sites[i].bytes &&
        !(written[sites[i].subject] >> sites[i].is_pointer & 1) && aliased &&
        !g_hash_table_contains(aliased, GUINT_TO_POINTER(i)))
      sites[i].kind = SITE_WATCH;
    bool is_quiet = sites[i].kind == SITE_WATCH || (sites[i].kind == SITE_TEST && sites[i].bytes &&
                                                    next_loud >= i + sites[i].bytes);
    if (is_quiet || sites[i].kind == SITE_READ || sites[i].kind == SITE_TEST)
      g_string_append_printf(text, "  lw_quiet%u = %d,\n", i, is_quiet);
    next_loud = is_quiet ? next_loud : i;
  }
  return g_string_free(g_string_append(text, "};\n"), FALSE);
}

static bool runs_in_loop(const Prober *prober, const ArrayMention *mention, int loop) {
  int inner = mention->loop;
  while (inner > loop)
    inner = trace_loop(prober->trace, inner)->parent;
  return mention->is_called || inner == loop;
}

/* The arrays that a loop touches only by one kind of associative update. */
static GPtrArray *find_accumulators(const Prober *prober, int loop) {
  enum { UNTOUCHED = -1 };
  guint count = prober->trace->arrays->len;
  g_autofree int *updates = g_new(int, count + 1);
  for (guint i = 0; i < count; i++)
    updates[i] = UNTOUCHED;
  for (guint i = 0; i < prober->mentions->len; i++) {
    const ArrayMention *mention = &g_array_index(prober->mentions, ArrayMention, i);
    int *update = &updates[mention->array];
    if (runs_in_loop(prober, mention, loop))
      *update = *update == UNTOUCHED || *update == (int)mention->update ? (int)mention->update
                                                                        : UPDATE_NONE;
  }
  GPtrArray *arrays = arena_list(prober->result->arena);
  for (guint i = 0; i < count; i++)
    if (updates[i] > UPDATE_NONE)
      g_ptr_array_add(arrays, GUINT_TO_POINTER(i));
  return arrays;
}

static void free_text(void *text) { g_string_free(text, TRUE); }

Instrumented *instrument(const GPtrArray *units, const Nest *nest, Trace *trace,
                         GHashTable *aliased, GError **error) {
  Arena *arena = arena_new();
  g_autoptr(Instrumented) result = arena_make(arena, Instrumented);
  *result = (Instrumented){
      arena,
      arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(Site)), (GDestroyNotify)g_array_unref),
      arena_table(arena), arena_list(arena), arena_list(arena)};
  Prober prober = {.result = result,
                   .units = units,
                   .nest = nest,
                   .trace = trace,
                   .insertions = arena_list(arena),
                   .reached = arena_table(arena),
                   .pending = arena_list(arena),
                   .temporaries = arena_table(arena),
                   .loop = nest->root_index - 1,
                   .updates = arena_table(arena),
                   .mentions = arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(ArrayMention)),
                                          (GDestroyNotify)g_array_unref)};
  for (guint i = 0; i < units->len; i++)
    g_ptr_array_add(prober.insertions,
                    arena_keep(arena, insertions_new(), (GDestroyNotify)g_array_unref));
  site_add(&prober, SITE_NONE, 0, 0);
  site_add(&prober, SITE_SIZE, 0, 0);
  probe_all(&prober);
  if (result->sites->len > MAX_SITE_COUNT || trace->arrays->len > MAX_SITE_COUNT) {
    fail(error, ERROR_INPUT,
         "the nest and the functions that it calls hold more than the limit of %d accesses; "
         "trace an inner loop",
         MAX_SITE_COUNT);
    return NULL;
  }
  for (guint i = 0; i < nest->loops->len; i++)
    g_ptr_array_add(result->accumulators, find_accumulators(&prober, (int)i));
  g_autofree char *quiet = quiet_sites_text(&prober, aliased);
  for_each (Expansion, unit, units) {
    Insertions *insertions = prober.insertions->pdata[unit_index];
    GString *text = NULL;
    if (insertions->len) {
      text = arena_keep(arena, g_string_new(embedded_text("runtime/trace_probes.h")), free_text);
      insertions_apply(insertions, unit->text, g_string_append(text, quiet));
    }
    g_ptr_array_add(result->texts, text);
  }
  return g_steal_pointer(&result);
}

void instrumented_free(Instrumented *instrumented) { arena_free(instrumented->arena); }
