/* Which loops are sweeps that an inspector can follow, going by their text. */
#include "frontend/print.h"
#include "inspector/sweep.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 4 };

const char *sweep_text(const Sweep *sweep, const Node *expression) {
  return arena_keep(sweep->arena, expression_text(expression, NULL, NULL), g_free);
}

void sweep_refuse(Sweep *sweep, const Node *node, const char *reason) {
  g_autoptr(GString) text = g_string_new(reason);
  g_string_replace(text, "%s", node_is_statement(node) ? "" : sweep_text(sweep, node), 1);
  if (!sweep->refusal)
    sweep->refusal =
        TEXT(sweep, "%s (line %u)", text->str, source_locate(sweep->source, node).line);
}

static bool acts(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT || node->kind == NODE_OPAQUE ||
         (node->kind == NODE_CALL && !call_is_pure(NULL, node, false));
}

bool can_be_repeated(const Node *expression) { return !node_find(expression, acts, NULL); }

static gint64 step_of(const Node *step) {
  const Node *amount =
      step->kind == NODE_ASSIGN ? node_without_implicit_casts(step->children[1]) : NULL;
  if (amount && (amount->kind != NODE_LITERAL || amount->type->kind != TYPE_INTEGER ||
                 amount->value < 1 || amount->value > G_MAXINT))
    return 0;
  gint64 size = amount ? amount->value : 1;
  return step->op == OP_ADD ? size : step->op == OP_SUBTRACT ? -size : 0;
}

bool header_read(const Node *loop, Header *header) {
  if (loop->kind != NODE_LOOP)
    return false;
  const Node *init = loop->children[LOOP_INIT], *test = loop->children[LOOP_CONDITION];
  const Node *step = loop->children[LOOP_STEP];
  const Variable *counter = step ? node_defined_variable(step) : NULL;
  if (!init || !test || !counter || test->op < OP_LESS || test->op > OP_GREATER_EQUAL ||
      test->kind != NODE_BINARY)
    return false;
  init = init->kind == NODE_DECLARATIONS && init->child_count == 1 ? init->children[0] : init;
  if (!node_defines(init, counter) || init->op != OP_NONE)
    return false;
  *header = (Header){loop,
                     init->children[init->child_count - 1],
                     test->children[1],
                     counter,
                     test->children[0]->type,
                     step_of(step),
                     test->op == OP_LESS || test->op == OP_GREATER};
  bool rises = test->op == OP_LESS || test->op == OP_LESS_EQUAL;
  return header->start && header->start->kind != NODE_LIST &&
         (rises ? header->step > 0 : header->step < 0) &&
         node_is_variable(node_without_implicit_casts(test->children[0]), counter) &&
         counter->type->kind == TYPE_INTEGER && counter->type->bytes >= 4 &&
         counter->type->spelling && !counter->type->is_volatile &&
         counter->storage < STORAGE_STATIC && !counter->is_address_taken &&
         header->compared->kind == TYPE_INTEGER && header->compared->spelling &&
         can_be_repeated(header->start) && can_be_repeated(header->bound) &&
         !node_find(header->bound, node_is_variable, counter) &&
         !node_find(header->start, node_is_variable, counter) &&
         !node_find(loop->children[LOOP_BODY], node_defines, counter);
}

typedef struct {
  const Source *source; /* NULL to trust every definition */
  bool may_fail;        /* and so set errno */
  int depth;
} Purity;

static bool is_pure_at(const Node *call, Purity purity);

static bool is_impure_part(const Node *node, const void *purity) {
  if (node->kind == NODE_CALL)
    return !is_pure_at(node, *(const Purity *)purity);
  if (node->variable && node->kind != NODE_CONSTANT)
    return !type_is_arithmetic(node->variable->type) || node->variable->type->is_volatile ||
           (node->variable->storage >= STORAGE_STATIC && !node->variable->type->is_const);
  return node->kind == NODE_OPAQUE || node->kind == NODE_DEREFERENCE || node->kind == NODE_INDEX;
}

