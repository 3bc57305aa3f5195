#ifndef SCENE_H
#define SCENE_H

#include "vector.h"
#include <stdbool.h>

#define MAX_SPHERES 64
#define LIGHTS 2

typedef struct {
  Vec origin, direction;
} Ray;

typedef struct {
  Vec colour;
  float shininess, mirror;
} Material;

typedef struct {
  Vec centre;
  float radius;
  Material material;
} Sphere;

typedef struct {
  Sphere spheres[MAX_SPHERES];
  int sphereCount;
  Vec lights[LIGHTS];
} Scene;

typedef struct {
  float distance;
  Vec point, normal;
  const Material *material;
} Hit;

void buildScene(Scene *scene);
bool intersect(const Scene *scene, Ray ray, Hit *hit);
Vec trace(const Scene *scene, Ray ray);

#endif
