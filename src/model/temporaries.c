/* Finds the values that live within one iteration, and gives each iteration a copy of its own.
   The accesses that pass values to one another form a web; each web becomes an array of its own,
   and what must outlast the region is copied back by a new statement. */
#include "model/builder.h"

typedef struct Use {
  Statement *statement;
  struct Use *web; /* union-find; the rest is kept at the web's root */
  int private_depth;
  bool reads_old_value; /* from before the region */
  bool is_read;
  isl_map *last_writes; /* [instance] -> [cell], for this statement */
  Array *temporary;
} Use;

static Use *web_of(Use *use) { return use->web == use ? use : (use->web = web_of(use->web)); }

static const Variable *variable_of(const Array *array) {
  const Root *root = array->shape->root;
  return root->is_pointer ? NULL : root->variable;
}

static int declared_depth(const Builder *builder, const Array *array) {
  return GPOINTER_TO_INT(g_hash_table_lookup(builder->declared_depths, variable_of(array))) - 1;
}

static void note_named(Builder *builder, const Root *root) {
  for_each (Array, array, builder->scop->arrays)
    array->is_addressed |= root_base(array->shape->root) == root_base(root);
  const Node *scope =
      root->is_pointer ? NULL : g_hash_table_lookup(builder->scopes, root->variable);
  if (scope)
    widen_to_box(builder, scope, "it declares a variable that cannot be taken apart");
}

/* Storage that the printed statement names, other than by a bound access, must stay where it is. */
static void find_named(Builder *builder, const Statement *statement, const Node *node) {
  const Binding *binding = node ? statement_binding(statement, node) : NULL;
  if (binding && !binding->access && binding->value.place)
    note_named(builder, binding->value.place->root);
  if (!node || binding)
    return;
  if (node->kind == NODE_VARIABLE && !is_followed(builder, node->variable)) {
    const Root *root = g_hash_table_lookup(builder->roots, node->variable);
    if (root)
      note_named(builder, root);
  }
  for (int i = 0; i < node->child_count; i++)
    find_named(builder, statement, node->children[i]);
}

static bool is_live_after(const Builder *builder, const Array *array) {
  const Variable *variable = variable_of(array);
  if (declared_depth(builder, array) >= 0)
    return false;
  return !variable || variable_is_live_after(variable, builder->scop->last);
}

/* How many leading loops all its statements share, if every access ignores the last of them. */
static int reuse_depth(const Array *array, const GPtrArray *uses) {
  const Use *first = uses->pdata[0];
  int depth = first->statement->depth;
  for_each (Use, use, uses)
    depth = MIN(depth, use->statement->depth);
  for_each (Access, access, array->accesses)
    while (access->statement && depth > 0 &&
           proven(isl_multi_pw_aff_involves_dims(access->index, isl_dim_in, 0, depth)))
      depth--;
  return depth;
}

static isl_map *tagged(isl_map *map, Use *use) {
  return isl_map_set_tuple_id(map, isl_dim_in, isl_id_alloc(isl_map_get_ctx(map), "use", use));
}

/* [instance] -> [position, iterator, position, ...], in the order of the source. */
static isl_map *time_of(const GPtrArray *uses, guint index, int length) {
  const Statement *statement = ((Use *)uses->pdata[index])->statement;
  isl_map *time =
      isl_map_add_dims(isl_map_from_domain(isl_set_universe(isl_set_get_space(statement->domain))),
                       isl_dim_out, 2 * length + 1);
  for (int d = 0; d <= length; d++) {
    guint first = index;
    while (first > 0 &&
           statements_common_depth(((Use *)uses->pdata[first - 1])->statement, statement) > d)
      first--;
    time = isl_map_fix_si(time, isl_dim_out, 2 * d, (int)first);
    if (d < statement->depth)
      time = (statement->loops[d]->direction > 0 ? isl_map_equate : isl_map_oppose)(
          time, isl_dim_in, d, isl_dim_out, 2 * d + 1);
    else if (d < length)
      time = isl_map_fix_si(time, isl_dim_out, 2 * d + 1, 0);
  }
  return tagged(time, uses->pdata[index]);
}

