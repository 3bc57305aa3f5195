/* Runs a loop of any shape on threads. The generated code gives a job up to three functions: the
   head, which runs ahead in order; the work; and the commit, which follows in order on the calling
   thread. Paragraphs are chosen as those of region_macros.h are. */

#define LW_HIDDEN(value)                                                                           \
  __extension__({                                                                                  \
    __typeof__((void)0, value) lw_unknown = value;                                                 \
    __asm__("" : "+m"(lw_unknown));                                                                \
    lw_unknown;                                                                                    \
  })

/* Whether a call on constants gives other bits when the compiler cannot see them. */
#define LW_FOLDS_OTHERWISE(known, hidden)                                                          \
  __extension__({                                                                                  \
    const int lw_error = LW_ERRNO;                                                                 \
    const unsigned long lw_flags = lw_environment() | lw_take_other_flags();                       \
    const volatile __typeof__(hidden) lw_one = known, lw_other = hidden;                           \
    const volatile _Bool lw_differ = lw_one != lw_other && lw_one == lw_one;                       \
    lw_take_other_flags();                                                                         \
    lw_load_environment(lw_flags);                                                                 \
    LW_ERRNO = lw_error;                                                                           \
    lw_differ;                                                                                     \
  })

#define LW_IS_MINUS_ZERO(value) ((value) == 0 && __builtin_signbit(value))

/* For code that looks at memory which the loop as written may leave alone. */
#ifdef __clang__
#define LW_UNCHECKED                                                                               \
  LW_OUTLINE __attribute__((__no_sanitize__("address", "thread", "memory", "undefined")))
#else
#define LW_UNCHECKED LW_OUTLINE __attribute__((__no_sanitize__("address", "thread", "undefined")))
#endif

/* Linux reads the new signal mask before it rejects the request. */
LW_OUTLINE _Bool lw_is_readable(unsigned long lw_address) {
  enum { lw_bad_address = -14 };
  return lw_address >= 4096 &&
         lw_system(lw_sigprocmask, -1, (void *)(lw_address & ~7UL), 0) != lw_bad_address;
}

/* The value of a cell that the loop as written may never load; 0 if it could not. */
#define LW_IF_READABLE(like, address)                                                              \
  __extension__({                                                                                  \
    __typeof__(like) lw_loaded = 0;                                                                \
    lw_peek(&lw_loaded, address, sizeof lw_loaded, &lw_readable);                                  \
    lw_loaded;                                                                                     \
  })
LW_UNCHECKED void lw_peek(void *lw_to, unsigned long lw_from, unsigned long lw_bytes,
                          unsigned long *lw_page) {
  for (unsigned long lw_i = 0; lw_i < lw_bytes; lw_i++, lw_from++) {
    if ((lw_from | 4095) != *lw_page && !lw_is_readable(lw_from))
      return;
    *lw_page = lw_from | 4095;
    ((char *)lw_to)[lw_i] = *(const volatile char *)lw_from;
  }
}

/* No pragma silences gcc about a static function that is declared and never defined. */
#define LW_DO_WITHOUT(loop)                                                                        \
  LW_INLINE long loop##_estimate(const struct loop *lw_values) { return 0; }                       \
  LW_UNCHECKED int loop##_run(struct loop *lw_values) { return 0; }

/* More iterations than this are left to the loop as written. */
#define LW_MANY (1L << 40)

/* In each round, the loop as written has run one more of the first iterations, and is left as many
   of the last. */
#define LW_TRY_WITHOUT_RIM (lw_values->lw_pause = lw_values->lw_round < 4 && lw_task.lw_count > 8)

/* Lanes race the plain threads before the two of them race the loop as written. */
#define LW_RACE_LANES(may_use)                                                                     \
  LW_RACE(lw_lanes_lap);                                                                           \
  may_use = may_use && (lw_task.lw_threads < 2 || LW_LEADS(lw_lanes_lap, lw_task.lw_cost, 12))

