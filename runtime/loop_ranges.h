/* Interval arithmetic, and the test of whether two accesses of a loop can meet. Generated code runs
   it on a loop's real values; the planner runs it on made-up ones. Paragraphs are chosen as those
   of region_macros.h are. */

/* From here on, a bound stands for infinity. */
#define LW_HUGE (1L << 61)

struct lw_range {
  long lw_least, lw_most;
};
/* An empty range belongs to code that does not run, so any range will do for it. */
LW_INLINE struct lw_range lw_between(long lw_least, long lw_most) {
  struct lw_range lw_result = {-LW_HUGE, LW_HUGE};
  lw_most = LW_MAX(lw_least, lw_most);
  if (lw_least < LW_HUGE && lw_most > -LW_HUGE) {
    lw_result.lw_least = LW_MAX(lw_least, -LW_HUGE);
    lw_result.lw_most = LW_MIN(lw_most, LW_HUGE);
  }
  return lw_result;
}

#define LW_JUST(value)                                                                             \
  (__builtin_constant_p(value) ? lw_between((long)(value), (long)(value)) : lw_just((long)(value)))
LW_OUTLINE struct lw_range lw_just(long lw_value) { return lw_between(lw_value, lw_value); }

#define LW_IS_BOUNDED(range) ((range).lw_least > -LW_HUGE && (range).lw_most < LW_HUGE)

#define LW_IS_INSIDE(a, b)                                                                         \
  (LW_IS_BOUNDED(a) && (a).lw_least >= (b).lw_least && (a).lw_most <= (b).lw_most)

LW_OUTLINE struct lw_range lw_plus(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_between(
      LW_MIN(lw_a.lw_least, lw_b.lw_least) <= -LW_HUGE ? -LW_HUGE : lw_a.lw_least + lw_b.lw_least,
      LW_MAX(lw_a.lw_most, lw_b.lw_most) >= LW_HUGE ? LW_HUGE : lw_a.lw_most + lw_b.lw_most);
}

LW_INLINE long lw_capped_product(long lw_a, long lw_b) {
  long lw_result;
  return !__builtin_mul_overflow(lw_a, lw_b, &lw_result) ? lw_result
         : (lw_a < 0) == (lw_b < 0)                      ? LW_HUGE
                                                         : -LW_HUGE;
}
LW_OUTLINE struct lw_range lw_times(struct lw_range lw_a, struct lw_range lw_b) {
  const long lw_p = lw_capped_product(lw_a.lw_least, lw_b.lw_least),
             lw_q = lw_capped_product(lw_a.lw_least, lw_b.lw_most),
             lw_r = lw_capped_product(lw_a.lw_most, lw_b.lw_least),
             lw_s = lw_capped_product(lw_a.lw_most, lw_b.lw_most);
  return lw_between(LW_MIN(LW_MIN(lw_p, lw_q), LW_MIN(lw_r, lw_s)),
                    LW_MAX(LW_MAX(lw_p, lw_q), LW_MAX(lw_r, lw_s)));
}

LW_OUTLINE struct lw_range lw_quotient(struct lw_range lw_a, struct lw_range lw_b) {
  if (lw_b.lw_least <= 0 || !LW_IS_BOUNDED(lw_a))
    return lw_between(LW_MIN(lw_a.lw_least, lw_b.lw_least) < 0 ? -LW_HUGE : 0, LW_HUGE);
  return lw_between(lw_a.lw_least / (lw_a.lw_least < 0 ? lw_b.lw_least : lw_b.lw_most),
                    lw_a.lw_most / (lw_a.lw_most < 0 ? lw_b.lw_most : lw_b.lw_least));
}

LW_OUTLINE struct lw_range lw_remainder(struct lw_range lw_a, struct lw_range lw_b) {
  const long lw_size = LW_IS_BOUNDED(lw_b) ? LW_MAX(lw_b.lw_most, -lw_b.lw_least) - 1 : LW_HUGE;
  return lw_between(LW_MIN(LW_MAX(lw_a.lw_least, -lw_size), 0),
                    LW_MAX(LW_MIN(lw_a.lw_most, lw_size), 0));
}

/* As `a >> b`, given 2 to the b. */
LW_OUTLINE struct lw_range lw_shifted(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_plus(lw_quotient(lw_a, lw_b), lw_between(lw_a.lw_least < 0 ? -1 : 0, 0));
}

