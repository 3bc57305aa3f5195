/* The model takes different roots to be different memory. Where C does not guarantee that, this
   adds a run-time test; where no test can be made, the region is refused. */
#include "model/builder.h"

enum { MAX_OVERLAP_TESTS = 400 };

/* The arrays that share one span: the same root, and the same steps up to their rows. */
typedef struct {
  const Place *shape;
  int row_step; /* -1 unless reached through a table */
  GPtrArray *arrays, *accesses;
  bool is_written;
  bool is_measured;
  Span *span; /* NULL if its extent is unknown */
} Group;

static bool steps_agree(const Place *a, const Place *b, int count) {
  for (int i = 0; i < count; i++)
    if (a->steps[i].member != b->steps[i].member)
      return false;
  return true;
}

static Group *group_of(Builder *builder, GPtrArray *groups, const Place *shape) {
  int row_step = place_row_step(shape);
  for_each (Group, group, groups)
    if (group->shape->root == shape->root && group->row_step == row_step &&
        steps_agree(group->shape, shape, row_step))
      return group;
  Group *group = arena_make(builder->arena, Group);
  *group = (Group){shape, row_step, arena_list(builder->arena), arena_list(builder->arena), false,
                   false, NULL};
  g_ptr_array_add(groups, group);
  return group;
}

static const Node *first_use(const Group *group) {
  return ((Access *)group->accesses->pdata[0])->node;
}

static void refuse_whole_and_part(Builder *builder, const Node *node, const Root *root) {
  obstruct(builder, node, "`%s` is used both whole and by its members", root_base(root)->label);
}

static void check_members(Builder *builder, const Group *group) {
  for_each (Array, whole, group->arrays)
    for_each (Array, part, group->arrays)
      if (whole->shape->step_count < part->shape->step_count &&
          (whole->is_written || part->is_written) &&
          steps_agree(whole->shape, part->shape, whole->shape->step_count))
        refuse_whole_and_part(builder, first_use(group), whole->shape->root);
}

static bool is_subscripted_at(const Group *group, int step) {
  for_each (Array, array, group->arrays)
    if (array->shape->step_count <= step || array->shape->steps[step].member)
      return false;
  return true;
}

static void append_offset(GString *address, const char *count, const char *element) {
  if (!g_str_equal(count, "0"))
    g_string_append_printf(address, " + LW_BYTES(%s, %s)", count, element);
}

/* Whether every path through `node` takes a cell of this row. */
static bool always_subscripts(const Node *node, const Node *row) {
  if (!node || node_is_loop(node) || node->kind == NODE_SWITCH || node->kind == NODE_ADDRESS)
    return false;
  Node *const *child = node->children;
  if (node->kind == NODE_INDEX && node_equal(child[0], row))
    return true;
  if (node->kind == NODE_IF || node->kind == NODE_CONDITIONAL)
    return always_subscripts(child[0], row) ||
           (always_subscripts(child[1], row) && always_subscripts(child[2], row));
  for (int i = 0; i < node->child_count; i++) {
    if (always_subscripts(child[i], row))
      return true;
    if (may_leave(child[i]) || node->op == OP_AND || node->op == OP_OR)
      return false;
  }
  return false;
}

static bool changes_in(const Node *node, const void *statement) {
  return node->kind == NODE_VARIABLE && node_find(statement, node_defines, node->variable);
}

/* Both arms of a condition on data may use the same row. */
static bool surely_loads_row(const Access *access) {
  const Node *row = access->node->kind == NODE_INDEX ? access->node->children[0] : NULL;
  return access->is_certain || (row && access->statement && access->is_bound &&
                                !node_find(row, changes_in, access->statement->node) &&
                                always_subscripts(access->statement->node, row));
}

