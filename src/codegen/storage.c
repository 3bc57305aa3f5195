/* Storage for temporaries. Each is declared inside the deepest loop whose iterations share none of
   its cells, and holds just the box of cells that one such iteration uses. */
#include "codegen/generator.h"
#include "frontend/print.h"

enum { LARGEST_ON_STACK = 32, LARGEST_FIXED_SIDE = 4096, MAX_SIDES = MAX_DEPTH + 2 * MAX_STEPS };

typedef struct {
  int dimension;
  isl_pw_aff *start; /* of the Plan's counters */
  const char *length;
  long fixed_length; /* 0 if it depends on the parameters */
} Side;

typedef struct {
  const Array *array;
  guint first; /* the first piece that uses it */
  int level;
  int side_count;
  Side sides[MAX_SIDES]; /* the one that is contiguous last */
  const char *cells;     /* in one copy; NULL for a scalar */
  int copies;            /* one for each jammed iteration of the loops outside */
  const Slot *slot;      /* NULL on the stack */
  GPtrArray *names;      /* where it is now declared: one for each copy */
} Buffer;

static Buffer *buffer_of(Generator *generator, const Array *array) {
  return g_hash_table_lookup(generator->buffers, array);
}

/* [the first `level` counters] -> [cell] */
static isl_map *cells_used(Generator *generator, const GPtrArray *items, const Array *array,
                           int level) {
  isl_map *all = NULL;
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses) {
      if (access->array != array)
        continue;
      isl_map *cells = isl_map_preimage_domain_multi_aff(isl_map_copy(access->relation),
                                                         isl_multi_aff_copy(item->instance));
      cells = isl_map_intersect_domain(cells, isl_set_copy(item->points));
      cells = isl_map_project_out(cells, isl_dim_in, level, generator->depth - level);
      all = all ? isl_map_union(all, cells) : cells;
    }
  all = isl_map_intersect_params(all, isl_set_copy(generator->scop->context));
  return own(generator, isl_map, isl_map_coalesce(all));
}

static isl_pw_aff *over_all_counters(Generator *generator, isl_pw_aff *function) {
  int missing = generator->depth - isl_pw_aff_dim(function, isl_dim_in);
  return own(generator, isl_pw_aff, isl_pw_aff_add_dims(function, isl_dim_in, missing));
}

static bool find_fixed_side(Generator *generator, isl_map *line, Side *side) {
  g_autoptr(isl_fixed_box) box = isl_map_get_range_simple_fixed_box_hull(line);
  if (!proven(isl_fixed_box_is_valid(box)))
    return false;
  g_autoptr(isl_multi_val) size = isl_fixed_box_get_size(box);
  g_autoptr(isl_multi_aff) offset = isl_fixed_box_get_offset(box);
  long length;
  if (!value_to_long(isl_multi_val_get_at(size, 0), &length) || length > LARGEST_FIXED_SIDE)
    return false;
  side->start = over_all_counters(generator, isl_pw_aff_from_aff(isl_multi_aff_get_at(offset, 0)));
  side->fixed_length = MAX(length, 1);
  side->length = format(generator, "%ld", side->fixed_length);
  return true;
}

static void find_varying_side(Generator *generator, isl_map *line, Side *side) {
  isl_set *context = generator->scop->context;
  g_autoptr(isl_set) values = isl_map_range(isl_map_copy(line));
  g_autoptr(isl_pw_aff) low = set_extreme(values, 0, false, context, 0);
  g_autoptr(isl_pw_aff) high = set_extreme(values, 0, true, context, -1);
  g_autoptr(isl_pw_aff) length = isl_pw_aff_coalesce(
      isl_pw_aff_add_constant_val(isl_pw_aff_sub(isl_pw_aff_copy(high), isl_pw_aff_copy(low)),
                                  isl_val_one(generator->scop->ctx)));
  generator->has_failed |= !length;
  side->start =
      own(generator, isl_pw_aff,
          isl_pw_aff_insert_domain(isl_pw_aff_copy(low), isl_space_copy(generator->space)));
  side->length = keep_text(generator, parameter_function_text(length, context, true));
}

/* The deepest level at which some access moves along the dimension. */
static int moving_level(Generator *generator, const GPtrArray *items, const Array *array,
                        int dimension) {
  int deepest = -1;
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses) {
      if (access->array != array)
        continue;
      g_autoptr(isl_pw_aff) coordinate =
          isl_multi_pw_aff_get_at(item_cell(generator, item, access), dimension);
      for (int level = deepest + 1; level < item->depth; level++)
        if (!item->piece->loops[level]->is_unrolled &&
            proven(isl_pw_aff_involves_dims(coordinate, isl_dim_in, level, 1)))
          deepest = level;
    }
  return deepest;
}

