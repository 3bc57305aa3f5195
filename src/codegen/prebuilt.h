/* Spares a file the compilation of the run-time's functions, and a program all but one copy. */
#pragma once

#include "support/words.h"

#include <stdbool.h>

/* In the names of its functions, which have no debug information. */
#define PREBUILT_MARK "prebuilt_"

bool prebuilt_exists(void);
GPtrArray *prebuilt_calls(void); /* the names of the library's functions that they call */

/* Leaves only their declarations in these paragraphs of the run-time. */
void prebuilt_declare(GString *paragraphs);

/* Their assembly, with the loader's, as C. */
char *prebuilt_definitions(void);
