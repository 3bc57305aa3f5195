/* Ctrl-C, SIGTERM and SIGHUP. The working files stay only if a checkpoint makes them worth keeping.
   The main thread alone creates files, so the handler runs there; it allocates nothing. */
#pragma once

#include "folder.h"

void interruption_expect(const Job *job);
