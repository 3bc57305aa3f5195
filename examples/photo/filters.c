/* The filters, written as a textbook would. */
#include "image.h"

void blur(Image from, Image to, int radius, const float *weights) {
  int width = from.width, side = 2 * radius + 1;
  for (int y = 0; y <= from.height - side; y++)
    for (int x = 0; x <= width - side; x++) {
      float sum = 0;
      for (int v = 0; v < side; v++)
        for (int u = 0; u < side; u++)
          sum += weights[v * side + u] * from.pixels[(y + v) * width + x + u];
      to.pixels[(y + radius) * width + x + radius] = sum;
    }
}

/* Each pixel becomes the mean of its neighbours, in place. */
void smooth(Image image, int sweeps) {
  int width = image.width;
  float *p = image.pixels;
  for (int t = 0; t < sweeps; t++)
    for (int y = 1; y < image.height - 1; y++)
      for (int x = 1; x < width - 1; x++)
        p[y * width + x] = (p[(y - 1) * width + x] + p[y * width + x - 1] + p[y * width + x + 1] +
                            p[(y + 1) * width + x]) /
                           4;
}

double roughness(Image image) {
  double sum = 0;
  for (int i = 1; i < image.width * image.height; i++)
    sum += (image.pixels[i] - image.pixels[i - 1]) * (image.pixels[i] - image.pixels[i - 1]);
  return sum;
}
