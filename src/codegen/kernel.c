/* Emits a register kernel. The loops of the sum are numbered by one step. For each block of columns
   and of steps, the column operands are packed into panels one tile wide; then each band of rows
   packs its own operands and sweeps the panels. Every cell still takes its steps in order. */
#include "codegen/kernel.h"

typedef struct {
  Kernel kernel;
  Scope scope;
  int row, column, sums; /* levels; the sum's first */
  Range ranges[MAX_LEVELS];
  long block_columns, block_steps;
  const char *width;                        /* of a tile, in cells */
  const char *first_step, *steps;           /* of the block */
  const char *first_column, *last_column;   /* of the block */
  const char *first_row, *last_row, *panel; /* the band's first row; the tile's first column */
  const char *rows, *lanes;                 /* how many the tile really has */
  const char *step_counters[MAX_LEVELS];    /* tables, if the sum has several loops */
  const char *next_rows;                    /* where the next band's operands lie, if known */
} Emitter;

static void define_counter(Emitter *emitter, int level, const char *value) {
  Generator *generator = emitter->kernel.generator;
  generator->names[level] =
      define_long(generator, emitter->kernel.item->piece->loops[level]->name, value);
}

/* `pragma` is empty, or ends in a space. */
static const char *open_marked(Generator *generator, const char *pragma, const char *base,
                               const char *end) {
  const char *name = declare(generator, base);
  open_brace(generator, "%sfor (long %s = 0; %s < %s; %s++)", pragma, name, name, end, name);
  return name;
}

static const char *open_count(Generator *generator, const char *base, const char *end) {
  return open_marked(generator, "", base, end);
}

/* Opens unrolled loops over the vectors of a tile. */
static void open_sums(Generator *generator, const char **row, const char **part) {
  *row = declare(generator, "row");
  *part = declare(generator, "part");
  open_brace(generator, "LW_EACH_SUM(%s, %d, %s)", *row, KERNEL_ROWS, *part);
}

static void close_count(Generator *generator, const char *name) {
  close_brace(generator);
  undeclare(generator, name);
}

static const char *plus(Generator *generator, const char *a, const char *b) {
  return g_str_equal(a, "0") ? b : format(generator, "%s + %s", a, b);
}

static const char *open_steps(Emitter *emitter, const char *pragma) {
  Generator *generator = emitter->kernel.generator;
  const char *step = open_marked(generator, pragma, "step", emitter->steps);
  for (int level = emitter->sums; level < emitter->kernel.item->depth; level++)
    define_counter(emitter, level,
                   emitter->step_counters[level]
                       ? format(generator, "%s[%s]", emitter->step_counters[level], step)
                       : plus(generator, bound_text(generator, &emitter->ranges[level], false, 0),
                              plus(generator, emitter->first_step, step)));
  return step;
}

static void tabulate_steps(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Item *item = emitter->kernel.item;
  for (int level = emitter->sums; level < item->depth; level++) {
    emitter->step_counters[level] =
        declare(generator, format(generator, "%s_at", item->piece->loops[level]->name));
    put_line(generator, "long %s[%ld];", emitter->step_counters[level], emitter->block_steps);
  }
  const char *step = open_count(generator, "step", emitter->steps);
  const char *rest = declare(generator, "rest");
  put_line(generator, "long %s = %s + %s;", rest, emitter->first_step, step);
  for (int level = item->depth - 1; level >= emitter->sums; level--) {
    const char *length = range_length_text(generator, &emitter->ranges[level]);
    bool is_outermost = level == emitter->sums;
    put_line(generator, "%s[%s] = %s;", emitter->step_counters[level], step,
             plus(generator, bound_text(generator, &emitter->ranges[level], false, 0),
                  is_outermost ? rest : format(generator, "%s %% %s", rest, length)));
    if (!is_outermost)
      put_line(generator, "%s /= %s;", rest, length);
  }
  close_count(generator, step);
}

