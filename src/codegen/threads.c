/* Loops whose iterations are shared among threads. */
#include "codegen/generator.h"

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
  const PlanLoop *around = level ? items_loop(items, level - 1) : NULL;
  return around && !around->tile && !around->is_wavefront && !around->role &&
         items_loop(items, level)->tile && !has_kernel(items, level);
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

static Dealing dealing_for(Generator *generator, const GPtrArray *items, Scope scope) {
  enum { FEW_SLICES = 64 };
  LoopRole role = items_loop(items, scope.level)->role;
  if (counts_diamonds(item_at(items, 0)->piece, scope.level))
    return DEAL_STATIC; /* they are alike, and stay with their threads from row to row */
  if (has_heavy_iterations(items, scope.level) && !items_loop(items, scope.level)->tile)
    return DEAL_GUIDED; /* a batch, whose members may be tiny */
  if (has_heavy_iterations(items, scope.level) && are_revisited(items, scope.level))
    return DEAL_STATIC;
  if (has_heavy_iterations(items, scope.level) || role == COUNTS_BLOCKS ||
      (role && level_width(items_points(generator, items), scope.level, scope.level) < FEW_SLICES))
    return DEAL_DYNAMIC;
  for_each (Item, item, items)
    if (item->piece->statement->inner_depth && item->piece->statement->is_box)
      return DEAL_GUIDED;
  if (items_loop(items, scope.level)->tile)
    return DEAL_STATIC;
  if (!is_ragged(generator, items, scope))
    return DEAL_STATIC;
  for_each (Item, item, items)
    if (item->depth + item->piece->statement->inner_depth > scope.level + 3)
      return DEAL_DYNAMIC; /* few iterations make much work */
  return DEAL_SMALL_BLOCKS;
}

/* A team of one costs a call, and unless teams are cheap, a microsecond in OpenMP. Source to keep
   pays that once for each nest, rather than have the nest twice. */
static bool may_run_alone(const Generator *generator, const Ir *team) {
  const Source *source = generator->scop->source;
  bool is_nest = false;
  for_each (Item, item, team->items)
    is_nest |= item->depth + item->piece->statement->inner_depth > team->scope.level + 1;
  return source->has_cheap_teams ? is_nest || !team->scope.level
                                 : !source->is_preprocessed && !team->scope.level;
}

void deal_iterations(Generator *generator, Ir *node) {
  enum { LARGEST_REPEATED = 16 };
  if (node->kind != IR_TEAM)
    return;
  node->dealing = dealing_for(generator, node->items, node->scope);
  node->has_serial_version = node->items->len <= LARGEST_REPEATED &&
                             !has_heavy_iterations(node->items, node->scope.level) &&
                             !may_run_alone(generator, node);
}

static void add_name(GPtrArray *names, const char *name) {
  if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, (char *)name);
}

/* clang reaches shared variables through pointers. They then stay in memory, for the loops as
   written too, and are loaded again after each store that may hit them. */
static const char *copies_clause(Generator *generator, const GPtrArray *items) {
  GPtrArray *names = arena_list(generator->arena);
  for_each (Item, item, items)
    for_each (Access, access, item->piece->statement->accesses) {
      const Root *root = access->place->root;
      bool is_constant = !item_buffer(generator, item, access) &&
                         is_plain_variable(generator, item, access) &&
                         type_is_arithmetic(access->place->type);
      if (access->is_bound && (root->is_pointer || is_constant) && root->variable &&
          root->variable->storage < STORAGE_STATIC)
        add_name(names, root->text);
    }
  for_each (Preliminary, line, generator->scop->prologue)
    if (line->name)
      add_name(names, line->name);
  return names->len ? format(generator, " firstprivate(%s)", joined(generator, names, ", ")) : "";
}

const char *sharing_pragma(Generator *generator, const Ir *team) {
  static const char *const schedules[] = {[DEAL_STATIC] = "static",
                                          [DEAL_SMALL_BLOCKS] = "static, 8",
                                          [DEAL_DYNAMIC] = "dynamic",
                                          [DEAL_GUIDED] = "guided"};
  return format(generator, "LW_OMP(omp for%s schedule(%s)%s nowait)",
                team->collapsed > 1 ? format(generator, " collapse(%d)", team->collapsed) : "",
                schedules[team->dealing], reduction_clauses(generator, team));
}

static void emit_shared(Generator *generator, const Ir *team, const char *test) {
  Ledger outer = team_open(generator, test, copies_clause(generator, team->items));
  emit_block(generator, team->body);
  team_close(generator, outer);
}

/* The work of one diagonal of tiles is hard to state, so there it is the whole nest's that counts.
 */
static const char *worth_text(Generator *generator, const GPtrArray *items, Scope scope) {
  enum { DIAGONALS = 10 };
  int level = scope.level;
  long price = target_here()->team_price;
  if (level == 0 || !item_at(items, 0)->piece->loops[level - 1]->is_wavefront)
    return team_test(generator, items, work_text(generator, items, scope), price);
  generator->names[level] = NULL;
  Range range = range_of(generator, items_points(generator, items), scope.known, level);
  return format(generator, "%s > 1 && %s", range_length_text(generator, &range),
                team_test(generator, items, whole_work_text(generator, items), DIAGONALS * price));
}

void emit_team(Generator *generator, const Ir *team) {
  const char *test = worth_text(generator, team->items, team->scope);
  if (!team->has_serial_version) {
    emit_shared(generator, team, test);
    return;
  }
  open_brace(generator, "if (%s)", test);
  emit_shared(generator, team, NULL);
  open_else(generator);
  emit_block(generator, team->body);
  close_brace(generator);
}
