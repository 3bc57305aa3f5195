/* What `cc --profile` and `cc --script` tell it about a source. Neither can change a result: a
   profile only picks loops and guesses sizes, and each step of a script is verified. */
#pragma once

#include "compiler/preprocessed.h"
#include "frontend/source.h"
#include "support/json.h"

/* Whether some file of the text has a hot loop in the saved profile. */
bool profile_concerns(const json_t *profile, const Preprocessed *text);

/* Marks the loops that are cold, and gives the others their usual trips. */
void profile_mark_loops(const json_t *profile, const Source *source);

/* Script: those that are for this source, borrowed; NULL if there is none. `scripts` may be NULL.
 */
GPtrArray *scripts_for_source(const GPtrArray *scripts, const char *source);
