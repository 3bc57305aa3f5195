/* Questions about a finished Scop. */
#include "model/scop.h"
#include "frontend/counting.h"

#include "support/intern.h"

void scop_free(Scop *scop) { arena_free(scop->arena); }

void obstacle_clear(Obstacle *obstacle) {
  g_free(obstacle->reason);
  *obstacle = (Obstacle){0};
}

const char *fresh_name(const Source *source, GHashTable *taken, const char *base) {
  bool is_word = g_ascii_isalpha(base[0]) || base[0] == '_';
  for (const char *c = base; *c; c++)
    is_word &= g_ascii_isalnum(*c) || *c == '_';
  for (int attempt = 1;; attempt++) {
    g_autofree char *name =
        g_strdup_printf(attempt == 1 ? "%s_" : "%s_%d", is_word ? base : "v", attempt);
    const char *interned = intern(name);
    if (!source_uses_name(source, name) && g_hash_table_add(taken, (char *)interned))
      return interned;
  }
}

int statements_common_depth(const Statement *a, const Statement *b) {
  int depth = 0;
  while (depth < a->depth && depth < b->depth && a->loops[depth] == b->loops[depth])
    depth++;
  return depth;
}

isl_map *statements_order(const Statement *a, const Statement *b) {
  isl_map *same = isl_map_universe(isl_space_map_from_domain_and_range(
      isl_set_get_space(a->domain), isl_set_get_space(b->domain)));
  isl_map *order = isl_map_empty(isl_map_get_space(same));
  for (int d = 0; d < statements_common_depth(a, b); d++) {
    isl_map *later = a->loops[d]->direction > 0
                         ? isl_map_order_lt(isl_map_copy(same), isl_dim_in, d, isl_dim_out, d)
                         : isl_map_order_gt(isl_map_copy(same), isl_dim_in, d, isl_dim_out, d);
    order = isl_map_union_disjoint(order, later);
    same = isl_map_equate(same, isl_dim_in, d, isl_dim_out, d);
  }
  if (a->index < b->index)
    return isl_map_union_disjoint(order, same);
  isl_map_free(same);
  return order;
}

const Binding *statement_binding(const Statement *statement, const Node *node) {
  return g_hash_table_lookup(statement->bindings, node);
}

const Access *statement_target(const Statement *statement) {
  if (statement->node->kind != NODE_ASSIGN)
    return NULL;
  const Access *target = NULL;
  for_each (Access, access, statement->accesses) {
    if (access->is_write && target)
      return NULL;
    if (access->is_write)
      target = access;
  }
  return target && target->node == statement->node->children[0] ? target : NULL;
}

const Node *statement_norm_call(const Statement *statement) {
  const Access *target = statement_target(statement);
  return target && target->update == UPDATE_LIBRARY_NORM
             ? node_without_implicit_casts(statement->node->children[1])
             : NULL;
}

static bool add_cost(const Node *node, const void *cost);

/* A function of the user's is not recursive, or it would not have been modelled. */
static int call_cost(const Function *function) {
  int cost = function->pure ? function->pure->cost : 1;
  if (function->body)
    node_find(function->body, add_cost, &cost);
  return MIN(cost, G_MAXINT16);
}

/* What a loop between literal bounds does beyond the iterations that are guessed for any loop. */
static int counted_loop_cost(const Node *loop) {
  Counting head;
  if (loop->kind != NODE_LOOP || !loop_counting(loop, &head) || head.start->kind != NODE_LITERAL ||
      head.bound->kind != NODE_LITERAL)
    return 0;
  double trips = counting_trips(&head, (double)head.start->value, (double)head.bound->value);
  int body = 1;
  if (trips > UNSEEN_ITERATIONS)
    node_find(loop->children[LOOP_BODY], add_cost, &body);
  return (int)MIN(body * MAX(trips / UNSEEN_ITERATIONS - 1, 0), G_MAXINT16);
}

static bool add_cost(const Node *node, const void *cost) {
  enum { DIVISION = 6 };
  *(int *)cost += counted_loop_cost(node);
  bool divides = node->op == OP_DIVIDE || node->op == OP_REMAINDER;
  bool is_real_work = node->type && node->type->kind == TYPE_FLOATING && node->op != OP_NONE;
  *(int *)cost += node->kind == NODE_CALL ? call_cost(node->function)
                  : divides               ? DIVISION
                                          : is_real_work;
  return false;
}

int statement_cost(const Statement *statement) {
  int cost = 1;
  for_each (Access, access, statement->accesses)
    cost += access->place->step_count > 0;
  node_find(statement->node, add_cost, &cost);
  for (int d = 0; d < MIN(statement->inner_depth, MOST_UNSEEN_LOOPS); d++)
    cost = MIN(cost, G_MAXINT16) * UNSEEN_ITERATIONS;
  return cost;
}

int place_row_step(const Place *place) {
  for (int i = place->step_count - 1; i >= 0; i--)
    if (!place->steps[i].member && place->steps[i].container->kind == TYPE_POINTER &&
        (i > 0 || !place->root->is_pointer))
      return i;
  return -1;
}

