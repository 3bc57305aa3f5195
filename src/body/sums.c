/* Multiplies quantities out into sums of products, modulo 2 to the 64. */
#include "body/quantities.h"

enum { MAX_FACTORS = 6, MAX_ADDENDS = 40 };

typedef struct {
  gulong coefficient;
  int count;
  Quantity *factors[MAX_FACTORS]; /* in the order of their plain forms' serials */
} Addend;

typedef struct {
  Algebra *algebra;
  long width;
  GPtrArray *wrapped; /* or NULL */
} Expansion;

static int compare_addends(const void *first, const void *second) {
  const Addend *a = first, *b = second;
  for (int i = 0; i < MIN(a->count, b->count); i++)
    if (a->factors[i]->plain != b->factors[i]->plain)
      return a->factors[i]->plain->serial - b->factors[i]->plain->serial;
  return a->count - b->count;
}

static void add(GArray *sum, Addend addend) {
  for (guint i = 0; i < sum->len; i++) {
    Addend *other = &g_array_index(sum, Addend, i);
    if (compare_addends(other, &addend) == 0) {
      other->coefficient += addend.coefficient;
      if (!other->coefficient)
        g_array_remove_index(sum, i);
      return;
    }
  }
  if (addend.coefficient)
    g_array_append_val(sum, addend);
}

static bool multiply(Addend *product, const Addend *other) {
  product->coefficient *= other->coefficient;
  for (int i = 0; i < other->count; i++) {
    if (product->count == MAX_FACTORS)
      return false;
    int at = product->count++;
    for (; at && product->factors[at - 1]->plain->serial > other->factors[i]->plain->serial; at--)
      product->factors[at] = product->factors[at - 1];
    product->factors[at] = other->factors[i];
  }
  return true;
}

static GArray *expanded(const Expansion *expansion, Quantity *quantity);

static bool expand_operation(const Expansion *expansion, const Quantity *quantity, GArray *sum) {
  g_autoptr(GArray) a = expanded(expansion, quantity->a), b = expanded(expansion, quantity->b);
  if (quantity->kind == QUANTITY_SUM) {
    g_array_append_vals(sum, a->data, a->len);
    for (guint j = 0; j < b->len; j++)
      add(sum, g_array_index(b, Addend, j));
  }
  for (guint i = 0; i < a->len && quantity->kind == QUANTITY_PRODUCT; i++)
    for (guint j = 0; j < b->len; j++) {
      Addend product = g_array_index(a, Addend, i);
      if (!multiply(&product, &g_array_index(b, Addend, j)))
        return false;
      add(sum, product);
    }
  return sum->len <= MAX_ADDENDS;
}

static GArray *expanded(const Expansion *expansion, Quantity *quantity) {
  Quantity *bare = quantity;
  while (bare->kind >= QUANTITY_AT_LEAST)
    bare = bare->a;
  if (bare->kind == QUANTITY_WRAPPED) {
    bool is_assumed = bare->type->bytes < expansion->width && expansion->wrapped &&
                      bare->type->bytes == 4 && bare->loops;
    if (is_assumed)
      g_ptr_array_add(expansion->wrapped, bare);
    if (is_assumed || bare->type->bytes >= expansion->width)
      return expanded(expansion, bare->a);
  }
  GArray *sum = g_array_new(FALSE, FALSE, sizeof(Addend));
  if (bare->kind == QUANTITY_CONSTANT)
    add(sum, (Addend){.coefficient = (gulong)bare->number});
  else if ((bare->kind != QUANTITY_SUM && bare->kind != QUANTITY_PRODUCT) ||
           !expand_operation(expansion, bare, sum))
    add(g_array_set_size(sum, 0), (Addend){1, 1, {quantity}});
  g_array_sort(sum, compare_addends);
  return sum;
}

Linear quantity_linear(Algebra *algebra, Quantity *quantity, guint64 loops, long width,
                       bool assumes) {
  Arena *arena = algebra->body->arena;
  Linear linear = {quantity_constant(algebra, 0), arena_list(arena), arena_list(arena)};
  g_autoptr(GArray) sum =
      expanded(&(Expansion){algebra, width, assumes ? linear.wrapped : NULL}, quantity);
  for (guint i = 0; i < sum->len; i++) {
    const Addend *addend = &g_array_index(sum, Addend, i);
    Quantity *factor = quantity_constant(algebra, (long)addend->coefficient), *part = NULL;
    for (int j = 0; j < addend->count; j++) {
      Quantity *one = addend->factors[j];
      if (!(one->loops & loops))
        factor = quantity_of(algebra, QUANTITY_PRODUCT, factor, one->plain);
      else
        part = part ? quantity_of(algebra, QUANTITY_PRODUCT, part, one) : one;
    }
    Quantity **total = part ? NULL : &linear.start;
    for_each (LinearTerm, term, linear.terms)
      if (part && term->part->plain == part->plain)
        total = &term->factor;
    if (total) {
      *total = quantity_of(algebra, QUANTITY_SUM, *total, factor);
    } else {
      LinearTerm *term = arena_make(arena, LinearTerm);
      *term = (LinearTerm){factor, part};
      g_ptr_array_add(linear.terms, term);
    }
  }
  return linear;
}

Quantity *linear_factor(Algebra *algebra, const Linear *linear, const Stmt *loop) {
  for_each (LinearTerm, term, linear->terms)
    if (term->part->plain->loop == loop)
      return term->factor;
  return quantity_constant(algebra, 0);
}

Quantity *quantity_simplified(Algebra *algebra, Quantity *quantity, long width) {
  return quantity_linear(algebra, quantity, 0, width, false).start;
}

bool quantity_is_natural(Algebra *algebra, Quantity *quantity) {
  g_autoptr(GArray) sum = expanded(&(Expansion){algebra, 8, NULL}, quantity);
  for (guint i = 0; i < sum->len; i++) {
    const Addend *addend = &g_array_index(sum, Addend, i);
    if ((long)addend->coefficient < 0)
      return false;
    for (int j = 0; j < addend->count; j++) {
      QuantityKind kind = addend->factors[j]->plain->kind;
      if (kind != QUANTITY_ITERATION && kind != QUANTITY_TRIPS)
        return false;
    }
  }
  return true;
}
