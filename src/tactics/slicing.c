/* Runs slices side by side. A slice's label may be coarsened at will, so only as much of it is used
   as gives the threads work, and inside it the instances keep their order. Slices that share cache
   lines go to a thread in blocks or, if they are few, into the lanes of a vector. */
#include "closure/lattice.h"
#include "closure/slices.h"
#include "tactics/strategies.h"
#include "transform/chains.h"

enum {
  MOST_LANES = 32,
  CELLS_IN_LINE = 16,
  BLOCK_OF_LOOPS = 256,   /* slices, when each is a loop */
  BLOCK_OF_POINTS = 4096, /* or a few instances */
  HEAVY_STATEMENT = 200,  /* costs more than fetching a line from another core */
  WORTH_FOLLOWING = 45,   /* and this, more than jumping about in an array */
  SLICE_LOOPS = 2,
};

/* A piece on which the label is one formula. */
typedef struct {
  Piece *piece;
  const Piece *whole;
  isl_multi_aff *label;
} Labelled;

/* One dimension of the label. */
typedef struct {
  int index;
  long width;          /* the least among the deepest pieces */
  bool is_interleaved; /* neighbouring values write neighbouring cells */
  bool has_loops;      /* for one value, some piece has many instances */
} Measure;

static GPtrArray *labelled_pieces(const Body *body, isl_union_map *label, bool only_typical) {
  GPtrArray *all = arena_list(body->plan->arena);
  GPtrArray *pieces = body_detached(body, body->pieces, body->range.level);
  for_each (Piece, piece, pieces) {
    GPtrArray *cuts = body_cuts(body, label, body_piece_instances(body, piece_index), only_typical);
    if (!cuts)
      return NULL;
    for_each (Cut, cut, cuts) {
      Labelled *part = arena_make(body->plan->arena, Labelled);
      *part =
          (Labelled){body_piece_part(body, piece, isl_set_copy(cut->domain)), piece, cut->value};
      if (part->piece)
        g_ptr_array_add(all, part);
    }
  }
  return all->len ? all : NULL;
}

static bool writes_neighbours(const Statement *statement, isl_aff *value) {
  for_each (Access, access, statement->accesses)
    for (int d = 0; d < statement->depth && access->is_write && !access->array->is_temporary; d++) {
      Stride stride = access_stride(access, d);
      if (proven(isl_aff_involves_dims(value, isl_dim_in, d, 1)) &&
          (stride == STRIDE_UNIT || stride == STRIDE_SHORT))
        return statement_cost(statement) < HEAVY_STATEMENT;
    }
  return false;
}

/* The deepest pieces have most of the work, and so each of them must be shared out. */
static Measure measure(const SearchState *state, const Body *body, const GPtrArray *parts,
                       int index) {
  int deepest = 0, level = body->range.level;
  for_each (Labelled, part, parts)
    deepest = MAX(deepest, part->piece->depth);
  Measure found = {index, UNBOUNDED_WIDTH, false, deepest > level + 1};
  long widest = 0;
  for_each (Labelled, part, parts) {
    if (part->piece->depth < deepest)
      continue;
    g_autoptr(isl_aff) value = isl_multi_aff_get_at(part->label, index);
    long width = body_width(body, part->piece, level, value);
    widest = MAX(widest, width);
    if (state->must_pay && width == 1 &&
        body_width(body, part->piece, level, part->piece->values[level]) > MOST_LANES)
      found.width = 1;
    found.is_interleaved |= writes_neighbours(part->piece->statement, value);
    found.has_loops |= isl_aff_dim(value, isl_dim_div) > 0;
    if (part_index + 1 == parts->len ||
        ((Labelled *)parts->pdata[part_index + 1])->whole != part->whole) {
      found.width = MIN(found.width, widest);
      widest = 0;
    }
  }
  return found;
}

static void add_slice_loop(const Body *body, const GPtrArray *parts, Measure dimension, int level) {
  long block = dimension.has_loops ? BLOCK_OF_LOOPS : BLOCK_OF_POINTS;
  while (block > CELLS_IN_LINE && block * 4 > dimension.width)
    block /= 2;
  PlanLoop *loop = plan_loop_new(
      body->plan, loop_of_role(dimension.is_interleaved ? COUNTS_BLOCKS : COUNTS_SLICES, true));
  for_each (Labelled, part, parts) {
    isl_aff *value = isl_multi_aff_get_at(part->label, dimension.index);
    if (dimension.is_interleaved)
      value = isl_aff_floor(isl_aff_scale_down_ui(value, block));
    piece_insert_level(body->plan, part->piece, level, loop, value);
  }
}