/* Returns how many cells it has, or G_MAXINT if that is not a small constant. */
static long lay_out(Generator *generator, const GPtrArray *items, Buffer *buffer) {
  isl_map *cells = cells_used(generator, items, buffer->array, buffer->level);
  int count = isl_map_dim(cells, isl_dim_out), levels[MAX_SIDES];
  long total = 1;
  buffer->side_count = 0;
  generator->has_failed |= count > MAX_SIDES;
  for (int d = 0; d < MIN(count, MAX_SIDES); d++) {
    g_autoptr(isl_map) line = isl_map_project_out(
        isl_map_project_out(isl_map_copy(cells), isl_dim_out, d + 1, count - d - 1), isl_dim_out, 0,
        d);
    Side side = {.dimension = d};
    if (proven(isl_map_is_single_valued(line)))
      continue;
    if (!find_fixed_side(generator, line, &side))
      find_varying_side(generator, line, &side);
    total = side.fixed_length ? MIN(total * side.fixed_length, G_MAXINT) : G_MAXINT;
    int level = moving_level(generator, items, buffer->array, d), at = buffer->side_count++;
    for (; at > 0 && levels[at - 1] > level; at--) {
      buffer->sides[at] = buffer->sides[at - 1];
      levels[at] = levels[at - 1];
    }
    buffer->sides[at] = side;
    levels[at] = level;
  }
  return total;
}

static void place_buffer(Generator *generator, const GPtrArray *items, Buffer *buffer, guint last) {
  const Piece *piece = plan_piece(generator->plan, buffer->first);
  int level = pieces_common_depth(piece, plan_piece(generator->plan, last));
  level = MIN(level, plan_storage_depth(generator->plan, buffer->array));
  for (int outer = level - 1; outer >= 0; outer--)
    level = piece->loops[outer]->is_kernel ? outer : level;
  while (level > 0 &&
         !proven(isl_map_is_injective(cells_used(generator, items, buffer->array, level))))
    level--;
  buffer->level = level;
  bool is_small = lay_out(generator, items, buffer) <= LARGEST_ON_STACK;
  /* Lanes cannot each have a slot, so they share one with room for them all. */
  for (int outer = level - 1; outer >= 0 && !is_small; outer--)
    buffer->level = piece->loops[outer]->is_vector ? outer : buffer->level;
  if (buffer->level != level)
    lay_out(generator, items, buffer);
  bool is_per_thread = false;
  buffer->copies = 1;
  for (int outer = 0; outer < buffer->level; outer++) {
    buffer->copies *= MAX(piece->loops[outer]->jam, 1);
    is_per_thread |= piece->loops[outer]->is_threaded || piece->loops[outer]->is_followed;
  }
  GPtrArray *lengths = arena_list(generator->arena);
  for (int s = 0; s < buffer->side_count; s++)
    g_ptr_array_add(lengths, (char *)buffer->sides[s].length);
  buffer->cells = lengths->len ? joined(generator, lengths, " * ") : NULL;
  if (!is_small)
    buffer->slot = slot_new(generator,
                            format(generator, "%d.0 * sizeof(%s) * %s", buffer->copies,
                                   buffer->array->shape->type->spelling, buffer->cells),
                            is_per_thread);
}

/* `items` are those of the Plan, not yet copied. */
void plan_storage(Generator *generator, const GPtrArray *items) {
  for_each (Array, array, generator->scop->arrays) {
    guint first = G_MAXUINT, last = 0;
    for_each (Item, item, items)
      for_each (Access, access, item->piece->statement->accesses)
        if (access->array == array) {
          first = MIN(first, item->index);
          last = item->index;
        }
    if (plan_storage_depth(generator->plan, array) < 0 || first > last)
      continue;
    Buffer *buffer = arena_make(generator->arena, Buffer);
    *buffer = (Buffer){.array = array, .first = first, .names = arena_list(generator->arena)};
    place_buffer(generator, items, buffer, last);
    g_hash_table_insert(generator->buffers, array, buffer);
  }
}

static int copy_number(Generator *generator, const Buffer *buffer, const Item *item) {
  const Piece *piece = plan_piece(generator->plan, buffer->first);
  int number = 0;
  for (int level = 0; level < buffer->level; level++)
    number = number * MAX(piece->loops[level]->jam, 1) + item->copies[level];
  return number;
}

