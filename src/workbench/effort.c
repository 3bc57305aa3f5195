/* Sends each step of a command to its region. A tactic is replaced by the steps that it finds. */
#include "workbench/effort.h"

#include "tactics/named.h"
#include "workbench/command.h"
#include "workbench/search.h"
#include "workbench/shared_loops.h"

#define ANEW "anew"

typedef struct {
  int region;
  char *step;
} Order;

struct Effort {
  GQueue orders;
  TacticSearch *search; /* for the first order, or NULL */
};

static void order_free(Order *order) {
  g_free(order->step);
  g_free(order);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Order, order_free)

static Order *order_new(int region, const char *step) {
  return g_memdup2(&(Order){region, g_strdup(step)}, sizeof(Order));
}

void effort_free(Effort *effort) {
  g_queue_clear_full(&effort->orders, (GDestroyNotify)order_free);
  g_clear_pointer(&effort->search, search_free);
  g_free(effort);
}

static bool read_orders(const Document *document, Station *station) {
  g_autoptr(Script) script = command_parse(station->wording.command, &station->refusal);
  if (!script)
    return false;
  for_each (ScriptStep, step, script->steps) {
    if (step_shares(step->text)) {
      g_queue_push_tail(&station->effort->orders, order_new(ALL_REGIONS, step->text));
      continue;
    }
    g_autofree char *obstacle = step_obstacle(document, step->text);
    if (obstacle)
      return refuse_plainly(&station->refusal, "`%s` cannot be applied: %s", step->text, obstacle);
    for (int region = 0; region < (int)document->written->len; region++)
      if (wording_sends(&station->wording, document, step->text, region))
        g_queue_push_tail(&station->effort->orders, order_new(region, step->text));
  }
  return true;
}

static Change *change_for(const History *history, Station *station, int region) {
  if (!station_change(station, region)) {
    Trail trail = trail_start(plan_copy(history_plan(history, station->parent, region)));
    g_ptr_array_add(station->changes, g_memdup2(&(Change){region, trail, false}, sizeof(Change)));
  }
  return (Change *)station_change(station, region);
}

static bool take_answer(Station *station, int region, const json_t *answer) {
  g_clear_pointer(&station->effort->search, search_free);
  station->refusal = json_incref(json_object_get(answer, "refusal"));
  g_autoptr(Script) script =
      station->refusal ? NULL : command_parse(field_text(answer, "steps", ""), &station->refusal);
  for (guint i = script ? script->steps->len : 0; i-- > 0;)
    g_queue_push_head(&station->effort->orders,
                      order_new(region, ((ScriptStep *)script->steps->pdata[i])->text));
  return script;
}

static void start_anew(const History *history, Station *station, int region) {
  Change *change = change_for(history, station, region);
  const Plan *written = history->document->written->pdata[region];
  trail_clear(&change->trail);
  change->trail = trail_start(plan_copy(written));
  change->starts_anew = history_plan(history, station->parent, region) != written;
}

/* A loop is either shared, or part of a Plan. On the default line, sharing has the last word. */
static bool take_share(const History *history, Station *station, const char *step) {
  const Document *document = history->document;
  unsigned line;
  if (!station_share(document, station, step, &line))
    return false;
  int region = document_region_at(document, line);
  if (region < 0 || history_plan(history, station, region) == document->written->pdata[region])
    return true;
  if (!station_is_default(station))
    return refuse_plainly(&station->refusal,
                          "`%s` cannot be applied: its region has other steps; `" ANEW
                          "; %s` takes them back",
                          step, step);
  start_anew(history, station, region);
  return true;
}

static bool await_search(const History *history, Station *station, Order *taken, const Plan *plan,
                         gint64 deadline) {
  Effort *effort = station->effort;
  g_autoptr(Order) order = taken;
  if (!effort->search)
    effort->search = search_start(history->document, plan, order->step);
  g_autoptr(json_t) answer = search_await(effort->search, deadline);
  if (answer)
    return take_answer(station, order->region, answer);
  g_queue_push_head(&effort->orders, g_steal_pointer(&order));
  return true;
}

/* False if it is refused. A search that is not done by the deadline stays the first. */
static bool take_first_order(const History *history, Station *station, gint64 deadline) {
  g_autoptr(Order) order = g_queue_pop_head(&station->effort->orders);
  if (station_is_default(station) && g_str_equal(order->step, SHARE))
    return await_search(history, station, g_steal_pointer(&order), NULL, deadline);
  if (order->region == ALL_REGIONS)
    return take_share(history, station, order->step);
  g_autoptr(json_t) shared = station_shared_loops(station);
  unsigned line = shared_line_in(history->document, shared, order->region);
  if (line)
    return refuse_plainly(&station->refusal,
                          "`%s` cannot be applied: the loop at line %u is shared; go to a station "
                          "before that",
                          order->step, line);
  if (g_str_equal(order->step, ANEW)) {
    start_anew(history, station, order->region);
    return true;
  }
  Change *change = change_for(history, station, order->region);
  return tactic_find(order->step)
             ? await_search(history, station, g_steal_pointer(&order), change->trail.plan, deadline)
             : command_take_step(&change->trail, order->step, &station->refusal);
}

/* Like `opt`, the default line leaves a region that has nothing to gain. */
static bool counts(const Station *station, const Change *change) {
  const Trail *trail = &change->trail;
  return change->starts_anew ||
         (trail->steps->len &&
          (!station_is_default(station) ||
           (plan_is_ever_worthwhile(trail->plan) && plan_has_gain(trail->plan))));
}

static void finish(Station *station) {
  g_clear_pointer(&station->effort, effort_free);
  for (guint i = station->changes->len; i-- > 0;)
    if (station->refusal || !counts(station, station->changes->pdata[i]))
      g_ptr_array_remove_index(station->changes, i);
  if (station->refusal)
    json_array_clear(station->shared);
  if (!station->refusal && !station->changes->len && !json_array_size(station->shared)) {
    refuse_plainly(&station->refusal, "`%s` finds nothing to change here",
                   station->wording.command);
    json_object_set_new(station->refusal, "is_idle", json_true());
  }
  station->state = station->refusal ? STATION_ASLEEP : STATION_AWAKE;
}

const Station *station_advance(const History *history, Station *station, gint64 deadline) {
  if (!station->parent)
    return NULL;
  const Station *unfinished = station_advance(history, station->parent, deadline);
  if (unfinished || station->state != STATION_WAITING)
    return unfinished;
  bool is_accepted = true;
  if (!station->effort) {
    station->effort = g_new0(Effort, 1);
    is_accepted = read_orders(history->document, station);
  }
  while (is_accepted && station->effort->orders.length) {
    if (g_get_monotonic_time() >= deadline)
      return station;
    is_accepted = take_first_order(history, station, deadline);
  }
  finish(station);
  return NULL;
}

bool station_try(const History *history, Station *station, int region) {
  g_autoptr(json_t) shared = station_shared_loops(station);
  if (step_shares(station->wording.command) || shared_line_in(history->document, shared, region))
    station_advance(history, station, G_MAXINT64);
  else if (command_take(&change_for(history, station, region)->trail, station->wording.command,
                        NULL))
    finish(station);
  else
    g_ptr_array_set_size(station->changes, 0);
  return station->state == STATION_AWAKE;
}
