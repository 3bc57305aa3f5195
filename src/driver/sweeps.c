/* Chooses the sweeps that get an inspector. */
#include "driver/sweeps.h"

Sweeps sweeps_new(Arena *arena, const Source *source, Steering *steering, Sharer *sharer) {
  return (Sweeps){arena, source, steering, sharer, arena_table(arena), arena_list(arena)};
}

static bool is_in_shared_loop(const Sweeps *sweeps, const Node *node) {
  for (; node; node = node->parent)
    if (node->kind == NODE_LOOP && sharer_gains(sweeps->sharer, node, true, SHARE_ANY))
      return true;
  return false;
}

/* Unasked, it takes only what nothing else could thread, and only if the levels are reused. */
static int stake_for(const Sweeps *sweeps, const Inspection *inspection) {
  int stake = steering_stake(sweeps->steering, inspection);
  bool suits =
      !inspection->refusal && inspection->is_recurrence && inspection->scope != inspection->loop;
  return !stake && suits && steering_leaves_free(sweeps->steering, inspection->scope) &&
                 !is_in_shared_loop(sweeps, inspection->loop)
             ? STAKE_BY_DEFAULT
             : stake;
}

static void choose_in(Sweeps *sweeps, const Node *node, NodeTest *is_open, const void *data) {
  if (!node || !node_is_statement(node) || !is_open(node, data))
    return;
  const Inspection *inspection = inspection_new(sweeps->arena, sweeps->source, node, sweeps->names);
  int stake = inspection ? stake_for(sweeps, inspection) : 0;
  if (stake) {
    ChosenSweep *sweep = arena_make(sweeps->arena, ChosenSweep);
    *sweep = (ChosenSweep){inspection, stake};
    g_ptr_array_add(sweeps->chosen, sweep);
  }
  for (int i = 0; (!stake || inspection->refusal) && i < node->child_count; i++)
    choose_in(sweeps, node->children[i], is_open, data);
}

void sweeps_choose(Sweeps *sweeps, const Function *function, NodeTest *is_open, const void *data) {
  g_ptr_array_set_size(sweeps->chosen, 0);
  choose_in(sweeps, function->body, is_open, data);
}

const ChosenSweep *sweeps_find(const Sweeps *sweeps, const Node *loop) {
  for_each (ChosenSweep, sweep, sweeps->chosen)
    if (sweep->inspection->loop == loop)
      return sweep;
  return NULL;
}

bool sweeps_reach_into(const Sweeps *sweeps, const Node *statement) {
  for_each (ChosenSweep, sweep, sweeps->chosen) {
    if (node_is_within(sweep->inspection->loop, statement))
      return true;
    for_each (Node, call, sweep->inspection->overwrites)
      if (node_is_within(call, statement))
        return true;
  }
  return false;
}

char *sweep_outcome(const Source *source, const Inspection *inspection) {
  return inspection->scope == inspection->loop
             ? g_strdup("levels found at run time, on each execution")
             : g_strdup_printf("levels found at run time, and reused across the loop on line %u",
                               source_locate(source, inspection->scope).line);
}
