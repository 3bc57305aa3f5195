/* What keeps new loops and threads from showing in errno, the floating-point environment, signals
   and child processes. These paragraphs follow those of region_macros.h, and are chosen alike. */

#define LW_INLINE static inline __attribute__((__no_instrument_function__))

#ifndef LW_OUTLINE
#define LW_OUTLINE static __attribute__((__noinline__, __unused__, __no_instrument_function__))
#endif

#ifndef LW_FLAGS
#ifdef __x86_64__
#define LW_FLAGS 0x3fUL
#define LW_INEXACT 0x20UL
#define LW_TRAPS(environment) (~(environment) & 0x3f00001f80UL)
#define LW_DIRECTION(environment) ((environment) & 0xc0000006000UL)
/* The floating-point environment as one number: SSE's modes and flags, and above them x87's modes.
 */
LW_INLINE unsigned long lw_environment(void) {
  unsigned lw_sse;
  unsigned short lw_x87;
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(lw_sse), "=m"(lw_x87) : : "memory");
  return lw_sse | (unsigned long)lw_x87 << 32;
}
LW_INLINE void lw_load_environment(unsigned long lw_new) {
  const unsigned lw_sse = (unsigned)lw_new;
  const unsigned short lw_x87 = (unsigned short)(lw_new >> 32);
  __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(lw_sse), "m"(lw_x87) : "memory");
}
/* Clears x87's own flags and returns them. fetestexcept finds them among SSE's as well. */
LW_INLINE unsigned long lw_take_other_flags(void) {
  unsigned short lw_status;
  __asm__ volatile("fnstsw %0" : "=m"(lw_status) : : "memory");
  if (lw_status & LW_FLAGS)
    __asm__ volatile("fnclex" : : : "memory");
  return lw_status & LW_FLAGS;
}
#else
#define LW_FLAGS 0x9fUL
#define LW_INEXACT 0x10UL
#define LW_TRAPS(environment) ((environment) >> 32 & 0x9f00)
#define LW_DIRECTION(environment) ((environment) >> 32 & 0xc00000)
LW_INLINE unsigned long lw_environment(void) {
  unsigned long lw_flags, lw_modes;
  __asm__ volatile("mrs %0, fpsr; mrs %1, fpcr" : "=r"(lw_flags), "=r"(lw_modes) : : "memory");
  return lw_flags | lw_modes << 32;
}
LW_INLINE void lw_load_environment(unsigned long lw_new) {
  __asm__ volatile("msr fpsr, %0; msr fpcr, %1"
                   :
                   : "r"(lw_new & 0xffffffff), "r"(lw_new >> 32)
                   : "memory");
}
LW_INLINE unsigned long lw_take_other_flags(void) { return 0; }
#endif
#endif

/* Traps would show the order of operations. A compiler folds constants to the nearest. */
#define LW_MODE_IS_QUIET (!LW_TRAPS(lw_environment()))

#define LW_MODE_IS_DEFAULT                                                                         \
  __extension__({                                                                                  \
    const unsigned long lw_now = lw_environment();                                                 \
    !LW_TRAPS(lw_now) && !LW_DIRECTION(lw_now);                                                    \
  })

/* No macro tells how the compiler rounds in this very function, so we try it. */
#define LW_PROBE(test)                                                                             \
  __extension__({                                                                                  \
    const unsigned long lw_before = lw_environment();                                              \
    volatile double lw_x = 1 + (double)1 / (1L << 30), lw_tiny LW_UNUSED = (double)1 / (1L << 60); \
    volatile _Bool lw_holds = test;                                                                \
    if (!(lw_before & LW_INEXACT))                                                                 \
      lw_load_environment(lw_before);                                                              \
    lw_holds;                                                                                      \
  })

/* Whether the build itself asks for speed over bits. */
#if defined __FAST_MATH__ || defined __ASSOCIATIVE_MATH__ || defined LOOPWRIGHT_MAY_FUSE
#define LW_IS_LOOSE 1
#else
#define LW_IS_LOOSE 0
#endif

