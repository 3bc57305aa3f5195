/* Draws a group apart as far as the dependences allow, then puts together again what shares data,
   provided that each side still gets the loop that it would choose alone. */
#include "tactics/scheduler.h"

enum { MAX_FUSED_PARTS = 12, MAX_KEPT_PARTS = 40, LARGEST_OFFSET = 16 };

typedef struct {
  Scheduler *scheduler;
  const Group *group;
  int *component;
  GPtrArray *alone; /* Cluster, for each component */
} Fusion;

Choice *cluster_choice(Scheduler *scheduler, Cluster *cluster) {
  if (!cluster->choice)
    cluster->choice = choose_loops(scheduler, cluster->group);
  return cluster->choice;
}

static Cluster *cluster_of(const Fusion *fusion, int first, int last) {
  const Group *group = fusion->group;
  g_autofree bool *is_member = g_new(bool, group->parts->len);
  for (guint i = 0; i < group->parts->len; i++)
    is_member[i] = fusion->component[i] >= first && fusion->component[i] <= last;
  Cluster *cluster = arena_make(fusion->scheduler->arena, Cluster);
  cluster->group = group_subset(fusion->scheduler, group, is_member);
  return cluster;
}

static const Part *lead_of(const Cluster *cluster) {
  return part_at(cluster->group, group_lead(cluster->group));
}

static bool share_array(const Group *a, const Group *b) {
  g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
  for_each (Part, part, a->parts)
    for_each (Access, access, part->piece.statement->accesses)
      if (!part_fixes_cell(part, access))
        g_hash_table_add(arrays, access->array);
  for_each (Part, part, b->parts)
    for_each (Access, access, part->piece.statement->accesses)
      if (g_hash_table_contains(arrays, access->array))
        return true;
  return false;
}

static bool may_fuse(Scheduler *scheduler, const Group *group) {
  return !group_has_core(group) && !has_matmul(scheduler, group) &&
         !split_at_pivot(scheduler, group);
}

/* The function of the member's lead that the cluster's first loop runs over, or cuts up. */
static isl_aff *first_value(const Cluster *cluster, const Cluster *member) {
  const struct Level *level = cluster->choice->levels;
  guint position;
  g_ptr_array_find(cluster->group->parts, lead_of(member), &position);
  return (level->confined ? level->confined : level->values)[position];
}

static bool keeps_axis(Scheduler *scheduler, Cluster *member, Cluster *fused) {
  const Choice *alone = cluster_choice(scheduler, member);
  const Choice *together = cluster_choice(scheduler, fused);
  if (!alone->count || !together->count || together->levels->loop.is_wavefront)
    return false;
  g_autoptr(isl_aff) difference = isl_aff_sub(isl_aff_copy(first_value(member, member)),
                                              isl_aff_copy(first_value(fused, member)));
  return proven(isl_aff_is_cst(difference)) &&
         alone->levels->loop.is_threaded <= together->levels->loop.is_threaded;
}

static bool is_content(Scheduler *scheduler, Cluster *member, Cluster *fused) {
  if (!keeps_axis(scheduler, member, fused))
    return false;
  const PlanLoop *wanted = &member->choice->levels->loop, *given = &fused->choice->levels->loop;
  return group_free_count(member->group) < group_free_count(fused->group) ||
         (member->choice->count == fused->choice->count && wanted->is_vector == given->is_vector &&
          !wanted->tile == !given->tile && wanted->jam == given->jam);
}

/* Innermost loops must be reached together, or the fused one would need several versions. */
static bool are_reached_alike(const Part *a, const Part *b, bool is_innermost) {
  g_autoptr(isl_set) first = piece_points(&a->piece), second = piece_points(&b->piece);
  first = isl_set_intersect_params(first, isl_set_params(isl_set_copy(second)));
  second = isl_set_intersect_params(second, isl_set_params(isl_set_copy(first)));
  if (isl_set_is_disjoint(first, second) != isl_bool_false)
    return false;
  if (is_innermost)
    return proven(isl_set_is_equal(first, second));
  g_autoptr(isl_basic_set) ours = isl_set_affine_hull(isl_set_copy(first));
  g_autoptr(isl_basic_set) theirs = isl_set_affine_hull(isl_set_copy(second));
  return isl_basic_set_n_constraint(ours) == isl_basic_set_n_constraint(theirs);
}

static isl_pw_aff *start_of(const Scheduler *scheduler, const Cluster *member,
                            const Cluster *fused) {
  g_autoptr(isl_set) values =
      isl_set_apply(isl_set_copy(lead_of(member)->piece.statement->domain),
                    isl_map_from_aff(isl_aff_copy(first_value(fused, member))));
  values = isl_set_intersect_params(values, isl_set_copy(scheduler->scop->context));
  return isl_set_dim_min(g_steal_pointer(&values), 0);
}