LW_OUTLINE struct lw_range lw_masked(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_between(lw_a.lw_least < 0 && lw_b.lw_least < 0 ? -LW_HUGE : 0,
                    LW_MIN(lw_a.lw_least < 0 ? LW_HUGE : lw_a.lw_most,
                           lw_b.lw_least < 0 ? LW_HUGE : lw_b.lw_most));
}

/* As a conversion to the type whose range is `b`. */
LW_OUTLINE struct lw_range lw_wrapped(struct lw_range lw_a, struct lw_range lw_b) {
  return LW_IS_INSIDE(lw_a, lw_b) ? lw_a : lw_b;
}

LW_OUTLINE struct lw_range lw_either(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_between(LW_MIN(lw_a.lw_least, lw_b.lw_least), LW_MAX(lw_a.lw_most, lw_b.lw_most));
}

LW_OUTLINE struct lw_range lw_lesser(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_between(LW_MIN(lw_a.lw_least, lw_b.lw_least), LW_MIN(lw_a.lw_most, lw_b.lw_most));
}

LW_OUTLINE struct lw_range lw_greater(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_between(LW_MAX(lw_a.lw_least, lw_b.lw_least), LW_MAX(lw_a.lw_most, lw_b.lw_most));
}

LW_OUTLINE struct lw_range lw_at_least(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_between(LW_MAX(lw_a.lw_least, lw_b.lw_least), lw_a.lw_most);
}

LW_OUTLINE struct lw_range lw_at_most(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_between(lw_a.lw_least, LW_MIN(lw_a.lw_most, lw_b.lw_most));
}

LW_OUTLINE struct lw_range lw_except(struct lw_range lw_a, struct lw_range lw_b) {
  const _Bool lw_is_one = lw_b.lw_least == lw_b.lw_most;
  return lw_between(lw_a.lw_least + (lw_is_one && lw_a.lw_least == lw_b.lw_least),
                    lw_a.lw_most - (lw_is_one && lw_a.lw_most == lw_b.lw_least));
}

/* How many steps of `b` it takes to cover `a`. */
LW_OUTLINE struct lw_range lw_trips(struct lw_range lw_a, struct lw_range lw_b) {
  if (lw_b.lw_least <= 0 || lw_a.lw_most >= LW_HUGE)
    return lw_between(0, lw_a.lw_most > 0 ? LW_HUGE : 0);
  return lw_between((LW_MAX(lw_a.lw_least, 0) + lw_b.lw_most - 1) / lw_b.lw_most,
                    (LW_MAX(lw_a.lw_most, 0) + lw_b.lw_least - 1) / lw_b.lw_least);
}

/* The numbers from 0 up to a count. */
LW_OUTLINE struct lw_range lw_below(struct lw_range lw_count) {
  return lw_between(0, lw_count.lw_most - (lw_count.lw_most < LW_HUGE));
}

/* Whether so many stretches, each a start and an end, together hold the hull. */
LW_OUTLINE _Bool lw_lies_in(struct lw_range lw_hull, int lw_count, const struct lw_range *lw_ends) {
  long lw_reach = lw_hull.lw_least;
  for (int lw_i = 0; lw_i < lw_count * lw_count; lw_i++) {
    const struct lw_range *const lw_one = lw_ends + 2L * (lw_i % lw_count);
    if (lw_one[0].lw_most <= lw_reach)
      lw_reach = LW_MAX(lw_reach, lw_one[1].lw_least);
  }
  return LW_IS_BOUNDED(lw_hull) && lw_reach > lw_hull.lw_most;
}

/* The bytes at `start + stride * iteration + factor * number + ...`, which lie within the hull. */
enum { lw_most_terms = 7 };
struct lw_term {
  long lw_factor;
  struct lw_range lw_numbers;
};
struct lw_access {
  struct lw_range lw_hull;
  long lw_start, lw_stride;
  int lw_count;
  struct lw_term lw_terms[lw_most_terms];
};
/* `parts` has the start, the stride, and then each factor and its numbers. */
LW_OUTLINE void lw_describe_access(struct lw_access *lw_self, struct lw_range lw_hull,
                                   long lw_iterations, int lw_count,
                                   const struct lw_range *lw_parts) {
  _Bool lw_is_linear = lw_count > 0;
  struct lw_range lw_sum = LW_JUST(0);
  for (int lw_i = 0; lw_i < 2 * lw_count + 2 && lw_is_linear; lw_i++)
    lw_is_linear = (lw_i > 1 && lw_i % 2) || lw_parts[lw_i].lw_least == lw_parts[lw_i].lw_most;
  if (lw_is_linear)
    lw_sum = lw_plus(lw_parts[0], lw_times(lw_parts[1], lw_between(0, lw_iterations - 1)));
  for (int lw_i = 0; lw_i < lw_count && lw_is_linear; lw_i++) {
    lw_self->lw_terms[lw_i].lw_factor = lw_parts[2 * lw_i + 2].lw_least;
    lw_self->lw_terms[lw_i].lw_numbers = lw_parts[2 * lw_i + 3];
    lw_sum = lw_plus(lw_sum, lw_times(lw_parts[2 * lw_i + 2], lw_parts[2 * lw_i + 3]));
  }
  lw_self->lw_hull = lw_is_linear ? lw_at_least(lw_at_most(lw_hull, lw_sum), lw_sum) : lw_hull;
  lw_self->lw_start = lw_is_linear ? lw_parts[0].lw_least : 0;
  lw_self->lw_stride = lw_is_linear ? lw_parts[1].lw_least : 0;
  lw_self->lw_count = lw_is_linear ? lw_count : 1;
  if (!lw_is_linear)
    lw_self->lw_terms[0] = (struct lw_term){1, lw_hull};
}

