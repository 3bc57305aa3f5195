/* `tile-size LOOP SIZE`, the command behind a tile's slider. It leaves ordinary steps on a trail.
 */
#pragma once

#include "transform/trail.h"

bool is_retiling(const char *command);
bool trail_retile(Trail *trail, const char *command, Refusal *refusal);
