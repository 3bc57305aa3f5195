/* Corner strength (Harris): gradients, their products, box sums, response. Float, flat pointers. */
#include "../bench.h"

KERNEL void image_pipeline(int height, int width, const float *image, float *xx, float *yy,
                           float *xy, float *response) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      float across = image[y * width + x + 1] - image[y * width + x - 1];
      float down = image[(y + 1) * width + x] - image[(y - 1) * width + x];
      xx[y * width + x] = across * across;
      yy[y * width + x] = down * down;
      xy[y * width + x] = across * down;
    }
  for (int y = 2; y < height - 2; y++)
    for (int x = 2; x < width - 2; x++) {
      float a = 0, b = 0, c = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          a += xx[(y + dy) * width + x + dx];
          b += yy[(y + dy) * width + x + dx];
          c += xy[(y + dy) * width + x + dx];
        }
      response[y * width + x] = a * b - c * c - 0.04f * (a + b) * (a + b);
    }
}

int main(void) {
  int frames = size(12), height = size(2160), width = size(3840), count = height * width;
  float *image = floats(count, 1), *response = floats(count, 2);
  float *xx = floats(count, 3), *yy = floats(count, 4), *xy = floats(count, 5);
  double start = now();
  for (int frame = 0; frame < frames; frame++)
    image_pipeline(height, width, image, xx, yy, xy, response);
  print_seconds_since(start);
  digest("response", response, sizeof(float[count]));
}
