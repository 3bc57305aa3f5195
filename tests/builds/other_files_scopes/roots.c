#include <math.h>
const double cube = 27;
extern const double home_cube;
static const double shared_cube = 27;
const double *shared_address(void) { return &shared_cube; }
double linked_root(int i) { return cbrt(cube) * i; }
double shared_root(int i) { return cbrt(shared_cube) * i; }
double home_root(int i) { return cbrt(home_cube) * i; }