#define LW_TRIPS(distance, step) lw_count_steps((long)(distance), (long)(step))
LW_INLINE unsigned long lw_count_steps(long lw_distance, long lw_step) {
  return lw_distance <= 0 ? 0
         : lw_step <= 0   ? LW_MANY
                          : LW_MIN((lw_distance - 1) / lw_step + 1, LW_MANY);
}

#define LW_UNSIGNED_TRIPS(distance, step)                                                          \
  ((long)(distance) < 0 ? LW_MANY : LW_TRIPS(distance, step))

LW_INLINE unsigned long lw_smaller(long lw_a, long lw_b) { return LW_MIN(lw_a, lw_b); }

LW_INLINE unsigned long lw_larger(long lw_a, long lw_b) { return LW_MAX(lw_a, lw_b); }

#define LW_DIVIDED(a, op, b)                                                                       \
  (unsigned long)((b) == 0 ? 0 : (b) < 0 && (b) == -1 ? -(unsigned long)((a)op 1) : (a)op(b))

#define LW_CELL(type, address)                                                                     \
  (unsigned long)*(const type __attribute__((__may_alias__)) *)(address)

/* A product that stops growing. */
LW_INLINE long lw_repeated(long lw_times_over, long lw_each) {
  return (long)LW_MIN((__int128)lw_times_over * lw_each, 1L << 50);
}

#define LW_WITHIN(hull, array)                                                                     \
  lw_clipped(hull, lw_between((long)array, (long)array + (long)sizeof array - 1))
LW_OUTLINE struct lw_range lw_clipped(struct lw_range lw_a, struct lw_range lw_b) {
  return lw_at_least(lw_at_most(lw_a, lw_b), lw_b);
}

#define LW_FITS_INT(range) LW_IS_INSIDE(range, lw_between(-0x80000000L, 0x7fffffffL))

#define LW_FITS_UNSIGNED(range) LW_IS_INSIDE(range, lw_between(0, 0xffffffffL))

#define LW_LIES_IN(hull, count, ...) lw_lies_in(hull, count, (const struct lw_range[]){__VA_ARGS__})

#define LW_DESCRIBE(access, hull, terms, ...)                                                      \
  lw_describe_access(access, hull, lw_task.lw_count, terms, (const struct lw_range[]){__VA_ARGS__})

/* A cell's stand-in, which lies so many bytes from it. */
#define LW_AT(cell, shift) (*(__typeof__(cell) *)((unsigned long)&(cell) + (shift)))

/* Only a cell that has changed is stored, as the loop as written may never have stored it. */
#define LW_PUT_BACK(cell, old, value)                                                              \
  if (__builtin_memcmp(&(old), &(value), sizeof(old)))                                             \
  cell = value

enum { lw_went_well, lw_bailed, lw_conflicted, lw_overflowed, lw_ran_dry };
/* Consecutive iterations, and all that their work leaves for the commit. */
struct lw_chunk {
  long lw_first, lw_end;
  void *lw_result;
  char *lw_blocks; /* the thread's own memory */
  _Bool lw_is_last;
  const void *lw_previous; /* the result of the chunk before; 0 for the first */
  char *lw_queue, *lw_queued, *lw_log, *lw_logged;
  struct lw_set *lw_sets;
  struct lw_window *lw_windows;
  const struct lw_job *lw_job;
  long lw_fuel, lw_settled; /* how many chunks had been committed when it began */
  unsigned long lw_raised;
  int lw_outcome, lw_error, lw_is_done;
} __attribute__((__aligned__(64)));
/* What a loop has learnt of itself. */
struct lw_habits {
  long lw_size, lw_fuel, lw_skips, lw_penalty;
  unsigned long lw_pace, lw_sample, lw_sampled_at; /* ticks for 256 iterations; see lw_run_trial */
  _Bool lw_is_precise, lw_has_won;
};
/* Integers in memory, and their range. */
struct lw_table {
  long lw_start, lw_stride, lw_bytes, lw_length;
  struct lw_range lw_values;
};
struct lw_job {
  void *lw_shared;
  long lw_count, lw_grain; /* chunks start at multiples of the grain */
  long lw_cost;
  int (*lw_head)(void *, struct lw_chunk *);
  int (*lw_work)(void *, struct lw_chunk *);
  int (*lw_commit)(void *, struct lw_chunk *);
  long lw_result_bytes, lw_block_bytes, lw_threads;
  /* The rest is for ordered jobs. */
  struct lw_habits *lw_habits;
  long lw_longest, lw_pause;       /* a chunk; how long the loop as written must then run, or 0 */
  _Bool lw_speculates, lw_may_end; /* early, and then any iteration after that may be endless */
  _Bool lw_may_pause, lw_is_slower;
  int lw_set_count, lw_pair_count;
  const struct lw_group *lw_groups;
  const unsigned char (*lw_pairs)[3]; /* a written set, another, and lw_within | lw_across */
  struct lw_table lw_scanned;         /* by the tests before any job: see lw_scan */
};

