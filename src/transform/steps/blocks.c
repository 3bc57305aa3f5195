/* Steps that group iterations: into tiles, unrolled copies, threads, vectors and kernels. */
#include "support/intern.h"
#include "transform/chains.h"
#include "transform/matmul.h"
#include "transform/steps/edit.h"

/* Puts a new loop at `level`, with the same counter as `nest` for now. */
static bool insert_loop(Edit *edit, Nest nest, int level, PlanLoop model) {
  PlanLoop *loop = plan_loop_new(edit->plan, model);
  for (guint p = nest.first; p < nest.end; p++) {
    Piece *piece = plan_piece(edit->plan, p);
    if (piece->depth == MAX_LEVELS)
      return refuse(edit, REFUSAL_SHAPE, "loops may be nested at most %d deep", MAX_LEVELS);
    piece_insert_level(edit->plan, piece, level, loop, isl_aff_copy(piece->values[nest.level]));
  }
  return true;
}

/* Puts a loop over tiles of `nest` at `level`, further out in the same band. */
static bool add_tile_loop(Edit *edit, Nest nest, int level, int size) {
  Plan *plan = edit->plan;
  PlanLoop *points = nest_loop(plan, nest);
  PlanLoop tiles = labelled_loop(plan, label_derive(plan, points->labels, "tile"), points->origin);
  tiles.tile = size * MAX(points->tile, 1);
  tiles.is_threaded = points->is_threaded;
  points->is_threaded = false;
  if (!insert_loop(edit, nest, level, tiles))
    return false;
  for (guint p = nest.first; p < nest.end; p++) {
    Piece *piece = plan_piece(plan, p);
    piece_set_value(plan, piece, level,
                    isl_aff_floor(isl_aff_scale_down_ui(isl_aff_copy(piece->values[level]), size)));
  }
  return true;
}

bool step_wavefront(Edit *edit) {
  Plan *plan = edit->plan;
  Nest nest;
  int count = 2;
  if (!read_loop(edit, &nest) || (peek(edit) && !read_number(edit, 2, MAX_DEPTH, &count)) ||
      !require_band(edit, nest, count))
    return false;
  PlanLoop *first = nest_loop(plan, nest);
  first->is_threaded = true;
  if (!insert_loop(edit, nest, nest.level,
                   labelled_loop(plan, label_derive(plan, first->labels, "wave"), NULL)))
    return false;
  for (guint p = nest.first; p < nest.end; p++) {
    Piece *piece = plan_piece(plan, p);
    for (int inner = 2; inner <= count; inner++)
      piece_set_value(plan, piece, nest.level,
                      isl_aff_add(isl_aff_copy(piece->values[nest.level]),
                                  isl_aff_copy(piece->values[nest.level + inner])));
  }
  return true;
}

static bool tile(Edit *edit, int most) {
  Nest nest;
  int sizes[MAX_LEVELS], count = 0;
  if (!read_loop(edit, &nest))
    return false;
  do {
    if (!read_number(edit, 1, MAX_TILE, &sizes[count++]))
      return false;
  } while (count < most && peek(edit));
  if (!require_band(edit, nest, count))
    return false;
  for (int i = 0; i < count; i++) {
    Nest points = {nest.first, nest.end, nest.level + 2 * i};
    if (nest_loop(edit->plan, points)->tile > MAX_TILE / sizes[i])
      return refuse(edit, REFUSAL_SHAPE, "a tile may be at most %d iterations long", MAX_TILE);
    if (!add_tile_loop(edit, points, nest.level + i, sizes[i]))
      return false;
  }
  return true;
}

bool step_strip_mine(Edit *edit) { return tile(edit, 1); }
bool step_tile(Edit *edit) { return tile(edit, MAX_LEVELS); }

/* How many values the counter takes in the whole region; G_MAXINT if that is not a constant. */
static long counter_span(const Plan *plan, Nest nest) {
  g_autoptr(isl_set) points = nest_points(plan, nest);
  g_autoptr(isl_set) negated = isl_set_neg(isl_set_copy(points));
  long last = set_largest(points, nest.level), before = set_largest(negated, nest.level);
  return MAX(last, before) == G_MAXINT64 ? G_MAXINT : MIN(last + before + 1, G_MAXINT);
}

/* A short loop whose range moves, such as one inside a tile, gets a counter that starts at zero. */
static void count_from_zero(Plan *plan, Nest nest) {
  g_autoptr(isl_map) range = isl_map_move_dims(isl_map_from_range(nest_points(plan, nest)),
                                               isl_dim_in, 0, isl_dim_out, 0, nest.level);
  g_autoptr(isl_fixed_box) box = isl_map_get_range_simple_fixed_box_hull(range);
  if (!proven(isl_fixed_box_is_valid(box)))
    return;
  g_autoptr(isl_multi_aff) start = isl_fixed_box_get_offset(box);
  for (guint p = nest.first; p < nest.end; p++) {
    Piece *piece = plan_piece(plan, p);
    isl_aff *first = isl_aff_pullback_multi_aff(isl_multi_aff_get_at(start, 0),
                                                piece_counters(piece, 0, nest.level));
    piece_set_value(plan, piece, nest.level,
                    isl_aff_sub(isl_aff_copy(piece->values[nest.level]), first));
  }
}

