/* Says in a few words what a Plan does. */
#include "tactics/pipeline.h"

typedef bool LoopTest(const Piece *piece, int level);

static bool is_tiled(const Piece *piece, int level) { return piece->loops[level]->tile; }
static bool is_jammed(const Piece *piece, int level) { return piece->loops[level]->jam; }
static bool is_threaded(const Piece *piece, int level) { return piece->loops[level]->is_threaded; }
static bool is_vector(const Piece *piece, int level) { return piece->loops[level]->is_vector; }

static bool is_followed(const Piece *piece, int level) { return piece->loops[level]->is_followed; }

static bool is_in_wavefront(const Piece *piece, int level) {
  return (level > 0 && piece->loops[level - 1]->is_wavefront) ||
         (level > 1 && piece->loops[level - 2]->is_wavefront);
}

static bool is_in_kernel(const Piece *piece, int level) {
  return piece->loops[level]->is_kernel || (level > 0 && piece->loops[level - 1]->is_kernel);
}

static bool is_moved_innermost(const Piece *piece, int level) {
  int last = piece->statement->depth - 1;
  for (int outer = 0; outer < level; outer++)
    if (piece->loops[outer]->is_kernel)
      return false;
  if (level != piece->depth - 1 || last < 1 || affine_coefficient(piece->values[level], last))
    return false;
  for (int d = 0; d < last; d++)
    if (affine_coefficient(piece->values[level], d))
      return piece->domain == piece->statement->domain;
  return false;
}

static const struct {
  const char *words;
  LoopTest *test;
} FEATURES[] = {{"tiled", is_tiled},
                {"wavefront over", is_in_wavefront},
                {"threads on", is_threaded},
                {"threads follow the chains of", is_followed},
                {"register kernel on", is_in_kernel},
                {"moved innermost", is_moved_innermost},
                {"jammed", is_jammed},
                {"vectorized", is_vector}};

static bool has_role(const Plan *plan, LoopRole role) {
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++)
      if (piece->loops[level]->role == role)
        return true;
  return false;
}

/* A matrix or a schedule may have given a loop another iterator than the one that it came from. */
static const Loop *counted_loop(const Piece *piece, int level) {
  const Loop *origin = piece->loops[level]->origin, *counted = origin;
  const Statement *statement = piece->statement;
  if (origin->depth >= statement->depth || statement->loops[origin->depth] != origin)
    return origin;
  for (int d = 0; d < statement->depth; d++)
    if (proven(isl_aff_involves_dims(piece->values[level], isl_dim_in, d, 1))) {
      if (d == origin->depth)
        return origin;
      counted = statement->loops[d];
    }
  return counted;
}

/* Of the two sides of a diamond, the first is named after time. */
static const char *loop_words(const Piece *piece, int level, LoopTest *feature) {
  const PlanLoop *loop = piece->loops[level];
  for (int d = 0;
       feature != is_threaded && counts_diamonds(piece, level) && d < piece->statement->depth; d++)
    if (proven(isl_aff_involves_dims(piece->values[level], isl_dim_in, d, 1)))
      return piece->statement->loops[d]->name;
  return loop->role == COUNTS_SLICES   ? "slices"
         : loop->role == COUNTS_BLOCKS ? "blocks of slices"
         : loop->origin                ? counted_loop(piece, level)->name
                                       : loop->name;
}

static char *features_text(const Plan *plan) {
  GString *text = g_string_new(has_role(plan, COUNTS_STEPS)         ? "free schedule"
                               : has_role(plan, COUNTS_LANE_GROUPS) ? "slices in parallel lanes"
                                                                    : NULL);
  for (size_t f = 0; f < G_N_ELEMENTS(FEATURES); f++) {
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for_each (Piece, piece, plan->pieces)
      for (int level = 0; level < piece->depth; level++) {
        const char *name =
            FEATURES[f].test(piece, level) ? loop_words(piece, level, FEATURES[f].test) : NULL;
        if (!name || !g_hash_table_add(named, (char *)name))
          continue;
        if (g_hash_table_size(named) == 1)
          g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", FEATURES[f].words, name);
        else
          g_string_append_printf(text, ", %s", name);
      }
  }
  return g_string_free(text, FALSE);
}

char *plan_description(const Plan *plan) {
  g_autofree char *features = features_text(plan);
  return g_strdup(features[0] ? features : "loops rewritten");
}

bool plan_has_gain(const Plan *plan) {
  g_autofree char *features = features_text(plan);
  return features[0];
}

bool plan_improves_locality(const Plan *plan) {
  for_each (Piece, piece, plan->pieces)
    for (int level = 0; level < piece->depth; level++)
      if (is_in_kernel(piece, level) || is_jammed(piece, level) ||
          is_moved_innermost(piece, level) ||
          (level && is_tiled(piece, level - 1) && is_tiled(piece, level)))
        return true;
  return false;
}

bool plan_outdoes_openmp(const Plan *plan) {
  bool has_shared = false;
  for_each (Piece, piece, plan->pieces) {
    bool has_threads = false;
    for (int level = 0; level < piece->depth; level++)
      has_threads |= is_threaded(piece, level);
    if (piece->statement->is_shared && !has_threads)
      return false;
    has_shared |= piece->statement->is_shared;
  }
  return !has_shared || plan_improves_locality(plan);
}
