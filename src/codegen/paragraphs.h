/* The run-time's headers, as paragraphs that define names and need those of others. */
#pragma once

#include "support/words.h"

#include <stdbool.h>

/* Whether it is a name in the run-time. All start with LW_ or lw_. */
bool runtime_has_name(const char *name);
GList *runtime_names(void);

/* The paragraphs that define these `names`, and those that they need in turn, with a definition to
   a line. A struct's name starts with "struct ". If the text `is_kept` as source, it may meet a
   copy of itself, and has guards named by `digits`. */
GString *runtime_text(GHashTable *names, const char *digits, bool is_kept);

/* The paragraph that every file needs. */
GString *runtime_opening(void);
