/* Emits a register kernel. The loops of the sum are numbered by one step. For each block of columns
   and of steps, the column operands are packed into panels one tile wide; then each band of rows
   packs its own operands and sweeps the panels. Every cell still takes its steps in order.
   runtime/region_kernel.h has what is the same for all kernels. */
#include "codegen/kernel.h"

#define EACH_PANEL                                                                                 \
  "for (long lw_panel = lw_first_column; lw_panel <= lw_last_column; lw_panel += lw_width)"
#define EACH_STEP "LW_COUNT_UP(lw_step, lw_steps)"

typedef struct {
  Kernel kernel;
  Scope scope;
  int row, column, sums; /* levels; the sum's first */
  Range ranges[MAX_LEVELS];
  const char *names[MAX_LEVELS];         /* of the counters, where the user's text needs them */
  const char *step_counters[MAX_LEVELS]; /* tables, if the sum has several loops */
  long block_columns, block_steps;
} Emitter;

static const char *from_start(Emitter *emitter, int level, const char *offset) {
  Generator *generator = emitter->kernel.generator;
  const char *start = bound_text(generator, &emitter->ranges[level], false, 0);
  return g_str_equal(start, "0") ? offset : format(generator, "%s + %s", start, offset);
}

static void use_own_names(Emitter *emitter) {
  for (int level = emitter->row; level < emitter->kernel.item->depth; level++)
    emitter->kernel.generator->names[level] = emitter->names[level];
}

static void tabulate_steps(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Item *item = emitter->kernel.item;
  for (int level = emitter->sums; level < item->depth; level++) {
    emitter->step_counters[level] =
        declare(generator, format(generator, "%s_at", item->piece->loops[level]->name));
    put_line(generator, "long %s[lw_depth];", emitter->step_counters[level]);
  }
  open_scope(generator, EACH_STEP);
  const char *rest = declare(generator, "rest");
  put_line(generator, "long %s = lw_first_step + lw_step;", rest);
  for (int level = item->depth - 1; level >= emitter->sums; level--) {
    const char *length = range_length_text(generator, &emitter->ranges[level]);
    bool is_outermost = level == emitter->sums;
    put_line(generator, "%s[lw_step] = %s;", emitter->step_counters[level],
             from_start(emitter, level,
                        is_outermost ? rest : format(generator, "%s %% %s", rest, length)));
    if (!is_outermost)
      put_line(generator, "%s /= %s;", rest, length);
  }
  close_brace(generator);
}

/* The statements that pack one step of the column operands, or the row operands. */
static const char *packing_text(Emitter *emitter, bool of_columns) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  GPtrArray *statements = arena_list(generator->arena);
  use_own_names(emitter);
  for (int level = emitter->sums; level < kernel->item->depth; level++) {
    const char *table = emitter->step_counters[level];
    g_ptr_array_add(statements,
                    (char *)format(generator, "const long %s = %s", emitter->names[level],
                                   table ? format(generator, "%s[lw_step]", table)
                                         : from_start(emitter, level, "lw_first_step + lw_step")));
  }
  for_each (Operand, operand, kernel->operands)
    if (operand->is_column == of_columns)
      g_ptr_array_add(statements,
                      (char *)format(generator, "%s%s = %s", operand->packed,
                                     of_columns ? "[LW_IN_PANEL]" : "[lw_row][lw_step]",
                                     node_text(generator, kernel->item, operand->node)));
  return joined(generator, statements, "; ");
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

static void pack_columns(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Access *access = streamed_access(emitter, true);
  bool is_transposed =
      access && item_stride(emitter->kernel.item, access, emitter->column) == STRIDE_LONG;
  put_line(generator, is_transposed ? EACH_PANEL " " EACH_STEP : EACH_STEP " " EACH_PANEL);
  put_line(generator, "  LW_PACK_PANEL(%s, %s)", emitter->names[emitter->column],
           packing_text(emitter, true));
}

static void pack_rows(Emitter *emitter) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  for_each (Operand, operand, kernel->operands)
    if (!operand->is_column) {
      operand->packed = declare(generator, "rows");
      put_line(generator, "LW_ALIGNED lw_cell %s[lw_height][lw_depth + 8];", operand->packed);
    }
  put_line(generator, "LW_PACK_BAND(%s, %s)", emitter->names[emitter->row],
           packing_text(emitter, false));
}

static void find_next_band(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Access *access = streamed_access(emitter, false);
  if (!access) {
    put_line(generator, "const unsigned long lw_next_band[3] = {0};");
    return;
  }
  const char *first = keep_text(
      generator, as_operand(g_strdup(from_start(emitter, emitter->sums, "lw_first_step"))));
  const char *cells[3];
  for (int i = 0; i < 3; i++) {
    generator->names[emitter->row] =
        i == 1 ? "LW_MIN(lw_first_row + 1, lw_last_row)" : "lw_first_row";
    generator->names[emitter->sums] =
        i == 2 ? format(generator, "(%s + (lw_steps > 1))", first) : first;
    cells[i] = access_text(generator, emitter->kernel.item, access);
  }
  put_line(generator, "LW_NEXT_BAND(%s, %s, %s);", cells[0], cells[1], cells[2]);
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
        (row < 0) == at_worst ? "(lw_first_row + lw_height - 1)" : "lw_first_row";
    generator->names[emitter->column] =
        (column < 0) == at_worst ? "(lw_panel + lw_width - 1)" : "lw_panel";
    g_autoptr(isl_set) half =
        isl_set_from_basic_set(isl_basic_set_from_constraint(isl_constraint_copy(constraint)));
    g_ptr_array_add(tests,
                    (char *)keep_text(generator, condition_text(half, AS_CODE(generator->names))));
  }
  return joined(generator, tests, " && ");
}

