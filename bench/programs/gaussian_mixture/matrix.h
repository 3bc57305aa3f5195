#ifndef MATRIX_H
#define MATRIX_H

double *new_vector(int n);
double **new_matrix(int rows, int cols);
void free_matrix(double **m, int rows);

#endif
