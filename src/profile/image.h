/* The code and data of a process that we trace, read from outside. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  const char *module; /* the interned path of an executable or library */
  guint64 address;    /* as in that file; for a caller, within its call */
} Frame;

/* What one module's regions had counted in one process, when it began and when it was last seen. */
typedef struct {
  const char *module;
  GBytes *inherited, *last; /* the first may be NULL */
} TallyReading;

typedef struct Image Image;

/* Readings are added to `tallies`, which owns them. */
Image *image_new(pid_t pid, GPtrArray *tallies);
void image_free(Image *image);
void tally_reading_free(TallyReading *reading);

/* Looks for libraries that came or went, and reads the tallies. `thread` is one that lives. */
void image_refresh(Image *image, pid_t thread);

/* After a fork: what has been counted so far is the parent's. */
void image_inherit(Image *image);

/* Appends the Frames of a stopped thread, innermost first. */
void image_unwind(Image *image, pid_t thread, GArray *frames);
