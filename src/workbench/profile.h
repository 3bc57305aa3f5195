/* What each loop of a program costs, on one thread. Its code comes from attributed_code. */
#pragma once

#include "measure/experiment.h"
#include "workbench/json.h"

typedef struct Profiler Profiler;

/* The experiment must have started. Its later builds have the sampler too. */
Profiler *profiler_new(Experiment *experiment, const GString *code, GError **error);
void profiler_free(Profiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiler, profiler_free)

/* Finds each loop's "time", as its share of the whole program's, which takes `seconds`. */
bool profiler_sample_time(Profiler *profiler, double seconds, GError **error);

/* Whether PAPI is installed, and the processor lets it count. */
bool profiler_has_counters(const Profiler *profiler);

/* Finds "cycles", "instructions", and the first cache's "accesses" and "misses". */
bool profiler_count_events(Profiler *profiler, GError **error);

/* Finds the last two with Valgrind, for as much of the program as it runs in a limited time. */
bool profiler_simulate_caches(Profiler *profiler, GError **error);

/* {"costs": {REGION: {LOOP: {"time": 0.4, ...}}}, "counters": "hardware", "simulated" or null} */
json_t *profiler_json(const Profiler *profiler);
