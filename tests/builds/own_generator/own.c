int rand(void) {
  static int count;
  return count++;
}