static isl_stat widen_slope(isl_set *domain, isl_aff *piece, void *data) {
  long *slope = data, coefficient = 0;
  int iterator = (int)slope[1];
  if (proven(isl_aff_involves_dims(piece, isl_dim_in, iterator, 1))) {
    value_to_long(isl_aff_get_coefficient_val(piece, isl_dim_in, iterator), &coefficient);
    piece = isl_aff_set_coefficient_si(piece, isl_dim_in, iterator, 0);
    bool is_in_quotient = proven(isl_aff_involves_dims(piece, isl_dim_in, iterator, 1));
    if (coefficient != 1 || is_in_quotient)
      coefficient = MAX(2, ABS(coefficient));
  }
  slope[0] = MAX(slope[0], coefficient);
  isl_set_free(domain);
  isl_aff_free(piece);
  return isl_stat_ok;
}

Stride access_stride(const Access *access, int iterator) {
  enum { LONGEST_SHORT_STRIDE = 4, HALF_A_LINE = 32 };
  const Place *place = access->place;
  Stride stride = STRIDE_NONE;
  for (int s = 0; s < place->step_count; s++) {
    const Polynomial *index = place->steps[s].index;
    if (!index && !place->steps[s].member)
      stride = MAX(stride, STRIDE_SHORT);
    for (int t = 0; index && t < index->count; t++) {
      isl_pw_aff *coefficient = index->terms[t].coefficient;
      long slope[2] = {0, iterator};
      isl_pw_aff_foreach_piece(coefficient, widen_slope, slope);
      if (!slope[0])
        continue;
      bool is_last = s == place->step_count - 1;
      bool only_fields_follow = s == place->step_count - 2 && place->steps[s + 1].member;
      long bytes = place->steps[s].container->element->bytes;
      only_fields_follow |= s >= place_row_step(place) && bytes > 0 && bytes <= HALF_A_LINE;
      if (index->terms[t].monomial.count || slope[0] > LONGEST_SHORT_STRIDE ||
          !(is_last || only_fields_follow))
        return STRIDE_LONG;
      bool is_unit = slope[0] == 1 && is_last && isl_pw_aff_n_piece(coefficient) == 1;
      stride = MAX(stride, is_unit ? STRIDE_UNIT : STRIDE_SHORT);
    }
  }
  if (stride == STRIDE_NONE && iterator < access->array->private_depth)
    return STRIDE_UNIT; /* its storage is laid out to suit */
  return stride;
}

bool accesses_coincide(const Access *a, const Access *b) {
  return a->array == b->array && a->index && b->index &&
         proven(isl_multi_pw_aff_plain_is_equal(a->index, b->index));
}

static bool polynomials_coincide(const Polynomial *a, const Polynomial *b) {
  if (!a || !b || a->count != b->count)
    return a == b;
  for (int t = 0; t < a->count; t++)
    if (!monomial_equal(&a->terms[t].monomial, &b->terms[t].monomial) ||
        !proven(isl_pw_aff_plain_is_equal(a->terms[t].coefficient, b->terms[t].coefficient)))
      return false;
  return true;
}

static bool places_coincide(const Place *a, const Place *b) {
  if (!a || !b || a->root != b->root || a->step_count != b->step_count)
    return a == b;
  for (int s = 0; s < a->step_count; s++)
    if (g_strcmp0(a->steps[s].member, b->steps[s].member) ||
        !polynomials_coincide(a->steps[s].index, b->steps[s].index))
      return false;
  return true;
}

static bool are_bound_alike(const Statement *statement, const Node *a, const Node *b) {
  const Binding *ours = statement_binding(statement, a), *theirs = statement_binding(statement, b);
  if (!ours != !theirs)
    return false;
  if (ours && (ours->replacement || theirs->replacement))
    return ours->replacement && theirs->replacement &&
           values_coincide(statement, ours->replacement, theirs->replacement);
  if (ours && (!polynomials_coincide(ours->value.number, theirs->value.number) ||
               !places_coincide(ours->value.place, theirs->value.place)))
    return false;
  for (int i = 0; i < a->child_count; i++)
    if (!are_bound_alike(statement, a->children[i], b->children[i]))
      return false;
  return true;
}

bool values_coincide(const Statement *statement, const Node *a, const Node *b) {
  return node_equal(a, b) && are_bound_alike(statement, a, b);
}

char *monomial_text(const Scop *scop, const Monomial *monomial) {
  GString *text = g_string_new(monomial->count ? "" : "1");
  g_autoptr(isl_set) anything = isl_set_universe(isl_set_get_space(scop->context));
  for (int i = 0; i < monomial->count; i++) {
    g_autofree char *factor = parameter_function_text(monomial->factors[i]->value, anything, true);
    g_string_append_printf(text, "%s%s", i ? " * " : "", factor);
  }
  return g_string_free(text, FALSE);
}
