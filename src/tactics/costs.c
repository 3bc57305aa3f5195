/* What a Plan must earn, and what it costs to make an axis the innermost loop, in rough cycles for
   each instance. */
#include "model/verdict.h"
#include "tactics/pipeline.h"
#include "tactics/scheduler.h"
#include "transform/parts.h"

double stride_cycles(Stride stride) {
  static const double cycles[] = {
      [STRIDE_NONE] = 0, [STRIDE_UNIT] = 0.25, [STRIDE_SHORT] = 0.6, [STRIDE_LONG] = 4};
  return cycles[stride];
}

bool access_is_transposable(const Access *access, int along, int across) {
  const Type *type = access->place->type;
  return along >= 0 && across >= 0 && access->index && access->is_bound &&
         !access->array->is_temporary && type_is_arithmetic(type) &&
         (type->bytes == 4 || type->bytes == 8) && access_stride(access, along) == STRIDE_UNIT &&
         access_stride(access, across) == STRIDE_LONG;
}

static bool is_out_of_line(const Node *node, const void *spared) {
  return node->kind == NODE_CALL && node != spared && node->function->is_library &&
         !node_is_square_root(node) && !node_means(node, MEANS_ABSOLUTE);
}

static bool has_vector_code(const Statement *statement) {
  return !statement->inner_depth &&
         !node_find(statement->node, is_out_of_line, statement_norm_call(statement));
}

static bool has_vectors_as_written(const Scop *scop, const Statement *statement) {
  for_each (Access, access, statement->accesses)
    if (access_stride(access, statement->depth - 1) > STRIDE_UNIT)
      return false;
  for_each (Dependence, dependence, scop->dependences)
    if (dependence->kind == DEPENDENCE_FLOW &&
        loop_carries(scop, statement->loops[statement->depth - 1], dependence))
      return false;
  return has_vector_code(statement);
}

/* Whether the compiler's own vectors leave nothing but threads to gain. It gives up on branches
   and on many arrays that may overlap, and ours are better for a stencil. */
static bool adds_only_threads(const Plan *plan) {
  enum { MOST_STREAMS = 4 };
  const Scop *scop = plan->scop;
  int streams = 0;
  for_each (Statement, statement, scop->statements) {
    if (statement->depth &&
        (statement->is_box || statement->has_calls || !has_vectors_as_written(scop, statement)))
      return false;
    for_each (Access, access, statement->accesses)
      streams += access->place->step_count > 0;
  }
  return scop->source->dialect.vectorizes && streams <= MOST_STREAMS &&
         !plan_improves_locality(plan);
}

const Statement *plan_tiled_stencil(const Plan *plan) {
  const Statement *deepest = NULL;
  for_each (Piece, piece, plan->pieces) {
    const Statement *statement = piece->statement;
    if (!statement->depth)
      continue;
    if (!piece->depth || !piece->loops[0]->is_wavefront || statement->is_box ||
        statement->has_calls || !has_vectors_as_written(plan->scop, statement))
      return NULL;
    deepest = deepest && deepest->depth >= statement->depth ? deepest : statement;
  }
  return deepest && deepest->depth >= 3 && statement_target(deepest) &&
                 plan->scop->source->dialect.vectorizes
             ? deepest
             : NULL;
}

long plan_least_work(const Plan *plan) {
  const Target *target = target_here();
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++)
      if (piece->loops[level]->is_kernel || piece->loops[level]->is_wavefront)
        return target->packing_price;
  return adds_only_threads(plan) ? VECTOR_GAIN * target->team_price : target->guard_price;
}

int loop_gain(const PlanLoop *loop) {
  return loop->is_kernel ? KERNEL_GAIN : loop->is_vector ? VECTOR_GAIN : 1;
}

/* Takes `widths`. */
static double most_work_of(const Statement *statement, isl_set *widths) {
  double work = statement_cost(statement);
  for (int d = 0; d < statement->depth; d++)
    work *= (double)set_largest(widths, d) + 1;
  isl_set_free(widths);
  return work;
}

/* The most that one run of the loop can do; infinite unless the bounds are constants. */
static double most_work(const Plan *plan, Nest nest) {
  double work = 0;
  for (guint p = nest.first; p < nest.end; p++) {
    const Piece *piece = plan_piece(plan, p);
    isl_map *together = isl_map_from_multi_aff(piece_counters(piece, 0, nest.level));
    together = isl_map_intersect_domain(together, isl_set_copy(piece->domain));
    together = isl_map_apply_range(together, isl_map_reverse(isl_map_copy(together)));
    double own = most_work_of(piece->statement, isl_map_deltas(together));
    for (int level = nest.level; level < piece->depth; level++)
      own /= loop_gain(piece->loops[level]);
    work += own;
  }
  return work;
}

void plan_drop_idle_threads(Plan *plan) {
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++) {
      if (!piece->loops[level]->is_threaded)
        continue;
      bool is_diagonal = level && piece->loops[level - 1]->is_wavefront;
      if (plan_nest(plan, piece_index, level).first != piece_index ||
          most_work(plan, plan_nest(plan, piece_index, level - is_diagonal)) >=
              (double)target_here()->team_price)
        break;
      piece->loops[level]->is_threaded = false;
    }
}

