/* Scalar replacement: of the cells that a run of statements uses twice, that stay fixed through a
   loop, or that one iteration leaves for the next. The C compiler cannot, since it does not know
   that the arrays are apart. */
#include "codegen/generator.h"

enum { MAX_USES = 600 };

typedef struct {
  Item *item;
  guint position;
  const Access *access;
  isl_multi_pw_aff *cell;
  bool is_printed; /* by a node that may be given another name */
  bool is_certain; /* whenever the run, or an iteration of the loop, is reached */
  bool is_placed;
  const Register *holder;
} Use;

static bool is_made_by_every_instance(const Access *access) {
  isl_set *domain = access->statement->domain;
  return access->is_certain &&
         (access->domain == domain ||
          (isl_set_dim(access->domain, isl_dim_set) == access->statement->depth &&
           proven(isl_set_is_subset(domain, access->domain))));
}

/* What lies within a bound node, as the load in `a[s->n]` does, is replaced along with it. */
bool access_is_printed(const Access *access) {
  const Binding *binding = statement_binding(access->statement, access->node);
  for (const Node *above = access->node->parent; above; above = above->parent)
    if (statement_binding(access->statement, above))
      return false;
  return access->is_bound && access->index && binding && binding->access;
}

bool access_may_be_held(const Access *access) {
  return access_is_printed(access) && is_made_by_every_instance(access);
}

static GPtrArray *find_uses(Generator *generator, const GPtrArray *items, Scope scope) {
  GPtrArray *uses = arena_list(generator->arena);
  for_each (Item, item, items) {
    bool always_runs = proven(isl_set_is_subset(scope.known, item->points));
    for_each (Access, access, item->piece->statement->accesses) {
      if (item_alias(item, access->node) || is_plain_variable(generator, item, access))
        continue;
      Use *use = arena_make(generator->arena, Use);
      *use = (Use){.item = item,
                   .position = item_index,
                   .access = access,
                   .cell = item_cell(generator, item, access),
                   .is_printed = access_is_printed(access),
                   .is_certain = always_runs && is_made_by_every_instance(access)};
      g_ptr_array_add(uses, use);
    }
  }
  return uses;
}

static bool are_a_fixed_step_apart(const Use *a, const Use *b) {
  for (int d = 0; a->cell && b->cell && d < isl_multi_pw_aff_size(a->cell); d++) {
    g_autoptr(isl_pw_aff) difference =
        isl_pw_aff_sub(isl_multi_pw_aff_get_at(a->cell, d), isl_multi_pw_aff_get_at(b->cell, d));
    long step;
    if (affine_is_constant(difference, &step) && step && proven(isl_pw_aff_isa_aff(difference)))
      return true;
  }
  return false;
}

/* [counters] -> [cell] */
static isl_map *touched(const Use *use, Scope scope) {
  isl_map *cells = isl_map_preimage_domain_multi_aff(isl_map_copy(use->access->relation),
                                                     isl_multi_aff_copy(use->item->instance));
  cells = isl_map_intersect_domain(cells, isl_set_copy(use->item->points));
  return isl_map_intersect_domain(cells, isl_set_copy(scope.known));
}

/* `held` has one cell throughout, so it is enough to compare at the other's points. */
static bool may_meet(const Use *held, const Use *other, Scope scope) {
  if (are_a_fixed_step_apart(held, other))
    return false;
  g_autoptr(isl_map) here = isl_map_from_multi_pw_aff(isl_multi_pw_aff_copy(held->cell));
  g_autoptr(isl_map) there = touched(other, scope);
  return !proven(isl_map_is_disjoint(here, there));
}

static bool share_cell(const Use *a, const Use *b) {
  return a->access->array == b->access->array && b->is_printed &&
         proven(isl_multi_pw_aff_plain_is_equal(a->cell, b->cell));
}

static bool is_undisturbed(const Register *held, const Use *lead, const GPtrArray *uses,
                           Scope scope, bool across_loop) {
  for_each (Use, other, uses) {
    /* A use that has a register of its own touches memory where that is loaded and stored. */
    const Register *rival = other->holder;
    bool is_between = across_loop || ((rival ? rival->last : other->position) >= held->first &&
                                      (rival ? rival->first : other->position) <= held->last);
    bool is_write = rival ? rival->is_written : other->access->is_write;
    if (is_between && other->access->array == lead->access->array &&
        (held->is_written || is_write) && !share_cell(lead, other) && may_meet(lead, other, scope))
      return false;
  }
  return true;
}

