/* Loops whose iterations are shared among threads. */
#include "codegen/generator.h"

static const PlanLoop *common_loop(const GPtrArray *items, int level) {
  const Item *first = item_at(items, 0), *last = item_at(items, items->len - 1);
  return level < first->depth && level < last->depth &&
                 first->piece->loops[level] == last->piece->loops[level]
             ? first->piece->loops[level]
             : NULL;
}

/* How many directly nested loops are shared out together. */
static int collapsed_count(Generator *generator, const GPtrArray *items, int level) {
  int count = 1;
  for (const PlanLoop *next; (next = common_loop(items, level + count)); count++)
    if (!next->is_threaded || common_loop(items, level + count - 1)->jam ||
        has_buffer_at(generator, items, level + count))
      break;
  return count;
}

/* Whether the loops inside get longer or shorter from one iteration to the next. */
static bool is_ragged(Generator *generator, const GPtrArray *items, Scope scope) {
  for_each (Item, item, items) {
    isl_set *points = both_sets(generator, item->points, scope.known);
    isl_set *box =
        both_sets(generator, set_without_levels(generator, points, scope.level, scope.level + 1),
                  set_without_levels(generator, points, scope.level + 1, generator->depth));
    if (!proven(isl_set_is_subset(box, set_without_levels(generator, points, 0, 0))))
      return true;
  }
  return false;
}

static bool has_kernel(const GPtrArray *items, int level) {
  for_each (Item, item, items)
    for (int inner = level; inner < item->depth; inner++)
      if (item->piece->loops[inner]->is_kernel)
        return true;
  return false;
}

/* Strips that a plain loop sweeps again and again should stay with their threads. */
static bool are_revisited(const GPtrArray *items, int level) {
  const PlanLoop *around = level ? common_loop(items, level - 1) : NULL;
  return around && !around->tile && !around->is_wavefront && !around->role &&
         common_loop(items, level)->tile && !has_kernel(items, level);
}

static bool has_heavy_iterations(const GPtrArray *items, int level) {
  if (has_kernel(items, level))
    return true;
  for_each (Item, item, items)
    if (item->depth > level + 2 + (level > 0 && item->piece->loops[level - 1]->is_wavefront) &&
        item->piece->loops[level]->tile)
      return true;
  return false;
}

static const char *schedule_text(Generator *generator, const GPtrArray *items, Scope scope) {
  enum { FEW_SLICES = 64 };
  LoopRole role = common_loop(items, scope.level)->role;
  if (has_heavy_iterations(items, scope.level) && !common_loop(items, scope.level)->tile)
    return "guided"; /* a batch, whose members may be tiny */
  if (has_heavy_iterations(items, scope.level) && are_revisited(items, scope.level))
    return "static, 1";
  if (has_heavy_iterations(items, scope.level) || role == COUNTS_BLOCKS ||
      (role && level_width(items_points(generator, items), scope.level, scope.level) < FEW_SLICES))
    return "dynamic";
  for_each (Item, item, items)
    if (item->piece->statement->inner_depth && item->piece->statement->is_box)
      return "guided";
  if (common_loop(items, scope.level)->tile)
    return "static";
  return is_ragged(generator, items, scope) ? "static, 8" : "static";
}

static void add_name(GPtrArray *names, const char *name) {
  if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, (char *)name);
}

/* clang reaches shared variables through pointers, and reloads them after each store of a byte. */
static const char *copies_clause(Generator *generator, const GPtrArray *items, const char *body) {
  GPtrArray *names = arena_list(generator->arena);
  bool stores_bytes = false;
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses) {
      const Root *root = access->place->root;
      stores_bytes |= access->is_write && access->place->type->bytes == 1;
      if (access->is_bound && root->is_pointer && root->variable &&
          root->variable->storage < STORAGE_STATIC)
        add_name(names, root->text);
    }
  for_each (Preliminary, line, generator->scop->prologue)
    if (line->name && stores_bytes && text_has_word(body, line->name))
      add_name(names, line->name);
  return stores_bytes && names->len
             ? format(generator, " firstprivate(%s)", joined(generator, names, ", "))
             : "";
}

