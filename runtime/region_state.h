/* What keeps new loops from showing in errno, the floating-point environment and signals.
   Paragraphs are chosen as those of region_macros.h are. */

#ifndef LW_ERRNO
#ifdef __x86_64__
/* The floating-point environment as one number: SSE's modes and flags, and above them x87's modes.
 */
enum { lw_all_flags = 0x3f, lw_inexact = 0x20 };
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
LW_INLINE unsigned long lw_traps(unsigned long lw_modes) { return ~lw_modes & 0x3f00001f80UL; }
LW_INLINE unsigned long lw_direction(unsigned long lw_modes) { return lw_modes & 0xc0000006000UL; }
/* Clears x87's own flags and returns them. fetestexcept finds them among SSE's as well. */
LW_INLINE unsigned long lw_take_other_flags(void) {
  unsigned short lw_status;
  __asm__ volatile("fnstsw %0" : "=m"(lw_status) : : "memory");
  if (lw_status & lw_all_flags)
    __asm__ volatile("fnclex" : : : "memory");
  return lw_status & lw_all_flags;
}
LW_INLINE unsigned long lw_clock(void) { return __builtin_ia32_rdtsc(); }
LW_INLINE unsigned long lw_millisecond(void) { return 1UL << 21; }
/* Linux itself is asked, as the program may have functions of its own by the library's names. */
enum { lw_sigaction = 13, lw_sigprocmask, lw_yield = 24, lw_getrusage = 98, lw_gettime = 228 };
enum { lw_mmap = 9, lw_munmap = 11, lw_getrlimit = 97 };
/* The last two arguments are those with which mmap maps no file. */
LW_INLINE long lw_system_with(long lw_call, long lw_a, long lw_b, long lw_c, long lw_d) {
  register long lw_r10 __asm__("r10") = lw_d, lw_r8 __asm__("r8") = -1, lw_r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(lw_call)
                   : "D"(lw_a), "S"(lw_b), "d"(lw_c), "r"(lw_r10), "r"(lw_r8), "r"(lw_r9)
                   : "rcx", "r11", "memory");
  return lw_call;
}
#else
enum { lw_all_flags = 0x9f, lw_inexact = 0x10 };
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
LW_INLINE unsigned long lw_traps(unsigned long lw_modes) { return lw_modes >> 32 & 0x9f00; }
LW_INLINE unsigned long lw_direction(unsigned long lw_modes) { return lw_modes >> 32 & 0xc00000; }
LW_INLINE unsigned long lw_take_other_flags(void) { return 0; }
LW_INLINE unsigned long lw_clock(void) {
  unsigned long lw_ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(lw_ticks));
  return lw_ticks;
}
LW_INLINE unsigned long lw_millisecond(void) {
  unsigned long lw_frequency;
  __asm__("mrs %0, cntfrq_el0" : "=r"(lw_frequency));
  return lw_frequency >> 10;
}
enum { lw_sigaction = 134, lw_sigprocmask, lw_yield = 124, lw_getrusage = 165, lw_gettime = 113 };
enum { lw_mmap = 222, lw_munmap = 215, lw_getrlimit = 163 };
LW_INLINE long lw_system_with(long lw_call, long lw_a, long lw_b, long lw_c, long lw_d) {
  register long lw_x0 __asm__("x0") = lw_a, lw_x1 __asm__("x1") = lw_b, lw_x2 __asm__("x2") = lw_c;
  register long lw_x3 __asm__("x3") = lw_d, lw_x4 __asm__("x4") = -1, lw_x5 __asm__("x5") = 0;
  register long lw_x8 __asm__("x8") = lw_call;
  __asm__ volatile("svc 0"
                   : "+r"(lw_x0)
                   : "r"(lw_x1), "r"(lw_x2), "r"(lw_x3), "r"(lw_x4), "r"(lw_x5), "r"(lw_x8)
                   : "memory");
  return lw_x0;
}
#endif
#define LW_ERRNO (*(volatile int *)lw_errno())
extern int *lw_errno(void) __asm__("__errno_location") __attribute__((__const__));
/* The fourth is the size of a set of signals. */
LW_INLINE long lw_system(long lw_call, long lw_a, const void *lw_b, void *lw_c) {
  return lw_system_with(lw_call, lw_a, (long)lw_b, (long)lw_c, 8);
}
/* Traps would show the order of operations. A compiler folds constants to the nearest. */
LW_INLINE _Bool lw_mode_is_quiet(void) { return !lw_traps(lw_environment()); }
LW_INLINE _Bool lw_mode_is_default(void) {
  const unsigned long lw_now = lw_environment();
  return !lw_traps(lw_now) && !lw_direction(lw_now);
}
/* Once these cells have been computed. */
LW_INLINE unsigned long lw_environment_after(const void *lw_cells) {
  __asm__ volatile("" : : "r"(lw_cells) : "memory");
  return lw_environment();
}
/* The build, as at the top of the file. A kernel's tile is so many vectors wide. In an eager build
   every job is large enough, and a watched one counts the entries; both are for testing. */
