/* The step that does to the loops what a matrix does to the picture of their iterations. */
#pragma once

#include "workbench/space.h"

/* `matrix` is square, over the axes of the outermost loop `nest`, and moves a point p to pT. */
char *reshape_command(const Plan *plan, Nest nest, const GArray *matrix, GError **error);
