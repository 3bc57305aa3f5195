#ifndef VECTOR_H
#define VECTOR_H

#include <math.h>

typedef struct Vec {
  float x, y, z;
} Vec;

static inline Vec vec(float x, float y, float z) {
  Vec v = {x, y, z};
  return v;
}
static inline Vec add(Vec a, Vec b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec sub(Vec a, Vec b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec mul(Vec a, Vec b) { return vec(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline Vec scale(Vec a, float s) { return vec(a.x * s, a.y * s, a.z * s); }
static inline float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vec normalize(Vec a) { return scale(a, 1.0f / sqrtf(dot(a, a))); }
static inline Vec reflect(Vec d, Vec n) { return sub(d, scale(n, 2.0f * dot(d, n))); }

#endif
