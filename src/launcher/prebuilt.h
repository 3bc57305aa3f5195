/* Spares a file the compilation of the run-time's functions, and a program all but one copy. */
#pragma once

#include "compiler/line.h"
#include "project/outline.h"

/* In the names of its functions, which have no debug information. */
#define PREBUILT_MARK "prebuilt_"

/* Whether a file that suits the loader can take them, and the loader, as they were prebuilt. */
bool prebuilt_suits(const CompilerLine *line, const Outline *outline);

/* Puts their assembly into `text`, which holds new loops, and leaves it only their declarations. */
void prebuilt_add(GString *text);
