/* The function that computes one tile: the user's loops, in their own order, cut down to the tile's
   heights. It is plain C, so the ordinary optimizer then works on it. */
#include "outofcore/code.h"

/* The compiler must take such a variable to change, so it does not know the value. */
#define HIDDEN "__attribute__((used)) static"

static const Cut *cut_on(const TiledGroup *tiled, int axis) {
  return &tiled->group->cuts[tiled->tiling.coordinates[axis]];
}

/* The optimizer does best with few parameters, so a tile is told only what can vary. */
static bool takes_first(const TiledGroup *tiled, int axis) { return tiled->stage.counts[axis] > 1; }

/* Where tiles slide, the loops have to test the array's end in any case. */
static bool takes_size(const TiledGroup *tiled, int axis) {
  return takes_first(tiled, axis) && tiled_heights(tiled, axis) % tiled->tiling.sizes[axis] &&
         (!cut_on(tiled, axis)->time_skew || tiled->tiling.sizes[0] == 1);
}

static bool has_step_loop(const TiledGroup *tiled) { return tiled->tiling.sizes[0] > 1; }

/* These texts are both C and isl's notation. */
static const char *first_text(const Coder *coder, int axis) {
  return takes_first(coder->tiled, axis)
             ? coder->firsts[axis]
             : arena_printf(coder->arena, "%ld", cut_on(coder->tiled, axis)->heights.low);
}

static const char *size_text(const Coder *coder, int axis) {
  return takes_size(coder->tiled, axis)
             ? coder->sizes[axis]
             : arena_printf(coder->arena, "%ld", coder->tiled->tiling.sizes[axis]);
}

static isl_set *set_from_text(const Coder *coder, const char *tuple, const char *condition) {
  g_autoptr(GString) text = g_string_new("[");
  for (int axis = 0; axis < coder->tiled->tiling.axis_count; axis++)
    g_string_append_printf(text, "%s, %s, ", coder->firsts[axis], coder->sizes[axis]);
  g_string_append_printf(text, "%s] -> { %s : %s }", coder->step, tuple, condition);
  return isl_set_read_from_str(coder->problem->ctx, text->str);
}

/* Those of one time step. */
static isl_set *instances_in_tile(const Coder *coder, const FixedStatement *fixed) {
  const TiledGroup *tiled = coder->tiled;
  const char *step = has_step_loop(tiled) ? coder->step : "0";
  isl_set *instances = isl_set_copy(fixed->domain);
  for (int axis = 0; axis < tiled->tiling.axis_count; axis++) {
    if (tiled->tiling.coordinates[axis] < 0)
      continue;
    const char *first = first_text(coder, axis);
    const char *condition =
        axis ? arena_printf(coder->arena, "0 <= h + %ld * %s - (%s) < %s",
                            cut_on(tiled, axis)->time_skew, step, first, size_text(coder, axis))
             : arena_printf(coder->arena, "h = %s + %s", first, step);
    isl_aff *height = group_height(tiled->group, fixed, tiled->tiling.coordinates[axis]);
    instances = isl_set_intersect(instances,
                                  isl_set_preimage_multi_aff(set_from_text(coder, "[h]", condition),
                                                             isl_multi_aff_from_aff(height)));
  }
  return instances;
}

static isl_set *possible_bounds(const Coder *coder) {
  const TiledGroup *tiled = coder->tiled;
  g_autoptr(GString) facts = g_string_new("true");
  for (int axis = 0; axis < tiled->tiling.axis_count; axis++) {
    if (!takes_first(tiled, axis))
      continue;
    const char *first = coder->firsts[axis], *size = size_text(coder, axis);
    long low = cut_on(tiled, axis)->heights.low, most = tiled->tiling.sizes[axis];
    g_string_append_printf(facts, " and %ld <= %s <= %ld", low, first,
                           low + most * (tiled->stage.counts[axis] - 1));
    if (takes_size(tiled, axis))
      g_string_append_printf(facts, " and 1 <= %s <= %ld and %s + %s <= %ld", size, most, first,
                             size, low + tiled_heights(tiled, axis));
  }
  if (has_step_loop(tiled))
    g_string_append_printf(facts, " and 0 <= %s < %s", coder->step, size_text(coder, 0));
  return set_from_text(coder, "", facts->str);
}

