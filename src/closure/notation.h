/* Reads a relation or a set that a person typed in isl's notation, with located errors.
   `origin` stands for the file name in messages. Standard error is diverted meanwhile. */
#pragma once

#include "support/diagnostic.h"
#include "support/isl.h"

isl_union_map *notation_read_relation(isl_ctx *ctx, const char *origin, const char *text,
                                      GError **error);
isl_union_set *notation_read_set(isl_ctx *ctx, const char *origin, const char *text,
                                 GError **error);
