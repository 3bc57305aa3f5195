/* Changes the size of tiles that any step or tactic has made. */
#pragma once

#include "transform/plan.h"

enum { MAX_TILE_SIZE = 1 << 20 };

/* `nest` is a loop over tiles. The Plan may become illegal: trail_reach verifies it. */
void plan_resize_tiles(Plan *plan, Nest nest, int size);