static void emit_packing(Emitter *emitter, bool columns, const char *position) {
  Kernel *kernel = &emitter->kernel;
  for_each (Operand, operand, kernel->operands)
    if (operand->is_column == columns)
      put_line(kernel->generator, "%s%s = %s;", operand->packed, position,
               node_text(kernel->generator, kernel->item, operand->node));
}

static void open_panels(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const char *panel = emitter->panel = declare(generator, "panel");
  open_brace(generator, "for (long %s = %s; %s <= %s; %s += %s)", panel, emitter->first_column,
             panel, emitter->last_column, panel, emitter->width);
}

static const char *panel_start(Emitter *emitter, const char *step) {
  return format(emitter->kernel.generator, "(%s - %s) * %ld + %s * %s", emitter->panel,
                emitter->first_column, emitter->block_steps, step, emitter->width);
}

static void pack_lanes(Emitter *emitter, const char *step, const char *count, bool repeats_last) {
  Generator *generator = emitter->kernel.generator;
  const char *lane = open_marked(generator, "LW_SIMD ", "lane", count);
  define_counter(emitter, emitter->column,
                 repeats_last ? emitter->last_column : plus(generator, emitter->panel, lane));
  emit_packing(emitter, true, format(generator, "[%s + %s]", panel_start(emitter, step), lane));
  close_count(generator, lane);
}

/* The first load of the column operands, or the row operands, that moves with them and the step. */
static const Access *streamed_access(const Emitter *emitter, bool of_columns) {
  const Item *item = emitter->kernel.item;
  int side = of_columns ? emitter->column : emitter->row;
  int other = of_columns ? emitter->row : emitter->column;
  for_each (Access, access, item->piece->statement->accesses)
    if (item->depth == emitter->sums + 1 && access_may_be_held(access) &&
        item_stride(item, access, side) && item_stride(item, access, emitter->sums) &&
        !item_stride(item, access, other))
      return access;
  return NULL;
}

/* A short last panel repeats its last column, so that every lane holds a harmless value. */
static void pack_columns(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Access *access = streamed_access(emitter, true);
  bool is_transposed =
      access && item_stride(emitter->kernel.item, access, emitter->column) == STRIDE_LONG;
  if (is_transposed)
    open_panels(emitter);
  const char *step = open_steps(emitter, "");
  if (!is_transposed)
    open_panels(emitter);
  open_brace(generator, "if (%s + %s - 1 <= %s)", emitter->panel, emitter->width,
             emitter->last_column);
  pack_lanes(emitter, step, emitter->width, false);
  open_else(generator);
  pack_lanes(emitter, step, emitter->width, true);
  pack_lanes(emitter, step, format(generator, "%s - %s + 1", emitter->last_column, emitter->panel),
             false);
  close_brace(generator);
  close_count(generator, is_transposed ? step : emitter->panel);
  close_count(generator, is_transposed ? emitter->panel : step);
}

/* Each tile of a band fetches two rows of the next, which is then packed from the cache. */
static void find_next_band(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Access *access = streamed_access(emitter, false);
  if (!access)
    return;
  const char *first = keep_text(
      generator, as_operand(g_strdup(plus(
                     generator, bound_text(generator, &emitter->ranges[emitter->sums], false, 0),
                     emitter->first_step))));
  const char *cells[3];
  for (int i = 0; i < 3; i++) {
    generator->names[emitter->row] =
        i == 1 ? format(generator, "LW_MIN(%s + 1, %s)", emitter->first_row, emitter->last_row)
               : emitter->first_row;
    generator->names[emitter->sums] =
        i == 2 ? format(generator, "(%s + (%s > 1))", first, emitter->steps) : first;
    cells[i] = access_text(generator, emitter->kernel.item, access);
  }
  put_line(generator, "LW_NEXT_BAND(%s, " G_STRINGIFY(KERNEL_ROWS) ", %s, %s, %s);",
           emitter->next_rows = declare(generator, "next"), cells[0], cells[1], cells[2]);
}