enum {
  lw_vector_bytes = LW_IS_DEFINED(__AVX512F__) ? 64
                    : LW_IS_DEFINED(__AVX__)   ? 32
                                               : 16,
  lw_vectors = lw_vector_bytes == 64 || LW_IS_DEFINED(__aarch64__) ? 4 : 2,
  lw_has_chunks = LW_IS_DEFINED(_OPENMP) && !LW_IS_DEFINED(__clang__),
  lw_is_eager = LW_IS_DEFINED(LOOPWRIGHT_MIN_WORK),
  lw_is_watched = LW_IS_DEFINED(LOOPWRIGHT_ON_ENTRY(0))
};
LW_INLINE void lw_ignore(int lw_line LW_UNUSED) {}
#endif

#define LW_GET(variable) __atomic_load_n(&variable, __ATOMIC_RELAXED)

#define LW_SET(variable, value) __atomic_store_n(&variable, value, __ATOMIC_RELAXED)

/* The files of one program share such a variable. */
#define LW_ONE_FOR_ALL __attribute__((__weak__, __visibility__("hidden")))

/* A handler may jump out of the user's loop, and so must wait while we are in a library. */
#ifndef LW_UNDISTURBED
#define LW_UNDISTURBED(...)                                                                        \
  __extension__({                                                                                  \
    const int lw_errno_before = LW_ERRNO;                                                          \
    const unsigned long lw_waiting = lw_mask_signals(lw_block_signals, ~(long)lw_fault_signals);   \
    __VA_ARGS__;                                                                                   \
    LW_ERRNO = lw_errno_before;                                                                    \
    lw_mask_signals(lw_set_signals, lw_waiting);                                                   \
  })
enum { lw_block_signals, lw_unblock_signals, lw_set_signals, lw_fault_signals = 0x400004f8 };
/* The C library needs two signals of its own to get through. */
LW_OUTLINE unsigned long lw_mask_signals(int lw_how, unsigned long lw_signals) {
  const unsigned long lw_of_library = lw_how == lw_block_signals ? 3UL << 31 : 0;
  unsigned long lw_new = lw_signals & ~lw_of_library, lw_old = 0;
  lw_system(lw_sigprocmask, lw_how, &lw_new, &lw_old);
  return lw_old;
}
/* That takes system calls, so one small job at a time has room of its own. */
struct lw_pocket {
  long lw_is_taken;
  char lw_bytes[1 << 16] __attribute__((__aligned__(64)));
};
/* The linker puts it after the program's own variables, which so keep their pages. */
struct lw_pocket lw_pocket __attribute__((__common__, __visibility__("hidden")));
/* The block starts a cache line. Its true start is kept just before it. */
__attribute__((__malloc__)) LW_OUTLINE void *lw_allocate(unsigned long lw_size) {
  char *lw_block = lw_pocket.lw_bytes, *lw_start;
  if (lw_size > sizeof lw_pocket.lw_bytes ||
      __atomic_exchange_n(&lw_pocket.lw_is_taken, 1, __ATOMIC_ACQUIRE)) {
    LW_UNDISTURBED(lw_start = __builtin_malloc(lw_size + 72));
    if (!lw_start)
      return 0;
    lw_block = lw_start + 8 + (-(unsigned long)(lw_start + 8) & 63);
    ((char **)lw_block)[-1] = lw_start;
  }
  __asm__ volatile("" : "+r"(lw_block) : : "memory");
  return lw_block;
}
LW_OUTLINE void lw_free(void *lw_block) {
  __asm__ volatile("" : "+r"(lw_block) : : "memory");
  if (lw_block == lw_pocket.lw_bytes)
    __atomic_store_n(&lw_pocket.lw_is_taken, 0, __ATOMIC_RELEASE);
  else if (lw_block)
    LW_UNDISTURBED(__builtin_free(((char **)lw_block)[-1]));
}
/* Declares `lw_region`, until the end of the block. A failure's time has at most `length` numbers.
 */
#define LW_ENTER(length)                                                                           \
  struct lw_state lw_region[1] __attribute__((__cleanup__(lw_exit)));                              \
  long lw_region_time[length];                                                                     \
  lw_enter(lw_region, lw_region_time)