/* Keeps the factors positive, distinct and descending. Returns the new count. */
LW_OUTLINE int lw_add_term(struct lw_term *lw_terms, int lw_count, long lw_factor,
                           struct lw_range lw_numbers) {
  int lw_at = 0;
  if (lw_factor < 0)
    return lw_add_term(lw_terms, lw_count, -lw_factor, lw_times(lw_numbers, LW_JUST(-1)));
  while (lw_at < lw_count && lw_terms[lw_at].lw_factor > lw_factor)
    lw_at++;
  if (lw_at < lw_count && lw_terms[lw_at].lw_factor == lw_factor) {
    lw_terms[lw_at].lw_numbers = lw_plus(lw_terms[lw_at].lw_numbers, lw_numbers);
    return lw_count;
  }
  for (int lw_i = lw_count; lw_i > lw_at; lw_i--)
    lw_terms[lw_i] = lw_terms[lw_i - 1];
  lw_terms[lw_at] = (struct lw_term){lw_factor, lw_numbers};
  return lw_count + (lw_factor != 0);
}
/* Whether the terms may add up to the target. Few numbers of the first can leave the rest a chance.
   If many do, it may count as more of the second. */
LW_OUTLINE _Bool lw_may_reach(const struct lw_term *lw_terms, int lw_count, long lw_target) {
  struct lw_range lw_rest = LW_JUST(0);
  if (!lw_count)
    return !lw_target;
  for (int lw_i = 1; lw_i < lw_count; lw_i++)
    lw_rest =
        lw_plus(lw_rest, lw_times(LW_JUST(lw_terms[lw_i].lw_factor), lw_terms[lw_i].lw_numbers));
  if (!LW_IS_BOUNDED(lw_rest))
    return 1;
  const long lw_factor = lw_terms->lw_factor, lw_low = lw_target - lw_rest.lw_most + lw_factor - 1,
             lw_high = lw_target - lw_rest.lw_least;
  const long lw_first = LW_MAX(LW_FLOOR_DIV(lw_low, lw_factor), lw_terms->lw_numbers.lw_least),
             lw_last = LW_MIN(LW_FLOOR_DIV(lw_high, lw_factor), lw_terms->lw_numbers.lw_most);
  if (lw_last - lw_first <= 3) {
    for (long lw_i = lw_first; lw_i <= lw_last; lw_i++)
      if (lw_may_reach(lw_terms + 1, lw_count - 1, lw_target - lw_i * lw_factor))
        return 1;
    return 0;
  }
  if (lw_count < 2 || lw_factor % lw_terms[1].lw_factor)
    return 1;
  struct lw_term lw_fewer[2 * lw_most_terms + 3];
  __builtin_memcpy(lw_fewer, lw_terms + 1, (lw_count - 1) * sizeof *lw_terms);
  lw_fewer->lw_numbers =
      lw_plus(lw_fewer->lw_numbers,
              lw_times(lw_terms->lw_numbers, LW_JUST(lw_factor / lw_fewer->lw_factor)));
  return lw_may_reach(lw_fewer, lw_count - 1, lw_target);
}
/* Whether they may touch one byte in different iterations; or at all, unless `may_share`. */
LW_OUTLINE _Bool lw_may_meet(const struct lw_access *lw_a, const struct lw_access *lw_b,
                             long lw_iterations, _Bool lw_may_share) {
  if (lw_a->lw_hull.lw_most < lw_b->lw_hull.lw_least ||
      lw_b->lw_hull.lw_most < lw_a->lw_hull.lw_least)
    return 0;
  const _Bool lw_are_in_step = lw_may_share && lw_a->lw_stride == lw_b->lw_stride;
  for (int lw_sign = lw_are_in_step ? -1 : 1; lw_sign <= 1; lw_sign += 2) {
    struct lw_term lw_terms[2 * lw_most_terms + 3];
    const struct lw_range lw_all = lw_between(lw_are_in_step, lw_iterations - 1);
    int lw_count = lw_add_term(lw_terms, 0, lw_sign * lw_a->lw_stride, lw_all);
    lw_count = lw_add_term(lw_terms, lw_count, lw_are_in_step ? 0 : -lw_b->lw_stride, lw_all);
    for (const struct lw_term *lw_x = lw_a->lw_terms; lw_x < lw_a->lw_terms + lw_a->lw_count;
         lw_x++)
      lw_count = lw_add_term(lw_terms, lw_count, lw_x->lw_factor, lw_x->lw_numbers);
    for (const struct lw_term *lw_x = lw_b->lw_terms; lw_x < lw_b->lw_terms + lw_b->lw_count;
         lw_x++)
      lw_count = lw_add_term(lw_terms, lw_count, -lw_x->lw_factor, lw_x->lw_numbers);
    if (lw_may_reach(lw_terms, lw_count, lw_b->lw_start - lw_a->lw_start))
      return 1;
  }
  return 0;
}

