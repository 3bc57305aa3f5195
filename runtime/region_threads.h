/* When new loops get threads, and what keeps those from showing in the program's state, its signals
   and its child processes. Paragraphs are chosen as those of region_macros.h are. */

#if !defined LW_OMP && !defined _OPENMP
#define LW_OMP(...)
LW_INLINE int lw_thread(void) { return 0; }
LW_INLINE int lw_threads(void) { return 1; }
LW_INLINE _Bool lw_has_library(void) { return 1; }
LW_INLINE _Bool lw_library_pays(double lw_work, long lw_price) { return 1; }
LW_INLINE _Bool lw_may_start(double lw_work, long lw_least) { return 1; }
LW_INLINE void lw_before_team(struct lw_state *lw_region, _Bool lw_is_worth) {}
LW_INLINE void lw_after_team(struct lw_state *lw_region) {}
LW_INLINE void lw_join(struct lw_state *lw_self, long *lw_time, struct lw_state *lw_region) {
  lw_enter(lw_self, lw_time);
}
LW_INLINE void lw_leave(const struct lw_state *lw_self, struct lw_state *lw_region) {
  lw_fail(lw_region, lw_self->lw_error, lw_self->lw_time, lw_self->lw_length);
}
#elif !defined LW_OMP
#define LW_OMP(...) LW_PRAGMA(__VA_ARGS__)
/* The libraries' functions go by names of our own, which no header can contradict. */
extern int lw_thread(void) __asm__("omp_get_thread_num");
extern int lw_get_threads(void) __asm__("omp_get_max_threads");
extern void lw_set_threads(int) __asm__("omp_set_num_threads");
extern void lw_set_levels(int) __asm__("omp_set_max_active_levels");
enum { lw_never_cancel = 1 };
extern int lw_set_cancelling(int, int *) __asm__("pthread_setcancelstate");
extern int lw_create(unsigned long *, void *, void *(*)(void *), void *) __asm__("pthread_create");
extern int lw_wait(unsigned long, void **) __asm__("pthread_join");
extern int lw_at_fork(void (*)(void), void (*)(void), void (*)(void)) __asm__("pthread_atfork");
extern void *lw_open(const char *, const char *) __asm__("fopen");
extern unsigned long lw_read(void *, unsigned long, unsigned long, void *) __asm__("fread");
extern int lw_close(void *) __asm__("fclose");
static void lw_sanitizer(void) __attribute__((__weakref__("__tsan_init")));
static char lw_is_alone __attribute__((__weakref__("__libc_single_threaded")));
static int lw_find_library(const void *, const char **) __attribute__((__weakref__("dladdr")));
static void *lw_open_library(const char *, int) __attribute__((__weakref__("dlopen")));
/* A thread's first call starts the library, and libomp then computes. Under `loopwright cc`, it may
   have yet to be loaded. */
LW_OUTLINE _Bool lw_has_library(void) {
  extern int loopwright_load(void);
  static __thread int lw_answer;
  if (!lw_answer)
    LW_UNDISTURBED({
      const unsigned long lw_found = lw_environment();
      int lw_cancelling;
      lw_set_cancelling(lw_never_cancel, &lw_cancelling);
      lw_answer = LW_IS_DEFINED(LOOPWRIGHT_LIBRARIES) && !loopwright_load() ? -1 : lw_get_threads();
      lw_set_cancelling(lw_cancelling, &lw_cancelling);
      lw_load_environment(lw_found);
    });
  return lw_answer > 0;
}
LW_OUTLINE int lw_threads(void) { return lw_has_library() ? lw_get_threads() : 1; }
/* On a busy machine, threads wait for each other's turns on a core. A team earns credit while it
   works and spends it while it stalls; when none is left, loops do without threads for a while. */
