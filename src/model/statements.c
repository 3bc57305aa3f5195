/* Walks statements. Control flow that is affine narrows the domain; any other makes a box. */
#include "model/builder.h"

static bool is_jump_from(const Node *node, const void *data) {
  const Node *const *search = data;
  const Node *origin = search[0];
  if (node->kind != search[1]->kind)
    return false;
  for (; node != origin; node = node->parent)
    if (node_is_loop(node->parent) ||
        (node->parent->kind == NODE_SWITCH && search[1]->kind == NODE_BREAK))
      return false;
  return true;
}

/* A `break` or `continue` in `node` that leaves it. */
const Node *jump_out_of(const Node *node, NodeKind kind) {
  const Node *search[] = {node, &(Node){.kind = kind}};
  return node_find(node, is_jump_from, (const void *)search);
}

Statement *statement_new(Scop *scop, const Node *node) {
  Statement *statement = arena_make(scop->arena, Statement);
  statement->node = node;
  statement->accesses = arena_list(scop->arena);
  statement->bindings = arena_table(scop->arena);
  statement->own.callees = arena_table(scop->arena);
  statement->plain_roots = arena_list(scop->arena);
  statement->local_copies = arena_list(scop->arena);
  return statement;
}

static Statement *begin_statement(Builder *builder, const Node *node) {
  Statement *statement = builder->statement = statement_new(builder->scop, node);
  statement->depth = builder->depth;
  memcpy((void *)statement->loops, (const void *)builder->loops, sizeof statement->loops);
  statement->domain = set_over_loops(builder, builder->domain, builder->depth);
  builder->statement_writes_in_calls = false;
  return statement;
}

static void end_statement(Builder *builder) {
  Statement *statement = g_steal_pointer(&builder->statement);
  GPtrArray *statements = builder->scop->statements;
  g_hash_table_remove_all(builder->written_so_far);
  g_hash_table_remove_all(builder->private);
  g_hash_table_remove_all(builder->copied);
  bool writes = false;
  for_each (Access, access, statement->accesses)
    writes |= access->is_write;
  if (!writes && (statement->errors || statement->plain_roots->len))
    obstruct(builder, statement->node, "it calls mathematics only for what that leaves in errno");
  if (!writes || is_impossible(builder, builder->domain)) {
    for_each (Access, access, statement->accesses) {
      access->statement = NULL;
      access->is_write = false;
    }
    return;
  }
  if (builder->openmp == OPENMP_TEAM)
    obstruct(builder, statement->node, "each of its OpenMP threads runs this statement");
  statement->is_shared = builder->openmp == OPENMP_SHARED_LOOP;
  statement->index = (int)statements->len;
  g_ptr_array_add(statements, statement);
  if (statements->len > MAX_STATEMENTS)
    obstruct(builder, statement->node, "it has more than %d statements", MAX_STATEMENTS);
}

static bool note_private(const Node *node, const void *data) {
  if (node->kind == NODE_DECLARATION)
    keep_private((Builder *)data, node->variable);
  return false;
}

static void walk_inside(Builder *builder, const Node *node);

static void copy_variables(Builder *builder, Statement *statement, const GPtrArray *assigned) {
  for_each (Variable, variable, assigned) {
    if (!is_followed(builder, variable) || lives_in_statement(builder, variable))
      continue;
    if (!variable->type->spelling)
      widen(builder, builder->widenings->in_memory, variable);
    LocalCopy *copy = arena_make(builder->arena, LocalCopy);
    copy->variable = variable;
    g_ptr_array_add(statement->local_copies, copy);
    g_hash_table_add(builder->copied, variable);
    Value value;
    VariableState state = {.known = builder->nothing, .lost = builder->universe};
    if (state_of(builder, variable).known != builder->nothing &&
        variable_peek(builder, variable, &value) && value_is_known(value)) {
      copy->initial = value_over_loops(builder, value, builder->depth);
      state = state_everywhere(builder, value);
    }
    variable_set_state(builder, variable, state);
  }
}

