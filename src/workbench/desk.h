/* One open file: its text as last read, and its history. */
#pragma once

#include "workbench/history_file.h"

typedef struct {
  Job job;
  char *path; /* the job's file */
  Document *document;
  History *history;
  HistoryFile file;
  int revision;         /* counts the texts that have been read */
  char *source_problem; /* why the text on disk cannot be read; or NULL */
  char *save_problem;   /* why the last change is not on disk; or NULL */
} Desk;

Desk *desk_open(const Job *job, const char *path, GError **error);
void desk_free(Desk *desk);

/* Reads the source again if it has changed. */
void desk_refresh(Desk *desk);
void desk_save(Desk *desk);

/* Null if the history is on disk; or else {"is_unwanted": by the user's choice, "message"}. */
json_t *desk_save_problem(const Desk *desk);

/* A file in a folder of the user's state, which is made if need be. */
char *state_path(const char *folder, const char *name, GError **error);
