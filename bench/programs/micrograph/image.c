#include "image.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Image *image_new(int width, int height) {
  Image *image = malloc(sizeof *image);
  float *data = calloc((size_t)width * height, sizeof *data);
  if (!image || !data) {
    perror("image_new");
    exit(EXIT_FAILURE);
  }
  *image = (Image){width, height, data};
  return image;
}

void image_free(Image *image) {
  free(image->data);
  free(image);
}

uint64_t image_hash(const Image *image) {
  uint64_t hash = 5381;
  for (int i = 0; i < image->width * image->height; i++) {
    uint32_t bits;
    memcpy(&bits, &image->data[i], sizeof bits);
    hash = hash * 33 + bits;
  }
  return hash;
}
