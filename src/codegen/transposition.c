/* Vector loops across the rows of an array. The loop round them steps along the rows; for each
   block of its steps, the cells that it uses are copied into a buffer in which each row is a lane,
   and those that it writes are copied back. runtime/region_transposing.h does the copying. */
#include "codegen/generator.h"

enum {
  MOST_LANES = 128,
  LONGEST_REACH = 4,
  LONGEST_BLOCK = 64,
  SHORTEST_BLOCK = 32,
  BYTES_AHEAD = 256
};

/* An access that names what the buffer's first one would, so many lanes and steps on. */
typedef struct {
  Item *item;
  const Access *access;
  long lanes, steps;
  Symbol cell;
} Neighbour;

typedef struct {
  GPtrArray *neighbours;
  int direction; /* of the steps, in memory */
  long bytes;
  long least_lanes, most_lanes, least_steps, most_steps;
  long pitch; /* the cells of one step: a line of margin, and then the lanes */
  const Neighbour *writer;
  bool is_written_first; /* no cell is read and later written, so those need no loading */
  const Slot *slot;
  const char *name, *rows[2]; /* to load, and to store */
} Copy;

/* A reduction that whole steps keep lane by lane, to be combined after the last of them. */
typedef struct {
  Register *held;
  const char *name, *whole;
} Share;

struct Transposition {
  int level;   /* of the steps; that of the lanes is next */
  Range lanes; /* over all steps */
  Range steps; /* of one lane */
  long width;  /* of the lanes, at most */
  long block;  /* steps */
  GPtrArray *copies;
  GPtrArray *shares;
  const char *first_lane, *first_step, *last_step;
};

static Neighbour *lead_of(const Copy *copy) { return copy->neighbours->pdata[0]; }
static long margin_of(const Copy *copy) { return target_here()->line_bytes / copy->bytes; }

/* Finds the vector loops of a block. False if it runs anything outside such loops. */
static bool find_vector_loops(const GPtrArray *block, GPtrArray *loops) {
  for_each (Ir, node, block)
    if (node->kind == IR_LOOP && node->vector && loop_run(node))
      g_ptr_array_add(loops, node);
    else if (node->kind == IR_REDUCTION ? !find_vector_loops(node->body, loops)
                                        : node->kind != IR_BUFFERS)
      return false;
  return loops->len;
}

static long slope_of(isl_multi_pw_aff *cell, int dimension, int level) {
  g_autoptr(isl_pw_aff) subscript = isl_multi_pw_aff_get_at(cell, dimension);
  g_autoptr(isl_aff) piece = affine_single_piece(subscript);
  return piece ? affine_coefficient(piece, level) : 0;
}

/* The dimension that tells the lanes apart; -1 unless each lane walks along a row of its own. */
static int row_dimension(Generator *generator, const Neighbour *neighbour, int level) {
  const Access *access = neighbour->access;
  const Type *type = access->place->type;
  if (!access_is_printed(access) || item_alias(neighbour->item, access->node) ||
      item_buffer(generator, neighbour->item, access) || !type_is_arithmetic(type) ||
      !type->spelling || (type->bytes != 4 && type->bytes != 8) ||
      item_stride(neighbour->item, access, level) != STRIDE_UNIT ||
      item_stride(neighbour->item, access, level + 1) != STRIDE_LONG)
    return -1;
  isl_multi_pw_aff *cell = item_cell(generator, neighbour->item, access);
  int last = isl_multi_pw_aff_size(cell) - 1, row = -1;
  if (last < 1 || last + 1 != (int)access->array->dimensions->len)
    return -1;
  const Dimension *columns = access->array->dimensions->pdata[last];
  for (int d = 0; d <= last; d++) {
    g_autoptr(isl_pw_aff) subscript = isl_multi_pw_aff_get_at(cell, d);
    g_autoptr(isl_aff) piece = affine_single_piece(subscript);
    if (!piece || ABS(affine_coefficient(piece, level)) != (d == last) ||
        (isl_aff_dim(piece, isl_dim_div) &&
         isl_aff_involves_dims(piece, isl_dim_in, level, 2) != isl_bool_false))
      return -1;
    row = d < last && affine_coefficient(piece, level + 1) ? d : row;
  }
  return columns->multiple == 1 && !columns->stride.count ? row : -1;
}

