/* The one task that may run at a time, and what earlier ones have left. */
#pragma once

#include "workbench/desk.h"
#include "workbench/task.h"

typedef enum { TASK_RUN, TASK_TRACE, TASK_SWEEP } TaskKind;
enum { KEPT_TRACES = 8 };

#define TRACE_FILE "saved.trace"
/* For a whole nest: one iteration more than can be drawn, to tell whether that is all. */
#define WHOLE_WINDOW "1..20001"

typedef struct {
  Task *task; /* NULL once it has ended */
  int id;     /* counts the tasks */
  TaskKind kind;
  Desk *desk;
  int revision, station;
  long edition;
  json_t *basis;  /* of a run */
  json_t *status; /* as of task_status, with "id", "kind", "station" and "cancelled"; or NULL */
  struct {
    int id;
    Trace *trace;
  } traces[KEPT_TRACES];
} Runner;

void runner_clear(Runner *runner);

/* Takes a task that has started. */
void runner_follow(Runner *runner, Task *task, TaskKind kind, Desk *desk, const Station *station);

/* Brings `status` up to date, and gives a run's findings to its station. */
void runner_poll(Runner *runner);
void runner_cancel(Runner *runner);

/* What the task with this id has recorded; NULL if later traces have taken its place. */
const Trace *runner_trace(const Runner *runner, long id);
