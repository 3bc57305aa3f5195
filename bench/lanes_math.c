/* Times each function of runtime/lanes_math*.h against plain calls, on its usual arguments. */
#include "../tests/lanes_math/functions.h"

#include <stdio.h>
#include <time.h>

/* More arguments than a branch predictor can learn. */
enum { COUNT = 1 << 16, RUNS = 7 };
static double xs[COUNT], ys[COUNT], results[COUNT];

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(void) {
  puts("function   plain ns  lanes ns  speed-up");
  for (const Function *function = functions; function < functions + FUNCTION_COUNT; function++) {
    double plain = 1e18, lanes = 1e18;
    for (int run = 0; run < RUNS; run++) {
      for (long i = 0; i < COUNT; i++) {
        put(function, xs, i, random_between(function->low, function->high));
        put(function, ys, i, random_between(function->low, function->high));
      }
      const double start = nanoseconds();
      function->plain(COUNT, results, xs, ys);
      const double middle = nanoseconds();
      function->lanes(COUNT, ~0u, results, xs, ys);
      const double end = nanoseconds();
      plain = LW_MIN(plain, middle - start);
      lanes = LW_MIN(lanes, end - middle);
    }
    printf("%-9s %9.2f %9.2f %9.2f\n", function->name, plain / COUNT, lanes / COUNT, plain / lanes);
  }
  return 0;
}
