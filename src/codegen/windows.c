/* Neighbouring cells of a row, as in a[i - 1] + a[i] + a[i + 1], come from a window of three
   vectors that slides along it. Shuffles then replace the loads that would straddle cache lines.
   A window holds only cells that the loop reads anyway. */
#include "codegen/generator.h"

/* A vector has at least REACH lanes where LW_WINDOWS holds. */
enum { REACH = 8, MAX_WINDOWS = 8 };

typedef struct {
  const Access *access;
  long offset; /* from the lead and, once it is centred, from its centre */
} Read;

typedef struct {
  GPtrArray *reads;
  const Access *lead;
  long centre; /* from the lead */
  const char *vector, *behind, *here, *ahead;
} Window;

static bool may_slide(Generator *generator, const Item *item, const Access *access, int iterator) {
  const Type *type = access->place->type;
  return !access->is_write && access_may_be_held(access) && !item_alias(item, access->node) &&
         access_stride(access, iterator) == STRIDE_UNIT && !item_buffer(generator, item, access) &&
         (type->kind == TYPE_FLOATING || (type->kind == TYPE_INTEGER && type->is_portable)) &&
         (type->bytes == 4 || type->bytes == 8) &&
         type->bytes == statement_target(item->piece->statement)->place->type->bytes;
}

/* Whether b's last subscript exceeds a's by a small constant. */
static bool find_gap(const Access *a, const Access *b, long *gap) {
  int last_a = isl_multi_pw_aff_size(a->index) - 1, last_b = isl_multi_pw_aff_size(b->index) - 1;
  if (last_a < 0 || last_b < 0)
    return false;
  g_autoptr(isl_pw_aff) difference = isl_pw_aff_sub(isl_multi_pw_aff_get_at(b->index, last_b),
                                                    isl_multi_pw_aff_get_at(a->index, last_a));
  return affine_is_constant(difference, gap) && ABS(*gap) <= REACH;
}

/* Whether `b` reads now what `a` reads a fixed number of iterations later. */
static bool follows(Generator *generator, const Item *item, int level, const Access *a,
                    const Access *b, long *offset) {
  if (a->array != b->array || !find_gap(a, b, offset))
    return false;
  isl_multi_aff *step = counter_replaced(generator, level, counter_plus(generator, level, *offset));
  g_autoptr(isl_multi_pw_aff) later = isl_multi_pw_aff_pullback_multi_aff(
      isl_multi_pw_aff_copy(item_cell(generator, item, a)), isl_multi_aff_copy(step));
  return proven(isl_multi_pw_aff_is_equal(later, item_cell(generator, item, b)));
}

/* Lines the window up with the target, whose vectors are aligned. False if all its reads are of
   one cell, or if some are out of reach. */
static bool centre(Window *window, const Access *target) {
  long least = 0, greatest = 0, wanted;
  for_each (Read, read, window->reads) {
    least = MIN(least, read->offset);
    greatest = MAX(greatest, read->offset);
  }
  if (!target->index || !find_gap(window->lead, target, &wanted))
    wanted = (least + greatest) / 2;
  window->centre = CLAMP(wanted, least, greatest);
  for_each (Read, read, window->reads)
    read->offset -= window->centre;
  return least < greatest && window->centre - least <= REACH && greatest - window->centre <= REACH;
}

GPtrArray *find_windows(Generator *generator, const Item *item, int level, int iterator) {
  GPtrArray *rows = arena_list(generator->arena), *windows = arena_list(generator->arena);
  for_each (Access, access, item->piece->statement->accesses) {
    if (!may_slide(generator, item, access, iterator))
      continue;
    Read *read = arena_make(generator->arena, Read);
    read->access = access;
    Window *home = NULL;
    for_each (Window, row, rows)
      if (!home && follows(generator, item, level, row->lead, access, &read->offset))
        home = row;
    if (!home) {
      home = arena_make(generator->arena, Window);
      *home = (Window){.reads = arena_list(generator->arena), .lead = access};
      read->offset = 0;
      g_ptr_array_add(rows, home);
    }
    g_ptr_array_add(home->reads, read);
  }
  for_each (Window, row, rows)
    if (windows->len < MAX_WINDOWS && centre(row, statement_target(item->piece->statement)))
      g_ptr_array_add(windows, row);
  return windows;
}