#define LW_ROUNDS(test) (LW_IS_LOOSE || ((__FLT_EVAL_METHOD__ & 15) == 0 && (test)))

#if defined __FMA__ || defined __FMA4__ || defined __AVX512F__ || defined __ARM_FEATURE_COMPLEX
#define LW_HAS_FMA 1
#else
#define LW_HAS_FMA 0
#endif

#define LW_KEPT(value) (*(volatile double[]){value})

#define LW_EACH_OPERATION LW_PROBE(lw_x *lw_x - LW_KEPT(lw_x * lw_x) == 0)

#define LW_EACH_STATEMENT                                                                          \
  LW_PROBE(__extension__({                                                                         \
    const double lw_product = lw_x * lw_x;                                                         \
    lw_product - LW_KEPT(lw_x *lw_x) == 0;                                                         \
  }))

#define LW_EACH_CONSTANT                                                                           \
  LW_PROBE(__extension__({                                                                         \
    double lw_known = 1 + (double)1 / (1L << 30);                                                  \
    lw_known *lw_known - (1 + (double)1 / (1L << 29)) == 0;                                        \
  }))

#define LW_TO_DOUBLE LW_PROBE(lw_x + lw_tiny == LW_KEPT(lw_x + lw_tiny))

#define LW_REASSOCIATES                                                                            \
  LW_PROBE(__extension__({                                                                         \
    const double lw_large = lw_x, lw_small = lw_tiny * lw_tiny;                                    \
    (lw_small + lw_large) - lw_large == LW_KEPT(lw_tiny *lw_tiny);                                 \
  }))

/* The flags that the spare lanes of a tile raise are taken back. */
#define LW_WATCH(cells)                                                                            \
  __extension__({                                                                                  \
    __asm__ volatile("" : : "r"(cells) : "memory");                                                \
    lw_environment();                                                                              \
  })

#define LW_TAKES_BACK(before, cells)                                                               \
  (LW_WATCH(cells) != (before) && (lw_load_environment(before), 1))

#ifndef LW_MILLISECOND
#ifdef __x86_64__
#define LW_MILLISECOND (1UL << 21)
LW_INLINE unsigned long lw_clock(void) { return __builtin_ia32_rdtsc(); }
#else
#define LW_MILLISECOND (lw_frequency() >> 10)
LW_INLINE unsigned long lw_frequency(void) {
  unsigned long lw_ticks;
  __asm__("mrs %0, cntfrq_el0" : "=r"(lw_ticks));
  return lw_ticks;
}
LW_INLINE unsigned long lw_clock(void) {
  unsigned long lw_ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(lw_ticks));
  return lw_ticks;
}
#endif
#endif

#define LW_GET(variable) __atomic_load_n(&variable, __ATOMIC_RELAXED)

#define LW_SET(variable, value) __atomic_store_n(&variable, value, __ATOMIC_RELAXED)

#ifndef LW_ERRNO
#define LW_ERRNO (*(volatile int *)lw_errno())
extern int *lw_errno(void) __asm__("__errno_location") __attribute__((__const__));
#endif

/* A handler may jump out of the user's loop, and so must wait while we are in a library. */
#ifndef LW_UNDISTURBED
#define LW_UNDISTURBED(...)                                                                        \
  __extension__({                                                                                  \
    unsigned long lw_waiting[16];                                                                  \
    const int lw_errno_before = LW_ERRNO;                                                          \
    lw_mask_signals(lw_block_signals, lw_all_but_faults, lw_waiting);                              \
    __VA_ARGS__;                                                                                   \
    LW_ERRNO = lw_errno_before;                                                                    \
    lw_mask_signals(lw_set_signals, lw_waiting, 0);                                                \
  })