enum { lw_domain_error = 33, lw_range_error = 34 };
/* What a region, or one of its threads, has found and must leave behind. */
struct lw_state {
  unsigned long lw_found, lw_raised;           /* of the floating-point environment */
  unsigned long lw_handled, lw_old_mask;       /* of signals */
  unsigned long lw_forked, lw_joined, lw_left; /* when a team, and its last thread, did */
  int lw_old_errno, lw_error, lw_length, lw_lock, lw_withheld, lw_cancelling;
  long *lw_time; /* when the loops as written would have met lw_error */
};
LW_OUTLINE void lw_enter(struct lw_state *lw_self, long *lw_time) {
  lw_self->lw_found = lw_environment();
  lw_self->lw_raised = lw_self->lw_forked = 0;
  lw_self->lw_handled = ~0UL;
  lw_self->lw_old_errno = LW_ERRNO;
  lw_self->lw_error = lw_self->lw_length = lw_self->lw_lock = LW_ERRNO = 0;
  lw_self->lw_time = lw_time;
}
LW_OUTLINE void lw_exit(struct lw_state (*lw_declared)[1]) {
  const struct lw_state *const lw_self = *lw_declared;
  LW_ERRNO = lw_self->lw_error ? lw_self->lw_error : lw_self->lw_old_errno;
  if (lw_self->lw_raised & lw_all_flags)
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
/* The signals that have handlers, of those that programs use to jump out of a computation. */
LW_OUTLINE unsigned long lw_find_handlers(void) {
  static const unsigned char lw_numbers[] = {2, 10, 12, 14, 15, 26};
  unsigned long lw_found = 0, lw_handler[4] = {0};
  for (unsigned lw_i = 0; lw_i < sizeof lw_numbers; lw_i++)
    if (!lw_system(lw_sigaction, lw_numbers[lw_i], 0, lw_handler) && lw_handler[0] > 1)
      lw_found |= 1UL << (lw_numbers[lw_i] - 1);
  return lw_found;
}
#endif

/* Sorts {start, end, is_written} by start, then looks for a written span that meets another. The
   list has room for as many again, and may end up in either half. */
LW_OUTLINE _Bool lw_spans_clash(unsigned long (*lw_spans)[3], long lw_count) {
  unsigned long(*lw_spare)[3] = lw_spans + lw_count, lw_differing = 0, lw_any = 0, lw_written = 0;
  _Bool lw_is_sorted = 1, lw_clash = 0;
  for (long lw_i = 1; lw_i < lw_count; lw_i++) {
    lw_differing |= lw_spans[lw_i][0] ^ lw_spans[0][0];
    lw_is_sorted &= lw_spans[lw_i - 1][0] <= lw_spans[lw_i][0];
  }
  while (lw_differing && !lw_is_sorted) {
    enum { lw_digits = 128 };
    const int lw_shift = __builtin_ctzl(lw_differing);
    long lw_places[lw_digits + 1] = {0};
    for (long lw_i = 0; lw_i < lw_count; lw_i++)
      lw_places[(lw_spans[lw_i][0] >> lw_shift) % lw_digits + 1]++;
    for (int lw_i = 1; lw_i < lw_digits; lw_i++)
      lw_places[lw_i] += lw_places[lw_i - 1];
    for (long lw_i = 0; lw_i < lw_count; lw_i++)
      __builtin_memcpy(lw_spare[lw_places[(lw_spans[lw_i][0] >> lw_shift) % lw_digits]++],
                       lw_spans[lw_i], sizeof *lw_spans);
    unsigned long(*const lw_sorted)[3] = lw_spare;
    lw_spare = lw_spans;
    lw_spans = lw_sorted;
    lw_differing &= ~((lw_digits - 1UL) << lw_shift);
  }
  for (long lw_i = 0; lw_i < lw_count; lw_i++) {
    lw_clash |= lw_spans[lw_i][0] < (lw_spans[lw_i][2] ? lw_any : lw_written);
    lw_any = LW_MAX(lw_any, lw_spans[lw_i][1]);
    lw_written = LW_MAX(lw_written, lw_spans[lw_i][2] ? lw_spans[lw_i][1] : 0);
  }
  return lw_clash;
}

/* LOOPWRIGHT_OFF=1 in the environment runs the loops as written. */
#define LW_IS_ON (!lw_is_off)
extern char *lw_variable(const char *) __asm__("getenv");
extern _Bool lw_is_off LW_ONE_FOR_ALL;
_Bool lw_is_off;
__attribute__((__constructor__)) LW_OUTLINE void lw_read_switch(void) {
  const char *lw_value = lw_variable("LOOPWRIGHT_OFF");
  lw_is_off = lw_value && lw_value[0] && (lw_value[0] != '0' || lw_value[1]);
}

/* Where LOOPWRIGHT_ON_ENTRY is no macro, it is a function that does nothing. */
#define LW_ON_ENTRY(line)                                                                          \
  {                                                                                                \
    void (*const LOOPWRIGHT_ON_ENTRY)(int) LW_UNUSED = lw_ignore;                                  \
    LOOPWRIGHT_ON_ENTRY(line);                                                                     \
  }
