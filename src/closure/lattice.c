/* Labels instances by their class modulo the lattice that the dependences generate.

   An instance of S is the vector that holds (iterators, parameters, 1) in the columns of S and zero
   elsewhere. An invariant is a linear form on these vectors, perhaps taken modulo a number. At
   first each column is one. While isl finds a dependence x -> y that changes some invariant, the
   vector y - x is divided out. Each round lowers the rank or at least halves a modulus, so few are
   needed, and the work grows with the number of edges, never with the number of paths. */
#include "closure/lattice.h"

typedef struct {
  long modulus; /* 0 for none */
  long coefficients[];
} Invariant;

typedef struct {
  const Graph *graph;
  const ClosureOptions *options;
  isl_ctx *ctx;
  unsigned parameters, columns;
  unsigned *first_column; /* by node */
  bool *entered;          /* by node */
  GPtrArray *invariants;  /* of the group in hand */
  bool failed;            /* by the budget or by overflow */
} Lattice;

static unsigned node_columns(const Lattice *lattice, const GraphNode *node) {
  return node->depth + lattice->parameters + 1;
}

/* The remainder nearest to zero, which keeps i - j from becoming i + 2j modulo 3. */
static long reduce(long value, long modulus) {
  if (modulus == 0)
    return value;
  long rest = value % modulus;
  rest += rest < 0 ? modulus : 0;
  return rest > modulus / 2 ? rest - modulus : rest;
}

static long add_multiple(Lattice *lattice, long value, long factor, long other) {
  long product = 0, sum = 0;
  if (__builtin_mul_overflow(factor, other, &product) ||
      __builtin_add_overflow(value, product, &sum) || sum == G_MINLONG) {
    lattice->failed = true;
    return 0;
  }
  return sum;
}

static isl_aff *invariant_on(const Lattice *lattice, const Invariant *invariant,
                             const GraphNode *node) {
  const long *coefficient = invariant->coefficients + lattice->first_column[node->index];
  isl_aff *form = isl_aff_zero_on_domain_space(isl_space_copy(node->space));
  for (unsigned i = 0; i < node->depth + lattice->parameters; i++) {
    bool iterator = i < node->depth;
    form = isl_aff_set_coefficient_val(form, iterator ? isl_dim_in : isl_dim_param,
                                       (int)(iterator ? i : i - node->depth),
                                       isl_val_int_from_si(lattice->ctx, *coefficient++));
  }
  return isl_aff_set_constant_val(form, isl_val_int_from_si(lattice->ctx, *coefficient));
}

static isl_aff *modulo(const Lattice *lattice, isl_aff *form, long modulus) {
  return modulus ? isl_aff_mod_val(form, isl_val_int_from_si(lattice->ctx, modulus)) : form;
}

/* f(y) - f(x), on the space [x -> y] of an edge. */
static isl_aff *change_along(const Lattice *lattice, const Invariant *invariant,
                             const GraphEdge *edge) {
  isl_aff *after =
      isl_aff_pullback_multi_aff(invariant_on(lattice, invariant, edge->to),
                                 isl_multi_aff_range_map(isl_map_get_space(edge->map)));
  isl_aff *before =
      isl_aff_pullback_multi_aff(invariant_on(lattice, invariant, edge->from),
                                 isl_multi_aff_domain_map(isl_map_get_space(edge->map)));
  return modulo(lattice, isl_aff_sub(after, before), invariant->modulus);
}

/* A dependence of the edge that changes an invariant, or NULL. */
static isl_point *find_violation(const Lattice *lattice, const GraphEdge *edge) {
  for (guint i = 0; i < lattice->invariants->len; i++) {
    isl_aff *change = change_along(lattice, lattice->invariants->pdata[i], edge);
    g_autoptr(isl_point) pair = isl_set_sample_point(
        isl_set_intersect(isl_map_wrap(isl_map_copy(edge->map)),
                          isl_pw_aff_non_zero_set(isl_pw_aff_from_aff(change))));
    if (isl_point_is_void(pair) == isl_bool_false)
      return g_steal_pointer(&pair);
  }
  return NULL;
}

/* The relations that hold among the invariants: a row for each, a column for each invariant. */
typedef struct {
  unsigned rows, columns;
  long *cells;
} Matrix;

static long *cell(const Matrix *matrix, unsigned row, unsigned column) {
  return &matrix->cells[(gsize)row * matrix->columns + column];
}

