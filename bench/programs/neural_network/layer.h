#pragma once
#include <stddef.h>

#define BATCH 128

typedef enum { TANH, LINEAR } Activation;

typedef struct {
  size_t n_in, n_out;
  Activation activation;
  float *weights, *velocity; // n_out x n_in
  float *bias;
  float *output, *delta; // BATCH x n_out
} Layer;

float *floats(size_t count);
Layer layer_create(size_t n_in, size_t n_out, Activation activation);
void layer_forward(Layer *layer, const float *input);
void layer_backward(const Layer *layer, Layer *previous);
void layer_update(Layer *layer, const float *input, float rate, float momentum);
float softmax_loss(Layer *last, const int *labels, int *correct);
