/* Runs a job whose chunks are committed in order. Threads take chunks from a ring, and the calling
   thread commits them. A job that speculates stops at the first chunk that is not sound, and leaves
   the rest to the loop as written. Paragraphs are chosen as those of region_macros.h are. */

/* A chunk that has read too early, or that follows an exit, may fault. It is then only unsound. */
struct lw_action {
  void (*lw_handler)(int);
  unsigned long lw_options;
  const void *lw_restorer;
  unsigned long lw_blocked;
};
extern int lw_set_jump(void *) __asm__("_setjmp") __attribute__((__returns_twice__));
extern void lw_jump(void *, int) __asm__("_longjmp") __attribute__((__noreturn__));
static __thread void *volatile lw_landing;
static const unsigned char lw_faults[] = {4, 5, 7, 8, 11};
static struct lw_action lw_old_actions[sizeof lw_faults];
LW_OUTLINE void lw_release_faults(void) {
  for (unsigned lw_i = 0; lw_i < sizeof lw_faults; lw_i++)
    lw_system(lw_sigaction, lw_faults[lw_i], lw_old_actions + lw_i, 0);
}
/* Any other fault comes again, to the program's own handler. */
LW_OUTLINE void lw_on_fault(int lw_signal LW_UNUSED) {
  if (lw_landing)
    lw_jump(lw_landing, 1);
  lw_release_faults();
}
/* Returns 0 if another library of the program is catching them just now. */
LW_OUTLINE _Bool lw_catch_faults(void) {
  enum { lw_no_defer = 0x40000000 };
  struct lw_action lw_ours = {lw_on_fault, lw_no_defer, 0, 1UL << 62};
#ifdef __x86_64__
  /* Here a handler must bring its own way back: the bytes call rt_sigreturn. */
  enum { lw_has_restorer = 0x4000000 };
  lw_ours.lw_options |= lw_has_restorer;
  __asm__(
      "lea {2f(%%rip), %0|%0, [rip + 2f]}; jmp 3f; 2: .byte 72, 199, 192, 15, 0, 0, 0, 15, 5; 3:"
      : "=r"(lw_ours.lw_restorer));
#endif
  for (unsigned lw_i = 0; lw_i < sizeof lw_faults; lw_i++)
    lw_system(lw_sigaction, lw_faults[lw_i], &lw_ours, lw_old_actions + lw_i);
  if (lw_old_actions->lw_blocked != lw_ours.lw_blocked)
    return 1;
  lw_release_faults();
  return 0;
}
LW_OUTLINE int lw_try(int (*lw_part)(void *, struct lw_chunk *), struct lw_chunk *lw_one) {
  long lw_state[64];
  if (lw_set_jump(lw_state)) {
    lw_landing = 0;
    return lw_bailed;
  }
  lw_landing = lw_one->lw_job->lw_speculates ? lw_state : 0;
  const int lw_outcome = lw_part(lw_one->lw_job->lw_shared, lw_one);
  lw_landing = 0;
  return lw_outcome;
}