/* Whether a guarded read is of cells that the region surely touches at some time. */
static bool reads_sure_cells(const Access *access) {
  const Statement *statement = access->statement;
  if (access->is_write || access->array->is_temporary ||
      isl_set_dim(access->domain, isl_dim_set) != statement->depth ||
      !proven(isl_set_is_subset(statement->domain, access->domain)))
    return false;
  g_autoptr(isl_set) rest = isl_map_range(isl_map_copy(access->relation));
  for_each (Access, other, access->array->accesses)
    if (other->statement && other->is_certain && other->index)
      rest = isl_set_subtract(rest, isl_map_range(isl_map_copy(other->relation)));
  return proven(isl_set_is_empty(rest));
}

/* A load or store that the original does not make could fault, or race with another thread. */
static Register *try_register(Generator *generator, const Use *lead, const GPtrArray *uses,
                              Scope scope, bool across_loop) {
  Register held = {.access = lead->access, .first = lead->position, .needs_load = across_loop};
  GPtrArray *sharers = arena_list(generator->arena);
  bool is_reached = false, is_surely_written = false, is_repeated = false;
  for_each (Use, use, uses) {
    if (!share_cell(lead, use))
      continue;
    use->is_placed = true;
    g_ptr_array_add(sharers, use);
    held.last = use->position;
    held.is_written |= use->access->is_write;
    held.needs_load |= use->position == held.first && !(use->access->is_write && use->is_certain);
    is_reached |= use->is_certain;
    is_surely_written |= use->is_certain && use->access->is_write;
    is_repeated |= use->position != held.first;
  }
  /* gcc makes no vectors of a loop with a guarded load from one place. */
  if (!is_reached && across_loop && !held.is_written &&
      !item_buffer(generator, lead->item, lead->access))
    is_reached = proven(isl_set_is_subset(scope.known, lead->item->points)) &&
                 reads_sure_cells(lead->access);
  if (!is_reached || held.is_written != is_surely_written || !(across_loop || is_repeated) ||
      !is_undisturbed(&held, lead, uses, scope, across_loop))
    return NULL;
  held.item = item_copy(generator, lead->item);
  Register *kept = arena_keep(generator->arena, g_memdup2(&held, sizeof held), g_free);
  for_each (Use, use, sharers) {
    use->holder = kept;
    item_add_alias(generator, use->item, use->access->node, &kept->symbol);
  }
  return kept;
}

/* Predictive commoning: `lead` reads what the iteration before has surely written. The variable is
   loaded again at the end of that one, where the compiler can see the store. */
static Register *try_carried(Generator *generator, const Use *lead, const GPtrArray *uses,
                             Scope scope) {
  const Item *next = item_shifted(generator, lead->item, scope.level - 1, 1);
  Use ahead = {.access = lead->access, .cell = item_cell(generator, next, lead->access)};
  const Use *feed = NULL;
  for_each (Use, write, uses) {
    if (!write->access->is_write || write->access->array != lead->access->array)
      continue;
    if (may_meet(lead, write, scope))
      return NULL;
    feed = write->is_certain && share_cell(&ahead, write) ? write : feed;
  }
  if (!feed || !lead->is_certain)
    return NULL;
  Register *held = arena_make(generator->arena, Register);
  *held = (Register){.item = item_copy(generator, lead->item),
                     .access = lead->access,
                     .needs_load = true,
                     .feeder = feed->item,
                     .feed = feed->access};
  for_each (Use, use, uses)
    if (share_cell(lead, use)) {
      use->is_placed = true;
      item_add_alias(generator, use->item, use->access->node, &held->symbol);
    }
  return held;
}

static bool outlives_iteration(Generator *generator, const Use *use, int level) {
  const Buffer *buffer = item_buffer(generator, use->item, use->access);
  return !buffer || buffer->level <= level;
}