extern int lw_mask_signals(int, const void *, void *) __asm__("sigprocmask");
enum { lw_block_signals, lw_unblock_signals, lw_set_signals };
static const unsigned long lw_all_but_faults[16] LW_UNUSED = {~0x400004f8UL};
#endif

/* That takes system calls, so one small job at a time has room of its own. */
#ifndef LW_ALLOCATE
#define LW_ALLOCATE(bytes) lw_allocate(bytes)
#define LW_FREE(block) lw_free(block)
struct lw_pocket {
  long lw_is_taken;
  char lw_bytes[1 << 16] __attribute__((__aligned__(64)));
};
extern struct lw_pocket lw_pocket __attribute__((__weak__, __visibility__("hidden")));
struct lw_pocket lw_pocket;
__attribute__((__malloc__)) LW_OUTLINE void *lw_allocate(unsigned long lw_size) {
  void *lw_block = lw_pocket.lw_bytes;
  if (lw_size > sizeof lw_pocket.lw_bytes ||
      __atomic_exchange_n(&lw_pocket.lw_is_taken, 1, __ATOMIC_ACQUIRE))
    LW_UNDISTURBED(lw_block = __builtin_malloc(lw_size));
  __asm__ volatile("" : "+r"(lw_block) : : "memory");
  return lw_block;
}
LW_OUTLINE void lw_free(void *lw_block) {
  __asm__ volatile("" : "+r"(lw_block) : : "memory");
  if (lw_block == lw_pocket.lw_bytes)
    __atomic_store_n(&lw_pocket.lw_is_taken, 0, __ATOMIC_RELEASE);
  else if (lw_block)
    LW_UNDISTURBED(__builtin_free(lw_block));
}
#endif

#ifndef LW_ENTER
#define LW_ENTER(state)                                                                            \
  struct lw_state state[1];                                                                        \
  lw_enter(state)
#define LW_EXIT(state) lw_exit(state)
enum { lw_domain_error = 33, lw_range_error = 34, lw_longest_time = 25 };
/* What a region, or one of its threads, has found and must leave behind. */
struct lw_state {
  unsigned long lw_found, lw_raised;           /* of the floating-point environment */
  unsigned long lw_handled, lw_old_mask[16];   /* of signals */
  unsigned long lw_forked, lw_joined, lw_left; /* when a team, and its last thread, did */
  int lw_old_errno, lw_error, lw_length, lw_lock, lw_withheld, lw_cancelling;
  long lw_time[lw_longest_time]; /* when the loops as written would have met lw_error */
};
LW_OUTLINE void lw_enter(struct lw_state *lw_self) {
  lw_self->lw_found = lw_environment();
  lw_self->lw_raised = lw_self->lw_forked = 0;
  lw_self->lw_handled = ~0UL;
  lw_self->lw_old_errno = LW_ERRNO;
  lw_self->lw_error = lw_self->lw_length = lw_self->lw_lock = LW_ERRNO = 0;
}
LW_OUTLINE void lw_exit(const struct lw_state *lw_self) {
  LW_ERRNO = lw_self->lw_error ? lw_self->lw_error : lw_self->lw_old_errno;
  if (lw_self->lw_raised & LW_FLAGS)
    lw_load_environment(lw_environment() | lw_self->lw_raised);
}
/* Keeps the failure that the loops as written would have met last. */
LW_OUTLINE void lw_fail(struct lw_state *lw_self, int lw_error, const long *lw_time,
                        int lw_length) {
  int lw_i = 0;
  LW_ERRNO = 0;
  if (lw_error != lw_domain_error && lw_error != lw_range_error)
    return;
  while (lw_i < lw_length && lw_i < lw_self->lw_length && lw_time[lw_i] == lw_self->lw_time[lw_i])
    lw_i++;
  if (lw_i < lw_length && lw_i < lw_self->lw_length && lw_time[lw_i] < lw_self->lw_time[lw_i])
    return;
  for (; lw_i < lw_length; lw_i++)
    lw_self->lw_time[lw_i] = lw_time[lw_i];
  lw_self->lw_error = lw_error;
  lw_self->lw_length = lw_length;
}
#endif

