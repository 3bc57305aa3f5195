/* Changes one region at a time, and keeps a change that makes the whole run faster. */
#include "measure/tune.h"

#include "measure/candidates.h"
#include "measure/duel.h"
#include "transform/script.h"

#include <math.h>

enum { FEWEST_ROUNDS = 3, MOST_SEARCH_ROUNDS = 5, MOST_FINAL_ROUNDS = 15 };
static const double search_duel_share = 0.03, final_duel_share = 0.15; /* of the budget */
static const double shortest_original = 0.002, promising_factor = 1.05;

typedef struct {
  const Region *region;
  Candidates *candidates; /* NULL if it is not searched */
  Candidate *best;        /* NULL for the default */
  double influence;       /* a guess at its share of the run */
  int tried;
} Site;

typedef struct {
  Experiment *experiment;
  const TuneOptions *options;
  const Source *source;
  OptimizeOptions optimizing;
  Optimized *standard; /* the default pipeline's */
  isl_ctx *ctx;
  GPtrArray *sites;
  GHashTable *seen; /* checksums of the texts that were tried */
  Version standard_version, best_version;
  gint64 start;
  double optimizing_seconds, building_seconds; /* of the default */
  TuneProgress progress;
} Tuner;

static void site_free(Site *site) {
  g_clear_pointer(&site->best, candidate_free);
  g_clear_pointer(&site->candidates, candidates_free);
  g_free(site);
}

static void tuner_clear(Tuner *tuner) {
  g_ptr_array_unref(tuner->sites);
  g_hash_table_unref(tuner->seen);
  isl_ctx_free(tuner->ctx);
  optimized_free(tuner->standard);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tuner, tuner_clear)

static double elapsed(const Tuner *tuner) {
  return (double)(g_get_monotonic_time() - tuner->start) / G_USEC_PER_SEC;
}

static void report(Tuner *tuner, const char *news) {
  tuner->progress.seconds = elapsed(tuner);
  tuner->progress.news = news;
  tuner->options->report(&tuner->progress, tuner->options->data);
}

static double round_seconds(const Tuner *tuner) {
  return 2 * (tuner->standard_version.seconds + tuner->experiment->driver_seconds);
}

static int rounds_within(const Tuner *tuner, double share, int most) {
  double rounds = share * tuner->options->budget / round_seconds(tuner);
  return (int)CLAMP(rounds, FEWEST_ROUNDS, most);
}

/* What is left once the last duel is provided for. */
static double spare_seconds(const Tuner *tuner) {
  return tuner->options->budget - elapsed(tuner) - tuner->optimizing_seconds -
         rounds_within(tuner, final_duel_share, MOST_FINAL_ROUNDS) * round_seconds(tuner);
}

static double seconds_to_build(const Tuner *tuner) {
  return spare_seconds(tuner) - round_seconds(tuner) / 2;
}

static bool is_new_text(Tuner *tuner, const GString *text) {
  return g_hash_table_add(
      tuner->seen, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len));
}

/* The best version so far; but with `candidate` in `changed`, unless that is NULL. */
static GString *text_with(const Tuner *tuner, const Site *changed, const Candidate *candidate) {
  g_autoptr(GPtrArray) patches = g_ptr_array_new();
  for_each (Site, site, tuner->sites) {
    const Candidate *chosen = site == changed ? candidate : site->best;
    Patch *patch = chosen ? chosen->patch : site->region->patch;
    if (patch)
      g_ptr_array_add(patches, patch);
  }
  return source_patched(tuner->source, patches, (Preamble){0}, NULL);
}

static bool measure_default(Tuner *tuner, GError **error) {
  Experiment *experiment = tuner->experiment;
  report(tuner, NULL);
  if (!(tuner->standard = optimize_source(tuner->source, &tuner->optimizing, error)))
    return false;
  tuner->optimizing_seconds = elapsed(tuner);
  if (!experiment_start(experiment, error))
    return false;
  if (!experiment_has_results(experiment))
    return fail(error, ERROR_INPUT, "candidates cannot be checked, since %s",
                experiment->driver
                    ? "the function changed none of its data; try other --param values"
                    : "the program prints nothing; make it print its results, or "
                      "tune one --function with --param NAME=VALUE");
  report(tuner, NULL);
  double before = elapsed(tuner);
  if (!experiment_build(experiment, tuner->standard_version.name, tuner->standard->text, error))
    return false;
  tuner->building_seconds = elapsed(tuner) - before;
  is_new_text(tuner, tuner->standard->text);
  bool is_right = version_run(experiment, &tuner->standard_version, 0, error) == RUN_GOOD;
  tuner->best_version = tuner->standard_version;
  return is_right;
}

