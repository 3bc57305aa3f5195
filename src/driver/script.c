/* Gives each region its steps, and records what is done. */
#include "driver/script.h"
#include "codegen/region.h"
#include "driver/script_orders.h"
#include "tactics/named.h"

struct Steering {
  Arena *arena;
  const Source *source;
  const OptimizeOptions *options;
  TacticCall call;
  GPtrArray *orders;
  GPtrArray *inspections; /* the orders that are for no region */
  GString *script, *listing;
  char *steps;       /* of the last scripted region */
  const Order *last; /* the last step that named a line in it, or NULL */
  GError *error;
};

static unsigned line_at(const Steering *steering, guint offset) {
  return source_position(steering->source, offset).line;
}

static void list_plan(Steering *steering, const Plan *plan, const char *title, char *taken) {
  Position start = source_position(steering->source, plan->scop->first->start);
  g_autofree char *listing = taken;
  g_string_append_printf(steering->listing, "%s%s:%u:%u: %s\n%s",
                         steering->listing->len ? "\n" : "", steering->source->path, start.line,
                         start.column, title, listing);
}

static void observe(const char *tactic, const Plan *plan, void *observer) {
  Steering *steering = observer;
  if (g_strcmp0(tactic, steering->options->dump_after) == 0)
    list_plan(steering, plan, arena_printf(steering->arena, "after %s", tactic),
              plan_listing(plan));
}

static bool check_dump(const Steering *steering, GError **error) {
  const char *wanted = steering->options->dump_after;
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  bool is_automatic = !steering->options->scripts;
  for_each (Order, order, steering->orders) {
    const NamedTactic *tactic = tactic_find(order->step->text);
    if (tactic)
      g_ptr_array_add(names, (char *)tactic->name);
    is_automatic |= tactic && g_str_equal(tactic->name, "auto");
  }
  for (const PipelineStage *stage = default_pipeline; is_automatic && stage->name; stage++)
    g_ptr_array_add(names, (char *)stage->name);
  for (const char *const *pass = loop_passes; *pass; pass++)
    g_ptr_array_add(names, (char *)*pass);
  if (!wanted || g_ptr_array_find_with_equal_func(names, wanted, g_str_equal, NULL))
    return true;
  g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
  return fail(error, ERROR_USAGE,
              "--dump-after: '%s' is not a tactic or pass of this run, which has %s", wanted, all);
}

GString *script_heading(bool reassociates) {
  GString *script = g_string_new(NULL);
  g_string_printf(script, "%s %d\n%s", SCRIPT_FORMAT, SCRIPT_VERSION,
                  reassociates ? "# Made with --reassociate, and may need it.\n" : "");
  return script;
}

Steering *steering_new(const Source *source, const OptimizeOptions *options, Tactics tactics,
                       GError **error) {
  Arena *arena = arena_new();
  g_autoptr(Steering) steering = arena_make(arena, Steering);
  *steering = (Steering){.arena = arena,
                         .source = source,
                         .options = options,
                         .call = {.defaults = tactics, .observe = observe, .observer = steering},
                         .orders = orders_read(arena, source, options, error),
                         .script = script_heading(options->reassociate),
                         .listing = g_string_new(NULL)};
  steering->inspections = arena_list(arena);
  for (guint i = steering->orders ? steering->orders->len : 0; i-- > 0;)
    if (((Order *)steering->orders->pdata[i])->kind == ORDER_INSPECT)
      g_ptr_array_insert(steering->inspections, 0, g_ptr_array_steal_index(steering->orders, i));
  return steering->orders && check_dump(steering, error) ? g_steal_pointer(&steering) : NULL;
}

void steering_free(Steering *steering) {
  g_string_free(steering->script, TRUE);
  g_string_free(steering->listing, TRUE);
  g_free(steering->steps);
  g_clear_error(&steering->error);
  arena_free(steering->arena);
}

const char *steering_script(const Steering *steering) { return steering->script->str; }
const char *steering_listing(const Steering *steering) { return steering->listing->str; }

static bool holds_line(const Steering *steering, const Node *first, const Node *last,
                       unsigned line) {
  return line >= line_at(steering, first->start) && line <= line_at(steering, last->end - 1);
}

/* Negative, zero or positive as the node's start, or its end, lies before, at or after `place`. */
static int compare_place(const Steering *steering, guint offset, Position place) {
  Position here = source_position(steering->source, offset);
  return here.line != place.line ? (int)here.line - (int)place.line
         : place.column          ? (int)here.column - (int)place.column
                                 : 0;
}

