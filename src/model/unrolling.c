/* A compiler unrolls a loop whose few trips it can work out, and then computes the calls on what
   the loop steps. folding.c and body/paths.c follow the counter of a loop between literals. This
   finds the rest: bounds in variables and arguments, other forms of loop, and second counters.
   Whether those are known hangs on what is inlined, which new loops change. */
#include "frontend/counting.h"
#include "model/rounding.h"

#include <math.h>

enum { MOST_VALUES = 8, MOST_LINKS = 10, MOST_LOOKUPS = 400, MOST_CALLS = 2000, MOST_PEELED = 17 };

typedef enum { UNSTEPPED, STEPPED_PLAINLY, STEPPED_OTHERWISE } Stepping;

/* What the compiler may know of a value, on some path. With no values, it knows nothing. */
typedef struct {
  int count;
  double values[MOST_VALUES]; /* rough, or NaN; of what a loop steps, the first */
  Stepping stepping;
  bool is_partial; /* a helper returns them on some paths, and what is not known on others */
} Known;

typedef struct Frame {
  const Node *call;
  const struct Frame *caller;
} Frame;

typedef struct {
  const Source *source;
  int lookups, entered;
} Search;

typedef struct {
  Search *search;
  const Frame *frame; /* NULL where any call may have led here */
  int links;
  const char *member;       /* that is wanted of a struct */
  const Variable *variable; /* whose values are sought */
  const Variable *stepped;  /* whose step is in hand, and which counts as known */
  const Node *short_nest;   /* its loops are taken to be short, as each is looked at in turn */
} Inquiry;

static Known known_of(Inquiry inquiry, const Node *node);
static bool is_short(Inquiry inquiry, const Node *loop);

static Known just(double value) { return (Known){1, {value}, UNSTEPPED, false}; }

static void join(Known *all, Known more) {
  for (int i = 0; i < more.count; i++) {
    bool is_new = all->count < MOST_VALUES;
    for (int j = 0; j < all->count; j++)
      is_new &= all->values[j] != more.values[i];
    if (is_new)
      all->values[all->count++] = more.values[i];
    all->stepping = MAX(all->stepping, more.stepping);
  }
  all->is_partial |= more.is_partial;
}

static bool is_place(const Inquiry *inquiry, const Node *node) {
  const char *member = node->kind == NODE_MEMBER ? node->text : NULL;
  if (member ? g_strcmp0(member, inquiry->member) != 0
             : node->kind == NODE_DEREFERENCE && !inquiry->member)
    return false;
  while (node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE)
    node = node->children[0];
  return node_is_variable(node, inquiry->variable);
}

static bool reads_place(const Node *node, const void *data) {
  const Inquiry *inquiry = data;
  return is_place(inquiry, node) && (node->kind == NODE_MEMBER) == (inquiry->member != NULL);
}

static bool is_change(const Node *node, const void *data) {
  const Inquiry *inquiry = data;
  return node_declares(node, inquiry->variable) ||
         ((node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT) &&
          is_place(inquiry, node->children[0]));
}

static bool is_step(const Node *node, const void *inquiry) {
  return node->kind != NODE_DECLARATION && is_change(node, inquiry) &&
         (node->op || node_find(node->children[1], reads_place, inquiry));
}

/* Whether the statement surely gives a value that owes nothing to the last. */
static bool starts_anew(const Inquiry *inquiry, const Node *node) {
  for (int i = 0;
       (node->kind == NODE_DECLARATIONS || node->op == OP_COMMA) && i < node->child_count; i++)
    if (starts_anew(inquiry, node->children[i]))
      return true;
  return is_change(node, inquiry) && !is_step(node, inquiry);
}

/* The changes of a variable that may reach a place. */
typedef struct {
  Inquiry inquiry;
  const Node *statement; /* in hand */
  Known given;
  Stepping stepping;
} History;

static bool counts_between_literals(const Node *loop, const Variable *variable) {
  Counting head;
  return loop_unrolled_trips(loop, &head, &(gint64){0}) && head.counter == variable;
}

/* Matches a step that the compiler cannot follow. */
static bool note_change(const Node *node, const void *data) {
  History *history = (History *)data;
  Inquiry inquiry = history->inquiry;
  if (!is_change(node, &inquiry))
    return false;
  const Node *value = node->kind == NODE_INCREMENT ? NULL : node->children[node->child_count - 1];
  if (!is_step(node, &history->inquiry)) {
    join(&history->given, value ? known_of(inquiry, value) : (Known){0});
    return false;
  }
  inquiry.stepped = inquiry.variable;
  Known amount = value ? known_of(inquiry, value) : just(1);
  history->stepping = MAX(history->stepping, amount.stepping);
  for (const Node *loop = node; amount.count && loop != history->statement->parent;
       loop = loop->parent) {
    if (!node_repeats(loop))
      continue;
    bool is_plain = counts_between_literals(loop, inquiry.variable);
    if (!is_plain && !is_short(history->inquiry, loop))
      return true;
    history->stepping = MAX(history->stepping, is_plain ? STEPPED_PLAINLY : STEPPED_OTHERWISE);
  }
  return !amount.count;
}

