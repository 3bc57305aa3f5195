/* Jammed chains read several rows at once, each for a short while, and the processor does not
   foresee that. So the rows that come next are fetched meanwhile. */
#include "codegen/generator.h"

enum { FEWEST_ITERATIONS = 32, MOST_FETCHES = 3 };

struct Fetch {
  const Access *access;
  const Item *first, *second; /* of the jammed copies */
  int rows;
};

static const Item *second_copy(const GPtrArray *items, const Item *first, int level) {
  for_each (Item, item, items)
    if (item->index == first->index && item->copies[level] == 1 && !item->guard)
      return item;
  return NULL;
}

/* Those that are written are mostly the tiles of a stencil, which are in the cache. */
static bool is_new_stream(const Ir *loop, const Array *array) {
  for_each (Fetch, fetch, loop->fetches)
    if (fetch->access->array == array)
      return false;
  for_each (Item, item, loop->items)
    for_each (Access, access, item->piece->statement->accesses)
      if (access->array == array && access->is_write)
        return false;
  return true;
}

static bool walks_own_row(Generator *generator, const Item *item, const Access *access, int level) {
  return access_may_be_held(access) && !item_buffer(generator, item, access) &&
         !item_alias(item, access->node) && type_is_arithmetic(access->place->type) &&
         item_stride(item, access, level) == STRIDE_UNIT &&
         item_stride(item, access, level - 1) == STRIDE_LONG;
}

void add_fetches(Generator *generator, Ir *node) {
  int level = node->range.level;
  const Ir *run = node->kind == IR_LOOP && level > 0 ? loop_run(node) : NULL;
  if (!run || run->kind != IR_RUN)
    return;
  for_each (Item, item, run->items) {
    const Item *second = second_copy(run->items, item, level - 1);
    if (!second || item->copies[level - 1] || item->guard || item->piece->loops[level]->is_vector ||
        level_width(item->points, level, level) < FEWEST_ITERATIONS)
      continue;
    for_each (Access, access, item->piece->statement->accesses)
      if (node->fetches->len < MOST_FETCHES && walks_own_row(generator, item, access, level) &&
          is_new_stream(node, access->array)) {
        Fetch *fetch = arena_make(generator->arena, Fetch);
        *fetch = (Fetch){access, item_copy(generator, item), item_copy(generator, second),
                         item->piece->loops[level - 1]->jam};
        g_ptr_array_add(node->fetches, fetch);
      }
  }
}

const char *fetch_text(Generator *generator, const Fetch *fetch) {
  return format(generator, "LW_FETCH_ROWS(%d, %ld, &%s, &%s);", fetch->rows,
                fetch->access->place->type->bytes,
                access_text(generator, fetch->first, fetch->access),
                access_text(generator, fetch->second, fetch->access));
}
