/* Puts a shared loop into the source. The new code runs as many iterations as it can and moves the
   loop's variables on; the loop as written then runs the rest, if there are any. */
#pragma once

#include "codegen/patch.h"
#include "parallel/sharing.h"

/* What is done with the loop, in words. */
char *sharing_description(const Sharing *sharing, bool may_thread);

/* `names` are those of the file's other shared loops. NULL, with a reason, if it cannot be written.
 */
Patch *sharing_patch(Sharing *sharing, GHashTable *names, bool may_thread, const char **reason);
