#include <math.h>
double product(double a, double b) { return a * b; }
double sum(double a, double b) { return a + b; }
double both(double a, double b, double c) { return a * b + c; }
double power(double x, double y) { return pow(x, y); }
double root(double x) { return cbrt(x); }
