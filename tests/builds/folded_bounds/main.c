// No loop here counts between two literals, or its call takes something other than its counter.
#include <math.h>
#include <stdio.h>

enum { N = 500 };
#define KERNEL(name)                                                                               \
  __attribute__((noinline)) void name(int n, float *restrict out, const float *restrict x)

static inline float weight(int i) { return tanhf(i * .071f + .01f); }

static inline float series(int first, int terms, float x) {
  float s = 0;
  for (int i = first; i < first + terms; i++)
    s += weight(i) * x;
  return s;
}

KERNEL(given_to_helper) {
  for (int r = 0; r < n; r++)
    out[r] = series(1, 12, x[r]);
}

static void table(int n, int terms, float *restrict out, const float *restrict x) {
  for (int r = 0; r < n; r++)
    for (int i = 0; i < terms; i++)
      out[r * terms + i] = tanhf(i * .071f + .01f) * x[r];
}

KERNEL(given_by_caller) { table(n, 12, out, x); }

static int few = 12;

KERNEL(never_assigned) {
  for (int r = 0; r < n; r++)
    for (int i = 0; i < few; i++)
      out[r] += weight(i) * x[r];
}

struct settings {
  int rows, terms;
};

KERNEL(in_member) {
  const struct settings settings = {n, 12}, *chosen = &settings;
  for (int r = 0; r < chosen->rows; r++)
    for (int i = 0; i < chosen->terms; i++)
      out[r] += weight(i) * x[r];
}

KERNEL(by_length_of_array) {
  for (int r = 0; r < n; r++) {
    float w[8], s = 0;
    for (int i = 0; i < n / 64; i++)
      w[i] = weight(i) * x[r];
    for (int i = 0; i < n / 64; i++)
      s += w[n / 64 - 1 - i] * i;
    out[r] = s;
  }
}

KERNEL(second_counter) {
  for (int r = 0; r < n; r++) {
    float s = 0, angle = .01f;
    for (int i = 0; i < 12; i++, angle += .071f)
      s += tanhf(angle) * x[r];
    out[r] = s;
  }
}

// This one is too long to be unrolled, and must still get new loops.
static const int many = 200;

KERNEL(long_series) {
  for (int r = 0; r < n; r++)
    for (int i = 0; i < many; i++)
      out[r] += weight(i) * x[r];
}

int main(void) {
  static float x[N], out[12 * N];
  void (*volatile kernels[])(int, float *, const float *) = {
      given_to_helper,    given_by_caller, never_assigned, in_member,
      by_length_of_array, second_counter,  long_series};
  for (volatile int i = 0; i < N; i++)
    x[i] = i / 100.f;
  for (int k = 0; k < 7; k++) {
    kernels[k](N, out, x);
    double sum = 0;
    for (volatile int i = 0; i < 12 * N; i++)
      sum += out[i], out[i] = 0;
    printf("%a\n", sum);
  }
}
