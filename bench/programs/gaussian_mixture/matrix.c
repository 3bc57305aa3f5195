#include "matrix.h"
#include <stdio.h>
#include <stdlib.h>

static void *must(void *p) {
  if (p == NULL) {
    fprintf(stderr, "allocation failure\n");
    exit(1);
  }
  return p;
}

double *new_vector(int n) { return (double *)must(calloc(n, sizeof(double))); }

double **new_matrix(int rows, int cols) {
  int i;
  double **m = (double **)must(malloc(rows * sizeof(double *)));
  for (i = 0; i < rows; i++)
    m[i] = new_vector(cols);
  return m;
}

void free_matrix(double **m, int rows) {
  int i;
  for (i = 0; i < rows; i++)
    free(m[i]);
  free(m);
}
