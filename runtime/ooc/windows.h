/* A window's buffers. While a tile is computed in one, the other is written out and filled. */
#pragma once

#include "boundaries.h"

typedef struct {
  const Stage *stage;
  const Window *window;
  const Layout *layout;
  File source, target; /* without a source, the array starts as `initial` or as zeros */
  const void *initial;
  long buffer_bytes;
  char *current, *spare; /* the same, for a window with one buffer */
  bool has_unsaved;      /* `spare` holds the tile `unsaved` */
  Tile unsaved;
} Buffers;

/* One tile and the next on this rank. */
typedef struct {
  Tile from, to;
  bool has_next;
  bool follows; /* they are neighbours on the innermost axis */
} Move;

/* `version` is the array's latest; 0 is its input. */
void buffers_open(Buffers *buffers, const Job *job, const Stage *stage, const Window *window,
                  long version);

void buffers_close(Buffers *buffers);
View buffers_view(const Buffers *buffers, char *buffer, const Tile *tile);

/* Fills `spare` with what the file has for a tile. If the tile `follows` its inner neighbour, what
   they share is left out. */
void buffers_load(Buffers *buffers, const Tile *tile, bool follows);

void buffers_store_unsaved(Buffers *buffers);
void buffers_swap(Buffers *buffers);

/* While `move->from` is computed. */
void buffers_prepare(Buffers *buffers, const Move *move);

/* After that. A window with one buffer never moves along the innermost axis. */
void buffers_move(Buffers *buffers, const Move *move);
