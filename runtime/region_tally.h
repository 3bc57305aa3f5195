/* What a region of `loopwright cc` counts while its program is profiled. The profiler reads the
   section from outside; codegen/tally.h has the layout. Threads that share a tally may lose counts.
 */

#define LW_TALLY(key, loops, ...)                                                                  \
  static unsigned long lw_tally[lw_tally_head + 2 * (loops)]                                       \
      __attribute__((__section__("loopwright_tallies"), __aligned__(8), __used__)) = {key, loops}; \
  if (__builtin_expect(lw_is_profiled, 0) && (++lw_tally[2] < 1024 || lw_tally[2] % 61 == 0))      \
  lw_count_trips(lw_tally, (long[]){__VA_ARGS__})
#define LW_COUNT(ending) (__builtin_expect(lw_is_profiled, 0) ? lw_tally[4 + (ending)]++ : 0)
#define LW_PASSES(ending, ...) ((__VA_ARGS__) || (LW_COUNT(ending), 0))
enum { lw_tally_head = 16 };
extern char *lw_setting(const char *) __asm__("getenv");
extern _Bool lw_is_profiled LW_ONE_FOR_ALL;
_Bool lw_is_profiled;
__attribute__((__constructor__)) LW_OUTLINE void lw_notice_profiler(void) {
  lw_is_profiled = lw_setting("LOOPWRIGHT_PROFILE");
}
/* Adds to each loop's iterations, and keeps the most trips. Two numbers stand for each loop: 1 +
   the index of the loop round it, and its trips. After the first entries, one stands for many. */
__attribute__((__cold__)) LW_OUTLINE void lw_count_trips(unsigned long *lw_tally, long *lw_loops) {
  const unsigned long lw_weight = lw_tally[2] - lw_tally[3];
  lw_tally[3] += lw_weight;
  for (unsigned long lw_i = 0; lw_i < 2 * lw_tally[1]; lw_i += 2) {
    unsigned long *const lw_sums = lw_tally + lw_tally_head + lw_i;
    const unsigned long lw_trips = (unsigned long)LW_MAX(lw_loops[lw_i + 1], 0);
    const unsigned long lw_all =
        lw_trips * (lw_loops[lw_i] ? (unsigned long)lw_loops[2 * lw_loops[lw_i] - 1] : 1);
    lw_loops[lw_i + 1] = (long)lw_all;
    lw_sums[0] += lw_weight * lw_all;
    lw_sums[1] = LW_MAX(lw_sums[1], lw_trips);
  }
}
