/* Prints the user's statements, with each cell of an array on disk replaced by its place in the
   tile's buffer. */
#include "frontend/print_statement.h"
#include "outofcore/code.h"

#define format(coder, ...) arena_printf((coder)->arena, __VA_ARGS__)

static char *substitute(const Node *node, void *data);

static const char *kept(Coder *coder, char *text) { return arena_keep(coder->arena, text, g_free); }

static const char *text_of(Coder *coder, const Node *node) {
  return node ? kept(coder, expression_text(node, substitute, coder)) : "";
}

const char *coder_name(Coder *coder, const void *subject, const char *base) {
  if (!g_hash_table_contains(coder->names, subject))
    g_hash_table_insert(coder->names, (void *)subject,
                        (char *)fresh_name(coder->problem->source, coder->taken, base));
  return g_hash_table_lookup(coder->names, subject);
}

const char *coder_hidden_zero(Coder *coder) { return coder_name(coder, coder, "zero"); }

static bool is_plain(const Type *type) {
  return type->spelling && !strstr(type->spelling, "enum ") &&
         (type_is_indexable(type) ? is_plain(type->element) : type_is_arithmetic(type));
}

const char *coder_declarator(Coder *coder, const Type *type, const char *name, const Node *where) {
  if (is_plain(type))
    return kept(coder, declarator_text(type, name));
  coder->unprintable = where;
  return name;
}

static const char *polynomial_text(Coder *coder, const Polynomial *number) {
  g_autoptr(isl_pw_aff) sum = NULL;
  for (int t = 0; t < number->count; t++) {
    long times = monomial_value(coder->problem, &number->terms[t].monomial);
    isl_pw_aff *term =
        isl_pw_aff_copy(fixed_function(coder->problem, number->terms[t].coefficient));
    term = isl_pw_aff_scale_val(term, isl_val_int_from_si(coder->problem->ctx, times));
    sum = sum ? isl_pw_aff_add(sum, term) : term;
  }
  return sum ? kept(coder, function_text(sum, AS_FORMULA(coder->iterators))) : "0";
}

/* An array that a pointer may reach is in memory whole, and has the user's own type. */
static const char *variable_text(Coder *coder, const Variable *variable) {
  const DiskArray *array = problem_array(coder->problem, variable);
  for (guint i = 0; array && i < coder->tiled->group->footprints->len; i++) {
    const Footprint *footprint = coder->tiled->group->footprints->pdata[i];
    if (footprint->array == array)
      return format(coder, array->model->dimensions->len ? "%s" : "%s[0]",
                    coder_name(coder, footprint, variable->name));
  }
  const char *name = g_hash_table_lookup(coder->names, variable);
  return name ? name : variable->name;
}

static const char *place_text(Coder *coder, const char *root, const Place *place) {
  for (int i = 0; i < place->step_count; i++)
    root = place->steps[i].member
               ? format(coder, "%s.%s", root, place->steps[i].member)
               : format(coder, "%s[%s]", root, polynomial_text(coder, place->steps[i].index));
  return root;
}

/* Minus the y at which the buffer starts, as a function of the tile's bounds. */
static isl_pw_aff *origin_negated(const Coder *coder, const Footprint *footprint,
                                  const Extent *extent, int d) {
  isl_ctx *ctx = coder->problem->ctx;
  isl_set *anywhere = isl_set_universe(isl_set_get_space(coder->fixed->domain));
  if (!extent->step)
    return isl_pw_aff_val_on_domain(anywhere, isl_val_int_from_si(ctx, -extent->start));
  const Side *side = &footprint->sides[d];
  long lowest = coder->tiled->group->cuts[side->coordinate].heights.low;
  isl_pw_aff *first =
      isl_pw_aff_param_on_domain_id(anywhere, isl_id_alloc(ctx, coder->firsts[extent->axis], NULL));
  first = isl_pw_aff_scale_val(first, isl_val_int_from_si(ctx, -side->multiple));
  return isl_pw_aff_add_constant_val(
      first, isl_val_int_from_si(ctx, side->multiple * lowest - extent->start));
}

static const Node *subscript_node(const Node *node, int from_the_end) {
  for (; from_the_end > 0; from_the_end--)
    node = node_without_implicit_casts(node->children[0]);
  return node->children[1];
}

static const char *cell_text(Coder *coder, const Reference *reference) {
  const Group *group = coder->tiled->group;
  const Footprint *footprint = group_footprint_of(group, reference);
  guint w;
  g_ptr_array_find(group->footprints, footprint, &w);
  const char *text = coder_name(coder, footprint, footprint->array->variable->name);
  int rank = footprint->array->layout.rank;
  bool is_known = reference->access->is_bound && reference->subscripts[0];
  for (int d = 0; d < rank; d++) {
    const Extent *extent = &coder->tiled->stage.windows[w].extents[d];
    g_autoptr(isl_pw_aff) known = origin_negated(coder, footprint, extent, d);
    const char *spelled = "";
    for (int e = 0; e < rank; e++) {
      long times = extent->skew[e] + (e == d);
      if (times && is_known)
        known = isl_pw_aff_add(
            known, isl_pw_aff_scale_val(isl_pw_aff_copy(reference->subscripts[e]),
                                        isl_val_int_from_si(group->problem->ctx, times)));
      else if (times)
        spelled = format(coder, "%s%ldL * (long)(%s) + ", spelled, times,
                         text_of(coder, subscript_node(reference->access->node, rank - 1 - e)));
    }
    text = format(coder, "%s[%s%s]", text, spelled,
                  kept(coder, function_text(known, AS_FORMULA(coder->iterators))));
  }
  return text;
}

