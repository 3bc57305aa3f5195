/* The output folder: working files, checkpoints and results.

   A pass reads one version of an array and writes the next to another file, so whatever was written
   after the last checkpoint can be written again. Results are the last versions, renamed. */
#pragma once

#include "checkpoint.h"
#include "files.h"
#include "ranks.h"

enum { LOCK_PAUSE_MICROSECONDS = 10000 };

extern int folder_lock_descriptor; /* -1 until the folder is locked */

Path work_path(const Job *job, const char *name);

/* Versions count from 1, and take turns in two files. */
Path version_path(const Job *job, int array, long version);

Path result_path(const Job *job, int array);
Layout version_layout(const Job *job, int array, long version);

/* A file of another order than was planned for is slower, but right. */
NpyFile input_examine(const JobArray *array);

void folder_protect_input(const Job *job, const char *input);

/* Any write to a file changes its ctime, which no program can set back. */
unsigned long inputs_signature(const Job *job);

void folder_create(const Job *job);

/* Rank 0 waits until it is alone. Then all ranks share the lock until they end, so that none left
   over from a killed run can write behind a later one. File systems without locks are let be. */
void folder_lock(const Job *job);

/* These two are safe in a signal handler. */
void remove_working_files(const char *path);
void remove_emptied_folder(const char *path);

void folder_remove(const Job *job);
void checkpoint_write(const Job *job, unsigned long signature, Progress progress);

/* False if there is none. */
bool checkpoint_read(const Job *job, unsigned long signature, Progress *progress);

void folder_start_afresh(const Job *job);

/* A result whose working file has gone was renamed before an interruption. */
void folder_publish(const Job *job);
