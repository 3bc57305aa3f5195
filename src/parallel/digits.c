/* A loop over blocks, or over a flattened grid, takes its counter apart: `i = k / n, j = k % n`.
   Two iterations then differ in one of those digits, which the tests before the loop can use. */
#include "parallel/sharing.h"

enum { MOST_DIGITS = 3 };

static Quantity *find_part(const GPtrArray *parts, QuantityKind kind, const Quantity *dividend) {
  for_each (Quantity, part, parts)
    if (part->kind == kind && part->a == dividend && !part->b->loops)
      return part;
  return NULL;
}

static bool tells_iteration(const Sharing *sharing, Quantity *quantity) {
  Algebra *algebra = sharing->evaluation->algebra;
  Linear linear = quantity_linear(algebra, quantity, G_MAXUINT64, 8, false);
  const Quantity *step = linear_factor(algebra, &linear, sharing->body->loop);
  return linear.terms->len == 1 && (quantity_is(step, 1) || quantity_is(step, -1));
}

static void require_equal(const Sharing *sharing, Digits *digits, Quantity *a, Quantity *b) {
  Algebra *algebra = sharing->evaluation->algebra;
  Quantity *difference = quantity_simplified(algebra, quantity_difference(algebra, a, b), 8);
  if (!quantity_is(difference, 0))
    g_ptr_array_add(digits->zeros, difference);
}

/* What is left of `rest` without its lowest digit, where a higher digit is taken from that. */
static Quantity *find_rest(const GPtrArray *parts, const Quantity *rest) {
  for_each (Quantity, part, parts)
    if (part->kind == QUANTITY_REMAINDER && part->a->kind == QUANTITY_QUOTIENT &&
        part->a->a == rest && !part->a->b->loops && !part->b->loops)
      return part->a;
  return NULL;
}

static bool take_apart(const Sharing *sharing, const GPtrArray *parts, Quantity *counter,
                       Digits *digits) {
  Algebra *algebra = sharing->evaluation->algebra;
  Quantity *unit = quantity_constant(algebra, 1);
  for (Quantity *rest = counter; rest && digits->parts->len + 2 <= MOST_DIGITS;) {
    Quantity *low = find_part(parts, QUANTITY_REMAINDER, rest), *next = find_rest(parts, rest);
    if (!low)
      return false;
    g_ptr_array_add(digits->parts, low);
    unit = quantity_of(algebra, QUANTITY_PRODUCT, unit, low->b);
    Quantity *top = next ? NULL : find_part(parts, QUANTITY_QUOTIENT, rest);
    if (next || top)
      require_equal(sharing, digits, low->b, (next ? next : top)->b);
    else if ((top = find_part(parts, QUANTITY_QUOTIENT, counter)))
      require_equal(sharing, digits, unit, top->b);
    if (top) {
      g_ptr_array_add(digits->parts, top);
      return true;
    }
    rest = next;
  }
  return false;
}

static GPtrArray *parts_of(const Sharing *sharing, const Footprint *footprint) {
  Linear linear = linear_address(sharing, footprint->address);
  GPtrArray *parts = arena_list(sharing->arena);
  for_each (LinearTerm, term, linear.terms)
    g_ptr_array_add(parts, term->part->plain);
  return parts;
}

Digits sharing_find_digits(const Sharing *sharing) {
  Arena *arena = sharing->arena;
  for_each (Footprint, footprint, sharing->evaluation->footprints) {
    if (!footprint->reference.is_write || !footprint->object->is_shared)
      continue;
    GPtrArray *parts = parts_of(sharing, footprint);
    for_each (Quantity, part, parts) {
      Digits digits = {arena_list(arena), arena_list(arena)};
      if (part->kind == QUANTITY_REMAINDER && tells_iteration(sharing, part->a) &&
          take_apart(sharing, parts, part->a, &digits))
        return digits;
    }
  }
  return (Digits){arena_list(arena), arena_list(arena)};
}

bool footprint_is_block(const Sharing *sharing, const Footprint *footprint) {
  if (!sharing->digits.parts->len || !footprint->reference.is_write)
    return false;
  GPtrArray *parts = parts_of(sharing, footprint);
  for_each (Quantity, digit, sharing->digits.parts)
    if (!g_ptr_array_find(parts, digit, NULL))
      return false;
  return true;
}
