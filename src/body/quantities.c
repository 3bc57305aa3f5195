/* Makes quantities. */
#include "body/quantities.h"

static guint hash(const void *key) {
  const Quantity *quantity = key;
  return quantity->kind + 31 * g_direct_hash(quantity->a) + 61 * g_direct_hash(quantity->b) +
         127 * (guint)quantity->number + g_direct_hash(quantity->identity);
}

static gboolean are_alike(const void *first, const void *second) {
  const Quantity *a = first, *b = second;
  return a->kind == b->kind && a->a == b->a && a->b == b->b && a->number == b->number &&
         a->type == b->type && a->identity == b->identity;
}

Algebra *algebra_new(Body *body) {
  Algebra *algebra = arena_make(body->arena, Algebra);
  *algebra = (Algebra){body, arena_keep(body->arena, g_hash_table_new(hash, are_alike),
                                        (GDestroyNotify)g_hash_table_unref)};
  return algebra;
}

Quantity *quantity_new(Algebra *algebra, Quantity wanted) {
  if (wanted.type && wanted.type->kind <= TYPE_BOOL)
    wanted.type = integer_type(wanted.type->bytes, wanted.type->is_signed);
  else if (wanted.type)
    wanted.type = NULL;
  Quantity *quantity = g_hash_table_lookup(algebra->known, &wanted);
  if (quantity)
    return quantity;
  quantity = arena_make(algebra->body->arena, Quantity);
  *quantity = wanted;
  quantity->serial = (int)g_hash_table_size(algebra->known);
  g_hash_table_add(algebra->known, quantity);
  Quantity *a = wanted.a ? wanted.a->plain : NULL, *b = wanted.b ? wanted.b->plain : NULL;
  quantity->loops |= (a ? a->loops : 0) | (b && wanted.kind < QUANTITY_AT_LEAST ? b->loops : 0);
  quantity->size = 1 + (a ? a->size : 0) + (b && wanted.kind < QUANTITY_AT_LEAST ? b->size : 0);
  if (wanted.kind >= QUANTITY_AT_LEAST) {
    quantity->plain = a;
  } else if (a == wanted.a && b == wanted.b) {
    quantity->plain = quantity;
  } else {
    wanted.a = a;
    wanted.b = b;
    quantity->plain = quantity_new(algebra, wanted);
  }
  return quantity;
}

Quantity *quantity_constant(Algebra *algebra, long number) {
  return quantity_new(algebra, (Quantity){QUANTITY_CONSTANT, .number = number});
}

bool quantity_is(const Quantity *quantity, long number) {
  return quantity->kind == QUANTITY_CONSTANT && quantity->number == number;
}

Quantity *quantity_of(Algebra *algebra, QuantityKind kind, Quantity *a, Quantity *b) {
  bool is_arithmetic = kind == QUANTITY_SUM || kind == QUANTITY_PRODUCT;
  if (is_arithmetic && a->kind == QUANTITY_CONSTANT && b->kind != QUANTITY_CONSTANT)
    return quantity_of(algebra, kind, b, a);
  if (is_arithmetic && quantity_is(b, kind == QUANTITY_PRODUCT))
    return a;
  if (kind == QUANTITY_PRODUCT && quantity_is(b, 0))
    return b;
  if (a->kind == QUANTITY_CONSTANT && b->kind == QUANTITY_CONSTANT) {
    gulong x = (gulong)a->number, y = (gulong)b->number;
    if (is_arithmetic)
      return quantity_constant(algebra, (long)(kind == QUANTITY_SUM ? x + y : x * y));
    if (kind == QUANTITY_TRIPS && b->number > 0)
      return quantity_constant(algebra, a->number > 0 ? (a->number - 1) / b->number + 1 : 0);
  }
  return quantity_new(algebra, (Quantity){kind, .a = a, .b = b});
}

Quantity *quantity_plus(Algebra *algebra, Quantity *a, long number) {
  return quantity_of(algebra, QUANTITY_SUM, a, quantity_constant(algebra, number));
}

Quantity *quantity_difference(Algebra *algebra, Quantity *a, Quantity *b) {
  return quantity_of(algebra, QUANTITY_SUM, a,
                     quantity_of(algebra, QUANTITY_PRODUCT, b, quantity_constant(algebra, -1)));
}

Quantity *quantity_below(Algebra *algebra, Quantity *count) {
  return quantity_new(algebra, (Quantity){QUANTITY_ITERATION, .identity = count, .trips = count});
}

static bool holds_all_of(const Type *wide, const Type *narrow) {
  return wide->is_signed == narrow->is_signed ? wide->bytes >= narrow->bytes
                                              : wide->is_signed && wide->bytes > narrow->bytes;
}

bool quantity_fits(const Quantity *quantity, const Type *type) {
  quantity = quantity->plain;
  int bits = 8 * (int)type->bytes - type->is_signed;
  if (quantity->kind == QUANTITY_CONSTANT)
    return (quantity->number >= 0 || type->is_signed) &&
           (bits >= 63 ||
            (quantity->number < 0 ? ~quantity->number : quantity->number) >> bits == 0);
  return quantity->type && holds_all_of(type, quantity->type);
}

Quantity *quantity_wrapped(Algebra *algebra, Quantity *a, const Type *type) {
  return quantity_fits(a, type)
             ? a
             : quantity_new(algebra, (Quantity){QUANTITY_WRAPPED, .a = a, .type = type});
}

bool quantity_has(const Quantity *quantity, QuantityKind kind) {
  quantity = quantity->plain;
  return quantity->kind == kind ||
         (quantity->kind != QUANTITY_LOAD && ((quantity->a && quantity_has(quantity->a, kind)) ||
                                              (quantity->b && quantity_has(quantity->b, kind))));
}