static void pack_rows(Emitter *emitter) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  for_each (Operand, operand, kernel->operands)
    if (!operand->is_column) {
      operand->packed = declare(generator, "rows");
      put_line(generator, "%s %s[%d][%ld];", kernel->type->spelling, operand->packed, KERNEL_ROWS,
               emitter->block_steps + 8);
    }
  const char *row = open_count(generator, "row", G_STRINGIFY(KERNEL_ROWS));
  define_counter(
      emitter, emitter->row,
      format(generator, "LW_MIN(%s + %s, %s)", emitter->first_row, row, emitter->last_row));
  const char *step = open_steps(emitter, "LW_SIMD ");
  emit_packing(emitter, false, format(generator, "[%s][%s]", row, step));
  close_count(generator, step);
  close_count(generator, row);
}

/* The cells that have a sum, for the names that the row and column now have. */
static isl_set *cells_of(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  return own(generator, isl_set,
             isl_set_drop_constraints_involving_dims(isl_set_copy(emitter->kernel.item->points),
                                                     isl_dim_set, emitter->sums,
                                                     generator->depth - emitter->sums));
}

/* Whether each constraint holds at the tile's best corner for it, or at its worst. */
static const char *tile_test(Emitter *emitter, bool at_worst) {
  Generator *generator = emitter->kernel.generator;
  g_autoptr(isl_basic_set) shape = isl_set_simple_hull(
      isl_set_gist(isl_set_copy(cells_of(emitter)), isl_set_copy(emitter->scope.known)));
  g_autoptr(isl_constraint_list) list = isl_basic_set_get_constraint_list(shape);
  GPtrArray *tests = arena_list(generator->arena);
  for (int i = 0; i < isl_constraint_list_size(list); i++) {
    g_autoptr(isl_constraint) constraint = isl_constraint_list_get_at(list, i);
    g_autoptr(isl_aff) function = isl_constraint_get_aff(constraint);
    long row = affine_coefficient(function, emitter->row);
    long column = affine_coefficient(function, emitter->column);
    if (!row || !column)
      continue;
    if (proven(isl_constraint_is_equality(constraint)))
      return at_worst ? "0" : "";
    generator->names[emitter->row] =
        (row < 0) == at_worst ? format(generator, "(%s + %d)", emitter->first_row, KERNEL_ROWS - 1)
                              : emitter->first_row;
    generator->names[emitter->column] =
        (column < 0) == at_worst
            ? format(generator, "(%s + %s - 1)", emitter->panel, emitter->width)
            : emitter->panel;
    g_autoptr(isl_set) half =
        isl_set_from_basic_set(isl_basic_set_from_constraint(isl_constraint_copy(constraint)));
    g_ptr_array_add(tests, (char *)keep_text(generator, condition_text(half, generator->names)));
  }
  return joined(generator, tests, " && ");
}

/* Opens loops over the cells of a tile that is cut short, or not contiguous. */
static void open_cells(Emitter *emitter, bool in_lanes, const char **row, const char **lane) {
  Generator *generator = emitter->kernel.generator;
  *row = open_count(generator, "row", emitter->rows);
  *lane = open_marked(generator, in_lanes ? "LW_SIMD " : "", "lane", emitter->lanes);
  PlanLoop *const *loops = emitter->kernel.item->piece->loops;
  const char *i = generator->names[emitter->row] = declare(generator, loops[emitter->row]->name);
  const char *j = generator->names[emitter->column] =
      declare(generator, loops[emitter->column]->name);
  put_line(generator, "const long %s = %s + %s, %s = %s + %s;", i, emitter->first_row, *row, j,
           emitter->panel, *lane);
  isl_set *box = both_sets(generator, emitter->ranges[emitter->row].inside,
                           emitter->ranges[emitter->column].inside);
  const char *guard =
      guard_text(generator, cells_of(emitter), both_sets(generator, emitter->scope.known, box));
  if (guard)
    open_brace(generator, "if (%s)", guard);
}