static void list_sites(Tuner *tuner) {
  static const double guess_for_one_loop = 0.02;
  Tactics tactics = optimize_tactics(tuner->source, &tuner->optimizing);
  bool has_lost = tuner->standard_version.seconds > tuner->experiment->expected->seconds;
  for_each (Region, region, tuner->standard->regions) {
    Site *site = g_new(Site, 1);
    *site = (Site){region, .influence = guess_for_one_loop * pow(region->depth, 3)};
    if (region->depth)
      site->candidates = candidates_new(tuner->ctx, tuner->source, region, tactics, has_lost);
    g_ptr_array_add(tuner->sites, site);
  }
}

/* Each region gets turns in proportion to its influence. */
static Site *next_site(const Tuner *tuner) {
  Site *next = NULL;
  for_each (Site, site, tuner->sites)
    if (site->candidates && candidates_remain(site->candidates) &&
        (!next || site->influence * (1 + next->tried) > next->influence * (1 + site->tried)))
      next = site;
  return next;
}

static RunOutcome judge(Tuner *tuner, Site *site, Version *version, GError **error) {
  Version *best = &tuner->best_version;
  RunOutcome outcome = version_run(tuner->experiment, version, version_limit(best), error);
  if (outcome == RUN_FAILED || outcome == RUN_WRONG)
    return outcome;
  double effect = MIN(fabs(log(version->seconds / best->seconds)), 1);
  site->influence += (effect - site->influence) / (2 + site->tried);
  if (outcome == RUN_SLOWER || version->seconds > promising_factor * best->seconds)
    return RUN_SLOWER;
  int rounds = (int)CLAMP(spare_seconds(tuner) / round_seconds(tuner), 0,
                          rounds_within(tuner, search_duel_share, MOST_SEARCH_ROUNDS));
  return duel(tuner->experiment, version, best, rounds, error);
}

/* Takes `what`. */
static void announce(Tuner *tuner, const Site *site, const Candidate *candidate, char *what) {
  g_autofree char *taken = what;
  Position start = source_position(tuner->source, site->region->first->start);
  g_autofree char *news = g_strdup_printf("%s:%u:%u: `%s` %s", tuner->source->path, start.line,
                                          start.column, candidate->move, taken);
  report(tuner, g_strchomp(news));
}

static bool try_next(Tuner *tuner, Site *site, GError **error) {
  g_autoptr(Candidate) candidate = candidates_next(site->candidates);
  g_autoptr(GString) text = candidate ? text_with(tuner, site, candidate) : NULL;
  double allowed = seconds_to_build(tuner), deadline = elapsed(tuner) + allowed;
  if (!text || !is_new_text(tuner, text) || allowed <= 0)
    return true;
  Version version = {0};
  g_snprintf(version.name, sizeof version.name, "candidate-%u", g_hash_table_size(tuner->seen));
  g_autoptr(GError) fault = NULL;
  tuner->experiment->program->build_timeout = allowed + 0.01; /* timers count milliseconds */
  bool is_built = experiment_build(tuner->experiment, version.name, text, &fault);
  tuner->experiment->program->build_timeout = 0;
  if (!is_built && elapsed(tuner) >= deadline)
    return true;
  RunOutcome outcome = is_built ? judge(tuner, site, &version, &fault) : RUN_WRONG;
  site->tried++;
  tuner->progress.tried++;
  if (outcome == RUN_FAILED) {
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
  }
  if (outcome == RUN_WRONG)
    announce(tuner, site, candidate, g_strconcat("is rejected:\n", fault->message, NULL));
  if (outcome != RUN_GOOD)
    return true;
  double gain = tuner->best_version.seconds / version.seconds;
  tuner->progress.gain *= gain;
  tuner->best_version = version;
  announce(tuner, site, candidate, g_strdup_printf("gains %.0f%%", 100 * (gain - 1)));
  candidates_prefer(site->candidates, candidate);
  g_clear_pointer(&site->best, candidate_free);
  site->best = g_steal_pointer(&candidate);
  return true;
}

