/* Array files: NumPy's .npy format, versions 1 to 3, and raw binary. The planner reads this too. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_RANK = 6, NPY_HEADER_LIMIT = 1 << 16, NPY_CAUSE_SIZE = 400, NPY_TEXT_SIZE = 160 };

typedef struct {
  char kind; /* NumPy's letter: f, i, u, b or c */
  long element_bytes;
  int rank;
  long shape[MAX_RANK];
  bool is_fortran;
} Layout;

typedef struct {
  Layout layout; /* all zero for a raw file */
  bool is_raw;
  bool is_swapped; /* its byte order is not this machine's */
  long data_offset, data_bytes;
  char cause[NPY_CAUSE_SIZE]; /* of a failure; it follows the path in a sentence */
} NpyFile;

/* LONG_MAX if it is too large to count. */
long layout_bytes(const Layout *layout);

/* "(3, 4)", as Python writes it. */
char *layout_shape_text(const Layout *layout, char text[NPY_TEXT_SIZE]);

char *layout_type_text(const Layout *layout, char text[NPY_TEXT_SIZE]);

/* `start` holds the file's first `length` bytes, and has room for one more. */
bool npy_parse(NpyFile *file, char *start, long length);

/* A file is raw unless it starts as .npy files do, or has NumPy's suffix. */
bool npy_read(const char *path, NpyFile *file);

/* Whether the file holds the array `name`, of the `wanted` type and shape, in either order. A raw
   or one-dimensional file of the right length is taken to be in C order. */
bool npy_matches(NpyFile *file, const Layout *wanted, const char *name);

/* Fills `size` bytes, a multiple of 64, with a header of version 1. */
void npy_format_header(const Layout *layout, char *header, int size);
