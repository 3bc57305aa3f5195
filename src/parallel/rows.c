/* Rows behind tables of pointers, as in `double **`. Once a test has shown that they lie apart, it
   does not matter where. So each table gets a stretch of made-up addresses, with a wide row for
   each of its cells, and the other tests treat it as any array. */
#include "parallel/sharing.h"

enum { MOST_TABLES = 15, TABLE_BITS = 57 };

/* An address as a chain: the cell of the first table, and then the offset from each pointer. */
typedef struct {
  int depth;
  Quantity *levels[MOST_ROW_LEVELS];
} Chain;

static bool is_row_pointer(const Quantity *quantity) {
  return quantity->kind == QUANTITY_LOAD && !quantity->type && quantity->loops;
}

/* The sum without the pointer that it starts from, which goes to `pointer`. */
static Quantity *offset_in(Algebra *algebra, Quantity *address, Quantity **pointer) {
  if (is_row_pointer(address)) {
    *pointer = address;
    return quantity_constant(algebra, 0);
  }
  if (address->kind != QUANTITY_SUM)
    return address;
  return quantity_of(algebra, QUANTITY_SUM, offset_in(algebra, address->a, pointer), address->b);
}

static bool is_even(const Quantity *quantity) {
  if (!quantity)
    return true;
  quantity = quantity->plain;
  return quantity->kind != QUANTITY_UNKNOWN && quantity->kind != QUANTITY_LOAD &&
         !(quantity->trips && quantity_has(quantity->trips, QUANTITY_ITERATION)) &&
         is_even(quantity->trips) && is_even(quantity->a) && is_even(quantity->b);
}

/* Rows may differ in length, so a loop whose reach varies is left to speculation. */
static bool follow(Sharing *sharing, Quantity *address, Chain *chain) {
  Quantity *pointer = NULL, *offset = offset_in(sharing->evaluation->algebra, address, &pointer);
  if (pointer && (pointer->node->kind == NODE_MEMBER || !is_even(offset) ||
                  !follow(sharing, pointer->a, chain) || ++chain->depth == MOST_ROW_LEVELS))
    return false;
  chain->levels[chain->depth] = offset;
  return sample_is_bounded(sharing, offset);
}

static RowTable *table_for(Sharing *sharing, const Footprint *footprint, const Chain *chain) {
  for_each (RowTable, table, sharing->row_tables)
    if (table->object == footprint->object && table->depth == chain->depth)
      return table;
  if (sharing->row_tables->len == MOST_TABLES)
    return NULL;
  Algebra *algebra = sharing->evaluation->algebra;
  RowTable *table = arena_make(sharing->arena, RowTable);
  *table =
      (RowTable){footprint->object, chain->depth,
                 .start = quantity_linear(algebra, chain->levels[0], G_MAXUINT64, 8, false).start,
                 .place = -((long)(sharing->row_tables->len + 1) << TABLE_BITS),
                 .footprints = arena_list(sharing->arena)};
  g_ptr_array_add(sharing->row_tables, table);
  return table;
}

static Quantity *made_up_address(Algebra *algebra, const RowTable *table, const Chain *chain) {
  Quantity *row = quantity_constant(algebra, 1L << (chain->depth == 1 ? 30 : 19));
  Quantity *address = quantity_difference(algebra, chain->levels[0], table->start);
  for (int level = 1; level <= chain->depth; level++)
    address =
        quantity_of(algebra, QUANTITY_SUM, quantity_of(algebra, QUANTITY_PRODUCT, address, row),
                    chain->levels[level]);
  return quantity_plus(algebra, address, table->place);
}

static void add_footprint(Sharing *sharing, RowTable *table, Footprint *footprint, Chain *chain) {
  Algebra *algebra = sharing->evaluation->algebra;
  footprint->real_address = footprint->address;
  footprint->address = made_up_address(algebra, table, chain);
  table->is_written |= footprint->reference.is_write;
  g_ptr_array_add(table->footprints, footprint);
  for (int level = 0; level <= chain->depth; level++) {
    Quantity *reach = chain->levels[level], **all = &table->levels[level];
    if (level == chain->depth)
      reach = quantity_of(algebra, QUANTITY_SUM, reach, quantity_below(algebra, footprint->size));
    *all = *all && *all != reach ? quantity_of(algebra, QUANTITY_EITHER, *all, reach) : reach;
  }
}

void sharing_lay_out_rows(Sharing *sharing) {
  for_each (Footprint, footprint, sharing->evaluation->footprints) {
    Chain chain = {0};
    const Object *object = footprint->object;
    RowTable *table = !object->is_private && !object->is_merged && is_even(footprint->size) &&
                              follow(sharing, footprint->address, &chain) && chain.depth
                          ? table_for(sharing, footprint, &chain)
                          : NULL;
    if (table)
      add_footprint(sharing, table, footprint, &chain);
  }
}

void sharing_forget_rows(Sharing *sharing) {
  for_each (RowTable, table, sharing->row_tables)
    for_each (Footprint, footprint, table->footprints)
      footprint->address = g_steal_pointer(&footprint->real_address);
  g_ptr_array_set_size(sharing->row_tables, 0);
}
