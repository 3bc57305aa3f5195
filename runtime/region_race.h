/* No model knows the machine's load, or what the compiler makes of the loops as written. So a
   region that is entered often times both forms now and then, and keeps the faster. Both give the
   same bits. */

#ifndef LW_RACE
#define LW_RACE(lap) struct lw_lap lap __attribute__((__cleanup__(lw_leave_lap))) = {0, 0, 0}
#define LW_LEADS(lap, work, head_start)                                                            \
  (lw_is_eager || lw_is_watched || LW_IS_LOOSE || __extension__({                                  \
     static struct lw_race lw_races[lw_size_classes] = {                                           \
         [0 ... lw_size_classes - 1] = {head_start}};                                              \
     lw_begin_lap(&lap, lw_races, (unsigned long)(work));                                          \
   }))
enum { lw_size_classes = 8, lw_laps = 4, lw_warm_up = 16, lw_longest_pause = 1 << 24 };
/* The leader runs lw_pause times untimed, warms up, and then both forms run a few laps. Threads
   that share a race can only confuse its timing. */
struct lw_race {
  long lw_position, lw_pause; /* the position counts up to 0, and then through the rest */
  unsigned long lw_cost[2];   /* of the leader and of the other, for each unit of work */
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
/* The other form's first lap warms it up, and ends the race if it is far behind. A long lap
   is measured better, and need not be as far. */
LW_OUTLINE void lw_end_lap(struct lw_lap lw_lap) {
  struct lw_race *const lw_race = lw_lap.lw_race;
  const unsigned long lw_cost = (lw_clock() - lw_lap.lw_start) * 1024 / lw_lap.lw_work;
  const _Bool lw_is_long = lw_cost * lw_lap.lw_work / 1024 > lw_millisecond() / 2;
  const long lw_done = LW_GET(lw_race->lw_position) - lw_warm_up;
  /* A long lap stands for all of the leader's. The less it does in a tick, the less the other's lap
     can cost, and the sooner that comes. */
  if (lw_done <= 0) {
    if (lw_is_long && lw_done + lw_warm_up >= (long)(3 + 2048 / (lw_cost + 1))) {
      LW_SET(lw_race->lw_cost[0], lw_laps * lw_cost);
      LW_SET(lw_race->lw_position, lw_warm_up + lw_laps);
    }
    return;
  }
  const unsigned long lw_lead = LW_GET(lw_race->lw_cost[0]) + (lw_done <= lw_laps ? lw_cost : 0);
  const unsigned long lw_other =
      LW_GET(lw_race->lw_cost[1]) + (lw_done > lw_laps + 1 ? lw_cost : 0);
  /* Few loops as written do 24 operations in a tick, so their lap waits until it costs little. */
  const _Bool lw_is_fast = lw_lead < lw_laps * 1024 / 24 && LW_GET(lw_race->lw_pause) < 1024;
  const unsigned long lw_quarters = lw_is_long ? 5 : 12;
  const _Bool lw_is_clear = lw_done == lw_laps + 1 ? 4 * lw_cost * lw_laps > lw_quarters * lw_lead
                                                   : lw_done == lw_laps && lw_is_fast;
  const _Bool lw_is_over = lw_is_clear || lw_done > 2L * lw_laps;
  LW_SET(lw_race->lw_cost[0], lw_is_over ? 0 : lw_lead);
  LW_SET(lw_race->lw_cost[1], lw_is_over ? 0 : lw_other);
  if (!lw_is_over)
    return;
  const _Bool lw_is_overtaken = !lw_is_clear && lw_other < lw_lead;
  const long lw_pause = (LW_GET(lw_race->lw_pause) + lw_warm_up) * (lw_is_overtaken ? 2 : 8);
  LW_SET(lw_race->lw_written_leads, LW_GET(lw_race->lw_written_leads) != lw_is_overtaken);
  LW_SET(lw_race->lw_pause, LW_MIN(lw_pause, lw_longest_pause));
  LW_SET(lw_race->lw_position, -LW_GET(lw_race->lw_pause));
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