static void copy_edge(Emitter *emitter, const char *edge, bool is_loading) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  int indent = generator->writer.indent;
  const char *row, *lane;
  open_cells(emitter, true, &row, &lane);
  const char *cell = access_text(generator, kernel->item, kernel->matmul.target);
  const char *copy = format(generator, "%s[%s][%s]", edge, row, lane);
  put_line(generator, "%s = %s;", is_loading ? copy : cell, is_loading ? cell : copy);
  close_to(generator, indent);
  undeclare(generator, row);
}

static const char *in_every_lane(Kernel *kernel, const char *value) {
  return format(kernel->generator, "LW_SPREAD(%s, (%s)%s)", kernel->vector, kernel->element, value);
}

/* Computes each real cell alone, so that just the flags of the loops as written are raised. */
static void redo_edge(Emitter *emitter, const char *edge) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  int indent = generator->writer.indent;
  const char *row, *lane;
  open_cells(emitter, false, &row, &lane);
  const char *sum = declare(generator, "sum");
  put_line(generator, "%s %s = %s;", kernel->vector, sum,
           in_every_lane(kernel, access_text(generator, kernel->item, kernel->matmul.target)));
  const char *step = open_count(generator, "step", emitter->steps);
  for_each (Operand, operand, kernel->operands) {
    operand->lanes = declare(generator, operand->is_column ? "b" : "a");
    const char *position = operand->is_column
                               ? format(generator, "[%s + %s]", panel_start(emitter, step), lane)
                               : format(generator, "[%s][%s]", row, step);
    put_line(generator, "const %s %s = %s;", kernel->vector, operand->lanes,
             in_every_lane(kernel, format(generator, "%s%s", operand->packed, position)));
  }
  kernel_emit_update(kernel, sum);
  close_count(generator, step);
  put_line(generator, "%s[%s][%s] = %s[0];", edge, row, lane, sum);
  close_to(generator, indent);
  undeclare(generator, row);
}

static void move_sums(Emitter *emitter, const char *sums, const char *cells, bool is_loading) {
  Generator *generator = emitter->kernel.generator;
  const char *row, *part;
  open_sums(generator, &row, &part);
  const char *sum = format(generator, "%s[%s][%s]", sums, row, part);
  const char *memory =
      format(generator, "((%s *)%s[%s])[%s]", emitter->kernel.vector, cells, row, part);
  put_line(generator, "%s = %s;", is_loading ? sum : memory, is_loading ? memory : sum);
  if (is_loading)
    put_line(generator, "LW_FETCH((unsigned long)&%s + sizeof *%s);", memory, sums);
  undeclare(generator, part);
  close_count(generator, row);
}

static void emit_steps(Emitter *emitter, const char *sums) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  const char *step = open_count(generator, "step", emitter->steps);
  if (emitter->next_rows)
    put_line(generator, "LW_FETCH_BAND(%s, (%s - %s) / %s, %s);", emitter->next_rows,
             emitter->panel, emitter->first_column, emitter->width, step);
  const char *row, *part;
  open_sums(generator, &row, &part);
  for_each (Operand, operand, kernel->operands) {
    operand->lanes = declare(generator, operand->is_column ? "b" : "a");
    if (operand->is_column)
      put_line(generator, "const %s %s = ((%s *)&%s[%s])[%s];", kernel->vector, operand->lanes,
               kernel->vector, operand->packed, panel_start(emitter, step), part);
    else
      put_line(generator, "const %s %s = %s;", kernel->vector, operand->lanes,
               in_every_lane(kernel, format(generator, "%s[%s][%s]", operand->packed, row, step)));
  }
  kernel_emit_update(kernel, format(generator, "%s[%s][%s]", sums, row, part));
  undeclare(generator, part);
  close_count(generator, row);
  close_count(generator, step);
}

