/* From pieces to a relation, and from functions on that relation back to pieces. */
#include "closure/body.h"
#include "transform/verify.h"

enum { TYPICAL_SIZE = 64, MAX_CUTS = 12 };

const char *body_piece_name(const Body *body, guint index) {
  const Statement *statement = ((Piece *)body->pieces->pdata[index])->statement;
  const char *label = statement_label(body->plan->scop, statement);
  int rank = 0;
  for_each (Piece, piece, body->pieces)
    rank += piece_index <= index && piece->statement == statement;
  return rank > 1 ? arena_printf(body->plan->arena, "%s_%d", label, rank) : label;
}

isl_set *body_piece_instances(const Body *body, guint index) {
  isl_set *domain = isl_set_copy(((Piece *)body->pieces->pdata[index])->domain);
  return body_own(body, isl_set, isl_set_set_tuple_name(domain, body_piece_name(body, index)));
}

/* Each parameter is large unless the run-time tests, or the loops' own bounds, forbid that. */
static isl_set *typical_parameters(const Body *body) {
  isl_set *typical = isl_set_from_basic_set(
      isl_set_simple_hull(isl_set_remove_divs(isl_set_copy(body->plan->scop->context))));
  g_autoptr(isl_set) running = isl_union_set_params(isl_union_set_copy(body->instances));
  for (int p = 0; p < isl_set_dim(typical, isl_dim_param); p++) {
    g_autoptr(isl_set) larger =
        isl_set_lower_bound_si(isl_set_copy(typical), isl_dim_param, p, TYPICAL_SIZE);
    if (isl_set_is_disjoint(larger, running) == isl_bool_false) {
      isl_set_free(typical);
      typical = g_steal_pointer(&larger);
    }
  }
  return typical;
}

Body body_new(Plan *plan, Nest range) {
  isl_set *context = plan->scop->context;
  Body body = {.plan = plan, .range = range, .pieces = arena_list(plan->arena)};
  isl_union_set *instances = isl_union_set_empty(isl_set_get_space(context));
  isl_union_map *dependences = isl_union_map_empty(isl_set_get_space(context));
  for (guint p = range.first; p < range.end; p++)
    g_ptr_array_add(body.pieces, plan_piece(plan, p));
  for_each (Piece, source, body.pieces) {
    instances =
        isl_union_set_add_set(instances, isl_set_copy(body_piece_instances(&body, source_index)));
    for_each (Piece, sink, body.pieces) {
      g_autoptr(isl_map) pairs = pieces_pairs(plan, source, sink, range.level);
      if (isl_map_n_basic_map(pairs) <= 0)
        continue;
      isl_map *named = isl_map_gist_params(isl_map_copy(pairs), isl_set_copy(context));
      named = isl_map_set_tuple_name(named, isl_dim_in, body_piece_name(&body, source_index));
      named = isl_map_set_tuple_name(named, isl_dim_out, body_piece_name(&body, sink_index));
      dependences = isl_union_map_add_map(dependences, named);
    }
  }
  body.instances = body_own(&body, isl_union_set, instances);
  body.dependences = body_own(&body, isl_union_map,
                              isl_union_map_coalesce(relation_within(dependences, instances)));
  isl_union_map_free(dependences);
  body.typical = body_own(&body, isl_set, typical_parameters(&body));
  return body;
}

typedef struct {
  const Body *body;
  GPtrArray *cuts;
} Cutter;

static isl_stat add_cut(isl_set *domain, isl_multi_aff *value, void *data) {
  Cutter *cutter = data;
  Cut *cut = arena_make(cutter->body->plan->arena, Cut);
  cut->domain = body_own(cutter->body, isl_set, isl_set_reset_tuple_id(domain));
  cut->value =
      body_own(cutter->body, isl_multi_aff, isl_multi_aff_reset_tuple_id(value, isl_dim_in));
  g_ptr_array_add(cutter->cuts, cut);
  return isl_stat_ok;
}