static void emit_shared(Generator *generator, const GPtrArray *all, Scope scope, const char *test) {
  int level = scope.level;
  Accumulators accumulators = accumulators_open(generator, all, level);
  const GPtrArray *items = accumulators.items;
  int count = collapsed_count(generator, items, level), indent = generator->indent;
  for (int inner = 1; inner < count; inner++)
    if (accumulators.clause[0] || nest_has_accumulators(generator, items, level + inner))
      count = inner;
  Ledger outer = team_open(generator, test);
  const char *text = generator->text->str;
  gssize clauses_start = g_strrstr(text, TEAM_PRAGMA) + strlen(TEAM_PRAGMA) - text;
  put_line(generator, "LW_OMP(omp for%s schedule(%s)%s nowait)",
           count > 1 ? format(generator, " collapse(%d)", count) : "",
           schedule_text(generator, items, scope), accumulators.clause);
  Scope inside = scope;
  inside.is_threaded = true;
  const char *outermost = NULL;
  for (int inner = level; inner < level + count; inner++) {
    const char *name = name_counter(generator, item_at(items, 0), inner);
    outermost = outermost ? outermost : name;
    isl_set *box = set_without_levels(generator, items_points(generator, items), level, inner);
    Range range = range_of(generator, box, scope.known, inner);
    open_brace(generator, "%s",
               range_header(generator, &range, NULL, MAX(common_loop(items, inner)->jam, 1)));
    if (inner < level + count - 1)
      inside = scope_inside(generator, inside, &range);
    else
      emit_iterations(generator, items, inside, &range);
  }
  close_to(generator, indent + 1);
  undeclare(generator, outermost);
  team_close(generator, outer);
  g_string_insert(generator->text, clauses_start,
                  copies_clause(generator, items, generator->text->str + clauses_start));
  accumulators_close(generator, &accumulators);
}

/* The work of one diagonal of tiles is hard to state, so there it is the whole nest's that counts.
 */
static const char *worth_text(Generator *generator, const GPtrArray *items, Scope scope) {
  enum { DIAGONALS = 10 };
  int level = scope.level;
  if (level == 0 || !item_at(items, 0)->piece->loops[level - 1]->is_wavefront)
    return format(generator, "LW_IS_WORTH(%s, %ld)", work_text(generator, items, scope),
                  target_here()->team_price);
  generator->names[level] = NULL;
  Range range = range_of(generator, items_points(generator, items), scope.known, level);
  return format(generator, "LW_IS_WORTH(%s, %ld) && %s > 1", whole_work_text(generator, items),
                DIAGONALS * target_here()->team_price, range_length_text(generator, &range));
}

/* Its tiles are quick, and its code is short. */
static bool is_line_stencil(const GPtrArray *items) {
  for_each (Item, item, items)
    if (item->piece->statement->depth > 2 || !item->piece->loops[item->depth - 1]->is_vector)
      return false;
  return true;
}

/* A team of one still costs a call into OpenMP, too much for a short loop that is entered often. */
void emit_threaded_loop(Generator *generator, const GPtrArray *items, Scope scope) {
  enum { LARGEST_REPEATED = 16 };
  const char *test = format(generator, "%s && %s", worth_text(generator, items, scope),
                            team_test(generator, items));
  if (items->len > LARGEST_REPEATED ||
      (has_heavy_iterations(items, scope.level) && !is_line_stencil(items))) {
    emit_shared(generator, items, scope, test);
    return;
  }
  open_brace(generator, "if (%s)", test);
  emit_shared(generator, items, scope, NULL);
  open_else(generator);
  scope.is_threaded = true;
  emit_serial_loop(generator, items, scope);
  close_brace(generator);
}
