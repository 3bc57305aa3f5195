/* Declares the Plan's buffers, and finds cells in them. */
#include "codegen/generator.h"
#include "frontend/print.h"

typedef struct {
  const char *cells; /* in one copy; NULL for a scalar */
  const Slot *slot;  /* NULL on the stack */
  GPtrArray *names;  /* where it is now declared: one for each copy */
} Allocation;

const Buffer *item_buffer(Generator *generator, const Item *item, const Access *access) {
  return plan_buffer(generator->plan, access->array, item->index);
}

static Allocation *allocation_of(Generator *generator, const Buffer *buffer) {
  return g_hash_table_lookup(generator->buffers, buffer);
}

static const char *length_text(Generator *generator, const BufferSide *side) {
  return keep_text(generator,
                   parameter_function_text(side->length, generator->scop->context, true));
}

void allocate_buffers(Generator *generator) {
  for_each (Buffer, buffer, generator->plan->buffers) {
    Allocation *allocation = arena_make(generator->arena, Allocation);
    GPtrArray *lengths = arena_list(generator->arena);
    for (int s = 0; s < buffer->side_count; s++)
      g_ptr_array_add(lengths, (char *)length_text(generator, &buffer->sides[s]));
    allocation->names = arena_list(generator->arena);
    allocation->cells = lengths->len ? joined(generator, lengths, " * ") : NULL;
    if (buffer->home != HOME_STACK)
      allocation->slot = slot_new(generator,
                                  format(generator, "%d.0 * sizeof(%s) * %s", buffer->copies,
                                         buffer->array->shape->type->spelling, allocation->cells),
                                  buffer->home == HOME_THREAD);
    g_hash_table_insert(generator->buffers, buffer, allocation);
  }
}

static int copy_number(const Buffer *buffer, const Item *item) {
  int number = 0;
  for (int level = 0; level < buffer->level; level++)
    number = number * MAX(item->piece->loops[level]->jam, 1) + item->copies[level];
  return number;
}

/* Numbers of one type, which share a declaration. */
typedef struct {
  const Type *type;
  GPtrArray *declarators;
} Numbers;

static void declare_numbers(Generator *generator, Numbers *numbers) {
  if (numbers->type)
    put_list(generator, keep_text(generator, declarator_text(numbers->type, "")),
             numbers->declarators, ",", ";");
  g_ptr_array_set_size(numbers->declarators, 0);
}

static const char *declare_copy(Generator *generator, const Buffer *buffer, int number,
                                Numbers *numbers) {
  const Allocation *allocation = allocation_of(generator, buffer);
  const char *name = declare(generator, buffer->array->name);
  const Type *type = buffer->array->shape->type;
  if (!allocation->cells && !allocation->slot && type_is_arithmetic(type)) {
    if (numbers->type && !g_str_equal(numbers->type->spelling, type->spelling))
      declare_numbers(generator, numbers);
    numbers->type = type;
    g_ptr_array_add(numbers->declarators, (char *)format(generator, "%s LW_UNUSED = 0", name));
    return name;
  }
  g_autofree char *declarator = declarator_text(type, name), *cell = declarator_text(type, "");
  if (allocation->slot)
    put_line(generator, "%s*const %s = (%s*)%s%s;", cell, name, cell,
             slot_address(generator, allocation->slot),
             number ? format(generator, " + %d * %s", number, allocation->cells) : "");
  else if (allocation->cells)
    put_line(generator, "%s[%s] LW_UNUSED = {0};", declarator, allocation->cells);
  else
    put_line(generator, "%s LW_UNUSED = 0;", declarator);
  return name;
}

/* One that belongs inside unrolled loops is declared just outside them. */
static const Buffer *buffer_due(Generator *generator, const Item *item, const Access *access,
                                int level) {
  const Buffer *buffer = item_buffer(generator, item, access);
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
  Numbers numbers = {NULL, arena_list(generator->arena)};
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses) {
      const Buffer *buffer = buffer_due(generator, item, access, scope.level);
      if (!buffer)
        continue;
      GPtrArray *names = allocation_of(generator, buffer)->names;
      if (g_hash_table_add(begun, names)) {
        g_ptr_array_set_size(names, 0);
        g_ptr_array_set_size(names, buffer->copies);
      }
      int number = copy_number(buffer, item);
      if (!names->pdata[number])
        names->pdata[number] = (char *)declare_copy(generator, buffer, number, &numbers);
    }
  declare_numbers(generator, &numbers);
}

static isl_pw_aff *offset_along(Generator *generator, const Buffer *buffer, int side,
                                const Item *item, const Access *access) {
  isl_pw_aff *start = isl_pw_aff_add_dims(isl_pw_aff_copy(buffer->sides[side].start), isl_dim_in,
                                          generator->depth - buffer->level);
  isl_pw_aff *offset = isl_pw_aff_sub(
      isl_multi_pw_aff_get_at(item_cell(generator, item, access), buffer->sides[side].dimension),
      isl_pw_aff_pullback_multi_aff(start, isl_multi_aff_copy(item->counters)));
  return isl_pw_aff_n_piece(offset) > 1 ? isl_pw_aff_gist(offset, isl_set_copy(item->points))
                                        : offset;
}

/* Whether the access moves to the next cell in storage when this counter grows by one. */
bool buffer_is_contiguous(Generator *generator, const Item *item, const Access *access, int level) {
  const Buffer *buffer = item_buffer(generator, item, access);
  for (int s = 0; s < buffer->side_count; s++) {
    g_autoptr(isl_pw_aff) offset = offset_along(generator, buffer, s, item, access);
    g_autoptr(isl_aff) piece = affine_single_piece(offset);
    if (!piece || isl_aff_dim(piece, isl_dim_div) ||
        affine_coefficient(piece, level) != (s == buffer->side_count - 1))
      return false;
  }
  return buffer->side_count > 0;
}

const char *buffer_text(Generator *generator, const Item *item, const Access *access) {
  const Buffer *buffer = item_buffer(generator, item, access);
  const char *name = allocation_of(generator, buffer)->names->pdata[copy_number(buffer, item)];
  const char *index = NULL;
  for (int s = 0; s < buffer->side_count; s++) {
    g_autoptr(isl_pw_aff) offset = offset_along(generator, buffer, s, item, access);
    g_autofree char *text = function_text(offset, AS_CODE(generator->names));
    g_autofree char *outer = index ? as_operand(g_strdup(index)) : NULL;
    index = outer ? format(generator, "%s * %s + %s", outer,
                           length_text(generator, &buffer->sides[s]), text)
                  : format(generator, "%s", text);
  }
  return index ? format(generator, "%s[%s]", name, index) : name;
}

/* Whether the C compiler can see for itself that nothing else names it. */
bool is_plain_variable(Generator *generator, const Item *item, const Access *access) {
  const Buffer *buffer = item_buffer(generator, item, access);
  const Array *array = access->array;
  const Variable *variable = array->shape->root->variable;
  if (buffer)
    return buffer->home == HOME_STACK;
  return !array->shape->step_count && variable && variable->storage < STORAGE_STATIC &&
         !variable->is_address_taken && !array->is_written;
}
