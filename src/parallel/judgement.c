/* A plan that speculates is only a guess, so a loop is called parallel only where its subscripts
   bear that out. */
#include "parallel/judgement.h"

#include "frontend/counting.h"
#include "model/wording.h"

enum { MOST_NAMED = 4 };

static GPtrArray *add_locals(const Sharing *sharing, Use use, GPtrArray *names) {
  for_each (Local, local, sharing->body->locals)
    if (role_of(sharing, local)->use == use && local_has_first_value(local) && local->is_exposed)
      add_distinct(names, local->variable.name);
  return names;
}

static GPtrArray *add_objects(const Sharing *sharing, Treatment treatment, GPtrArray *names) {
  for_each (Group, group, sharing->groups)
    if (group->treatment == treatment)
      add_distinct(names, group->object->label);
  return names;
}

static GPtrArray *add_ordered(const Sharing *sharing, GPtrArray *names) {
  return add_objects(sharing, TREAT_ORDERED, add_locals(sharing, USE_TAIL, names));
}

static const char *some_names(Arena *arena, GPtrArray *names) {
  guint left_out = names->len > MOST_NAMED ? names->len - MOST_NAMED : 0;
  g_ptr_array_set_size(names, (int)(names->len - left_out));
  const char *text = names_text(arena, names);
  return left_out ? arena_printf(arena, "%s, and %u more", text, left_out) : text;
}

/* "the updates of `a` and `b`" */
static const char *ordered_text(const Sharing *sharing) {
  GPtrArray *names =
      add_ordered(sharing, add_locals(sharing, USE_HEAD, arena_list(sharing->arena)));
  return names->len
             ? arena_printf(sharing->arena, "the updates of %s", some_names(sharing->arena, names))
             : "the calls that print";
}

void sharing_obstruct_by_order(const Sharing *sharing, const Node *at) {
  body_obstruct(sharing->body, at, "its work depends on %s, which keep their order",
                ordered_text(sharing));
}

const char *sharing_hindrance(const Sharing *sharing) {
  const Body *body = sharing->body;
  if (body->obstacle)
    return obstacle_text(sharing->arena, body->source, body->origin, body->obstacle_at,
                         body->obstacle);
  if (!sharing_may_be_large(sharing))
    return body->origin->usual_trips == 1 ? "it had one iteration in the profile"
                                          : "it is too small to gain";
  if (sharing->gains_alone || sharing_pays(sharing))
    return NULL;
  if (sharing->has_head || sharing->events->len)
    return arena_printf(
        sharing->arena,
        "threads would not pay, as it does little besides %s, which keep their order",
        ordered_text(sharing));
  return sharing->mode == MODE_SPECULATIVE
             ? "threads would not pay, as it does little besides accesses that would need checks"
             : "its iterations are too cheap to pay for threads";
}

static bool is_ordered(const Sharing *sharing, const Local *local) {
  return local && local->is_exposed && local_has_first_value(local) &&
         role_of(sharing, local)->use == USE_TAIL;
}

/* Whether it leaves alone all that is ordered, or only adds to one such total. */
static bool at_most_adds(const Sharing *sharing, const Stmt *stmt) {
  const Local *total = is_ordered(sharing, stmt_defined(stmt)) ? stmt_defined(stmt) : NULL;
  int reads = 0, writes = total != NULL;
  for_each (Touch, touch, placement_of(sharing, stmt)->touches)
    if (touch->group->treatment == TREAT_ORDERED)
      ++*(touch->footprint->reference.is_write ? &writes : &reads);
  for_each (Local, local, sharing->body->locals)
    reads += is_ordered(sharing, local) && stmt_reads(stmt, local);
  if (reads != 1 || writes != 1 || stmt->kind != STMT_ASSIGN)
    return !reads && !writes;
  const Node *sum = node_without_casts(stmt->value);
  if (sum->kind != NODE_BINARY || (sum->op != OP_ADD && sum->op != OP_SUBTRACT))
    return false;
  bool is_first = node_equal(node_without_casts(sum->children[0]), stmt->target);
  return (is_first ||
          (sum->op == OP_ADD && node_equal(node_without_casts(sum->children[1]), stmt->target))) &&
         !(total && node_has_local(sum->children[is_first], total));
}

/* A branch that ends the whole program does not count against the loop. */
static bool keeps_order(const Sharing *sharing, const Stmt *stmt) {
  return stmt->kind == STMT_OUTPUT || !at_most_adds(sharing, stmt) ||
         (stmt->kind == STMT_BAIL &&
          (stmt->resumes || node_find(stmt->origin, node_is_exit, NULL)));
}

