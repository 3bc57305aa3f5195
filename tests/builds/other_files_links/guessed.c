#include <math.h>
extern double missing_scale;
double weight(int i) { return sqrt(i - 1.0) * missing_scale; }
