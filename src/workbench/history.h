/* The branching history of a Document. Each station is one command, applied to its parent. */
#pragma once

#include "workbench/document.h"

enum { ALL_REGIONS = -1, MAX_STATIONS = 2000 };

typedef struct Station {
  int id;
  struct Station *parent; /* NULL for the file as written */
  int region;             /* or ALL_REGIONS, on the line of the default pipeline */
  char *command;          /* steps and tactics, or `tile-size LOOP SIZE` */
  GPtrArray *changes;     /* what it did to each region; private to history.c */
  json_t *measured;       /* the last run, or NULL */
} Station;

static inline bool station_is_default(const Station *station) {
  return station->parent && station->region == ALL_REGIONS;
}

typedef struct {
  const Document *document;
  GPtrArray *stations; /* parents come first */
  Station *current;
  int next_id;
  bool has_default_line;
  char *saved; /* the text of its file, as last read or written; or NULL */
} History;

History *history_new(const Document *document);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

Station *history_find(const History *history, long id);
const Plan *history_plan(const History *history, const Station *station, int region);
bool station_changes(const Station *station, int region);

/* The Plan that a command would give; or NULL, and `refusal`, unless it is NULL, says why. */
Plan *command_preview(const Plan *plan, const char *command, json_t **refusal);

/* The child of `parent` that has this command, made if it is new; or NULL and a `refusal`. */
Station *history_take(History *history, Station *parent, int region, const char *command,
                      json_t **refusal);

/* Adds a station for each tactic of the default pipeline that changes something. */
void history_add_default_line(History *history);

/* Removes a station, but never the first, and all that follow it. */
void history_prune(History *history, Station *station);

/* The script that leads to a station, with tactics written as the steps that they took. */
GString *history_script(const History *history, const Station *station, bool reassociates);

/* What `opt` makes of that script. */
GString *history_code(const History *history, const Station *station, GError **error);

json_t *history_json(const History *history, bool with_default_line);