/* Adds the threaded loops, and returns how many iterations the first has; 0 if there is none.
   `lanes` becomes the number of interleaved slices, if those are few. */
static long add_slice_loops(const SearchState *state, const Body *body, const GPtrArray *parts,
                            long *lanes) {
  Measure chosen[SLICE_LOOPS];
  int count = 0;
  for (int d = 0; d < isl_multi_aff_size(((Labelled *)parts->pdata[0])->label); d++) {
    Measure found = measure(state, body, parts, d);
    bool has_enough = count && chosen[0].width > MOST_LANES;
    if (found.width > MOST_LANES) {
      if (!has_enough || (chosen[0].is_interleaved && !found.is_interleaved))
        chosen[0] = found;
      count = 1;
    } else if (found.is_interleaved) {
      *lanes = MAX(*lanes, found.width);
    } else if (found.width > 1 && !has_enough && count < SLICE_LOOPS) {
      chosen[count++] = found;
    }
  }
  for (int i = count; i-- > 0;)
    add_slice_loop(body, parts, chosen[i], body->range.level);
  return count ? chosen[0].width : 0;
}

/* { [counters outside] -> [counter] } of the iterations in which all the pieces run. */
static isl_map *common_iterations(const Plan *plan, Nest nest) {
  isl_set *common = NULL;
  for (guint p = nest.first; p < nest.end; p++) {
    isl_set *points = nest_points(plan, (Nest){p, p + 1, nest.level});
    common = common ? isl_set_intersect(common, points) : points;
  }
  return isl_map_move_dims(isl_map_from_range(common), isl_dim_in, 0, isl_dim_out, 0, nest.level);
}

/* The instances for which the loop's counter may take this value. Takes `value`. */
static isl_set *has_iteration(const Piece *piece, isl_map *iterations, isl_aff *value) {
  int level = isl_map_dim(iterations, isl_dim_in);
  return isl_set_preimage_multi_aff(
      isl_set_flatten(isl_map_wrap(isl_map_copy(iterations))),
      isl_multi_aff_flat_range_product(piece_counters(piece, 0, level),
                                       isl_multi_aff_from_aff(value)));
}

/* Runs an innermost loop in whole groups of `lanes` iterations, and then what is left over. */
static bool put_in_lanes(Body *body, Nest nest, long lanes) {
  Plan *plan = body->plan;
  int level = nest.level;
  g_autoptr(isl_map) iterations = common_iterations(plan, nest);
  g_autoptr(isl_pw_multi_aff) firsts = isl_map_lexmin_pw_multi_aff(
      isl_map_intersect_params(isl_map_copy(iterations), isl_set_copy(body->typical)));
  g_autoptr(isl_multi_aff) first = affine_tuple_of(firsts);
  if (!first)
    return false;
  PlanLoop *groups = plan_loop_new(plan, loop_of_role(COUNTS_LANE_GROUPS, false));
  PlanLoop *lane = plan_loop_new(plan, *nest_loop(plan, nest));
  lane->is_vector = true;
  GPtrArray *whole = arena_list(plan->arena), *left_over = arena_list(plan->arena);
  for (guint p = nest.first; p < nest.end; p++) {
    const Piece *piece = plan_piece(plan, p);
    g_autoptr(isl_aff) start =
        isl_aff_pullback_multi_aff(isl_multi_aff_get_at(first, 0), piece_counters(piece, 0, level));
    g_autoptr(isl_aff) group = isl_aff_floor(isl_aff_scale_down_ui(
        isl_aff_sub(isl_aff_copy(piece->values[level]), isl_aff_copy(start)), lanes));
    isl_aff *low = isl_aff_add(affine_times(isl_aff_copy(group), lanes), isl_aff_copy(start));
    isl_set *fills = has_iteration(piece, iterations,
                                   isl_aff_add_constant_si(isl_aff_copy(low), (int)lanes - 1));
    Piece model = *piece;
    model.domain =
        body_own(body, isl_set, isl_set_intersect(fills, has_iteration(piece, iterations, low)));
    if (piece->statement->inner_depth || !proven(isl_set_is_subset(model.domain, piece->domain)))
      return false;
    model.loops[level] = lane;
    Piece *grouped = plan_piece_new(plan, &model);
    piece_insert_level(plan, grouped, level, groups, isl_aff_copy(group));
    g_ptr_array_add(whole, grouped);
    Piece *rest = body_piece_part(
        body, piece, isl_set_subtract(isl_set_copy(piece->domain), isl_set_copy(model.domain)));
    if (rest)
      g_ptr_array_add(left_over, rest);
  }
  g_ptr_array_extend(whole, left_over, NULL, NULL);
  Body inner = {.plan = plan, .range = nest};
  bool is_done = body_replace(&inner, whole);
  body->range.end += inner.range.end - nest.end;
  return is_done;
}

