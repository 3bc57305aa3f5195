/* Prints one instance of a statement, with its iterators and subscripts in terms of the counters.
 */
#include "codegen/generator.h"
#include "transform/accumulators.h"

typedef struct {
  Generator *generator;
  const Item *item;
  GHashTable *renamed;  /* Variable -> name */
  const Callee *callee; /* while a function's body is printed in the place of its call */
  const char *result, *end;
} Context;

static const char *operand(Generator *generator, const char *text) {
  return keep_text(generator, as_operand(g_strdup(text)));
}

/* In terms of the counters. */
static isl_pw_aff *function_here(Generator *generator, const Item *item, isl_pw_aff *function) {
  isl_pw_aff *here = isl_pw_aff_copy(function);
  if (item)
    here = isl_pw_aff_pullback_multi_aff(here, isl_multi_aff_copy(item->instance));
  if (isl_pw_aff_n_piece(here) > 1)
    here = item ? isl_pw_aff_gist(here, isl_set_copy(item->points))
                : isl_pw_aff_gist_params(here, isl_set_copy(generator->scop->context));
  generator->has_failed |= !here;
  return own(generator, isl_pw_aff, here);
}

static bool is_literal(isl_pw_aff *function, long *value) {
  return isl_pw_aff_n_piece(function) == 1 && affine_is_constant(function, value);
}

static const char *number_text(Generator *generator, const Item *item, const Polynomial *number) {
  GPtrArray *terms = arena_list(generator->arena);
  const char *plain = NULL;
  for (int t = 0; t < number->count; t++) {
    const struct Term *term = &number->terms[t];
    isl_pw_aff *coefficient = function_here(generator, item, term->coefficient);
    const char *text = keep_text(generator, function_text(coefficient, AS_CODE(generator->names)));
    const char *factors = keep_text(generator, monomial_text(generator->scop, &term->monomial));
    long value = -1;
    if (is_literal(coefficient, &value) && !value)
      continue;
    if (!term->monomial.count)
      plain = text;
    else if (is_literal(coefficient, &value) && value == 1)
      g_ptr_array_add(terms, (char *)factors);
    else
      g_ptr_array_add(terms,
                      (char *)format(generator, "%s * %s", operand(generator, text), factors));
  }
  if (!terms->len)
    return plain ? plain : "0";
  const char *products = joined(generator, terms, " + ");
  return plain ? format(generator, "%s %c %s", products, plain[0] == '-' ? '-' : '+',
                        plain + (plain[0] == '-'))
               : products;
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
  const struct Term *term = value.number->count == 1 ? value.number->terms : NULL;
  isl_pw_aff *sole =
      term && !term->monomial.count ? function_here(generator, item, term->coefficient) : NULL;
  long literal;
  bool is_int = sole && is_literal(sole, &literal) && ABS(literal) <= G_MAXINT;
  bool is_long = isl_pw_aff_n_piece(sole) == 1 && !proven(isl_pw_aff_is_cst(sole));
  if (g_str_equal(type->spelling, is_int ? "int" : is_long ? "long" : ""))
    return operand(generator, text);
  return format(generator, "(%s)%s", type->spelling, operand(generator, text));
}