/* [instance] -> [position, counter, position, ...]: the levels of its piece inside the tile. */
static isl_map *schedule_of(const Coder *coder, const FixedStatement *fixed) {
  const Group *group = coder->tiled->group;
  Piece *const *pieces = (Piece *const *)coder->tiled->pieces->pdata;
  const Piece *piece = pieces[fixed->index - group->first];
  isl_ctx *ctx = coder->problem->ctx;
  isl_map *time = isl_map_from_domain(instances_in_tile(coder, fixed));
  for (int d = 0; d <= group->depth; d++) {
    int first = fixed->index - group->first, level = coder->tiled->tiling.axis_count + d;
    while (first > 0 && pieces_common_depth(pieces[first - 1], piece) > level)
      first--;
    time = isl_map_fix_si(isl_map_add_dims(time, isl_dim_out, 1), isl_dim_out, 2 * d, first);
    if (d == group->depth)
      break;
    isl_aff *counter = level < piece->depth
                           ? isl_aff_copy(piece->values[level])
                           : isl_aff_zero_on_domain_space(isl_set_get_space(fixed->domain));
    time =
        isl_map_flat_range_product(time, isl_map_project_out_all_params(isl_map_from_aff(counter)));
  }
  g_autofree char *name = g_strdup_printf("S%d", fixed->index);
  return isl_map_set_tuple_id(time, isl_dim_in, isl_id_alloc(ctx, name, (void *)fixed));
}

static char *expression_of(isl_ast_expr *taken) {
  g_autoptr(isl_ast_expr) expression = taken;
  return isl_ast_expr_to_C_str(expression);
}

static void put_instance(Coder *coder, isl_ast_node *node, int indent) {
  g_autoptr(isl_ast_expr) call = isl_ast_node_user_get_expr(node),
                          name = isl_ast_expr_op_get_arg(call, 0);
  g_autoptr(isl_id) id = isl_ast_expr_id_get_id(name);
  coder->fixed = isl_id_get_user(id);
  for (int d = 0; d < coder->fixed->statement->depth; d++)
    coder->iterators[d] = arena_keep(
        coder->arena, as_operand(expression_of(isl_ast_expr_op_get_arg(call, d + 1))), g_free);
  coder_put_statement(coder, coder->fixed->statement->node, indent);
  coder->fixed = NULL;
}

static bool mentions(isl_ast_expr *expression, const char *name) {
  if (isl_ast_expr_get_type(expression) == isl_ast_expr_id) {
    g_autoptr(isl_id) id = isl_ast_expr_id_get_id(expression);
    return g_str_equal(isl_id_get_name(id), name);
  }
  bool is_operation = isl_ast_expr_get_type(expression) == isl_ast_expr_op;
  for (int i = 0; is_operation && i < isl_ast_expr_op_get_n_arg(expression); i++) {
    g_autoptr(isl_ast_expr) operand = isl_ast_expr_op_get_arg(expression, i);
    if (mentions(operand, name))
      return true;
  }
  return false;
}

/* How far past its true end a loop with this bound may run. */
static long looseness(const Coder *coder, isl_ast_expr *bound) {
  long size = 0;
  for (int axis = 1; axis < coder->tiled->tiling.axis_count; axis++)
    size += mentions(bound, coder->firsts[axis]) ? coder->tiled->tiling.sizes[axis] : 0;
  return size ? size : G_MAXLONG;
}

/* Of the operands of a min or max, returns the tile's own, and adds the others to
   `tests`. The optimizer sees such a test as one convex set, but a min or max as several cases. */