#ifdef __NO_MATH_ERRNO__
#define LW_NOTE_ERRNO(state, length, ...)
#define LW_NOTE_ROOTS(state, negative)
#else
#define LW_NOTE_ERRNO(state, length, ...)                                                          \
  if (__builtin_expect(LW_ERRNO, 0))                                                               \
  lw_fail(state, LW_ERRNO, (const long[]){__VA_ARGS__}, length)
#define LW_NOTE_ROOTS(state, negative)                                                             \
  if (negative)                                                                                    \
  lw_fail(state, lw_domain_error, 0, 0)
#endif

/* A square root that leaves errno to LW_NOTE_ROOTS, and so can run in vector lanes. gcc's forms for
   _Float32 and _Float64 serve, since what is declared here holds for the whole file. */
#if !defined __clang__ && __GNUC__ >= 8 && defined __OPTIMIZE__
#define LW_ROOT(name, bits, x)                                                                     \
  __extension__({                                                                                  \
    extern _Float##bits __builtin_sqrtf##bits(_Float##bits) __attribute__((__const__));            \
    __builtin_sqrtf##bits(x);                                                                      \
  })
#elif defined __clang__ && __clang_major__ >= 18
#define LW_ROOT(name, bits, x) __builtin_elementwise_sqrt(x)
#else
#define LW_ROOT(name, bits, x) __builtin_##name(x)
#endif

#define LW_NOTED_ROOT(type, name, bits, negative, x)                                               \
  __extension__({                                                                                  \
    const type lw_square = x;                                                                      \
    negative |= __builtin_isless(lw_square, (type)0);                                              \
    (type) LW_ROOT(name, bits, lw_square);                                                         \
  })

#define LW_SQRT(negative, ...) LW_NOTED_ROOT(double, sqrt, 64, negative, (__VA_ARGS__))

#define LW_SQRTF(negative, ...) LW_NOTED_ROOT(float, sqrtf, 32, negative, (__VA_ARGS__))

/* `loopwright cc` may load the library only now. */
#ifdef LOOPWRIGHT_HAS_OPENMP
#define LW_HAS_OPENMP LOOPWRIGHT_HAS_OPENMP
#else
#define LW_HAS_OPENMP 1
#endif

#ifndef LW_HANDLED_SIGNALS
#define LW_HANDLED_SIGNALS lw_find_handlers()
extern int lw_find_action(int, const void *, void *) __asm__("sigaction");
/* The signals that have handlers, of those that programs use to jump out of a computation. */
LW_OUTLINE unsigned long lw_find_handlers(void) {
  static const unsigned char lw_numbers[] = {2, 10, 12, 14, 15, 26};
  unsigned long lw_found = 0, lw_handler[32];
  for (unsigned lw_i = 0; lw_i < sizeof lw_numbers; lw_i++)
    if (!lw_find_action(lw_numbers[lw_i], 0, lw_handler) && lw_handler[0] > 1)
      lw_found |= 1UL << (lw_numbers[lw_i] - 1);
  return lw_found;
}
#endif

#if !defined LW_JOIN && !defined _OPENMP
#define LW_JOIN(thread, region) struct lw_state *const thread LW_UNUSED = region
#define LW_LEAVE(thread, region)
#define LW_MAY_START 1
#define LW_THREAD 0
#define LW_THREADS 1
#define LW_BEFORE_TEAM(region, is_worth)
#define LW_AFTER_TEAM(region)
#elif !defined LW_JOIN
#define LW_JOIN(thread, region)                                                                    \
  LW_ENTER(thread);                                                                                \
  lw_join(thread, region)
