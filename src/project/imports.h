/* Brings into a file the functions of other files that its loops call. See slice.h for how the
   program finds out whether they are still what they were. */
#pragma once

#include "project/siblings.h"

/* The file's text with copies of those functions, which nothing calls yet, and with its `imports`
   listed. NULL if there are none. */
Preprocessed *imports_add(const Outline *home, Siblings *siblings);

/* A message, with the user's names in the place of those of copies. */
char *imports_plain_names(const char *message);