static const char *declare_copy(Generator *generator, const Buffer *buffer, int number) {
  const char *name = declare(generator, buffer->array->name);
  const Type *type = buffer->array->shape->type;
  g_autofree char *declarator = declarator_text(type, name);
  if (buffer->slot)
    put_line(generator, "%s *const %s = (%s *)%s%s;", type->spelling, name, type->spelling,
             slot_address(generator, buffer->slot),
             number ? format(generator, " + %d * %s", number, buffer->cells) : "");
  else if (buffer->cells)
    put_line(generator, "%s[%s] LW_UNUSED = {0};", declarator, buffer->cells);
  else
    put_line(generator, "%s LW_UNUSED = 0;", declarator);
  return name;
}

/* One that belongs inside unrolled loops is declared just outside them. */
static Buffer *buffer_due(Generator *generator, const Item *item, const Access *access, int level) {
  Buffer *buffer = buffer_of(generator, access->array);
  return buffer && MIN(buffer->level, item->depth) == level ? buffer : NULL;
}

bool has_buffer_at(Generator *generator, const GPtrArray *items, int level) {
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses)
      if (buffer_due(generator, item, access, level))
        return true;
  return false;
}

void declare_buffers(Generator *generator, const GPtrArray *items, Scope scope) {
  g_autoptr(GHashTable) begun = g_hash_table_new(NULL, NULL);
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses) {
      Buffer *buffer = buffer_due(generator, item, access, scope.level);
      if (!buffer)
        continue;
      if (g_hash_table_add(begun, buffer)) {
        g_ptr_array_set_size(buffer->names, 0);
        g_ptr_array_set_size(buffer->names, buffer->copies);
      }
      int number = copy_number(generator, buffer, item);
      if (!buffer->names->pdata[number])
        buffer->names->pdata[number] = (char *)declare_copy(generator, buffer, number);
    }
}

static isl_pw_aff *offset_along(Generator *generator, const Side *side, const Item *item,
                                const Access *access) {
  isl_pw_aff *offset =
      isl_pw_aff_sub(isl_multi_pw_aff_get_at(item_cell(generator, item, access), side->dimension),
                     isl_pw_aff_pullback_multi_aff(isl_pw_aff_copy(side->start),
                                                   isl_multi_aff_copy(item->counters)));
  return isl_pw_aff_n_piece(offset) > 1 ? isl_pw_aff_gist(offset, isl_set_copy(item->points))
                                        : offset;
}

/* Whether the access moves to the next cell in storage when this counter grows by one. */
bool buffer_is_contiguous(Generator *generator, const Item *item, const Access *access, int level) {
  const Buffer *buffer = buffer_of(generator, access->array);
  for (int s = 0; s < buffer->side_count; s++) {
    g_autoptr(isl_pw_aff) offset = offset_along(generator, &buffer->sides[s], item, access);
    g_autoptr(isl_aff) piece = affine_single_piece(offset);
    if (!piece || isl_aff_dim(piece, isl_dim_div) ||
        affine_coefficient(piece, level) != (s == buffer->side_count - 1))
      return false;
  }
  return buffer->side_count > 0;
}

const char *buffer_text(Generator *generator, const Item *item, const Access *access) {
  const Buffer *buffer = buffer_of(generator, access->array);
  const char *name = buffer->names->pdata[copy_number(generator, buffer, item)], *index = NULL;
  for (int s = 0; s < buffer->side_count; s++) {
    const Side *side = &buffer->sides[s];
    g_autoptr(isl_pw_aff) offset = offset_along(generator, side, item, access);
    g_autofree char *text = function_text(offset, generator->names);
    g_autofree char *outer = index ? as_operand(g_strdup(index)) : NULL;
    index = outer ? format(generator, "%s * %s + %s", outer, side->length, text)
                  : format(generator, "%s", text);
  }
  return index ? format(generator, "%s[%s]", name, index) : name;
}

/* Whether the C compiler can see for itself that nothing else names it. */
bool is_plain_variable(Generator *generator, const Array *array) {
  const Buffer *buffer = buffer_of(generator, array);
  const Variable *variable = array->shape->root->variable;
  if (buffer)
    return !buffer->slot;
  return !array->shape->step_count && variable && variable->storage < STORAGE_STATIC &&
         !variable->is_address_taken && !array->is_written;
}

int storage_level(Generator *generator, const Array *array) {
  const Buffer *buffer = buffer_of(generator, array);
  return buffer ? buffer->level : 0;
}
