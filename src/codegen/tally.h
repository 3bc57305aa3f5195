/* What a region counts while its program is profiled. */
#pragma once

#define TALLY_SECTION "loopwright_tallies"
#define PROFILING "LOOPWRIGHT_PROFILE=1" /* in the environment */