static bool find_difference(isl_multi_pw_aff *from, isl_multi_pw_aff *to, int dimension,
                            long *difference) {
  g_autoptr(isl_pw_aff) gap = isl_pw_aff_sub(isl_multi_pw_aff_get_at(to, dimension),
                                             isl_multi_pw_aff_get_at(from, dimension));
  return affine_is_constant(gap, difference) && ABS(*difference) < G_MAXINT16;
}

static bool join_copy(Generator *generator, Copy *copy, Neighbour *neighbour, int level) {
  const Neighbour *lead = lead_of(copy);
  if (lead->access->array != neighbour->access->array)
    return false;
  isl_multi_pw_aff *from = item_cell(generator, lead->item, lead->access);
  isl_multi_pw_aff *to = item_cell(generator, neighbour->item, neighbour->access);
  int row = row_dimension(generator, lead, level), last = isl_multi_pw_aff_size(from) - 1;
  long rows, columns;
  if (!find_difference(from, to, row, &rows) || !find_difference(from, to, last, &columns))
    return false;
  long lanes = rows / slope_of(from, row, level + 1);
  long steps = (columns - lanes * slope_of(from, last, level + 1)) * copy->direction;
  const Item *moved =
      item_shifted(generator, item_shifted(generator, lead->item, level, steps), level + 1, lanes);
  if (MAX(lanes, copy->most_lanes) - MIN(lanes, copy->least_lanes) > LONGEST_REACH ||
      ABS(steps) > 2L * LONGEST_REACH ||
      !proven(isl_multi_pw_aff_is_equal(item_cell(generator, moved, lead->access), to)))
    return false;
  neighbour->lanes = lanes;
  neighbour->steps = steps;
  copy->least_lanes = MIN(copy->least_lanes, lanes);
  copy->most_lanes = MAX(copy->most_lanes, lanes);
  copy->least_steps = MIN(copy->least_steps, steps);
  copy->most_steps = MAX(copy->most_steps, steps);
  g_ptr_array_add(copy->neighbours, neighbour);
  return true;
}

static void place_access(Generator *generator, GPtrArray *copies, Item *item, const Access *access,
                         int level) {
  Neighbour *neighbour = arena_make(generator->arena, Neighbour);
  *neighbour = (Neighbour){.item = item, .access = access};
  if (row_dimension(generator, neighbour, level) < 0)
    return;
  for_each (Copy, copy, copies)
    if (join_copy(generator, copy, neighbour, level))
      return;
  isl_multi_pw_aff *cell = item_cell(generator, item, access);
  Copy *copy = arena_make(generator->arena, Copy);
  *copy = (Copy){.neighbours = arena_list(generator->arena),
                 .direction = (int)slope_of(cell, isl_multi_pw_aff_size(cell) - 1, level),
                 .bytes = access->place->type->bytes};
  g_ptr_array_add(copy->neighbours, neighbour);
  g_ptr_array_add(copies, copy);
}

static bool share_cell(const Neighbour *a, const Neighbour *b) {
  return a->lanes == b->lanes && a->steps == b->steps;
}

/* A load or store that the original does not make could fault, or race with another thread. And
   a cell that is written must have no home but the copy. */
static bool is_faithful(Copy *copy, const GPtrArray *items) {
  for_each (Neighbour, neighbour, copy->neighbours) {
    bool is_certain = false;
    for_each (Neighbour, other, copy->neighbours)
      is_certain |= share_cell(neighbour, other) && access_may_be_held(other->access) &&
                    other->access->is_write >= neighbour->access->is_write;
    if (!is_certain ||
        (neighbour->access->is_write && copy->writer && !share_cell(neighbour, copy->writer)))
      return false;
    copy->writer = neighbour->access->is_write ? neighbour : copy->writer;
  }
  guint count = 0;
  bool is_written = false;
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses)
      if (access->array == lead_of(copy)->access->array) {
        count++;
        is_written |= access->is_write;
      }
  return !is_written || count == copy->neighbours->len;
}

static bool is_written_first(const Copy *copy) {
  const Neighbour *writer = NULL;
  for_each (Neighbour, neighbour, copy->neighbours) {
    if (neighbour->access->is_write && !writer && access_may_be_held(neighbour->access))
      writer = neighbour;
    if (copy->writer && !neighbour->access->is_write && neighbour->steps >= copy->writer->steps &&
        !(writer && writer->item != neighbour->item && share_cell(writer, neighbour)))
      return false;
  }
  return writer;
}