enum { lw_slots_each = 4, lw_most_slots = 64 };
struct lw_ring {
  struct lw_chunk lw_slots[lw_most_slots];
  struct lw_job *lw_job;
  struct lw_state *lw_region;
  long lw_size; /* in slots; the sets of twice as many chunks are kept */
  char *lw_set_memory, *lw_blocks;
  long lw_set_bytes;
  long lw_lock __attribute__((__aligned__(64))), lw_taken, lw_next;
  long lw_committed __attribute__((__aligned__(64))), lw_done;
  int lw_stop; /* the outcome of the chunk that was not sound */
};
#define LW_LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define LW_STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
LW_INLINE struct lw_set *lw_sets_of(const struct lw_ring *lw_self, long lw_number) {
  return (struct lw_set *)(lw_self->lw_set_memory +
                           lw_number % (2 * lw_self->lw_size) * lw_self->lw_set_bytes);
}
/* Takes over what has happened to errno and the floating-point flags, and puts them back. */
LW_OUTLINE void lw_collect(const struct lw_ring *lw_self, struct lw_chunk *lw_one) {
  const unsigned long lw_now = lw_environment();
  lw_one->lw_raised |= (lw_now | lw_take_other_flags()) & lw_all_flags;
  if (lw_now != lw_self->lw_region->lw_found)
    lw_load_environment(lw_self->lw_region->lw_found);
  lw_one->lw_error = LW_ERRNO ? LW_ERRNO : lw_one->lw_error;
  LW_ERRNO = 0;
}
LW_OUTLINE void lw_begin_chunk(struct lw_ring *lw_self, struct lw_chunk *lw_one) {
  const struct lw_job *const lw_task = lw_self->lw_job;
  const long lw_left = lw_task->lw_count - lw_self->lw_next;
  long lw_length =
      LW_MIN(LW_LOAD(lw_task->lw_habits->lw_size), lw_left / (2 * lw_task->lw_threads));
  lw_length =
      LW_MIN(LW_MAX(lw_length / lw_task->lw_grain, 1) * lw_task->lw_grain, lw_task->lw_longest);
  lw_one->lw_first = lw_self->lw_next;
  lw_one->lw_end = lw_one->lw_first + LW_MIN(lw_length, lw_left);
  lw_one->lw_is_last = lw_one->lw_end == lw_task->lw_count;
  lw_one->lw_previous =
      lw_self->lw_taken ? lw_self->lw_slots[(lw_self->lw_taken - 1) % lw_self->lw_size].lw_result
                        : 0;
  lw_one->lw_sets = lw_sets_of(lw_self, lw_self->lw_taken);
  lw_one->lw_fuel = 1L << (lw_task->lw_may_end ? 27 : 22 + lw_task->lw_habits->lw_fuel);
  lw_one->lw_logged = lw_one->lw_log;
  lw_one->lw_raised = lw_one->lw_outcome = lw_one->lw_error = 0;
  struct lw_span *lw_list = (struct lw_span *)(lw_one->lw_sets + lw_task->lw_set_count);
  for (int lw_i = 0; lw_i < lw_task->lw_set_count; lw_i++) {
    const _Bool lw_is_listed =
        lw_task->lw_groups[lw_i].lw_is_scattered && lw_task->lw_habits->lw_is_precise;
    lw_one->lw_sets[lw_i] = (struct lw_set){LW_NOTHING_SEEN, lw_is_listed ? lw_list : 0, 0};
    lw_list += lw_is_listed ? lw_most_spans + 128 : 0;
    lw_one->lw_windows[lw_i].lw_low = ~0UL;
    lw_one->lw_windows[lw_i].lw_high = 0;
  }
}
/* The head runs under the lock, and so in order. */
LW_OUTLINE struct lw_chunk *lw_take(struct lw_ring *lw_self, long lw_me) {
  if (LW_LOAD(lw_self->lw_lock) ||
      LW_LOAD(lw_self->lw_taken) - LW_LOAD(lw_self->lw_committed) >= lw_self->lw_size ||
      __atomic_exchange_n(&lw_self->lw_lock, 1, __ATOMIC_ACQUIRE))
    return 0;
  const struct lw_job *const lw_task = lw_self->lw_job;
  const long lw_settled = LW_LOAD(lw_self->lw_committed);
  struct lw_chunk *lw_one = 0;
  if (lw_self->lw_next < lw_task->lw_count && lw_self->lw_taken - lw_settled < lw_self->lw_size) {
    lw_one = lw_self->lw_slots + lw_self->lw_taken % lw_self->lw_size;
    lw_begin_chunk(lw_self, lw_one);
    lw_one->lw_settled = lw_settled;
    lw_one->lw_blocks = lw_self->lw_blocks + lw_me * lw_task->lw_block_bytes;
    if (lw_task->lw_head)
      lw_one->lw_outcome = lw_try(lw_task->lw_head, lw_one);
    if (LW_ERRNO) /* its order among the work's failures is not known */
      lw_one->lw_outcome = lw_bailed;
    LW_STORE(lw_self->lw_next, lw_one->lw_outcome ? lw_task->lw_count : lw_one->lw_end);
    LW_STORE(lw_self->lw_taken, lw_self->lw_taken + 1);
  }
  LW_STORE(lw_self->lw_lock, 0);
  return lw_one;
}
/* A chunk should be long beside its fixed costs, and what it leaves should stay in the cache. */
LW_OUTLINE void lw_run_chunk(struct lw_ring *lw_self, struct lw_chunk *lw_one) {
  const struct lw_job *const lw_task = lw_self->lw_job;
  const unsigned long lw_began = lw_clock();
  if (!lw_one->lw_outcome)
    lw_one->lw_outcome = lw_try(lw_task->lw_work, lw_one);
  lw_collect(lw_self, lw_one);
  long lw_ticks = 120000, lw_bytes = lw_one->lw_logged - lw_one->lw_log;
  for (int lw_i = 0; lw_i < lw_task->lw_set_count; lw_i++) {
    const struct lw_window *const lw_view = lw_one->lw_windows + lw_i;
    const long lw_width = lw_view->lw_high ? (long)(lw_view->lw_high - lw_view->lw_low) : 0;
    lw_sort_spans(lw_one->lw_sets + lw_i);
    lw_bytes += 32 * lw_one->lw_sets[lw_i].lw_length +
                (lw_task->lw_groups[lw_i].lw_kind == lw_copied ? lw_width : 0);
    lw_ticks += lw_task->lw_groups[lw_i].lw_kind > lw_copied ? 16 * lw_width : 0;
  }
  const long lw_length = lw_one->lw_end - lw_one->lw_first;
  const long lw_timely = lw_length * lw_ticks / (long)((lw_clock() - lw_began) | 1);
  const long lw_small = lw_length * 65536 / (lw_bytes | 1);
  LW_STORE(lw_task->lw_habits->lw_size, LW_MIN(LW_MIN(lw_timely, lw_small), 8 * lw_length));
  LW_STORE(lw_one->lw_is_done, 1);
}
LW_OUTLINE _Bool lw_is_sound(const struct lw_ring *lw_self, const struct lw_chunk *lw_one) {
  for (int lw_i = 0; lw_i < lw_self->lw_job->lw_pair_count; lw_i++) {
    const unsigned char *const lw_pair = lw_self->lw_job->lw_pairs[lw_i];
    for (long lw_j = lw_pair[2] & lw_across ? lw_one->lw_settled : lw_self->lw_committed;
         lw_j < lw_self->lw_committed + (lw_pair[2] & lw_within); lw_j++)
      if (lw_sets_meet(lw_sets_of(lw_self, lw_j) + lw_pair[0], lw_one->lw_sets + lw_pair[1]))
        return 0;
  }
  return 1;
}
LW_OUTLINE void lw_commit_chunks(struct lw_ring *lw_self) {
  struct lw_job *const lw_task = lw_self->lw_job;
  for (struct lw_chunk *lw_one;
       !lw_self->lw_stop &&
       LW_LOAD(
           (lw_one = lw_self->lw_slots + lw_self->lw_committed % lw_self->lw_size)->lw_is_done);) {
    int lw_outcome = lw_is_sound(lw_self, lw_one) ? lw_one->lw_outcome : lw_conflicted;
    if (!lw_outcome)
      lw_outcome = lw_task->lw_commit(lw_task->lw_shared, lw_one);
    lw_collect(lw_self, lw_one);
    if (lw_outcome) {
      lw_task->lw_pause = lw_one->lw_end - lw_one->lw_first;
      LW_STORE(lw_self->lw_stop, lw_outcome);
      return;
    }
    __atomic_fetch_or(&lw_self->lw_region->lw_raised, lw_one->lw_raised, __ATOMIC_RELAXED);
    lw_self->lw_region->lw_error =
        lw_one->lw_error ? lw_one->lw_error : lw_self->lw_region->lw_error;
    lw_self->lw_done = lw_one->lw_end;
    LW_STORE(lw_one->lw_is_done, 0);
    LW_STORE(lw_self->lw_committed, lw_self->lw_committed + 1);
  }
}
LW_OUTLINE void lw_serve(struct lw_ring *lw_self, long lw_me) {
  enum { lw_spins = 200, lw_fault_bits = 0x4d8 };
  const long lw_count = lw_self->lw_job->lw_count;
  const unsigned long lw_old = lw_mask_signals(lw_unblock_signals, lw_fault_bits);
  for (long lw_idle = 0;; lw_idle++) {
    if (!lw_me)
      lw_commit_chunks(lw_self);
    if (LW_LOAD(lw_self->lw_stop) ||
        (lw_me ? LW_LOAD(lw_self->lw_next) : lw_self->lw_done) == lw_count)
      break;
    struct lw_chunk *const lw_one =
        LW_LOAD(lw_self->lw_next) < lw_count ? lw_take(lw_self, lw_me) : 0;
    if (lw_one)
      lw_run_chunk(lw_self, lw_one), lw_idle = 0;
    else if (lw_idle > lw_spins)
      lw_system(lw_yield, 0, 0, 0);
#ifdef __x86_64__
    else
      __builtin_ia32_pause();
#endif
  }
  if (lw_old & lw_fault_bits)
    lw_mask_signals(lw_set_signals, lw_old);
}