/* Where regions share a line, a `region` with a column tells them apart. */
static bool is_for(const Steering *steering, const Order *order, const Node *first,
                   const Node *last) {
  if (!order->lines->len || order->is_taken ||
      (steering->source->is_preprocessed && /* a header's lines are not the script's */
       !g_str_equal(source_locate(steering->source, first).path, steering->source->path)))
    return false;
  unsigned line = g_array_index(order->lines, unsigned, 0);
  if (order->scope.line == line && order->scope.column)
    return compare_place(steering, first->start, order->scope) <= 0 &&
           compare_place(steering, last->end, order->scope) > 0;
  return holds_line(steering, first, last, line);
}

Course steering_course(const Steering *steering, const Node *first, const Node *last) {
  const OptimizeOptions *options = steering->options;
  if (steering->error || options->only_inspects)
    return COURSE_UNTOUCHED;
  for_each (Order, order, steering->orders)
    if (order->kind == ORDER_SHARE && is_for(steering, order, first, last))
      return first == last && node_repeats(first) &&
                     line_at(steering, first->start) == g_array_index(order->lines, unsigned, 0) &&
                     !(order->scope.line == line_at(steering, first->start) &&
                       compare_place(steering, first->start, order->scope))
                 ? COURSE_SHARED
                 : COURSE_SMALLER;
  bool is_named = false, is_tactical = false,
       is_automatic = !options->scripts || options->optimizes_rest;
  for_each (Order, order, steering->orders) {
    bool is_ours = is_for(steering, order, first, last);
    if (is_ours && order->kind == ORDER_REGION &&
        (compare_place(steering, first->start, order->ends[0]) ||
         compare_place(steering, last->start, order->ends[1])))
      return COURSE_SMALLER;
    is_named |= is_ours;
    if (!order->lines->len)
      *(g_str_equal(order->step->text, "auto") ? &is_automatic : &is_tactical) = true;
  }
  if (is_named)
    return COURSE_SCRIPTED;
  if (options->choices_for)
    return COURSE_UNTOUCHED;
  return is_tactical || options->only_lists ? COURSE_SCRIPTED
         : is_automatic                     ? COURSE_AUTOMATIC
                                            : COURSE_UNTOUCHED;
}

bool steering_joins(const Steering *steering, const Node *first, const Node *last) {
  for (int i = first->position; i < last->position; i++)
    if (steering_reaches_across(steering, first->parent->children[i]))
      return true;
  return false;
}

const Node *steering_cut(const Steering *steering, const Node *first, const Node *last,
                         const Node *usual) {
  Node **siblings = first->parent->children;
  for_each (Order, order, steering->orders)
    for (int i = first->position; order->kind == ORDER_REGION && i < last->position; i++)
      if (!compare_place(steering, siblings[i]->start, order->ends[1]) ||
          !compare_place(steering, siblings[i + 1]->start, order->ends[0]))
        return siblings[i];
  return usual;
}

bool steering_reaches_across(const Steering *steering, const Node *statement) {
  for_each (Order, order, steering->orders) {
    bool is_inside = false, is_before = false, is_after = false;
    for (guint i = 0; i < order->lines->len; i++) {
      unsigned line = g_array_index(order->lines, unsigned, i);
      if (holds_line(steering, statement, statement, line))
        is_inside = true;
      else if (holds_line(steering, statement->parent, statement->parent, line))
        *(line < line_at(steering, statement->start) ? &is_before : &is_after) = true;
    }
    if (is_inside + is_before + is_after > 1)
      return true;
  }
  return false;
}

bool steering_names_hidden_loop(const Steering *steering, const Scop *scop) {
  for_each (Order, order, steering->orders) {
    if (order->kind == ORDER_REGION || !is_for(steering, order, scop->first, scop->last) ||
        order->step->text[order->name_offset] != '@')
      continue;
    unsigned line = g_array_index(order->lines, unsigned, 0);
    bool is_hidden = false;
    for_each (Statement, statement, scop->statements)
      is_hidden |= source_has_loop_at(statement->node, steering->source, line);
    for_each (Loop, loop, scop->loops)
      is_hidden &= line_at(steering, loop->node->start) != line;
    if (is_hidden)
      return true;
  }
  return false;
}