static Use *use_at(isl_map *map, enum isl_dim_type side) {
  g_autoptr(isl_id) id = isl_map_get_tuple_id(map, side);
  return isl_id_get_user(id);
}

static isl_stat note_flow(isl_map *taken, void *data G_GNUC_UNUSED) {
  g_autoptr(isl_map) flow = taken;
  Use *source = use_at(flow, isl_dim_in), *sink = use_at(flow, isl_dim_out);
  if (!source || !sink)
    return isl_stat_ok;
  Use *web = web_of(source), *other = web_of(sink);
  int depth = MIN(statements_common_depth(source->statement, sink->statement),
                  MIN(web->private_depth, other->private_depth));
  web->private_depth = 0;
  for (; web->private_depth < depth; web->private_depth++) {
    int d = web->private_depth;
    g_autoptr(isl_map) same =
        isl_map_equate(isl_map_universe(isl_map_get_space(flow)), isl_dim_in, d, isl_dim_out, d);
    if (!proven(isl_map_is_subset(flow, same)))
      break;
  }
  other->web = web;
  web->is_read = true;
  return isl_stat_ok;
}

static isl_stat note_old_value(isl_map *taken, void *data G_GNUC_UNUSED) {
  g_autoptr(isl_map) reads = taken;
  Use *use = use_at(reads, isl_dim_in);
  if (use && !proven(isl_map_is_empty(reads)))
    web_of(use)->reads_old_value = true;
  return isl_stat_ok;
}

static isl_stat note_last_writes(isl_map *taken, void *arena) {
  g_autoptr(isl_map) flow = taken;
  Use *source = use_at(flow, isl_dim_in);
  if (use_at(flow, isl_dim_out))
    return isl_stat_ok;
  isl_map *writes = isl_map_reset_tuple_id(
      isl_map_reset_tuple_id(g_steal_pointer(&flow), isl_dim_in), isl_dim_out);
  source->last_writes = arena_own(arena, isl_map, isl_map_coalesce(writes));
  return isl_stat_ok;
}

static Use *use_of(const GPtrArray *uses, const Statement *statement) {
  for_each (Use, use, uses)
    if (use->statement == statement)
      return use;
  return NULL;
}

/* What outlasts the region is read by a last, nameless use. A write that may not happen then
   counts as reading the old value and writing it back. */
static void find_webs(Builder *builder, const Array *array, const GPtrArray *uses) {
  bool is_live = is_live_after(builder, array);
  isl_union_map *reads = isl_union_map_empty_ctx(builder->ctx), *writes = isl_union_map_copy(reads),
                *maybe = isl_union_map_copy(reads), *times = isl_union_map_copy(reads);
  int length = 0;
  for_each (Access, access, array->accesses) {
    Use *use = use_of(uses, access->statement);
    if (!use)
      continue;
    length = MAX(length, use->statement->depth);
    use->is_read |= !access->is_write;
    g_autoptr(isl_map) relation =
        tagged(isl_map_intersect_params(isl_map_copy(access->relation),
                                        isl_set_copy(builder->scop->context)),
               use);
    if (access->is_write ? is_live && !access->is_certain : !access->is_internal)
      reads = isl_union_map_add_map(reads, isl_map_copy(relation));
    isl_union_map **sources = access->is_certain || is_live ? &writes : &maybe;
    if (access->is_write)
      *sources = isl_union_map_add_map(*sources, isl_map_copy(relation));
  }
  for (guint i = 0; i < uses->len; i++)
    times = isl_union_map_add_map(times, time_of(uses, i, length));
  if (is_live) {
    int cells = (int)array->dimensions->len;
    isl_map *end = isl_map_universe(isl_space_alloc(builder->ctx, 0, cells, 2 * length + 1));
    for (int d = 0; d <= 2 * length; d++)
      end = isl_map_fix_si(end, isl_dim_out, d, (int)uses->len);
    times = isl_union_map_add_map(times, tagged(end, NULL));
    reads = isl_union_map_add_map(
        reads, tagged(isl_map_identity(isl_space_alloc(builder->ctx, 0, cells, cells)), NULL));
  }
  isl_union_access_info *info = isl_union_access_info_from_sink(reads);
  info = isl_union_access_info_set_may_source(isl_union_access_info_set_must_source(info, writes),
                                              maybe);
  g_autoptr(isl_union_flow) flow =
      isl_union_access_info_compute_flow(isl_union_access_info_set_schedule_map(info, times));
  g_autoptr(isl_union_map) flows = isl_union_flow_get_may_dependence(flow),
                           old = isl_union_flow_get_may_no_source(flow);
  isl_union_map_foreach_map(flows, note_flow, NULL);
  isl_union_map_foreach_map(old, note_old_value, NULL);
  isl_union_map_foreach_map(flows, note_last_writes, builder->arena);
}

