/* Each edit keeps the program's meaning under a condition that only its author can confirm, and
   that the advice therefore states. */
#include "explain/proposals.h"

#include "frontend/counting.h"
#include "frontend/print.h"
#include "model/wording.h"
#include "support/intern.h"

typedef struct {
  Arena *arena;
  const Source *source;
  const Node *loop;
  GHashTable *names;           /* those made up so far */
  GPtrArray *edits, *subjects; /* of the proposal being made */
} Proposer;

static void add_edit(Proposer *proposer, guint start, guint end, const char *text) {
  TextEdit *edit = arena_make(proposer->arena, TextEdit);
  *edit = (TextEdit){start, end, text};
  g_ptr_array_add(proposer->edits, edit);
}

static const char *text_of(const Proposer *proposer, const Node *node) {
  return arena_printf(proposer->arena, "%.*s", (int)(node->end - node->start),
                      proposer->source->text + node->start);
}

static const char *printed(const Proposer *proposer, const Node *node) {
  return arena_keep(proposer->arena, expression_text(node, NULL, NULL), g_free);
}

/* Whether the node has text of its own in the file, and is not part of what a macro spells. */
static bool is_spelled(const Proposer *proposer, const Node *node) {
  const Node *whole = node->parent;
  while (whole->kind == NODE_CAST && whole->is_implicit)
    whole = whole->parent;
  return node->file == proposer->source->file &&
         (whole->start != node->start || whole->end != node->end);
}

static bool assigns_to(const Node *node, const void *place) {
  return (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT) &&
         node_equal(node->children[0], place);
}

static bool may_store(const Node *node) {
  return node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT ||
         (node->kind == NODE_OPAQUE && node->construct != CONSTRUCT_STRING &&
          node->construct != CONSTRUCT_SIZE);
}

static bool has_effect(const Node *node, const void *data G_GNUC_UNUSED) {
  return may_store(node) || (node->kind == NODE_CALL && !node->function->pure);
}

static bool changes_in(const Node *node, const void *loop) {
  return may_store(node) || (node->type && node->type->is_volatile) ||
         node_find(loop, assigns_to, node) ||
         (node->kind == NODE_VARIABLE && node_find(loop, node_defines, node->variable));
}

static guint line_start(const Proposer *proposer, guint offset) {
  while (offset > 0 && proposer->source->text[offset - 1] != '\n')
    offset--;
  return offset;
}

static const char *first_word(const Proposer *proposer, guint line) {
  return proposer->source->text + line + strspn(proposer->source->text + line, " \t");
}

/* Above the pragmas that belong to the statement, and the conditional round them. */
static guint above_directives(const Proposer *proposer, guint line) {
  guint found = line;
  for (int open = 0; line > 0;) {
    const char *word = first_word(proposer, line = line_start(proposer, line - 1));
    const char *before = proposer->source->text + line;
    if (line > 2 && (before[-2] == '\\' || (before[-2] == '\r' && before[-3] == '\\')))
      continue;
    word = *word == '#' ? word + 1 + strspn(word + 1, " \t") : "";
    open += g_str_has_prefix(word, "endif") - g_str_has_prefix(word, "if");
    if (open < 0 || !g_regex_match_simple("^(pragma|if|endif)", word, G_REGEX_RAW, 0))
      break;
    found = open ? found : line;
  }
  return found;
}

static void declare_before(Proposer *proposer, const Node *statement, const char *declaration) {
  guint line = line_start(proposer, statement->start);
  const char *text = proposer->source->text;
  bool starts_line = first_word(proposer, line) == text + statement->start;
  guint at = starts_line ? above_directives(proposer, line) : statement->start;
  add_edit(proposer, at, at,
           starts_line
               ? arena_printf(proposer->arena, "%.*s%s;%s", (int)(statement->start - line),
                              text + line, declaration, source_line_ending(proposer->source))
               : arena_printf(proposer->arena, "%s; ", declaration));
}

