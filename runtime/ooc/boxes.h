/* Boxes of a window's coordinates, and how they pass between neighbouring tiles. */
#pragma once

#include "job.h"

typedef struct {
  int rank;
  long low[MAX_RANK], high[MAX_RANK]; /* `high` is past the end */
} Box;

/* A box in memory, in C order. */
typedef struct {
  char *bytes;
  long element_bytes;
  long low[MAX_RANK], strides[MAX_RANK];
} View;

enum { ENTERING = -1, LEAVING = 1 };

static inline long least(long a, long b) { return a < b ? a : b; }

static inline long greatest(long a, long b) { return a > b ? a : b; }

long box_volume(const Box *box);
Box box_meet(Box box, const Box *other);
Box window_box(const Window *window, int rank, const Tile *tile);

/* Keeps the part of a tile's box that its neighbour on one side of an axis has too, or else the
   part that it has not. No two dimensions move with the same axis. */
void box_cut(Box *box, const Window *window, int axis, int side, bool keep_shared);

bool has_neighbour(const Stage *stage, const Tile *tile, int axis, int side);

/* What a tile takes from, or hands to, its neighbour on `axis`; for axis 0, the array's file.
   Neighbours on inner axes are nearer in time, and so have the first claim. */
Box window_piece(const Stage *stage, const Window *window, int rank, const Tile *tile, int axis,
                 int side);

long floor_quotient(long a, long b);

/* Bounds on the subscripts of the elements in a box. */
Box box_subscripts(const Box *box, const Window *window, const Layout *layout);

/* A piece without most of what lies outside the array. The cut depends only on the whole face
   between two neighbours, so that both agree on it. */
Box boundary_piece(const Stage *stage, const Window *window, const Layout *layout, const Tile *tile,
                   int axis, int side);

/* `window` gives the pitches; without one the box is packed. */
View view_of(char *bytes, long element_bytes, const Box *box, const Window *window);

char *view_address(const View *view, int rank, const long *point);

/* Steps to the next row of a box, in C or Fortran order. */
bool next_row(const Box *box, long *point, bool is_fortran);

void view_copy(const View *to, const View *from, const Box *box);
