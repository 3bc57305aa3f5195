/* No model knows the machine's load, or what the compiler makes of the loops as written. So both
   are measured: a region that is entered often times its two forms now and then, and keeps the
   faster. They give the same bits. */

#ifndef LW_RACE
#define LW_RACE(lap) struct lw_lap lap __attribute__((__cleanup__(lw_leave_lap))) = {0, 0, 0}
#define LW_LEADS(lap, work, head_start)                                                            \
  (lw_is_eager || lw_is_watched || LW_IS_LOOSE || __extension__({                                  \
     static struct lw_race lw_races[lw_size_classes] = {                                           \
         [0 ... lw_size_classes - 1] = {head_start}};                                              \
     lw_begin_lap(&lap, lw_races, (unsigned long)(work));                                          \
   }))
enum { lw_size_classes = 8, lw_laps = 4, lw_warm_up = 16, lw_longest_pause = 1 << 24 };
/* A form's ticks for 1,024 units of work. */
struct lw_score {
  unsigned long lw_count, lw_sum, lw_best, lw_typical;
};
/* The leader runs lw_pause times untimed, warms up, and then both forms run a few laps. Threads
   that share a race can only confuse its timing. */
struct lw_race {
  long lw_position, lw_pause;   /* the position counts up to 0, and then through the rest */
  struct lw_score lw_scores[2]; /* of the leader and of the other */
  long lw_written_leads;
};
struct lw_lap {
  struct lw_race *lw_race;
  unsigned long lw_start, lw_work;
};
LW_OUTLINE _Bool lw_begin_lap(struct lw_lap *lw_lap, struct lw_race *lw_races,
                              unsigned long lw_work) {
  const int lw_class = (64 - __builtin_clzl(lw_work >> 12 | 1)) / 2;
  struct lw_race *const lw_race = lw_races + LW_MIN(lw_class, lw_size_classes - 1);
  const long lw_position = LW_GET(lw_race->lw_position);
  LW_SET(lw_race->lw_position, lw_position + 1);
  if (lw_position >= 0) {
    lw_lap->lw_race = lw_race;
    lw_lap->lw_work = lw_work | 1;
    lw_lap->lw_start = lw_clock();
  }
  return LW_GET(lw_race->lw_written_leads) == (lw_position >= lw_warm_up + lw_laps);
}
/* Returns the mean of the laps, but little more than the best: a stall is no form's fault. */
LW_INLINE unsigned long lw_add_lap(struct lw_score *lw_own, unsigned long lw_cost, _Bool lw_anew) {
  const unsigned long lw_count = lw_anew ? 1 : LW_GET(lw_own->lw_count) + 1;
  const unsigned long lw_sum = (lw_count > 1 ? LW_GET(lw_own->lw_sum) : 0) + lw_cost;
  const unsigned long lw_best = lw_count > 1 ? LW_MIN(LW_GET(lw_own->lw_best), lw_cost) : lw_cost;
  const unsigned long lw_typical = LW_MIN(lw_sum / lw_count, lw_best + lw_best / 4) + 1;
  LW_SET(lw_own->lw_count, lw_count);
  LW_SET(lw_own->lw_sum, lw_sum);
  LW_SET(lw_own->lw_best, lw_best);
  LW_SET(lw_own->lw_typical, lw_typical);
  return lw_typical;
}
/* A lead of the loops as written may come from a busy moment. So it is soon tested again, and then
   as often as costs a hundredth, but not so often that idle threads never sleep. */
