/* Version 1 of the history's file, which knew a loop only by a hash of its line. */
#pragma once

#include "workbench/document.h"

/* The same history in the form of version 2. In place of a census it has the old hashes. */
json_t *history_v1_upgrade(const json_t *old, const Document *document);

bool text_is_v1(const json_t *text);

/* As census_match and census_is_akin, from those hashes. */
json_t *text_v1_match(const json_t *text, const Document *document);
bool text_v1_is_akin(const json_t *text, const Document *document);
