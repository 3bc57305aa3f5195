/* What instrumented code calls. It is put before preprocessed text, so it has no directives, and it
   is valid in every dialect of GNU C. */
extern __thread unsigned long long *lw_trace_next, *lw_trace_end; /* null unless tracing */
extern unsigned long long lw_trace_watched[][2];
void lw_trace_send(void);
int lw_trace_enter(void);
void lw_trace_leave(const int *is_chosen);

static __inline__ __attribute__((__always_inline__, __unused__)) void
lw_trace_event(unsigned long long site, unsigned long long value) {
  unsigned long long *next = lw_trace_next;
  if (!next)
    return;
  *next++ = site << 48 | value << 16 >> 16;
  lw_trace_next = next;
  if (__builtin_expect(next == lw_trace_end, 0))
    lw_trace_send();
}

/* A read of data that the nest is thought not to write. Only its range is kept, to test that. */
static __inline__ __attribute__((__always_inline__, __unused__)) void
lw_trace_watch(unsigned long long site, unsigned long long address) {
  unsigned long long *range = lw_trace_watched[site];
  if (!lw_trace_next)
    return;
  if (~address > range[0])
    range[0] = ~address;
  if (address > range[1])
    range[1] = address;
}

static __inline__ __attribute__((__always_inline__, __unused__)) void
lw_trace_exit(const unsigned *site) {
  if (*site)
    lw_trace_event(*site, 0);
}

/* Instrumented functions lie in one section, so a pointer tells whether it leads to one. */
extern char lw_trace_code_start[] __asm__("__start_lw_traced") __attribute__((__weak__));
extern char lw_trace_code_stop[] __asm__("__stop_lw_traced") __attribute__((__weak__));

static __inline__ __attribute__((__always_inline__, __unused__)) void
lw_trace_call(unsigned long long site, unsigned long long function) {
  if (function < (unsigned long)lw_trace_code_start || function >= (unsigned long)lw_trace_code_stop)
    lw_trace_event(site, 0);
}
