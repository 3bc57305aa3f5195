/* A 2-D convolution of an image with a fixed-point mask: int, arrays. */
#include "../bench.h"

KERNEL void integer_convolution(int height, int width, int radius, int image[height][width],
                                int mask[2 * radius + 1][2 * radius + 1], int out[height][width]) {
  for (int y = radius; y < height - radius; y++)
    for (int x = radius; x < width - radius; x++) {
      int sum = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
          sum += image[y + dy][x + dx] * mask[dy + radius][dx + radius];
      out[y][x] = (sum + 128) >> 8;
    }
}

int main(void) {
  int height = size(2000), width = size(3000), radius = opaque(4);
  void *image = ints(height * width, 1, 255), *out = ints(height * width, 2, 255);
  void *mask = ints((2 * radius + 1) * (2 * radius + 1), 3, 16);
  double start = now();
  integer_convolution(height, width, radius, image, mask, out);
  print_seconds_since(start);
  digest("out", out, sizeof(int[height][width]));
}