/* False unless two ranges, one inside the other, give just the points of each of the items. */
static bool find_ranges(Generator *generator, Transposition *found, const GPtrArray *items,
                        isl_set *known) {
  int level = found->level;
  isl_set *points = item_at(items, 0)->points;
  if (isl_set_n_basic_set(points) != 1 || isl_set_involves_locals(points) != isl_bool_false)
    return false;
  found->lanes = range_of(generator, set_without_levels(generator, points, level, level + 1), known,
                          level + 1);
  g_autoptr(isl_basic_set) shape =
      isl_set_simple_hull(isl_set_gist(isl_set_copy(points), isl_set_copy(known)));
  found->steps = (Range){level, arena_list(generator->arena), arena_list(generator->arena), NULL};
  g_ptr_array_add(found->steps.lower, side_of(generator, shape, level, 1));
  g_ptr_array_add(found->steps.upper, side_of(generator, shape, level, -1));
  isl_set *lanes = both_sets(generator, known, found->lanes.inside);
  isl_set *walked = both_sets(generator, lanes,
                              both_sets(generator, union_of_sides(generator, found->steps.lower),
                                        union_of_sides(generator, found->steps.upper)));
  for_each (Item, item, items)
    if (item->guard || !proven(isl_set_is_equal(walked, both_sets(generator, item->points, known))))
      return false;
  found->width = level_width(lanes, level, level + 1);
  return found->width <= MOST_LANES && !generator->has_failed;
}

/* The lanes that are written then start a line, and none of them reaches into the next step. */
static void align_with_writer(Copy *copy) {
  long lanes = copy->writer ? copy->writer->lanes : 0;
  for_each (Neighbour, neighbour, copy->neighbours)
    neighbour->lanes -= lanes;
  copy->least_lanes -= lanes;
  copy->most_lanes -= lanes;
}

/* The copies share half of the first cache, and a block with its reach fills whole vectors. */
static void lay_out(Generator *generator, Transposition *found, Scope scope) {
  long bytes = 0, reach = 0;
  for_each (Copy, copy, found->copies) {
    align_with_writer(copy);
    copy->pitch = ((found->width - 1) / margin_of(copy) + 2) * margin_of(copy);
    bytes += copy->pitch * copy->bytes;
    reach = MAX(reach, copy->most_steps - copy->least_steps);
  }
  long steps = 2 * bytes * LONGEST_BLOCK > target_here()->l1_bytes ? SHORTEST_BLOCK : LONGEST_BLOCK;
  found->block = steps - reach;
  for_each (Copy, copy, found->copies) {
    copy->is_written_first = is_written_first(copy);
    copy->slot =
        slot_new(generator, format(generator, "%ld.0", (steps + 1) * copy->pitch * copy->bytes),
                 scope.is_threaded);
    for_each (Neighbour, neighbour, copy->neighbours)
      item_add_alias(generator, neighbour->item, neighbour->access->node, &neighbour->cell);
  }
}

static GPtrArray *find_shares(Generator *generator, const Ir *steps) {
  GPtrArray *shares = arena_list(generator->arena);
  for_each (Ir, loop, steps->body)
    for_each (Register, held, loop->reductions)
      if (held->access->place->type->kind == TYPE_INTEGER) {
        Share *share = arena_make(generator->arena, Share);
        share->held = held;
        g_ptr_array_add(shares, share);
      }
  return shares;
}

void transpose_rows(Generator *generator, Ir *node) {
  GPtrArray *loops = arena_list(generator->arena), *items = arena_list(generator->arena);
  int level = node->range.level;
  if (node->kind != IR_LOOP || node->step != 1 || node->is_remainder ||
      items_loop(node->items, level)->is_threaded || !find_vector_loops(node->body, loops))
    return;
  for_each (Ir, loop, loops) {
    if (loop->range.level != level + 1 || loop_run(loop)->kind != IR_RUN)
      return;
    g_ptr_array_extend(items, loop_run(loop)->items, NULL, NULL);
  }
  Transposition *found = arena_make(generator->arena, Transposition);
  *found = (Transposition){.level = level, .copies = arena_list(generator->arena)};
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses)
      place_access(generator, found->copies, item, access, level);
  for (guint i = found->copies->len; i-- > 0;)
    if (!is_faithful(found->copies->pdata[i], items))
      g_ptr_array_remove_index(found->copies, i);
  if (!found->copies->len || !find_ranges(generator, found, items, node->scope.known))
    return;
  lay_out(generator, found, node->scope);
  found->shares = find_shares(generator, node);
  node->transposition = found;
  for_each (Ir, loop, loops)
    loop->transposition = found;
}

