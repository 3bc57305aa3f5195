/* Runs a program, and now and then notes the stacks of its busy threads. */
#pragma once

#include "profile/image.h"
#include "support/process.h"

/* In a moment, a Frame with no module starts each thread's stack. Its address has these bits. */
enum { THREAD_IS_MAIN = 1, THREAD_IS_ASLEEP = 2 };

typedef struct {
  char *const *words;       /* the first is looked up in PATH */
  char *const *environment; /* "NAME=VALUE" additions, or NULL */
  int streams[3];           /* its standard input, output and error */
} SampledProgram;

typedef struct {
  ProcessResult *result; /* with no output */
  bool was_interrupted;
  GHashTable *moments; /* GBytes, the Frames of one process at one time -> double: its seconds */
  double busy_seconds; /* in which some thread ran */
  long sample_count;
  GPtrArray *tallies; /* TallyReading */
} Recording;

/* Follows threads and child processes. Ctrl-C ends the program, and not us. */
Recording *sampler_run(const SampledProgram *program, GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)
