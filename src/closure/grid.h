/* Draws instances as text: a small table for each statement, over its last two coordinates. */
#pragma once

#include "closure/count.h"

typedef struct {
  const char *title;
  /* Called in reading order. The text lives until the next call. */
  const char *(*text_of)(const PlacedInstance *instance, void *data);
} GridLayer;

/* `placed` is from instances_place. Layers stand side by side, or as the rows of one line. */
void grid_append(GString *text, const GArray *placed, const GridLayer *layers, int layer_count,
                 void *data);
