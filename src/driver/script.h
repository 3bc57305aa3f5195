/* Steers the search for regions by the user's scripts, and records what is done as a script. A step
   belongs to the region that holds the first line it names; a tactic that names none, to all. */
#pragma once

#include "driver/optimize.h"
#include "inspector/inspector.h"
#include "tactics/pipeline.h"

typedef struct Steering Steering;

/* Fails on an unknown step. */
Steering *steering_new(const Source *source, const OptimizeOptions *options, Tactics tactics,
                       GError **error);
void steering_free(Steering *steering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Steering, steering_free)

typedef enum {
  COURSE_AUTOMATIC,
  COURSE_SCRIPTED,
  COURSE_UNTOUCHED,
  COURSE_SMALLER, /* the script asks for a part of these statements as a region */
  COURSE_SHARED,  /* it asks to share this loop */
} Course;

Course steering_course(const Steering *steering, const Node *first, const Node *last);

/* Whether one step names lines in several of these statements. */
bool steering_joins(const Steering *steering, const Node *first, const Node *last);

/* Where to cut a run of statements in two: after the one returned, which is `usual` unless the
   script states a region that starts or ends in the run. */
const Node *steering_cut(const Steering *steering, const Node *first, const Node *last,
                         const Node *usual);

/* Whether one step names a line in this statement and another in its block. */
bool steering_reaches_across(const Steering *steering, const Node *statement);

/* Whether a step is for a loop that this Scop holds only as part of a box. */
bool steering_names_hidden_loop(const Steering *steering, const Scop *scop);

/* Runs the region's steps. NULL if there is nothing to generate. */
Plan *steering_plan(Steering *steering, const Scop *scop);

/* `failure` is why no code could be made from the Plan, or NULL. */
void steering_note_generated(Steering *steering, const Plan *plan, Course course,
                             const char *failure);
void steering_note_shared(Steering *steering, const Node *loop, const char *description);
void steering_note_unchanged(Steering *steering, Scop *taken);
void steering_note_left(Steering *steering, const Node *first, const Node *last,
                        const char *reason);

/* The stake with which the user asks for this sweep to be inspected; or 0. */
int steering_stake(Steering *steering, const Inspection *inspection);

/* Whether the default pipeline has this statement, with no step for any part of it. */
bool steering_leaves_free(const Steering *steering, const Node *statement);

/* Returns the step that it has recorded. */
char *steering_note_inspected(Steering *steering, const Node *loop, int stake);

/* After the search: fails if a step was refused, or found no region. */
bool steering_succeeded(Steering *steering, GError **error);

const char *steering_script(const Steering *steering);
const char *steering_listing(const Steering *steering);

/* What a script has before its first region. */
GString *script_heading(bool reassociates);

/* Adds the `region` line of the Plan's region, and then `steps`. */
void script_append_region(GString *script, const Plan *plan, const char *steps);
