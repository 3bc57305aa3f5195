/* Reads `tile-size`, and writes the resized Plan as steps. */
#include "workbench/retile.h"

#include "transform/tile_size.h"

bool is_retiling(const char *command) { return g_str_has_prefix(command, "tile-size "); }

bool trail_retile(Trail *trail, const char *command, Refusal *refusal) {
  g_auto(GStrv) words = g_strsplit(command, " ", 0);
  g_autoptr(Plan) target = plan_copy(trail->plan);
  gint64 size;
  Nest nest;
  const char *problem = "it takes a loop over tiles, and a size from 2 to 1048576";
  if (g_strv_length(words) == 3 && plan_find_loop(target, words[1], &nest) &&
      nest_loop(target, nest)->tile &&
      g_ascii_string_to_signed(words[2], 10, 2, MAX_TILE_SIZE, &size, NULL)) {
    plan_resize_tiles(target, nest, (int)size);
    if (trail_reach(trail, target))
      return true;
    problem = "a dependence or a register kernel needs these tiles to keep their proportions";
  }
  *refusal = (Refusal){.kind = REFUSAL_SHAPE, .message = g_strdup(problem)};
  return false;
}