static bool is_borne_out(Sharing *sharing, const Touch *touch) {
  const Group *group = touch->group;
  if (group->is_proved || !touch->footprint->reference.is_write)
    return true;
  for_each (Touch, other, sharing->touches)
    if (group->treatment == TREAT_OWNED && other->group->object == group->object &&
        touches_may_meet(sharing, touch, other) &&
        !sample_is_row(sharing, touch->footprint, other->footprint) &&
        sample_may_meet(sharing, touch->footprint, other->footprint, true))
      return false;
  return group->treatment != TREAT_SCRATCH;
}

/* Whether the iterations share nothing but totals. */
static bool is_free(Sharing *sharing) {
  for_each (Stmt, stmt, sharing->body->statements)
    if (keeps_order(sharing, stmt))
      return false;
  for_each (Local, local, sharing->body->locals)
    if (role_of(sharing, local)->use == USE_COUNTER && local->home)
      return false;
  for_each (Touch, touch, sharing->touches)
    if (!is_borne_out(sharing, touch))
      return false;
  return !sharing->has_head;
}

/* Whether the model has shown two iterations to meet in an array that the samples took to be
   divided among them. */
static bool is_disproved(const Sharing *sharing, const Verdict *verdict) {
  for_each (Carried, carried, verdict->carried) {
    if (verdict->kind != LOOP_SEQUENTIAL || carried->depends_on_data || carried->is_reduction)
      continue;
    for_each (Group, group, sharing->groups)
      if (group->treatment == TREAT_OWNED && g_str_equal(group->object->label, carried->array))
        return true;
  }
  return false;
}

static void restate(Verdict *verdict, LoopKind kind, const char *reason) {
  Counting head;
  if (loop_counting(verdict->loop, &head))
    verdict->iterator = head.counter->name;
  verdict->kind = kind;
  verdict->reason = reason;
  verdict->obstacle = NULL;
  g_ptr_array_set_size(verdict->carried, 0);
  g_ptr_array_set_size(verdict->assumptions, 0);
  g_ptr_array_set_size(verdict->advice, 0);
}

/* NULL if the iterations have nothing in common. */
static const char *totals_text(const Sharing *sharing, Arena *arena) {
  GPtrArray *sums = add_ordered(sharing, arena_list(arena));
  GPtrArray *extremes = add_locals(sharing, USE_EXTREME, arena_list(arena));
  add_objects(sharing, TREAT_BINS, add_locals(sharing, USE_SUM, sums));
  if (!sums->len && !extremes->len)
    return NULL;
  return arena_printf(
      arena, "the iterations share nothing but %s%s%s%s%s", sums->len ? "totals in " : "",
      some_names(arena, sums), sums->len && extremes->len ? ", and " : "",
      extremes->len ? "the least or greatest so far in " : "", some_names(arena, extremes));
}

static void restate_as_free(const Sharing *sharing, Verdict *verdict) {
  Arena *arena = verdict->arena;
  const char *totals = totals_text(sharing, arena);
  if (totals && verdict->kind == LOOP_REDUCTION)
    return;
  const GPtrArray *scratch = add_objects(sharing, TREAT_SCRATCH, arena_list(arena));
  for_each (const char, name, scratch)
    add_distinct(verdict->privates, arena_printf(arena, "%s", name));
  restate(verdict, totals ? LOOP_REDUCTION : LOOP_PARALLEL,
          totals ? totals : independence_text(arena, verdict->privates));
  if (sharing->pairs->len)
    add_distinct(verdict->assumptions,
                 sharing->mode == MODE_SPECULATIVE
                     ? "its arrays and their rows do not overlap, which is checked as it runs"
                     : "its arrays and their rows do not overlap");
}

void sharing_judge(Sharing *sharing, Verdict *verdict) {
  Arena *arena = verdict->arena;
  if (sharing->body->obstacle)
    return;
  if (is_free(sharing) && !is_disproved(sharing, verdict))
    restate_as_free(sharing, verdict);
  else if (sharing->has_head && verdict->kind == LOOP_UNKNOWN)
    restate(verdict, LOOP_SEQUENTIAL,
            arena_printf(arena, "each iteration hands %s on to the next",
                         some_names(arena, add_locals(sharing, USE_HEAD, arena_list(arena)))));
}
