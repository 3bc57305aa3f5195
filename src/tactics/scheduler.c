/* The recursion: split a group into clusters, and enter each cluster's loops. */
#include "tactics/scheduler.h"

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

/* A running maximum or count beside a sweep need not keep its tiles in order. */
static bool schedule_wavefront(Scheduler *scheduler, const Group *group) {
  const Group *freed = group_without_updates(scheduler, group, true);
  if (group->is_threaded || freed->edges->len == group->edges->len)
    return false;
  const Choice *choice = choose_loops(scheduler, freed);
  if (!choice->count || !choice->levels->loop.is_wavefront ||
      !schedule_group(scheduler, group_enter(scheduler, group, choice)))
    return false;
  scheduler->plan->reorders_updates = true;
  return true;
}

static bool schedule_phases(Scheduler *scheduler, const Group *group) {
  const Group *split = split_into_phases(scheduler, group);
  const Choice *choice = split ? choose_loops(scheduler, split) : NULL;
  return choice && choice->count && choice->levels->loop.is_wavefront &&
         schedule_group(scheduler, group_enter(scheduler, split, choice));
}

static bool schedule_cluster(Scheduler *scheduler, Cluster *cluster) {
  const Group *group = cluster->group;
  if (!group_free_count(group))
    return append_instances(scheduler, group);
  if (group_has_core(group))
    return schedule_kernel(scheduler, group);
  if (schedule_blocked(scheduler, group))
    return true;
  const Group *split = split_at_pivot(scheduler, group);
  g_autofree int *component = split ? g_new(int, split->parts->len) : NULL;
  if (split && group_components(split, true, component) > 1 && schedule_group(scheduler, split))
    return true;
  const Choice *choice = cluster_choice(scheduler, cluster);
  if (choice->count && !choice->levels->loop.is_threaded &&
      (schedule_wavefront(scheduler, group) || schedule_phases(scheduler, group)))
    return true;
  return choice->count &&
         part_at(group, 0)->piece.depth + choice->count + MAX_DEPTH <= MAX_LEVELS &&
         schedule_group(scheduler, group_enter(scheduler, group, choice));
}

bool schedule_group(Scheduler *scheduler, const Group *group) {
  guint done = scheduler->plan->pieces->len;
  GPtrArray *clusters = clusters_of(scheduler, group);
  for_each (Cluster, cluster, clusters)
    if (budget_spent(scheduler->scop->ctx) || !schedule_cluster(scheduler, cluster)) {
      g_ptr_array_set_size(scheduler->plan->pieces, (int)done);
      return false;
    }
  return true;
}
