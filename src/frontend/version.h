/* Which libclang is loaded. */
#pragma once

/* Free with g_free. */
char *libclang_version(void);
