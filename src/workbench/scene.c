/* A Plan as the page draws it. */
#include "workbench/scene.h"

#include "frontend/print.h"
#include "transform/formula.h"
#include "transform/parts.h"
#include "workbench/flows.h"

/* Round the accesses in a statement's text. C's own control characters are printed as escapes. */
#define ACCESS_MARK "\x01"

typedef struct {
  const Plan *plan;
  const Flows *flows; /* NULL for an outline */
  const json_t *costs;
  Stride (*strides)[MAX_LEVELS]; /* each piece's worst, at each level */
  int loops_seen;
} Scene;

/* 'w', 'r', or 0 if the node is no access of the statement. */
static char role_of(const Statement *statement, const Node *node) {
  char role = 0;
  for_each (Access, access, statement->accesses)
    if (access->node == node && node != statement->node && role != 'w')
      role = access->is_write ? 'w' : 'r';
  return role;
}

static char *mark_access(const Node *node, void *data) {
  char role = role_of(data, node);
  g_autofree char *text = role ? operand_text(node, NULL, NULL) : NULL;
  return role ? g_strdup_printf(ACCESS_MARK "%c%s" ACCESS_MARK, role, text) : NULL;
}

/* Copies the source from `*done` to the end of each access under `node`, and marks that. */
static void quote_accesses(const Source *source, const Statement *statement, const Node *node,
                           guint *done, GString *text) {
  if (!node || node->file != source->file || node->end <= *done || node->end > statement->node->end)
    return;
  char role = role_of(statement, node);
  if (role && node->start >= *done) {
    g_string_append_printf(text, "%.*s" ACCESS_MARK "%c%.*s" ACCESS_MARK,
                           (int)(node->start - *done), source->text + *done, role,
                           (int)(node->end - node->start), source->text + node->start);
    *done = node->end;
  }
  for (int i = 0; i < node->child_count; i++)
    quote_accesses(source, statement, node->children[i], done, text);
}