static bool names_variable(const Node *node, const void *name) {
  return (node->variable && g_str_equal(node->variable->name, name)) ||
         (node->kind == NODE_CALL && g_str_equal(node->function->name, name));
}

static const char *new_name(Proposer *proposer, const char *base) {
  const Function *function = node_function(proposer->loop);
  for (int number = 1;; number++) {
    const char *name =
        intern(number > 1 ? arena_printf(proposer->arena, "%s%d", base, number) : base);
    bool is_taken = node_find(function->body, names_variable, name);
    for_each (Variable, parameter, function->parameters)
      is_taken |= g_str_equal(parameter->name, name);
    if (!is_taken && g_hash_table_add(proposer->names, (char *)name))
      return name;
  }
}

static bool is_followed(const Node *pointer) {
  while (pointer->parent->kind == NODE_CAST)
    pointer = pointer->parent;
  return pointer->parent->kind == NODE_INDEX || pointer->parent->kind == NODE_DEREFERENCE;
}

/* Whether it tests a pointer or a subscript without which `value` may not be computed. */
static bool protects(const Node *node, const void *value) {
  bool is_tested = node->type && (node->type->kind == TYPE_POINTER ? !is_followed(node)
                                                                   : node->kind == NODE_VARIABLE);
  return is_tested && !node_equal(node, value) && node_find(value, node_is_like, node);
}

/* The outermost loop of the nest, round `node`, before which it can be computed; or NULL. */
static const Node *hoisting_place(const Proposer *proposer, const Node *node) {
  const Node *place = NULL;
  for (const Node *above = node; above != proposer->loop->parent; above = above->parent) {
    bool chooses = above->kind == NODE_IF || above->kind == NODE_CONDITIONAL ||
                   above->op == OP_AND || above->op == OP_OR;
    if ((node_repeats(above) && node_find(node, changes_in, above)) ||
        (chooses && node_find(above->children[0], protects, node)))
      break;
    if (node_repeats(above) && above->parent->kind == NODE_BLOCK &&
        above->file == proposer->source->file)
      place = above;
  }
  return place;
}

/* Gives a value a local name before `place`, if that is not NULL; or the name that an equal one
 * has. */
static void name_value(Proposer *proposer, const Node *place, const Node *value, const char *type,
                       const char *base, GHashTable *hoisted) {
  if (!place || !is_spelled(proposer, value))
    return;
  const char *key =
      intern(arena_printf(proposer->arena, "%u %s", place->start, printed(proposer, value)));
  const char *name = g_hash_table_lookup(hoisted, key);
  if (!name) {
    g_hash_table_insert(hoisted, (char *)key, (char *)(name = new_name(proposer, base)));
    declare_before(
        proposer, place,
        arena_printf(proposer->arena, "%s %s = %s", type, name, text_of(proposer, value)));
    add_distinct(proposer->subjects, printed(proposer, value));
  }
  add_edit(proposer, value->start, value->end, name);
}

static void hoist(Proposer *proposer, const Node *value, const char *type, const char *base,
                  GHashTable *hoisted) {
  name_value(proposer, hoisting_place(proposer, value), value, type, base, hoisted);
}

static bool reads_memory(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL || node->kind == NODE_INDEX || node->kind == NODE_DEREFERENCE ||
         (node->kind == NODE_VARIABLE && !node->type->is_const &&
          (node->variable->storage >= STORAGE_STATIC || node->variable->escapes));
}

typedef void Visit(Proposer *proposer, const Node *node, GHashTable *done);

static void hoist_bound(Proposer *proposer, const Node *node, GHashTable *done) {
  Counting head;
  const Node *bound = loop_counting(node, &head) ? node_without_implicit_casts(head.bound) : NULL;
  if (bound && bound->type->spelling && node_find(bound, reads_memory, NULL))
    hoist(proposer, bound, arena_printf(proposer->arena, "const %s", bound->type->spelling),
          bound->kind == NODE_MEMBER ? bound->text
                                     : arena_printf(proposer->arena, "%s_end", head.counter->name),
          done);
}