static Array *temporary_new(Builder *builder, const Array *array, int private_depth) {
  Array *temporary = arena_make(builder->arena, Array);
  *temporary = *array;
  temporary->accesses = arena_list(builder->arena);
  temporary->is_temporary = true;
  temporary->private_depth = private_depth;
  g_ptr_array_add(builder->scop->arrays, temporary);
  return temporary;
}

static void move_access(Builder *builder, Access *access, Array *temporary) {
  int depth = access->statement->depth;
  isl_multi_aff *owner =
      isl_multi_aff_project_out_map(isl_set_get_space(access->statement->domain), isl_dim_set,
                                    temporary->private_depth, depth - temporary->private_depth);
  isl_map *relation = isl_map_flat_range_product(isl_map_from_multi_aff(isl_multi_aff_copy(owner)),
                                                 isl_map_copy(access->relation));
  access->relation = arena_own(builder->arena, isl_map, relation);
  access->index =
      arena_own(builder->arena, isl_multi_pw_aff,
                isl_multi_pw_aff_flat_range_product(isl_multi_pw_aff_from_multi_aff(owner),
                                                    isl_multi_pw_aff_copy(access->index)));
  access->array = temporary;
  g_ptr_array_add(temporary->accesses, access);
}

static Node *add_copy_access(Builder *builder, Statement *copy, const Access *write,
                             bool is_write) {
  Node *node = arena_keep(builder->arena, g_memdup2(write->node, sizeof *node), g_free);
  Access *access = arena_keep(builder->arena, g_memdup2(write, sizeof *write), g_free);
  access->statement = copy;
  access->node = node;
  access->domain = copy->domain;
  access->relation = arena_own(
      builder->arena, isl_map,
      isl_map_intersect_domain(isl_map_copy(write->relation), isl_set_copy(copy->domain)));
  access->update = UPDATE_NONE;
  access->is_write = is_write;
  access->is_certain = true;
  g_ptr_array_add(copy->accesses, access);
  Binding *binding = arena_make(builder->arena, Binding);
  *binding = (Binding){statement_binding(write->statement, write->node)->value, access, NULL};
  g_hash_table_insert(copy->bindings, node, binding);
  return node;
}

static void add_copy_back(Builder *builder, const Access *write, const Use *use, Array *temporary,
                          GPtrArray *staying) {
  isl_set *domain =
      keep_set(builder, isl_set_coalesce(isl_map_domain(isl_map_intersect(
                            isl_map_copy(use->last_writes), isl_map_copy(write->relation)))));
  if (proven(isl_set_is_empty(domain)))
    return;
  Statement *copy = statement_new(builder->scop, NULL);
  copy->depth = use->statement->depth;
  memcpy((void *)copy->loops, (const void *)use->statement->loops, sizeof copy->loops);
  copy->domain = domain;
  copy->is_copy_back = true;
  Node *value = add_copy_access(builder, copy, write, false);
  copy->node = assignment_new(builder->arena, write->node,
                              add_copy_access(builder, copy, write, true), value);
  move_access(builder, copy->accesses->pdata[0], temporary);
  g_ptr_array_add(staying, copy->accesses->pdata[1]);
  guint position;
  g_ptr_array_find(builder->scop->statements, use->statement, &position);
  g_ptr_array_insert(builder->scop->statements, (int)position + 1, copy);
}

static GPtrArray *find_uses(Builder *builder, const Array *array) {
  GPtrArray *uses = arena_list(builder->arena);
  for_each (Access, access, array->accesses) {
    if (access->statement && !access->index)
      return NULL;
    if (!access->statement || use_of(uses, access->statement))
      continue;
    Use *use = arena_make(builder->arena, Use);
    *use = (Use){
        .statement = access->statement, .web = use, .private_depth = access->statement->depth};
    g_ptr_array_add(uses, use);
  }
  return uses;
}

