/* A vector loop that only overwrites cells may run an iteration twice. It then goes by whole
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

static bool may_repeat(const Item *item, int iterator, Scope inside) {
  const Statement *statement = item->piece->statement;
  const Access *target = statement_target(statement);
  if (!target || !target->is_bound || !target->is_certain || iterator < 0 ||
      item->depth > inside.level || statement->has_calls ||
      !proven(isl_set_is_subset(inside.known, item->points)) ||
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

const char *chunk_cell_text(Generator *generator, const Item *item, const Access *access,
                            const Chunk *chunk, const char *position) {
  const char *counter = generator->names[chunk->level];
  generator->names[chunk->level] = position;
  const char *cell = access_text(generator, item, access);
  generator->names[chunk->level] = counter;
  return cell;
}

void emit_chunk(Generator *generator, Item *item, Scope inside, const Chunk *chunk,
                const char *lane) {
  GPtrArray *items = arena_list(generator->arena);
  g_ptr_array_add(items, item);
  put_line(generator, "LW_SIMD()");
  open_brace(generator, "for (long %s = 0; %s < %s; %s++)", lane, lane, chunk->lanes, lane);
  put_line(generator, "const long %s = %s + %s;", generator->names[chunk->level], chunk->start,
           lane);
  emit_body(generator, items, inside);
  close_brace(generator);
}

/* Opens an `if` for loops long enough, and leaves its `else` open for the plain loop. */
void emit_chunks(Generator *generator, const GPtrArray *items, Scope inside, const Range *range) {
  if (generator->names[range->level][0] == '-' || items->len != 1)
    return;
  Item *item = item_at(items, 0);
  int iterator = stepping_iterator(item, range->level);
  if (!may_repeat(item, iterator, inside))
    return;
  const Access *target = statement_target(item->piece->statement);
  open_block(generator);
  Chunk chunk = {.level = range->level,
                 .lanes = format(generator, "LW_LANES(%ld)", target->place->type->bytes)};
  chunk.first = declare(generator, "first");
  chunk.end = declare(generator, "end");
  put_line(generator, "const long %s = %s;", chunk.first, bound_text(generator, range, false, 0));
  put_line(generator, "const long %s = %s;", chunk.end, bound_text(generator, range, true, 1));
  open_brace(generator, "if (LW_CHUNKS && %s - %s >= %s)", chunk.end, chunk.first, chunk.lanes);
  const char *aligned = chunk.start = declare(generator, "chunk");
  open_brace(generator, "for (long %s = %s - LW_LANE_OF(%s); %s < %s; %s += %s)", aligned,
             chunk.first, chunk_cell_text(generator, item, target, &chunk, chunk.first), aligned,
             chunk.end, aligned, chunk.lanes);
  emit_windows(generator, item, inside, iterator, &chunk);
  chunk.start = declare(generator, "start");
  put_line(generator, "const long %s = LW_MAX(%s, LW_MIN(%s, %s - %s));", chunk.start, chunk.first,
           aligned, chunk.end, chunk.lanes);
  emit_chunk(generator, item, inside, &chunk, declare(generator, "lane"));
  close_brace(generator);
  open_else(generator);
}
