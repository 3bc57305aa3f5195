#include "model.h"
#include <math.h>

static double product(double a, double b, double c) { return a * b + sin(c); }
static double decay(const Model *model, double x) { return exp(-x); }
static double blended(const Model *model, double x) { return model->blend(x, .5, x); }

Model model_of(int kind) { return (Model){kind % 2 ? decay : blended, product}; }

double model_run(const Model *model, double x) { return sin(model->rate(model, cos(x))); }
