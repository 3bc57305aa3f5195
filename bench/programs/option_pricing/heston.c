/* Euler's scheme for Heston's model, with full truncation of the variance. */
#include "heston.h"
#include "rng.h"
#include <assert.h>
#include <math.h>
#ifdef _OPENMP
#include <omp.h>
#endif

estimate_t price_asian(const market_t *market, const contract_t *contract, long paths, int seed) {
  assert(paths > 1 && contract->fixings > 0);
  const double dt = contract->maturity / contract->fixings;
  const double discount = exp(-market->rate * contract->maturity);
  const double rho_bar = sqrt(1.0 - market->rho * market->rho);
  double sum = 0.0, sum_squares = 0.0;
  long knocked_out = 0;

#pragma omp parallel reduction(+ : sum, sum_squares, knocked_out)
  {
    rng_t rng;
#ifdef _OPENMP
    rng_seed(&rng, seed + 1000 * omp_get_thread_num());
#else
    rng_seed(&rng, seed);
#endif
#pragma omp for
    for (long path = 0; path < paths; path++) {
      double s = market->spot, v = market->v0, average = 0.0, highest = s;
      for (int t = 0; t < contract->fixings; t++) {
        double z1, z2;
        rng_normal_pair(&rng, &z1, &z2);
        double v_plus = fmax(v, 0.0);
        double vol = sqrt(v_plus * dt);
        s *= exp((market->rate - 0.5 * v_plus) * dt + vol * z1);
        v += market->kappa * (market->theta - v_plus) * dt +
             market->xi * vol * (market->rho * z1 + rho_bar * z2);
        average += s;
        if (s > highest)
          highest = s;
      }
      if (highest >= contract->barrier) {
        knocked_out++;
        continue;
      }
      double payoff = discount * fmax(average / contract->fixings - contract->strike, 0.0);
      sum += payoff;
      sum_squares += payoff * payoff;
    }
  }

  double n = (double)paths, mean = sum / n;
  estimate_t estimate = {mean, sqrt((sum_squares / n - mean * mean) / (n - 1)), knocked_out};
  return estimate;
}