typedef struct {
  Inquiry inquiry;
  Known all;
} Results;

static bool note_argument(const Node *node, const void *data) {
  Results *results = (Results *)data;
  const Variable *parameter = results->inquiry.variable;
  guint position;
  if (node->kind == NODE_CALL && node->function == parameter->owner &&
      g_ptr_array_find(node->function->parameters, parameter, &position) &&
      (int)position < node->child_count)
    join(&results->all, known_of(results->inquiry, node->children[position]));
  return false;
}

/* What it holds when its function starts. */
static Known at_entry(Inquiry inquiry) {
  const Variable *variable = inquiry.variable;
  const Frame *frame = inquiry.frame;
  if (variable->storage != STORAGE_PARAMETER) {
    bool is_seen = !isnan(variable->first_value) || variable->type->kind == TYPE_ARRAY ||
                   (variable->type->kind == TYPE_RECORD && variable->type->is_const);
    return is_seen && !variable->owner && variable_is_table(variable) ? just(variable->first_value)
                                                                      : (Known){0};
  }
  inquiry.frame = frame ? frame->caller : NULL;
  Results results = {.inquiry = inquiry};
  if (frame)
    note_argument(frame->call, &results);
  else
    for_each (Function, function, inquiry.search->source->functions)
      node_find(function->body, note_argument, &results);
  return results.all;
}

/* Goes back from `place`, until a statement surely gives the variable its value. */
static Known before(Inquiry inquiry, const Node *place) {
  if (++inquiry.links > MOST_LINKS || ++inquiry.search->lookups > MOST_LOOKUPS ||
      inquiry.variable->type->is_volatile)
    return (Known){0};
  History history = {.inquiry = inquiry};
  bool has_started = false;
  for (; place->parent && !has_started; place = place->parent) {
    const Node *outer = place->parent;
    int init = outer->kind == NODE_LOOP ? LOOP_INIT : -1;
    bool is_repeated = node_repeats(outer) && place->position != init;
    history.statement = outer;
    for (int i = init + 1; is_repeated && i < outer->child_count; i++)
      if (node_find(outer->children[i], note_change, &history))
        return (Known){0};
    for (int i = is_repeated ? init : place->position - 1; i >= 0 && !has_started; i--) {
      history.statement = outer->children[i];
      if (node_find(history.statement, note_change, &history))
        return (Known){0};
      has_started = history.statement && starts_anew(&inquiry, history.statement);
    }
  }
  if (!has_started)
    join(&history.given, at_entry(inquiry));
  history.given.stepping = MAX(history.given.stepping, history.stepping);
  return history.given;
}

static Known of_list(Inquiry inquiry, const Node *list) {
  g_autoptr(GArray) members = list->type->kind == TYPE_RECORD && inquiry.member
                                  ? source_members(inquiry.search->source, list->type)
                                  : NULL;
  Known all = {0};
  for (int i = 0; i < list->child_count; i++) {
    const Node *item = list->children[i];
    const char *name =
        members && i < (int)members->len ? g_array_index(members, Member, i).name : NULL;
    if (item->construct == CONSTRUCT_DESIGNATED) {
      name = item->spelling;
      item = item->children[item->child_count - 1];
    }
    if (!members || !name || item->type->kind == TYPE_RECORD || g_str_equal(name, inquiry.member))
      join(&all, known_of(inquiry, item));
  }
  return all;
}

static bool note_result(const Node *node, const void *data) {
  Results *results = (Results *)data;
  if (node->kind != NODE_RETURN || !node->child_count || !node->children[0])
    return false;
  Known result = known_of(results->inquiry, node->children[0]);
  result.is_partial |= !result.count;
  join(&results->all, result);
  return false;
}

static Known of_helper(Inquiry inquiry, const Node *call) {
  Frame frame = {call, inquiry.frame};
  inquiry.frame = &frame;
  Results results = {.inquiry = inquiry};
  if (++results.inquiry.links <= MOST_LINKS && ++inquiry.search->lookups <= MOST_LOOKUPS)
    node_find(call->function->body, note_result, &results);
  return results.all;
}