static void walk_box(Builder *builder, const Node *node) {
  if (jump_out_of(node, NODE_CONTINUE) && node->parent->kind != NODE_LOOP) {
    widen_to_box(builder, builder->loops[builder->depth - 1]->node->children[LOOP_BODY],
                 "`continue` depends on data");
    return;
  }
  Statement *statement = begin_statement(builder, node);
  statement->is_box = true;
  node_find(node, note_private, builder);
  GPtrArray *assigned = variables_assigned_in(builder, node);
  GPtrArray *before = arena_list(builder->arena);
  for_each (Variable, variable, assigned) {
    VariableState *state = arena_make(builder->arena, VariableState);
    *state = state_of(builder, variable);
    g_ptr_array_add(before, state);
  }
  copy_variables(builder, statement, assigned);
  Builder outside = *builder;
  walk_inside(builder, node);
  builder->domain = outside.domain;
  builder->is_uncertain = outside.is_uncertain;
  builder->is_conditional = outside.is_conditional;
  VariableState lost = {.known = builder->nothing,
                        .lost = builder->is_conditional ? builder->domain : builder->universe};
  for_each (Variable, variable, assigned)
    variable_set_state(
        builder, variable,
        state_overlay(builder, lost, *(VariableState *)before->pdata[variable_index]));
  end_statement(builder);
}

static void walk_expression(Builder *builder, const Node *node) {
  if (node->kind == NODE_BINARY && node->op == OP_COMMA) {
    walk_expression(builder, node->children[0]);
    walk_expression(builder, node->children[1]);
    return;
  }
  bool stands_alone = !is_summarising(builder);
  if (stands_alone)
    begin_statement(builder, node);
  if (!builder->call)
    note_updates(node, builder->updates);
  evaluate(builder, node, false);
  if (stands_alone)
    end_statement(builder);
}

/* An assignment that is not in the source; messages point at `model`. */
const Node *assignment_new(Arena *arena, const Node *model, Node *target, Node *value) {
  Node *assignment = arena_make(arena, Node);
  *assignment = (Node){.kind = NODE_ASSIGN,
                       .type = target->type,
                       .parent = model->parent,
                       .children = arena_keep(arena, g_new(Node *, 2), g_free),
                       .child_count = 2,
                       .file = model->file,
                       .start = model->start,
                       .end = model->end};
  assignment->children[0] = target;
  assignment->children[1] = value;
  target->parent = assignment;
  return assignment;
}

static const Node *as_assignment(Builder *builder, const Node *declaration) {
  Node *target = arena_make(builder->arena, Node);
  *target = *declaration;
  target->kind = NODE_VARIABLE;
  target->type = declaration->variable->type;
  target->child_count = 0;
  return assignment_new(builder->arena, declaration, target, declaration->children[0]);
}

static const Node *scope_of(const Node *declaration) { return declaration->parent->parent; }

static bool has_variable_length(const Type *type) {
  return type_is_indexable(type) && (type->length < 0 || has_variable_length(type->element));
}

/* A followed pointer leaves no code, so its type need not be spelled. */
static bool is_mere_alias(const Builder *builder, const Node *declaration) {
  const Node *value = declaration->children[0];
  return value && !is_summarising(builder) && is_followed(builder, declaration->variable) &&
         have_same_varying_rows(declaration->variable->type,
                                node_without_implicit_casts(value)->type);
}

