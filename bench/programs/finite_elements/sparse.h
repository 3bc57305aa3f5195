#ifndef SPARSE_H
#define SPARSE_H

/* Compressed sparse rows. */
typedef struct {
  int rows;
  int *start, *col;
  double *val;
} csr_matrix;

/* The place of entry (row, col) in val, or -1. */
int csr_find(const csr_matrix *a, int row, int col);

/* Conjugate gradients with Jacobi's preconditioner, from x = 0. Returns the iterations taken. */
int pcg(const csr_matrix *a, const double *b, double *x, double tolerance, int limit);

#endif