/* One ordered job runs at a time, in memory that the files of a program share and keep. */
struct lw_estate {
  long lw_is_taken, lw_bytes;
  char *lw_start;
};
extern struct lw_estate lw_the_estate LW_ONE_FOR_ALL;
struct lw_estate lw_the_estate;
/* Under a limit on address space, ours could make the program's own allocations fail. */
LW_OUTLINE char *lw_reserve(long lw_bytes) {
  enum { lw_data = 2, lw_addresses = 9, lw_read_write = 3, lw_private_lazy = 0x4022 };
  unsigned long lw_limits[4] = {0};
  if (lw_bytes <= lw_the_estate.lw_bytes)
    return lw_the_estate.lw_start;
  lw_system(lw_getrlimit, lw_data, lw_limits, 0);
  lw_system(lw_getrlimit, lw_addresses, lw_limits + 2, 0);
  const long lw_new = ~(lw_limits[0] & lw_limits[2])
                          ? -1
                          : lw_system_with(lw_mmap, 0, lw_bytes, lw_read_write, lw_private_lazy);
  if (lw_new < 0)
    return 0;
  if (lw_the_estate.lw_start)
    lw_system_with(lw_munmap, (long)lw_the_estate.lw_start, lw_the_estate.lw_bytes, 0, 0);
  lw_the_estate.lw_bytes = lw_bytes;
  return lw_the_estate.lw_start = (char *)lw_new;
}