static void walk_declaration(Builder *builder, const Node *node) {
  Variable *variable = node->variable;
  const Node *initializer = node->children[0];
  const Type *type = variable->type;
  if (variable->storage >= STORAGE_STATIC || local_needs_attributes(variable)) {
    obstruct(builder, node, "it declares `%s`, which is static or has an attribute",
             variable->name);
  } else if ((has_variable_length(type) || (!type->spelling && !builder->call)) &&
             !is_mere_alias(builder, node)) {
    obstruct(builder, node, "it declares `%s`, whose type varies or has no name", variable->name);
  } else if (is_summarising(builder)) {
    Value value =
        initializer ? evaluate(builder, initializer, is_followed(builder, variable)) : (Value){0};
    variable_write(builder, variable, value, node);
  } else if (variable->is_address_taken || type->kind == TYPE_RECORD ||
             (initializer && (initializer->kind == NODE_LIST || type->kind == TYPE_ARRAY))) {
    widen_to_box(builder, scope_of(node), "it declares a variable that cannot be taken apart");
  } else {
    g_hash_table_insert(builder->declared_depths, variable, GINT_TO_POINTER(builder->depth + 1));
    g_hash_table_insert(builder->scopes, variable, (void *)scope_of(node));
    variable_set_state(builder, variable,
                       (VariableState){.known = builder->nothing, .lost = builder->nothing});
    if (initializer)
      walk_expression(builder, as_assignment(builder, node));
  }
}

static bool is_return(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_RETURN;
}

bool may_leave(const Node *node) {
  return jump_out_of(node, NODE_BREAK) || jump_out_of(node, NODE_CONTINUE) ||
         node_find(node, is_return, NULL);
}

typedef struct {
  isl_set *leaving; /* the iterations that come out at its end */
  bool may_jump;
  bool jumps_on_data;
} Outcome;

static Outcome walk_branch(Builder *builder, const Node *node, isl_set *where, bool is_exact) {
  Branch branch = branch_enter(builder, where, is_exact);
  if (node)
    walk(builder, node);
  bool may_jump = may_leave(node);
  Outcome outcome = {builder->domain, may_jump, may_jump && builder->is_uncertain};
  branch_leave(builder, &branch);
  return outcome;
}

static bool is_data(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_INDEX || node->type->kind == TYPE_FLOATING;
}

/* Those whose conditions may be affine. */
static int count_branches(const Node *node) {
  int count = node && node->kind == NODE_IF && !node_find(node->children[0], is_data, NULL);
  for (int i = 0; node && node_is_statement(node) && !node_is_loop(node) && i < node->child_count;
       i++)
    count += count_branches(node->children[i]);
  return count;
}

/* The body of the loop round `node`, if it has more conditions than isl could combine in time. */
static const Node *crowded_body(const Node *node) {
  enum { MAX_CONDITIONS = 6 };
  while (node->parent && !node_is_loop(node->parent))
    node = node->parent;
  return node->parent && count_branches(node) > MAX_CONDITIONS ? node : NULL;
}

static void walk_if(Builder *builder, const Node *node) {
  const Node *crowded = crowded_body(node);
  if (crowded && builder->depth && !is_summarising(builder)) {
    widen_to_box(builder, crowded, "it has too many conditions to follow");
    return;
  }
  if (is_summarising(builder) && !builder->call)
    note_updates(node, builder->updates);
  bool has_effects;
  Truth truth = evaluate_header(builder, node->children[0], &has_effects);
  if (crowded && is_summarising(builder))
    truth = (Truth){builder->universe, builder->universe, false};
  if (!is_summarising(builder) && (!truth.is_exact || has_effects)) {
    widen_to_box(builder, node, "its condition depends on data");
    return;
  }
  Outcome then = walk_branch(builder, node->children[1], truth.may_hold, truth.is_exact);
  Outcome other = walk_branch(builder, node->children[2], truth.may_fail, truth.is_exact);
  if (then.may_jump || other.may_jump) {
    builder->domain = either(builder, then.leaving, other.leaving);
    builder->is_conditional = true;
    builder->is_uncertain |= then.jumps_on_data || other.jumps_on_data;
  }
}

static bool is_stray_case(const Node *node, const void *body) {
  if (node->kind != NODE_CASE)
    return false;
  const Node *parent = node->parent;
  while (parent->kind == NODE_CASE)
    parent = parent->parent;
  return parent != body && parent->parent->kind != NODE_SWITCH;
}

