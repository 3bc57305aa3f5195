/* Runs another program and waits for it. No shell is involved. */
#pragma once

#include "support/cleanup.h"
#include "support/words.h"

/* A program that prints more than this is stopped. */
enum { PROCESS_OUTPUT_LIMIT_MIB = 1024 };

/* All zero: our environment and folder, no input, captured output, no time limit. */
typedef struct {
  char *const *environment; /* "NAME=VALUE" additions, NULL-terminated */
  const char *directory;    /* where it runs */
  const char *input_path;   /* its standard input */
  double timeout;           /* seconds */
  bool share_streams;       /* it uses our three standard streams; nothing is captured */
} ProcessOptions;

typedef struct {
  GString *out, *err;
  int status;       /* the exit status, or 128 + `signal` */
  int signal;       /* what killed it, or 0 */
  bool timed_out;   /* we killed it, with all it had started */
  double seconds;   /* wall time */
  GPtrArray *files; /* GString, or NULL for one not written: see measure/compare.h. May be NULL */
} ProcessResult;

/* `words` is NULL-terminated; the first is looked up in PATH. `options` may be NULL.
   Fails only if the program cannot start or passes the output limit. */
ProcessResult *process_run(char *const *words, const ProcessOptions *options, GError **error);

/* Also fails unless the status is 0: "WHAT exited with status 1", then its standard error. */
ProcessResult *process_run_checked(const char *what, char *const *words,
                                   const ProcessOptions *options, GError **error);

/* "exited with status 3", "was killed by signal 11 (Segmentation fault)" or "timed out". */
char *process_result_describe(const ProcessResult *result);

void process_result_free(ProcessResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessResult, process_result_free)
