/* Gives each of several runs the same standard input: ours. */
#pragma once

#include "support/diagnostic.h"

typedef struct Replay Replay;

Replay *replay_new(void);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* A descriptor for the next run to read, or -1. It lasts until replay_end. */
int replay_begin(Replay *replay, GError **error);
void replay_end(Replay *replay);