bool plan_is_too_small_for_threads(const Plan *plan) {
  for_each (Piece, piece, plan->pieces)
    if (piece->depth && plan_nest(plan, piece_index, 0).first == piece_index &&
        most_work(plan, plan_nest(plan, piece_index, 0)) >= (double)target_here()->team_price)
      return false;
  return true;
}

bool plan_is_ever_worthwhile(const Plan *plan) {
  double work = 0;
  for_each (Statement, statement, plan->scop->statements)
    work += most_work_of(statement, set_widths(statement->domain));
  return work >=
         (double)(adds_only_threads(plan) ? plan_least_work(plan) : target_here()->guard_price);
}

/* The one iterator that changes when the axis does and the others stand still; else -1. */
int moving_iterator(const Part *part, isl_aff *value) {
  for (int d = part->piece.statement->depth - 1; d >= 0; d--)
    if (affine_coefficient(value, d) && part_is_free(part, d))
      return d;
  return -1;
}

/* A temporary's storage is laid out to suit its loops. */
static Stride stride_along(const Access *access, int iterator) {
  Stride stride = iterator < 0 ? STRIDE_NONE : access_stride(access, iterator);
  return access->array->is_temporary ? MIN(stride, STRIDE_UNIT) : stride;
}

Stride longest_stride(const Group *group, const Axis *axis) {
  Stride longest = STRIDE_NONE;
  int deepest = part_free_count(part_at(group, group_lead(group)));
  for_each (Part, part, group->parts)
    for_each (Access, access, part->piece.statement->accesses)
      if (part_free_count(part) == deepest && !part->piece.statement->is_copy_back)
        longest =
            MAX(longest, stride_along(access, moving_iterator(part, axis->values[part_index])));
  return longest;
}

bool has_temporaries(const Group *group) {
  for_each (Part, part, group->parts)
    for_each (Access, access, part->piece.statement->accesses)
      if (access->array->is_temporary &&
          (access->array->dimensions->len ||
           access->array->private_depth < part->piece.statement->depth))
        return true;
  return false;
}

bool has_temporary_arrays(const Group *group) {
  for_each (Part, part, group->parts)
    for_each (Access, access, part->piece.statement->accesses)
      if (access->array->is_temporary && access->array->dimensions->len)
        return true;
  return false;
}

/* A small job of three loops fits the cache, where the compiler's own vectors make short work of
 * it. */
long scop_first_work(const Scop *scop) {
  int gain = 1;
  for_each (Statement, statement, scop->statements) {
    if (statement->depth >= 3 && !has_vectors_as_written(scop, statement))
      return target_here()->library_price;
    gain = statement->depth >= 3 ? VECTOR_GAIN : gain;
  }
  return gain * target_here()->library_price;
}

/* The iterator that the part's last loop steps along, if a strip of `across` is inside it. */
static int steps_round_strip(const Part *part, int across) {
  const Piece *piece = &part->piece;
  const PlanLoop *loop = piece->depth ? piece->loops[piece->depth - 1] : NULL;
  if (!loop || loop->tile || loop->is_threaded || loop->is_wavefront || across < 0 ||
      !subspace_has_iterator(&part->bounded, across))
    return -1;
  for (int d = piece->statement->depth - 1; d >= 0; d--)
    if (d != across && affine_coefficient(piece->values[piece->depth - 1], d))
      return d;
  return -1;
}

static bool are_neighbours(const Access *a, const Access *b) {
  for (int d = 0; d < isl_multi_pw_aff_size(a->index); d++) {
    g_autoptr(isl_aff) ours = access_subscript(a, d), theirs = access_subscript(b, d);
    if (!ours || !theirs || a->statement->depth != b->statement->depth)
      return false;
    g_autoptr(isl_aff) gap = isl_aff_sub(isl_aff_copy(ours), isl_aff_copy(theirs));
    if (!proven(isl_aff_is_cst(gap)))
      return false;
  }
  return true;
}

/* A copy takes only cells that are surely used, and must serve every use of what is written. */
static bool may_be_copied(const Group *group, const Access *access) {
  bool is_certain = false, is_written = false, is_alone = true;
  for_each (Part, part, group->parts)
    for_each (Access, other, part->piece.statement->accesses) {
      if (other->array != access->array || part_free_count(part) < 2)
        continue;
      is_certain |= other->is_certain && other->is_write >= access->is_write &&
                    other->statement->depth == access->statement->depth &&
                    accesses_coincide(access, other);
      is_written |= other->is_write;
      is_alone &= are_neighbours(access, other);
    }
  return is_certain && (is_alone || !is_written);
}