/* The test loads each row pointer, so the original must be sure to load them all too. */
static bool reads_whole_table(Builder *builder, const Group *group, int count) {
  isl_space *space = isl_space_set_alloc(builder->ctx, 0, count);
  g_autoptr(isl_set) sure = isl_set_empty(isl_space_copy(space)), all = isl_set_empty(space);
  for_each (Access, access, group->accesses) {
    isl_map *rows = isl_map_from_domain(isl_set_copy(access->domain));
    for (int step = 0; step < group->row_step; step++) {
      const Polynomial *index = access->place->steps[step].index;
      if (index && (index->count > 1 || index->terms[0].monomial.count))
        rows = isl_map_free(rows);
      if (index && rows)
        rows = isl_map_flat_range_product(
            rows, isl_map_from_pw_aff(isl_pw_aff_copy(index->terms[0].coefficient)));
    }
    if (!rows)
      return false;
    if (surely_loads_row(access))
      sure = isl_set_union(sure, isl_map_range(isl_map_copy(rows)));
    all = isl_set_union(all, isl_map_range(rows));
  }
  g_autoptr(isl_set) box = isl_set_from_params(isl_set_copy(builder->scop->context));
  for (int d = 0; d < count; d++) {
    isl_pw_aff *low = set_extreme(all, d, false, builder->scop->context, 0);
    isl_pw_aff *high = set_extreme(all, d, true, builder->scop->context, -1);
    isl_set *above = isl_set_apply(isl_set_from_pw_aff(low),
                                   isl_map_lex_le(isl_space_set_alloc(builder->ctx, 0, 1)));
    isl_set *below = isl_set_apply(isl_set_from_pw_aff(high),
                                   isl_map_lex_ge(isl_space_set_alloc(builder->ctx, 0, 1)));
    box = isl_set_flat_product(box, isl_set_intersect(above, below));
  }
  enum { MOST_PIECES = 32 }; /* more take long to simplify, and give no test worth making */
  isl_set *missed = keep_set(
      builder, isl_set_params(isl_set_subtract(g_steal_pointer(&box), g_steal_pointer(&sure))));
  return isl_set_n_basic_set(missed) <= MOST_PIECES ? assume_never(builder, missed)
                                                    : is_impossible(builder, missed);
}

static bool select_row(Builder *builder, const Group *group, Span *span, GString *row) {
  for (int step = 0; step < group->row_step; step++) {
    if (group->shape->steps[step].member) {
      g_string_append_printf(row, ".%s", group->shape->steps[step].member);
      continue;
    }
    int d = span->table_depth++;
    span->counters[d].name = fresh_name(builder->scop->source, builder->scop->names, "row");
    if (!subscript_range(builder, group->accesses, step, &span->counters[d].first,
                         &span->counters[d].last))
      return false;
    g_string_append_printf(row, "[%s]", span->counters[d].name);
  }
  return !span->table_depth || reads_whole_table(builder, group, span->table_depth);
}

/* As for a table that is looked up by bytes. */
static bool limited_range(Builder *builder, const Group *group, int step, const char **low,
                          const char **high) {
  long limit = 0;
  for_each (Access, access, group->accesses) {
    if (!access->place->steps[step].limit)
      return false;
    limit = MAX(limit, access->place->steps[step].limit);
  }
  *low = "0";
  *high = arena_printf(builder->arena, "%ld", limit);
  return true;
}

/* Whether a member from this step on is an array that may reach beyond its struct. */
static bool has_open_end(const Group *group, int first) {
  for_each (Array, array, group->arrays)
    for (int step = first + 1; step < array->shape->step_count; step++) {
      const Step *own = &array->shape->steps[step];
      if (own[-1].member && !own->member && own->container->kind == TYPE_ARRAY &&
          own->container->length <= 1)
        return true;
    }
  return false;
}

