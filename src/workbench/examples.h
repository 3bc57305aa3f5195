/* The files that are compiled into the program: the page, and the examples. */
#pragma once

#include "trace/report.h"

/* Such as "page/index.html"; or NULL. */
GBytes *workbench_resource(const char *path);

/* Each with its "name" and "purpose". */
json_t *examples_json(void);

/* The path of an example on disk. */
char *example_unpack(const char *name, GError **error);
