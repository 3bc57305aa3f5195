/* Lines of C, and their indentation. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
  GString *text;
  int indent; /* in steps of two spaces */
} Writer;

void writer_line(Writer *writer, const char *pattern, ...) G_GNUC_PRINTF(2, 3);
void writer_open(Writer *writer, const char *head);  /* "head {" */
void writer_close(Writer *writer, const char *tail); /* "} tail" */
