/* What each loop of a program costs, on one thread. Its code has #line directives that name the
 * loops. */
#pragma once

#include "measure/experiment.h"
#include "support/json.h"

/* The file that the directives name. The line is 1 + region * LOOPS_PER_REGION + loop, and a
   region's loops are numbered in the order of the text. */
#define ATTRIBUTED_FILE "loopwright-loop"
enum { LOOPS_PER_REGION = 1 << 14 };

typedef struct LoopCosts LoopCosts;

/* The experiment must have started. Its later builds have the sampler too. */
LoopCosts *loop_costs_new(Experiment *experiment, const GString *code, GError **error);
void loop_costs_free(LoopCosts *costs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoopCosts, loop_costs_free)

/* Finds each loop's "time", as its share of the whole program's, which takes `seconds`. */
bool loop_costs_sample_time(LoopCosts *costs, double seconds, GError **error);

/* Whether PAPI is installed, and the processor lets it count. */
bool loop_costs_has_counters(const LoopCosts *costs);

/* Finds "cycles", "instructions", and the first cache's "accesses" and "misses". */
bool loop_costs_count_events(LoopCosts *costs, GError **error);

/* Finds the last two with Valgrind, for as much of the program as it runs in a limited time. */
bool loop_costs_simulate_caches(LoopCosts *costs, GError **error);

/* {"costs": {REGION: {LOOP: {"time": 0.4, ...}}}, "counters": "hardware", "simulated" or null} */
json_t *loop_costs_json(const LoopCosts *costs);
