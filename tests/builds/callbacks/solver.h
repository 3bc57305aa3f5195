typedef struct {
  double (*slope)(double, const void *);
  const void *data;
} Equation;
typedef void Observer(double, void *);

double solve(const Equation *equation, double y, int steps, Observer *observe, void *seen);
double halved_again(double (*f)(double), double (*g)(double), double x, int depth);
