/* Exponential smoothing of an image in all four directions, in place. */
#include "../bench.h"

KERNEL void recursive_blur(int height, int width, float keep, float image[height][width]) {
  for (int y = 0; y < height; y++) {
    for (int x = 1; x < width; x++)
      image[y][x] += keep * (image[y][x - 1] - image[y][x]);
    for (int x = width - 2; x >= 0; x--)
      image[y][x] += keep * (image[y][x + 1] - image[y][x]);
  }
  for (int x = 0; x < width; x++) {
    for (int y = 1; y < height; y++)
      image[y][x] += keep * (image[y - 1][x] - image[y][x]);
    for (int y = height - 2; y >= 0; y--)
      image[y][x] += keep * (image[y + 1][x] - image[y][x]);
  }
}

int main(void) {
  int height = size(4000), width = size(5000);
  void *image = floats(height * width, 1);
  double start = now();
  recursive_blur(height, width, 0.6f, image);
  print_seconds_since(start);
  digest("image", image, sizeof(float[height][width]));
}
