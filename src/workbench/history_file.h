/* A History on disk: its commands, and enough about the source to follow lines that have moved. */
#pragma once

#include "workbench/history.h"

json_t *history_snapshot(const History *history);

/* Replays a snapshot, which may be of an earlier text. Adds to `notes` what no longer applies. */
History *history_replay(const Document *document, const json_t *snapshot, json_t *notes);

bool history_save(const History *history, const char *path, GError **error);

/* A missing file is an empty history. Any other that is not a history of ours is an error. */
History *history_load(const Document *document, const char *path, json_t *notes, GError **error);
