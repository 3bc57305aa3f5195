/* The thread that computes tiles, while the main one moves data. It lives for the whole run, so
   that OpenMP keeps its team. */
#pragma once

#include "boxes.h"
#include "ranks.h"

void worker_create(void);
void worker_start(const Stage *stage, const Tile *tile, const View *views);
void worker_finish(void);
