double CALL(double x) {
  static double last;
  return last = x - last;
}
