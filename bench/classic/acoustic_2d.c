/* Sound on a staggered grid: velocities follow the pressure, and the pressure follows them. */
#include "../bench.h"

KERNEL void acoustic_2d(int steps, int height, int width, float courant, float p[height][width],
                        float vx[height][width], float vy[height][width]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < height - 1; y++)
      for (int x = 0; x < width - 1; x++) {
        vx[y][x] -= courant * (p[y][x + 1] - p[y][x]);
        vy[y][x] -= courant * (p[y + 1][x] - p[y][x]);
      }
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++)
        p[y][x] -= courant * (vx[y][x] - vx[y][x - 1] + vy[y][x] - vy[y - 1][x]);
  }
}

int main(void) {
  int steps = size(200), height = size(1800), width = size(2000);
  void *p = floats(height * width, 1);
  void *vx = floats(height * width, 2), *vy = floats(height * width, 3);
  double start = now();
  acoustic_2d(steps, height, width, 0.4f, p, vx, vy);
  print_seconds_since(start);
  digest("p", p, sizeof(float[height][width]));
}
