/* A compiler that fuses only within an expression, as clang does, fuses our copy of it alike. One
   that fuses across statements, as gcc does, follows no rule that could be reproduced. */
#include "codegen/arithmetic.h"

#include "codegen/pairs.h"

static const char *with(Arena *arena, const char *tests, const char *test) {
  return tests ? arena_printf(arena, "%s && %s", tests, test) : test;
}

static const char *pairs_pin(const Dialect *dialect) {
  return dialect->has_other_targets ? "(LW_IS_LOOSE || __GNUC__ != 12)"
                                    : "(LW_IS_LOOSE || __GNUC__ != 12 || !LW_HAS_FMA)";
}

/* Of the compiler that `cc` has asked, so that nothing need be tried as the program runs. */
static bool surely_rounds(const Dialect *dialect) {
  return dialect->contraction == CONTRACTION_OFF && dialect->fusing == FUSES_NOWHERE &&
         !dialect->has_own_options && !dialect->has_other_targets;
}

static Arithmetic own_needs(Arena *arena, const Source *source, Rounding rounding,
                            Rewriting rewriting) {
  const Dialect *dialect = &source->dialect;
  Arithmetic needs = {0};
  if (!rounding.computes)
    return needs;
  needs.test = rewriting.may_fold ? "lw_mode_is_default()" : "lw_mode_is_quiet()";
  if (dialect->fast_math && rewriting.reassociates)
    needs.test = with(arena, needs.test, "LW_REASSOCIATES");
  if (dialect->fast_math ? rewriting.reassociates : rewriting.may_reassociate)
    return needs;
  const char *probes = dialect->has_other_targets ? "LW_TO_DOUBLE" : NULL;
  bool may_fuse = rounding.may_fuse && dialect->contraction != CONTRACTION_WELCOME &&
                  !(source->is_preprocessed && (dialect->fast_math || surely_rounds(dialect)));
  if (may_fuse && dialect->fusing >= (rewriting.regroups ? FUSES_IN_EXPRESSIONS : FUSES_ANYWHERE))
    needs.refusal = REFUSAL_FOR_FUSING;
  if (may_fuse)
    probes = with(arena, probes, rewriting.regroups ? "LW_EACH_OPERATION" : "LW_EACH_STATEMENT");
  if (may_fuse && rounding.may_fold_products)
    probes = with(arena, probes, "LW_EACH_CONSTANT");
  needs.fears_fusing = may_fuse && dialect->contraction == CONTRACTION_UNASKED;
  needs.test = with(arena, needs.test, arena_printf(arena, "LW_ROUNDS(%s)", probes ? probes : "1"));
  return needs;
}

static void keep_pairs(Arithmetic *needs, const Source *source, const Node *place,
                       Rounding rounding) {
  const Dialect *dialect = &source->dialect;
  ((Function *)node_function(place))->may_gain_pairs |= rounding.may_gain_pairs;
  bool has_own = rounding.calls_pairs || (rounding.may_fuse && rounding.has_pairs &&
                                          (dialect->guesses_pairs || dialect->shows_pairs));
  if (needs->refusal || (!has_own && !function_is_near_pairs(source, node_function(place))))
    return;
  needs->pin = pairs_pin(dialect);
  if (dialect->fuses_pairs)
    needs->refusal =
        has_own ? "gcc 12 may fuse its complex products, whatever the flags" : REFUSAL_FOR_PAIRS;
}

/* New loops change their function's size and purity even if they never run, so no test will do. */
Arithmetic arithmetic_needs(Arena *arena, const Source *source, const Node *place,
                            Rounding rounding, Rewriting rewriting) {
  Arithmetic needs = own_needs(arena, source, rounding, rewriting);
  const Dialect *dialect = &source->dialect;
  bool is_loose = dialect->fast_math ? source->is_preprocessed || rewriting.reassociates
                                     : rewriting.may_reassociate;
  if (!is_loose && dialect->contraction != CONTRACTION_WELCOME)
    keep_pairs(&needs, source, place, rounding);
  bool may_fuse = !source->is_preprocessed || dialect->fusing == FUSES_ANYWHERE;
  if (!may_fuse || dialect->contraction != CONTRACTION_UNASKED || rewriting.may_reassociate ||
      !(((source->is_preprocessed || dialect->names_target) && source_has_fusing_helper(source)) ||
        function_sways_fusing(source, node_function(place))))
    return needs;
  needs.refusal = source->is_preprocessed ? REFUSAL_FOR_FUSING : NULL;
  needs.pin = with(arena, needs.pin, "(LW_IS_LOOSE || !LW_HAS_FMA || defined __clang__)");
  needs.fears_fusing = true;
  return needs;
}

const char *arithmetic_refusal(const Scop *scop, bool may_reassociate) {
  g_autoptr(Arena) arena = arena_new();
  Rewriting mildest = {.may_reassociate = may_reassociate, .reassociates = may_reassociate};
  return arithmetic_needs(arena, scop->source, scop->first, scop_rounding(scop), mildest).refusal;
}
