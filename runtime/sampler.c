/* Linked into a program that the workbench profiles. At each so many of LOOPWRIGHT_EVENT, it notes
   where the program is. At exit, it writes to the file LOOPWRIGHT_SAMPLES what one sample is worth,
   and then their addresses. Built AS_PROBE, it only says whether PAPI can count. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum { MOST_SAMPLES = 1 << 16, MICROSECONDS_PER_SAMPLE = 1000 };

static unsigned long addresses[MOST_SAMPLES];
static volatile unsigned long kept, seen, one_in = 1;
static double events_per_sample; /* 0 for time, whose samples are shares of the whole */
static int is_sampling;

/* When the table is full, every other sample goes. */
static void note(unsigned long address) {
  if (seen++ % one_in)
    return;
  addresses[kept++] = address;
  if (kept < MOST_SAMPLES)
    return;
  for (kept = 0; kept < MOST_SAMPLES / 2; kept++)
    addresses[kept] = addresses[2 * kept];
  one_in *= 2;
}

static void on_tick(int number, siginfo_t *about, void *context) {
  (void)number, (void)about;
#ifdef __x86_64__
  note(((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
#else
  note(((ucontext_t *)context)->uc_mcontext.pc);
#endif
}

static int start_clock(void) {
  struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART};
  struct itimerval timer = {{0, MICROSECONDS_PER_SAMPLE}, {0, MICROSECONDS_PER_SAMPLE}};
  return sigaction(SIGPROF, &action, NULL) == 0 && setitimer(ITIMER_PROF, &timer, NULL) == 0;
}

#ifdef WITH_PAPI
#include <papi.h>

/* Of two with one name, the first that the processor has is used. The periods are primes, so that
   they do not keep step with a loop. */
static const struct {
  const char *name;
  int code, period;
} events[] = {{"cycles", PAPI_TOT_CYC, 1000003},
              {"instructions", PAPI_TOT_INS, 1000003},
              {"accesses", PAPI_L1_DCA, 400009},
              {"accesses", PAPI_LST_INS, 400009},
              {"misses", PAPI_L1_DCM, 100003}};

static void on_overflow(int set, void *address, long long which, void *context) {
  (void)set, (void)which, (void)context;
  note((unsigned long)address);
}

static int count_with(int code, int period) {
  int set = PAPI_NULL;
  events_per_sample = period;
  return PAPI_create_eventset(&set) == PAPI_OK && PAPI_add_event(set, code) == PAPI_OK &&
         PAPI_overflow(set, code, period, 0, on_overflow) == PAPI_OK && PAPI_start(set) == PAPI_OK;
}

/* Starts the event's counter; for "all", only asks whether each event has one. */
static int start_counter(const char *name) {
  if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
    return 0;
  if (strcmp(name, "all") == 0)
    return PAPI_query_event(PAPI_TOT_INS) == PAPI_OK && PAPI_query_event(PAPI_L1_DCM) == PAPI_OK &&
           (PAPI_query_event(PAPI_L1_DCA) == PAPI_OK ||
            PAPI_query_event(PAPI_LST_INS) == PAPI_OK) &&
           count_with(events[0].code, events[0].period);
  for (size_t i = 0; i < sizeof events / sizeof *events; i++)
    if (strcmp(events[i].name, name) == 0 && count_with(events[i].code, events[i].period))
      return 1;
  return 0;
}
#else
static int start_counter(const char *name) { return !name; }
#endif

__attribute__((constructor)) static void start_sampling(void) {
  const char *event = getenv("LOOPWRIGHT_EVENT"), *limit = getenv("LOOPWRIGHT_STOP_AFTER");
  if (limit)
    alarm(strtoul(limit, NULL, 10));
  if (event)
    is_sampling = strcmp(event, "time") == 0 ? start_clock() : start_counter(event);
}

__attribute__((destructor)) static void write_samples(void) {
  const char *path = getenv("LOOPWRIGHT_SAMPLES");
  FILE *file = is_sampling && path ? fopen(path, "w") : NULL;
  if (!file)
    return;
  unsigned long count = kept;
  fprintf(file, "%g\n",
          events_per_sample ? events_per_sample * (double)one_in : 1 / (double)(count + !count));
  for (unsigned long i = 0; i < count; i++)
    fprintf(file, "%lx\n", addresses[i]);
  fclose(file);
}

#ifdef AS_PROBE
int main(void) { return !start_counter("all"); }
#endif
