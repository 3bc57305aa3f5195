/* --measure: the constants of the cost model on this machine, as the JSON that --costs reads. */
#pragma once

#include "pass.h"

void measure(const Job *job);
