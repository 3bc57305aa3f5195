/* Lines the parts up. For each free iterator of the lead, every other part gets the function of its
   own iterators that keeps the dependences shortest, and then a shift that makes them all zero, or
   at least none negative. Any forward axes may be permuted and tiled together. */
#include "tactics/scheduler.h"

enum {
  LONGEST_SHIFT = 16,
  LARGEST_SKEW = 8,
  BACKWARD_PENALTY = 100000,
  REPEAT_PENALTY = 5000,
  FORWARD_PENALTY = 50
};

void edge_distances(const Edge *edge, isl_aff *from, isl_aff *to, long *least, long *greatest) {
  g_autoptr(isl_aff) distance = pairs_distance(edge->pairs, from, to);
  if (!value_to_long(isl_set_min_val(edge->pairs, distance), least) || *least < -LONGEST_SHIFT)
    *least = -UNBOUNDED;
  if (!value_to_long(isl_set_max_val(edge->pairs, distance), greatest) || *greatest > LONGEST_SHIFT)
    *greatest = UNBOUNDED;
  *least = MIN(*least, LONGEST_SHIFT);
}

static void add_candidate(Scheduler *scheduler, GPtrArray *candidates, isl_aff *value) {
  value = own(scheduler, isl_aff, isl_aff_set_constant_si(value, 0));
  for_each (isl_aff, other, candidates)
    if (proven(isl_aff_plain_is_equal(other, value)))
      return;
  if (value && !isl_aff_dim(value, isl_dim_div))
    g_ptr_array_add(candidates, value);
}

/* 1 or -1 if the subscript is that multiple of the value, apart from what is fixed; else 0. */
static int orientation(const Part *part, isl_aff *subscript, isl_aff *value) {
  for (int sign = 1; subscript && sign >= -1 && !subspace_has(&part->fixed, value); sign -= 2) {
    g_autoptr(isl_aff) rest =
        isl_aff_sub(affine_times(isl_aff_copy(subscript), sign), isl_aff_copy(value));
    if (subspace_has(&part->fixed, rest))
      return sign;
  }
  return 0;
}

static bool is_simple(isl_aff *function) {
  int used = 0;
  for (int d = 0; d < isl_aff_dim(function, isl_dim_in); d++)
    used += (int)ABS(affine_coefficient(function, d));
  return used <= 1;
}

static void match_subscripts(Scheduler *scheduler, GPtrArray *candidates, const Part *part,
                             const Part *placed, isl_aff *value) {
  for_each (Access, theirs, placed->piece.statement->accesses)
    for_each (Access, ours, part->piece.statement->accesses)
      for (int d = 0; ours->array == theirs->array && d < isl_map_dim(ours->relation, isl_dim_out);
           d++) {
        g_autoptr(isl_aff) model = access_subscript(theirs, d),
                           subscript = access_subscript(ours, d);
        int sign = subscript && is_simple(subscript) ? orientation(placed, model, value) : 0;
        if (sign)
          add_candidate(scheduler, candidates, affine_times(isl_aff_copy(subscript), sign));
      }
}

/* Statements that fill arrays of one rank, as the two halves of a factorization do, tile alike. */
static void match_targets(Scheduler *scheduler, GPtrArray *candidates, const Part *part,
                          const Part *lead, isl_aff *value) {
  const Access *ours = statement_target(part->piece.statement);
  const Access *theirs = statement_target(lead->piece.statement);
  int rank = ours && theirs ? isl_map_dim(ours->relation, isl_dim_out) : 0;
  for (int d = 0; d < rank && rank == isl_map_dim(theirs->relation, isl_dim_out); d++) {
    g_autoptr(isl_aff) model = access_subscript(theirs, d), subscript = access_subscript(ours, d);
    int sign = subscript && is_simple(subscript) ? orientation(lead, model, value) : 0;
    if (sign)
      add_candidate(scheduler, candidates, affine_times(isl_aff_copy(subscript), sign));
  }
}

static long misfit(const Group *group, isl_aff **values, guint index, long limit) {
  long penalty = 0;
  for_each (Edge, edge, group->edges) {
    if ((edge->from != index && edge->to != index) || !values[edge->from] || !values[edge->to] ||
        penalty >= limit)
      continue;
    long least, greatest;
    edge_distances(edge, values[edge->from], values[edge->to], &least, &greatest);
    penalty += least == -UNBOUNDED     ? BACKWARD_PENALTY
               : greatest == UNBOUNDED ? FORWARD_PENALTY
                                       : greatest - least;
  }
  return penalty;
}

/* A part with iterators to spare should give each axis a new one. */
static bool wastes_axis(const Part *part, guint index, const Axes *axes, isl_aff *candidate) {
  Subspace taken = part->fixed;
  for (int i = 0; i < axes->count - 1; i++)
    subspace_add(&taken, axes->axes[i].values[index]);
  return part_free_count(part) >= axes->count && subspace_has(&taken, candidate);
}

