/* The recursion: distribute as far as the dependences allow, fuse again where that brings reuse and
   costs nothing, and enter each cluster's loops. */
#include "tactics/scheduler.h"

enum { MAX_FUSED_PARTS = 12 };

typedef struct {
  const Group *group;
  const Choice *choice; /* NULL until it is needed */
} Cluster;

static const Choice *choice_of(Scheduler *scheduler, Cluster *cluster) {
  if (!cluster->choice)
    cluster->choice = choose_loops(scheduler, cluster->group);
  return cluster->choice;
}

static bool has_core(const Group *group) {
  for_each (Part, part, group->parts)
    if (part->is_core)
      return true;
  return false;
}

static int free_count(const Group *group) {
  return part_free_count(part_at(group, group_lead(group)));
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
  return free_count(group) && !has_core(group) && !has_contraction(scheduler, group) &&
         !split_at_pivot(scheduler, group);
}

static isl_aff *first_axis(const Choice *choice, guint part) {
  const struct Level *level = choice->levels;
  return (level->confined ? level->confined : level->values)[part];
}

/* Whether the cluster, as part of the fused one, still gets the loop that it wanted. */
static bool is_content(Scheduler *scheduler, Cluster *cluster, Cluster *fused) {
  const Choice *alone = choice_of(scheduler, cluster), *together = choice_of(scheduler, fused);
  guint lead = group_lead(cluster->group), position;
  g_ptr_array_find(fused->group->parts, part_at(cluster->group, lead), &position);
  if (!alone->count || !together->count || together->levels->loop.is_wavefront)
    return false;
  const PlanLoop *wanted = &alone->levels->loop, *given = &together->levels->loop;
  g_autoptr(isl_aff) difference = isl_aff_sub(isl_aff_copy(first_axis(alone, lead)),
                                              isl_aff_copy(first_axis(together, position)));
  if (!proven(isl_aff_is_cst(difference)))
    return false;
  if (free_count(cluster->group) < free_count(fused->group))
    return wanted->is_threaded <= given->is_threaded;
  return alone->count == together->count && wanted->is_threaded == given->is_threaded &&
         wanted->is_vector == given->is_vector && !wanted->tile == !given->tile &&
         wanted->jam == given->jam;
}

/* Reuse counts for one, and a cluster that loses its loop for its execution cost. */
static bool is_worth_fusing(Scheduler *scheduler, Cluster *a, Cluster *b, Cluster *fused) {
  const Plan *plan = scheduler->plan;
  int gain = share_array(a->group, b->group) + fusion_score(plan, a->group->parts, b->group->parts);
  if (gain <= 0 || !may_fuse(scheduler, a->group) || !may_fuse(scheduler, b->group))
    return false;
  for (Cluster **side = (Cluster *[]){a, b, NULL}; *side && gain > 0; side++)
    if (!is_content(scheduler, *side, fused))
      gain -= heaviest_weight(plan, WEIGHT_EXECUTION, (*side)->group->parts);
  return gain > 0 && choice_of(scheduler, fused)->count;
}

static Cluster cluster_of(Scheduler *scheduler, const Group *group, const int *component, int first,
                          int last) {
  g_autofree bool *is_member = g_new(bool, group->parts->len);
  for (guint i = 0; i < group->parts->len; i++)
    is_member[i] = component[i] >= first && component[i] <= last;
  return (Cluster){group_subset(scheduler, group, is_member), NULL};
}

static bool append_instances(Scheduler *scheduler, const Group *group) {
  g_autofree int *order = g_new(int, group->parts->len);
  if (group_components(group, false, order) != (int)group->parts->len)
    return false;
  for (int next = 0; next < (int)group->parts->len; next++)
    for_each (Part, part, group->parts)
      if (order[part_index] == next)
        g_ptr_array_add(scheduler->plan->pieces, plan_piece_new(scheduler->plan, &part->piece));
  return true;
}

static bool schedule_cluster(Scheduler *scheduler, Cluster *cluster) {
  const Group *group = cluster->group;
  if (!free_count(group))
    return append_instances(scheduler, group);
  if (has_core(group))
    return schedule_kernel(scheduler, group);
  if (schedule_blocked(scheduler, group))
    return true;
  const Group *split = split_at_pivot(scheduler, group);
  g_autofree int *component = split ? g_new(int, split->parts->len) : NULL;
  if (split && group_components(split, true, component) > 1 && schedule_group(scheduler, split))
    return true;
  const Choice *choice = choice_of(scheduler, cluster);
  return choice->count &&
         part_at(group, 0)->piece.depth + choice->count + MAX_DEPTH <= MAX_LEVELS &&
         schedule_group(scheduler, group_enter(scheduler, group, choice));
}

bool schedule_group(Scheduler *scheduler, const Group *group) {
  g_autofree int *component = g_new(int, group->parts->len);
  int count = group_components(group, true, component);
  guint done = scheduler->plan->pieces->len;
  Cluster cluster = cluster_of(scheduler, group, component, 0, 0);
  for (int first = 0, next = 1; first < count; next++) {
    Cluster following = cluster_of(scheduler, group, component, next, next);
    Cluster fused = cluster_of(scheduler, group, component, first, next);
    if (next < count && scheduler->tactics.enabled & TACTIC_FUSE &&
        fused.group->parts->len <= MAX_FUSED_PARTS &&
        is_worth_fusing(scheduler, &cluster, &following, &fused)) {
      cluster = fused;
      continue;
    }
    if (budget_spent(scheduler->scop->ctx) || !schedule_cluster(scheduler, &cluster)) {
      g_ptr_array_set_size(scheduler->plan->pieces, (int)done);
      return false;
    }
    cluster = following;
    first = next;
  }
  return true;
}
