/* loopwright slices: the dependences of one loop, their closure, the slices and the free steps. */
#include "cli/arguments.h"
#include "closure/body.h"
#include "closure/opening.h"
#include "closure/report.h"
#include "frontend/print.h"
#include "transform/formula.h"

#include <stdio.h>

enum { RELATION_BUDGET = 10000000, LINES_LISTED = 12 };

typedef struct {
  const Source *source;
  unsigned line;
  GString *others; /* the lines of the loops passed over */
  int *count;
} LoopSearch;

static bool is_wanted_loop(const Node *node, const void *data) {
  const LoopSearch *search = data;
  if (!node_repeats(node) || node->file != search->source->file)
    return false;
  unsigned line = source_position(search->source, node->start).line;
  if (++*search->count <= LINES_LISTED)
    g_string_append_printf(search->others, "%s%u",
                           *search->count > 1 ? ", " : "; loops start on lines ", line);
  return line == search->line;
}

static const Node *find_loop(const Source *source, unsigned line, GError **error) {
  g_autoptr(GString) others = g_string_new(NULL);
  int count = 0;
  for_each (Function, function, source->functions) {
    const Node *loop =
        node_find(function->body, is_wanted_loop, &(LoopSearch){source, line, others, &count});
    if (loop)
      return loop;
  }
  fail(error, ERROR_INPUT, "%s:%u: no loop starts on this line%s%s", source->path, line,
       others->str, count > LINES_LISTED ? ", ..." : "");
  return NULL;
}

static bool fail_at(const Source *source, const Node *node, const char *reason, GError **error) {
  g_autofree char *sentence = g_strconcat("the loop cannot be modelled: ", reason, NULL);
  g_autofree char *message = source_message(source, node, sentence);
  g_set_error_literal(error, LOOPWRIGHT_ERROR, ERROR_INPUT, message);
  return false;
}

/* The relation in the user's words. */
typedef struct {
  isl_union_set *instances;
  isl_union_map *dependences;
  isl_set *context;
} Spelled;

/* Takes `map`. A label such as `s->n` is no name, and keeps the one that the model made up. */
static isl_map *with_parameter_names(const Scop *scop, isl_map *map) {
  map = isl_map_align_params(map, isl_set_get_space(scop->context));
  for (int p = 0; p < isl_set_dim(scop->context, isl_dim_param); p++) {
    const char *label = parameter_label(scop, p);
    if (g_regex_match_simple("^[A-Za-z_]\\w*$", label, G_REGEX_RAW, 0) &&
        isl_map_find_dim_by_name(map, isl_dim_param, label) < 0)
      map = isl_map_set_dim_name(map, isl_dim_param, p, label);
  }
  return map;
}

static isl_map *with_iterator_names(isl_map *map, enum isl_dim_type side, const Piece *piece) {
  for (int d = 0; d < piece->statement->depth; d++)
    if (g_str_is_ascii(piece->statement->loops[d]->name))
      map = isl_map_set_dim_name(map, side, d, piece->statement->loops[d]->name);
  return map;
}

/* Statements that only store a temporary's last value are not the user's, and are left out. */
static Spelled spell(const Body *body) {
  const Scop *scop = body->plan->scop;
  isl_set *context = isl_map_params(with_parameter_names(
      scop, isl_map_from_range(isl_set_from_params(isl_set_copy(scop->context)))));
  isl_union_set *instances = isl_union_set_empty(isl_set_get_space(context));
  isl_union_map *dependences = isl_union_map_empty(isl_set_get_space(context));
  for_each (Piece, source, body->pieces) {
    if (source->statement->is_copy_back)
      continue;
    isl_set *from = body_piece_instances(body, source_index);
    isl_map *named =
        with_iterator_names(isl_map_from_range(isl_set_copy(from)), isl_dim_out, source);
    instances = isl_union_set_add_set(instances, isl_map_range(with_parameter_names(scop, named)));
    for_each (Piece, sink, body->pieces) {
      if (sink->statement->is_copy_back)
        continue;
      isl_map *pairs = isl_union_map_extract_map(
          body->dependences,
          isl_space_map_from_domain_and_range(
              isl_set_get_space(from), isl_set_get_space(body_piece_instances(body, sink_index))));
      pairs =
          with_iterator_names(with_iterator_names(pairs, isl_dim_in, source), isl_dim_out, sink);
      dependences = isl_union_map_add_map(dependences, with_parameter_names(scop, pairs));
    }
  }
  Arena *arena = body->plan->arena;
  return (Spelled){arena_own(arena, isl_union_set, instances),
                   arena_own(arena, isl_union_map, dependences),
                   arena_own(arena, isl_set, context)};
}

static json_t *statements_json(const Body *body) {
  json_t *statements = json_object();
  for_each (Piece, piece, body->pieces) {
    const Statement *statement = piece->statement;
    g_autofree char *code = statement->is_box || node_is_statement(statement->node)
                                ? g_strdup("{ ... }")
                                : expression_text(statement->node, NULL, NULL);
    g_autofree char *valid = g_utf8_make_valid(code, -1);
    if (!statement->is_copy_back)
      json_object_set_new(statements, body_piece_name(body, piece_index), json_string(valid));
  }
  return statements;
}

