#include "layer.h"
#include "random.h"
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

float *floats(size_t count) {
  float *p = calloc(count, sizeof(float));
  assert(p && "out of memory");
  return p;
}

Layer layer_create(size_t n_in, size_t n_out, Activation activation) {
  Layer layer = {.n_in = n_in, .n_out = n_out, .activation = activation};
  layer.weights = floats(n_out * n_in);
  layer.velocity = floats(n_out * n_in);
  layer.bias = floats(n_out);
  layer.output = floats(BATCH * n_out);
  layer.delta = floats(BATCH * n_out);
  float limit = sqrtf(6.0f / (n_in + n_out));
  for (size_t i = 0; i < n_out * n_in; ++i)
    layer.weights[i] = random_between(-limit, limit);
  return layer;
}

void layer_forward(Layer *layer, const float *input) {
#pragma omp parallel for
  for (size_t b = 0; b < BATCH; ++b) {
    const float *x = input + b * layer->n_in;
    for (size_t o = 0; o < layer->n_out; ++o) {
      const float *w = layer->weights + o * layer->n_in;
      float z = layer->bias[o];
      for (size_t i = 0; i < layer->n_in; ++i)
        z += w[i] * x[i];
      layer->output[b * layer->n_out + o] = layer->activation == TANH ? tanhf(z) : z;
    }
  }
}

void layer_backward(const Layer *layer, Layer *previous) {
  assert(previous->n_out == layer->n_in && previous->activation == TANH);
#pragma omp parallel for
  for (size_t b = 0; b < BATCH; ++b) {
    float *delta = previous->delta + b * layer->n_in;
    const float *y = previous->output + b * layer->n_in;
    memset(delta, 0, layer->n_in * sizeof *delta);
    for (size_t o = 0; o < layer->n_out; ++o)
      for (size_t i = 0; i < layer->n_in; ++i)
        delta[i] += layer->delta[b * layer->n_out + o] * layer->weights[o * layer->n_in + i];
    for (size_t i = 0; i < layer->n_in; ++i)
      delta[i] *= 1.0f - y[i] * y[i];
  }
}

void layer_update(Layer *layer, const float *input, float rate, float momentum) {
#pragma omp parallel for
  for (size_t o = 0; o < layer->n_out; ++o) {
    float *v = layer->velocity + o * layer->n_in;
    for (size_t i = 0; i < layer->n_in; ++i)
      v[i] *= momentum;
    for (size_t b = 0; b < BATCH; ++b) {
      float step = rate * layer->delta[b * layer->n_out + o];
      layer->bias[o] -= step;
      for (size_t i = 0; i < layer->n_in; ++i)
        v[i] -= step * input[b * layer->n_in + i];
    }
    for (size_t i = 0; i < layer->n_in; ++i)
      layer->weights[o * layer->n_in + i] += v[i];
  }
}

// Mean cross-entropy of the batch. Leaves its gradient in the layer's delta.
float softmax_loss(Layer *last, const int *labels, int *correct) {
  float loss = 0;
  for (size_t b = 0; b < BATCH; ++b) {
    const float *z = last->output + b * last->n_out;
    float *delta = last->delta + b * last->n_out;
    size_t best = 0, label = labels[b];
    for (size_t o = 1; o < last->n_out; ++o)
      if (z[o] > z[best])
        best = o;
    float total = 0;
    for (size_t o = 0; o < last->n_out; ++o)
      total += delta[o] = expf(z[o] - z[best]);
    loss -= logf(delta[label] / total);
    for (size_t o = 0; o < last->n_out; ++o)
      delta[o] = (delta[o] / total - (o == label)) / BATCH;
    *correct += best == label;
  }
  return loss / BATCH;
}
