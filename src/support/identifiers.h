/* The identifiers in a piece of C. */
#pragma once

#include "support/words.h"

/* In order, with repeats. The letters within numbers are passed over. */
GPtrArray *text_identifiers(const char *text);