static bool leaves(const Node *node) {
  if (node->kind == NODE_BLOCK)
    return node->child_count && leaves(node->children[node->child_count - 1]);
  return node->kind == NODE_RETURN || node->kind == NODE_GOTO;
}

/* Such as a flag that a signal's handler sets. */
static void read_flag_once(Proposer *proposer, const Node *node, GHashTable *done) {
  if (node->kind != NODE_VARIABLE || !node->type->is_volatile || node->type->kind != TYPE_INTEGER ||
      node->variable->owner || !node->type->spelling || node_find(proposer->loop, assigns_to, node))
    return;
  const Node *test = node;
  while (!node_is_statement(test))
    test = test->parent;
  const Node *loop = test;
  while (!node_repeats(loop))
    loop = loop->parent;
  if (loop->parent->kind == NODE_BLOCK && test->kind == NODE_IF &&
      node_is_within(node, test->children[0]) && leaves(test->children[1]))
    name_value(proposer, loop, node,
               arena_printf(proposer->arena, "const %s", node->type->spelling),
               arena_printf(proposer->arena, "%s_at_start", node->variable->name), done);
}

static bool is_subscripted(const Node *node) {
  while (node->parent->kind == NODE_CAST && node->parent->is_implicit)
    node = node->parent;
  return node->parent->kind == NODE_INDEX && node->position == 0;
}

static void restrict_variable(Proposer *proposer, const Node *node, GHashTable *done) {
  const Variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
  if (!variable || variable->type->kind != TYPE_POINTER || variable->is_restrict ||
      !variable->owner || variable->offset > proposer->loop->start || !is_subscripted(node) ||
      !g_hash_table_add(done, (void *)variable))
    return;
  const char *text = proposer->source->text, *name = text + variable->offset, *before = name;
  while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
    before--;
  const char *after = name + strlen(variable->name);
  if (variable->offset > proposer->source->length || !g_str_has_prefix(name, variable->name))
    return;
  if (*after == '[' && variable->storage == STORAGE_PARAMETER)
    add_edit(proposer, after + 1 - text, after + 1 - text,
             after[1] == ']' ? "restrict" : "restrict ");
  else if (before > text && before[-1] == '*')
    add_edit(proposer, variable->offset, variable->offset, "restrict ");
  else
    return;
  add_distinct(proposer->subjects, variable->name);
}

static void restrict_member(Proposer *proposer, const Node *node, GHashTable *done) {
  bool is_global = node->kind == NODE_VARIABLE && !node->variable->owner;
  if ((node->kind == NODE_MEMBER || is_global) && node->type->kind == TYPE_POINTER &&
      node->type->spelling && g_str_has_suffix(node->type->spelling, "*") && is_subscripted(node))
    hoist(proposer, node, arena_printf(proposer->arena, "%srestrict", node->type->spelling),
          is_global ? arena_printf(proposer->arena, "own_%s", node->variable->name) : node->text,
          done);
}

/* A variable that outlives the loop, and that its body starts by writing. */
static void make_private(Proposer *proposer, const Node *node, GHashTable *done) {
  const Node *body = proposer->loop->kind == NODE_LOOP ? proposer->loop->children[LOOP_BODY] : NULL;
  const Variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
  Counting head;
  if (!variable || !body || body->kind != NODE_BLOCK || !body->child_count ||
      !variable->type->spelling || variable->type->kind == TYPE_POINTER ||
      variable->storage < STORAGE_STATIC ||
      node_find(proposer->loop, node_is_variable, variable) != node ||
      !node_is_within(node, body) || !loop_counting(proposer->loop, &head) ||
      !g_hash_table_add(done, (void *)variable))
    return;
  const Node *place = node;
  while (place->position == 0 &&
         (place->parent->kind == NODE_INDEX || place->parent->kind == NODE_MEMBER ||
          place->parent->kind == NODE_CAST))
    place = place->parent;
  const Node *write = place->parent;
  if (write->kind != NODE_ASSIGN || write->op || place->position ||
      node_find(place, node_is_variable, head.counter) ||
      node_find(write->children[1], node_is_variable, variable) ||
      body->children[0]->file != proposer->source->file)
    return;
  declare_before(
      proposer, body->children[0],
      arena_keep(proposer->arena, declarator_text(variable->type, variable->name), g_free));
  add_distinct(proposer->subjects, variable->name);
}