bool call_matches(const Node *call, const char *pattern) {
  g_autofree char *whole = g_strdup_printf("^(__builtin_)?(%s)$", pattern);
  return g_regex_match_simple(whole, call->function->name, G_REGEX_RAW, 0);
}

static bool is_pure_at(const Node *call, Purity purity) {
  const Function *callee = call->function;
  if (callee->is_imported || (purity.source && function_doubt(purity.source, callee)))
    return false;
  if (callee->is_library)
    return callee->pure && (purity.may_fail || !callee->pure->errors);
  purity.depth++;
  return callee->body && purity.depth <= MAX_CALL_DEPTH &&
         !node_find(callee->body, is_impure_part, &purity);
}

bool call_is_pure(const Source *source, const Node *call, bool may_fail) {
  return is_pure_at(call, (Purity){source, may_fail, 0});
}

/* Whether a change is a whole statement or a part of a `for`, and not a part of a value. */
static bool stands_alone(const Node *node) {
  const Node *parent = node->parent;
  if (parent->kind == NODE_BINARY && parent->op == OP_COMMA)
    return stands_alone(parent);
  return parent->kind == NODE_BLOCK || (parent->kind == NODE_IF && node->position > 0) ||
         (parent->kind == NODE_LOOP && node->position != LOOP_CONDITION) ||
         (parent->kind == NODE_DO && node->position == 0);
}

static const char *objection_to_change(const Sweep *sweep, const Node *node) {
  const Node *whole = place_whole(node->children[0]);
  if (!stands_alone(node))
    return "`%s` is inside another expression";
  if (whole->kind == NODE_VARIABLE && !sweep_owns(sweep, whole->variable) &&
      !is_shared_memory(sweep, node->children[0]))
    return "`%s` leaves a value for later iterations, or for after the loop";
  return NULL;
}

static const char *objection(const Sweep *sweep, const Node *node) {
  const Node *target = node;
  switch (node->kind) {
  case NODE_BREAK:
    while (!node_is_loop(target))
      target = target->parent;
    return node_is_within(target, sweep->body) ? NULL : "it may stop early";
  case NODE_RETURN:
  case NODE_GOTO:
  case NODE_LABEL:
  case NODE_SWITCH:
  case NODE_CASE:
    return "it holds a jump or a switch";
  case NODE_OPAQUE:
    return TEXT(sweep, "it holds %s", node->text);
  case NODE_CALL:
    return call_is_pure(sweep->source, node, true) ? NULL : "`%s` may touch memory";
  case NODE_DECLARATION:
    return node->variable->storage >= STORAGE_STATIC || local_needs_attributes(node->variable) ||
                   node->variable->type->bytes <= 0 ||
                   (node->variable->type->element && node->variable->type->element->length < 0)
               ? "it declares a static or variable-length object"
               : NULL;
  case NODE_VARIABLE:
    return node->variable->storage == STORAGE_THREAD ? "each thread has its own `%s`" : NULL;
  case NODE_MEMBER:
    return node->is_bit_field || node->children[0]->type->is_union
               ? "`%s` is a bit-field or a member of a union"
               : NULL;
  case NODE_INDEX:
    return type_is_indexable(node->children[0]->type) ? NULL : "`%s` is a lane of a vector";
  case NODE_ASSIGN:
  case NODE_INCREMENT:
    return objection_to_change(sweep, node);
  default:
    return NULL;
  }
}

static bool check_node(const Node *node, const void *data) {
  Sweep *sweep = (Sweep *)data;
  const char *reason =
      node == sweep->loop->children[LOOP_STEP] || node == sweep->loop->children[LOOP_INIT] ? NULL
      : is_place(node) && node->type->is_volatile ? "`%s` is volatile"
                                                  : objection(sweep, node);
  if (reason)
    sweep_refuse(sweep, node, reason);
  return reason;
}

