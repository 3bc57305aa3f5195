/* Makes and saves images. */
#include "image.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Image image_new(int width, int height) {
  Image image = {width, height, calloc((size_t)width * height, sizeof(float))};
  if (!image.pixels)
    abort();
  return image;
}

Image image_noisy_rings(int width, int height) {
  Image image = image_new(width, height);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      image.pixels[y * width + x] =
          0.4F + 0.3F * sinf(hypotf((float)x, (float)y) / 20) + 0.2F * (float)drand48();
  return image;
}

int image_save(Image image, const char *path) {
  FILE *file = fopen(path, "wb");
  if (!file)
    return -1;
  fprintf(file, "P5 %d %d 255\n", image.width, image.height);
  for (int i = 0; i < image.width * image.height; i++)
    putc((int)(255 * image.pixels[i]), file);
  return fclose(file);
}
