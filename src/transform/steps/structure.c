/* Steps that change which statements share a loop, and the order of the text. */
#include "support/intern.h"
#include "transform/formula.h"
#include "transform/steps/edit.h"

/* Moves the pieces of `part` so that they stand before what is now piece `place`. */
static void move_pieces(Plan *plan, Nest part, guint place) {
  for (guint i = 0; i < part.end - part.first; i++)
    if (place <= part.first)
      g_ptr_array_insert(plan->pieces, (int)(place + i),
                         g_ptr_array_steal_index(plan->pieces, part.first + i));
    else
      g_ptr_array_insert(plan->pieces, (int)place - 1,
                         g_ptr_array_steal_index(plan->pieces, part.first));
}

static bool require_siblings(Edit *edit, Nest a, Nest b) {
  const Plan *plan = edit->plan;
  int shared = pieces_common_depth(plan_piece(plan, a.first), plan_piece(plan, b.first));
  const char *first = part_label(plan, a), *second = part_label(plan, b);
  if (a.level == b.level && a.first == b.first)
    return refuse(edit, REFUSAL_SHAPE, "both name %s", first);
  if (a.level == b.level && shared == a.level)
    return true;
  if (nest_holds(a, b) || nest_holds(b, a))
    return refuse(edit, REFUSAL_SHAPE, "one of %s and %s is inside the other", first, second);
  if (a.level == b.level)
    return refuse(edit, REFUSAL_SHAPE, "%s and %s are in different loops; `fuse %s %s` first",
                  first, second, nest_label(plan, plan_nest(plan, a.first, shared)),
                  nest_label(plan, plan_nest(plan, b.first, shared)));
  return refuse(edit, REFUSAL_SHAPE, "%s and %s are at different depths", first, second);
}

static bool depends_on(const Plan *plan, Nest later, Nest earlier) {
  g_autoptr(isl_set) distances = parts_distances(plan, earlier, later, 0);
  return !proven(isl_set_is_empty(distances));
}

/* What stands between two loops goes before them, unless it needs the first or something that
   does; then it goes after them. Returns the two as one. */
static Nest bring_together(Plan *plan, Nest first, Nest second) {
  guint length = first.end - first.first;
  for (guint next = first.end; next < second.first;) {
    Nest part = plan_part(plan, next, first.level);
    if (!depends_on(plan, part, (Nest){first.first, next, first.level})) {
      move_pieces(plan, part, first.first);
      first.first += part.end - part.first;
    }
    next = part.end;
  }
  move_pieces(plan, second, first.first + length);
  return (Nest){first.first, first.first + length + second.end - second.first, first.level};
}

static void join(Plan *plan, Nest nest, PlanLoop *loop, const PlanLoop *other) {
  loop->labels = intern(arena_printf(plan->arena, "%s %s", loop->labels, other->labels));
  loop->tile = loop->tile == other->tile ? loop->tile : 0;
  loop->jam = loop->jam == other->jam ? loop->jam : 0;
  loop->is_threaded &= other->is_threaded;
  loop->is_vector &= other->is_vector;
  loop->is_unrolled &= other->is_unrolled;
  loop->is_wavefront &= other->is_wavefront;
  loop->is_kernel = false;
  for (guint p = nest.first; p < nest.end; p++)
    plan_piece(plan, p)->loops[nest.level] = loop;
}

bool step_fuse(Edit *edit) {
  Plan *plan = edit->plan;
  Nest fused, other;
  if (!read_loop(edit, &fused))
    return false;
  do {
    if (!read_loop(edit, &other) || !require_siblings(edit, fused, other))
      return false;
    Nest first = fused.first < other.first ? fused : other;
    Nest second = fused.first < other.first ? other : fused;
    PlanLoop *loop = nest_loop(plan, first), *absorbed = nest_loop(plan, second);
    edit->subjects[0] = loop_label(loop);
    edit->subjects[1] = loop_label(absorbed);
    edit->subject_count = 2;
    fused = bring_together(plan, first, second);
    join(plan, fused, loop, absorbed);
  } while (peek(edit));
  return true;
}