static bool find_smallest(const Matrix *matrix, unsigned *row, unsigned *column) {
  long smallest = 0;
  for (unsigned r = 0; r < matrix->rows; r++)
    for (unsigned c = 0; c < matrix->columns; c++) {
      long size = labs(*cell(matrix, r, c));
      /* On a tie the later invariant goes, so that the first statement keeps its iterators. */
      if (size && (!smallest || size <= smallest)) {
        smallest = size;
        *row = r;
        *column = c;
      }
    }
  return smallest != 0;
}

/* One round of Euclid's algorithm along the pivot's row and column; true if it clears both.
   An operation on columns is a change of basis, so the invariants follow it. */
static bool eliminate(Lattice *lattice, const Matrix *matrix, unsigned row, unsigned column) {
  long pivot = *cell(matrix, row, column);
  const Invariant *source = lattice->invariants->pdata[column];
  bool cleared = true;
  for (unsigned c = 0; c < matrix->columns; c++) {
    long factor = -(*cell(matrix, row, c) / pivot);
    if (c == column || factor == 0)
      continue;
    for (unsigned r = 0; r < matrix->rows; r++)
      *cell(matrix, r, c) =
          add_multiple(lattice, *cell(matrix, r, c), factor, *cell(matrix, r, column));
    long *target = ((Invariant *)lattice->invariants->pdata[c])->coefficients;
    for (unsigned i = 0; i < lattice->columns; i++)
      target[i] = add_multiple(lattice, target[i], factor, source->coefficients[i]);
    cleared = cleared && *cell(matrix, row, c) == 0;
  }
  for (unsigned r = 0; r < matrix->rows; r++) {
    long factor = -(*cell(matrix, r, column) / pivot);
    if (r == row || factor == 0)
      continue;
    for (unsigned c = 0; c < matrix->columns; c++)
      *cell(matrix, r, c) =
          add_multiple(lattice, *cell(matrix, r, c), factor, *cell(matrix, row, c));
    cleared = cleared && *cell(matrix, r, column) == 0;
  }
  return cleared;
}

/* Adds the relation "this pair changes nothing" to the moduli, and diagonalizes. */
static void divide_out(Lattice *lattice, const GraphEdge *edge, isl_point *pair) {
  unsigned count = lattice->invariants->len, row = 0, column = 0;
  g_autofree long *cells = g_new0(long, (gsize)(count + 1) * count);
  const Matrix matrix = {count + 1, count, cells};
  for (unsigned i = 0; i < count; i++) {
    Invariant *invariant = lattice->invariants->pdata[i];
    g_autoptr(isl_val) change =
        isl_aff_eval(change_along(lattice, invariant, edge), isl_point_copy(pair));
    if (!proven(isl_val_is_int(change)) || isl_val_cmp_si(change, G_MAXLONG) > 0 ||
        isl_val_cmp_si(change, -G_MAXLONG) < 0) {
      lattice->failed = true;
      return;
    }
    *cell(&matrix, count, i) = isl_val_get_num_si(change);
    *cell(&matrix, i, i) = invariant->modulus;
    invariant->modulus = 0;
  }
  while (!lattice->failed && find_smallest(&matrix, &row, &column))
    if (eliminate(lattice, &matrix, row, column)) {
      ((Invariant *)lattice->invariants->pdata[column])->modulus =
          labs(*cell(&matrix, row, column));
      *cell(&matrix, row, column) = 0;
    }
  for (unsigned i = count; i-- > 0;) {
    Invariant *invariant = lattice->invariants->pdata[i];
    if (invariant->modulus == 1)
      g_ptr_array_remove_index(lattice->invariants, i);
    else if (invariant->modulus)
      for (unsigned c = 0; c < lattice->columns; c++)
        invariant->coefficients[c] = reduce(invariant->coefficients[c], invariant->modulus);
  }
}

/* Makes each of the node's first `columns` an invariant. */
static void enter(Lattice *lattice, const GraphNode *node, unsigned columns, GQueue *waiting) {
  if (lattice->entered[node->index])
    return;
  lattice->entered[node->index] = true;
  g_queue_push_tail(waiting, (gpointer)node);
  for (unsigned i = 0; i < columns; i++) {
    Invariant *invariant = g_malloc0(sizeof(Invariant) + lattice->columns * sizeof(long));
    invariant->coefficients[lattice->first_column[node->index] + i] = 1;
    g_ptr_array_add(lattice->invariants, invariant);
  }
}