static bool is_scratch(Builder *builder, const Array *array, const GPtrArray *uses) {
  if (!array->is_written || !array->dimensions->len || is_live_after(builder, array))
    return false;
  find_webs(builder, array, uses);
  for_each (Use, use, uses)
    if (web_of(use)->reads_old_value)
      return false;
  return true;
}

typedef struct {
  Array *array;
  GPtrArray *uses;
  int limit; /* on its private depth */
} Candidate;

static Candidate *candidate_of(Builder *builder, Array *array) {
  const Type *type = array->shape->type;
  int declared = declared_depth(builder, array);
  bool may_move = !array->is_addressed && type->kind <= TYPE_POINTER && type->spelling &&
                  place_row_step(array->shape) < 0;
  GPtrArray *uses = may_move ? find_uses(builder, array) : NULL;
  if (!uses && declared >= 0)
    note_named(builder, array->shape->root);
  int limit = !uses || !uses->len      ? 0
              : array->dimensions->len ? reuse_depth(array, uses)
                                       : MAX_DEPTH;
  if (uses && declared < 0 && !limit)
    array->is_scratch = is_scratch(builder, array, uses);
  if (!uses || (declared < 0 && (!limit || !array->is_written)))
    return NULL;
  find_webs(builder, array, uses);
  Candidate *candidate = arena_make(builder->arena, Candidate);
  *candidate = (Candidate){array, uses, limit};
  return candidate;
}

/* The loops over time: each iteration starts from a whole array that the last one left. */
static void find_time_loops(const Candidate *candidate, GHashTable *loops) {
  for_each (Access, access, candidate->array->accesses) {
    Use *use = use_of(candidate->uses, access->statement), *web = use ? web_of(use) : NULL;
    if (web && candidate->array->dimensions->len && !access->update &&
        web->private_depth < MIN(candidate->limit, use->statement->depth))
      g_hash_table_add(loops, (void *)use->statement->loops[web->private_depth]);
  }
}

/* A copy of a whole array for each time step would free no loop. */
static bool is_worthless(const Array *array, const Use *web, int depth, GHashTable *time_loops) {
  return array->dimensions->len &&
         (!web->is_read || (web->private_depth <= depth &&
                            g_hash_table_contains(time_loops, web->statement->loops[depth - 1])));
}

static void privatize(Builder *builder, const Candidate *candidate, GHashTable *time_loops) {
  Array *array = candidate->array;
  int declared = declared_depth(builder, array);
  GPtrArray *staying = arena_list(builder->arena);
  for_each (Access, access, array->accesses) {
    Use *use = use_of(candidate->uses, access->statement), *web = use ? web_of(use) : NULL;
    int depth = web ? MAX(declared, MIN(candidate->limit, web->private_depth)) : 0;
    if (!web || (declared < 0 &&
                 (!depth || web->reads_old_value || is_worthless(array, web, depth, time_loops)))) {
      g_ptr_array_add(staying, access);
      continue;
    }
    if (!web->temporary)
      web->temporary = temporary_new(builder, array, depth);
    if (access->is_write && use->last_writes)
      add_copy_back(builder, access, use, web->temporary, staying);
    move_access(builder, access, web->temporary);
  }
  array->accesses = staying;
}

void find_temporaries(Builder *builder) {
  Scop *scop = builder->scop;
  for_each (Statement, statement, scop->statements)
    find_named(builder, statement, statement->node);
  GPtrArray *candidates = arena_list(builder->arena);
  GHashTable *time_loops = arena_table(builder->arena);
  for_each (Array, array, scop->arrays) {
    Candidate *candidate = is_obstructed(builder) ? NULL : candidate_of(builder, array);
    if (candidate) {
      find_time_loops(candidate, time_loops);
      g_ptr_array_add(candidates, candidate);
    }
  }
  for_each (Candidate, candidate, candidates)
    if (!is_obstructed(builder))
      privatize(builder, candidate, time_loops);
  for_each (Statement, statement, scop->statements)
    statement->index = (int)statement_index;
}
