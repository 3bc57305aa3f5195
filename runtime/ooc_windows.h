/* A window's buffers. While a tile is computed in one, the other is written out and filled. */
#pragma once

#include "ooc_boundaries.h"
#include <sys/mman.h>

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
} Holder;

/* Mapped, so that memory goes back to the system between stages. */
static char *buffer_new(long bytes) {
  char *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (buffer == MAP_FAILED)
    die("out of memory: a tile's %ld bytes were refused; plan with a smaller --memory", bytes);
  madvise(buffer, bytes, MADV_HUGEPAGE);
  return buffer;
}

/* `version` is the array's latest; 0 is its input. */
static void holder_open(Holder *holder, const Job *job, const Stage *stage, const Window *window,
                        long version) {
  const JobArray *array = &job->arrays[window->array];
  *holder = (Holder){.stage = stage,
                     .window = window,
                     .layout = &array->layout,
                     .initial = array->initial,
                     .buffer_bytes = array->layout.element_bytes};
  for (int d = 0; d < array->layout.rank; d++)
    holder->buffer_bytes *= window->extents[d].pitch;
  holder->current = buffer_new(holder->buffer_bytes);
  holder->spare = window->buffers == 2 ? buffer_new(holder->buffer_bytes) : holder->current;
  holder->target = (File){.path = version_path(job, window->array, version + 1),
                          .layout = version_layout(job, window->array, version + 1),
                          .data_offset = BLOCK};
  File *source = &holder->source;
  *source = (File){.path = version_path(job, window->array, version),
                   .layout = version_layout(job, window->array, version),
                   .data_offset = BLOCK};
  if (window->is_overwritten || (version == 0 && !array->path))
    return;
  if (version == 0) {
    NpyFile input = input_examine(array);
    source->path = path_of("%s", array->path);
    source->layout.is_fortran = input.layout.is_fortran;
    source->data_offset = input.data_offset;
  }
  file_open(source, FILE_READ, true);
}

static void holder_close(Holder *holder) {
  file_close(&holder->source);
  file_close(&holder->target);
  munmap(holder->current, holder->buffer_bytes);
  if (holder->spare != holder->current)
    munmap(holder->spare, holder->buffer_bytes);
}

static View holder_view(const Holder *holder, char *buffer, const Tile *tile) {
  Box box = window_box(holder->window, holder->layout->rank, tile);
  return view_of(buffer, holder->layout->element_bytes, &box, holder->window);
}

/* Fills `spare` with what the file has for a tile. If the tile `follows` its inner neighbour, what
   they share is left out. */
static void holder_load(Holder *holder, const Tile *tile, bool follows) {
  const Window *window = holder->window;
  Box box = window_box(window, holder->layout->rank, tile);
  if (window->is_written)
    box = window_piece(holder->stage, window, box.rank, tile, 0, ENTERING);
  else if (follows)
    box_cut(&box, window, holder->stage->axis_count - 1, ENTERING, false);
  View view = holder_view(holder, holder->spare, tile);
  if (holder->source.is_open)
    transfer_box(&holder->source, window, &view, &box, false);
  else if (holder->initial)
    memcpy(holder->spare, holder->initial, holder->layout->element_bytes);
  else if (!window->is_overwritten)
    memset(holder->spare, 0, holder->buffer_bytes);
}

static void holder_store(Holder *holder, char *buffer, const Tile *tile) {
  Box box = window_piece(holder->stage, holder->window, holder->layout->rank, tile, 0, LEAVING);
  View view = holder_view(holder, buffer, tile);
  if (holder->window->is_written)
    transfer_box(&holder->target, holder->window, &view, &box, true);
}

static void holder_store_unsaved(Holder *holder) {
  if (holder->has_unsaved)
    holder_store(holder, holder->spare, &holder->unsaved);
  holder->has_unsaved = false;
}

static void holder_swap(Holder *holder) {
  char *filled = holder->spare;
  holder->spare = holder->current;
  holder->current = filled;
}

/* One tile and the next on this rank. */
typedef struct {
  Tile from, to;
  bool has_next;
  bool follows; /* they are neighbours on the innermost axis */
} Move;

static bool holder_stays(const Holder *holder, const Move *move) {
  Box from = window_box(holder->window, holder->layout->rank, &move->from);
  Box to = window_box(holder->window, holder->layout->rank, &move->to);
  return move->has_next && memcmp(from.low, to.low, sizeof from.low) == 0 &&
         (move->follows || !holder->window->is_written);
}

/* While `move->from` is computed. */
static void holder_prepare(Holder *holder, const Move *move) {
  holder_store_unsaved(holder);
  if (holder->window->buffers == 2 && move->has_next && !holder_stays(holder, move))
    holder_load(holder, &move->to, move->follows);
}

/* After that. A window with one buffer never moves along the innermost axis. */
static void holder_move(Holder *holder, const Move *move) {
  if (holder_stays(holder, move))
    return;
  if (holder->window->buffers == 1) {
    holder_store(holder, holder->current, &move->from);
    if (move->has_next)
      holder_load(holder, &move->to, false);
    return;
  }
  if (move->follows) {
    View from = holder_view(holder, holder->current, &move->from);
    View to = holder_view(holder, holder->spare, &move->to);
    Box shared = window_box(holder->window, holder->layout->rank, &move->to);
    box_cut(&shared, holder->window, holder->stage->axis_count - 1, ENTERING, true);
    view_copy(&to, &from, &shared);
  }
  holder_swap(holder);
  holder->has_unsaved = true;
  holder->unsaved = move->from;
}
