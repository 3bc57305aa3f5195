#include "windows.h"

#include <sys/mman.h>

/* Mapped, so that memory goes back to the system between stages. */
static char *buffer_new(long bytes) {
  char *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (buffer == MAP_FAILED)
    die("out of memory: a tile's %ld bytes were refused; plan with a smaller --memory", bytes);
  madvise(buffer, bytes, MADV_HUGEPAGE);
  return buffer;
}

void buffers_open(Buffers *buffers, const Job *job, const Stage *stage, const Window *window,
                  long version) {
  const JobArray *array = &job->arrays[window->array];
  *buffers = (Buffers){.stage = stage,
                       .window = window,
                       .layout = &array->layout,
                       .initial = array->initial,
                       .buffer_bytes = array->layout.element_bytes};
  for (int d = 0; d < array->layout.rank; d++)
    buffers->buffer_bytes *= window->extents[d].pitch;
  buffers->buffer_bytes += window->mirrors_file ? 2 * BLOCK : 0;
  buffers->current = buffer_new(buffers->buffer_bytes);
  buffers->spare = window->buffers == 2 ? buffer_new(buffers->buffer_bytes) : buffers->current;
  buffers->target = (File){.path = version_path(job, window->array, version + 1),
                           .layout = version_layout(job, window->array, version + 1),
                           .data_offset = BLOCK};
  File *source = &buffers->source;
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
    source->is_swapped = input.is_swapped;
  }
  /* An element's size is a power of two. */
  source->is_mirrored = window->mirrors_file && !source->layout.is_fortran && !source->is_swapped &&
                        (source->data_offset & (source->layout.element_bytes - 1)) == 0;
  file_open(source, FILE_READ, true);
}

void buffers_close(Buffers *buffers) {
  file_close(&buffers->source);
  file_close(&buffers->target);
  munmap(buffers->current, buffers->buffer_bytes);
  if (buffers->spare != buffers->current)
    munmap(buffers->spare, buffers->buffer_bytes);
}

View buffers_view(const Buffers *buffers, char *buffer, const Tile *tile) {
  Box box = window_box(buffers->window, buffers->layout->rank, tile);
  View view = view_of(buffer, buffers->layout->element_bytes, &box, buffers->window);
  if (buffers->source.is_mirrored)
    view.bytes += (buffers->source.data_offset + box.low[0] * view.strides[0]) & (BLOCK - 1);
  return view;
}

void buffers_load(Buffers *buffers, const Tile *tile, bool follows) {
  const Window *window = buffers->window;
  Box box = window_box(window, buffers->layout->rank, tile);
  if (window->is_written)
    box = window_piece(buffers->stage, window, box.rank, tile, 0, ENTERING);
  else if (follows)
    box_cut(&box, window, buffers->stage->axis_count - 1, ENTERING, false);
  View view = buffers_view(buffers, buffers->spare, tile);
  if (buffers->source.is_open)
    transfer_box(&buffers->source, window, &view, &box, false);
  else if (buffers->initial)
    memcpy(buffers->spare, buffers->initial, buffers->layout->element_bytes);
  else if (!window->is_overwritten)
    memset(buffers->spare, 0, buffers->buffer_bytes);
}

static void buffers_store(Buffers *buffers, char *buffer, const Tile *tile) {
  Box box = window_piece(buffers->stage, buffers->window, buffers->layout->rank, tile, 0, LEAVING);
  View view = buffers_view(buffers, buffer, tile);
  if (buffers->window->is_written)
    transfer_box(&buffers->target, buffers->window, &view, &box, true);
}

void buffers_store_unsaved(Buffers *buffers) {
  if (buffers->has_unsaved)
    buffers_store(buffers, buffers->spare, &buffers->unsaved);
  buffers->has_unsaved = false;
}

void buffers_swap(Buffers *buffers) {
  char *filled = buffers->spare;
  buffers->spare = buffers->current;
  buffers->current = filled;
}

static bool buffers_stay(const Buffers *buffers, const Move *move) {
  Box from = window_box(buffers->window, buffers->layout->rank, &move->from);
  Box to = window_box(buffers->window, buffers->layout->rank, &move->to);
  return move->has_next && memcmp(from.low, to.low, sizeof from.low) == 0 &&
         (move->follows || !buffers->window->is_written);
}

void buffers_prepare(Buffers *buffers, const Move *move) {
  buffers_store_unsaved(buffers);
  if (buffers->window->buffers == 2 && move->has_next && !buffers_stay(buffers, move))
    buffers_load(buffers, &move->to, move->follows);
}

void buffers_move(Buffers *buffers, const Move *move) {
  if (buffers_stay(buffers, move))
    return;
  if (buffers->window->buffers == 1) {
    buffers_store(buffers, buffers->current, &move->from);
    if (move->has_next)
      buffers_load(buffers, &move->to, false);
    return;
  }
  if (move->follows) {
    View from = buffers_view(buffers, buffers->current, &move->from);
    View to = buffers_view(buffers, buffers->spare, &move->to);
    Box shared = window_box(buffers->window, buffers->layout->rank, &move->to);
    box_cut(&shared, buffers->window, buffers->stage->axis_count - 1, ENTERING, true);
    view_copy(&to, &from, &shared);
  }
  buffers_swap(buffers);
  buffers->has_unsaved = true;
  buffers->unsaved = move->from;
}
