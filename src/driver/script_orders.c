/* Finds the lines that each step of a script names. */
#include "driver/script_orders.h"
#include "inspector/inspector.h"
#include "support/spelling.h"
#include "tactics/named.h"

bool order_fail(const Order *order, gsize offset, gsize length, const char *message,
                const char *notes, GError **error) {
  return script_fail(order->script, order->step->offset + offset, length, message, notes, error);
}

static bool check_name(const Order *order, const char *name, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for (const StepKind *kind = step_kinds; kind->name; kind++)
    g_ptr_array_add(names, (char *)kind->name);
  for (const NamedTactic *tactic = named_tactics; tactic->name; tactic++)
    g_ptr_array_add(names, (char *)tactic->name);
  g_ptr_array_add(names, "region");
  g_ptr_array_add(names, "share");
  g_ptr_array_add(names, "inspect");
  if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    return true;
  g_autofree char *lower = g_ascii_strdown(name, -1);
  const char *nearest = spelling_nearest(lower, (const char *const *)names->pdata);
  g_autofree char *message = nearest ? g_strdup_printf("unknown step; did you mean `%s`?", nearest)
                                     : g_strdup("unknown step; `loopwright tactics` lists them");
  return order_fail(order, 0, strlen(name), message, "", error);
}

static unsigned fetch_number(const GMatchInfo *match, int group) {
  g_autofree char *digits = g_match_info_fetch(match, group);
  return digits ? MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXINT) : 0;
}

/* Matches the whole step; or returns NULL and says what was `expected`. */
static GMatchInfo *match_step(Order *order, const char *pattern, const char *expected,
                              GError **error) {
  g_autoptr(GRegex) form = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  order->name_length = strlen(order->step->text);
  if (g_regex_match(form, order->step->text, 0, &match))
    return g_steal_pointer(&match);
  order_fail(order, 0, order->name_length, expected, "", error);
  return NULL;
}

static bool read_region(Order *order, GError **error) {
  g_autoptr(GMatchInfo) match = match_step(
      order, "^region\\s+@?(\\d+)(?::(\\d+))?\\s+@?(\\d+)(?::(\\d+))?$",
      "expected the lines of a region's first and last nests, as in `region 12 30`", error);
  if (!match)
    return false;
  order->kind = ORDER_REGION;
  for (int end = 0; end < 2; end++) {
    order->ends[end] = (Position){.line = fetch_number(match, 1 + 2 * end),
                                  .column = fetch_number(match, 2 + 2 * end)};
    g_array_append_val(order->lines, order->ends[end].line);
  }
  return true;
}

static bool read_inspect(Order *order, GError **error) {
  g_autoptr(GMatchInfo) match = match_step(
      order, "^inspect(?:\\s+@(\\d+))?(?:\\s+([1-9]\\d?|100)%)?$",
      "expected at most a loop and a stake of 1% to 100%, as in `inspect @12 40%`", error);
  if (!match)
    return false;
  order->kind = ORDER_INSPECT;
  unsigned line = fetch_number(match, 1), stake = fetch_number(match, 2);
  if (strchr(order->step->text, '@'))
    g_array_append_val(order->lines, line);
  order->stake = stake ? (int)stake : STAKE_WHEN_ASKED;
  return true;
}

static bool names_only_a_variable(const Order *order) {
  return g_regex_match_simple("^(expand|contract)\\s", order->step->text, G_REGEX_RAW, 0);
}

static bool is_use_in_loop(const Node *node, const void *name) {
  if (node->kind != NODE_VARIABLE || !g_str_equal(node->variable->name, name))
    return false;
  while (node && !node_repeats(node))
    node = node->parent;
  return node;
}

/* It goes with the step before it, or else with the variable's first use. */
static bool place_by_variable(Order *order, const Order *previous, const Source *source,
                              GError **error) {
  const char *text = order->step->text, *name = text + strcspn(text, " \t");
  name += strspn(name, " \t");
  order->name_offset = name - text;
  order->name_length = strlen(name);
  if (previous && previous->lines->len)
    g_array_append_vals(order->lines, previous->lines->data, 1);
  for_each (Function, function, source->functions) {
    const Node *use = order->lines->len ? NULL : node_find(function->body, is_use_in_loop, name);
    unsigned line = use ? source_position(source, use->start).line : 0;
    if (use)
      g_array_append_val(order->lines, line);
  }
  return order->lines->len || order_fail(order, order->name_offset, order->name_length,
                                         "no loop uses this variable", "", error);
}

