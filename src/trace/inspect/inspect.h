/* `opt --strategy inspect`: loops whose dependences are found at run time, from their indexes. */
#pragma once

#include "driver/optimize.h"

Optimized *inspect_file(const char *path, const OptimizeOptions *options, GError **error);