struct lw_machine {
  long lw_startable;  /* 1 once threads are known to start, or -1 */
  long lw_forgone[2]; /* for lw_repays */
  long lw_credit, lw_doublings;
  unsigned long lw_calm_at;
};
extern struct lw_machine lw_machine LW_ONE_FOR_ALL;
struct lw_machine lw_machine;
static _Bool lw_had_threads;
LW_OUTLINE void lw_before_fork(void) { lw_had_threads = !&lw_is_alone || !lw_is_alone; }
/* libgomp would wait for its parent's threads. */
LW_OUTLINE void lw_in_child(void) {
  if (lw_had_threads && lw_has_library())
    lw_set_levels(0);
}
/* A library may be loaded after the fork. The ninth field of `stat` tells of one with no exec. */
LW_OUTLINE void lw_notice_fork(void) {
  enum { lw_forked_without_exec = 0x40 };
  char lw_text[160];
  unsigned long lw_flags = 0;
  lw_before_fork();
  void *const lw_file = lw_had_threads ? lw_open("/proc/self/stat", "re") : 0;
  const unsigned long lw_size = lw_file ? lw_read(lw_text, 1, sizeof lw_text, lw_file) : 0;
  for (unsigned long lw_i = 0, lw_field = 0; lw_i < lw_size; lw_i++) {
    lw_field = lw_text[lw_i] == ')' ? 2 : lw_field + (lw_text[lw_i] == ' ');
    if (lw_field == 9)
      lw_flags = lw_text[lw_i] == ' ' ? 0 : 10 * lw_flags + (unsigned long)(lw_text[lw_i] - '0');
  }
  if (lw_file)
    lw_close(lw_file);
  if (lw_flags & lw_forked_without_exec)
    lw_in_child();
}
/* Idle threads run the OpenMP library's code, so it must outlast a dlclose of this file. */
__attribute__((__constructor__)) LW_OUTLINE void lw_prepare(void) {
  enum { lw_lazily = 1, lw_if_loaded = 4, lw_for_good = 0x1000 };
  enum { lw_is_shared = LW_IS_DEFINED(__PIC__) && !LW_IS_DEFINED(__PIE__) };
  const int lw_kept = LW_ERRNO;
  const char *lw_library[4];
  lw_is_crowded();
  if (!LW_IS_DEFINED(__clang__))
    lw_at_fork(lw_before_fork, 0, lw_in_child);
  if (!LW_IS_DEFINED(__clang__) && lw_is_shared)
    lw_notice_fork();
  if (lw_is_shared && !LW_IS_DEFINED(LOOPWRIGHT_LIBRARIES) && lw_find_library && lw_open_library &&
      lw_find_library((void *)lw_get_threads, lw_library))
    lw_open_library(lw_library[0], lw_lazily | lw_if_loaded | lw_for_good);
  LW_ERRNO = lw_kept;
}
/* A small job gets a team of one, and not by an `if` clause: for that, clang would start its
   library on entry to the function. A handler waits for the team, which it could not stop. */
LW_OUTLINE void lw_before_team(struct lw_state *lw_region, _Bool lw_is_worth) {
  if (!~lw_region->lw_handled)
    lw_region->lw_handled = lw_find_handlers();
  if (lw_region->lw_handled)
    lw_region->lw_old_mask = lw_mask_signals(lw_block_signals, lw_region->lw_handled);
  lw_region->lw_withheld = lw_is_worth ? 0 : lw_threads();
  lw_set_cancelling(lw_never_cancel, &lw_region->lw_cancelling);
  if (lw_region->lw_withheld > 1)
    lw_set_threads(1);
  lw_region->lw_forked = lw_region->lw_joined = lw_is_worth ? lw_clock() : 0;
}
LW_OUTLINE void lw_judge_load(const struct lw_state *lw_region) {
  const unsigned long lw_now = lw_clock();
  const long lw_limit = 16 * (long)lw_millisecond(), lw_all = (long)(lw_now - lw_region->lw_forked);
  const long lw_work = LW_MAX((long)(lw_region->lw_left - lw_region->lw_joined), 0);
  const long lw_stall =
      lw_all - lw_work > (long)lw_millisecond() ? LW_MIN(lw_all - lw_work, lw_limit) : 0;
  /* A new thread may wait some milliseconds to be moved to a core, on an idle machine too. */
  const long lw_grace = LW_GET(lw_machine.lw_calm_at) ? 0 : lw_limit / 3;
  const long lw_credit =
      LW_GET(lw_machine.lw_credit) + lw_grace + lw_work / 8 * (lw_threads() - 1) - lw_stall;
  if (lw_grace)
    LW_SET(lw_machine.lw_calm_at, lw_now);
  const long lw_doublings = lw_credit >= lw_limit ? 0 : LW_GET(lw_machine.lw_doublings);
  LW_SET(lw_machine.lw_credit, LW_MIN(LW_MAX(lw_credit, 0), lw_limit));
  LW_SET(lw_machine.lw_doublings, LW_MIN(lw_doublings + 2 * (lw_credit < 0), 6));
  if (lw_credit < 0)
    LW_SET(lw_machine.lw_calm_at, lw_now + ((unsigned long)lw_stall * 4 << lw_doublings));
}
LW_OUTLINE void lw_after_team(struct lw_state *lw_region) {
  if (lw_region->lw_forked)
    lw_judge_load(lw_region);
  lw_set_cancelling(lw_region->lw_cancelling, &lw_region->lw_cancelling);
  if (lw_region->lw_withheld > 1)
    lw_set_threads(lw_region->lw_withheld);
  if (lw_region->lw_handled)
    lw_mask_signals(lw_set_signals, lw_region->lw_old_mask);
}
/* Starts so many threads at once, and returns how many failed. OpenMP would end the program. */
LW_OUTLINE void *lw_try_threads(void *lw_count) {
  unsigned long lw_next;
  int lw_cancelling;
  lw_set_cancelling(lw_never_cancel, &lw_cancelling);
  if (lw_count && !lw_create(&lw_next, 0, lw_try_threads, (void *)((long)lw_count - 1)))
    lw_wait(lw_next, &lw_count);
  lw_set_cancelling(lw_cancelling, &lw_cancelling);
  return lw_count;
}
/* Jobs go without what is slow to start until, together, they would have repaid it: the first team,
   and the first calls to the OpenMP library, which may have yet to be bound or loaded. */
