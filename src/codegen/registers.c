/* Keeps cells in variables: those that a run of statements uses twice, and those that stay fixed
   through a loop. The C compiler cannot, since it does not know that the arrays are apart. */
#include "codegen/generator.h"
#include "frontend/print.h"

enum { MAX_USES = 600 };

typedef struct {
  Item *item;
  guint position;
  const Access *access;
  isl_multi_pw_aff *cell;
  bool is_printed; /* by a node that may be given another name */
  bool is_certain; /* whenever the run, or an iteration of the loop, is reached */
  bool is_placed;
} Use;

static bool is_made_by_every_instance(const Access *access) {
  isl_set *domain = access->statement->domain;
  return access->is_certain &&
         (access->domain == domain ||
          (isl_set_dim(access->domain, isl_dim_set) == access->statement->depth &&
           proven(isl_set_is_subset(domain, access->domain))));
}

/* What lies within a bound node, as the load in `a[s->n]` does, is replaced along with it. */
static bool is_printed(const Access *access) {
  const Binding *binding = statement_binding(access->statement, access->node);
  for (const Node *above = access->node->parent; above; above = above->parent)
    if (statement_binding(access->statement, above))
      return false;
  return access->is_bound && access->index && binding && binding->access;
}

bool access_may_be_held(const Access *access) {
  return is_printed(access) && is_made_by_every_instance(access);
}

static GPtrArray *find_uses(Generator *generator, const GPtrArray *items, Scope scope) {
  GPtrArray *uses = arena_list(generator->arena);
  for_each (Item, item, items) {
    bool always_runs = proven(isl_set_is_subset(scope.known, item->points));
    for_each (Access, access, item->piece->statement->accesses) {
      if (item_alias(item, access->node) || is_plain_variable(generator, access->array))
        continue;
      Use *use = arena_make(generator->arena, Use);
      *use = (Use){.item = item,
                   .position = item_index,
                   .access = access,
                   .cell = item_cell(generator, item, access),
                   .is_printed = is_printed(access),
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
    bool is_between =
        across_loop || (other->position >= held->first && other->position <= held->last);
    if (is_between && other->access->array == lead->access->array &&
        (held->is_written || other->access->is_write) && !share_cell(lead, other) &&
        may_meet(lead, other, scope))
      return false;
  }
  return true;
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
  if (!is_reached || held.is_written != is_surely_written || !(across_loop || is_repeated) ||
      !is_undisturbed(&held, lead, uses, scope, across_loop))
    return NULL;
  held.name = declare(generator, lead->access->array->name);
  held.item = item_copy(generator, lead->item);
  for_each (Use, use, sharers)
    item_add_alias(generator, use->item, use->access->node, held.name);
  return arena_keep(generator->arena, g_memdup2(&held, sizeof held), g_free);
}

static bool is_fixed_in_loop(Generator *generator, const Use *use, int level) {
  const Buffer *buffer = plan_buffer(generator->plan, use->access->array);
  return (!buffer || buffer->level <= level) &&
         isl_multi_pw_aff_involves_dims(use->cell, isl_dim_in, level, 1) == isl_bool_false;
}

/* Gives the items their aliases. Across a loop, `scope` is that of its body. */
GPtrArray *registers_find(Generator *generator, GPtrArray *items, Scope scope, bool across_loop) {
  GPtrArray *registers = arena_list(generator->arena);
  if (!across_loop && items->len < 2)
    return registers;
  GPtrArray *uses = find_uses(generator, items, scope);
  for_each (Use, use, uses) {
    const Type *type = use->access->place->type;
    if (uses->len > MAX_USES || use->is_placed || !use->is_printed || !type->spelling ||
        !type_is_arithmetic(type) || !proven(isl_multi_pw_aff_isa_multi_aff(use->cell)) ||
        (across_loop && !is_fixed_in_loop(generator, use, scope.level - 1)))
      continue;
    Register *held = try_register(generator, use, uses, scope, across_loop);
    if (held)
      g_ptr_array_add(registers, held);
  }
  return registers;
}

static bool is_strided(const Use *use, int level) {
  int steps = 0;
  for (int d = 0; d < use->access->statement->depth; d++) {
    g_autoptr(isl_aff) iterator = isl_multi_aff_get_at(use->item->instance, d);
    if (isl_aff_involves_dims(iterator, isl_dim_in, level, 1))
      steps += (int)access_stride(use->access, d) *
               (int)MAX(ABS(affine_coefficient(iterator, level)), 1);
  }
  return steps > STRIDE_UNIT;
}

static bool are_spelled_alike(Generator *generator, const Use *a, const Use *b) {
  return a->is_printed && b->is_printed &&
         g_str_equal(access_text(generator, a->item, a->access),
                     access_text(generator, b->item, b->access));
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
          (!is_strided(write, inside.level - 1) && !is_strided(other, inside.level - 1)) ||
          are_a_fixed_step_apart(write, other) || are_spelled_alike(generator, write, other))
        continue;
      g_autoptr(isl_map) here = touched(write, inside), there = touched(other, inside);
      if (!proven(isl_map_is_disjoint(here, there)))
        return true;
    }
  return false;
}

void register_load(Generator *generator, const Register *held) {
  g_autofree char *declarator = declarator_text(held->access->place->type, held->name);
  if (held->needs_load)
    put_line(generator, "%s%s = %s;", held->is_written ? "" : "const ", declarator,
             access_text(generator, held->item, held->access));
  else
    put_line(generator, "%s;", declarator);
}

void register_store(Generator *generator, const Register *held) {
  put_line(generator, "%s = %s;", access_text(generator, held->item, held->access), held->name);
}
