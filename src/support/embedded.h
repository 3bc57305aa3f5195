/* The files of runtime/, which are compiled into the program. */
#pragma once

/* The text of a file such as "runtime/driver.c", which must exist. It is never freed. */
const char *embedded_text(const char *path);