/* The same for two iterations that differ in one of so many digits, which are the terms from the
   second on. Each in turn takes the place of the iteration, where those before it are equal. */
LW_OUTLINE _Bool lw_blocks_may_meet(struct lw_access lw_a, struct lw_access lw_b, int lw_digits) {
  if (lw_a.lw_stride || lw_b.lw_stride || LW_MIN(lw_a.lw_count, lw_b.lw_count) <= lw_digits)
    return 1;
  for (int lw_i = 1; lw_i <= lw_digits; lw_i++) {
    struct lw_term *const lw_x = lw_a.lw_terms + lw_i, *const lw_y = lw_b.lw_terms + lw_i;
    const struct lw_range lw_both = lw_either(lw_x->lw_numbers, lw_y->lw_numbers);
    if (lw_x->lw_factor != lw_y->lw_factor || !LW_IS_BOUNDED(lw_both))
      return 1;
    lw_a.lw_stride = lw_b.lw_stride = lw_x->lw_factor;
    lw_x->lw_factor = lw_y->lw_factor = 0;
    if (lw_both.lw_most > lw_both.lw_least &&
        lw_may_meet(&lw_a, &lw_b, lw_both.lw_most - lw_both.lw_least + 1, 1))
      return 1;
  }
  return 0;
}
/* `pairs` has two accesses and whether they may share bytes within an iteration, again and again.
 */
LW_OUTLINE _Bool lw_are_apart(const struct lw_access *lw_all, long lw_iterations, int lw_digits,
                              const unsigned char (*lw_pairs)[3], int lw_count) {
  for (; lw_count--; lw_pairs++) {
    const struct lw_access *const lw_a = lw_all + (*lw_pairs)[0], *const lw_b =
                                                                      lw_all + (*lw_pairs)[1];
    if (lw_may_meet(lw_a, lw_b, lw_iterations, (*lw_pairs)[2]) &&
        (!lw_digits || !(*lw_pairs)[2] || lw_blocks_may_meet(*lw_a, *lw_b, lw_digits)))
      return 0;
  }
  return 1;
}

/* The same for up to 16 neighbouring iterations of an inner loop, whose term has these places. */
LW_OUTLINE _Bool lw_lanes_may_meet(const struct lw_access *lw_a, int lw_at_a,
                                   const struct lw_access *lw_b, int lw_at_b, _Bool lw_may_share) {
  if (!lw_at_a || !lw_at_b || lw_at_a >= lw_a->lw_count || lw_at_b >= lw_b->lw_count ||
      lw_a->lw_stride != lw_b->lw_stride ||
      lw_a->lw_terms[lw_at_a].lw_factor != lw_b->lw_terms[lw_at_b].lw_factor)
    return 1;
  struct lw_access lw_x = *lw_a, lw_y = *lw_b;
  lw_x.lw_stride = lw_y.lw_stride = lw_a->lw_terms[lw_at_a].lw_factor;
  lw_x.lw_terms[lw_at_a].lw_factor = lw_y.lw_terms[lw_at_b].lw_factor = 0;
  return lw_may_meet(&lw_x, &lw_y, 16, lw_may_share);
}