static Known of_operation(Inquiry inquiry, const Node *node) {
  Known all = just(node->child_count ? 0 : node_rough_value(node));
  for (int i = 0; i < node->child_count && all.count; i++) {
    Known left = all, right = known_of(inquiry, node->children[i]);
    all = (Known){0};
    for (int a = 0; a < left.count; a++)
      for (int b = 0; b < right.count; b++)
        join(&all, just(i == 0 && node->child_count > 1
                            ? right.values[b]
                            : rough_result(node, left.values[a], right.values[b])));
    all.stepping = MAX(left.stepping, right.stepping);
    all.is_partial = left.is_partial || right.is_partial;
  }
  return all;
}

/* An array that may be written, a number that is handed out to be, or a null pointer. */
static bool has_unknown_cells(const Node *node) {
  if (node->kind == NODE_CAST || node->kind == NODE_ADDRESS)
    return node->type->kind == TYPE_POINTER && type_is_arithmetic(node->children[0]->type);
  return node->type->kind == TYPE_ARRAY &&
         (node->kind == NODE_VARIABLE
              ? !variable_is_table(node->variable)
              : node->kind == NODE_MEMBER && !type_without_arrays(node->type)->is_const);
}

static Known known_of(Inquiry inquiry, const Node *node) {
  Node *const *child = node->children;
  Known all = {0};
  if (has_unknown_cells(node))
    return all;
  if (type_is_arithmetic(node->type))
    inquiry.member = NULL;
  switch (node->kind) {
  case NODE_VARIABLE:
    inquiry.variable = node->variable;
    return node->variable == inquiry.stepped ? just(NAN) : before(inquiry, node);
  case NODE_MEMBER:
    inquiry.member = inquiry.member ? inquiry.member : node->text;
    return known_of(inquiry, child[0]);
  case NODE_DEREFERENCE:
  case NODE_ADDRESS:
  case NODE_INCREMENT:
    return known_of(inquiry, child[0]);
  case NODE_LIST:
    return of_list(inquiry, node);
  case NODE_CONDITIONAL:
    all = known_of(inquiry, child[1]);
    join(&all, known_of(inquiry, child[2]));
    return all;
  case NODE_ASSIGN:
    return node->op ? (Known){0} : known_of(inquiry, child[1]);
  case NODE_CALL:
    return node->function->pure ? of_operation(inquiry, node) : of_helper(inquiry, node);
  case NODE_OPAQUE:
    return node->construct == CONSTRUCT_COMPOUND_LITERAL
               ? known_of(inquiry, child[node->child_count - 1])
           : node->construct == CONSTRUCT_SIZE ? just((double)node->value)
                                               : (Known){0};
  default:
    return of_operation(inquiry, node);
  }
}

typedef struct {
  Inquiry inquiry;
  const Node *loop;
  double trips;
} Count;

/* What the variable holds as the loop starts. Makes it the inquiry's. */
static Known start_of(Inquiry *inquiry, const Node *loop, const Node *counter) {
  counter = node_without_casts(counter);
  if (counter->kind == NODE_INCREMENT)
    counter = counter->children[0];
  inquiry->variable = counter->kind == NODE_VARIABLE ? counter->variable : NULL;
  inquiry->member = NULL;
  if (!inquiry->variable || !node_find(loop, is_step, inquiry))
    return (Known){0};
  History history = {.inquiry = *inquiry,
                     .statement = loop->kind == NODE_LOOP ? loop->children[LOOP_INIT] : NULL};
  if (++history.inquiry.links > MOST_LINKS || node_find(history.statement, note_change, &history))
    return (Known){0};
  if (!history.statement || !starts_anew(inquiry, history.statement))
    join(&history.given, before(*inquiry, loop));
  return history.given;
}

/* The size of its step; infinite for one that multiplies, and 0 for one that is not known. */
static double stride_of(Inquiry inquiry, const Node *step) {
  if (step->kind == NODE_INCREMENT)
    return 1;
  const Node *amount = step->children[1], *change = step->op ? step : node_without_casts(amount);
  bool adds = change->op == OP_ADD || change->op == OP_SUBTRACT;
  if (adds && change->kind == NODE_BINARY)
    amount = change->children[node_find(change->children[0], reads_place, &inquiry) != NULL];
  inquiry.stepped = inquiry.variable;
  Known known = known_of(inquiry, amount);
  double most = 0;
  for (int i = 0; i < known.count && !known.is_partial; i++)
    most = adds && !isnan(known.values[i]) ? fmax(most, fabs(known.values[i])) : INFINITY;
  return most;
}

