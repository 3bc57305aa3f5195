#include <math.h>
double root(double x) { return cbrt(x); }
