/* Finds the loops of a C file by its brackets and keywords alone, for when its flags are unknown.
 */
#pragma once

#include <glib.h>

typedef struct {
  unsigned line, column, end_line;
  int parent; /* the index of the loop round it, or -1 */
} ScannedLoop;

/* ScannedLoop, in the order of the text. */
GArray *scan_loops(const GString *text);