static void respect_edges(Lattice *lattice, const GPtrArray *edges, GHashTable *done,
                          GQueue *waiting) {
  for (guint i = 0; i < edges->len && !lattice->failed; i++) {
    const GraphEdge *edge = edges->pdata[i];
    if (!g_hash_table_add(done, (gpointer)edge))
      continue;
    enter(lattice, edge->from, node_columns(lattice, edge->from), waiting);
    enter(lattice, edge->to, node_columns(lattice, edge->to), waiting);
    closure_attempt(lattice->ctx, lattice->options);
    while (!lattice->failed) {
      g_autoptr(isl_point) pair = find_violation(lattice, edge);
      if (!pair)
        break;
      divide_out(lattice, edge, pair);
    }
    lattice->failed |= !budget_end(lattice->ctx);
  }
}

/* The root has no columns for the parameters and 1: adding those to all labels changes no class. */
static GPtrArray *group_invariants(Lattice *lattice, const GraphNode *root) {
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  g_autoptr(GQueue) waiting = g_queue_new();
  lattice->invariants = g_ptr_array_new_with_free_func(g_free);
  lattice->failed = false;
  enter(lattice, root, root->depth, waiting);
  for (const GraphNode *node; (node = g_queue_pop_head(waiting));) {
    respect_edges(lattice, node->out, done, waiting);
    respect_edges(lattice, node->in, done, waiting);
  }
  if (lattice->failed)
    g_ptr_array_set_size(lattice->invariants, 0);
  return g_steal_pointer(&lattice->invariants);
}

static isl_map *node_label(const Lattice *lattice, const GraphNode *node,
                           const GPtrArray *invariants, unsigned width) {
  unsigned first = lattice->graph->groups > 1;
  isl_multi_aff *label = isl_multi_aff_zero(
      isl_space_add_unnamed_tuple_ui(isl_space_copy(node->space), MAX(first + width, 1)));
  if (first)
    label = isl_multi_aff_set_at(
        label, 0, isl_aff_set_constant_si(isl_multi_aff_get_at(label, 0), (int)node->group));
  for (guint i = 0; i < invariants->len; i++) {
    const Invariant *invariant = invariants->pdata[i];
    label = isl_multi_aff_set_at(
        label, (int)(first + i),
        modulo(lattice, invariant_on(lattice, invariant, node), invariant->modulus));
  }
  return isl_map_from_multi_aff(label);
}

static void invariants_free(gpointer invariants) {
  if (invariants)
    g_ptr_array_unref(invariants);
}

isl_union_map *lattice_label(const Graph *graph, const ClosureOptions *options) {
  g_autofree unsigned *first_column = g_new0(unsigned, graph->nodes->len + 1);
  g_autofree unsigned *group_columns = g_new0(unsigned, graph->groups + 1);
  g_autofree bool *entered = g_new0(bool, graph->nodes->len + 1);
  Lattice lattice = {.graph = graph,
                     .options = options,
                     .ctx = isl_space_get_ctx(graph->parameters),
                     .parameters = (unsigned)isl_space_dim(graph->parameters, isl_dim_param),
                     .first_column = first_column,
                     .entered = entered};
  for (guint i = 0; i < graph->nodes->len; i++) {
    const GraphNode *node = graph->nodes->pdata[i];
    first_column[i] = group_columns[node->group];
    group_columns[node->group] += node_columns(&lattice, node);
  }
  g_autoptr(GPtrArray) by_group = g_ptr_array_new_with_free_func(invariants_free);
  g_ptr_array_set_size(by_group, (int)graph->groups);
  unsigned width = 0;
  for (guint i = 0; i < graph->nodes->len; i++) {
    const GraphNode *node = graph->nodes->pdata[i];
    if (by_group->pdata[node->group])
      continue;
    lattice.columns = group_columns[node->group];
    GPtrArray *invariants = by_group->pdata[node->group] = group_invariants(&lattice, node);
    width = MAX(width, invariants->len);
  }
  isl_union_map *label = isl_union_map_empty(isl_space_copy(graph->parameters));
  for (guint i = 0; i < graph->nodes->len; i++) {
    const GraphNode *node = graph->nodes->pdata[i];
    label = isl_union_map_add_map(label,
                                  node_label(&lattice, node, by_group->pdata[node->group], width));
  }
  return label;
}
