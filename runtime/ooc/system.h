/* Failure, memory, time, and the counts of what was moved. */
#pragma once

#include "job.h"
#include <stdarg.h>
#include <time.h>
#ifdef OOC_MPI
#include <mpi.h>
#endif

extern Traffic traffic;
extern const char *advice_on_failure; /* follows the message of `die` */

typedef struct {
  char text[PATH_MAX];
} Path;

/* Removes the progress bar. */
const char *line_eraser(void);

__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Dies of errno unless `worked`. */
static inline void check_call(bool worked, const char *verb, const char *path) {
  if (!worked)
    die("cannot %s %s: %s", verb, path, strerror(errno));
}

void *allocate(long bytes);
__attribute__((format(printf, 1, 2))) Path path_of(const char *format, ...);
double seconds_now(void);
