/* What `cc` leaves in its output for `loopwright profile`: line tables, and a record of each
   compilation. Both are debug information, which is never loaded and which `strip` removes. */
#pragma once

#include "compiler/line.h"
#include "driver/regions.h"
#include "support/json.h"

/* It holds JSON objects, each followed by a NUL. */
#define RECORD_SECTION ".debug_loopwright"
enum { RECORD_VERSION = 1 };

/* Appends the flag for line tables, if the line has none of its own. */
void record_add_flags(const CompilerLine *line, GPtrArray *flags);

/* The "loops" of a source with what was done to each, and the "files" that they are in. */
json_t *record_loops(const Source *source, const GPtrArray *regions);

typedef struct {
  char *const *compiler;
  const CompilerLine *line;
  bool reassociates;
  const char *source;
  const json_t *loops;    /* from record_loops, or NULL */
  const char *as_written; /* why the whole file was left so, or NULL */
  bool lacks_threads;     /* for want of -fopenmp */
} Compilation;

/* Adds the record to a file that the compiler has made. One that is not ELF is left alone. */
void record_attach(const Compilation *compilation, const char *output);

/* Adds a record of the link itself to what it has made, if that has other records. It has a "link":
   the words that followed the compiler's name, but for the output. */
void record_attach_link(char *const *compiler, const CompilerLine *line);

/* Of a file's contents; NULL if it cannot be read. */
char *record_checksum(const char *path);
