#include "scene.h"

// A spiral of balls on a very large one, which is the floor.
void buildScene(Scene *scene) {
  scene->spheres[0] = (Sphere){{0, -500, 0}, 500, {{0.6f, 0.6f, 0.55f}, 8, 0.15f}};
  scene->sphereCount = 40;
  for (int i = 1; i < scene->sphereCount; i++) {
    float angle = 2.39996f * i, reach = 0.95f * sqrtf(i), radius = 0.3f + 0.06f * (i % 5);
    Sphere *s = &scene->spheres[i];
    s->centre = vec(reach * cosf(angle), radius, reach * sinf(angle));
    s->radius = radius;
    s->material.colour = vec(0.2f + 0.25f * (i % 4), 0.2f + 0.35f * (i % 3), 0.9f - 0.02f * i);
    s->material.shininess = 20.0f + 3 * i;
    s->material.mirror = i % 3 == 0 ? 0.7f : 0.0f;
  }
  scene->lights[0] = vec(-8, 10, -6);
  scene->lights[1] = vec(9, 7, -2);
}

bool intersect(const Scene *scene, Ray ray, Hit *hit) {
  int nearest = -1;
  float best = INFINITY;
  for (int i = 0; i < scene->sphereCount; i++) {
    const Sphere *s = &scene->spheres[i];
    Vec toCentre = sub(s->centre, ray.origin);
    float b = dot(toCentre, ray.direction);
    float discriminant = b * b - dot(toCentre, toCentre) + s->radius * s->radius;
    if (discriminant < 0)
      continue;
    float t = b - sqrtf(discriminant);
    if (t > 1e-2f && t < best) {
      best = t;
      nearest = i;
    }
  }
  if (nearest < 0)
    return false;
  hit->distance = best;
  hit->point = add(ray.origin, scale(ray.direction, best));
  hit->normal = normalize(sub(hit->point, scene->spheres[nearest].centre));
  hit->material = &scene->spheres[nearest].material;
  return true;
}