/* The text is cut at the parts of the header, and the body is written twice. */
static void check_text(Sweep *sweep) {
  const Source *source = sweep->source;
  const Node *loop = sweep->loop;
  guint end = source_statement_end(source, loop), reached = loop->start + strlen("for");
  bool is_plain = g_str_has_prefix(source->text + loop->start, "for") &&
                  source_is_separable(source, loop, loop) &&
                  source_is_separable(source, sweep->body, sweep->body);
  for (int i = 0; i < loop->child_count; reached = loop->children[i++]->end)
    is_plain = is_plain && loop->children[i]->start >= reached + (i != LOOP_CONDITION);
  g_autofree char *text = g_strndup(source->text + loop->start, end - loop->start);
  if (g_regex_match_simple(source->is_preprocessed ? "\\n\\s*#\\s*pragma" : "[\\r\\n]\\s*#|_Pragma",
                           text, G_REGEX_RAW, 0))
    sweep_refuse(sweep, loop, "it holds a directive");
  if (!is_plain)
    sweep_refuse(sweep, loop, "a macro spells its header");
  if (source_pragma_before(source, loop) != PRAGMA_NONE)
    sweep_refuse(sweep, loop, "a pragma stands before it");
  if (source->dialect.foreign_flag || source->dialect.tends_own_threads)
    sweep_refuse(sweep, loop,
                 source->dialect.foreign_flag ? "a flag changes the meaning of C"
                                              : "the file relies on the state of OpenMP's threads");
}

static bool varies_in_loop(const Node *node, const void *loop) {
  return node->kind == NODE_VARIABLE && node_find(loop, node_defines, node->variable);
}

static bool is_break_of(const Node *node, const void *loop) {
  if (node->kind != NODE_BREAK)
    return false;
  while (!node_is_loop(node))
    node = node->parent;
  return node == loop;
}

static bool has_name(const Node *node, const void *name) {
  return node->kind == NODE_VARIABLE && g_str_equal(node->variable->name, name);
}

/* The inspector declares both counters before it reads either's bounds. */
static bool hides_name_in(const Variable *counter, const Header *header) {
  return g_str_equal(counter->name, header->counter->name) ||
         node_find(header->start, has_name, counter->name) ||
         node_find(header->bound, has_name, counter->name);
}

/* The rows of a rectangle are scheduled one by one if each still holds a loop. */
static void read_inner_header(Sweep *sweep) {
  const Node *inner = sweep->body;
  if (inner->kind == NODE_BLOCK && inner->child_count == 1)
    inner = inner->children[0];
  Header header;
  if (!header_read(inner, &header) || !header.compared->is_signed ||
      !header.counter->type->is_signed || !node_contains_loop(inner->children[LOOP_BODY]) ||
      !sweep_owns(sweep, header.counter) || hides_name_in(header.counter, &sweep->headers[0]) ||
      node_find(inner, is_break_of, inner) ||
      node_find(header.start, varies_in_loop, sweep->loop) ||
      node_find(header.bound, varies_in_loop, sweep->loop))
    return;
  sweep->headers[1] = header;
  sweep->body = inner->children[LOOP_BODY];
}

static bool writes_memory(const Node *node, const void *sweep) {
  return (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT) &&
         is_shared_memory(sweep, node->children[0]);
}

bool sweep_read(Sweep *sweep) {
  const Node *loop = sweep->loop;
  sweep->body = loop->children[LOOP_BODY];
  read_inner_header(sweep);
  if (!node_find(sweep->body, writes_memory, sweep))
    return false;
  const Node *changed = node_find(sweep->headers[0].bound, varies_in_loop, loop);
  if (changed || (changed = node_find(sweep->headers[0].start, varies_in_loop, loop)))
    sweep_refuse(sweep, changed, "it changes `%s`, which is in its bounds");
  node_find(loop, check_node, sweep);
  check_text(sweep);
  return true;
}