static const char *split_bound(Coder *coder, isl_ast_expr *taken, const char *comparison,
                               GString *tests) {
  g_autoptr(isl_ast_expr) bound = taken;
  if (isl_ast_expr_get_type(bound) != isl_ast_expr_op ||
      isl_ast_expr_op_get_type(bound) !=
          (strchr(comparison, '>') ? isl_ast_expr_op_max : isl_ast_expr_op_min))
    return arena_keep(coder->arena, isl_ast_expr_to_C_str(bound), g_free);
  const char *kept = NULL;
  long least = G_MAXLONG;
  for (int i = 0; i < isl_ast_expr_op_get_n_arg(bound); i++) {
    g_autoptr(isl_ast_expr) operand = isl_ast_expr_op_get_arg(bound, i);
    const char *text = arena_keep(coder->arena, isl_ast_expr_to_C_str(operand), g_free);
    bool is_better = !kept || looseness(coder, operand) < least;
    least = MIN(least, looseness(coder, operand));
    if (kept)
      g_string_append_printf(tests, "%s%s %s", tests->len ? " && " : "", comparison,
                             is_better ? kept : text);
    kept = is_better ? text : kept;
  }
  return kept;
}

static void put_ast(Coder *coder, isl_ast_node *taken, int indent);

static void put_loop(Coder *coder, isl_ast_node *node, int indent) {
  g_autofree char *name = expression_of(isl_ast_node_for_get_iterator(node)),
                  *step = expression_of(isl_ast_node_for_get_inc(node));
  g_autoptr(isl_ast_expr) test = isl_ast_node_for_get_cond(node);
  g_autoptr(GString) tests = g_string_new(NULL);
  const char *start =
      g_str_equal(step, "1")
          ? split_bound(coder, isl_ast_node_for_get_init(node),
                        arena_printf(coder->arena, "%s >=", name), tests)
          : arena_keep(coder->arena, expression_of(isl_ast_node_for_get_init(node)), g_free);
  const char *comparison =
      arena_printf(coder->arena, "%s %s", name,
                   isl_ast_expr_op_get_type(test) == isl_ast_expr_op_lt ? "<" : "<=");
  const char *end = split_bound(coder, isl_ast_expr_op_get_arg(test, 1), comparison, tests);
  g_string_append_printf(coder->text, "%*sfor (long %s = %s; %s %s; %s += %s)", indent, "", name,
                         start, comparison, end, name, step);
  if (tests->len)
    g_string_append_printf(coder->text, "\n%*sif (%s)", indent += 2, "", tests->str);
  g_string_append(coder->text, " {\n");
  put_ast(coder, isl_ast_node_for_get_body(node), indent + 2);
  g_string_append_printf(coder->text, "%*s}\n", indent, "");
}

static void put_ast(Coder *coder, isl_ast_node *taken, int indent) {
  g_autoptr(isl_ast_node) node = taken;
  GString *text = coder->text;
  enum isl_ast_node_type type = isl_ast_node_get_type(node);
  if (type == isl_ast_node_user) {
    put_instance(coder, node, indent);
  } else if (type == isl_ast_node_block) {
    g_autoptr(isl_ast_node_list) children = isl_ast_node_block_get_children(node);
    for (int i = 0; i < isl_ast_node_list_size(children); i++)
      put_ast(coder, isl_ast_node_list_get_at(children, i), indent);
  } else if (type == isl_ast_node_for) {
    put_loop(coder, node, indent);
  } else {
    g_autofree char *test = expression_of(isl_ast_node_if_get_cond(node));
    g_string_append_printf(text, "%*sif (%s) {\n", indent, "", test);
    put_ast(coder, isl_ast_node_if_get_then_node(node), indent + 2);
    if (proven(isl_ast_node_if_has_else_node(node))) {
      g_string_append_printf(text, "%*s} else {\n", indent, "");
      put_ast(coder, isl_ast_node_if_get_else_node(node), indent + 2);
    }
    g_string_append_printf(text, "%*s}\n", indent, "");
  }
}

