/* Runs in turn see the same load on the machine, so each round gives a ratio of its own. Their
   logarithms are averaged, and Student's t gives the range. */
#include "measure/timing.h"

#include <math.h>

enum { FEWEST_ROUNDS = 3, USUAL_ROUNDS = 5, MOST_ROUNDS = 20 };
static const double usual_seconds = 3, most_seconds = 60, widest_range = 4;
/* Where code and data happen to lie makes this much difference, run after run. */
static const double least_effect = 0.03;

void timing_clear(Timing *timing) {
  for (int version = 0; version < MOST_TIMED_VERSIONS; version++)
    g_clear_pointer(&timing->seconds[version], g_array_unref);
}

void timing_add(Timing *timing, int version, double seconds) {
  if (!timing->seconds[version])
    timing->seconds[version] = g_array_new(FALSE, FALSE, sizeof(double));
  g_array_append_val(timing->seconds[version], seconds);
}

RunOutcome timing_run(Timing *timing, GError **error) {
  for (guint round = 0;; round++) {
    for (int version = 0; version < timing->versions; version++) {
      if (timing->seconds[version] && timing->seconds[version]->len > round)
        continue;
      double seconds = 0;
      RunOutcome outcome = timing->run(timing, version, &seconds, error);
      if (outcome == RUN_FAILED || outcome == RUN_WRONG)
        return outcome;
      timing_add(timing, version, seconds);
    }
    if (timing->rounds ? (int)round + 1 >= timing->rounds
                       : (timing->is_enough ? timing->is_enough : timing_is_settled)(timing))
      return RUN_GOOD;
  }
}

double timing_best(const GArray *seconds) {
  double best = G_MAXDOUBLE;
  for (guint i = 0; i < seconds->len; i++)
    best = MIN(best, g_array_index(seconds, double, i));
  return best;
}

double timing_total(const GArray *seconds) {
  double total = 0;
  for (guint i = 0; i < seconds->len; i++)
    total += g_array_index(seconds, double, i);
  return total;
}

bool timing_is_settled(const Timing *timing) {
  SpeedUp found = speed_up_between(timing->seconds[0], timing->seconds[1]);
  if (found.rounds < FEWEST_ROUNDS)
    return false;
  double spent = timing_total(timing->seconds[0]) + timing_total(timing->seconds[1]);
  double effect = fabs(log(found.before / found.after)), doubt = log(found.most / found.least) / 2;
  /* A few rounds may agree by chance, so they settle only a large difference. */
  bool is_clear = effect > log(2) && doubt < effect / 4;
  return is_clear || spent > most_seconds || found.rounds >= MOST_ROUNDS ||
         (found.rounds >= USUAL_ROUNDS &&
          (spent > usual_seconds || doubt < MAX(least_effect, effect / 8)));
}

/* For 95% on both sides. */
static double student_t(int freedom) {
  static const double table[] = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45};
  return freedom <= (int)G_N_ELEMENTS(table) ? table[freedom - 1] : 1.96 + 2.8 / freedom;
}

SpeedUp speed_up_between(const GArray *before, const GArray *after) {
  int count = (int)MIN(before->len, after->len);
  double first = 0, second = 0, squares = 0;
  for (int i = 0; i < count; i++) {
    first += log(g_array_index(before, double, i)) / count;
    second += log(g_array_index(after, double, i)) / count;
  }
  SpeedUp found = {exp(first), exp(second), .rounds = count};
  if (count < 2)
    return found;
  for (int i = 0; i < count; i++)
    squares += pow(log(g_array_index(before, double, i) / g_array_index(after, double, i)) -
                       (first - second),
                   2);
  double doubt = student_t(count - 1) * sqrt(squares / (count - 1) / count);
  found.least = exp(first - second - doubt);
  found.most = exp(first - second + doubt);
  return found;
}

bool speed_up_is_noise(SpeedUp speed_up) {
  return speed_up.rounds > 1 && speed_up.least < 1 + least_effect &&
         speed_up.most > 1 - least_effect;
}

char *speed_up_text(SpeedUp speed_up) {
  double ratio = speed_up.before / speed_up.after;
  if (speed_up.rounds < 2)
    return g_strdup_printf("%.2fx  (one run, so its noise is unknown)", ratio);
  if (speed_up_is_noise(speed_up) && speed_up.most > widest_range * speed_up.least)
    return g_strdup_printf("%.2fx  (too noisy to tell in %d runs)", ratio, speed_up.rounds);
  return g_strdup_printf("%.2fx  (%s%.2fx to %.2fx in %d runs)", ratio,
                         speed_up_is_noise(speed_up) ? "no difference beyond noise: " : "",
                         speed_up.least, speed_up.most, speed_up.rounds);
}
