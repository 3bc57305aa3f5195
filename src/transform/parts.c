/* Questions about the parts of a Plan. */
#include "transform/parts.h"

#include "support/intern.h"

int band_depth(const Plan *plan, Nest nest) {
  return pieces_common_depth(plan_piece(plan, nest.first), plan_piece(plan, nest.end - 1)) -
         nest.level;
}

Nest plan_part(const Plan *plan, guint first, int level) {
  return plan_piece(plan, first)->depth > level ? plan_nest(plan, first, level)
                                                : (Nest){first, first + 1, level};
}

const char *part_label(const Plan *plan, Nest part) {
  const Piece *piece = plan_piece(plan, part.first);
  return piece->depth > part.level ? nest_label(plan, part)
                                   : statement_label(plan->scop, piece->statement);
}

bool nest_holds(Nest outer, Nest inner) {
  return outer.level < inner.level && outer.first <= inner.first && inner.end <= outer.end;
}

bool nest_is_innermost(const Plan *plan, Nest nest) {
  for (guint i = nest.first; i < nest.end; i++)
    if (plan_piece(plan, i)->depth > nest.level + 1)
      return false;
  return true;
}

PlanLoop labelled_loop(const Plan *plan, const char *label, const Loop *origin) {
  g_autofree char *stem = g_strndup(label, strcspn(label, "."));
  for_each (Loop, loop, plan->scop->loops)
    if (g_str_equal(source_loop_label(plan->scop, loop), stem))
      origin = loop;
  label = intern(label);
  if (strstr(label, ".wave"))
    return (PlanLoop){.name = "wave", .labels = label, .is_wavefront = true};
  for (LoopRole role = COUNTS_SLICES; role < LOOP_ROLES; role++) {
    PlanLoop loop = loop_of_role(role, false);
    loop.labels = label;
    if (strchr(label, '.') && g_str_has_prefix(strchr(label, '.') + 1, loop.name))
      return loop;
  }
  g_autofree char *name =
      g_strconcat(origin ? origin->name : "step", strstr(label, ".tile") ? "_tile" : "", NULL);
  return (PlanLoop){.name = intern(name), .labels = label, .origin = origin};
}

bool values_are_equal(isl_aff *a, isl_aff *b) {
  g_autoptr(isl_aff) difference = isl_aff_sub(isl_aff_copy(a), isl_aff_copy(b));
  return proven(isl_aff_plain_is_zero(difference));
}

void piece_set_value(Plan *plan, Piece *piece, int level, isl_aff *value) {
  piece->values[level] = arena_own(plan->arena, isl_aff, value);
}

void piece_insert_level(Plan *plan, Piece *piece, int level, PlanLoop *loop, isl_aff *value) {
  for (int inner = piece->depth++; inner > level; inner--) {
    piece->loops[inner] = piece->loops[inner - 1];
    piece->values[inner] = piece->values[inner - 1];
  }
  piece->loops[level] = loop;
  piece_set_value(plan, piece, level, value);
}

isl_multi_aff *piece_counters(const Piece *piece, int first, int count) {
  isl_multi_aff *counters =
      isl_multi_aff_zero(isl_space_from_domain(isl_set_get_space(piece->domain)));
  for (int level = first; level < first + count; level++)
    counters = isl_multi_aff_flat_range_product(
        counters, isl_multi_aff_from_aff(isl_aff_copy(piece->values[level])));
  return counters;
}

static isl_map *counters_map(const Piece *piece, int first, int count) {
  return isl_map_from_multi_aff(piece_counters(piece, first, count));
}

static isl_set *no_points(const Plan *plan, int dimensions) {
  isl_space *space = isl_space_set_from_params(isl_set_get_space(plan->scop->context));
  return isl_set_empty(isl_space_add_dims(space, isl_dim_set, dimensions));
}

isl_set *nest_points(const Plan *plan, Nest nest) {
  isl_set *points = no_points(plan, nest.level + 1);
  for (guint i = nest.first; i < nest.end; i++) {
    const Piece *piece = plan_piece(plan, i);
    points = isl_set_union(
        points, isl_set_apply(isl_set_copy(piece->domain), counters_map(piece, 0, nest.level + 1)));
  }
  return isl_set_coalesce(points);
}

static isl_set *pieces_distances(const Dependence *dependence, const Piece *source,
                                 const Piece *sink, int level, int count) {
  isl_map *pairs = isl_set_unwrap(pairs_between(dependence, source, sink));
  pairs = isl_map_apply_domain(pairs, counters_map(source, 0, level + count));
  isl_set *distances =
      isl_map_deltas(isl_map_apply_range(pairs, counters_map(sink, 0, level + count)));
  for (int outer = 0; outer < level; outer++)
    distances = isl_set_fix_si(distances, isl_dim_set, outer, 0);
  return isl_set_project_out(distances, isl_dim_set, 0, level);
}

isl_set *parts_distances(const Plan *plan, Nest from, Nest to, int count) {
  isl_set *distances = no_points(plan, count);
  for_each (Dependence, dependence, plan->scop->dependences)
    for (guint a = from.first; a < from.end; a++)
      for (guint b = to.first;
           plan_piece(plan, a)->statement == dependence->source->statement && b < to.end; b++)
        if (plan_piece(plan, b)->statement == dependence->sink->statement)
          distances =
              isl_set_union(distances, pieces_distances(dependence, plan_piece(plan, a),
                                                        plan_piece(plan, b), from.level, count));
  return distances;
}