#define LW_LEAVE(thread, region) lw_leave(thread, region)
#define LW_MAY_START lw_may_start()
#define LW_THREAD lw_thread()
#define LW_THREADS lw_threads()
#define LW_BEFORE_TEAM(region, is_worth) lw_before_team(region, is_worth)
#define LW_AFTER_TEAM(region) lw_after_team(region)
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
static void lw_sanitizer(void) __attribute__((__weakref__("__tsan_init")));
static char lw_is_alone __attribute__((__weakref__("__libc_single_threaded")));
static int lw_find_library(const void *, const char **) __attribute__((__weakref__("dladdr")));
static void *lw_open_library(const char *, int) __attribute__((__weakref__("dlopen")));
/* 1 once threads are known to start, or -1. The files of one program share it. */
extern int lw_startable __attribute__((__weak__, __visibility__("hidden")));
int lw_startable;
/* On a busy machine, threads wait for each other's turns on a core. A team earns credit while it
   works and spends it while it stalls; when none is left, loops do without threads for a while. */
struct lw_load {
  long lw_credit, lw_doublings;
  unsigned long lw_calm_at;
};
extern struct lw_load lw_load __attribute__((__weak__, __visibility__("hidden")));
struct lw_load lw_load;
static _Bool lw_had_threads;
LW_OUTLINE void lw_before_fork(void) { lw_had_threads = !&lw_is_alone || !lw_is_alone; }
/* libgomp would wait for its parent's threads. */
LW_OUTLINE void lw_in_child(void) {
  if (lw_had_threads && LW_HAS_OPENMP)
    lw_set_levels(0);
}
#if defined __PIC__ && !defined __PIE__ && !defined __clang__
/* A library may be loaded after the fork. The ninth field of `stat` tells of one with no exec. */
extern int lw_open(const char *, int, ...) __asm__("open");
extern long lw_read(int, void *, unsigned long) __asm__("read");
extern int lw_close(int) __asm__("close");
__attribute__((__constructor__)) LW_OUTLINE void lw_notice_fork(void) {
  enum { lw_forked_without_exec = 0x40 };
  const int lw_kept = LW_ERRNO;
  char lw_text[160];
  unsigned long lw_flags = 0;
  lw_before_fork();
  const int lw_file = lw_had_threads ? lw_open("/proc/self/stat", 0) : -1;
  const long lw_size = lw_file < 0 ? 0 : lw_read(lw_file, lw_text, sizeof lw_text);
  for (long lw_i = 0, lw_field = 0; lw_i < lw_size; lw_i++) {
    lw_field = lw_text[lw_i] == ')' ? 2 : lw_field + (lw_text[lw_i] == ' ');
    if (lw_field == 9)
      lw_flags = lw_text[lw_i] == ' ' ? 0 : 10 * lw_flags + (unsigned long)(lw_text[lw_i] - '0');
  }
  if (lw_file >= 0)
    lw_close(lw_file);
  if (lw_flags & lw_forked_without_exec)
    lw_in_child();
  LW_ERRNO = lw_kept;
}
#endif
/* Idle threads run the OpenMP library's code, so it must outlast a dlclose of this file. */
__attribute__((__constructor__)) LW_OUTLINE void lw_prepare(void) {
  enum { lw_lazily = 1, lw_if_loaded = 4, lw_for_good = 0x1000 };
  const int lw_kept = LW_ERRNO;
  const char *lw_library[4];
#ifndef __clang__
  lw_at_fork(lw_before_fork, 0, lw_in_child);
#endif
#if defined __PIC__ && !defined __PIE__ && !defined LOOPWRIGHT_HAS_OPENMP
  if (lw_find_library && lw_open_library && lw_find_library((void *)lw_get_threads, lw_library))
    lw_open_library(lw_library[0], lw_lazily | lw_if_loaded | lw_for_good);
#endif
  LW_ERRNO = lw_kept;
}
/* A thread's first call starts the library, and libomp then computes. */
LW_OUTLINE int lw_threads(void) {
  static __thread _Bool lw_is_known;
  if (!lw_is_known)
    LW_UNDISTURBED({
      const unsigned long lw_found = lw_environment();
      int lw_cancelling;
      lw_set_cancelling(lw_never_cancel, &lw_cancelling);
      lw_is_known = lw_get_threads();
      lw_set_cancelling(lw_cancelling, &lw_cancelling);
      lw_load_environment(lw_found);
    });
  return lw_get_threads();
}
/* A small job gets a team of one, and not by an `if` clause: for that, clang would start its
   library on entry to the function. A handler waits for the team, which it could not stop. */