static bool has_contiguous_rows(const Emitter *emitter) {
  const Kernel *kernel = &emitter->kernel;
  const Access *target = kernel->matmul.target;
  g_autoptr(isl_aff) column = isl_multi_aff_get_at(kernel->item->instance, kernel->matmul.column);
  if (target->array->is_temporary)
    return buffer_is_contiguous(kernel->generator, kernel->item, target, emitter->column);
  return affine_coefficient(column, emitter->column) == 1 &&
         access_stride(target, kernel->matmul.column) == STRIDE_UNIT;
}

static void emit_tile(Emitter *emitter) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  const char *touches = tile_test(emitter, false), *fills = tile_test(emitter, true);
  if (touches[0])
    put_line(generator, "if (!(%s)) continue;", touches);
  const char *edge = declare(generator, "edge"), *cells = declare(generator, "cells");
  const char *sums = declare(generator, "sums"), *is_whole = declare(generator, "is_whole");
  put_line(generator, "%s %s[%d][%s], *%s[%d];", kernel->type->spelling, edge, KERNEL_ROWS,
           emitter->width, cells, KERNEL_ROWS);
  put_line(generator, "%s %s[%d][LW_VECTORS];", kernel->vector, sums, KERNEL_ROWS);
  emitter->rows = declare(generator, "height");
  emitter->lanes = declare(generator, "lanes");
  put_line(generator, "const long %s = LW_MIN(%d, %s - %s + 1), %s = LW_MIN(%s, %s - %s + 1);",
           emitter->rows, KERNEL_ROWS, emitter->last_row, emitter->first_row, emitter->lanes,
           emitter->width, emitter->last_column, emitter->panel);
  put_line(generator, "const int %s = %s;", is_whole,
           has_contiguous_rows(emitter)
               ? format(generator, "%s == %d && %s == %s%s%s", emitter->rows, KERNEL_ROWS,
                        emitter->lanes, emitter->width, fills[0] ? " && " : "", fills)
               : "0");
  const char *row = open_marked(generator, "LW_UNROLL ", "row", G_STRINGIFY(KERNEL_ROWS));
  define_counter(emitter, emitter->row, plus(generator, emitter->first_row, row));
  generator->names[emitter->column] = emitter->panel;
  put_line(generator, "%s[%s] = %s ? (void *)&%s : %s[%s];", cells, row, is_whole,
           access_text(generator, kernel->item, kernel->matmul.target), edge, row);
  close_count(generator, row);
  const char *before = kernel->type->kind == TYPE_FLOATING ? declare(generator, "flags") : NULL;
  if (before)
    put_line(generator, "unsigned long %s = 0;", before);
  open_brace(generator, "if (!%s)", is_whole);
  put_line(generator, "__builtin_memset(%s, 0, sizeof %s);", edge, edge);
  copy_edge(emitter, edge, true);
  if (before)
    put_line(generator, "%s = LW_WATCH(%s);", before, edge);
  close_brace(generator);
  move_sums(emitter, sums, cells, true);
  emit_steps(emitter, sums);
  move_sums(emitter, sums, cells, false);
  open_brace(generator, "if (!%s)", is_whole);
  if (before) {
    open_brace(generator, "if (LW_TAKES_BACK(%s, %s))", before, edge);
    redo_edge(emitter, edge);
    close_brace(generator);
  }
  copy_edge(emitter, edge, false);
  close_brace(generator);
}