/* A loop that the region lacks may well be in the file. */
static char *note_on_other_region(const Steering *steering, const Scop *scop, const char *label) {
  unsigned line = label[0] == '@' ? MIN(g_ascii_strtoull(label + 1, NULL, 10), G_MAXINT) : 0;
  if (!holds_line(steering, scop->first, scop->last, line))
    for_each (Function, function, steering->source->functions)
      if (source_has_loop_at(function->body, steering->source, line))
        return g_strdup_printf("note: the region is lines %u to %u; a declaration, a directive or "
                               "code that cannot be modelled parts it from line %u\n",
                               line_at(steering, scop->first->start),
                               line_at(steering, scop->last->end - 1), line);
  return g_strdup("");
}

static bool report(Steering *steering, const Order *order, const Plan *plan,
                   const Refusal *refusal) {
  const char *step = order->step->text;
  if (refusal->kind == REFUSAL_SYNTAX) {
    g_autofree char *note = note_on_other_region(steering, plan->scop, step + refusal->offset);
    return order_fail(order, refusal->offset, refusal->length, refusal->message, note,
                      &steering->error);
  }
  g_autofree char *notes = refusal_notes(plan, step, refusal);
  const char *message = arena_printf(
      steering->arena, "`%.*s` %s: %s", (int)strcspn(step, " \t{"), step,
      refusal->kind == REFUSAL_DEPENDENCE ? "is illegal" : "cannot be applied", refusal->message);
  return order_fail(order, 0, strlen(step), message, notes, &steering->error);
}

static bool list_choices(Steering *steering, const Order *order, const Plan *plan) {
  const char *label = order->step->text;
  g_autoptr(GPtrArray) labels = g_ptr_array_new(), legal = steps_legal(plan, label);
  for_each (char, step, legal)
    g_string_append_printf(steering->listing, "%s\n", step);
  plan_list_labels(plan, labels);
  return plan_find_loop(plan, label, NULL) ||
         order_fail(order, 0, strlen(label),
                    arena_printf(steering->arena, "this region has no such loop; did you mean %s?",
                                 label_nearest(label, labels)),
                    "", &steering->error);
}

static bool take(Steering *steering, const Order *order, Trail *trail) {
  g_auto(Refusal) refusal = {0};
  if (order->kind == ORDER_CHOICES)
    return list_choices(steering, order, trail->plan);
  return order->kind == ORDER_REGION ||
         trail_take(trail, order->step->text, steering->call, &refusal) ||
         report(steering, order, trail->plan, &refusal);
}

Plan *steering_plan(Steering *steering, const Scop *scop) {
  g_auto(Trail) trail = trail_start(plan_as_written(scop, steering->call.defaults.reassociates));
  steering->last = NULL;
  for_each (Order, order, steering->orders) {
    bool is_ours = is_for(steering, order, scop->first, scop->last);
    if (!scop->statements->len) {
      order->obstacle = is_ours ? "its loops have no statements" : order->obstacle;
      continue;
    }
    if ((is_ours || !order->lines->len) && !take(steering, order, &trail))
      return NULL;
    order->is_taken |= is_ours;
    steering->last = is_ours ? order : steering->last;
  }
  if (steering->options->only_lists && !steering->options->choices_for)
    list_plan(steering, trail.plan, "region", plan_listing(trail.plan));
  if (steering->options->only_lists || (!trail.steps->len && !steering->last))
    return NULL;
  g_free(steering->steps);
  steering->steps = g_strdup(trail.steps->str);
  return g_steal_pointer(&trail.plan);
}

/* The column is given only where the line alone would not tell. */
static void append_place(GString *script, const Source *source, const Node *node) {
  Position start = source_position(source, node->start);
  const char *text = source->text + node->start, *margin = text;
  while (margin > source->text && (margin[-1] == ' ' || margin[-1] == '\t'))
    margin--;
  bool is_first = margin == source->text || margin[-1] == '\n';
  g_string_append_printf(script, is_first ? " %u" : " %u:%u", start.line, start.column);
}

static void append_region(GString *script, const Source *source, const Node *first,
                          const Node *last, const char *description) {
  g_string_append(script, "\nregion");
  append_place(script, source, first);
  append_place(script, source, last);
  g_string_append_printf(script, "  # %s\n", description);
}

void script_append_region(GString *script, const Plan *plan, const char *steps) {
  g_autofree char *description = plan_description(plan);
  append_region(script, plan->scop->source, plan->scop->first, plan->scop->last, description);
  g_string_append(script, steps);
}

