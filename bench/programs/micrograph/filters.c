#include "image.h"
#include <assert.h>
#include <math.h>

#define LEVELS 256

void median3(const Image *in, Image *out) {
  assert(in->width == out->width && in->height == out->height);
#pragma omp parallel for
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      float sorted[9];
      int count = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          float v = image_at(in, x + dx, y + dy);
          int k = count++;
          while (k > 0 && sorted[k - 1] > v) {
            sorted[k] = sorted[k - 1];
            k--;
          }
          sorted[k] = v;
        }
      out->data[y * out->width + x] = sorted[4];
    }
}

void bilateral(const Image *in, Image *out, float sigma_space, float sigma_range) {
  assert(in->width == out->width && in->height == out->height);
  const int radius = (int)ceilf(2 * sigma_space);
#pragma omp parallel for
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      float centre = image_at(in, x, y), sum = 0, norm = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
          float v = image_at(in, x + dx, y + dy);
          float space = (dx * dx + dy * dy) / (2 * sigma_space * sigma_space);
          float range = (v - centre) * (v - centre) / (2 * sigma_range * sigma_range);
          float weight = expf(-space - range);
          sum += weight * v;
          norm += weight;
        }
      out->data[y * out->width + x] = sum / norm;
    }
}

static int level(float grey) { return clamp((int)(grey * LEVELS), 0, LEVELS - 1); }

void equalize(Image *image) {
  const int pixels = image->width * image->height;
  int histogram[LEVELS] = {0};
#pragma omp parallel for reduction(+ : histogram)
  for (int i = 0; i < pixels; i++)
    histogram[level(image->data[i])]++;
  for (int l = 1; l < LEVELS; l++)
    histogram[l] += histogram[l - 1];
#pragma omp parallel for
  for (int i = 0; i < pixels; i++)
    image->data[i] = (float)histogram[level(image->data[i])] / pixels;
}

// Writes the size of the gradient, and counts the pixels where it passes the threshold.
long sobel(const Image *in, Image *out, float threshold) {
  static const float kernel[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  long edges = 0;
#pragma omp parallel for reduction(+ : edges)
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      float gx = 0, gy = 0;
      for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) {
          float v = image_at(in, x + i - 1, y + j - 1);
          gx += kernel[j][i] * v;
          gy += kernel[i][j] * v;
        }
      float magnitude = sqrtf(gx * gx + gy * gy);
      out->data[y * out->width + x] = magnitude;
      if (magnitude > threshold)
        edges++;
    }
  return edges;
}