/* Each labelled stretch may be entered from the top or from the one before. */
static void walk_switch(Builder *builder, const Node *node) {
  const Node *body = node->children[1];
  if (body->kind != NODE_BLOCK || node_find(body, is_stray_case, body)) {
    obstruct(builder, node, "its `switch` jumps into the middle of a statement");
    return;
  }
  evaluate(builder, node->children[0], false);
  for (int i = 0; i < body->child_count;) {
    Branch branch = branch_enter(builder, builder->universe, false);
    do
      walk(builder, body->children[i++]);
    while (i < body->child_count && body->children[i]->kind != NODE_CASE);
    branch_leave(builder, &branch);
  }
  GPtrArray *assigned = variables_assigned_in(builder, node);
  for_each (Variable, variable, assigned)
    variable_forget(builder, variable, node);
  builder->is_uncertain |= may_leave(node);
}

static void walk_inside(Builder *builder, const Node *node) {
  switch (node->kind) {
  case NODE_BLOCK:
  case NODE_DECLARATIONS:
    for (int i = 0; i < node->child_count; i++)
      walk(builder, node->children[i]);
    break;
  case NODE_DECLARATION:
    walk_declaration(builder, node);
    break;
  case NODE_IF:
    walk_if(builder, node);
    break;
  case NODE_LOOP:
    walk_loop(builder, node);
    break;
  case NODE_DO:
    walk_unseen_loop(builder, node);
    break;
  case NODE_SWITCH:
    walk_switch(builder, node);
    break;
  case NODE_CASE:
    if (node->children[0])
      evaluate(builder, node->children[0], false);
    walk(builder, node->children[1]);
    break;
  case NODE_RETURN:
    if (!builder->call)
      obstruct(builder, node, "`return` may leave it early");
    else if (node->children[0])
      evaluate(builder, node->children[0], false);
    builder->domain = builder->nothing;
    break;
  case NODE_BREAK:
  case NODE_CONTINUE:
    builder->domain = builder->nothing;
    builder->is_conditional = true;
    break;
  case NODE_GOTO:
  case NODE_LABEL:
    obstruct(builder, node,
             node->kind == NODE_GOTO ? "`goto` may leave it early"
                                     : "a `goto` may enter it at this label");
    break;
  case NODE_EMPTY:
    break;
  default:
    walk_expression(builder, node);
  }
}

static bool runs_once(const Node *node) {
  return node->kind == NODE_DO && !node_repeats(node) &&
         !jump_out_of(node->children[0], NODE_BREAK) &&
         !jump_out_of(node->children[0], NODE_CONTINUE);
}

void walk(Builder *builder, const Node *node) {
  if (is_obstructed(builder))
    return;
  const Source *source = builder->scop->source;
  PragmaKind pragma =
      node->kind == NODE_DECLARATION ? PRAGMA_NONE : source_pragma_before(source, node);
  OpenmpPlace outside = builder->openmp;
  OpenmpPlace inside = pragma == PRAGMA_THREADS && !is_summarising(builder)
                           ? openmp_place_inside(source, node, outside)
                           : OPENMP_UNMODELLED;
  builder->openmp = inside == OPENMP_UNMODELLED ? outside : inside;
  if (pragma >= PRAGMA_OTHER && inside == OPENMP_UNMODELLED && node != builder->scop->first)
    obstruct(builder, node, "%s",
             pragma == PRAGMA_THREADS ? "it has OpenMP directives of its own"
             : pragma == PRAGMA_OFF   ? "`#pragma loopwright off` is inside it"
                                      : "it contains a pragma");
  else if (runs_once(node))
    walk(builder, node->children[0]);
  else if (node->kind == NODE_DO && node == builder->scop->first && node == builder->scop->last)
    obstruct(builder, node, "it is a `do` loop, whose iterations are not counted");
  else if (!is_summarising(builder) && (node->kind == NODE_DO || node->kind == NODE_SWITCH ||
                                        g_hash_table_contains(builder->widenings->boxes, node)))
    walk_box(builder, node);
  else
    walk_inside(builder, node);
  builder->openmp = outside;
}