/* Returns 0 if there is no memory. Odd gaps keep the parts from sharing the sets of a cache. */
LW_OUTLINE _Bool lw_lay_out(struct lw_ring *lw_self) {
  const struct lw_job *const lw_task = lw_self->lw_job;
  const long lw_head_bytes = LW_WHOLE_LINES(lw_task->lw_result_bytes +
                                            lw_task->lw_set_count * (long)sizeof(struct lw_window));
  long lw_slot_bytes = (lw_head_bytes | 4095) + 1 + 3 * LW_ROOM + 9 * 4096;
  lw_self->lw_set_bytes = LW_WHOLE_LINES(lw_task->lw_set_count * (long)sizeof(struct lw_set));
  for (int lw_i = 0; lw_i < lw_task->lw_set_count; lw_i++) {
    lw_slot_bytes += lw_task->lw_groups[lw_i].lw_kind ? 2 * LW_ROOM + 5 * 4096 : 0;
    lw_self->lw_set_bytes += lw_task->lw_groups[lw_i].lw_is_scattered
                                 ? (lw_most_spans + 128) * sizeof(struct lw_span)
                                 : 0;
  }
  char *lw_at = lw_reserve(lw_self->lw_size * (lw_slot_bytes + 2 * lw_self->lw_set_bytes) +
                           lw_task->lw_threads * lw_task->lw_block_bytes);
  if (!lw_at)
    return 0;
  for (long lw_i = 0; lw_i < lw_self->lw_size; lw_i++, lw_at += lw_slot_bytes) {
    struct lw_chunk *const lw_one = lw_self->lw_slots + lw_i;
    char *lw_part = lw_at + (lw_head_bytes | 4095) + 1;
    *lw_one = (struct lw_chunk){.lw_job = lw_task,
                                .lw_result = lw_at,
                                .lw_queue = lw_part,
                                .lw_log = lw_part + LW_ROOM + 3 * 4096,
                                .lw_windows = (struct lw_window *)(lw_at + lw_head_bytes) -
                                              lw_task->lw_set_count};
    lw_part += 3 * LW_ROOM + 9 * 4096;
    for (int lw_j = 0; lw_j < lw_task->lw_set_count; lw_j++) {
      lw_one->lw_windows[lw_j].lw_memory = (unsigned long)lw_part;
      lw_part += lw_task->lw_groups[lw_j].lw_kind ? 2 * LW_ROOM + 5 * 4096 : 0;
    }
  }
  lw_self->lw_set_memory = lw_at;
  lw_self->lw_blocks = lw_at + 2 * lw_self->lw_size * lw_self->lw_set_bytes;
  return 1;
}
/* Whether another try from the same place may get further. */
LW_OUTLINE _Bool lw_learn(const struct lw_ring *lw_self) {
  struct lw_job *const lw_task = lw_self->lw_job;
  struct lw_habits *const lw_own = lw_task->lw_habits;
  _Bool lw_has_lists = 0;
  for (int lw_i = 0; lw_i < lw_task->lw_set_count; lw_i++)
    lw_has_lists |= lw_task->lw_groups[lw_i].lw_is_scattered;
  lw_own->lw_size = 1;
  if (lw_self->lw_stop == lw_conflicted && lw_has_lists && !lw_own->lw_is_precise)
    return lw_own->lw_is_precise = 1;
  if (lw_self->lw_stop == lw_ran_dry && lw_task->lw_pause <= lw_task->lw_grain)
    return !lw_task->lw_may_end && lw_own->lw_fuel < 20 && (lw_own->lw_fuel += 4);
  if (lw_self->lw_stop < lw_overflowed || lw_task->lw_pause <= lw_task->lw_grain)
    return 0;
  lw_task->lw_longest = LW_MAX(lw_task->lw_pause / 8 / lw_task->lw_grain, 1) * lw_task->lw_grain;
  return 1;
}
LW_OUTLINE void lw_serve_together(struct lw_ring *lw_self) {
  struct lw_state *const lw_region = lw_self->lw_region;
  long lw_region_time[1] LW_UNUSED;
  LW_TEAM(1, omp parallel) {
    if (lw_thread() < lw_self->lw_job->lw_threads)
      lw_serve(lw_self, lw_thread());
  }
  LW_END_TEAM
}
LW_OUTLINE void lw_run_ring(struct lw_ring *lw_self) {
  do {
    lw_self->lw_next = lw_self->lw_done;
    lw_self->lw_lock = lw_self->lw_taken = lw_self->lw_committed = lw_self->lw_stop = 0;
    for (long lw_i = 0; lw_i < lw_self->lw_size; lw_i++)
      lw_self->lw_slots[lw_i].lw_is_done = 0;
    if (lw_self->lw_job->lw_threads > 1)
      lw_serve_together(lw_self);
    else
      lw_serve(lw_self, 0);
  } while (lw_self->lw_stop && lw_learn(lw_self));
}
/* A long job may be the program's only one, which no race between entries would catch. So a little
   of it is timed, and then the loop as written is given a few iterations. */
