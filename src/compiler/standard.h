/* The C standard that a compiler's flags ask for. */
#pragma once

#include <stdbool.h>

#define ADVICE_FOR_C89 "new loops need C99; build with -std=c99 or later"

bool flags_predate_c99(char *const *flags);