const char *access_text(Generator *generator, const Item *item, const Access *access) {
  if (item_buffer(generator, item, access))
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

static const char *declare_variable(const Variable *variable, const Node *where G_GNUC_UNUSED,
                                    void *data) {
  const Context *context = data;
  const char *name = declare(context->generator, variable->name);
  g_hash_table_insert(context->renamed, (void *)variable, (char *)name);
  return keep_text(context->generator, declarator_text(variable->type, name));
}

static bool is_needed(const Context *context, const Variable *variable, const Node *initial);

static bool is_printed_use(const Context *context, const Node *node, const Variable *variable) {
  if (!node || g_hash_table_contains(context->callee->places, node))
    return false;
  bool is_used = node->kind == NODE_VARIABLE && node->variable == variable;
  for (int i = 0; i < node->child_count && !is_used; i++)
    is_used = is_printed_use(context, node->children[i], variable);
  return is_used && (node->kind != NODE_DECLARATION || node->variable == variable ||
                     is_needed(context, node->variable, node->children[0]));
}

static bool may_raise(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->type->kind == TYPE_FLOATING || node->type->kind == TYPE_COMPLEX;
}

/* False for a variable of an inlined function that only went into subscripts. */
static bool is_needed(const Context *context, const Variable *variable, const Node *initial) {
  return (initial && (node_has_side_effects(initial) || node_find(initial, may_raise, NULL))) ||
         is_printed_use(context, variable->owner->body, variable);
}

static bool intercept(const Node *node, void *data) {
  const Context *context = data;
  if (!node_is_statement(node) && !context->callee)
    mark_line(context->generator, node);
  if (node->kind == NODE_DECLARATION && context->callee)
    return !is_needed(context, node->variable, node->children[0]);
  if (node->kind != NODE_RETURN)
    return false;
  g_autofree char *value =
      node->children[0] ? operand_text(node->children[0], substitute, data) : NULL;
  if (value)
    put_line(context->generator, "%s%s%s;", context->result ? context->result : "",
             context->result ? " = " : "", value);
  if (context->end)
    put_line(context->generator, "goto %s;", context->end);
  return true;
}

static void emit_contents(Context *context, const Node *node) {
  print_contents(&(StatementPrinter){&context->generator->writer, substitute, declare_variable,
                                     intercept, context},
                 node);
}

static bool returns_early(const Node *node, const void *body) {
  return node->kind == NODE_RETURN &&
         (node->parent != body || node->position + 1 < node->parent->child_count);
}

/* A compiler that inlines a function with one caller may not once ours call it too. */
static char *inlined_text(const Node *call, const Callee *callee, Context *caller) {
  Generator *generator = caller->generator;
  const Function *function = call->function;
  Context context = {generator, caller->item, arena_table(generator->arena), callee, NULL, NULL};
  Writer outer = generator->writer;
  generator->writer = writer_aside(generator->arena, &outer, 1);
  g_string_printf(generator->writer.text, "__extension__({%s", outer.ending);
  if (node_find(function->body, returns_early, function->body))
    put_line(generator, "__label__ %s;", context.end = declare(generator, "end"));
  for_each (Variable, parameter, function->parameters) {
    if (!is_needed(&context, parameter, call->children[parameter_index]))
      continue;
    g_autofree char *argument = operand_text(call->children[parameter_index], substitute, caller);
    put_line(generator, "%s = %s;", declare_variable(parameter, call, &context), argument);
  }
  if (function->result->kind != TYPE_OTHER)
    put_line(generator, "%s;",
             keep_text(generator, declarator_text(function->result,
                                                  context.result = declare(generator, "result"))));
  emit_contents(&context, function->body);
  put_line(generator, "%s%s%s; })", context.end ? context.end : "", context.end ? ": " : "",
           context.result ? context.result : "(void)0");
  char *text = g_strchomp(g_strdup(generator->writer.text->str));
  generator->writer = outer;
  return text;
}

static char *substitute(const Node *node, void *data) {
  const Context *context = data;
  Generator *generator = context->generator;
  const Callee *frame = context->callee ? context->callee : &context->item->piece->statement->own;
  const Callee *callee = node->kind == NODE_CALL ? g_hash_table_lookup(frame->callees, node) : NULL;
  const Place *place = context->callee ? g_hash_table_lookup(frame->places, node) : NULL;
  if (callee)
    return inlined_text(node, callee, data);
  if (place)
    return g_strdup(place_text(generator, context->item, place));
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
               ? g_strdup(g_hash_table_lookup(context->renamed, node->variable))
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
  const Symbol *alias = item_alias(context->item, node);
  const char *text = alias ? alias->name : access_text(generator, context->item, binding->access);
  if (must_wrap(generator, binding->access))
    return g_strdup_printf("*(%s *)&%s", unsigned_spelling(node->type), text);
  return g_strdup(text);
}

const char *node_text(Generator *generator, const Item *item, const Node *node) {
  Context context = {
      .generator = generator, .item = item, .renamed = arena_table(generator->arena)};
  const char *text = keep_text(generator, expression_text(node, substitute, &context));
  return node_without_implicit_casts(node)->op == OP_COMMA ? format(generator, "(%s)", text) : text;
}

static bool continues_outer_loop(const Node *node, const void *box) {
  if (node->kind != NODE_CONTINUE)
    return false;
  while (node != box && !node_is_loop(node))
    node = node->parent;
  return !node_is_loop(node);
}

bool is_one_line(const Statement *statement) {
  return !node_is_statement(statement->node) && !statement->local_copies->len &&
         !statement->errors && !statement->plain_roots->len;
}

void emit_statement(Generator *generator, const Item *item) {
  const Statement *statement = item->piece->statement;
  Context context = {
      .generator = generator, .item = item, .renamed = arena_table(generator->arena)};
  int indent = generator->writer.indent;
  if (node_is_statement(statement->node))
    mark_line(generator, statement->node);
  bool continues = node_find(statement->node, continues_outer_loop, statement->node);
  if (continues || statement->local_copies->len || statement->node->kind == NODE_BLOCK)
    open_scope(generator, continues ? "do" : "");
  for_each (LocalCopy, copy, statement->local_copies)
    put_line(generator, "%s = %s;", declare_variable(copy->variable, statement->node, &context),
             copy->initial.number || copy->initial.place
                 ? value_text(generator, item, copy->initial, copy->variable->type)
                 : "0");
  emit_contents(&context, statement->node);
  close_to(generator, indent);
  if (continues)
    put_line(generator, "while (0);");
  note_errno(generator, item, true);
}
