/* An out-of-core program's command line, and its run from the checks to the report. */
#pragma once

#include "interrupt.h"
#include "measure.h"

int job_main(Job *job, char **words);
