/* Prints one instance of a statement, with its iterators and subscripts in terms of the counters.
 */
#include "codegen/generator.h"
#include "frontend/print.h"
#include "transform/accumulators.h"

typedef struct {
  Generator *generator;
  const Item *item;
} Context;

static const char *operand(Generator *generator, const char *text) {
  return keep_text(generator, as_operand(g_strdup(text)));
}

static const char *coefficient_text(Generator *generator, const Item *item, isl_pw_aff *function) {
  if (!item)
    return keep_text(generator, parameter_function_text(function, generator->scop->context, false));
  g_autoptr(isl_pw_aff) here =
      isl_pw_aff_pullback_multi_aff(isl_pw_aff_copy(function), isl_multi_aff_copy(item->instance));
  if (isl_pw_aff_n_piece(here) > 1)
    here = isl_pw_aff_gist(here, isl_set_copy(item->points));
  generator->has_failed |= !here;
  return keep_text(generator, function_text(here, generator->names));
}

static const char *number_text(Generator *generator, const Item *item, const Polynomial *number) {
  GPtrArray *terms = arena_list(generator->arena);
  const char *plain = "0";
  for (int t = 0; t < number->count; t++) {
    const struct Term *term = &number->terms[t];
    const char *coefficient = coefficient_text(generator, item, term->coefficient);
    const char *factors = keep_text(generator, monomial_text(generator->scop, &term->monomial));
    if (!term->monomial.count)
      plain = coefficient;
    else if (g_str_equal(coefficient, "1"))
      g_ptr_array_add(terms, (char *)factors);
    else if (!g_str_equal(coefficient, "0"))
      g_ptr_array_add(
          terms, (char *)format(generator, "%s * %s", operand(generator, coefficient), factors));
  }
  const char *products = joined(generator, terms, " + ");
  if (!terms->len || g_str_equal(plain, "0"))
    return terms->len ? products : plain;
  return format(generator, "%s %c %s", products, plain[0] == '-' ? '-' : '+',
                plain + (plain[0] == '-'));
}

static const char *place_text(Generator *generator, const Item *item, const Place *place) {
  const char *text = place->root->text;
  for (int i = 0; i < place->step_count; i++) {
    const Step *step = &place->steps[i];
    text = step->member
               ? format(generator, "%s.%s", text, step->member)
               : format(generator, "%s[%s]", text, number_text(generator, item, step->index));
  }
  return text;
}

const char *value_text(Generator *generator, const Item *item, Value value, const Type *type) {
  if (value.place)
    return format(generator, "&%s", place_text(generator, item, value.place));
  const char *text = number_text(generator, item, value.number);
  bool is_literal = g_ascii_string_to_signed(text, 10, -G_MAXINT, G_MAXINT, NULL, NULL);
  if (g_str_equal(type->spelling, is_literal ? "int" : "long") && !strchr(text, '?'))
    return operand(generator, text);
  return format(generator, "(%s)%s", type->spelling, operand(generator, text));
}

const char *access_text(Generator *generator, const Item *item, const Access *access) {
  if (plan_buffer(generator->plan, access->array))
    return buffer_text(generator, item, access);
  return place_text(generator, item,
                    statement_binding(item->piece->statement, access->node)->value.place);
}

const char *unsigned_spelling(const Type *type) {
  if (type->bytes < 8)
    return "unsigned";
  return strstr(type->spelling, "long long") ? "unsigned long long" : "unsigned long";
}

/* In another order, a signed sum may overflow on the way to a result that fits. */
static bool must_wrap(const Generator *generator, const Access *access) {
  const Type *type = access->place->type;
  return generator->plan->reorders_updates && type->kind == TYPE_INTEGER && type->is_signed &&
         (access->update == UPDATE_SUM || access->update == UPDATE_PRODUCT) &&
         update_may_wrap_in_place(access);
}

static Substitution substitute;

/* What fmax gives, in a form that runs in vector lanes. */
static char *larger_text(const Node *call, Context *context) {
  const char *first = declare(context->generator, "one"),
             *second = declare(context->generator, "other");
  g_autofree char *a = operand_text(call->children[0], substitute, context);
  g_autofree char *b = operand_text(call->children[1], substitute, context);
  return g_strdup_printf("__extension__({ const %s %s = %s, %s = %s; "
                         "(__builtin_isgreaterequal(%s, %s) | (%s != %s)) ? %s : %s; })",
                         call->type->spelling, first, a, second, b, second, first, first, first,
                         second, first);
}

static char *substitute(const Node *node, void *data) {
  const Context *context = data;
  Generator *generator = context->generator;
  const Binding *binding = statement_binding(context->item->piece->statement, node);
  if (!binding && node->kind == NODE_CALL &&
      node == statement_norm_call(context->item->piece->statement))
    return larger_text(node, data);
  if (!binding && g_ptr_array_find(context->item->piece->statement->plain_roots, node, NULL)) {
    g_autofree char *argument = expression_text(node->children[0], substitute, data);
    return g_strdup(square_root_text(generator, node, argument));
  }
  if (!binding)
    return node->kind == NODE_VARIABLE
               ? g_strdup(g_hash_table_lookup(generator->renamed, node->variable))
               : NULL;
  if (binding->replacement) {
    g_autofree char *text = operand_text(binding->replacement, substitute, data);
    bool converts = binding->replacement->kind == NODE_CAST ||
                    !type_equal(binding->replacement->type, node->type);
    return converts ? g_strdup_printf("(%s)%s", node->type->spelling, text)
                    : g_steal_pointer(&text);
  }
  if (!binding->access)
    return g_strdup(value_text(generator, context->item, binding->value, node->type));
  const char *text = item_alias(context->item, node);
  if (!text)
    text = access_text(generator, context->item, binding->access);
  if (must_wrap(generator, binding->access))
    return g_strdup_printf("*(%s *)&%s", unsigned_spelling(node->type), text);
  return g_strdup(text);
}