LW_OUTLINE void lw_run_trial(struct lw_ring *lw_self) {
  struct lw_job *const lw_task = lw_self->lw_job;
  struct lw_habits *const lw_own = lw_task->lw_habits;
  const long lw_all = lw_task->lw_count;
  long lw_length = LW_MAX(lw_all / 256, lw_task->lw_threads * lw_task->lw_grain);
  for (unsigned long lw_before = 0; lw_length <= lw_all / 4; lw_length *= 2) {
    const unsigned long lw_began = lw_clock();
    lw_task->lw_count = lw_self->lw_done + lw_length;
    lw_run_ring(lw_self);
    const unsigned long lw_now = lw_clock(), lw_pace = (lw_now - lw_began) * 256 / lw_length;
    if (lw_self->lw_stop)
      return;
    if (lw_before && lw_now - lw_began > lw_millisecond() / 3) {
      lw_own->lw_pace = LW_MIN(lw_pace, lw_before);
      lw_own->lw_sample = lw_length / 4 + 1;
      lw_own->lw_sampled_at = lw_now;
      return;
    }
    lw_before = lw_pace;
  }
  lw_own->lw_has_won = 1;
  lw_task->lw_count = lw_all;
  lw_run_ring(lw_self);
}
LW_INLINE _Bool lw_suits_trial(const struct lw_job *lw_task, long lw_margin) {
  return lw_task->lw_may_pause && lw_task->lw_cost >= 100000000 * lw_margin &&
         lw_task->lw_count >= 32 * lw_margin * lw_task->lw_threads * lw_task->lw_grain;
}
/* The winner of a trial gets all the rest, unless the loop as written has won narrowly, and there
   is room for another trial halfway. */