static bool has_contiguous_rows(const Emitter *emitter) {
  const Kernel *kernel = &emitter->kernel;
  const Access *target = kernel->matmul.target;
  g_autoptr(isl_aff) column = isl_multi_aff_get_at(kernel->item->instance, kernel->matmul.column);
  if (item_buffer(kernel->generator, kernel->item, target))
    return buffer_is_contiguous(kernel->generator, kernel->item, target, emitter->column);
  return affine_coefficient(column, emitter->column) == 1 &&
         access_stride(target, kernel->matmul.column) == STRIDE_UNIT;
}

static void sweep_panels(Emitter *emitter) {
  Kernel *kernel = &emitter->kernel;
  Generator *generator = kernel->generator;
  const char *touches = tile_test(emitter, false), *fills = tile_test(emitter, true);
  use_own_names(emitter);
  isl_set *box = both_sets(generator, emitter->ranges[emitter->row].inside,
                           emitter->ranges[emitter->column].inside);
  const char *has_sum =
      guard_text(generator, cells_of(emitter), both_sets(generator, emitter->scope.known, box));
  put_line(generator, EACH_PANEL "%s", *touches ? format(generator, " if (%s)", touches) : "");
  put_line(generator, "  LW_RUN_TILE(%s, %s, %s, %s, %s, %s)", emitter->names[emitter->row],
           emitter->names[emitter->column],
           access_text(generator, kernel->item, kernel->matmul.target),
           !has_contiguous_rows(emitter) ? "0"
           : *fills                      ? fills
                                         : "1",
           has_sum ? has_sum : "1", kernel_update_text(kernel));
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
  put_line(generator, "enum { lw_height = %d, lw_depth = %ld };", KERNEL_ROWS,
           emitter->block_steps);
  for_each (Operand, operand, kernel->operands) {
    if (!operand->is_column)
      continue;
    const Slot *slot =
        slot_new(generator,
                 format(generator, "%ld",
                        emitter->block_columns * emitter->block_steps * kernel->type->bytes),
                 emitter->scope.is_threaded);
    operand->packed = declare(generator, "columns");
    put_line(generator, "lw_cell *const %s = %s;", operand->packed, slot_address(generator, slot));
  }
}

/* Opens a test that every loop runs, unless that is known, and returns the number of steps. */
static const char *find_ranges(Emitter *emitter, bool has_own_braces) {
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
  else if (!has_own_braces)
    open_scope(generator, "");
  return joined(generator, lengths, " * ");
}

/* A tile of the Plan is often no wider than a block, which then needs no loop. */
static void open_blocks_of_columns(Emitter *emitter) {
  Generator *generator = emitter->kernel.generator;
  const Range *columns = &emitter->ranges[emitter->column];
  const char *first = bound_text(generator, columns, false, 0);
  const char *last = bound_text(generator, columns, true, 0);
  if (level_width(columns->inside, emitter->row, emitter->column) <= emitter->block_columns) {
    put_line(generator, "const long lw_first_column = %s, lw_last_column = %s;", first, last);
    return;
  }
  open_brace(generator,
             "for (long lw_first_column = %s; lw_first_column <= %s; lw_first_column += %ld)",
             first, last, emitter->block_columns);
  put_line(generator, "const long lw_last_column = LW_MIN(lw_first_column + %ld, %s);",
           emitter->block_columns - 1, last);
}

void emit_kernel(Generator *generator, const Item *item, Scope scope, bool has_own_braces) {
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
  const char *all_steps = find_ranges(emitter, has_own_braces);
  for (int inner = level; inner < item->depth; inner++)
    emitter->names[inner] = declare(generator, item->piece->loops[inner]->name);
  kernel_declare_types(kernel);
  kernel_find_operands(kernel);
  reserve_panels(emitter);
  open_blocks_of_columns(emitter);
  open_brace(generator,
             "for (long lw_first_step = 0; lw_first_step < %s; lw_first_step += lw_depth)",
             all_steps);
  const Range *rows = &emitter->ranges[level];
  put_line(generator,
           "const long lw_steps = LW_MIN(lw_depth, %s - lw_first_step), lw_last_row = %s;",
           all_steps, bound_text(generator, rows, true, 0));
  if (item->depth > emitter->sums + 1)
    tabulate_steps(emitter);
  const char *first_row = bound_text(generator, rows, false, 0);
  pack_columns(emitter);
  open_brace(generator,
             "for (long lw_first_row = %s; lw_first_row <= lw_last_row; lw_first_row += lw_height)",
             first_row);
  pack_rows(emitter);
  find_next_band(emitter);
  sweep_panels(emitter);
  close_to(generator, indent);
  note_errno(generator, item, false);
}