static void place(Scheduler *scheduler, const Group *group, Axes *axes, guint index, guint beside) {
  Axis *axis = &axes->axes[axes->count - 1];
  const Part *part = part_at(group, index);
  const Statement *statement = part->piece.statement;
  GPtrArray *candidates = arena_list(scheduler->arena);
  bool shares_loop =
      axis->iterator < statement->depth && statement->loops[axis->iterator] == axis->origin;
  if (shares_loop)
    add_candidate(scheduler, candidates, statement_iterator(statement, axis->iterator));
  match_targets(scheduler, candidates, part, part_at(group, axes->lead), axis->values[axes->lead]);
  guint favourites = candidates->len;
  match_subscripts(scheduler, candidates, part, part_at(group, beside), axis->values[beside]);
  for (int d = 0; d < statement->depth; d++)
    if (part_is_free(part, d))
      add_candidate(scheduler, candidates, statement_iterator(statement, d));
  add_candidate(scheduler, candidates,
                isl_aff_zero_on_domain_space(isl_set_get_space(statement->domain)));
  isl_aff *best = NULL;
  long least = G_MAXINT64;
  for_each (isl_aff, candidate, candidates) {
    axis->values[index] = candidate;
    long penalty = least ? misfit(group, axis->values, index, least) : 0;
    if (penalty >= FORWARD_PENALTY)
      penalty += REPEAT_PENALTY *
                 (2L * wastes_axis(part, index, axes, candidate) + (candidate_index >= favourites));
    if (penalty < least)
      best = candidate;
    least = MIN(least, penalty);
  }
  axis->values[index] = best;
}

/* Parts that are tied to those already placed come first. */
static void align(Scheduler *scheduler, const Group *group, Axes *axes) {
  const Axis *axis = &axes->axes[axes->count - 1];
  for (guint placed = 1; placed < group->parts->len; placed++) {
    guint next = G_MAXUINT, beside = axes->lead;
    for_each (Edge, edge, group->edges)
      if (!axis->values[edge->from] != !axis->values[edge->to]) {
        guint new = axis->values[edge->from] ? edge->to : edge->from;
        if (next != G_MAXUINT &&
            part_free_count(part_at(group, new)) <= part_free_count(part_at(group, next)))
          continue;
        next = new;
        beside = edge->from + edge->to - new;
      }
    for (guint i = 0; next == G_MAXUINT; i++)
      next = axis->values[i] ? next : i;
    place(scheduler, group, axes, next, beside);
  }
}

bool edge_has_accumulator(const Group *group, const Edge *edge) {
  if (!edge->update)
    return false;
  for_each (Part, part, group->parts)
    for_each (Access, access, part->piece.statement->accesses)
      if (access->array == edge->update->array &&
          (access->update != edge->update->update || !part_fixes_cell(part, access)))
        return false;
  return true;
}

/* Shifted apart, two statements of one body would need an array for their scalar. */
static bool passes_scalar(const Group *group, const Edge *edge) {
  const Statement *from = part_at(group, edge->from)->piece.statement;
  const Statement *to = part_at(group, edge->to)->piece.statement;
  return edge->passes_temporary && from->depth == to->depth &&
         statements_common_depth(from, to) == to->depth;
}

/* Bellman-Ford: shifts that make every distance at least zero and, if `exactly`, at most zero. */
static bool find_shifts(const Group *group, long (*distances)[2], bool exactly, long *shifts) {
  memset(shifts, 0, group->parts->len * sizeof *shifts);
  for (guint round = 0; round <= group->parts->len; round++) {
    bool has_moved = false;
    for_each (Edge, edge, group->edges) {
      long *from = &shifts[edge->from], *to = &shifts[edge->to];
      long least = distances[edge_index][0], greatest = distances[edge_index][1];
      bool is_tight = exactly ? !edge_has_accumulator(group, edge)
                              : !least && !greatest && passes_scalar(group, edge);
      if (least == -UNBOUNDED || (is_tight && least != greatest))
        return false;
      has_moved |= *to + least < *from || (is_tight && *to + least > *from);
      *to = MAX(*to, *from - least);
      *from = is_tight ? *to + least : *from;
    }
    if (!has_moved)
      return true;
  }
  return false;
}

static void settle(Scheduler *scheduler, const Group *group, Axis *axis, guint lead) {
  g_autofree long(*distances)[2] = g_malloc0_n(group->edges->len + 1, sizeof *distances);
  g_autofree long *shifts = g_new(long, group->parts->len);
  for_each (Edge, edge, group->edges) {
    edge_distances(edge, axis->values[edge->from], axis->values[edge->to],
                   &distances[edge_index][0], &distances[edge_index][1]);
    if (distances[edge_index][0] == -UNBOUNDED)
      return;
  }
  axis->is_parallel = find_shifts(group, distances, true, shifts);
  axis->is_forward = axis->is_parallel || find_shifts(group, distances, false, shifts);
  for (guint i = 0; axis->is_forward && i < group->parts->len; i++)
    axis->values[i] = own(
        scheduler, isl_aff,
        isl_aff_add_constant_si(isl_aff_copy(axis->values[i]), (int)(shifts[i] - shifts[lead])));
}