LW_INLINE _Bool lw_repays(long *lw_repaid, double lw_work, long lw_price) {
  enum { lw_whole = 1 << 20 };
  if (!lw_price || LW_GET(*lw_repaid) >= lw_whole || LW_GET(lw_machine.lw_startable))
    return 1;
  LW_SET(*lw_repaid, LW_GET(*lw_repaid) + (long)LW_MIN(lw_work, lw_price) * lw_whole / lw_price);
  return LW_GET(*lw_repaid) >= lw_whole;
}
LW_INLINE _Bool lw_library_pays(double lw_work, long lw_price) {
  return lw_is_eager || lw_is_watched ||
         lw_repays(lw_machine.lw_forgone + 1, lw_work,
                   (LW_IS_DEFINED(__clang__) ? 3 : 1) * lw_price);
}
/* The first team starts under any load, as does a job so long that it may outlast it.
   ThreadSanitizer cannot see the library's barriers, and would report races. */
LW_OUTLINE _Bool lw_may_start(double lw_work, long lw_least) {
  const _Bool lw_is_long = lw_work > 2e9;
  if (!lw_is_eager &&
      (lw_sanitizer || !lw_repays(lw_machine.lw_forgone, lw_work, 10 * lw_least) ||
       (!lw_is_long && (LW_GET(lw_machine.lw_calm_at) - lw_clock() < 8192 * lw_millisecond() ||
                        (LW_GET(lw_machine.lw_startable) && lw_is_crowded()))) ||
       lw_threads() < 2))
    return 0;
  if (!LW_GET(lw_machine.lw_startable) && lw_threads() > 1)
    LW_UNDISTURBED(
        LW_SET(lw_machine.lw_startable, lw_try_threads((void *)(lw_threads() - 1L)) ? -1 : 1));
  return lw_has_library() && LW_GET(lw_machine.lw_startable) >= 0;
}
/* A worker rounds as the caller does, and takes no signal but those of its own faults. */
LW_OUTLINE void lw_join(struct lw_state *lw_self, long *lw_time, struct lw_state *lw_region) {
  static __thread _Bool lw_is_deaf;
  lw_enter(lw_self, lw_time);
  if (lw_region->lw_forked)
    LW_SET(lw_region->lw_joined, lw_clock());
  if (!lw_thread())
    return;
  if (!lw_is_deaf)
    lw_mask_signals(lw_block_signals, ~(long)lw_fault_signals);
  lw_is_deaf = 1;
  lw_take_other_flags();
  if (lw_self->lw_found != lw_region->lw_found)
    lw_load_environment(lw_region->lw_found);
}
LW_OUTLINE void lw_leave(const struct lw_state *lw_self, struct lw_state *lw_region) {
  const unsigned long lw_now = lw_environment();
  const unsigned long lw_new =
      (lw_now | lw_take_other_flags()) & ~lw_region->lw_found & lw_all_flags;
  if (lw_thread() && lw_now != lw_self->lw_found)
    lw_load_environment(lw_self->lw_found);
  if (lw_new)
    __atomic_fetch_or(&lw_region->lw_raised, lw_new, __ATOMIC_RELAXED);
  if (lw_self->lw_error) {
    while (__atomic_exchange_n(&lw_region->lw_lock, 1, __ATOMIC_ACQUIRE))
      continue;
    lw_fail(lw_region, lw_self->lw_error, lw_self->lw_time, lw_self->lw_length);
    __atomic_store_n(&lw_region->lw_lock, 0, __ATOMIC_RELEASE);
  }
  if (lw_region->lw_forked)
    LW_SET(lw_region->lw_left, lw_clock());
  LW_ERRNO = lw_thread() ? lw_self->lw_old_errno : 0;
}
#endif

