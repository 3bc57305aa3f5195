/* Adds levels to a Choice. */
#include "support/intern.h"
#include "tactics/scheduler.h"

PlanLoop *choose_points(Choice *choice, const Axis *axis) {
  struct Level *level = &choice->levels[choice->count++];
  *level = (struct Level){
      {.name = axis->origin->name, .origin = axis->origin}, axis->values, axis, NULL};
  return &level->loop;
}

PlanLoop *choose_tiles(Scheduler *scheduler, const Group *group, Choice *choice, const Axis *axis,
                       int size) {
  if (scheduler->tactics.tile_percent)
    size = MAX(2, size * scheduler->tactics.tile_percent / 100);
  isl_aff **values = values_sum(scheduler, group, axis->values, axis->values, 0);
  for (guint i = 0; i < group->parts->len; i++)
    values[i] = own(scheduler, isl_aff,
                    isl_aff_floor(isl_aff_scale_down_ui(isl_aff_copy(values[i]), size)));
  g_autofree char *name = g_strconcat(axis->origin->name, "_tile", NULL);
  struct Level *level = &choice->levels[choice->count++];
  *level = (struct Level){
      {.name = intern(name), .origin = axis->origin, .tile = size}, values, axis, axis->values};
  return &level->loop;
}

/* Tiles on one diagonal are independent, since no dependence goes back along either axis. */
void choose_wavefront(Scheduler *scheduler, const Group *group, Choice *choice, const Axis *axes[2],
                      const int sizes[2]) {
  struct Level *wave = &choice->levels[choice->count];
  choice->count += !group->is_threaded;
  choose_tiles(scheduler, group, choice, axes[0], sizes[0])->is_threaded = !group->is_threaded;
  choose_tiles(scheduler, group, choice, axes[1], sizes[1]);
  if (!group->is_threaded)
    *wave = (struct Level){{.name = "wave", .is_wavefront = true},
                           values_sum(scheduler, group, wave[1].values, wave[2].values, 1),
                           NULL,
                           NULL};
}