static const char *new_name(const Coder *coder, const char *base, const char *suffix) {
  return fresh_name(coder->problem->source, coder->taken,
                    arena_printf(coder->arena, "%s%s", base, suffix));
}

static void put_loops(Coder *coder) {
  const Group *group = coder->tiled->group;
  isl_ctx *ctx = coder->problem->ctx;
  isl_union_map *schedule = isl_union_map_empty_ctx(ctx);
  for_each_in_group(fixed, group) schedule =
      isl_union_map_add_map(schedule, schedule_of(coder, fixed));
  isl_id_list *names = isl_id_list_alloc(ctx, 0);
  for (int i = 0; i < 2 * group->depth + 1; i++) {
    const char *base = i % 2 ? group->leader->statement->loops[i / 2]->name : "part";
    names = isl_id_list_add(names, isl_id_alloc(ctx, new_name(coder, base, ""), NULL));
  }
  g_autoptr(isl_ast_build) build =
      isl_ast_build_set_iterators(isl_ast_build_from_context(possible_bounds(coder)), names);
  bool steps = has_step_loop(coder->tiled);
  if (steps)
    g_string_append_printf(coder->text, "  for (long %s = 0; %s < %s; %s++) {\n", coder->step,
                           coder->step, size_text(coder, 0), coder->step);
  put_ast(coder, isl_ast_build_node_from_schedule_map(build, schedule), steps ? 4 : 2);
  g_string_append(coder->text, steps ? "  }\n" : "");
}

static void put_buffer_parameter(Coder *coder, const Footprint *footprint, const Window *window) {
  const DiskArray *array = footprint->array;
  const Type *element = array->model->shape->type;
  g_autoptr(GString) rows = g_string_new(NULL);
  const long *declared = g_hash_table_lookup(coder->problem->extents, array);
  for (int step = 1; array->addressed_at && step < array->model->shape->step_count; step++)
    g_string_append_printf(rows, "[%ld]", declared[step]);
  for (int d = 1; !array->addressed_at && d < array->layout.rank; d++)
    g_string_append_printf(rows, "[%ld]", window->extents[d].pitch);
  const char *name = coder_name(coder, footprint, array->variable->name);
  const char *declarator = arena_printf(
      coder->arena, rows->len ? "(*restrict %s)%s" : "*restrict %s%s", name, rows->str);
  const Reference *use = footprint->references->pdata[0];
  g_string_append_printf(coder->text, "%s%s",
                         footprint->is_written || array->addressed_at ? "" : "const ",
                         coder_declarator(coder, element, declarator, use->access->node));
}

static void put_locals(Coder *coder) {
  for_each (Array, local, coder->problem->locals) {
    const Access *use = local->accesses->pdata[0];
    bool is_here = false;
    for_each_in_group(fixed, coder->tiled->group)
        for_each (Access, access, fixed->statement->accesses) is_here |= access->array == local;
    if (is_here)
      g_string_append_printf(coder->text, "  %s;\n",
                             coder_declarator(coder, local->shape->root->type,
                                              coder_name(coder, local, local->name), use->node));
  }
}

static const char *kernel_name(Coder *coder, const TiledGroup *tiled) {
  return coder_name(coder, tiled, "tile");
}