static const char *load_text(Generator *generator, const Item *item, const Window *window,
                             const Chunk *chunk, int vectors_on) {
  const char *cell = chunk_cell_text(generator, item, window->lead, chunk, chunk->start);
  const char *offset = window->centre ? format(generator, " %c %ld", window->centre < 0 ? '-' : '+',
                                               ABS(window->centre))
                                      : "";
  return format(generator, "((const %s *)(const void *)(&%s%s))[%d]", window->vector, cell, offset,
                vectors_on);
}

static const char *window_name(Generator *generator, const Window *window, const char *suffix) {
  return declare(generator, format(generator, "%s_%s", window->lead->array->name, suffix));
}

static void open_window(Generator *generator, const Item *item, Window *window,
                        const Chunk *chunk) {
  const Type *type = window->lead->place->type;
  window->vector = window_name(generator, window, "vector");
  window->behind = window_name(generator, window, "behind");
  window->here = window_name(generator, window, "here");
  put_line(generator, "typedef %s %s LW_VECTOR_OF(%ld);", type->spelling, window->vector,
           type->bytes);
  put_line(generator, "%s %s LW_UNUSED = %s, %s = %s;", window->vector, window->behind,
           load_text(generator, item, window, chunk, -1), window->here,
           load_text(generator, item, window, chunk, 0));
}

/* Loads the vector ahead, and makes the item read lanes of the window. */
static void fill_window(Generator *generator, Item *item, Window *window, const Chunk *chunk) {
  const char *shifted[2 * REACH + 1] = {0};
  window->ahead = window_name(generator, window, "ahead");
  shifted[REACH] = window->here;
  GPtrArray *vectors = arena_list(generator->arena);
  g_ptr_array_add(vectors, (char *)format(generator, "%s = %s", window->ahead,
                                          load_text(generator, item, window, chunk, 1)));
  for_each (Read, read, window->reads) {
    const char **name = &shifted[REACH + read->offset];
    long bytes = read->access->place->type->bytes;
    if (!*name) {
      *name = window_name(
          generator, window,
          format(generator, "%s%ld", read->offset < 0 ? "minus" : "plus", ABS(read->offset)));
      const char *value = read->offset < 0
                              ? format(generator, "LW_SLIDE_%ld(%s, %s, %s - %ld)", bytes,
                                       window->behind, window->here, chunk->lanes, -read->offset)
                              : format(generator, "LW_SLIDE_%ld(%s, %s, %ld)", bytes, window->here,
                                       window->ahead, read->offset);
      g_ptr_array_add(vectors, (char *)format(generator, "%s = %s", *name, value));
    }
    Symbol *cell = arena_make(generator->arena, Symbol);
    cell->name = format(generator, "%s[lw_lane]", *name);
    item_add_alias(generator, item, read->access->node, cell);
  }
  put_list(generator, format(generator, "const %s ", window->vector), vectors, ",", ";");
}

void emit_windows(Generator *generator, const Ir *loop, const Chunk *chunk) {
  const GPtrArray *windows = loop->windows;
  const Item *given = item_at(loop_run(loop)->items, 0);
  if (!windows->len)
    return;
  const char *has_room =
      format(generator, "%s + 2 * %s <= %s", chunk->start, chunk->lanes, chunk->end);
  writer_directive(&generator->writer, "#if LW_WINDOWS");
  open_brace(generator, "if (%s - %s >= %s && %s)", chunk->start, chunk->lanes, chunk->first,
             has_room);
  for_each (Window, window, windows)
    open_window(generator, given, window, chunk);
  open_brace(generator, "for (; %s; %s += %s)", has_room, chunk->start, chunk->lanes);
  Item *item = item_copy(generator, given);
  for_each (Window, window, windows)
    fill_window(generator, item, window, chunk);
  emit_chunk(generator, item, chunk);
  for_each (Window, window, windows)
    put_line(generator, "%s = %s, %s = %s;", window->behind, window->here, window->here,
             window->ahead);
  close_brace(generator);
  close_brace(generator);
  writer_directive(&generator->writer, "#endif");
}