static const char *offset_text(Generator *generator, const char *text, long offset) {
  return offset ? format(generator, "%s %c %ld", text, offset < 0 ? '-' : '+', ABS(offset)) : text;
}

/* Positions number the cells of a row in the order of memory. */
static const char *position_text(Generator *generator, const Copy *copy, const char *step,
                                 long steps_on) {
  return offset_text(generator, copy->direction > 0 ? step : format(generator, "-%s", step),
                     steps_on * copy->direction);
}

/* The step of the block that has the lowest positions. */
static const char *lowest_step(const Transposition *found, const Copy *copy) {
  return copy->direction > 0 ? found->first_step : found->last_step;
}

static long lowest_reach(const Copy *copy) {
  return copy->direction > 0 ? copy->least_steps : copy->most_steps;
}

static const char *lane_text(Generator *generator, const Transposition *found, const Copy *copy,
                             const Neighbour *neighbour) {
  const char *counter = generator->names[found->level + 1];
  return offset_text(generator, format(generator, "%s - %s", counter, found->first_lane),
                     margin_of(copy) + neighbour->lanes);
}

/* Of the neighbours that read one lane, the first and the last in memory. */
static void take_cells(Generator *generator, const Transposition *found, const Copy *copy,
                       bool is_storing, long lanes, const char *const ends[2]) {
  const Neighbour *first = NULL, *last = NULL;
  for_each (Neighbour, neighbour, copy->neighbours)
    if (neighbour->lanes == lanes && neighbour->access->is_write == is_storing) {
      first = !first || (neighbour->steps - first->steps) * copy->direction < 0 ? neighbour : first;
      last = !last || (neighbour->steps - last->steps) * copy->direction > 0 ? neighbour : last;
    }
  if (!first)
    return;
  generator->names[found->level] = ends[copy->direction < 0];
  put_line(generator, "LW_TAKE_CELLS(%s[%s], %s, %s, %s);", copy->rows[is_storing],
           lane_text(generator, found, copy, first),
           access_text(generator, first->item, first->access),
           position_text(generator, copy, ends[copy->direction < 0], first->steps),
           position_text(generator, copy, ends[copy->direction > 0], last->steps));
}

static long row_count(const Transposition *found, const Copy *copy) {
  return margin_of(copy) + found->width + copy->most_lanes;
}

static bool is_used(const Copy *copy, bool is_storing) {
  for_each (Neighbour, neighbour, copy->neighbours)
    if (neighbour->access->is_write == is_storing)
      return true;
  return false;
}

/* The counters run upwards here, whichever way the source's do. */
static void list_rows(Generator *generator, const Transposition *found, const Item *item) {
  int level = found->level, indent = generator->writer.indent;
  for_each (Copy, copy, found->copies)
    for (int is_storing = 0; is_storing < 2; is_storing++)
      if (is_used(copy, is_storing))
        put_line(generator, "struct lw_stretch %s[%ld] = {{0, 0, 0}};",
                 copy->rows[is_storing] = declare(generator, is_storing ? "written" : "read"),
                 row_count(found, copy));
  const char *lane = generator->names[level + 1] =
      declare(generator, item->piece->loops[level + 1]->name);
  open_scope(generator, range_header(generator, &found->lanes, found->first_lane, NULL, 1));
  const char *ends[2];
  for (int is_last = 0; is_last < 2; is_last++)
    ends[is_last] = define_long(generator, is_last ? "last" : "first",
                                bound_text(generator, &found->steps, is_last, 0));
  put_line(generator, "if (%s > %s) continue;", ends[0], ends[1]);
  for_each (Copy, copy, found->copies)
    for (long lanes = copy->least_lanes; lanes <= copy->most_lanes; lanes++)
      for (int is_storing = 0; is_storing < 2; is_storing++)
        take_cells(generator, found, copy, is_storing, lanes, ends);
  close_to(generator, indent);
  undeclare(generator, lane);
  for_each (Copy, copy, found->copies)
    if (copy->is_written_first && is_used(copy, false))
      put_line(generator, "LW_DROP_WRITTEN(%s, %s);", copy->rows[0], copy->rows[1]);
}

