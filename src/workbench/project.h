/* A saved profile in the workbench: each of its units is a file that can be opened. */
#pragma once

#include "workbench/job.h"

typedef struct {
  Arena *arena;
  json_t *profile;
  json_t *ceilings; /* NULL until they are asked for */
} Project;

/* Moves us to the folder in which the program was run. */
Project *project_open(const char *path, GError **error);
void project_free(Project *project);

/* Makes `job` one for the unit whose index is `name`, with its flags, its link and the profile's
   command. What it then points to lasts as long as the project. */
bool project_prepare_job(Project *project, const char *name, Job *job, GError **error);