/* The dependences are those of the model only at sizes that pass its run-time tests. */
static bool count(const Spelled *loop, char *const *values, Counts *counts, GError **error) {
  if (!counts_find(loop->instances, loop->dependences, values, counts, error))
    return false;
  g_autofree char *given = values ? g_strjoinv(",", (char **)values) : g_strdup("");
  g_auto(GStrv) words = g_regex_split_simple("[\\s,=]+", given, G_REGEX_RAW, 0);
  isl_set *context = isl_set_from_params(isl_set_copy(loop->context));
  for (int p = 0; p < isl_set_dim(loop->context, isl_dim_param); p++)
    if (!g_strv_contains((const char **)words, isl_set_get_dim_name(context, isl_dim_param, p)))
      context = isl_set_eliminate(context, isl_dim_param, p, 1);
  g_autoptr(isl_union_set) allowed = isl_union_set_from_set(context);
  g_autoptr(isl_union_map) none = isl_union_map_empty(isl_set_get_space(loop->context));
  g_autofree char *text = isl_set_to_str(loop->context);
  Counts passing = {0};
  return !counts->instances || !counts_find(allowed, none, values, &passing, NULL) ||
         passing.instances || fail(error, ERROR_INPUT, "the loop is modelled only for %s", text);
}

/* An access that only may happen, or whose element is not known, is taken to touch all it could. */
static void add_doubt(json_t *report, const Scop *scop) {
  for_each (Dependence, dependence, scop->dependences) {
    const Access *access = dependence->source->is_certain ? dependence->sink : dependence->source;
    if (access->is_certain)
      continue;
    g_autofree char *name = g_utf8_make_valid(access->array->name, -1);
    g_autofree char *doubt = g_strdup_printf("which elements of `%s` %s touches is not known "
                                             "exactly, so there may be more slices and fewer steps",
                                             name, statement_label(scop, access->statement));
    report_add_doubt(report, doubt);
    return;
  }
}

static bool report_on(const Scop *scop, char *const *values, bool as_json, GError **error) {
  g_autoptr(Plan) plan = plan_as_written(scop, false);
  budget_start(scop->ctx, RELATION_BUDGET);
  Body body = body_new(plan, (Nest){0, plan->pieces->len, 0});
  Spelled loop = spell(&body);
  if (!budget_end(scop->ctx))
    return fail_at(scop->source, scop->first, "its dependences are too complex for the budget",
                   error);
  Counts counts;
  if (values && !count(&loop, values, &counts, error))
    return false;
  bool is_counted = values || count(&loop, NULL, &counts, NULL);
  const ClosureOptions options = {0};
  json_auto_t *report = json_pack("{so}", "statements", statements_json(&body));
  g_autofree char *domain = isl_union_set_to_str(loop.instances);
  json_object_set_new(report, "domain", json_string(domain));
  json_object_update_new(report, report_new(loop.dependences));
  g_autoptr(Closure) closure = closure_of(loop.dependences, &options);
  report_add_closure(report, closure);
  report_add_slices(report, loop.instances, loop.dependences, &options);
  if (is_counted)
    report_add_counts(report, &counts);
  add_doubt(report, scop);
  g_autofree char *opening =
      as_json ? NULL
              : slices_opening(loop.instances, loop.dependences, values,
                               is_counted ? &counts : NULL, json_object_get(report, "doubt"));
  g_autofree char *output = report_format(report, as_json);
  printf("%s%s", opening ? opening : "", output);
  return true;
}

static bool slices_run(const Command *command, char **words, GError **error) {
  g_autofree char *line_text = NULL;
  g_auto(GStrv) values = NULL;
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {{"loop", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&line_text,
                                   "The loop that starts on this line", "LINE"},
                                  {"param", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&values,
                                   "Count slices and steps at this value (repeatable)",
                                   "NAME=VALUE"},
                                  {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
                                  G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments = arguments_parse(command, words, entries, TAKES_SOURCE, error);
  guint64 line = 0;
  if (!arguments)
    return false;
  if (!line_text ||
      !g_ascii_string_to_unsigned(line_text + (line_text[0] == '@'), 10, 1, G_MAXINT, &line, NULL))
    return fail(error, ERROR_USAGE,
                "name the loop by the number of its first line, as in --loop 12");
  g_autoptr(Source) source = source_read(arguments->file, arguments->options.compiler_flags, error);
  const Node *loop = source ? find_loop(source, (unsigned)line, error) : NULL;
  if (!loop)
    return false;
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_auto(Obstacle) obstacle = {0};
  g_autoptr(Scop) scop = scop_build(ctx, source, loop, loop, &obstacle);
  return scop ? report_on(scop, values, as_json, error)
              : fail_at(source, obstacle.node, obstacle.reason, error);
}

const Command slices_command = {
    .name = "slices",
    .usage = "FILE --loop LINE [OPTION...] [-- COMPILER FLAGS]",
    .purpose = "Find a loop's independent slices and its free schedule",
    .example = "prog.c --loop 12 --param n=30",
    .run = slices_run,
};