#define LW_BEGIN_PART(values, result)                                                              \
  values *const lw_values = lw_shared;                                                             \
  result *const lw_result = lw_chunk->lw_result;                                                   \
  const result *const lw_before = lw_chunk->lw_previous;                                           \
  const long lw_length = lw_chunk->lw_end - lw_chunk->lw_first;                                    \
  long lw_left = lw_length;                                                                        \
  char *lw_log = lw_chunk->lw_log

#define LW_LOG(type, event)                                                                        \
  type *const event = (type *)lw_log;                                                              \
  lw_log += sizeof(type)

/* Gives each thread room for these bytes. `shift` leads from them into it. */
LW_OUTLINE _Bool lw_add_block(struct lw_job *lw_self, struct lw_range lw_bytes,
                              unsigned long *lw_shift) {
  const long lw_start = lw_bytes.lw_least & -64;
  *lw_shift = lw_self->lw_block_bytes - lw_start;
  lw_self->lw_block_bytes += LW_WHOLE_LINES(lw_bytes.lw_most + 1 - lw_start) + 128;
  return LW_IS_BOUNDED(lw_bytes) &&
         lw_self->lw_block_bytes < LW_MIN(lw_self->lw_cost + 65536, 1L << 30);
}

#define LW_BLOCK(offset) (void *)(lw_chunk->lw_blocks + (offset))

/* Tells the compiler what malloc does: that nothing else leads to the block. Its last use is over
   before this call, as the pointer has been given away. */
__attribute__((__malloc__, __noinline__)) LW_OUTLINE void *lw_as_new(void *lw_block) {
  __asm__ volatile("" : "+r"(lw_block) : : "memory");
  return lw_block;
}
LW_INLINE void *lw_as_fresh(void *lw_block) {
  void *const lw_new = lw_as_new(lw_block);
  __asm__ volatile("" : : "r"(lw_new) : "memory");
  return lw_new;
}

/* The last chunk leaves the scratch as the loop as written does. */
#define LW_SCRATCH(shift) (lw_chunk->lw_is_last ? 0 : (unsigned long)LW_BLOCK(0) + (shift))

/* Tests run on one thread too. */
#define LW_HAS_TEAM(job) (lw_is_eager || (job).lw_threads > 1)

#define LW_TEAM_SIZE(is_large, least, frame)                                                       \
  ((is_large) && lw_may_start(lw_task.lw_cost, least) && LW_STACKS_HOLD(frame) ? lw_threads() : 1)