/* A call that prints, ends the program or, having only constant arguments, keeps a clock. */
static bool is_aside(const Node *node) {
  static const char *const names[] = {"printf", "fprintf", "puts", "fputs", "putchar", "fputc",
                                      "fflush", "perror",  "exit", "abort", NULL};
  if (node->kind == NODE_BLOCK) {
    bool is_all = node->child_count > 0;
    for (int i = 0; i < node->child_count; i++)
      is_all &= is_aside(node->children[i]);
    return is_all;
  }
  if (node->kind == NODE_IF)
    return !node->children[2] && !node_find(node->children[0], has_effect, NULL) &&
           is_aside(node->children[1]);
  if (node->kind != NODE_CALL)
    return false;
  bool is_listed = node->function->is_library && g_strv_contains(names, node->function->name);
  bool fits = is_listed || (!node->function->is_library && node->child_count == 1);
  gint64 constant;
  for (int i = 0; i < node->child_count; i++)
    fits &= is_listed ? !node_find(node->children[i], has_effect, NULL)
                      : !node->function->body && node_integer_value(node->children[i], &constant);
  return fits;
}

static bool is_call(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL;
}

static void remove_aside(Proposer *proposer, const Node *node, GHashTable *done G_GNUC_UNUSED) {
  if (node->parent->kind != NODE_BLOCK || node->file != proposer->source->file || !is_aside(node) ||
      !source_is_separable(proposer->source, node, node))
    return;
  const char *text = proposer->source->text;
  guint start = node->start, end = source_statement_end(proposer->source, node);
  guint rest = end + strspn(text + end, " \t\r");
  if (first_word(proposer, line_start(proposer, start)) == text + start && text[rest] == '\n') {
    start = line_start(proposer, start);
    end = rest + 1;
  }
  add_edit(proposer, start, end, "");
  add_distinct(
      proposer->subjects,
      node_find(node->kind == NODE_IF ? node->children[1] : node, is_call, NULL)->function->name);
}

static void visit_all(Proposer *proposer, const Node *node, Visit *visit, GHashTable *done) {
  if (node)
    visit(proposer, node, done);
  for (int i = 0; node && i < node->child_count; i++)
    visit_all(proposer, node->children[i], visit, done);
}

void propose_edits(Arena *arena, const Source *source, const Node *loop, GPtrArray *proposals) {
  static const struct {
    Visit *visit;
    const char *before, *after; /* the subjects */
  } kinds[] = {
      {hoist_bound, "read ", " once, before the loop, if the loop changes no bound"},
      {read_flag_once, "read ",
       " once, before the loop, if the loop may finish before a change is noticed"},
      {restrict_variable, "declare ",
       " `restrict`, if what is written through one is reached in no other way"},
      {restrict_member, "give ",
       " local `restrict` names, if what is written through one is reached in no other way"},
      {make_private, "declare ",
       " inside the loop, if no value is kept from one iteration to the next or used outside"},
      {remove_aside, "take the calls of ", " out of the loop, if it can do without them"},
  };
  Proposer proposer = {arena, source, loop, .names = arena_table(arena)};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    proposer.edits = arena_list(arena);
    proposer.subjects = arena_list(arena);
    visit_all(&proposer, loop, kinds[i].visit, arena_table(arena));
    if (!proposer.edits->len)
      continue;
    Proposal *proposal = arena_make(arena, Proposal);
    proposal->action = arena_printf(arena, "%s%s%s", kinds[i].before,
                                    names_text(arena, proposer.subjects), kinds[i].after);
    proposal->edits = proposer.edits;
    g_ptr_array_add(proposals, proposal);
  }
}
