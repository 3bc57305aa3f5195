/* Starts a program under ptrace. */
#pragma once

#include "profile/sampler.h"

/* The calling thread becomes its tracer. `failure` is set to a descriptor for tracee_check_start.
   Returns -1 on an error. */
pid_t tracee_start(const SampledProgram *program, int *failure, GError **error);

/* Once the process has ended: fails if the program never started. Closes `failure`. */
bool tracee_check_start(const SampledProgram *program, int failure, GError **error);
