// A sweep of a few values, each of which takes long: in one loop no estimate can tell how long, and
// in the other only a helper's argument does.
// expect: threads
// expect: 28: shared among threads
// expect: 32: shared among threads
#include <stdio.h>

static double time_to_fall(double drag) {
  double speed = 0, height = 1000, time = 0;
  while (height > 0) {
    speed += (drag * speed * speed - 9.81) * 1e-4;
    height += speed * 1e-4;
    time += 1e-4;
  }
  return time;
}

static double settle(double x, int steps) {
  double y = x;
  for (int k = 0; k < steps; k++)
    y = y / 3 + x;
  return y;
}

int main(int argc, char **argv) {
  (void)argv;
  double total = 0, ends[20];
  for (int i = 0; i < 24; i++)
    total += time_to_fall(0.001 * i);
  printf("%a\n", total);

  for (int i = 0; i < 20; i++)
    ends[i] = settle(i, 50 * argc);
  printf("%a %a\n", ends[1], ends[19]);
}