static bool is_typical(const Body *body, isl_set *set) {
  g_autoptr(isl_set) part =
      isl_set_intersect_params(isl_set_copy(set), isl_set_copy(body->typical));
  return isl_set_is_empty(part) == isl_bool_false;
}

static void keep_typical(const Body *body, GPtrArray *cuts, isl_set *whole) {
  for (guint i = cuts->len; i-- > 0 && cuts->len > 1;)
    if (!is_typical(body, ((Cut *)cuts->pdata[i])->domain))
      g_ptr_array_remove_index(cuts, i);
  g_autoptr(isl_set) rest = isl_set_copy(whole);
  for_each (Cut, cut, cuts) {
    isl_set *part = isl_set_copy(rest);
    if (cut_index + 1 < cuts->len)
      part = isl_set_intersect(
          part, isl_set_gist_params(isl_set_copy(cut->domain), isl_set_copy(body->typical)));
    cut->domain = body_own(body, isl_set, isl_set_coalesce(part));
    rest = isl_set_subtract(rest, isl_set_copy(cut->domain));
  }
}

GPtrArray *body_cuts(const Body *body, isl_union_map *function, isl_set *set, bool only_typical) {
  Cutter found = {body, arena_list(body->plan->arena)};
  Cutter convex = {body, arena_list(body->plan->arena)};
  isl_union_map *here =
      isl_union_map_intersect_domain_space(isl_union_map_copy(function), isl_set_get_space(set));
  if (isl_union_map_n_map(here) == 0) {
    isl_union_map_free(here);
    return convex.cuts;
  }
  g_autoptr(isl_pw_multi_aff) formulas =
      isl_pw_multi_aff_coalesce(isl_pw_multi_aff_from_map(isl_map_from_union_map(here)));
  g_autoptr(isl_set) whole = isl_set_reset_tuple_id(isl_set_copy(set));
  if (isl_pw_multi_aff_foreach_piece(formulas, add_cut, &found) < 0)
    return NULL;
  if (only_typical || found.cuts->len == 1)
    keep_typical(body, found.cuts, whole);
  if (found.cuts->len == 1)
    return found.cuts;
  for_each (Cut, cut, found.cuts) {
    g_autoptr(isl_set) domain = isl_set_make_disjoint(
        isl_set_coalesce(isl_set_intersect(isl_set_copy(cut->domain), isl_set_copy(whole))));
    g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(domain);
    for (int i = 0; i < isl_basic_set_list_size(parts); i++)
      add_cut(isl_set_from_basic_set(isl_basic_set_list_get_at(parts, i)),
              isl_multi_aff_copy(cut->value), &convex);
  }
  return convex.cuts->len <= MAX_CUTS && !budget_spent(body->plan->scop->ctx) ? convex.cuts : NULL;
}

Piece *body_piece_part(const Body *body, const Piece *piece, isl_set *part) {
  g_autoptr(isl_set) domain =
      isl_set_coalesce(isl_set_intersect(isl_set_copy(piece->domain), part));
  if (isl_set_is_empty(domain) != isl_bool_false)
    return NULL;
  Piece model = *piece;
  model.domain = proven(isl_set_is_subset(piece->domain, domain)) ? piece->domain : domain;
  return plan_piece_new(body->plan, &model);
}

GPtrArray *body_detached(const Body *body, const GPtrArray *pieces, int level) {
  GPtrArray *copies = arena_list(body->plan->arena);
  for_each (Piece, piece, pieces) {
    Piece *copy = plan_piece_new(body->plan, piece);
    int shared = piece_index ? pieces_common_depth(pieces->pdata[piece_index - 1], piece) : 0;
    for (int inner = level; inner < piece->depth; inner++)
      copy->loops[inner] = inner < shared ? ((Piece *)copies->pdata[piece_index - 1])->loops[inner]
                                          : plan_loop_new(body->plan, *piece->loops[inner]);
    g_ptr_array_add(copies, copy);
  }
  return copies;
}