/* A loop that was fused into `shared` gets its name back when its statements leave again. */
static bool reclaim_label(Plan *plan, PlanLoop *shared, PlanLoop *copy, const Statement *first) {
  g_auto(GStrv) labels = g_strsplit(shared->labels, " ", 0);
  for (char **label = labels + 1; *label; label++) {
    PlanLoop former = labelled_loop(plan, *label, NULL);
    const Loop *origin = former.origin;
    if (!origin || origin == shared->origin || origin->depth >= first->depth ||
        first->loops[origin->depth] != origin)
      continue;
    copy->name = former.name;
    copy->labels = former.labels;
    copy->origin = origin;
    g_free(*label);
    memmove((void *)label, (void *)(label + 1), (g_strv_length(label + 1) + 1) * sizeof *label);
    g_autofree char *rest = g_strjoinv(" ", labels);
    shared->labels = intern(rest);
    return true;
  }
  return false;
}

/* Gives these pieces loops of their own, in place of those that they share with others. */
static void detach(Plan *plan, Nest part, const char *role) {
  g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
  for_each (Piece, piece, plan->pieces)
    for (int level = part.level; level < piece->depth; level++)
      if (piece_index < part.first || piece_index >= part.end)
        g_hash_table_insert(shared, piece->loops[level], NULL);
  for (guint p = part.first; p < part.end; p++) {
    Piece *piece = plan_piece(plan, p);
    for (int level = part.level; level < piece->depth; level++) {
      PlanLoop *loop = piece->loops[level], *copy;
      if (!g_hash_table_lookup_extended(shared, loop, NULL, (void **)&copy))
        continue;
      if (!copy) {
        copy = plan_loop_new(plan, *loop);
        if (*role || !reclaim_label(plan, loop, copy, piece->statement))
          copy->labels = label_derive(plan, loop->labels, *role || !loop->tile ? role : "tile");
        g_hash_table_insert(shared, loop, copy);
      }
      piece->loops[level] = copy;
    }
  }
}

bool step_fission(Edit *edit) {
  Plan *plan = edit->plan;
  Nest nest, part;
  if (!read_loop(edit, &nest))
    return false;
  if (read_keyword(edit, "before")) {
    if (!read_part(edit, &part))
      return false;
    if (!nest_holds(nest, part) || part.first == nest.first)
      return refuse(edit, REFUSAL_SHAPE, "%s is not inside %s after something else",
                    part_label(plan, part), nest_label(plan, nest));
    detach(plan, (Nest){part.first, nest.end, nest.level}, "");
    return true;
  }
  int level = nest.level + band_depth(plan, nest), cuts = 0;
  for (part = plan_part(plan, nest.first, level); part.end < nest.end;) {
    part = plan_part(plan, part.end, level);
    bool is_appendage =
        plan_piece(plan, part.first)->statement->is_copy_back && part.end == part.first + 1;
    if (!is_appendage && ++cuts)
      detach(plan, (Nest){part.first, nest.end, nest.level}, "");
  }
  return cuts || refuse(edit, REFUSAL_SHAPE, "%s holds only one statement", nest_label(plan, nest));
}

bool step_move(Edit *edit) {
  Nest part, anchor;
  if (!read_part(edit, &part))
    return false;
  const char *side = read_word(edit);
  if (!g_str_equal(side, "before") && !g_str_equal(side, "after"))
    return refuse_expecting(edit, "`before` or `after`");
  if (!read_part(edit, &anchor) || !require_siblings(edit, part, anchor))
    return false;
  move_pieces(edit->plan, part, side[0] == 'b' ? anchor.first : anchor.end);
  return true;
}