LW_INLINE void lw_end_race(struct lw_race *lw_race, _Bool lw_is_overtaken, unsigned long lw_ticks,
                           long lw_laps_lost) {
  const _Bool lw_written_leads = LW_GET(lw_race->lw_written_leads) != lw_is_overtaken;
  const long lw_last = (lw_is_overtaken ? 0 : LW_GET(lw_race->lw_pause)) + lw_warm_up;
  const long lw_cheap = LW_MAX(100 * lw_laps_lost, (long)(100 * lw_millisecond() / lw_ticks));
  const long lw_pause =
      lw_written_leads ? LW_MIN(4 * lw_last - 2L * lw_warm_up, lw_cheap) : 8 * lw_last;
  LW_SET(lw_race->lw_written_leads, lw_written_leads);
  LW_SET(lw_race->lw_pause, LW_MIN(lw_pause, lw_longest_pause));
  LW_SET(lw_race->lw_position, -LW_GET(lw_race->lw_pause));
}
LW_OUTLINE void lw_end_lap(struct lw_lap lw_lap) {
  struct lw_race *const lw_race = lw_lap.lw_race;
  struct lw_score *const lw_leader = lw_race->lw_scores, *const lw_other = lw_leader + 1;
  const unsigned long lw_ticks = (lw_clock() - lw_lap.lw_start) | 1;
  const unsigned long lw_cost = lw_ticks * 1024 / lw_lap.lw_work;
  const _Bool lw_is_long = lw_ticks > lw_millisecond() / 2;
  const long lw_timed = LW_GET(lw_race->lw_position), lw_done = lw_timed - lw_warm_up;
  if (lw_done <= lw_laps) {
    const unsigned long lw_lead = lw_add_lap(lw_leader, lw_cost, lw_timed == 1 || lw_done == 1);
    /* Long laps need no more warming up. The less they do in a tick, the less the other's lap can
       cost, and the sooner that comes. */
    if (lw_done != lw_laps &&
        !(lw_done <= 0 && lw_is_long && lw_timed >= (long)(3 + 2048 / lw_lead)))
      return;
    LW_SET(lw_race->lw_position, lw_warm_up + lw_laps);
    /* Few loops as written do 24 operations in a tick, so their lap waits until it costs little. */
    if (lw_lead < 1024 / 24 && LW_GET(lw_race->lw_pause) < 1024 &&
        !LW_GET(lw_race->lw_written_leads))
      lw_end_race(lw_race, 0, lw_ticks, 0);
    return;
  }
  /* The other form's first lap warms it up, and ends the race if it is far behind. A long lap is
     measured better, and need not be as far. In a short one, threads may just be waking. */
  const _Bool lw_is_new = LW_GET(lw_race->lw_written_leads);
  const long lw_tried = lw_done - lw_laps;
  const unsigned long lw_lead = LW_MAX(LW_GET(lw_leader->lw_typical), 1);
  const unsigned long lw_own = lw_add_lap(lw_other, lw_cost, lw_tried <= 2);
  const _Bool lw_is_behind =
      4 * lw_own > (lw_is_long ? 5 : 12) * lw_lead &&
      (lw_tried > 1 || !lw_is_new || lw_lead * lw_lap.lw_work / 1024 > lw_millisecond());
  if (lw_is_behind || lw_tried > lw_laps)
    lw_end_race(lw_race, lw_is_new ? 32 * lw_own < 33 * lw_lead : 33 * lw_own < 32 * lw_lead,
                lw_lead * lw_lap.lw_work / 1024 | 1,
                lw_tried * (long)LW_MIN(lw_own / lw_lead, 1024));
}
LW_INLINE void lw_leave_lap(const struct lw_lap *lw_lap) {
  if (__builtin_expect(!!lw_lap->lw_race, 0))
    lw_end_lap(*lw_lap);
}
/* Whether this thread has lately had to share its core. It compares the microseconds that have
   passed with those that it has run, and counts how often it was made to stop. */
LW_OUTLINE _Bool lw_is_crowded(void) {
  enum { lw_monotonic = 1, lw_this_thread = 1, lw_preemptions = 17, lw_longest_turn = 8000 };
  static __thread struct {
    unsigned long lw_when;
    long lw_passed, lw_run, lw_stops, lw_answer;
  } lw_last;
  if (lw_clock() - lw_last.lw_when < 20 * lw_millisecond())
    return lw_last.lw_answer;
  long lw_time[2] = {0}, lw_used[18] = {0};
  lw_system(lw_gettime, lw_monotonic, lw_time, 0);
  lw_system(lw_getrusage, lw_this_thread, lw_used, 0);
  const long lw_passed = lw_time[0] * 1000000 + lw_time[1] / 1000 - lw_last.lw_passed;
  const long lw_run =
      (lw_used[0] + lw_used[2]) * 1000000 + lw_used[1] + lw_used[3] - lw_last.lw_run;
  const long lw_stops = lw_used[lw_preemptions] - lw_last.lw_stops;
  lw_last.lw_answer =
      lw_last.lw_when && 4 * lw_run < 3 * lw_passed &&
      (lw_last.lw_answer ? lw_stops > 0 : lw_stops > 1 && lw_stops * lw_longest_turn > lw_run);
  lw_last.lw_when = lw_clock();
  lw_last.lw_passed += lw_passed;
  lw_last.lw_run += lw_run;
  lw_last.lw_stops += lw_stops;
  return lw_last.lw_answer;
}
#endif

/* A region is `LW_TRY(test) { new loops } LW_OTHERWISE { the loops as written }`. A `break` leaves
   the first for the second. */
#define LW_TRY(test)                                                                               \
  LW_RACE(lw_timing);                                                                              \
  _Bool lw_has_run = 0;                                                                            \
  if (test)                                                                                        \
    do {
#define LW_OTHERWISE                                                                               \
  lw_has_run = 1;                                                                                  \
  }                                                                                                \
  while (0)                                                                                        \
    ;                                                                                              \
  _Pragma("GCC diagnostic pop") if (!lw_has_run)
