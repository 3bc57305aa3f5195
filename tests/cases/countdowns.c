// Inner loops that step in their conditions, scratch filled by halves, and helpers that give up.
// expect: threads
// expect: 27: with copies of `spare`
// expect: 56: shared among threads
#include "case.h"

enum { SIDE = 400 };
static float picture[SIDE * SIDE];
static double out[SIDE * 8];

static void split(float *x, size_t n, size_t step, float *spare) {
  const size_t half = n / 2;
  for (size_t i = half; i-- > 0;) {
    spare[i] = (x[2 * i * step] + x[(2 * i + 1) * step]) / 3;
    spare[half + i] = x[2 * i * step] - x[(2 * i + 1) * step] / 7;
  }
  for (; n--; x += step)
    *x = *spare++;
}

/* With an odd length, a column takes the last cell of the scratch as it finds it. */
void split_columns(float *pixels, size_t width, size_t height, size_t stride) {
  float spare[SIDE];
  for (volatile int i = 0; i < SIDE; i++)
    spare[i] = i;
  volatile int barrier = 0;
  for (size_t x = 0; x < width; x++)
    split(pixels + x, height, stride, spare);
  out[barrier] = spare[SIDE - 2];
}

static double rate(int law, double x) {
  switch (law) {
  case 0:
    return x / 3;
  case 1:
    return x / (1 + x * x);
  default:
    printf("no law %d at %a\n", law, x);
    exit(0);
  }
}

static double root(double x) {
  unsigned char left = 40;
  double guess = x;
  while (--left)
    guess = (guess + x / guess) / 2;
  if (guess > 0)
    return guess + left;
  printf("no root of %a\n", x);
  exit(0);
}

void settle(int n, int last_law) {
  for (int i = 0; i < n; i++) {
    int k = i % 9, m = 0;
    while (k--)
      out[i] += rate(i == n - 5 ? last_law : k & 1, root(i + k + 1.5));
    while (++m < 5)
      if (m != 2)
        out[i] *= 0.5;
    out[i] += k + m;
  }
}

static void finish(void) { digest("settled", out, sizeof out); }

int main(void) {
  for (volatile int i = 0; i < SIDE * SIDE; i++)
    picture[i] = i * 37 % 101;
  for (volatile size_t height = SIDE - 2; height <= SIDE; height++) {
    split_columns(picture, SIDE, height, SIDE);
    digest("picture", picture, sizeof picture);
    digest("spare", out, sizeof *out);
  }
  atexit(finish);
  settle(SIDE * 8, 1);
  settle(SIDE * 8, 2);
}