/* { [the first `level` counters, value] }, for typical parameters. */
static isl_set *values_of(const Body *body, const Piece *piece, int level, isl_aff *value) {
  isl_multi_aff *counters = isl_multi_aff_flat_range_product(
      piece_counters(piece, 0, level), isl_multi_aff_from_aff(isl_aff_copy(value)));
  isl_set *domain =
      isl_set_intersect_params(isl_set_copy(piece->domain), isl_set_copy(body->typical));
  return isl_set_apply(domain, isl_map_from_multi_aff(counters));
}

static long last_width(isl_set *points, int level) {
  isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(points), isl_set_copy(points));
  for (int outer = 0; outer < level; outer++)
    pairs = isl_map_equate(pairs, isl_dim_in, outer, isl_dim_out, outer);
  g_autoptr(isl_set) distances = isl_map_deltas(pairs);
  return proven(isl_set_is_empty(distances))
             ? 0
             : MIN(set_largest(distances, level), UNBOUNDED_WIDTH - 1) + 1;
}

long body_width(const Body *body, const Piece *piece, int level, isl_aff *value) {
  g_autoptr(isl_set) points = values_of(body, piece, level, value);
  return last_width(points, level);
}

static isl_set *outer_values(const Piece *piece, isl_set *instances, int level) {
  return isl_set_apply(instances, isl_map_from_multi_aff(piece_counters(piece, 0, level)));
}

/* Whether the shared loop is long even where only short pieces are in it. */
static bool has_gaps(const Body *body, const GPtrArray *pieces, int level) {
  g_autoptr(isl_set) all = NULL, of_short = NULL, of_long = NULL;
  for_each (Piece, piece, pieces) {
    g_autoptr(isl_set) points = values_of(body, piece, level, piece->values[level]);
    isl_set **kind = last_width(points, level) < UNBOUNDED_WIDTH ? &of_short : &of_long;
    isl_set *outside = isl_set_project_out(isl_set_copy(points), isl_dim_set, level, 1);
    *kind = *kind ? isl_set_union(*kind, outside) : outside;
    all = all ? isl_set_union(all, isl_set_copy(points)) : isl_set_copy(points);
  }
  if (of_short && of_long)
    return !proven(isl_set_is_subset(of_short, of_long));
  long widest = 0;
  for_each (Piece, piece, pieces)
    widest = MAX(widest, body_width(body, piece, level, piece->values[level]));
  return last_width(all, level) > 2 * widest + TYPICAL_SIZE;
}

/* The pieces that have the same range in the loop as `lead`, or else the others. */
static GPtrArray *companions(const Body *body, const GPtrArray *pieces, const Piece *lead,
                             int level, bool are_same) {
  GPtrArray *chosen = arena_list(body->plan->arena);
  g_autoptr(isl_set) range = values_of(body, lead, level, lead->values[level]);
  for_each (Piece, piece, pieces) {
    g_autoptr(isl_set) other = values_of(body, piece, level, piece->values[level]);
    if ((piece == lead || proven(isl_set_is_equal(range, other))) == are_same)
      g_ptr_array_add(chosen, piece);
  }
  return chosen;
}

/* The values of the counters outside for which some of `sinks` must wait for one of `sources`. */
static isl_set *waiting(const Body *body, const GPtrArray *sources, const GPtrArray *sinks,
                        int level) {
  const Piece *any = sinks->pdata[0];
  isl_set *all = outer_values(any, isl_set_empty(isl_set_get_space(any->domain)), level);
  for_each (Piece, source, sources)
    for_each (Piece, sink, sinks)
      all = isl_set_union(
          all,
          outer_values(sink, isl_map_range(pieces_pairs(body->plan, source, sink, level)), level));
  return body_own(body, isl_set, isl_set_coalesce(all));
}

static bool close_gaps(const Body *body, const GPtrArray *pieces, int level, GPtrArray *result);