const char *node_text(Generator *generator, const Item *item, const Node *node) {
  return node ? keep_text(generator, expression_text(node, substitute, &(Context){generator, item}))
              : "";
}

static void emit_variable(Generator *generator, const Variable *variable, const char *name,
                          const char *initial) {
  g_autofree char *declarator = declarator_text(variable->type, name);
  put_line(generator, "%s LW_UNUSED%s%s;", declarator, initial ? " = " : "",
           initial ? initial : "");
}

static const char *rename_variable(Generator *generator, const Variable *variable) {
  const char *name = declare(generator, variable->name);
  g_hash_table_insert(generator->renamed, (void *)variable, (char *)name);
  return name;
}

static void emit_node(Generator *generator, const Item *item, const Node *node);

static void emit_contents(Generator *generator, const Item *item, const Node *node) {
  if (node->kind != NODE_BLOCK) {
    emit_node(generator, item, node);
    return;
  }
  for (int i = 0; i < node->child_count; i++) {
    const Node *before = i ? node->children[i - 1] : NULL;
    if (before && node->children[i]->kind == NODE_CASE && before->kind != NODE_BREAK)
      put_line(generator, "/* fall through */");
    emit_node(generator, item, node->children[i]);
  }
}

static void emit_source_loop(Generator *generator, const Item *item, const Node *node) {
  Node *const *part = node->children;
  int indent = generator->indent;
  bool declares = part[LOOP_INIT] && part[LOOP_INIT]->kind == NODE_DECLARATIONS;
  if (declares) {
    open_block(generator);
    emit_node(generator, item, part[LOOP_INIT]);
  }
  const char *condition = node_text(generator, item, part[LOOP_CONDITION]);
  if (!part[LOOP_INIT] && !part[LOOP_STEP] && condition[0])
    open_brace(generator, "while (%s)", condition);
  else
    open_brace(generator, "for (%s; %s; %s)",
               declares ? "" : node_text(generator, item, part[LOOP_INIT]), condition,
               node_text(generator, item, part[LOOP_STEP]));
  emit_contents(generator, item, part[LOOP_BODY]);
  close_to(generator, indent);
}

static void end_do(Generator *generator, const char *condition) {
  close_brace(generator);
  g_string_truncate(generator->text, generator->text->len - 1);
  g_string_append_printf(generator->text, " while (%s);\n", condition);
}

static const char *test_text(Generator *generator, const Item *item, const Node *test) {
  const char *text = node_text(generator, item, test);
  return node_without_implicit_casts(test)->kind == NODE_ASSIGN ? format(generator, "(%s)", text)
                                                                : text;
}

static void emit_node(Generator *generator, const Item *item, const Node *node) {
  Node *const *child = node->children;
  switch (node->kind) {
  case NODE_BLOCK:
    open_block(generator);
    emit_contents(generator, item, node);
    close_brace(generator);
    break;
  case NODE_DECLARATIONS:
    for (int i = 0; i < node->child_count; i++)
      emit_node(generator, item, child[i]);
    break;
  case NODE_DECLARATION: {
    const char *name = rename_variable(generator, node->variable);
    emit_variable(generator, node->variable, name,
                  child[0] ? node_text(generator, item, child[0]) : NULL);
    break;
  }
  case NODE_IF:
  case NODE_SWITCH:
    open_brace(generator, "%s (%s)", node->kind == NODE_IF ? "if" : "switch",
               test_text(generator, item, child[0]));
    emit_contents(generator, item, child[1]);
    if (node->kind == NODE_IF && child[2]) {
      open_else(generator);
      emit_contents(generator, item, child[2]);
    }
    close_brace(generator);
    break;
  case NODE_LOOP:
    emit_source_loop(generator, item, node);
    break;
  case NODE_DO:
    open_brace(generator, "do");
    emit_contents(generator, item, child[0]);
    end_do(generator, test_text(generator, item, child[1]));
    break;
  case NODE_CASE:
    put_line(generator, child[0] ? "case %s:" : "default:%s", node_text(generator, item, child[0]));
    emit_node(generator, item, child[1]);
    break;
  case NODE_BREAK:
  case NODE_CONTINUE:
    put_line(generator, node->kind == NODE_BREAK ? "break;" : "continue;");
    break;
  case NODE_EMPTY:
    put_line(generator, ";");
    break;
  default:
    mark_line(generator, node);
    put_line(generator, "%s;", node_text(generator, item, node));
  }
}

static bool continues_outer_loop(const Node *node, const void *box) {
  if (node->kind != NODE_CONTINUE)
    return false;
  while (node != box && !node_is_loop(node))
    node = node->parent;
  return !node_is_loop(node);
}

void emit_statement(Generator *generator, const Item *item) {
  const Statement *statement = item->piece->statement;
  int indent = generator->indent;
  mark_line(generator, statement->node);
  bool continues = node_find(statement->node, continues_outer_loop, statement->node);
  if (continues)
    open_brace(generator, "do");
  else if (statement->local_copies->len || statement->node->kind == NODE_BLOCK)
    open_block(generator);
  for_each (LocalCopy, copy, statement->local_copies) {
    const Variable *variable = copy->variable;
    emit_variable(generator, variable, rename_variable(generator, variable),
                  copy->initial.number || copy->initial.place
                      ? value_text(generator, item, copy->initial, variable->type)
                      : "0");
  }
  emit_contents(generator, item, statement->node);
  if (continues)
    end_do(generator, "0");
  close_to(generator, indent);
  note_errno(generator, item, true);
  g_hash_table_remove_all(generator->renamed);
}