LW_OUTLINE void lw_before_team(struct lw_state *lw_region, _Bool lw_is_worth) {
  if (!~lw_region->lw_handled)
    lw_region->lw_handled = LW_HANDLED_SIGNALS;
  if (lw_region->lw_handled) {
    const unsigned long lw_signals[16] = {lw_region->lw_handled};
    lw_mask_signals(lw_block_signals, lw_signals, lw_region->lw_old_mask);
  }
  lw_region->lw_withheld = lw_is_worth ? 0 : lw_threads();
  lw_set_cancelling(lw_never_cancel, &lw_region->lw_cancelling);
  if (lw_region->lw_withheld > 1)
    lw_set_threads(1);
  lw_region->lw_forked = lw_region->lw_joined = lw_is_worth ? lw_clock() : 0;
}
LW_OUTLINE void lw_judge_load(const struct lw_state *lw_region) {
  const unsigned long lw_now = lw_clock();
  const long lw_limit = 16 * (long)LW_MILLISECOND, lw_all = (long)(lw_now - lw_region->lw_forked);
  const long lw_work = LW_MAX((long)(lw_region->lw_left - lw_region->lw_joined), 0);
  const long lw_stall =
      lw_all - lw_work > (long)LW_MILLISECOND ? LW_MIN(lw_all - lw_work, lw_limit) : 0;
  /* A new thread may wait some milliseconds to be moved to a core, on an idle machine too. */
  const long lw_grace = LW_GET(lw_load.lw_calm_at) ? 0 : lw_limit / 3;
  const long lw_credit =
      LW_GET(lw_load.lw_credit) + lw_grace + lw_work / 8 * (lw_threads() - 1) - lw_stall;
  if (lw_grace)
    LW_SET(lw_load.lw_calm_at, lw_now);
  const long lw_doublings = lw_credit >= lw_limit ? 0 : LW_GET(lw_load.lw_doublings);
  LW_SET(lw_load.lw_credit, LW_MIN(LW_MAX(lw_credit, 0), lw_limit));
  LW_SET(lw_load.lw_doublings, LW_MIN(lw_doublings + 2 * (lw_credit < 0), 6));
  if (lw_credit < 0)
    LW_SET(lw_load.lw_calm_at, lw_now + ((unsigned long)lw_stall * 4 << lw_doublings));
}
LW_OUTLINE void lw_after_team(struct lw_state *lw_region) {
  if (lw_region->lw_forked)
    lw_judge_load(lw_region);
  lw_set_cancelling(lw_region->lw_cancelling, &lw_region->lw_cancelling);
  if (lw_region->lw_withheld > 1)
    lw_set_threads(lw_region->lw_withheld);
  if (lw_region->lw_handled)
    lw_mask_signals(lw_set_signals, lw_region->lw_old_mask, 0);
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
/* ThreadSanitizer cannot see the OpenMP library's barriers, and would report races. */
LW_OUTLINE _Bool lw_may_start(void) {
#ifndef LOOPWRIGHT_MIN_WORK
  if (lw_sanitizer || LW_GET(lw_load.lw_calm_at) - lw_clock() < 8192 * LW_MILLISECOND ||
      lw_threads() < 2)
    return 0;
#endif
  if (!LW_GET(lw_startable) && lw_threads() > 1)
    LW_UNDISTURBED(LW_SET(lw_startable, lw_try_threads((void *)(lw_threads() - 1L)) ? -1 : 1));
  return LW_GET(lw_startable) >= 0;
}
/* A worker rounds as the caller does, and takes no signal but those of its own faults. */
LW_OUTLINE void lw_join(const struct lw_state *lw_self, struct lw_state *lw_region) {
  static __thread _Bool lw_is_deaf;
  if (lw_region->lw_forked)
    LW_SET(lw_region->lw_joined, lw_clock());
  if (!lw_thread())
    return;
  if (!lw_is_deaf)
    lw_is_deaf = !lw_mask_signals(lw_block_signals, lw_all_but_faults, 0);
  lw_take_other_flags();
  if (lw_self->lw_found != lw_region->lw_found)
    lw_load_environment(lw_region->lw_found);
}
LW_OUTLINE void lw_leave(const struct lw_state *lw_self, struct lw_state *lw_region) {
  const unsigned long lw_now = lw_environment();
  const unsigned long lw_new = (lw_now | lw_take_other_flags()) & ~lw_region->lw_found & LW_FLAGS;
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
    LW_ENTER(lw_region);
    LW_BEFORE_TEAM(lw_region, 1);
#pragma omp parallel
    {
      LW_JOIN(lw_worker, lw_region);
#pragma omp critical(lw_stacks)
      lw_found = lw_thread() ? LW_MIN(lw_found, lw_stack_left()) : lw_found;
      LW_LEAVE(lw_worker, lw_region);
    }
    LW_AFTER_TEAM(lw_region);
    LW_EXIT(lw_region);
    lw_least = ~lw_found ? lw_found : 0;
  }
  return LW_MIN(lw_least, lw_stack_left()) > 2 * lw_frame + (1 << 17);
}
#endif