static Span *measure(Builder *builder, const Group *group) {
  const Place *shape = group->shape;
  Span *span = arena_make(builder->arena, Span);
  *span = (Span){.label = shape->root->label, .is_written = group->is_written};
  g_autoptr(GString) base = g_string_new(shape->root->text);
  if (!select_row(builder, group, span, base))
    return NULL;
  bool is_object = !shape->root->is_pointer && group->row_step < 0;
  g_autoptr(GString) start = g_string_new(NULL);
  g_string_printf(start, "(unsigned long)%s%s", is_object ? "&" : "", base->str);
  g_autoptr(GString) end = g_string_new(start->str);
  int first = MAX(0, group->row_step), step = first;
  const char *low, *high;
  for (; is_subscripted_at(group, step) &&
         (subscript_range(builder, group->accesses, step, &low, &high) ||
          limited_range(builder, group, step, &low, &high));
       step++) {
    append_offset(start, low, element_text(builder, shape, step + 1));
    append_offset(end, high, element_text(builder, shape, step + 1));
  }
  /* An array at the end of a struct may be longer than it is declared. */
  bool has_own_size =
      is_object && shape->root->type->length != 0 && !root_base(shape->root)->is_pointer;
  if ((step == first && !has_own_size && (!is_object || shape->step_count)) ||
      has_open_end(group, step))
    return NULL;
  span->start = arena_printf(builder->arena, "%s", start->str);
  span->end =
      arena_printf(builder->arena, "%s + sizeof %s", end->str, element_text(builder, shape, step));
  return span;
}

static const Variable *unchanged_parameter(const Group *group) {
  const Root *base = root_base(group->shape->root);
  return group->row_step < 0 && base->is_pointer && base->variable &&
                 base->variable->storage == STORAGE_PARAMETER && !base->variable->is_assigned &&
                 !base->variable->has_hidden_use
             ? base->variable
             : NULL;
}

static const Span *span_of(Builder *builder, Group *group) {
  if (!group->is_measured)
    group->span = measure(builder, group);
  group->is_measured = true;
  if (group->span)
    group->span->is_parameter = unchanged_parameter(group);
  return group->span;
}

static const Variable *named_object(const Group *group) {
  const Root *base = root_base(group->shape->root);
  return group->row_step < 0 && !base->is_pointer ? base->variable : NULL;
}

static bool is_out_of_reach(const Builder *builder, const Group *group) {
  const Variable *variable = named_object(group);
  return variable && (variable->is_register || g_hash_table_contains(builder->scopes, variable) ||
                      (variable->storage < STORAGE_STATIC && !variable->is_address_taken &&
                       variable->type->kind != TYPE_ARRAY && variable->type->kind != TYPE_RECORD));
}

/* A parameter cannot point into the function's own variables, which are younger. */
static bool is_apart_from_parameter(const Group *group, const Group *other) {
  const Variable *parameter = unchanged_parameter(group), *object = named_object(other);
  return parameter && ((object && object->storage < STORAGE_STATIC) ||
                       (parameter->is_restrict && (object || unchanged_parameter(other))));
}

static bool holds(const Root *whole, const Root *part) {
  while (part && part != whole)
    part = part->whole;
  return part;
}

static bool have_separate_roots(const Builder *builder, const Group *a, const Group *b) {
  const Variable *one = named_object(a), *other = named_object(b);
  return (one && other && !one->may_be_alias && !other->may_be_alias) ||
         is_out_of_reach(builder, a) || is_out_of_reach(builder, b) ||
         is_apart_from_parameter(a, b) || is_apart_from_parameter(b, a);
}

static bool are_surely_apart(Builder *builder, const Group *a, const Group *b) {
  const Root *first = a->shape->root, *second = b->shape->root;
  if (a->row_step < 0 && b->row_step < 0 && root_base(first) == root_base(second)) {
    if (holds(first, second) || holds(second, first))
      refuse_whole_and_part(builder, first_use(a), first);
    return true;
  }
  return have_separate_roots(builder, a, b);
}

static bool types_may_alias(const Type *a, const Type *b) {
  if (a->kind == TYPE_BOOL || b->kind == TYPE_BOOL || a->bytes == 1 || b->bytes == 1 ||
      a->kind == TYPE_COMPLEX || b->kind == TYPE_COMPLEX || a->kind > TYPE_POINTER ||
      b->kind > TYPE_POINTER)
    return true;
  return a->kind == b->kind && a->bytes == b->bytes;
}

