/* The cells that each instance in a window writes and reads, in the order of time. */
#pragma once

#include "workbench/instances.h"

json_t *chords_json(const Plan *plan, Nest pieces, const Sizes *sizes, IterationWindow window,
                    GError **error);