/* A fused loop would otherwise run through values that neither side has. */
static bool run_alongside(const Scheduler *scheduler, const Cluster *a, const Cluster *b,
                          const Cluster *fused) {
  g_autoptr(isl_pw_aff) offset =
      isl_pw_aff_sub(start_of(scheduler, a, fused), start_of(scheduler, b, fused));
  long least, greatest;
  return value_to_long(isl_pw_aff_min_val(isl_pw_aff_copy(offset)), &least) &&
         value_to_long(isl_pw_aff_max_val(isl_pw_aff_copy(offset)), &greatest) &&
         MAX(-least, greatest) <= LARGEST_OFFSET &&
         are_reached_alike(lead_of(a), lead_of(b), group_free_count(fused->group) == 1);
}

static const Loop *outermost_free_loop(const Part *part) {
  const Statement *statement = part->piece.statement;
  for (int d = 0; d < statement->depth; d++)
    if (part_is_free(part, d))
      return statement->loops[d];
  return NULL;
}

static bool is_within(const Cluster *cluster, const Loop *loop) {
  for_each (Part, part, cluster->group->parts)
    if (outermost_free_loop(part) != loop)
      return false;
  return true;
}

/* The body of a parallel outer loop stays together, as its statements tend to share rows. If any of
   them wants that loop in strips, all get it so. */
static Cluster *keep_loop_body(const Fusion *fusion, int first, int *last) {
  Scheduler *scheduler = fusion->scheduler;
  Cluster **alone = (Cluster **)fusion->alone->pdata;
  const Loop *loop = outermost_free_loop(lead_of(alone[first]));
  int end = first, strip = 0;
  while (loop && end < (int)fusion->alone->len && is_within(alone[end], loop) &&
         may_fuse(scheduler, alone[end]->group))
    end++;
  Cluster *body = end - first > 1 ? cluster_of(fusion, first, end - 1) : NULL;
  if (!body || body->group->parts->len > MAX_KEPT_PARTS || group_free_count(body->group) < 2 ||
      fusion_score(scheduler->plan, body->group->parts, body->group->parts) < 0)
    return NULL;
  Choice *choice = cluster_choice(scheduler, body);
  struct Level level = choice->levels[0];
  if (choice->count != 1 || !level.axis->is_parallel || level.axis->origin != loop)
    return NULL;
  bool has_yielded = false;
  for (int i = first; i < end; i++) {
    if (group_free_count(alone[i]->group) < 2 || lead_of(alone[i])->piece.statement->is_copy_back)
      continue;
    bool keeps = keeps_axis(scheduler, alone[i], body);
    /* Were one cut by rows and another by columns, their data would cross between the cores. */
    if ((!keeps && !(level.loop.tile && level.loop.is_threaded)) || alone[i]->choice->count != 1)
      return NULL;
    strip = MAX(strip, keeps ? alone[i]->choice->levels->loop.tile : 0);
    has_yielded |= !keeps;
  }
  if (has_yielded && !strip)
    return NULL;
  if (strip && !level.loop.tile) {
    choice->count = 0;
    choose_tiles(scheduler, body->group, choice, level.axis, strip)->is_threaded =
        level.loop.is_threaded;
  }
  *last = end - 1;
  return body;
}

/* Reuse counts for one, and a cluster that loses its loop for its execution cost. */
static Cluster *fuse(const Fusion *fusion, Cluster *before, int first, Cluster *next, int last) {
  Scheduler *scheduler = fusion->scheduler;
  const Group *a = before->group, *b = next->group;
  int gain = share_array(a, b) + fusion_score(scheduler->plan, a->parts, b->parts);
  if (gain <= 0 || a->parts->len + b->parts->len > MAX_FUSED_PARTS || !group_free_count(a) ||
      !group_free_count(b) || !may_fuse(scheduler, a) || !may_fuse(scheduler, b))
    return NULL;
  Cluster *fused = cluster_of(fusion, first, last);
  for (Cluster **side = (Cluster *[]){before, next, NULL}; *side && gain > 0; side++)
    if (!is_content(scheduler, *side, fused))
      gain -= heaviest_weight(scheduler->plan, WEIGHT_EXECUTION, (*side)->group->parts);
  return gain > 0 && fused->choice->count && run_alongside(scheduler, before, next, fused) ? fused
                                                                                           : NULL;
}

GPtrArray *clusters_of(Scheduler *scheduler, const Group *group) {
  g_autofree int *component = g_new(int, group->parts->len);
  Fusion fusion = {scheduler, group, component, arena_list(scheduler->arena)};
  int count = group_components(group, true, component);
  for (int i = 0; i < count; i++)
    g_ptr_array_add(fusion.alone, cluster_of(&fusion, i, i));
  if (!(scheduler->tactics.enabled & TACTIC_FUSE))
    return fusion.alone;
  GPtrArray *clusters = arena_list(scheduler->arena);
  for (int first = 0, start = 0; start < count;) {
    int last = start;
    Cluster *next = keep_loop_body(&fusion, start, &last);
    next = next ? next : fusion.alone->pdata[start];
    Cluster *fused =
        start ? fuse(&fusion, clusters->pdata[clusters->len - 1], first, next, last) : NULL;
    if (fused)
      clusters->pdata[clusters->len - 1] = fused;
    else
      g_ptr_array_add(clusters, next);
    first = fused ? first : start;
    start = last + 1;
  }
  return clusters;
}
