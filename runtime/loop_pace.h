/* An estimate that guesses how long inner loops are may be far too low. So now and then, a job that
   seems small is timed as written, in ever longer stints, and handed over if it proves large.
   Paragraphs are chosen as those of region_macros.h are. */

/* What a loop has learnt. It is measured again after twice as many small jobs each time. */
struct lw_pace {
  long lw_ticks; /* of an iteration; 0 unless that made its job large */
  long lw_skips, lw_patience;
};
/* How far the timing of one job has got. */
struct lw_stint {
  unsigned long lw_began;
  long lw_count, lw_length; /* of the whole job; of the stint that is to run, or 0 */
};
LW_OUTLINE void lw_time_stint(struct lw_pace *lw_own, struct lw_stint *lw_now, long lw_left,
                              long lw_price) {
  if (!lw_now->lw_length) {
    LW_SET(lw_own->lw_patience, LW_MIN(2 * LW_GET(lw_own->lw_patience) + 3, 1L << 20));
    LW_SET(lw_own->lw_skips, LW_GET(lw_own->lw_patience));
    LW_SET(lw_own->lw_ticks, 0);
    *lw_now = (struct lw_stint){lw_clock(), lw_left, 1};
    return;
  }
  const unsigned long lw_spent = lw_clock() - lw_now->lw_began;
  const long lw_done = LW_MAX(lw_now->lw_count - lw_left, 1), lw_ticks = (long)lw_spent / lw_done;
  const _Bool lw_is_large =
      lw_spent > lw_millisecond() / 16 && lw_repeated(lw_left, lw_ticks) >= 4 * lw_price;
  if (lw_is_large)
    LW_SET(lw_own->lw_ticks, lw_ticks);
  lw_now->lw_length = lw_is_large || 2 * lw_done >= lw_left ? 0 : lw_done + 1;
}
LW_INLINE long lw_paced(struct lw_pace *lw_own, struct lw_stint *lw_now, long lw_left, long lw_work,
                        long lw_price) {
  if (lw_now && lw_now->lw_length) {
    lw_time_stint(lw_own, lw_now, lw_left, lw_price);
  } else if (lw_now && !lw_now->lw_count && lw_left > 2 && !LW_IS_WORTH(lw_work, lw_price)) {
    const long lw_skips = LW_GET(lw_own->lw_skips);
    if (lw_skips > 0)
      LW_SET(lw_own->lw_skips, lw_skips - 1);
    else
      lw_time_stint(lw_own, lw_now, lw_left, lw_price);
  }
  const long lw_timed = lw_repeated(lw_left, LW_GET(lw_own->lw_ticks));
  return LW_MAX(lw_work, lw_timed);
}

/* Has the loop as written run the next stint, if there is one. That counts as no round. */
#define LW_TAKES_STINT(loop)                                                                       \
  (loop##_stint.lw_length && (loop##_pause = loop##_stint.lw_length, loop##_round--, 1))
