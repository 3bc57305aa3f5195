/* Builds a program with probes in one nest, runs it, and returns the iteration graph. */
#pragma once

#include "trace/graph.h"

typedef struct {
  guint32 iterations;
  gsize bytes;
  double seconds;
} TraceProgress;

/* By default, all for a loop that is asserted to be independent, and else the first. */
enum { EXECUTION_ALL = 0, EXECUTION_DEFAULT = -1 };

/* Another source of the project, which is linked if the program needs it. */
typedef struct {
  char *path;
  char **flags;
} ProjectFile;

ProjectFile *project_file_new(const char *path, const GPtrArray *flags);
void project_file_free(ProjectFile *file);

typedef struct {
  const char *file;
  const char *loop_file;    /* a header of it that holds the nest, or NULL */
  const GPtrArray *project; /* ProjectFile, or NULL */
  const char *directory;    /* where the program runs, or NULL */
  const char *compiler;     /* as in $CC, or NULL */
  char **compiler_words;    /* flags, other sources and libraries */
  char **arguments;         /* the program's, or NULL */
  const char *input;        /* its standard input, or NULL */
  int line;                 /* of the nest; 0 for the one under a pragma */
  int depth;                /* deeper loops are part of the body */
  gint64 execution;         /* from 1, or one of the two above */
  const char *window;       /* or NULL */
  double timeout;           /* seconds */
  gsize memory;             /* bytes */
  bool stops_program;       /* when the trace is complete */
  bool drops_edges;         /* once they are analysed: the trace then serves only trace_report */
  /* Called often while the program runs, and with NULL when it has ended. May be NULL. */
  void (*progress)(const TraceProgress *progress, void *data);
  void *progress_data;
} TraceOptions;

/* `code_hash`, unless NULL, is set to a hash of the program's code after preprocessing. */
Trace *trace_program(const TraceOptions *given, guint *code_hash, GError **error);