LW_OUTLINE void lw_judge_trial(struct lw_job *lw_task) {
  struct lw_habits *const lw_own = lw_task->lw_habits;
  if (!lw_own->lw_sample)
    return;
  const unsigned long lw_pace = (lw_clock() - lw_own->lw_sampled_at) * 256 / lw_own->lw_sample;
  lw_task->lw_is_slower = lw_pace + lw_pace / 8 < lw_own->lw_pace;
  lw_task->lw_pause =
      lw_task->lw_is_slower && lw_own->lw_pace < 2 * lw_pace && lw_suits_trial(lw_task, 4)
          ? lw_task->lw_count / 2
          : 0;
  lw_own->lw_has_won = !lw_task->lw_is_slower;
  lw_own->lw_sample = 0;
}
/* AddressSanitizer would report what an unsound chunk reads. */
static void lw_address_sanitizer(void) __attribute__((__weakref__("__asan_init")));
/* A loop that stops early is passed over for a while. */
LW_OUTLINE long lw_run_on_estate(struct lw_job *lw_task, unsigned long lw_handled) {
  struct lw_ring lw_self[1];
  struct lw_habits *const lw_own = lw_task->lw_habits;
  if ((lw_task->lw_speculates && lw_address_sanitizer) ||
      __atomic_exchange_n(&lw_the_estate.lw_is_taken, 1, __ATOMIC_ACQUIRE))
    return 0;
  LW_ENTER(1);
  lw_region->lw_handled = lw_handled;
  lw_region->lw_raised = lw_take_other_flags();
  lw_task->lw_threads = LW_MIN(lw_task->lw_threads, lw_most_slots / lw_slots_each);
  lw_self->lw_job = lw_task;
  lw_self->lw_region = lw_region;
  lw_self->lw_size = lw_slots_each * lw_task->lw_threads;
  lw_self->lw_done = 0;
  lw_judge_trial(lw_task);
  if (lw_own->lw_skips) {
    lw_own->lw_skips--;
  } else if (!lw_task->lw_is_slower && lw_lay_out(lw_self) &&
             (!lw_task->lw_speculates || lw_catch_faults())) {
    LW_ERRNO = 0;
    (!lw_own->lw_has_won && lw_suits_trial(lw_task, 1) ? lw_run_trial : lw_run_ring)(lw_self);
    if (lw_task->lw_speculates)
      lw_release_faults();
    const _Bool lw_has_failed =
        lw_self->lw_stop && lw_self->lw_committed < 2 * lw_self->lw_size + 8;
    lw_own->lw_penalty = lw_has_failed ? LW_MIN(2 * lw_own->lw_penalty + 1, 1L << 20) : 0;
    lw_own->lw_skips = lw_own->lw_penalty / 4;
    lw_task->lw_pause = lw_self->lw_stop == lw_bailed ? lw_task->lw_pause * (lw_own->lw_penalty + 1)
                                                      : (long)lw_own->lw_sample;
  }
  __atomic_store_n(&lw_the_estate.lw_is_taken, 0, __ATOMIC_RELEASE);
  return lw_self->lw_done;
}
/* Returns how many iterations it has run. A handler that jumped out would leave the estate taken
   and the faults ours, so it waits. */
LW_OUTLINE long lw_run_in_order(struct lw_job *lw_task) {
  const _Bool lw_must_wait =
      (lw_task->lw_speculates || lw_task->lw_threads > 1) && !LW_LOAD(lw_task->lw_habits->lw_skips);
  const unsigned long lw_signals = lw_must_wait ? lw_find_handlers() : 0;
  const unsigned long lw_old = lw_signals ? lw_mask_signals(lw_block_signals, lw_signals) : 0;
  const long lw_done = lw_run_on_estate(lw_task, lw_must_wait ? 0 : ~0UL);
  if (lw_signals)
    lw_mask_signals(lw_set_signals, lw_old);
  return lw_done;
}
