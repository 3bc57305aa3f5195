#include "measure.h"

enum {
  SAMPLE_ROWS = 2048,
  SAMPLE_ROW_BYTES = 64 << 10,
  ROUND_TRIPS = 100,
  LARGE_MESSAGE = 1 << 20
};

/* Reads or writes the first `width` bytes of each row of the sample, some rows at a time. */
static double time_rows(const File *file, long width, bool writes) {
  char *bytes = allocate(4L * CHUNK);
  memset(bytes, 1, 4L * CHUNK);
  double start = seconds_now();
  for (long row = 0, rows = 4 * CHUNK / SAMPLE_ROW_BYTES; row < SAMPLE_ROWS; row += rows) {
    Box box = {.rank = 2, .low = {row}, .high = {row + rows, width}};
    View view = view_of(bytes, 1, &box, NULL);
    transfer_box(file, &(Window){0}, &view, &box, writes);
  }
  if (writes)
    file_sync(file);
  free(bytes);
  return seconds_now() - start;
}

static void measure_disk(const Job *job) {
  File file = {.path = work_path(job, "sample"),
               .layout = {.element_bytes = 1, .rank = 2, .shape = {SAMPLE_ROWS, SAMPLE_ROW_BYTES}}};
  file_open(&file, FILE_CREATE, false);
  double seconds = time_rows(&file, SAMPLE_ROW_BYTES, true);
  posix_fadvise(open(file.path.text, O_RDONLY), 0, 0, POSIX_FADV_DONTNEED);
  file_close(&file);
  file_open(&file, FILE_READ, false);
  double call_seconds = time_rows(&file, BLOCK, false) / SAMPLE_ROWS;
  seconds += time_rows(&file, SAMPLE_ROW_BYTES, false);
  file_close(&file);
  unlink(file.path.text);
  printf(",\n  \"call_seconds\": %.3g,\n  \"disk_bytes_per_second\": %.3g", call_seconds,
         2.0 * SAMPLE_ROWS * SAMPLE_ROW_BYTES / seconds);
}

/* The time of one message between ranks 0 and 1. */
static double time_message(long size) {
  char *bytes = allocate(size);
  ranks_barrier();
  double start = seconds_now();
  for (int i = 0; my_rank < 2 && i < 2 * ROUND_TRIPS; i++) {
    if (i % 2 == my_rank)
      ranks_send(1 - my_rank, allocate(size), size);
    else
      ranks_receive(1 - my_rank, bytes, size);
    ranks_finish_send();
  }
  free(bytes);
  return (seconds_now() - start) / (2 * ROUND_TRIPS);
}

/* Computes the middle tile of the first stage, on its inputs. */
static double time_iteration(const Job *job) {
  const Stage *stage = job->stages;
  Buffers *windows = allocate(stage->window_count * (long)sizeof(Buffers));
  View views[MAX_WINDOWS];
  Tile tile = {0};
  for (int axis = 1; axis < stage->axis_count; axis++)
    tile.at[axis] = (stage->counts[axis] - 1) / 2;
  for (int w = 0; w < stage->window_count; w++) {
    Window whole = stage->windows[w];
    whole.is_written = whole.is_overwritten = false;
    buffers_open(&windows[w], job, stage, &whole, 0);
    buffers_load(&windows[w], &tile, false);
    views[w] = buffers_view(&windows[w], windows[w].spare, &tile);
  }
  double start = seconds_now();
  worker_start(stage, &tile, views);
  worker_finish();
  double seconds = seconds_now() - start;
  for (int w = 0; w < stage->window_count; w++)
    buffers_close(&windows[w]);
  free(windows);
  return seconds / (stage->tile_iterations + 1);
}

void measure(const Job *job) {
  double iteration_seconds = time_iteration(job);
  double latency = rank_count > 1 ? time_message(1) : 0;
  double large = rank_count > 1 ? time_message(LARGE_MESSAGE) : 0;
  if (my_rank > 0)
    return;
  printf("{\n  \"version\": 1,\n  \"iteration_seconds\": %.3g", iteration_seconds);
  measure_disk(job);
  if (rank_count > 1)
    printf(",\n  \"message_seconds\": %.3g,\n  \"network_bytes_per_second\": %.3g", latency,
           LARGE_MESSAGE / large);
  puts("\n}");
  if (access(work_path(job, CHECKPOINT_NAME).text, F_OK) != 0)
    folder_remove(job);
}