/* The output is made from the steps, as a later `opt --script` will make it. */
static Optimized *replay(const Tuner *tuner, GError **error) {
  g_autoptr(GString) steps = g_string_new(NULL);
  for_each (Site, site, tuner->sites) {
    const char *part = site->best ? site->best->script : site->region->script;
    g_string_append(steps, part ? part : "");
  }
  g_autoptr(Script) script = script_parse("--tune", steps, error);
  g_autoptr(GPtrArray) scripts = g_ptr_array_new();
  g_ptr_array_add(scripts, script);
  OptimizeOptions options = tuner->optimizing;
  options.scripts = scripts;
  Optimized *tuned = script ? optimize_source(tuner->source, &options, error) : NULL;
  for_each (Site, site, tuner->sites)
    if (tuned && site->best && !site->best->patch) {
      const Region left = {site->region->first, .outcome = "left as written: that ran fastest"};
      g_autofree char *line = region_summary(tuner->source, &left);
      g_string_append_printf(tuned->summary, "%s\n", line);
    }
  return tuned;
}

static Optimized *conclude(const Tuner *tuner, Optimized *result, const Version *version,
                           const char *verdict) {
  g_string_append_printf(result->summary, "tried %d in %.0f s; original %.4g s, default %.4g s",
                         tuner->progress.tried, elapsed(tuner),
                         tuner->experiment->expected->seconds, tuner->standard_version.seconds);
  if (version)
    g_string_append_printf(result->summary, ", tuned %.4g s: %.2fx the default\n", version->seconds,
                           tuner->standard_version.seconds / version->seconds);
  else
    g_string_append_printf(result->summary, "\nthe default is kept: %s\n", verdict);
  optimize_secure(tuner->source, &tuner->optimizing, result->patches, &result->text, NULL);
  g_clear_pointer(&result->patches, g_ptr_array_unref);
  g_clear_pointer(&result->regions, g_ptr_array_unref); /* they would outlive the Source */
  return result;
}

static Optimized *keep_default(Tuner *tuner, const char *reason) {
  return conclude(tuner, g_steal_pointer(&tuner->standard), NULL, reason);
}

/* The search's own times flatter the winner, since it was picked for them. */
static Optimized *confirm(Tuner *tuner, GError **error) {
  g_autoptr(Optimized) tuned = replay(tuner, error);
  g_autoptr(GString) measured = text_with(tuner, NULL, NULL);
  Version *best = &tuner->best_version;
  if (!tuned || (!g_string_equal(tuned->text, measured) &&
                 !experiment_build(tuner->experiment, best->name, tuned->text, error)))
    return NULL;
  RunOutcome outcome = duel(tuner->experiment, best, &tuner->standard_version,
                            rounds_within(tuner, final_duel_share, MOST_FINAL_ROUNDS), error);
  return outcome == RUN_GOOD     ? conclude(tuner, g_steal_pointer(&tuned), best, NULL)
         : outcome == RUN_SLOWER ? keep_default(tuner, "the best candidate did not beat it again")
                                 : NULL;
}

Optimized *tune(Experiment *experiment, const TuneOptions *options, GError **error) {
  gint64 start = g_get_monotonic_time();
  g_autoptr(Source) source = optimize_read(experiment->program->source, experiment->options, error);
  if (!source)
    return NULL;
  g_auto(Tuner) tuner = {.experiment = experiment,
                         .options = options,
                         .source = source,
                         .optimizing = *experiment->options,
                         .ctx = budget_context_new(),
                         .sites = g_ptr_array_new_with_free_func((GDestroyNotify)site_free),
                         .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .standard_version.name = "default",
                         .start = start,
                         .progress.gain = 1};
  tuner.optimizing.records_script = true;
  if (!measure_default(&tuner, error))
    return NULL;
  list_sites(&tuner);
  if (!next_site(&tuner))
    return keep_default(&tuner, "there are no loops to tune");
  if (experiment->expected->seconds < shortest_original)
    return keep_default(&tuner, "the run is too short to time; give it a larger problem");
  for (Site *site;
       (site = next_site(&tuner)) && seconds_to_build(&tuner) > tuner.building_seconds;) {
    report(&tuner, NULL);
    if (!try_next(&tuner, site, error))
      return NULL;
  }
  report(&tuner, NULL);
  if (tuner.progress.gain > 1)
    return confirm(&tuner, error);
  return keep_default(&tuner, tuner.progress.tried || !next_site(&tuner)
                                  ? "no candidate was faster"
                                  : "the budget is too small for this program");
}
