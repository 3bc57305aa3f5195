/* Vector loops. One that only overwrites cells may run an iteration twice. It then goes by whole
   vectors that are aligned with its target, the first and last moved inwards to fit. That spares a
   stencil its scalar ends, and most of the loads that would straddle two cache lines. */
#include "codegen/generator.h"

enum { FEWEST_STREAMS = 4 };

/* The iterator that goes up by one with the counter, if no other moves; else -1. */
static int stepping_iterator(const Item *item, int level) {
  int found = -1;
  for (int d = 0; d < item->piece->statement->depth; d++) {
    g_autoptr(isl_aff) iterator = isl_multi_aff_get_at(item->instance, d);
    if (isl_aff_involves_dims(iterator, isl_dim_in, level, 1))
      found = found == -1 && affine_coefficient(iterator, level) == 1 ? d : -2;
  }
  return found;
}

static bool may_repeat(const Item *item, int iterator) {
  const Statement *statement = item->piece->statement;
  const Access *target = statement_target(statement);
  if (!target || !target->is_bound || !target->is_certain || iterator < 0 || item->guard ||
      statement->has_calls || !is_one_line(statement) ||
      access_stride(target, iterator) != STRIDE_UNIT || target->array->is_temporary ||
      !type_is_arithmetic(target->place->type) || target->place->type->bytes > 8)
    return false;
  int streams = 0;
  for_each (Access, access, statement->accesses) {
    Stride stride = access_stride(access, iterator);
    if (stride > STRIDE_UNIT || (access->array == target->array && !access->is_write))
      return false;
    streams += stride == STRIDE_UNIT;
  }
  return streams >= FEWEST_STREAMS;
}

/* Arrays and structures of an iteration's own, which clang would let its lanes share. */
static bool has_private_memory(Generator *generator, const Ir *run) {
  for_each (Item, item, run->items) {
    const Statement *statement = item->piece->statement;
    if (statement->has_own_objects || statement->errors)
      return true;
    for_each (Access, access, statement->accesses) {
      const Buffer *buffer = item_buffer(generator, item, access);
      if (buffer && buffer->side_count && buffer->level >= run->scope.level)
        return true;
    }
  }
  return false;
}

/* Told that a loop is safe, clang runs it in vectors at any price, even by scatters and gathers. */
static bool has_scattered_cells(Generator *generator, const Ir *run) {
  int strided_stores = 0;
  for_each (Item, item, run->items)
    for_each (Access, access, item->piece->statement->accesses) {
      if (item_alias(item, access->node) || item_buffer(generator, item, access))
        continue;
      Stride stride = item_stride(item, access, run->scope.level - 1);
      if (stride == STRIDE_LONG)
        return true;
      strided_stores += access->is_write && stride == STRIDE_SHORT;
    }
  return strided_stores == 1;
}

void vectorize(Generator *generator, Ir *node) {
  const Ir *run = loop_run(node);
  if (!node->vector || !run)
    return;
  node->vector = has_private_memory(generator, run) || has_scattered_cells(generator, run)
                     ? VECTOR_GCC_ONLY
                     : VECTOR_SIMPLE;
  for_each (Register, held, node->registers)
    node->vector = held->is_written ? VECTOR_NONE : node->vector;
  if (has_strided_alias(generator, run->items, run->scope))
    node->vector = VECTOR_NONE;
  const Item *item = item_at(run->items, 0);
  int level = node->range.level, iterator = stepping_iterator(item, level);
  node->is_chunked = node->vector && !node->reductions->len && run->items->len == 1 &&
                     may_repeat(item, iterator) && !counter_falls(item, level);
  if (node->is_chunked)
    node->windows = find_windows(generator, item, level, iterator);
}

/* Compilers reorder integer updates unasked, and far more cheaply than for an OpenMP clause. */
const char *vector_pragma(Generator *generator, const Ir *loop) {
  for_each (Register, held, loop->reductions)
    if (held->access->place->type->kind != TYPE_INTEGER)
      return format(generator, "LW_GCC_SIMD(%s)", reduction_clauses(generator, loop) + 1);
  if (loop->reductions->len)
    return loop->vector == VECTOR_SIMPLE ? "LW_SIMD_UPDATES" : "LW_APART";
  return loop->vector == VECTOR_SIMPLE ? "LW_SIMD" : "LW_GCC_SIMD()";
}

const char *chunk_cell_text(Generator *generator, const Item *item, const Access *access,
                            const Chunk *chunk, const char *position) {
  const char *counter = generator->names[chunk->level];
  generator->names[chunk->level] = position;
  const char *cell = access_text(generator, item, access);
  generator->names[chunk->level] = counter;
  return cell;
}

void emit_chunk(Generator *generator, const Item *item, const Chunk *chunk) {
  put_line(generator, "LW_IN_CHUNK(%s, %s, %s, %s)", generator->names[chunk->level], chunk->start,
           chunk->lanes, node_text(generator, item, item->piece->statement->node));
}

/* Opens an `if` for loops long enough, and leaves its `else` open for the plain loop. */
void emit_chunks(Generator *generator, const Ir *loop) {
  const Item *item = item_at(loop_run(loop)->items, 0);
  const Range *range = &loop->range;
  const Access *target = statement_target(item->piece->statement);
  Chunk chunk = {.level = range->level,
                 .lanes = format(generator, "LW_LANES(%ld)", target->place->type->bytes)};
  chunk.first = declare(generator, "first");
  chunk.end = declare(generator, "end");
  put_line(generator, "const long %s = %s, %s = %s;", chunk.first,
           bound_text(generator, range, false, 0), chunk.end,
           bound_text(generator, range, true, 1));
  open_brace(generator, "if (lw_has_chunks && %s - %s >= %s)", chunk.end, chunk.first, chunk.lanes);
  const char *aligned = chunk.start = declare(generator, "chunk");
  open_brace(generator, "for (long %s = %s - LW_LANE_OF(%s); %s < %s; %s += %s)", aligned,
             chunk.first, chunk_cell_text(generator, item, target, &chunk, chunk.first), aligned,
             chunk.end, aligned, chunk.lanes);
  emit_windows(generator, loop, &chunk);
  chunk.start = format(generator, "LW_MAX(%s, LW_MIN(%s, %s - %s))", chunk.first, aligned,
                       chunk.end, chunk.lanes);
  emit_chunk(generator, item, &chunk);
  close_brace(generator);
  open_else(generator);
}
