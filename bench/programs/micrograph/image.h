#ifndef IMAGE_H
#define IMAGE_H

#include <stdint.h>

typedef struct {
  int width, height;
  float *data; // grey levels from 0 to 1, row by row
} Image;

Image *image_new(int width, int height);
void image_free(Image *image);
uint64_t image_hash(const Image *image);

static inline int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

// Outside the image, the nearest pixel.
static inline float image_at(const Image *image, int x, int y) {
  x = clamp(x, 0, image->width - 1);
  y = clamp(y, 0, image->height - 1);
  return image->data[y * image->width + x];
}

void median3(const Image *in, Image *out);
void bilateral(const Image *in, Image *out, float sigma_space, float sigma_range);
void equalize(Image *image);
long sobel(const Image *in, Image *out, float threshold);

#endif