/* Where the order differs from slice to slice, each kind of slice gets pieces of its own. */
static bool set_apart(const Body *body, const GPtrArray *pieces, int level, int splits,
                      GPtrArray *result) {
  isl_set *kind = NULL;
  for_each (Piece, lead, pieces) {
    GPtrArray *first = companions(body, pieces, lead, level, true);
    GPtrArray *others = companions(body, pieces, lead, level, false);
    kind = waiting(body, others, first, level);
    if (proven(isl_set_is_empty(kind)))
      return close_gaps(body, body_detached(body, first, level), level + 1, result) &&
             set_apart(body, others, level, splits, result);
  }
  for (int side = 0; side < 2 && pieces->len; side++) {
    GPtrArray *parts = arena_list(body->plan->arena);
    for_each (Piece, piece, pieces) {
      isl_set *in = isl_set_preimage_multi_aff(isl_set_copy(kind), piece_counters(piece, 0, level));
      Piece *part = body_piece_part(body, piece,
                                    side ? in : isl_set_subtract(isl_set_copy(piece->domain), in));
      if (part)
        g_ptr_array_add(parts, part);
    }
    if (!splits || !set_apart(body, parts, level, splits - 1, result))
      return false;
  }
  return true;
}

static bool close_gaps(const Body *body, const GPtrArray *pieces, int level, GPtrArray *result) {
  enum { SPLITS = 2 };
  for (guint next = 0; next < pieces->len;) {
    const Piece *first = pieces->pdata[next];
    GPtrArray *nest = arena_list(body->plan->arena);
    do
      g_ptr_array_add(nest, pieces->pdata[next++]);
    while (next < pieces->len && pieces_common_depth(first, pieces->pdata[next]) > level);
    if (nest->len == 1)
      g_ptr_array_add(result, (void *)first);
    else if (has_gaps(body, nest, level) ? !set_apart(body, nest, level, SPLITS, result)
                                         : !close_gaps(body, nest, level + 1, result))
      return false;
  }
  return !budget_spent(body->plan->scop->ctx);
}

GPtrArray *body_without_gaps(const Body *body, const GPtrArray *pieces) {
  GPtrArray *result = arena_list(body->plan->arena);
  return close_gaps(body, pieces, body->range.level, result) ? result : NULL;
}

static void put_in_place(Body *body, const GPtrArray *pieces) {
  Nest *range = &body->range;
  g_ptr_array_remove_range(body->plan->pieces, range->first, range->end - range->first);
  for_each (Piece, piece, pieces)
    g_ptr_array_insert(body->plan->pieces, (int)(range->first + piece_index), piece);
  range->end = range->first + pieces->len;
}

bool body_replace(Body *body, const GPtrArray *pieces) {
  if (!pieces || !pieces->len || pieces->len > MAX_BODY_PIECES ||
      budget_spent(body->plan->scop->ctx))
    return false;
  g_autoptr(GPtrArray) before = g_ptr_array_new();
  for (guint p = body->range.first; p < body->range.end; p++)
    g_ptr_array_add(before, plan_piece(body->plan, p));
  put_in_place(body, pieces);
  bool is_legal = plan_verify_nest(body->plan, body->range, NULL);
  if (!is_legal)
    put_in_place(body, before);
  return is_legal;
}

void body_restore(Body *body) { put_in_place(body, body->pieces); }

void body_add_vectors(const Body *body) {
  const Plan *plan = body->plan;
  for (guint p = body->range.first; p < body->range.end; p++) {
    const Piece *piece = plan_piece(plan, p);
    int level = piece->depth - 1;
    if (level < body->range.level)
      continue;
    Nest nest = plan_nest(plan, p, level);
    bool is_wanted = nest.first == p && nest_is_innermost(plan, nest) &&
                     body_width(body, piece, level, piece->values[level]) > 1;
    for (guint inside = nest.first; inside < nest.end; inside++)
      is_wanted &= !plan_piece(plan, inside)->statement->inner_depth;
    for_each (Dependence, dependence, plan->scop->dependences)
      is_wanted = is_wanted && !nest_carries(plan, nest, dependence);
    piece->loops[level]->is_vector |= is_wanted;
  }
}
