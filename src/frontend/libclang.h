/* libclang's interface. The library is loaded when it is first called: that takes as long as
   compiling a small file, and most calls of `cc` never need it. */
#pragma once

#include <clang-c/Index.h>

/* Ends the program, with a message, if there is no such function. */
void *libclang_function(const char *name, void **known);

#define LIBCLANG(name)                                                                             \
  __extension__({                                                                                  \
    static void *known;                                                                            \
    void *found = __atomic_load_n(&known, __ATOMIC_ACQUIRE);                                       \
    (__typeof__(&(name)))(found ? found : libclang_function(#name, &known));                       \
  })

/* Generated: `#define clang_NAME LIBCLANG(clang_NAME)` for each function. */
#include "libclang_functions.h"