static guint insert_piece(Plan *plan, guint place, const Piece *whole, isl_set *domain) {
  Piece part = *whole;
  part.domain = arena_own(plan->arena, isl_set, isl_set_coalesce(domain));
  g_autoptr(isl_set) reached =
      isl_set_intersect_params(isl_set_copy(part.domain), isl_set_copy(plan->scop->context));
  if (proven(isl_set_is_empty(reached)))
    return 0;
  if (proven(isl_set_is_equal(part.domain, whole->domain)))
    part.domain = whole->domain;
  g_ptr_array_insert(plan->pieces, (int)place, plan_piece_new(plan, &part));
  return 1;
}

/* Makes two loops of one. `earlier` holds, for each piece, the instances that the first takes. */
static bool divide(Edit *edit, Nest nest, const GPtrArray *earlier, bool labels_first,
                   const char *role) {
  Plan *plan = edit->plan;
  const char *label = nest_label(plan, nest);
  guint middle = nest.first, end = nest.first;
  for_each (isl_set, taken, earlier) {
    const Piece *piece = g_ptr_array_steal_index(plan->pieces, end);
    end += insert_piece(plan, end, piece,
                        isl_set_subtract(isl_set_copy(piece->domain), isl_set_copy(taken)));
    guint added = insert_piece(plan, middle, piece,
                               isl_set_intersect(isl_set_copy(piece->domain), isl_set_copy(taken)));
    middle += added;
    end += added;
  }
  if (middle == nest.first || middle == end)
    return refuse(edit, REFUSAL_SHAPE, "one of the two parts of %s would be empty", label);
  detach(plan,
         labels_first ? (Nest){nest.first, middle, nest.level} : (Nest){middle, end, nest.level},
         role);
  return true;
}

bool step_split(Edit *edit) {
  Nest nest;
  if (!read_loop(edit, &nest))
    return false;
  const char *text = read_until(edit, "");
  if (!*text)
    return refuse_expecting(edit, "a condition");
  g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func((GDestroyNotify)isl_set_release);
  for (guint p = nest.first; p < nest.end; p++) {
    g_autofree char *problem = NULL;
    const Piece *piece = plan_piece(edit->plan, p);
    g_ptr_array_add(earlier, formula_read_condition(edit->plan->scop, piece, 0, text, &problem));
    if (problem)
      return refuse(edit, REFUSAL_SYNTAX, "%s", problem);
  }
  return divide(edit, nest, earlier, false, "");
}

bool step_peel(Edit *edit) {
  Nest nest;
  int count = 1;
  if (!read_loop(edit, &nest))
    return false;
  bool is_last = read_keyword(edit, "last");
  if (!is_last)
    read_keyword(edit, "first");
  if (peek(edit) && !read_number(edit, 1, MAX_COPIES, &count))
    return false;
  /* Each round keeps the iterations that have another one nearer to that end. */
  g_autoptr(isl_set) kept = nest_points(edit->plan, nest);
  g_autoptr(isl_map) inwards = isl_map_universe(isl_space_map_from_set(isl_set_get_space(kept)));
  for (int level = 0; level < nest.level; level++)
    inwards = isl_map_equate(inwards, isl_dim_in, level, isl_dim_out, level);
  inwards = (is_last ? isl_map_order_gt : isl_map_order_lt)(inwards, isl_dim_in, nest.level,
                                                            isl_dim_out, nest.level);
  for (int round = 0; round < count; round++) {
    isl_set *further = isl_set_apply(isl_set_copy(kept), isl_map_copy(inwards));
    kept = isl_set_coalesce(isl_set_compute_divs(isl_set_intersect(kept, further)));
  }
  g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func((GDestroyNotify)isl_set_release);
  for (guint p = nest.first; p < nest.end; p++) {
    const Piece *piece = plan_piece(edit->plan, p);
    isl_set *rest =
        isl_set_preimage_multi_aff(isl_set_copy(kept), piece_counters(piece, 0, nest.level + 1));
    g_ptr_array_add(earlier, is_last ? rest : isl_set_subtract(isl_set_copy(piece->domain), rest));
  }
  return divide(edit, nest, earlier, !is_last, "peel");
}