/* Jobs go without what is slow to start until, together, they would have repaid it: the first team,
   and the first calls to the OpenMP library, which may have yet to be bound or loaded. */
#if !defined LW_TEAM_PAYS && (defined LOOPWRIGHT_MIN_WORK || !defined _OPENMP)
#define LW_TEAM_PAYS(work, least) LW_IS_WORTH(work, least)
#define LW_LIBRARY_PAYS(work, price) 1
#elif !defined LW_TEAM_PAYS
#define LW_TEAM_PAYS(work, least)                                                                  \
  __extension__({                                                                                  \
    const double lw_work = work;                                                                   \
    lw_work >= (least) && lw_repays(lw_forgone, lw_work, 10 * (long)(least));                      \
  })
#if defined LOOPWRIGHT_ON_ENTRY
#define LW_LIBRARY_PAYS(work, price) 1
#elif defined __clang__
#define LW_LIBRARY_PAYS(work, price) lw_repays(lw_forgone + 1, work, 3L * (price))
#else
#define LW_LIBRARY_PAYS(work, price) lw_repays(lw_forgone + 1, work, price)
#endif
extern long lw_forgone[2] __attribute__((__weak__, __visibility__("hidden")));
long lw_forgone[2];
LW_OUTLINE _Bool lw_repays(long *lw_repaid, double lw_work, long lw_price) {
  enum { lw_whole = 1 << 20 };
  if (LW_GET(*lw_repaid) >= lw_whole || LW_GET(lw_startable))
    return 1;
  LW_SET(*lw_repaid, LW_GET(*lw_repaid) + (long)LW_MIN(lw_work, lw_price) * lw_whole / lw_price);
  return LW_GET(*lw_repaid) >= lw_whole;
}
#endif

/* LOOPWRIGHT_OFF=1 in the environment runs the loops as written. */
#define LW_IS_ON (!lw_is_off)
extern char *lw_variable(const char *) __asm__("getenv");
extern _Bool lw_is_off __attribute__((__weak__, __visibility__("hidden")));
_Bool lw_is_off;
__attribute__((__constructor__)) LW_OUTLINE void lw_read_switch(void) {
  const char *lw_value = lw_variable("LOOPWRIGHT_OFF");
  lw_is_off = lw_value && lw_value[0] && (lw_value[0] != '0' || lw_value[1]);
}