bool suits_transposition(const Group *group, const Axis *rows, const Axis *steps) {
  bool gains = false;
  for_each (Part, part, group->parts) {
    int across = moving_iterator(part, rows->values[part_index]);
    int along = moving_iterator(part, steps->values[part_index]);
    if (part_free_count(part) < 2)
      continue;
    if (!has_vector_code(part->piece.statement) || part->piece.statement->errors ||
        along == across || !part->simd_weight)
      return false;
    for_each (Access, access, part->piece.statement->accesses) {
      bool is_copied = access_is_transposable(access, along, across);
      if (is_copied ? !may_be_copied(group, access) : stride_along(access, across) > STRIDE_UNIT)
        return false;
      gains |= is_copied;
    }
  }
  return gains;
}

bool suits_vectors(const Group *group, const Axis *axis) {
  int near = 0, far = 0;
  for_each (Part, part, group->parts) {
    if (!has_vector_code(part->piece.statement))
      return false;
    for_each (Access, access, part->piece.statement->accesses) {
      int iterator = moving_iterator(part, axis->values[part_index]);
      Stride stride = access_is_transposable(access, steps_round_strip(part, iterator), iterator)
                          ? STRIDE_UNIT
                          : stride_along(access, iterator);
      near += stride == STRIDE_UNIT || (stride == STRIDE_SHORT && access->index) ? part->simd_weight
                                                                                 : 0;
      far += stride == STRIDE_LONG || (stride == STRIDE_SHORT && !access->index);
    }
  }
  return near > far;
}

/* Whether, with every other axis fixed, some cycle of dependences still runs along this one. */
bool is_recurrence(const Group *group, const Axes *axes, const Axis *axis) {
  if (axis->is_parallel)
    return false;
  g_autoptr(Arena) arena = arena_new();
  Group rest = {group->parts, arena_list(arena), false};
  for_each (Edge, edge, group->edges) {
    isl_set *pairs = isl_set_copy(edge->pairs);
    for (const Axis *other = axes->axes; other < axes->axes + axes->count; other++)
      if (other != axis)
        pairs = isl_set_intersect(
            pairs, isl_set_from_basic_set(isl_aff_zero_basic_set(pairs_distance(
                       edge->pairs, other->values[edge->from], other->values[edge->to]))));
    Edge *open = arena_make(arena, Edge);
    *open = (Edge){edge->from, edge->to, arena_own(arena, isl_set, pairs), NULL, false};
    if (!edge->update && isl_set_is_empty(pairs) == isl_bool_false)
      g_ptr_array_add(rest.edges, open);
  }
  g_autofree int *component = g_new(int, group->parts->len);
  group_components(&rest, false, component);
  for_each (Edge, edge, rest.edges)
    if (component[edge->from] == component[edge->to])
      return true;
  return false;
}

static bool sums_along(const Part *part, int iterator) {
  for_each (Access, access, part->piece.statement->accesses)
    if (access->update && stride_along(access, iterator) == STRIDE_NONE)
      return true;
  return false;
}

/* Lanes must be added up at the end. But cells that the Target sums in one instruction would, in
   any other order, be widened one vector at a time. */
double sum_cycles(const Part *part, int iterator) {
  static const double LANE_SUM = 0.5, WIDENING = 1.5;
  const Target *target = target_here();
  if (!sums_along(part, iterator))
    return 0;
  for_each (Access, access, part->piece.statement->accesses)
    if (stride_along(access, iterator) >
        (access->place->type->bytes <= target->summed_bytes ? STRIDE_UNIT : STRIDE_NONE))
      return LANE_SUM;
  long bytes = part_extent(part, iterator) * target->summed_bytes;
  return bytes >= target->vector_bytes / 4 && bytes <= target->vector_bytes ? -WIDENING : LANE_SUM;
}

static bool has_gaps(const Part *part, int iterator) {
  long stride;
  return proven(isl_set_involves_locals(part->piece.domain)) &&
         value_to_long(isl_set_get_stride(part->piece.domain, iterator), &stride) && stride > 1;
}

double inner_cost(const Group *group, const Axes *axes, const Axis *axis) {
  static const double LATENCY = 1, SHORT_LOOP = 8, SCALAR_SHARE = 0.25, GAPS = 2;
  const Part *lead = part_at(group, axes->lead);
  bool is_chain = is_recurrence(group, axes, axis);
  double cost = is_chain * LATENCY + SHORT_LOOP / (double)part_extent(lead, axis->iterator);
  cost += is_chain ? 0 : sum_cycles(lead, axis->iterator);
  cost += has_gaps(lead, axis->iterator) ? GAPS : 0;
  for_each (Part, part, group->parts) {
    const Statement *statement = part->piece.statement;
    if (part_free_count(part) < part_free_count(lead) || statement->is_copy_back)
      continue;
    int iterator = moving_iterator(part, axis->values[part_index]);
    for_each (Access, access, statement->accesses) {
      bool is_repeat = false;
      for (guint i = 0; i < access_index; i++)
        is_repeat |= accesses_coincide(access, statement->accesses->pdata[i]);
      cost += is_repeat ? 0 : stride_cycles(stride_along(access, iterator));
    }
    if (is_chain && has_vector_code(statement))
      cost += SCALAR_SHARE * part->simd_weight * statement_cost(statement);
  }
  return cost;
}
