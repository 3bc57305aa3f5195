/* A profile as `loopwright profile -o` saves it. docs/profile.md lists its fields. */
#pragma once

#include "support/json.h"

#define PROFILE_FORMAT "loopwright-profile"
enum { PROFILE_VERSION = 1 };

/* Whether the file looks like JSON, as no C file does. */
bool profile_is_saved_in(const char *path);

/* Fails on another kind of file, or a later version. */
json_t *profile_load(const char *path, GError **error);

/* The loop with the most time in no other ranked loop, or NULL. It has a "file", a "line" and a
   "function". The profile's "command" was run in its "directory". */
const json_t *profile_hottest_loop(const json_t *profile);

/* How the loop's file was compiled, or NULL if not through `cc`: the "directory" in which the
   "compiler" was given the "flags" and the "source", which may be another file that includes it. */
const json_t *profile_unit_of(const json_t *profile, const json_t *loop);

/* Appends the unit's flags, with their paths made absolute. */
void unit_add_flags(const json_t *unit, GPtrArray *flags);

/* The absolute path of the unit's source. */
const char *unit_source(const json_t *unit);

/* Appends the words of one of the profile's "links", less the source and its object. In an archive
   that does no harm, as nothing then asks for it. With no source, appends only the libraries and
   the objects that `cc` did not make. */
void link_add_words(const json_t *link, const char *source, GPtrArray *words);
