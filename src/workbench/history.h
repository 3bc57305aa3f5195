/* The branching history of a Document. Each station is one command, applied to its parent. No
   station is ever dropped: one that does not apply sleeps, and a deleted one can be restored. */
#pragma once

#include "transform/trail.h"
#include "workbench/wording.h"

enum { MAX_STATIONS = 2000 };

typedef enum {
  STATION_WAITING, /* for effort.h to apply it */
  STATION_AWAKE,
  STATION_ASLEEP, /* it changes nothing, and those after it go on from its parent */
} StationState;

/* What a station does to one region. */
typedef struct {
  int region;
  Trail trail;
  bool starts_anew; /* from the loops as written */
} Change;

void change_free(Change *change);

typedef struct Station {
  int id;                 /* the same in each workbench on the file */
  struct Station *parent; /* NULL for the file as written */
  Wording wording;
  long edition;     /* counts amendments, deletions and restorations */
  bool is_deleted;  /* and with it all that follow */
  json_t *measured; /* the last run, as in measurement.h; or NULL */
  /* The rest is for the present text, and is not saved. */
  StationState state;
  json_t *refusal; /* why it sleeps */
  GPtrArray *changes;
  json_t *shared; /* the loops that it shares; see shared_loops.h */
  struct Effort *effort;
} Station;

/* Takes the wording. The station is in no history yet. */
Station *station_new(Station *parent, Wording wording);
void station_free(Station *station);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Station, station_free)

/* An id that depends only on the name. */
int station_id_for(const char *name);

static inline bool station_is_default(const Station *station) {
  return station->parent && station->wording.region == ALL_REGIONS;
}

bool station_is_live(const Station *station);
bool station_follows(const Station *station, const Station *ancestor); /* or is it */
const Change *station_change(const Station *station, int region);

/* The station itself, unless it is deleted: then the nearest before it that is not. */
Station *station_nearest_live(Station *station);

/* The same, also passing over the tactics of the default line that do nothing. */
Station *station_shown_for(Station *station);

typedef struct {
  const Document *document;
  GPtrArray *stations; /* parents come first */
  GPtrArray *drafts;   /* Station: commands that are not yet taken or refused */
  Station *current;    /* where the user last was */
  GHashTable *translations;
} History;

/* It has the file as written, and a waiting station for each tactic of the default pipeline and
   for the loops that `opt` shares. */
History *history_new(const Document *document);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Goes over to another text of the file. The old Document must still exist. */
void history_adopt(History *history, const Document *document);

/* After its wording is set: it and those that follow it wait to be applied again. */
void history_reset(History *history, Station *station);

Station *history_find(const History *history, long id);

/* Takes a station that has no id yet, unless the history is full. */
bool history_add(History *history, Station *station);

bool history_has_followers(const History *history, const Station *station);
void history_set_deleted(History *history, Station *station, bool is_deleted);

/* Deletes a station that is not worth restoring. */
void history_discard(History *history, Station *station);

const Plan *history_plan(const History *history, const Station *station, int region);
