/* The C library's random generators, for shared loops. A loop borrows a generator's state, and
   hands it back advanced. Paragraphs are chosen as those of region_macros.h are. */

/* The words of a state that the caller lends. */
#define LW_ANY_16 lw_any_16
#define LW_ANY_32 lw_any_32
typedef unsigned short lw_any_16 __attribute__((__may_alias__));
typedef unsigned lw_any_32 __attribute__((__may_alias__));

/* Each library has its own formula. The new seed comes above the number. */
extern int lw_draw(unsigned *) __asm__("rand_r");
LW_INLINE unsigned long lw_rand_r(unsigned lw_seed) {
  const unsigned lw_number = (unsigned)lw_draw(&lw_seed);
  return (unsigned long)lw_seed << 32 | lw_number;
}

/* The state that follows a small one, in erand48 and its like. */
extern long lw_draw48(unsigned short *) __asm__("nrand48");
LW_INLINE unsigned long lw_after48(unsigned short lw_low) {
  unsigned short lw_words[3] = {lw_low, 0, 0};
  lw_draw48(lw_words);
  return lw_words[0] | (unsigned long)lw_words[1] << 16 | (unsigned long)lw_words[2] << 32;
}

/* What stands for a state that cannot be borrowed. */
#define LW_NO_STATE (~0UL)