void steering_note_shared(Steering *steering, const Node *loop, const char *description) {
  for_each (Order, order, steering->orders) {
    bool is_named =
        order->kind == ORDER_SHARE
            ? g_array_index(order->lines, unsigned, 0) == line_at(steering, loop->start)
            : order->kind == ORDER_REGION && !compare_place(steering, loop->start, order->ends[0]);
    order->is_taken |= is_named && is_for(steering, order, loop, loop);
  }
  append_region(steering->script, steering->source, loop, loop, description);
  g_string_append_printf(steering->script, "share @%u\n", line_at(steering, loop->start));
}

void steering_note_generated(Steering *steering, const Plan *plan, Course course,
                             const char *failure) {
  const Order *last = steering->last;
  if (failure && course == COURSE_SCRIPTED && last)
    order_fail(last, 0, strlen(last->step->text),
               arena_printf(steering->arena, "the region cannot be rewritten: %s", failure), "",
               &steering->error);
  if (!failure && course == COURSE_SCRIPTED)
    script_append_region(steering->script, plan, steering->steps);
  const char *wanted = steering->options->dump_after;
  if (!failure && wanted && g_strv_contains(loop_passes, wanted))
    list_plan(steering, plan, arena_printf(steering->arena, "after %s", wanted),
              region_listing(plan, wanted));
  if (failure || course == COURSE_SCRIPTED)
    return;
  if (wanted) {
    g_auto(Trail) trail = trail_start(plan_as_written(plan->scop, plan->reassociates));
    trail_take(&trail, "auto", steering->call, NULL);
  }
  if (steering->options->records_script) {
    g_auto(Trail) trail = trail_start(plan_as_written(plan->scop, plan->reassociates));
    if (trail_reach(&trail, plan))
      script_append_region(steering->script, plan, trail.steps->str);
    else
      fail(&steering->error, ERROR_INPUT, "the region at line %u is too complex to write as steps",
           line_at(steering, plan->scop->first->start));
  }
}

void steering_note_unchanged(Steering *steering, Scop *taken) {
  if (steering->options->models && taken->statements->len)
    g_ptr_array_add(steering->options->models, taken);
  else
    scop_free(taken);
}

void steering_note_left(Steering *steering, const Node *first, const Node *last,
                        const char *reason) {
  for_each (Order, order, steering->orders)
    if (is_for(steering, order, first, last))
      order->obstacle = arena_printf(steering->arena, "%s", reason);
}

int steering_stake(Steering *steering, const Inspection *inspection) {
  const Node *loop = inspection->loop;
  int stake = steering->options->only_inspects ? STAKE_WHEN_ASKED : 0;
  Location at = source_locate(steering->source, loop);
  for_each (Order, order, steering->inspections) {
    if (order->lines->len && (g_array_index(order->lines, unsigned, 0) != at.line ||
                              !g_str_equal(at.path, steering->source->path)))
      continue;
    if (inspection->refusal) {
      order->obstacle = arena_printf(steering->arena, "%s", inspection->refusal);
    } else {
      order->is_taken = true;
      stake = order->stake;
    }
  }
  return stake;
}

bool steering_leaves_free(const Steering *steering, const Node *statement) {
  unsigned start = line_at(steering, statement->start), end = line_at(steering, statement->end - 1);
  for_each (Order, order, steering->orders) {
    bool starts_early = false, ends_late = false;
    for (guint i = 0; i < order->lines->len; i++) {
      starts_early |= g_array_index(order->lines, unsigned, i) <= end;
      ends_late |= g_array_index(order->lines, unsigned, i) >= start;
    }
    if (starts_early && ends_late)
      return false;
  }
  return steering_course(steering, statement, statement) == COURSE_AUTOMATIC &&
         !steering->options->strategy;
}

char *steering_note_inspected(Steering *steering, const Node *loop, int stake) {
  char *step = g_strdup_printf("\ninspect @%u %d%%\n", line_at(steering, loop->start), stake);
  g_string_append(steering->script, step);
  return step;
}

bool steering_succeeded(Steering *steering, GError **error) {
  if (steering->error) {
    g_propagate_error(error, g_steal_pointer(&steering->error));
    return false;
  }
  g_ptr_array_extend(steering->orders, steering->inspections, NULL, NULL);
  for_each (Order, order, steering->orders)
    if (order->lines->len && !order->is_taken)
      return order_fail_untaken(order, steering->source, error);
  return true;
}
