/* What the kernels of lanes.py work on. Each array has n cells, or n rows. */
enum { ROW = 40 };

struct item {
  float x;
  double y;
  int k;
  short s;
};

struct data {
  float *f, *f_out;
  double *g, *g_out, **rows;
  int *k, *k_out; /* k has subscripts */
  unsigned char *c;
  signed char *c_out;
  struct item *items, *items_out;
};

/* m is at most ROW. */
typedef double kernel(const struct data *d, int n, int m);
extern kernel *const kernels[];
extern _Atomic int has_used_lanes;