/* Gives the run's items their aliases. `loop` is the one round it, or NULL for the run alone. */
static void find_registers(Generator *generator, const Ir *run, const Ir *loop,
                           GPtrArray *registers) {
  GPtrArray *uses = find_uses(generator, run->items, run->scope);
  int level = run->scope.level - 1;
  for_each (Use, use, uses) {
    const Type *type = use->access->place->type;
    if (uses->len > MAX_USES || use->is_placed || !use->is_printed || !type->spelling ||
        !type_is_arithmetic(type) || !proven(isl_multi_pw_aff_isa_multi_aff(use->cell)) ||
        (loop && !outlives_iteration(generator, use, level)))
      continue;
    Register *held = NULL;
    if (!loop || isl_multi_pw_aff_involves_dims(use->cell, isl_dim_in, level, 1) == isl_bool_false)
      held = try_register(generator, use, uses, run->scope, loop);
    else if (!loop->vector && !use->access->is_write && use->access->array->is_written)
      held = try_carried(generator, use, uses, run->scope);
    if (held)
      g_ptr_array_add(registers, held);
  }
}

void replace_scalars(Generator *generator, Ir *node) {
  if (node->kind == IR_RUN && node->items->len > 1)
    find_registers(generator, node, NULL, node->registers);
  if (!loop_run(node) || node->registers->len)
    return;
  find_registers(generator, loop_run(node), node, node->registers);
  isl_set *runs =
      node->registers->len ? range_guard(generator, &node->range, node->scope.known) : NULL;
  if (!runs)
    return;
  GPtrArray *apart = arena_list(generator->arena);
  Ir *guard = ir_add(generator, apart, IR_IF, node->items, node->scope), loop = *node;
  guard->condition = runs;
  *node = *guard;
  *guard = loop;
  g_ptr_array_add(node->body, guard);
}

static bool is_strided(Generator *generator, const Use *use, int level) {
  const Buffer *buffer = item_buffer(generator, use->item, use->access);
  if (buffer && buffer->side_count && buffer->level <= level &&
      !buffer_is_contiguous(generator, use->item, use->access, level))
    return true;
  return item_stride(use->item, use->access, level) > STRIDE_UNIT;
}

static bool are_same_function(const Use *a, isl_pw_aff *of_a, const Use *b, isl_pw_aff *of_b) {
  g_autoptr(isl_pw_aff) first =
      isl_pw_aff_pullback_multi_aff(isl_pw_aff_copy(of_a), isl_multi_aff_copy(a->item->instance));
  g_autoptr(isl_pw_aff) second =
      isl_pw_aff_pullback_multi_aff(isl_pw_aff_copy(of_b), isl_multi_aff_copy(b->item->instance));
  return proven(isl_pw_aff_plain_is_equal(first, second));
}

static bool have_same_subscripts(const Use *a, const Use *b) {
  if (!a->is_printed || !share_cell(a, b))
    return false;
  for (int s = 0; s < a->access->place->step_count; s++) {
    const Polynomial *ours = a->access->place->steps[s].index;
    const Polynomial *theirs = b->access->place->steps[s].index;
    if (ours && ours->count != theirs->count)
      return false;
    for (int t = 0; ours && t < ours->count; t++)
      if (!are_same_function(a, ours->terms[t].coefficient, b, theirs->terms[t].coefficient))
        return false;
  }
  return true;
}

bool has_strided_alias(Generator *generator, const GPtrArray *items, Scope inside) {
  for_each (Item, item, items)
    if (item->piece->statement->inner_depth)
      return true;
  GPtrArray *uses = find_uses(generator, items, inside);
  for_each (Use, write, uses)
    for_each (Use, other, uses) {
      if (!write->access->is_write || other == write ||
          other->access->array != write->access->array ||
          (!is_strided(generator, write, inside.level - 1) &&
           !is_strided(generator, other, inside.level - 1)) ||
          are_a_fixed_step_apart(write, other) || have_same_subscripts(write, other))
        continue;
      g_autoptr(isl_map) here = touched(write, inside), there = touched(other, inside);
      if (!proven(isl_map_is_disjoint(here, there)))
        return true;
    }
  return false;
}