/* `lines_by_name` remembers the line beside which each of the user's own names first stood. */
static bool read_labels(Order *order, GHashTable *lines_by_name, GError **error) {
  g_autoptr(GRegex) form = g_regex_new("(?:@|\\bS(?=\\d))(\\d*)[\\w.]*", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(GPtrArray) new_names = g_ptr_array_new_with_free_func(g_free);
  for (g_regex_match(form, order->step->text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *label = g_match_info_fetch(match, 0);
    g_strdelimit(label, ".", 0);
    unsigned line = g_ascii_isdigit(label[1])
                        ? fetch_number(match, 1)
                        : GPOINTER_TO_UINT(g_hash_table_lookup(lines_by_name, label));
    int start, end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    if (!order->lines->len && (line || !order->name_length)) {
      order->name_offset = start;
      order->name_length = end - start;
    }
    if (line || g_ascii_isdigit(label[1]))
      g_array_append_val(order->lines, line);
    else
      g_ptr_array_add(new_names, g_steal_pointer(&label));
  }
  if (order->lines->len) {
    for_each (char, name, new_names)
      g_hash_table_insert(lines_by_name, g_strdup(name),
                          GUINT_TO_POINTER(g_array_index(order->lines, unsigned, 0)));
    return true;
  }
  if (!new_names->len)
    return tactic_find(order->step->text) || names_only_a_variable(order) ||
           order_fail(order, 0, strlen(order->step->text),
                      "the step names no loop or statement, such as @12 for the loop on line 12 or "
                      "S14; `loopwright steps FILE` lists them",
                      "", error);
  g_autofree const char **known =
      (const char **)g_hash_table_get_keys_as_array(lines_by_name, NULL);
  const char *nearest = spelling_nearest(new_names->pdata[0], known);
  g_autofree char *message =
      nearest ? g_strdup_printf("no loop has this name; did you mean %s?", nearest)
              : g_strdup("no loop has this name; @12 is the loop on line 12");
  return order_fail(order, order->name_offset, order->name_length, message, "", error);
}

static Order *order_new(Arena *arena, const Script *script, const ScriptStep *step) {
  Order *order = arena_make(arena, Order);
  *order = (Order){.script = script,
                   .step = step,
                   .lines = arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(unsigned)),
                                       (GDestroyNotify)g_array_unref)};
  return order;
}

static Order *order_for_choices(Arena *arena, const char *label) {
  Script *script = arena_make(arena, Script);
  ScriptStep *step = arena_make(arena, ScriptStep);
  *script = (Script){.name = "--loop", .text = step->text = label};
  Order *order = order_new(arena, script, step);
  order->kind = ORDER_CHOICES;
  return order;
}

GPtrArray *orders_read(Arena *arena, const Source *source, const OptimizeOptions *options,
                       GError **error) {
  GPtrArray *orders = arena_list(arena);
  g_autoptr(GHashTable) lines_by_name =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; options->scripts && i < options->scripts->len; i++) {
    const Script *script = options->scripts->pdata[i];
    Position scope = {0};
    for_each (ScriptStep, step, script->steps) {
      Order *order = order_new(arena, script, step);
      g_autofree char *name = g_strndup(step->text, MAX(strcspn(step->text, " \t{"), 1));
      if (!check_name(order, name, error) ||
          !(g_str_equal(name, "region")    ? read_region(order, error)
            : g_str_equal(name, "inspect") ? read_inspect(order, error)
                                           : read_labels(order, lines_by_name, error)))
        return NULL;
      if (!order->lines->len && names_only_a_variable(order) &&
          !place_by_variable(order, orders->len ? orders->pdata[orders->len - 1] : NULL, source,
                             error))
        return NULL;
      order->kind = g_str_equal(name, "share") ? ORDER_SHARE : order->kind;
      order->scope = scope = order->kind == ORDER_REGION ? order->ends[0] : scope;
      g_ptr_array_add(orders, order);
    }
  }
  if (!options->choices_for)
    return orders;
  g_ptr_array_add(orders, order_for_choices(arena, options->choices_for));
  return read_labels(orders->pdata[orders->len - 1], lines_by_name, error) ? orders : NULL;
}

static void list_loops(const Source *source, const Node *node, GPtrArray *labels) {
  if (node && node_repeats(node) && node->file == source->file)
    g_ptr_array_add(labels, g_strdup_printf("@%u", source_position(source, node->start).line));
  for (int i = 0; node && i < node->child_count; i++)
    list_loops(source, node->children[i], labels);
}

bool source_has_loop_at(const Node *node, const Source *source, unsigned line) {
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *label = g_strdup_printf("@%u", line);
  list_loops(source, node, labels);
  return g_ptr_array_find_with_equal_func(labels, label, g_str_equal, NULL);
}

static char *untaken_reason(const Order *order, const Source *source) {
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  for_each (Function, function, source->functions)
    list_loops(source, function->body, labels);
  unsigned line = g_array_index(order->lines, unsigned, 0);
  g_autofree char *label = g_strdup_printf("@%u", line);
  bool is_loop = g_ptr_array_find_with_equal_func(labels, label, g_str_equal, NULL);
  bool names_statement =
      order->kind != ORDER_CHOICES && order->step->text[order->name_offset] != '@';
  if (order->kind == ORDER_REGION)
    return g_strdup_printf("%s has no region of these lines; has it changed?", source->path);
  if (order->obstacle && (is_loop || names_statement))
    return g_strdup_printf("line %u of %s cannot be transformed: %s", line, source->path,
                           order->obstacle);
  if (is_loop && order->kind == ORDER_INSPECT)
    return g_strdup_printf("line %u of %s has no counted loop that writes an array and subscripts "
                           "it from a table",
                           line, source->path);
  if (is_loop || names_statement)
    return g_strdup_printf("line %u of %s is in no region; `loopwright steps` lists them", line,
                           source->path);
  if (!labels->len)
    return g_strdup_printf("%s has no loops", source->path);
  return g_strdup_printf("no loop starts on line %u of %s; did you mean %s?", line, source->path,
                         label_nearest(label, labels));
}

bool order_fail_untaken(const Order *order, const Source *source, GError **error) {
  g_autofree char *message = untaken_reason(order, source);
  return order_fail(order, order->name_offset, order->name_length, message, "", error);
}
