/* gcc 12 fuses this, where it stands, whatever the flags. */
void turn(double *restrict to, const double *restrict a, const double *restrict b) {
  to[0] = a[0] * b[0] - a[1] * b[1];
  to[1] = a[0] * b[1] + a[1] * b[0];
}
