/* What the planner tells the run-time, and the box of each array that a tile holds.

   A job is a list of stages. A stage makes passes over the disk, and a pass visits tiles in
   lexicographic order. Axis 0 counts the passes; a strip is the tiles that agree on axis 1. */
#pragma once

#include "npy.h"

enum {
  MAX_AXES = 7,
  MAX_WINDOWS = 32,
  BLOCK = 4096,          /* what direct I/O is aligned to */
  CHUNK = 2 << 20,       /* the most that one call moves */
  SHORT_WRITE = 64 << 10 /* shorter writes are left for the kernel to merge */
};

/* Inside the output folder. */
#define WORK_FOLDER ".loopwright"
#define PROGRAM_NAME "program"

typedef struct {
  const char *name;
  Layout layout;            /* as the subscripts see it */
  Layout stored;            /* as its input and result have it: a flat pointer's may differ */
  const char *path;         /* of its input; NULL if it starts as zeros, or: */
  const void *initial;      /* a scalar's first value */
  bool turns_working_files; /* versions before the last have the other order */
  bool is_result;
} JobArray;

/* One dimension y[d] = x[d] + skew . x of a window, where x are the array's subscripts. A tile
   holds `length` values of it, from start + step * tile[axis]. */
typedef struct {
  int axis;
  long start, step, length;
  long pitch; /* `length` and any padding, in memory */
  long skew[MAX_RANK];
} Extent;

/* The part of an array that moves through memory with the tiles. The boxes of a written window
   cover the array: an element comes from disk with the first box that has it, is handed from box to
   box, and goes to another file with the last. So a pass can be repeated. */
typedef struct {
  int array;
  bool is_written;
  bool is_overwritten; /* its old values do not matter */
  bool mirrors_file; /* it is read-only, and whole rows without padding: reads can go straight in */
  int buffers;       /* with 2, its I/O overlaps the computation */
  Extent extents[MAX_RANK];
} Window;

typedef struct {
  long at[MAX_AXES];
} Tile;

typedef struct {
  void (*compute)(const long *tile, void *const *buffers);
  bool shares_passes; /* takes turns with the stage before it, in one time loop */
  int axis_count;     /* 2 or more */
  long counts[MAX_AXES];
  double tile_iterations;
  int window_count;
  Window windows[MAX_WINDOWS];
} Stage;

typedef struct {
  double read_calls, bytes_read, write_calls, bytes_written, messages, message_bytes;
} Traffic;

typedef struct {
  const char *fingerprint; /* of the plan and the code */
  const char *folder;
  double checkpoint_seconds;
  double spill_bytes; /* the most that boundaries take on disk */
  Traffic predicted;
  int array_count, stage_count;
  JobArray *arrays;
  const Stage *stages;
} Job;