static isl_aff **values_new(Scheduler *scheduler, const Group *group) {
  return arena_keep(scheduler->arena, (void *)g_new0(isl_aff *, group->parts->len), g_free);
}

isl_aff **values_sum(Scheduler *scheduler, const Group *group, isl_aff **a, isl_aff **b,
                     long times) {
  isl_aff **sum = values_new(scheduler, group);
  for (guint i = 0; i < group->parts->len; i++)
    sum[i] = own(scheduler, isl_aff,
                 isl_aff_add(isl_aff_copy(a[i]), affine_times(isl_aff_copy(b[i]), times)));
  return sum;
}

/* The loop as written is forward whenever the loops round it are fixed as written. */
static void align_as_written(Scheduler *scheduler, const Group *group, Axis *axis, guint lead) {
  Axis written = {axis->iterator, axis->origin, values_new(scheduler, group), false, false, false};
  for_each (Part, part, group->parts) {
    const Statement *statement = part->piece.statement;
    if (statement->depth <= axis->iterator || statement->loops[axis->iterator] != axis->origin)
      return;
    written.values[part_index] =
        own(scheduler, isl_aff, statement_iterator(statement, axis->iterator));
  }
  settle(scheduler, group, &written, lead);
  if (written.is_forward)
    *axis = written;
}

/* In `c[i + j] += ...` it is i + j that is parallel, and along which loads can be shared. */
static void follow_target(Scheduler *scheduler, const Group *group, Axis *axis) {
  const Statement *statement = part_at(group, 0)->piece.statement;
  const Access *target = statement_target(statement);
  int rank = target ? isl_map_dim(target->relation, isl_dim_out) : 0;
  if (group->parts->len > 1 || !rank || !target->update || axis->iterator != statement->depth - 1 ||
      part_extent(part_at(group, 0), axis->iterator) < UNBOUNDED)
    return;
  isl_aff *subscript = own(scheduler, isl_aff, access_subscript(target, rank - 1));
  if (!subscript || is_simple(subscript) || isl_aff_dim(subscript, isl_dim_div) ||
      affine_coefficient(subscript, axis->iterator) != 1)
    return;
  Axis skewed = {axis->iterator, axis->origin, values_new(scheduler, group), false, false, true};
  skewed.values[0] = subscript;
  settle(scheduler, group, &skewed, 0);
  if (skewed.is_parallel)
    *axis = skewed;
}

Axes *axes_find(Scheduler *scheduler, const Group *group) {
  Axes *axes = arena_make(scheduler->arena, Axes);
  const Part *lead = part_at(group, axes->lead = group_lead(group));
  const Statement *statement = lead->piece.statement;
  Subspace taken = lead->fixed;
  for (int d = 0; d < statement->depth; d++) {
    if (subspace_has_iterator(&taken, d))
      continue;
    Axis *axis = &axes->axes[axes->count++];
    *axis = (Axis){.iterator = d, .origin = statement->loops[d]};
    align_as_written(scheduler, group, axis, axes->lead);
    Axis written = *axis;
    if (!written.is_parallel && (group->parts->len > 1 || !written.values)) {
      *axis = (Axis){d, statement->loops[d], values_new(scheduler, group), false, false, false};
      axis->values[axes->lead] = own(scheduler, isl_aff, statement_iterator(statement, d));
      align(scheduler, group, axes);
      settle(scheduler, group, axis, axes->lead);
    }
    if (written.is_forward && !axis->is_forward)
      *axis = written;
    follow_target(scheduler, group, axis);
    subspace_add(&taken, axis->values[axes->lead]);
  }
  return axes;
}

/* Makes an axis forward by adding small multiples of up to two forward axes before it. */
bool axis_skew(Scheduler *scheduler, const Group *group, Axes *axes, int index) {
  Axis *axis = &axes->axes[index], *bases[2] = {NULL, NULL};
  for (Axis *earlier = axes->axes; earlier < axis; earlier++)
    if (earlier->is_forward && !earlier->is_parallel)
      bases[bases[0] != NULL] = earlier;
  for (int second = 0; bases[0] && second <= (bases[1] ? 2 : 0); second++)
    for (int first = !second; first <= LARGEST_SKEW && !axis->is_forward; first++) {
      Axis skewed = *axis;
      skewed.is_skewed = true;
      skewed.values = values_sum(scheduler, group, axis->values, bases[0]->values, first);
      if (second)
        skewed.values = values_sum(scheduler, group, skewed.values, bases[1]->values, second);
      settle(scheduler, group, &skewed, axes->lead);
      if (skewed.is_forward)
        *axis = skewed;
    }
  return axis->is_forward;
}

Axis *axis_of_iterator(Axes *axes, int iterator) {
  for (int i = 0; i < axes->count; i++)
    if (axes->axes[i].iterator == iterator)
      return &axes->axes[i];
  return NULL;
}
