#ifndef HESTON_H
#define HESTON_H

typedef struct {
  double spot, rate;
  double v0, kappa, theta, xi, rho; /* the variance process */
} market_t;

typedef struct {
  double strike, barrier, maturity;
  int fixings;
} contract_t;

typedef struct {
  double price, std_error;
  long knocked_out;
} estimate_t;

/* An arithmetic Asian call that dies if the price reaches the barrier. */
estimate_t price_asian(const market_t *market, const contract_t *contract, long paths, int seed);

#endif