bool places_may_alias(const Builder *builder, const Place *a, const Place *b) {
  Group one = {a, .row_step = place_row_step(a)}, other = {b, .row_step = place_row_step(b)};
  return !have_separate_roots(builder, &one, &other) &&
         (!builder->scop->source->dialect.strict_aliasing || types_may_alias(a->type, b->type));
}

/* `x += y` finds the cell's type there already, but `x = y` may give allocated memory a new one. */
static bool may_retype(const Group *group) {
  for_each (Access, access, group->accesses) {
    const Node *user = access->node->parent;
    bool is_update = access->node->kind != NODE_CALL && !access->node->position &&
                     (user->kind == NODE_INCREMENT || (user->kind == NODE_ASSIGN && user->op));
    if (access->is_write && !is_update)
      return true;
  }
  return false;
}

static bool differ_in_type(Builder *builder, const Group *a, const Group *b) {
  if (!named_object(a) && !named_object(b) && (may_retype(a) || may_retype(b)))
    return false;
  for_each (Array, one, a->arrays)
    for_each (Array, other, b->arrays)
      if (types_may_alias(one->shape->type, other->shape->type))
        return false;
  if (builder->scop->source->dialect.strict_aliasing)
    require(builder, "LW_TYPES_ARE_APART");
  return builder->scop->source->dialect.strict_aliasing;
}

static void separate(Builder *builder, Group *a, Group *b) {
  if ((!a->is_written && !b->is_written) ||
      (a == b ? a->row_step < 0 : are_surely_apart(builder, a, b)))
    return;
  if (span_of(builder, a) && span_of(builder, b)) {
    OverlapTest *test = arena_make(builder->arena, OverlapTest);
    *test = (OverlapTest){a->span, b->span};
    g_ptr_array_add(builder->scop->overlap_tests, test);
  } else if (a == b) {
    obstruct(builder, first_use(a),
             "the rows of `%s` may overlap, and which are used depends on data",
             a->shape->root->label);
  } else if (!differ_in_type(builder, a, b) && !is_obstructed(builder)) {
    const Group *unknown = a->span ? b : a;
    obstruct(builder, first_use(unknown),
             "`%s` may overlap `%s`, and how far it reaches depends on data",
             unknown->shape->root->label, (unknown == a ? b : a)->shape->root->label);
    builder->obstacle->depends_on_data = true;
  }
}

/* Whether a store in the group may replace a row pointer, or what the prologue has loaded. */
static bool may_replace_loads(const Builder *builder, const Group *group) {
  for_each (Array, stored, group->arrays)
    for_each (Array, loaded, builder->scop->arrays)
      if (stored->is_written && !loaded->is_written &&
          (loaded->early_read ? builder->may_be_stale
                              : loaded->shape->type->kind == TYPE_POINTER) &&
          places_may_alias(builder, stored->shape, loaded->shape))
        return true;
  return false;
}

void find_overlaps(Builder *builder) {
  GPtrArray *groups = arena_list(builder->arena);
  for_each (Array, array, builder->scop->arrays) {
    if (!array->accesses->len)
      continue;
    Group *group = group_of(builder, groups, array->shape);
    g_ptr_array_add(group->arrays, array);
    g_ptr_array_extend(group->accesses, array->accesses, NULL, NULL);
    group->is_written |= array->is_written;
  }
  for_each (Group, group, groups) {
    check_members(builder, group);
    for (guint i = group_index; i < groups->len && !is_obstructed(builder); i++)
      separate(builder, group, groups->pdata[i]);
  }
  for_each (Group, group, groups)
    if (group->span && group->span->table_depth)
      group->span->may_hide_rows = may_replace_loads(builder, group);
  if (builder->scop->overlap_tests->len > MAX_OVERLAP_TESTS)
    obstruct(builder, builder->scop->first, "it would need more than %d overlap tests",
             MAX_OVERLAP_TESTS);
}