/* Whether the program has glibc's function of this name, and none of its own. */
#define LW_IS_GLIBCS(name)                                                                         \
  __extension__({                                                                                  \
    extern void lw_the_##name(void) __asm__(#name);                                                \
    static int lw_answer;                                                                          \
    if (!LW_GET(lw_answer))                                                                        \
      LW_SET(lw_answer, lw_in_glibc(#name) == (void *)lw_the_##name ? 1 : -1);                     \
    LW_GET(lw_answer) > 0;                                                                         \
  })
static void *lw_library_named(const char *, int) __attribute__((__weakref__("dlopen")));
static void *lw_look_up(void *, const char *) __attribute__((__weakref__("dlsym")));
LW_INLINE void *lw_in_glibc(const char *lw_name) {
  enum { lw_lazily_if_loaded = 5 };
  const int lw_kept = LW_ERRNO;
  void *lw_found = lw_library_named ? lw_library_named("libc.so.6", lw_lazily_if_loaded) : 0;
  if (lw_found)
    lw_found = lw_look_up && lw_look_up(lw_found, "gnu_get_libc_version")
                   ? lw_look_up(lw_found, lw_name)
                   : 0;
  LW_ERRNO = lw_kept;
  return lw_found;
}

/* drand48 gives away its next state, and an odd multiplier has an inverse. */
extern double lw_draw_real48(void) __asm__("drand48");
extern void lw_set48(unsigned short *) __asm__("lcong48");
LW_INLINE unsigned long lw_borrow48(void) {
  if (!LW_IS_GLIBCS(drand48) || !LW_IS_GLIBCS(lrand48) || !LW_IS_GLIBCS(mrand48) ||
      !LW_IS_GLIBCS(nrand48) || !LW_IS_GLIBCS(lcong48))
    return LW_NO_STATE;
  const unsigned long lw_addend = lw_after48(0), lw_factor = lw_after48(1) - lw_addend;
  unsigned long lw_inverse = lw_factor;
  if (!(lw_factor & 1))
    return LW_NO_STATE;
  for (int lw_i = 0; lw_i < 4; lw_i++)
    lw_inverse *= 2 - lw_factor * lw_inverse;
  return ((unsigned long)(long)(lw_draw_real48() * 0x1p48) - lw_addend) * lw_inverse & ~0UL >> 16;
}
LW_INLINE void lw_return48(unsigned long lw_state) {
  if (lw_state == LW_NO_STATE)
    return;
  const unsigned long lw_addend = lw_after48(0), lw_factor = lw_after48(1) - lw_addend;
  unsigned short lw_words[] = {lw_state,        lw_state >> 16,  lw_state >> 32, lw_factor,
                               lw_factor >> 16, lw_factor >> 32, lw_addend};
  lw_set48(lw_words);
}

/* glibc's rand and random give the halves of x[n] = x[n - 31] + x[n - 3]. To a loop, their state is
   a position in that sequence. No position is used twice, so what a thread has kept is never stale.
 */
enum { lw_long_lag = 31, lw_short_lag = 3, lw_draws = 1024, lw_draws_kept = 256 };
enum { lw_table_kinds = 5, lw_usual_table = 3 };
struct lw_lender {
  unsigned long lw_origin, lw_reach; /* the position of the first draw; one past all so far */
  unsigned *lw_table;                /* the library's: its kind and place, and then its words */
  unsigned lw_start[2 * lw_long_lag], lw_stand_in[lw_long_lag + 1];
  int lw_is_lent, lw_has_stand_in;
};
struct lw_cursor {
  unsigned long lw_first;
  unsigned lw_words[lw_long_lag + lw_draws];
};
extern struct lw_lender lw_lender LW_ONE_FOR_ALL;
struct lw_lender lw_lender;
static __thread struct lw_cursor lw_cursor;
extern void *lw_new_table(unsigned, void *, unsigned long) __asm__("initstate");
extern void *lw_swap_table(void *) __asm__("setstate");
LW_INLINE void lw_extend(unsigned *lw_words, int lw_from, int lw_end) {
  for (int lw_i = lw_from; lw_i < lw_end; lw_i++)
    lw_words[lw_i] = lw_words[lw_i - lw_long_lag] + lw_words[lw_i - lw_short_lag];
}
/* Each word that lies so far on is the same combination of 31 at the start. */
LW_INLINE void lw_leap(unsigned *lw_words, unsigned long lw_distance) {
  unsigned lw_weights[32] = {1};
  for (int lw_bit = 63 - __builtin_clzl(lw_distance | 1); lw_bit >= 0; lw_bit--) {
    unsigned lw_square[64] = {0};
    for (int lw_i = 0; lw_i < lw_long_lag; lw_i++)
      for (int lw_j = 0; lw_j < 32; lw_j++)
        lw_square[lw_i + lw_j + (lw_distance >> lw_bit & 1)] += lw_weights[lw_i] * lw_weights[lw_j];
    for (int lw_i = 2 * lw_long_lag - 1; lw_i >= lw_long_lag; lw_i--) {
      lw_square[lw_i - lw_long_lag] += lw_square[lw_i];
      lw_square[lw_i - lw_short_lag] += lw_square[lw_i];
    }
    __builtin_memcpy(lw_weights, lw_square, lw_long_lag * sizeof *lw_weights);
  }
  for (int lw_i = 0; lw_i < lw_long_lag; lw_i++) {
    lw_words[lw_i] = 0;
    for (int lw_j = 0; lw_j < lw_long_lag; lw_j++)
      lw_words[lw_i] += lw_weights[lw_j] * lw_lender.lw_start[lw_i + lw_j];
  }
}
/* The last draws are kept, as vector lanes take theirs a little out of order. */
__attribute__((__noinline__)) static void lw_seek(unsigned long lw_position) {
  enum { lw_all = lw_long_lag + lw_draws, lw_advance = lw_draws - lw_draws_kept };
  struct lw_cursor *const lw_own = &lw_cursor;
  if (lw_own->lw_first < lw_lender.lw_origin || lw_position - lw_own->lw_first > 16 * lw_draws) {
    lw_leap(lw_own->lw_words, lw_position - lw_lender.lw_origin);
    lw_extend(lw_own->lw_words, lw_long_lag, lw_all);
    lw_own->lw_first = lw_position;
  }
  for (; lw_position - lw_own->lw_first >= lw_draws; lw_own->lw_first += lw_advance) {
    __builtin_memcpy(lw_own->lw_words, lw_own->lw_words + lw_advance,
                     (lw_all - lw_advance) * sizeof(unsigned));
    lw_extend(lw_own->lw_words, lw_all - lw_advance, lw_all);
  }
  for (unsigned long lw_reach = LW_GET(lw_lender.lw_reach); lw_reach < lw_own->lw_first + lw_draws;)
    if (__atomic_compare_exchange_n(&lw_lender.lw_reach, &lw_reach,
                                    lw_own->lw_first + 32 * lw_draws, 0, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
      break;
}
LW_INLINE const unsigned *lw_words_at(unsigned long lw_position) {
  if (__builtin_expect(lw_position - lw_cursor.lw_first >= lw_draws, 0))
    lw_seek(lw_position);
  return lw_cursor.lw_words + (lw_position - lw_cursor.lw_first);
}
LW_INLINE int lw_random_at(unsigned long lw_position) {
  return (int)(lw_words_at(lw_position)[lw_long_lag] >> 1);
}
/* Where the word that is so many draws from the oldest lies. */
LW_INLINE unsigned *lw_table_word(unsigned long lw_age) {
  const unsigned lw_rear = *lw_lender.lw_table / lw_table_kinds;
  return lw_lender.lw_table + 1 + (lw_rear + lw_short_lag + lw_age) % lw_long_lag;
}
LW_INLINE void lw_return_random(unsigned long lw_position) {
  if (lw_position == LW_NO_STATE)
    return;
  const unsigned long lw_drawn = lw_position - lw_lender.lw_origin;
  if (lw_drawn) {
    const unsigned *const lw_words = lw_words_at(lw_position);
    const unsigned lw_rear = (*lw_lender.lw_table / lw_table_kinds + lw_drawn) % lw_long_lag;
    *lw_lender.lw_table = lw_rear * lw_table_kinds + lw_usual_table;
    for (int lw_i = 0; lw_i < lw_long_lag; lw_i++)
      *lw_table_word(lw_i) = lw_words[lw_i];
  }
  lw_swap_table(lw_lender.lw_table);
  __atomic_store_n(&lw_lender.lw_is_lent, 0, __ATOMIC_RELEASE);
}
/* Meanwhile, the program's other threads draw from a stand-in. */
LW_INLINE unsigned long lw_borrow_random(void) {
  if (!LW_IS_GLIBCS(rand) || !LW_IS_GLIBCS(random) || !LW_IS_GLIBCS(setstate) ||
      !LW_IS_GLIBCS(initstate) || __atomic_exchange_n(&lw_lender.lw_is_lent, 1, __ATOMIC_ACQUIRE))
    return LW_NO_STATE;
  lw_lender.lw_table =
      lw_lender.lw_has_stand_in
          ? lw_swap_table(lw_lender.lw_stand_in)
          : lw_new_table((unsigned)lw_clock(), lw_lender.lw_stand_in, sizeof lw_lender.lw_stand_in);
  lw_lender.lw_has_stand_in = 1;
  lw_lender.lw_origin = lw_lender.lw_reach += lw_draws;
  if (*lw_lender.lw_table % lw_table_kinds != lw_usual_table)
    return lw_return_random(lw_lender.lw_origin), LW_NO_STATE;
  for (int lw_i = 0; lw_i < lw_long_lag; lw_i++)
    lw_lender.lw_start[lw_i] = *lw_table_word(lw_i);
  lw_extend(lw_lender.lw_start, lw_long_lag, 2 * lw_long_lag);
  return lw_lender.lw_origin;
}