/* With no loop inside, jamming is unrolling. */
bool step_unroll(Edit *edit) {
  Nest nest;
  if (!read_loop(edit, &nest))
    return false;
  PlanLoop *loop = nest_loop(edit->plan, nest);
  loop->is_vector = false;
  loop->jam = 0;
  loop->is_unrolled = !peek(edit);
  if (!loop->is_unrolled && !nest_is_innermost(edit->plan, nest))
    return refuse(edit, REFUSAL_SHAPE, "%s has loops inside; use `unroll-and-jam`",
                  loop_label(loop));
  if (!loop->is_unrolled)
    return read_number(edit, 2, MAX_COPIES, &loop->jam);
  loop->is_threaded = false;
  if (counter_span(edit->plan, nest) > MAX_COPIES)
    count_from_zero(edit->plan, nest);
  return true;
}

bool step_unroll_and_jam(Edit *edit) {
  Nest nest;
  return read_loop(edit, &nest) && require_band(edit, nest, band_depth(edit->plan, nest)) &&
         read_number(edit, 2, MAX_COPIES, &nest_loop(edit->plan, nest)->jam);
}

static PlanLoop *read_loop_to_mark(Edit *edit, Nest *nest) {
  return read_loop(edit, nest) && require_band(edit, *nest, 1) ? nest_loop(edit->plan, *nest)
                                                               : NULL;
}

bool step_parallel(Edit *edit) {
  do {
    Nest nest;
    PlanLoop *loop = read_loop_to_mark(edit, &nest);
    if (!loop)
      return false;
    loop->is_threaded = true;
  } while (peek(edit));
  return true;
}

bool step_follow(Edit *edit) {
  Nest nest;
  PlanLoop *loop = read_loop_to_mark(edit, &nest);
  if (loop)
    loop->is_followed = true;
  return loop;
}

bool step_vectorize(Edit *edit) {
  Nest nest;
  PlanLoop *loop = read_loop_to_mark(edit, &nest);
  if (loop)
    loop->is_vector = true;
  return loop;
}

bool step_pack(Edit *edit) {
  Nest nest;
  PlanLoop *loop = read_loop_to_mark(edit, &nest);
  if (loop)
    loop->is_kernel = true;
  return loop;
}

bool step_serial(Edit *edit) {
  Nest nest;
  PlanLoop *loop = read_loop_to_mark(edit, &nest);
  if (!loop)
    return false;
  loop->is_threaded = loop->is_vector = loop->is_unrolled = loop->is_kernel = false;
  loop->is_followed = false;
  loop->jam = 0;
  return true;
}

bool step_name(Edit *edit) {
  Nest nest;
  PlanLoop *loop = read_loop_to_mark(edit, &nest);
  if (!loop)
    return false;
  const char *label = read_word(edit);
  if (!g_regex_match_simple("^@[A-Za-z_]\\w{0,39}$", label, G_REGEX_RAW, 0))
    return refuse_expecting(edit, "a name of up to 40 letters and digits, such as @rows");
  if (plan_find_loop(edit->plan, label, NULL))
    return refuse(edit, REFUSAL_SYNTAX, "there is a loop %s already", label);
  loop->labels = intern(arena_printf(edit->plan->arena, "%s %s", label, loop->labels));
  return true;
}

static bool require_few_copies(Edit *edit, const Piece *piece, guint index) {
  long copies = 1;
  for (int level = 0; level < piece->depth; level++) {
    const PlanLoop *loop = piece->loops[level];
    long span =
        loop->is_unrolled ? counter_span(edit->plan, plan_nest(edit->plan, index, level)) : 1;
    if (span == G_MAXINT)
      return refuse(edit, REFUSAL_SHAPE,
                    "%s has no short, fixed range, so it can be unrolled only by a factor",
                    loop_label(loop));
    if (level && piece->loops[level - 1]->is_unrolled && !loop->is_unrolled)
      return refuse(edit, REFUSAL_SHAPE, "%s would be an unrolled loop with %s inside",
                    loop_label(piece->loops[level - 1]), loop_label(loop));
    if ((copies *= span * MAX(loop->jam, 1)) > MAX_COPIES)
      return refuse(edit, REFUSAL_SHAPE, "unrolling would make more than %d copies of a statement",
                    MAX_COPIES);
  }
  return true;
}

/* Marks travel with their loops, so any step may put one where it makes no sense. */
bool require_sound_marks(Edit *edit) {
  const Plan *plan = edit->plan;
  for_each (Piece, piece, plan->pieces) {
    if (!require_few_copies(edit, piece, piece_index))
      return false;
    for (int level = 0; level < piece->depth; level++) {
      const PlanLoop *loop = piece->loops[level];
      if (loop->is_vector && level + 1 < piece->depth && !piece->loops[level + 1]->is_unrolled)
        return refuse(edit, REFUSAL_SHAPE, "%s would be a vector loop with %s inside",
                      loop_label(loop), loop_label(piece->loops[level + 1]));
      if (loop->is_followed && !nest_has_chains(plan, plan_nest(plan, piece_index, level)))
        return refuse(edit, REFUSAL_SHAPE,
                      "to be followed, the iterations of %s must form chains or trees, and neither "
                      "it nor a loop round it may be unrolled or vectorized",
                      loop_label(loop));
      if (loop->is_kernel && !nest_is_kernel(plan, plan_nest(plan, piece_index, level)))
        return refuse(edit, REFUSAL_SHAPE,
                      "to be packed, %s must hold one update like `c[i][j] += a[i][k] * b[k][j]`, "
                      "in serial loops in the order i, j, k",
                      loop_label(loop));
    }
  }
  return true;
}