static void emit_copying(Generator *generator, const Transposition *found, bool is_storing) {
  const char *steps = format(generator, "%s - %s", found->last_step, found->first_step);
  for_each (Copy, copy, found->copies) {
    if (!is_used(copy, is_storing))
      continue;
    long reach = copy->most_steps - copy->least_steps;
    if (copy->is_written_first && reach && !is_storing) /* the last steps of the block before */
      put_line(generator, "__builtin_memmove(%s + (%s) * %ld, %s + %ld, %ld);", copy->name,
               copy->direction > 0 ? "0" : offset_text(generator, steps, 1), copy->pitch,
               copy->name, copy->direction > 0 ? found->block * copy->pitch : 0,
               reach * copy->pitch * copy->bytes);
    long start = is_storing ? copy->writer->steps : lowest_reach(copy);
    put_line(generator, "LW_%s_LANES_%ld(%s, %ld, %s, %ld, %s, %s, %ld);",
             is_storing ? "STORE" : "LOAD", copy->bytes,
             offset_text(generator, copy->name, ABS(start - lowest_reach(copy)) * copy->pitch),
             copy->pitch, copy->rows[is_storing], row_count(found, copy),
             position_text(generator, copy, lowest_step(found, copy), start),
             offset_text(generator, steps, 1 + (is_storing ? 0 : reach)),
             is_storing == copy->is_written_first ? BYTES_AHEAD / copy->bytes * copy->direction
                                                  : 0);
  }
}

void emit_transposed(Generator *generator, const Ir *loop) {
  Transposition *found = loop->transposition;
  const Item *item = item_at(loop->items, 0);
  int level = found->level, indent = generator->writer.indent;
  generator->names[level] = generator->names[level + 1] = NULL;
  open_scope(generator, "");
  for_each (Copy, copy, found->copies) {
    const Access *access = lead_of(copy)->access;
    copy->name = declare(generator, format(generator, "%s_lanes", access->array->name));
    put_line(generator, "%s *const %s = %s;", access->place->type->spelling, copy->name,
             slot_address(generator, copy->slot));
  }
  found->first_lane =
      define_long(generator, "first_lane", bound_text(generator, &found->lanes, false, 0));
  list_rows(generator, found, item);
  for_each (Share, share, found->shares) {
    share->name = declare_lane_shares(generator, share->held, found->width);
    share->whole = share->held->symbol.name;
  }
  generator->names[level] = NULL;
  const char *end = define_long(generator, "end", bound_text(generator, &loop->range, true, 0));
  found->first_step = open_blocks(generator, "first_step",
                                  bound_text(generator, &loop->range, false, 0), end, found->block);
  found->last_step = define_long(
      generator, "last_step",
      format(generator, "LW_MIN(%s + %ld, %s)", found->first_step, found->block - 1, end));
  emit_copying(generator, found, false);
  generator->names[level] = open_blocks(generator, item->piece->loops[level]->name,
                                        found->first_step, found->last_step, 1);
  emit_block(generator, loop->body);
  close_brace(generator);
  emit_copying(generator, found, true);
  close_brace(generator);
  for_each (Share, share, found->shares)
    combine_lane_shares(generator, share->held, share->name, found->width);
  close_to(generator, indent);
}

void emit_whole_lanes(Generator *generator, const Ir *loop) {
  const Transposition *found = loop->transposition;
  const char *counter = generator->names[found->level + 1];
  for_each (Copy, copy, found->copies)
    for_each (Neighbour, neighbour, copy->neighbours) {
      const char *steps[] = {generator->names[found->level], lowest_step(found, copy)};
      const char *position =
          format(generator, "%s - %s", steps[copy->direction < 0], steps[copy->direction > 0]);
      neighbour->cell.name =
          format(generator, "%s[(%s) * %ld + %s]", copy->name,
                 offset_text(generator, position, ABS(neighbour->steps - lowest_reach(copy))),
                 copy->pitch, lane_text(generator, found, copy, neighbour));
    }
  open_brace(generator, "if (%s == %ld)", range_length_text(generator, &loop->range), found->width);
  const char *lane = declare(generator, "lane");
  open_brace(generator, "%s for (long %s = 0; %s < %ld; %s++)",
             loop->vector ? vector_pragma(generator, loop) : "", lane, lane, found->width, lane);
  bool falls = counter[0] == '-';
  put_line(generator, "const long %s = %s(%s + %s);", counter + falls, falls ? "-" : "",
           found->first_lane, lane);
  for_each (Share, share, found->shares)
    share->held->symbol.name = format(generator, "%s[%s]", share->name, lane);
  emit_block(generator, loop->body);
  for_each (Share, share, found->shares)
    share->held->symbol.name = share->whole;
  close_brace(generator);
  open_else(generator);
}