static void count_up_to(Count *count, const Node *counter, const Node *bound) {
  Inquiry inquiry = count->inquiry;
  Known start = start_of(&inquiry, count->loop, counter);
  if (!start.count)
    return;
  Known end = bound ? known_of(count->inquiry, bound) : just(0);
  double stride = end.count ? stride_of(inquiry, node_find(count->loop, is_step, &inquiry)) : 0;
  for (int a = 0; a < start.count && stride > 0; a++)
    for (int b = 0; b < end.count; b++) {
      double distance = fabs(end.values[b] - start.values[a]);
      if (distance != 0 || start.stepping || end.stepping)
        count->trips = fmin(count->trips, fmax(distance / stride, 1));
    }
}

static void count_by_test(Count *count, const Node *test) {
  test = node_without_casts(test);
  if (test->op == OP_AND || test->op == OP_OR || test->op == OP_NOT) {
    for (int i = 0; i < test->child_count; i++)
      count_by_test(count, test->children[i]);
  } else if (operator_compares(test->op)) {
    count_up_to(count, test->children[0], test->children[1]);
    count_up_to(count, test->children[1], test->children[0]);
  } else {
    count_up_to(count, test, NULL);
  }
}

/* gcc also takes a bound from the length of an array that the counter walks. */
static bool note_limit(const Node *node, const void *data) {
  Count *count = (Count *)data;
  if (node->kind == NODE_IF && node_find(node, node_is_exit, NULL))
    count_by_test(count, node->children[0]);
  const Type *array = node->kind == NODE_INDEX ? node_without_casts(node->children[0])->type : NULL;
  Inquiry inquiry = count->inquiry;
  if (array && array->kind == TYPE_ARRAY && array->length > 1 && array->length <= MOST_PEELED &&
      start_of(&inquiry, count->loop, node->children[1]).count)
    count->trips = fmin(count->trips, (double)array->length);
  return false;
}

static double least_trips(Inquiry inquiry, const Node *loop) {
  Count count = {inquiry, loop, INFINITY};
  const Node *test = loop->children[loop->kind == NODE_LOOP ? LOOP_CONDITION : 1];
  if (test)
    count_by_test(&count, test);
  if (count.trips > MOST_UNROLLED)
    node_find(loop, note_limit, &count);
  return count.trips;
}

static bool is_long_inner_loop(const Node *node, const void *data) {
  const Inquiry *inquiry = data;
  return node != inquiry->short_nest && node_repeats(node) &&
         least_trips(*inquiry, node) > MOST_UNROLLED;
}

static bool is_short(Inquiry inquiry, const Node *loop) {
  if (node_is_within(loop, inquiry.short_nest))
    return true;
  double trips = loop_is_small(loop, 1) ? least_trips(inquiry, loop) : INFINITY;
  inquiry.short_nest = loop;
  return trips <= MOST_UNROLLED && loop_is_small(loop, (long)trips) &&
         (inquiry.search->source->dialect.unrolls_nests ||
          !node_find(loop, is_long_inner_loop, &inquiry));
}

static bool is_stepped_otherwise(Inquiry inquiry, const Node *node) {
  inquiry.search->lookups = 0;
  Known known = known_of(inquiry, node);
  return known.count && known.stepping == STEPPED_OTHERWISE;
}

typedef struct {
  Inquiry inquiry;
  const Node *found;
} Hunt;

static bool leads_to_folded_call(const Node *node, const void *data) {
  Hunt *hunt = (Hunt *)data;
  const Frame *caller = hunt->inquiry.frame;
  /* Compilers also rewrite a power with just its exponent known. */
  if (call_may_be_rounded(node) &&
      is_stepped_otherwise(hunt->inquiry, node_means(node, MEANS_POWER) ? node->children[1] : node))
    hunt->found = node;
  if (hunt->found || node->kind != NODE_CALL || !node->function->body ||
      ++hunt->inquiry.search->entered > MOST_CALLS)
    return hunt->found;
  for (const Frame *frame = caller; frame; frame = frame->caller)
    if (frame->call->function == node->function)
      return false;
  hunt->inquiry.frame = &(Frame){node, caller};
  node_find(node->function->body, leads_to_folded_call, hunt);
  hunt->inquiry.frame = caller;
  return hunt->found;
}

const Node *unrolled_call_in(const Source *source, const Node *node) {
  Hunt hunt = {.inquiry.search = &(Search){.source = source}};
  node_find(node, leads_to_folded_call, &hunt);
  return hunt.found;
}

bool loop_may_be_unrolled(const Source *source, const Node *loop) {
  return is_short((Inquiry){.search = &(Search){.source = source}}, loop);
}
