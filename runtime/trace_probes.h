/* What instrumented code calls. It comes before the program's own feature macros, so it includes
   nothing, and it is valid in every dialect of GNU C. src/trace/recorder.h describes the events. */
#define LW_TRACE_PROBE static __inline__ __attribute__((__always_inline__, __unused__))

extern __thread unsigned long long *lw_trace_next, *lw_trace_end; /* null unless tracing */
extern unsigned long long lw_trace_watched[][2];
void lw_trace_send(void);
int lw_trace_enter(void);
void lw_trace_leave(const int *is_chosen);

LW_TRACE_PROBE void lw_trace_event(unsigned long long site, unsigned long long value) {
  unsigned long long *next = lw_trace_next;
  if (!next)
    return;
  __builtin_prefetch(next + 64, 1);
  *next++ = site << 48 | value << 16 >> 16;
  lw_trace_next = next;
  if (__builtin_expect(next == lw_trace_end, 0))
    lw_trace_send();
}

LW_TRACE_PROBE void lw_trace_if(int happens, unsigned site, unsigned long long value) {
  if (happens)
    lw_trace_event(site, value);
}

/* Of data that the nest is thought not to write, only the range is kept, to test that. */
LW_TRACE_PROBE void lw_trace_read(int is_watched, unsigned site, unsigned long long address) {
  unsigned long long *range = lw_trace_watched[site];
  if (!is_watched) {
    lw_trace_event(site, address);
    return;
  }
  if (~address > range[0] && lw_trace_next)
    range[0] = ~address;
  if (address > range[1] && lw_trace_next)
    range[1] = address;
}

/* Site 1 carries the size. */
LW_TRACE_PROBE void lw_trace_range(unsigned site, const volatile void *start, unsigned long bytes) {
  lw_trace_event(1, bytes);
  lw_trace_event(site, (unsigned long)start);
}

LW_TRACE_PROBE void lw_trace_exit(const unsigned *site) { lw_trace_if(*site != 0, *site, 0); }

/* Instrumented functions lie in one section, so a pointer tells whether it leads to one. */
extern char lw_trace_code_start[] __asm__("__start_lw_traced") __attribute__((__weak__));
extern char lw_trace_code_stop[] __asm__("__stop_lw_traced") __attribute__((__weak__));

LW_TRACE_PROBE void lw_trace_call(unsigned site, unsigned long function) {
  if (function < (unsigned long)lw_trace_code_start ||
      function >= (unsigned long)lw_trace_code_stop)
    lw_trace_event(site, 0);
}

/* Stand-ins for library functions. Each has two sites. */

LW_TRACE_PROBE void *lw_trace_memmove(unsigned site, void *to, const void *from,
                                      unsigned long bytes) {
  lw_trace_range(site + 1, from, bytes);
  lw_trace_range(site, to, bytes);
  return __builtin_memmove(to, from, bytes);
}
#define lw_trace_memcpy lw_trace_memmove

LW_TRACE_PROBE int lw_trace_memcmp(unsigned site, const void *a, const void *b,
                                   unsigned long bytes) {
  lw_trace_range(site, a, bytes);
  lw_trace_range(site + 1, b, bytes);
  return __builtin_memcmp(a, b, bytes);
}

LW_TRACE_PROBE void *lw_trace_memset(unsigned site, void *to, int value, unsigned long bytes) {
  lw_trace_range(site, to, bytes);
  return __builtin_memset(to, value, bytes);
}

LW_TRACE_PROBE void *lw_trace_malloc(unsigned site, unsigned long bytes) {
  void *block = __builtin_malloc(bytes);
  lw_trace_range(site, block, bytes);
  return block;
}

LW_TRACE_PROBE void *lw_trace_calloc(unsigned site, unsigned long count, unsigned long size) {
  void *block = __builtin_calloc(count, size);
  lw_trace_range(site, block, count * size);
  lw_trace_range(site + 1, block, count * size);
  return block;
}