LW_INLINE long lw_boundary(const struct lw_job *lw_self, long lw_piece, long lw_pieces) {
  const long lw_grains = (lw_self->lw_count - 1) / lw_self->lw_grain + 1;
  return LW_MIN(lw_grains * lw_piece / lw_pieces * lw_self->lw_grain, lw_self->lw_count);
}
LW_INLINE struct lw_chunk lw_piece_of(const struct lw_job *lw_self, long lw_piece, long lw_pieces,
                                      char *lw_results) {
  struct lw_chunk lw_one = {.lw_first = lw_boundary(lw_self, lw_piece, lw_pieces),
                            .lw_end = lw_boundary(lw_self, lw_piece + 1, lw_pieces),
                            .lw_result = lw_results + lw_piece * lw_self->lw_result_bytes,
                            .lw_is_last = lw_piece + 1 == lw_pieces};
  return lw_one;
}
/* Each thread starts on its own stretch, where its cache is warm, and then helps the others. */
LW_OUTLINE int lw_share_pieces(const struct lw_job *lw_self, long lw_pieces, char *lw_results,
                               char *lw_blocks) {
  const long lw_team = lw_self->lw_threads;
  int lw_outcome = lw_went_well;
  long lw_taken[lw_team][16];
  for (long lw_i = 0; lw_i < lw_team; lw_i++)
    lw_taken[lw_i][0] = lw_pieces * lw_i / lw_team;
  LW_ENTER(1);
  LW_TEAM(1, omp parallel) {
    const long lw_me = lw_thread();
    for (long lw_turn = 0; lw_turn < lw_team && lw_me < lw_team && !LW_GET(lw_outcome);) {
      const long lw_owner = (lw_me + lw_turn) % lw_team;
      const long lw_piece = __atomic_fetch_add(lw_taken[lw_owner], 1, __ATOMIC_RELAXED);
      if (lw_piece >= lw_pieces * (lw_owner + 1) / lw_team) {
        lw_turn++;
        continue;
      }
      struct lw_chunk lw_one = lw_piece_of(lw_self, lw_piece, lw_pieces, lw_results);
      lw_one.lw_blocks = (char *)((unsigned long)lw_blocks + lw_me * lw_self->lw_block_bytes);
      if (lw_self->lw_work(lw_self->lw_shared, &lw_one))
        LW_SET(lw_outcome, lw_bailed);
      LW_NOTE_ERRNO(lw_worker, 1, lw_piece);
    }
  }
  LW_END_TEAM
  return lw_outcome;
}
/* Runs a job whose iterations are known not to meet. Returns how many it has run: all or none. Its
   work may bail out only if it can be done again. */
LW_OUTLINE long lw_share(struct lw_job *lw_self) {
  enum { lw_piece_cost = 20000, lw_pieces_each = 32, lw_largest_team = 256 };
  const long lw_team = lw_self->lw_threads = LW_MIN(lw_self->lw_threads, lw_largest_team);
  long lw_pieces =
      lw_team > 1 ? LW_MIN(lw_self->lw_cost / lw_piece_cost / lw_team + 1, lw_pieces_each) * lw_team
                  : 1;
  lw_pieces = LW_MIN(lw_pieces, (lw_self->lw_count - 1) / lw_self->lw_grain + 1);
  const long lw_result_bytes = LW_WHOLE_LINES(lw_pieces * lw_self->lw_result_bytes);
  const long lw_bytes = lw_result_bytes + lw_team * lw_self->lw_block_bytes;
  char lw_room[2048] __attribute__((__aligned__(64)));
  char *const lw_results = lw_bytes > 2048 ? lw_allocate(lw_bytes) : lw_room;
  if (!lw_results)
    return 0;
  int lw_outcome;
  if (lw_pieces > 1) {
    lw_outcome = lw_share_pieces(lw_self, lw_pieces, lw_results, lw_results + lw_result_bytes);
  } else {
    struct lw_chunk lw_whole = lw_piece_of(lw_self, 0, 1, lw_results);
    lw_whole.lw_blocks = lw_results + lw_result_bytes;
    lw_outcome = lw_self->lw_work(lw_self->lw_shared, &lw_whole);
  }
  for (long lw_piece = 0; lw_piece < lw_pieces && lw_self->lw_commit && !lw_outcome; lw_piece++) {
    struct lw_chunk lw_one = lw_piece_of(lw_self, lw_piece, lw_pieces, lw_results);
    lw_self->lw_commit(lw_self->lw_shared, &lw_one);
  }
  if (lw_results != lw_room)
    lw_free(lw_results);
  return lw_outcome ? 0 : lw_self->lw_count;
}
