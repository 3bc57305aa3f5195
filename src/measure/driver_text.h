/* The C that calls one function on generated data. It follows the user's text in each version of
   the program, and describes the data to runtime/driver.c. */
#pragma once

#include "frontend/source.h"

/* `parameters` are "NAME=VALUE", or NULL. The text defines __wrap_main, for the linker's --wrap. */
GString *driver_text(const Source *source, const Function *function, char *const *parameters,
                     GError **error);
