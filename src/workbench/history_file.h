/* A History on disk: its commands, and enough about the source to follow lines that have moved. */
#pragma once

#include "workbench/history.h"

json_t *history_snapshot(const History *history);

/* Adds a snapshot's stations. It may be of an earlier text: `notes` gets what no longer applies. */
void history_replay(History *history, const json_t *snapshot, json_t *notes);

/* Replays a file's text, or fails if it is not a history of ours. `path` is for the message. */
bool history_parse(History *history, const char *path, const GString *text, json_t *notes,
                   GError **error);

/* Replays the file, unless it is missing, empty, or as this History last saw it. */
bool history_load(History *history, const char *path, json_t *notes, GError **error);

/* First takes in what another workbench has saved there, so that neither loses its steps. */
bool history_save(History *history, const char *path, GError **error);