static const char *reference_text(Coder *coder, const Node *node) {
  for_each (Reference, reference, coder->fixed->references)
    if (reference->access->node == node && !reference->array->addressed_at &&
        (reference->array->model->dimensions->len || reference->array->is_expanded))
      return cell_text(coder, reference);
  return NULL;
}

/* With the arguments put in it may be a constant, where the function as written has none. */
static bool may_come_to_fold(const Coder *coder, const Node *node) {
  if (!coder->problem->may_fold_calls || !node->parent || node->kind != NODE_VARIABLE ||
      is_known_from_source(node->variable))
    return false;
  while (node->parent->kind != NODE_INDEX && !node_is_statement(node->parent)) {
    node = node->parent;
    if (node->type->kind == TYPE_FLOATING)
      return true;
  }
  return false;
}

static const char *binding_text(Coder *coder, const Node *node, const Binding *binding) {
  const Place *place = binding->value.place;
  if (binding->replacement)
    return format(coder, "((%s)(%s))", node->type->spelling, text_of(coder, binding->replacement));
  if (!place) {
    const char *number =
        kept(coder, as_operand(g_strdup(polynomial_text(coder, binding->value.number))));
    if (may_come_to_fold(coder, node))
      number = format(coder, "(%s + %s)", coder_hidden_zero(coder), number);
    return format(coder, "((%s)%s)", node->type->spelling, number);
  }
  const char *local =
      binding->access ? g_hash_table_lookup(coder->names, binding->access->array) : NULL;
  const char *text =
      place_text(coder, local ? local : variable_text(coder, place->root->variable), place);
  return binding->access ? text : format(coder, "(&%s)", text);
}

static const char *call_text(Coder *coder, const Node *node) {
  const char *arguments = "";
  for (int i = 0; i < node->child_count; i++)
    arguments = format(coder, node->children[i]->op == OP_COMMA ? "%s%s(%s)" : "%s%s%s", arguments,
                       i ? ", " : "", text_of(coder, node->children[i]));
  return format(coder, "%s(%s)", coder_name(coder, node->function, node->function->name),
                arguments);
}

static const char *constant_text(Coder *coder, const Node *node) {
  const char *literal = g_hash_table_lookup(coder->problem->literals, node);
  if (literal)
    return *literal == '-' ? format(coder, "(%s)", literal) : literal;
  if (node->type->kind != TYPE_INTEGER)
    coder->unprintable = node;
  if (node->type->bytes == sizeof(int) && node->type->is_signed && node->value >= 0)
    return format(coder, "%ld", node->value);
  return format(coder, "((%s)%#lxul)", coder_declarator(coder, node->type, "", node), node->value);
}

static char *substitute(const Node *node, void *data) {
  Coder *coder = data;
  const Binding *binding = coder->fixed ? statement_binding(coder->fixed->statement, node) : NULL;
  const char *text = coder->fixed && node->kind != NODE_CALL ? reference_text(coder, node) : NULL;
  if (text)
    return g_strdup(text);
  if (binding)
    text = binding_text(coder, node, binding);
  else if (node->kind == NODE_VARIABLE)
    text = variable_text(coder, node->variable);
  else if (node->kind == NODE_CONSTANT)
    text = constant_text(coder, node);
  else if (node->kind == NODE_CALL && !node->function->is_library)
    text = call_text(coder, node);
  else if (node->kind == NODE_OPAQUE || node->kind == NODE_MEMBER ||
           (node->kind == NODE_CAST && !node->is_implicit && !is_plain(node->type) &&
            g_strcmp0(node->type->spelling, "void") != 0))
    coder->unprintable = node;
  return g_strdup(text);
}

static const char *declare(const Variable *variable, const Node *where, void *coder) {
  return coder_declarator(coder, variable->type, variable->name, where);
}

/* A box is a block of its own, which its `continue` leaves. */
void coder_put_statement(Coder *coder, const Node *node, int indent) {
  const Statement *statement = coder->fixed ? coder->fixed->statement : NULL;
  Writer writer = writer_new(coder->text, "", "\n");
  writer.indent = indent / 2;
  const StatementPrinter printer = {&writer, substitute, declare, NULL, coder};
  if (!statement || !statement->is_box) {
    print_statement(&printer, node);
    return;
  }
  bool is_loop_body = node->parent->kind == NODE_LOOP;
  writer_open(&writer, is_loop_body ? "do" : "");
  for_each (LocalCopy, copy, statement->local_copies) {
    const Variable *variable = copy->variable;
    const Node stand_in = {.type = variable->type};
    bool is_set = copy->initial.number || copy->initial.place;
    writer_line(&writer, "%s%s%s;", declare(variable, node, coder), is_set ? " = " : "",
                is_set ? binding_text(coder, &stand_in, &(Binding){.value = copy->initial}) : "");
  }
  print_statement(&printer, node);
  writer_close(&writer, is_loop_body ? "while (0);" : "");
}