static bool add_lanes(Body *body, long lanes) {
  bool has_lanes = false;
  for (guint end = body->range.end; end > body->range.first;) {
    int level = plan_piece(body->plan, --end)->depth - 1;
    if (level < body->range.level)
      continue;
    Nest nest = plan_nest(body->plan, end, level);
    if (!nest_is_innermost(body->plan, nest))
      continue;
    end = nest.first;
    has_lanes |= !nest_loop(body->plan, nest)->is_vector && put_in_lanes(body, nest, lanes);
  }
  return has_lanes;
}

static bool slice_by_label(SearchState *state, Body *body, isl_union_map *label, bool only_typical,
                           bool needs_many) {
  search_start_budget(state, body);
  GPtrArray *parts = labelled_pieces(body, label, only_typical);
  GPtrArray *pieces = arena_list(body->plan->arena);
  long lanes = 0;
  long shared = parts ? add_slice_loops(state, body, parts, &lanes) : 0;
  /* A processor overlaps a few interleaved recurrences by itself. */
  lanes = state->must_pay ? 0 : lanes;
  for (guint i = 0; parts && i < parts->len; i++)
    g_ptr_array_add(pieces, ((Labelled *)parts->pdata[i])->piece);
  bool is_sliced = (needs_many ? shared > MOST_LANES : shared || lanes > 1) &&
                   body_replace(body, body_without_gaps(body, pieces));
  if (is_sliced) {
    body_add_vectors(body);
    is_sliced = (lanes > 1 && add_lanes(body, lanes)) || shared;
  }
  if (!budget_end(body->plan->scop->ctx))
    is_sliced = search_fail(state, "its slices are too complex for the budget");
  if (!is_sliced)
    body_restore(body);
  return is_sliced;
}

bool slice_by_lattice(SearchState *state, Body *body, bool needs_many) {
  g_autoptr(Graph) graph = graph_new(body->dependences, body->instances);
  g_autoptr(isl_union_map) label = lattice_label(graph, &state->closure);
  return slice_by_label(state, body, label, true, needs_many);
}

/* An inexact label may put nearly all the instances in one slice. */
bool slice_by_closure(SearchState *state, Body *body) {
  g_autoptr(Slices) slices = slices_find(body->instances, body->dependences, &state->closure);
  if (slices->accuracy != ACCURACY_EXACT)
    return search_fail(state,
                       "no slices were found: they have no affine label, and are not separate "
                       "chains or trees");
  if (!slices->several)
    return search_fail(state, "its dependences join all its iterations into one slice");
  return slice_by_label(state, body, slices->label, true, false) ||
         slice_by_label(state, body, slices->label, false, false) ||
         search_fail(state, "its slices are too few or too uneven to share out");
}

static bool has_several_roots(const Body *body, const Chains *chains) {
  int level = body->range.level;
  isl_set *roots =
      isl_set_intersect_params(isl_set_copy(chains->roots), isl_set_copy(body->typical));
  g_autoptr(isl_map) by_outside =
      isl_map_move_dims(isl_map_from_range(roots), isl_dim_in, 0, isl_dim_out, 0, level);
  return isl_map_is_single_valued(by_outside) == isl_bool_false;
}

/* A fixed gap is the lattice's, and would always take the loop's serial path. */
static bool is_worth_following(const SearchState *state, const Body *body, const Chains *chains) {
  if (chains->gap)
    return isl_pw_aff_is_cst(chains->gap) == isl_bool_false;
  int cost = 0;
  for_each (Piece, piece, body->pieces)
    cost +=
        piece->depth > body->range.level + 1 ? WORTH_FOLLOWING : statement_cost(piece->statement);
  return !state->must_pay || cost >= WORTH_FOLLOWING;
}

bool slice_by_following(SearchState *state, Body *body) {
  search_start_budget(state, body);
  g_autoptr(Chains) chains = nest_chains(body->plan, body->range);
  bool is_followed =
      chains && has_several_roots(body, chains) && is_worth_following(state, body, chains);
  if (is_followed) {
    GPtrArray *pieces = body_detached(body, body->pieces, body->range.level);
    ((Piece *)pieces->pdata[0])->loops[body->range.level]->is_followed = true;
    is_followed = body_replace(body, pieces);
  }
  if (is_followed)
    body_add_vectors(body);
  if (budget_end(body->plan->scop->ctx) && is_followed)
    return true;
  body_restore(body);
  return false;
}
