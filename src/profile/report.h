/* A profile as JSON, which is also how it is saved, and as a screen of text. */
#pragma once

#include "profile/shares.h"

/* `runs` recordings have been added to `shares`, and `first` is one of them. The loops have no
   advice yet. The SourceLoop of each is added to `listed`. */
json_t *profile_json(Shares *shares, char *const *command, const Recording *first, int runs,
                     GPtrArray *listed);

/* `most` is how many loops to show. */
GString *profile_text(const json_t *profile, int most, bool in_colour);
