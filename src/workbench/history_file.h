/* A History on disk. Several workbenches may share the file: each station has an id, and of two
   versions of it the later edition counts. */
#pragma once

#include "workbench/history.h"

typedef struct {
  char *path;
  bool is_chosen; /* by the user, who may have named another program's */
  char *seen;     /* its text, as last read or written; or NULL */
  bool is_behind; /* it is in the present format, but of an earlier text of the source */
} HistoryFile;

void history_file_clear(HistoryFile *file);

/* Adds a file's text to the History, or fails if it is not a history of this Document. */
bool history_parse(History *history, HistoryFile *file, const GString *text, GError **error);

/* The same for what is on disk, unless that is missing, empty, or has been seen. */
bool history_load(History *history, HistoryFile *file, GError **error);

/* First takes in what another workbench has saved there. */
bool history_save(History *history, HistoryFile *file, GError **error);