#define LW_TEAM_PAYS(work, least) (LW_IS_WORTH(work, least) && lw_may_start(work, least))

#define LW_JOIN(...)                                                                               \
  LW_OMP(__VA_ARGS__) {                                                                            \
    struct lw_state lw_worker[1];                                                                  \
    long lw_worker_time[sizeof lw_region_time / sizeof(long)];                                     \
    lw_join(lw_worker, lw_worker_time, lw_region);

/* The block up to LW_END_TEAM runs under this directive, with `lw_worker` for each thread. */
#define LW_TEAM(is_worth, ...)                                                                     \
  {                                                                                                \
    const _Bool lw_is_announced = (lw_before_team(lw_region, is_worth), 1);                        \
    LW_JOIN(__VA_ARGS__)

/* The same, where an `if` clause that fails costs no more than a call. */
#define LW_CHEAP_TEAM(is_worth, ...)                                                               \
  {                                                                                                \
    const _Bool lw_is_announced = (is_worth) && (lw_before_team(lw_region, 1), 1);                 \
    LW_JOIN(__VA_ARGS__ if (lw_is_announced))

#define LW_END_TEAM                                                                                \
  lw_leave(lw_worker, lw_region);                                                                  \
  }                                                                                                \
  if (lw_is_announced)                                                                             \
    lw_after_team(lw_region);                                                                      \
  }

#if !defined LW_STACKS_HOLD && !defined _OPENMP
#define LW_STACKS_HOLD(frame) 1
#elif !defined LW_STACKS_HOLD
#define LW_STACKS_HOLD(frame) ((frame) == 0 || lw_stacks_hold(frame))
extern unsigned long lw_current(void) __asm__("pthread_self");
extern int lw_describe(unsigned long, void *) __asm__("pthread_getattr_np");
extern int lw_find_stack(void *, char **, unsigned long *) __asm__("pthread_attr_getstack");
extern int lw_forget(void *) __asm__("pthread_attr_destroy");
LW_INLINE unsigned long lw_stack_left(void) {
  static __thread char *lw_end;
  static __thread unsigned long lw_size;
  long lw_attributes[16];
  if (!lw_end)
    LW_UNDISTURBED(if (!lw_describe(lw_current(), lw_attributes)) {
      lw_find_stack(lw_attributes, &lw_end, &lw_size);
      lw_forget(lw_attributes);
    });
  const unsigned long lw_left = (unsigned long)__builtin_frame_address(0) - (unsigned long)lw_end;
  return lw_left < lw_size ? lw_left : 0;
}
/* Whether every thread has room for variables of so many bytes, twice over. */
LW_OUTLINE _Bool lw_stacks_hold(unsigned long lw_frame) {
  static __thread unsigned long lw_least;
  if (!lw_least) {
    unsigned long lw_found = ~0UL;
    LW_ENTER(1);
    LW_TEAM(1, omp parallel) {
#pragma omp critical(lw_stacks)
      lw_found = lw_thread() ? LW_MIN(lw_found, lw_stack_left()) : lw_found;
    }
    LW_END_TEAM
    lw_least = ~lw_found ? lw_found : 0;
  }
  return LW_MIN(lw_least, lw_stack_left()) > 2 * lw_frame + (1 << 17);
}
#endif
