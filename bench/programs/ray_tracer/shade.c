#include "scene.h"

#define MAX_BOUNCES 5

static Vec sky(Vec direction) {
  float t = 0.5f * (direction.y + 1.0f);
  return add(scale(vec(1, 1, 1), 1 - t), scale(vec(0.4f, 0.6f, 1), t));
}

// Phong's model, with hard shadows.
static Vec directLight(const Scene *scene, const Hit *hit, Vec view) {
  Vec sum = scale(hit->material->colour, 0.1f);
  for (int l = 0; l < LIGHTS; l++) {
    Ray shadow = {hit->point, normalize(sub(scene->lights[l], hit->point))};
    float diffuse = dot(hit->normal, shadow.direction);
    Hit blocker;
    if (diffuse <= 0 || intersect(scene, shadow, &blocker))
      continue;
    float highlight = fmaxf(0, dot(reflect(view, hit->normal), shadow.direction));
    float specular = 0.4f * powf(highlight, hit->material->shininess);
    sum = add(sum, scale(hit->material->colour, 0.55f * diffuse));
    sum = add(sum, vec(specular, specular, specular));
  }
  return sum;
}

Vec trace(const Scene *scene, Ray ray) {
  Vec colour = {0, 0, 0}, weight = {1, 1, 1};
  for (int bounce = 0; bounce < MAX_BOUNCES; bounce++) {
    Hit hit;
    if (!intersect(scene, ray, &hit))
      return add(colour, mul(weight, sky(ray.direction)));
    float mirror = hit.material->mirror;
    colour = add(colour, mul(scale(weight, 1 - mirror), directLight(scene, &hit, ray.direction)));
    if (mirror == 0)
      break;
    weight = scale(weight, mirror);
    ray = (Ray){hit.point, reflect(ray.direction, hit.normal)};
  }
  return colour;
}
