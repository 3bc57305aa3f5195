/* "Did you mean": the name nearest to a mistyped one. */
#pragma once

/* The nearest of the NULL-terminated `names`, or NULL if none is a likely meaning of `typed`. */
const char *spelling_nearest(const char *typed, const char *const *names);
