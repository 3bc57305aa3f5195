/* What a tile hands to a neighbour that does not run next. All windows' pieces make one halo,
   which goes to the next rank as a message, or to a spill: a file laid out in the order of use. */
#pragma once

#include "folder.h"
#include "transfer.h"

typedef struct Halo {
  struct Halo *next;
  char *bytes;
  long size, unread;
  Box pieces[MAX_WINDOWS];
  long offsets[MAX_WINDOWS];
} Halo;

/* The boundaries across one axis. Halos are cut to suit the sender, so they wait here until the
   receiver's tiles have taken all of them. */
typedef struct {
  const Job *job;
  const Stage *stage;
  int axis;
  File incoming, outgoing; /* not open where a message does the job */
  Tile sender;             /* of the next halo to arrive */
  Halo *arrived;
} Channel;

/* Steps through the axes after `axis`. False when they wrap round. */
bool tile_advance(const Stage *stage, Tile *tile, int axis);

/* `slot` names the spill, or is negative for the next rank. The caller closes `outgoing`. */
void channel_send(Channel *channel, const Tile *tile, const View *views, long slot);

/* `slot` names the spill, or is negative for the rank before this one. */
void channel_receive(Channel *channel, const Tile *tile, const View *views, long slot);