static void put_kernel(Coder *coder, const TiledGroup *tiled) {
  const Statement *leader = tiled->group->leader->statement;
  coder->tiled = tiled;
  g_string_append_printf(coder->text, "\n__attribute__((noinline)) static void %s(",
                         kernel_name(coder, tiled));
  for (int axis = 0; axis < tiled->tiling.axis_count; axis++) {
    int coordinate = tiled->tiling.coordinates[axis];
    const char *base = coordinate < 0 ? "none" : leader->loops[coordinate]->name;
    coder->firsts[axis] = new_name(coder, base, "_first");
    coder->sizes[axis] = new_name(coder, base, "_count");
    if (takes_first(tiled, axis))
      g_string_append_printf(coder->text, "long %s, ", coder->firsts[axis]);
    if (takes_size(tiled, axis))
      g_string_append_printf(coder->text, "long %s, ", coder->sizes[axis]);
  }
  coder->step = new_name(coder, "step", "");
  for_each (Footprint, footprint, tiled->group->footprints) {
    g_string_append(coder->text, footprint_index ? ",\n    " : "\n    ");
    put_buffer_parameter(coder, footprint, &tiled->stage.windows[footprint_index]);
  }
  g_string_append(coder->text, ") {\n");
  put_locals(coder);
  put_loops(coder);
  g_string_append(coder->text, "}\n");
}

static bool calls(const Node *node, const void *function) {
  return node->kind == NODE_CALL && node->function == function;
}

/* The tree has a function's result type only where it is called. */
static void put_callee(Coder *coder, const Function *callee) {
  const Node *call = node_find(coder->problem->function->body, calls, callee);
  for_each (Function, caller, coder->problem->callees)
    call = call ? call : node_find(caller->body, calls, callee);
  const char *name = coder_name(coder, callee, callee->name);
  g_string_append_printf(coder->text, "\nstatic inline %s(",
                         g_strcmp0(call->type->spelling, "void") == 0
                             ? arena_printf(coder->arena, "void %s", name)
                             : coder_declarator(coder, call->type, name, call));
  for_each (Variable, parameter, callee->parameters)
    g_string_append_printf(coder->text, "%s%s", parameter_index ? ", " : "",
                           coder_declarator(coder, parameter->type, parameter->name, call));
  g_string_append(coder->text, callee->parameters->len ? ") " : "void) ");
  coder_put_statement(coder, callee->body, 0);
}

void coder_put_kernels(Coder *coder, const JobPlan *job) {
  const Problem *problem = coder->problem;
  for_each (Constant, constant, problem->constants) {
    const Variable *variable = constant->variable;
    const char *declarator = coder_declarator(
        coder, variable->type, coder_name(coder, variable, variable->name), problem->scop->first);
    bool is_hidden = problem->may_fold_calls && !is_known_from_source(variable);
    g_string_append_printf(
        coder->text, "%s %s = %s;\n", is_hidden ? HIDDEN : "__attribute__((unused)) static const",
        declarator + (g_str_has_prefix(declarator, "const ") ? strlen("const ") : 0),
        constant->initializer);
  }
  if (problem->may_fold_calls)
    g_string_append_printf(coder->text, HIDDEN " int %s;\n", coder_hidden_zero(coder));
  for_each (Function, callee, problem->callees)
    put_callee(coder, callee);
  for_each (TiledGroup, tiled, job->stages)
    put_kernel(coder, tiled);
}

void coder_put_entry(Coder *coder, const TiledGroup *tiled, int number) {
  GString *text = coder->text;
  g_string_append_printf(text,
                         "static void compute_%d(const long *tile, void *const *buffers) {\n"
                         "  (void)tile;\n  %s(",
                         number, kernel_name(coder, tiled));
  for (int axis = 0; axis < tiled->tiling.axis_count; axis++) {
    long size = tiled->tiling.sizes[axis];
    if (takes_first(tiled, axis))
      g_string_append_printf(text, "%ld + %ld * tile[%d], ", cut_on(tiled, axis)->heights.low, size,
                             axis);
    if (takes_size(tiled, axis))
      g_string_append_printf(text, "least(%ld, %ld - %ld * tile[%d]), ", size,
                             tiled_heights(tiled, axis), size, axis);
  }
  for (int w = 0; w < tiled->stage.window_count; w++)
    g_string_append_printf(text, "%sbuffers[%d]", w ? ", " : "", w);
  g_string_append(text, ");\n}\n\n");
}
