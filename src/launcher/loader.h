/* Threads for a build without -fopenmp: its objects load the library themselves, when they run. */
#pragma once

#include "project/outline.h"

/* Whether the file can be compiled so. */
bool loader_suits(const CompilerLine *line, const Preprocessed *preprocessed);

/* Whether a file that suits the loader can take it, and the run-time, as they were prebuilt. */
bool prebuilt_suits(const CompilerLine *line, const Outline *outline);

/* Puts the loader into `text`, which holds new loops. */
void loader_add(Preprocessed *preprocessed, GString *text, bool is_prebuilt);

/* Appends the flags that compile our pragmas. */
void loader_add_flags(const CompilerTraits *traits, GPtrArray *flags);

/* Fails if the compiler has made a call that the loader does not know, which a link would miss. */
bool loader_check_output(const char *path, GError **error);