/* A statement with control flow of its own, as it is written but on one line. */
static char *quoted_text(const Source *source, const Statement *statement) {
  const Node *node = statement->node;
  if (node->file != source->file)
    return g_strdup("/* in a header */");
  g_autoptr(GString) text = g_string_new(NULL);
  guint done = node->start;
  quote_accesses(source, statement, node, &done, text);
  g_string_append_len(text, source->text + done, node->end - done);
  g_autoptr(GRegex) layout = g_regex_new(
      "\"(?:\\\\.|[^\"\\n])*\"(*SKIP)(*FAIL)|(?:\\s|/\\*[^" ACCESS_MARK "]*?\\*/|//[^\\n]*)+",
      G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(layout, text->str, -1, 0, " ", 0, NULL);
}

/* [[role, text], ...], where the role is "read", "write" or "plain". */
static json_t *code_json(const Source *source, const Statement *statement) {
  g_autofree char *text = statement->is_box || node_is_statement(statement->node)
                              ? quoted_text(source, statement)
                              : expression_text(statement->node, mark_access, (void *)statement);
  g_auto(GStrv) parts = g_strsplit(text, ACCESS_MARK, 0);
  json_t *code = json_array();
  for (int i = 0; parts[i]; i++) {
    const char *role = i % 2 == 0 ? "plain" : parts[i][0] == 'w' ? "write" : "read";
    if (parts[i][0])
      json_array_append_new(code, json_pack("[so]", role, json_from_text(parts[i] + i % 2)));
  }
  return code;
}

/* How far an access moves when the iterators change by `move`. */
static Stride stride_along(const Access *access, const long *move) {
  Stride stride = STRIDE_NONE;
  int moved = 0;
  for (int d = 0; d < access->statement->depth; d++) {
    moved += (int)MIN(ABS(move[d]), 2);
    Stride own = move[d] ? access_stride(access, d) : STRIDE_NONE;
    stride = MAX(stride, own);
  }
  if (moved < 2 || !access->index || access->array->is_temporary)
    return stride;
  /* Along a skewed loop, the iterators' effects may add up or cancel. */
  int last = isl_multi_pw_aff_size(access->index) - 1;
  for (int s = 0; s <= last; s++) {
    g_autoptr(isl_pw_aff) cases = isl_multi_pw_aff_get_at(access->index, s);
    g_autoptr(isl_aff) subscript = affine_single_piece(cases);
    if (!subscript || isl_aff_dim(subscript, isl_dim_div))
      return stride;
    long change = 0;
    for (int d = 0; d < access->statement->depth; d++)
      change += affine_coefficient(subscript, d) * move[d];
    if (change)
      return s < last ? STRIDE_LONG : ABS(change) == 1 ? STRIDE_UNIT : MAX(stride, STRIDE_SHORT);
  }
  return STRIDE_NONE;
}

static void find_strides(const Piece *piece, Stride *strides) {
  g_autoptr(isl_pw_multi_aff) cases = piece_instance(piece);
  g_autoptr(isl_multi_aff) instance = cases ? affine_tuple_of(cases) : NULL;
  bool is_packed = false; /* a kernel reads copies that lie in the order of its loops */
  for (int level = 0; instance && level < piece->depth; level++) {
    long move[MAX_DEPTH] = {0};
    bool moves = false;
    for (int d = 0; d < piece->statement->depth; d++) {
      g_autoptr(isl_aff) iterator = isl_multi_aff_get_at(instance, d);
      iterator = isl_aff_scale_val(iterator, isl_aff_get_denominator_val(iterator));
      moves |= (move[d] = affine_coefficient(iterator, level)) != 0;
    }
    /* A loop over tiles or diagonals moves the iterators that its formula has, by many. */
    for (int d = 0; !moves && d < piece->statement->depth; d++)
      move[d] = proven(isl_aff_involves_dims(piece->values[level], isl_dim_in, d, 1));
    for_each (Access, access, piece->statement->accesses) {
      Stride stride = stride_along(access, move);
      strides[level] =
          MAX(strides[level], stride && piece->loops[level]->tile ? STRIDE_LONG : stride);
    }
    is_packed |= piece->loops[level]->is_kernel;
    if (is_packed)
      strides[level] = MIN(strides[level], STRIDE_UNIT);
  }
}

static json_t *statement_json(const Scene *scene, guint index) {
  const Plan *plan = scene->plan;
  const Piece *piece = plan_piece(plan, index);
  const Statement *statement = piece->statement;
  json_t *json = json_pack("{ss ss si si so so so}", "type", "statement", "label",
                           statement_label(plan->scop, statement), "piece", index, "line",
                           source_position(plan->scop->source, statement->node->start).line, "code",
                           code_json(plan->scop->source, statement), "where",
                           json_from_owned_text(formula_of_domain(plan->scop, piece)), "at",
                           json_from_owned_text(formula_of_exceptions(plan, index)));
  if (scene->flows)
    json_object_update_new(
        json, json_pack("{si si si}", "stride",
                        piece->depth ? scene->strides[index][piece->depth - 1] : STRIDE_NONE,
                        "execution_cost", plan_weight(plan, WEIGHT_EXECUTION, statement, NULL),
                        "simd_weight", plan_weight(plan, WEIGHT_SIMD, statement, NULL)));
  return json;
}

static json_t *marks_json(const PlanLoop *loop) {
  const char *marks[] = {loop->is_threaded || loop->is_followed ? "threads" : NULL,
                         loop->is_vector ? "vector" : NULL, loop->is_unrolled ? "unrolled" : NULL,
                         loop->is_kernel ? "packed" : NULL};
  json_t *json = json_array();
  for (gsize i = 0; i < G_N_ELEMENTS(marks); i++)
    if (marks[i])
      json_array_append_new(json, json_string(marks[i]));
  if (loop->jam)
    json_array_append_new(json, json_sprintf("jam %d", loop->jam));
  return json;
}

/* The sum of the costs of these loops, by their numbers in the order of the text. */
static json_t *cost_json(const json_t *costs, int first, int end) {
  json_t *sum = json_object(), *amount;
  for (int loop = first; loop < end; loop++) {
    g_autofree char *number = g_strdup_printf("%d", loop);
    const char *event;
    json_object_foreach(json_object_get(costs, number), event, amount) json_object_set_new(
        sum, event,
        json_real(json_number_value(json_object_get(sum, event)) + json_number_value(amount)));
  }
  return sum;
}

static json_t *body_json(Scene *scene, Nest body);

static json_t *loop_json(Scene *scene, Nest nest) {
  const Plan *plan = scene->plan;
  const PlanLoop *loop = nest_loop(plan, nest);
  int number = scene->loops_seen++;
  json_t *json = json_pack(
      "{ss so si so si so so}", "type", "loop", "label", json_from_text(loop_label(loop)), "line",
      loop->origin ? source_position(plan->scop->source, loop->origin->node->start).line : 0,
      "formula", json_from_owned_text(formula_of_loop(plan, nest)), "tile", loop->tile, "marks",
      marks_json(loop), "children", body_json(scene, (Nest){nest.first, nest.end, nest.level + 1}));
  if (!scene->flows)
    return json;
  Stride stride = STRIDE_NONE;
  for (guint p = nest.first; p < nest.end; p++)
    stride = MAX(stride, scene->strides[p][nest.level]);
  LoopKind kind = GPOINTER_TO_UINT(g_hash_table_lookup(scene->flows->kinds, loop));
  json_object_update_new(json,
                         json_pack("{ss si so so}", "kind", loop_kind_name(kind), "stride", stride,
                                   "cost", cost_json(scene->costs, number, scene->loops_seen),
                                   "own_cost", cost_json(scene->costs, number, number + 1)));
  return json;
}

static json_t *body_json(Scene *scene, Nest body) {
  json_t *parts = json_array();
  for (Nest part = {.end = body.first}; part.end < body.end;) {
    part = plan_part(scene->plan, part.end, body.level);
    json_array_append_new(parts, plan_piece(scene->plan, part.first)->depth == body.level
                                     ? statement_json(scene, part.first)
                                     : loop_json(scene, part));
  }
  return parts;
}

json_t *outline_json(const Plan *plan) {
  return body_json(&(Scene){.plan = plan}, (Nest){0, plan->pieces->len, 0});
}

static json_t *weight_steps_json(const Plan *plan) {
  static const char *const names[] = {"fusion-score", "execution-cost", "simd-weight"};
  json_t *steps = json_array();
  for (guint i = 0; i < plan->weights->len; i++) {
    Weight weight = g_array_index(plan->weights, Weight, i);
    bool is_pair = weight.kind == WEIGHT_FUSION;
    json_array_append_new(
        steps,
        json_sprintf("%s %s%s%s %d", names[weight.kind],
                     statement_label(plan->scop, weight.statement), is_pair ? " " : "",
                     is_pair ? statement_label(plan->scop, weight.other) : "", weight.value));
  }
  return steps;
}

json_t *scene_json(const Plan *plan, const json_t *costs, const json_t *wanted, CarrierMemo *memo) {
  g_autoptr(Sizes) sizes = sizes_new(plan->scop, wanted, 0);
  g_auto(Flows) flows = flows_find(plan, sizes, memo);
  Scene scene = {plan, &flows, costs, g_malloc0_n(plan->pieces->len, sizeof *scene.strides), 0};
  for_each (Piece, piece, plan->pieces)
    find_strides(piece, scene.strides[piece_index]);
  json_t *tree = body_json(&scene, (Nest){0, plan->pieces->len, 0}), *edge;
  g_free(scene.strides);
  size_t index;
  json_array_foreach(flows.edges, index, edge) {
    const Statement *from = plan_piece(plan, field_number(edge, "from", 0))->statement;
    const Statement *to = plan_piece(plan, field_number(edge, "to", 0))->statement;
    json_object_set_new(edge, "fusion_score",
                        json_integer(plan_weight(plan, WEIGHT_FUSION, from, to)));
  }
  return json_pack("{so sO so so}", "tree", tree, "edges", flows.edges, "sizes", sizes_json(sizes),
                   "weight_steps", weight_steps_json(plan));
}
