/* The table of tactics. */
#include "tactics/named.h"
#include "tactics/scheduler.h"
#include "transform/parts.h"

enum { LARGEST_NUMBER = 4096 };

static void take_stage(Trail *trail, const char *name, Tactics tactics) {
  const PipelineStage *stage = default_pipeline;
  while (!g_str_equal(stage->name, name))
    stage++;
  g_autoptr(Plan) plan = stage->run(trail->plan, tactics);
  if (plan)
    trail_reach(trail, plan);
}

static void tactic_stage(Trail *trail, const TacticCall *call) {
  take_stage(trail, call->name, call->defaults);
}

static void tactic_affine(Trail *trail, const TacticCall *call) {
  static const struct {
    const char *word;
    Tactic feature;
  } switches[] = {{"no-fusion", TACTIC_FUSE},          {"no-kernels", TACTIC_KERNEL},
                  {"no-wavefronts", TACTIC_WAVEFRONT}, {"no-splitting", TACTIC_SPLIT},
                  {"no-threads", TACTIC_THREAD},       {"no-vectors", TACTIC_VECTORIZE}};
  Tactics tactics = call->defaults;
  for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
    if (g_strv_contains(call->words, switches[i].word))
      tactics.enabled &= ~switches[i].feature;
  tactics.tile_percent = call->number ? call->number : tactics.tile_percent;
  take_stage(trail, call->name, tactics);
}

static void tactic_auto(Trail *trail, const TacticCall *call) {
  for (Nest nest = {0}; nest.end < trail->plan->pieces->len;) {
    nest = plan_part(trail->plan, nest.end, 0);
    if (nest_is_shaped(trail->plan, nest)) {
      nest_add_threads(trail, nest);
      nest_add_vectors(trail, nest);
    }
  }
  for (const PipelineStage *stage = default_pipeline; stage->name; stage++)
    trail_take(trail, stage->name, *call, NULL);
}

const NamedTactic named_tactics[] = {
    {"auto", "", "Finish what steps have shaped, and run the default pipeline", tactic_auto},
    {"affine",
     "[no-fusion] [no-kernels] [no-wavefronts] [no-splitting] [no-threads] [no-vectors] [TILE%]",
     "Schedule, tile, thread and vectorize the nests that are as written", tactic_affine},
    {"register-tiling", "", "Unroll and jam where that keeps values in registers", tactic_stage},
    {"contraction", "", "Shrink the local arrays whose values die within an iteration",
     tactic_stage},
    {"closure", "", "Use slices or a free schedule where there are no threads yet, if that pays",
     tactic_stage},
    {"slices", "", "Run independent slices on threads or in vector lanes", tactic_slices},
    {"free", "[TILE]", "Run each instance, or each tile, at its earliest step", tactic_free},
    {"pluto", "[no-fusion]", "Schedule anew for short dependences and tileable bands",
     tactic_pluto},
    {"feautrier", "[no-fusion]", "Schedule anew for the fewest sequential steps", tactic_feautrier},
    {"fusion", "[selective|maximal|none]", "Fuse where it pays, wherever it is legal, or nowhere",
     tactic_fusion},
    {"tiling", "[rectangular|diamond] [SIZE]", "Tile each band, skewing it if need be",
     tactic_tiling},
    {"stride-order", "", "Put the loop with the shortest strides innermost", tactic_stride_order},
    {"threads", "", "Thread the outermost parallel loops, or run tiles as a wavefront",
     tactic_threads},
    {"vectors", "", "Vectorize the innermost parallel loops", tactic_vectors},
    {0},
};

const NamedTactic *tactic_find(const char *step) {
  g_autofree char *name = g_strndup(step, strcspn(step, " \t"));
  for (const NamedTactic *tactic = named_tactics; tactic->name; tactic++)
    if (g_str_equal(tactic->name, name))
      return tactic;
  return NULL;
}

/* Whether the word is one of the tactic's, and no alternative to it is in `given`. */
static bool is_option(const NamedTactic *tactic, const char *word, const GPtrArray *given) {
  g_auto(GStrv) groups = g_strsplit_set(tactic->options, "[]", 0);
  for (char **group = groups; *group; group++) {
    g_auto(GStrv) alternatives = g_strsplit(*group, "|", 0);
    bool is_open = g_ascii_islower(word[0]) && g_strv_contains((const char **)alternatives, word);
    for_each (char, earlier, given)
      is_open &= !g_strv_contains((const char **)alternatives, earlier);
    if (is_open)
      return true;
  }
  return false;
}

static bool read_option(const NamedTactic *tactic, const char *word, GPtrArray *given,
                        TacticCall *call) {
  g_autofree char *digits = g_strndup(word, strlen(word) - g_str_has_suffix(word, "%"));
  gint64 number;
  if (!call->number && g_regex_match_simple("[A-Z]", tactic->options, 0, 0) &&
      g_ascii_string_to_signed(digits, 10, 2, LARGEST_NUMBER, &number, NULL))
    call->number = (int)number;
  else if (is_option(tactic, word, given))
    g_ptr_array_add(given, (char *)word);
  else
    return false;
  return true;
}

bool trail_take(Trail *trail, const char *step, TacticCall call, Refusal *refusal) {
  const NamedTactic *tactic = tactic_find(step);
  if (!tactic)
    return trail_step(trail, step, refusal);
  g_auto(GStrv) words = g_strsplit_set(step, " \t", 0);
  g_autoptr(GPtrArray) given = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  gsize offset = strlen(words[0]) + 1;
  call.number = 0;
  for (char **word = words + 1; *word; offset += strlen(*word++) + 1) {
    if (!**word || plan_find_loop(trail->plan, *word, NULL) ||
        read_option(tactic, *word, given, &call))
      continue;
    if (refusal)
      *refusal = (Refusal){.kind = REFUSAL_SYNTAX,
                           .message = g_strdup_printf(
                               "this is no loop or option here; the tactic is `%s [LOOP]%s%s`",
                               tactic->name, *tactic->options ? " " : "", tactic->options),
                           .offset = offset,
                           .length = strlen(*word)};
    return false;
  }
  call.name = tactic->name;
  call.words = (const char *const *)given->pdata;
  tactic->run(trail, &call);
  if (call.observe)
    call.observe(tactic->name, trail->plan, call.observer);
  return true;
}

bool trail_try_with_remedy(Trail *trail, const char *step) {
  if (trail_step(trail, step, NULL))
    return true;
  g_autofree char *remedy = step_remedy(trail->plan, step);
  return remedy && trail_try(trail, "%s; %s", remedy, step);
}
