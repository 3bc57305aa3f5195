/* Grey images, and filters on them. */
#pragma once

typedef struct {
  int width, height;
  float *pixels; /* row by row, from 0 to 1 */
} Image;

Image image_new(int width, int height);
Image image_noisy_rings(int width, int height);
int image_save(Image image, const char *path);

void blur(Image from, Image to, int radius, const float *weights);
void smooth(Image image, int sweeps);
double roughness(Image image);