static void reserve_panels(Emitter *emitter) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  long columns = 0;
  for_each (Operand, operand, kernel->operands)
    columns += operand->is_column;
  const Tiles *tiles = &target_here()->tiles;
  emitter->block_columns = tiles->product[1];
  emitter->block_steps = tiles->panel_bytes / kernel->type->bytes / MAX(columns, 1) / 8 * 8;
  for_each (Operand, operand, kernel->operands) {
    if (!operand->is_column)
      continue;
    const Slot *slot =
        slot_new(generator,
                 format(generator, "%ld.0",
                        emitter->block_columns * emitter->block_steps * kernel->type->bytes),
                 emitter->scope.is_threaded);
    operand->packed = declare(generator, "columns");
    put_line(generator, "%s *const %s = %s;", kernel->type->spelling, operand->packed,
             slot_address(generator, slot));
  }
}

/* Opens a test that every loop runs, unless that is known, and returns the number of steps. */
static const char *find_ranges(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Item *item = emitter->kernel.item;
  GPtrArray *lengths = arena_list(generator->arena), *tests = arena_list(generator->arena);
  for (int level = emitter->row; level < item->depth; level++) {
    isl_set *line = set_without_levels(generator, item->points, level + 1, generator->depth);
    line = set_without_levels(generator, line, emitter->row, level);
    generator->names[level] = NULL;
    emitter->ranges[level] = range_of(generator, line, emitter->scope.known, level);
    const char *length = range_length_text(generator, &emitter->ranges[level]);
    if (range_guard(generator, &emitter->ranges[level], emitter->scope.known))
      g_ptr_array_add(tests, (char *)format(generator, "%s > 0", length));
    if (level >= emitter->sums)
      g_ptr_array_add(lengths, (char *)length);
  }
  if (tests->len)
    open_brace(generator, "if (%s)", joined(generator, tests, " && "));
  return joined(generator, lengths, " * ");
}

void emit_kernel(Generator *generator, const Item *item, Scope scope) {
  int level = scope.level, indent = generator->writer.indent;
  Emitter state = {.kernel = {.generator = generator, .item = item},
                   .scope = scope,
                   .row = level,
                   .column = level + 1,
                   .sums = level + 2};
  Emitter *emitter = &state;
  Kernel *kernel = &emitter->kernel;
  nest_matmul(generator->plan, plan_nest(generator->plan, item->index, level), &kernel->matmul);
  kernel->type = kernel->matmul.target->place->type;
  const char *all_steps = find_ranges(emitter);
  kernel_declare_types(kernel);
  kernel_find_operands(kernel);
  emitter->width = declare(generator, "width");
  put_line(generator, "enum { %s = LW_VECTORS * LW_VECTOR_BYTES / %ld };", emitter->width,
           kernel->type->bytes);
  reserve_panels(emitter);
  const Range *rows = &emitter->ranges[level], *columns = rows + 1;
  emitter->last_row = define_long(generator, "last_row", bound_text(generator, rows, true, 0));
  const char *end = define_long(generator, "end", bound_text(generator, columns, true, 0));
  emitter->first_column =
      open_blocks(generator, "first_column", bound_text(generator, columns, false, 0), end,
                  emitter->block_columns);
  emitter->last_column =
      define_long(generator, "last_column",
                  format(generator, "LW_MIN(%s + %ld, %s)", emitter->first_column,
                         emitter->block_columns - 1, end));
  emitter->first_step = open_blocks(generator, "first_step", "0",
                                    format(generator, "%s - 1", all_steps), emitter->block_steps);
  emitter->steps = define_long(generator, "steps",
                               format(generator, "LW_MIN(%ld, %s - %s)", emitter->block_steps,
                                      all_steps, emitter->first_step));
  if (item->depth > emitter->sums + 1)
    tabulate_steps(emitter);
  pack_columns(emitter);
  emitter->first_row = open_blocks(generator, "first_row", bound_text(generator, rows, false, 0),
                                   emitter->last_row, KERNEL_ROWS);
  pack_rows(emitter);
  find_next_band(emitter);
  open_panels(emitter);
  emit_tile(emitter);
  close_to(generator, indent);
  note_errno(generator, item, false);
}
