#include "transfer.h"

#include <pthread.h>

typedef struct {
  long offset, count; /* in the file: bytes, and elements */
  char *memory;
} Run;

typedef struct {
  long point[MAX_RANK]; /* subscripts of the row */
  Run rest;             /* of that row; nothing is left when its count is 0 */
} Cursor;

typedef struct {
  const File *file;
  bool writes;
  Layout layout;
  Window window;
  View view;
  Box box, subscripts;
  int along;   /* the dimension that is contiguous in the file */
  long stride; /* of that dimension, in memory */
  pthread_mutex_t lock;
  Cursor cursor;
  long longest_call; /* bytes: a thread's share of the staging memory */
  long end;          /* in the file, of the last call taken */
  int threads_started;
} Transfer;

static long slope_along(const Transfer *transfer, int d) {
  return (d == transfer->along) + transfer->window.extents[d].skew[transfer->along];
}

/* The elements of a file's row that lie in the box. */
static Run row_run(const Transfer *transfer, const long *row) {
  const Layout *layout = &transfer->layout;
  long x[MAX_RANK], y[MAX_RANK], first = 0, end = layout->shape[transfer->along], index = 0;
  memcpy(x, row, sizeof x);
  x[transfer->along] = 0;
  for (int d = 0; d < layout->rank; d++) {
    y[d] = x[d];
    for (int e = 0; e < layout->rank; e++)
      y[d] += transfer->window.extents[d].skew[e] * x[e];
    long slope = slope_along(transfer, d);
    long low = transfer->box.low[d] - y[d], high = transfer->box.high[d] - 1 - y[d];
    if (slope) {
      first = greatest(first, -floor_quotient(slope > 0 ? -low : -high, slope));
      end = least(end, floor_quotient(slope > 0 ? high : low, slope) + 1);
    } else if (low > 0 || high < 0) {
      end = 0;
    }
  }
  if (first >= end)
    return (Run){0};
  x[transfer->along] = first;
  for (int i = 0; i < layout->rank; i++) {
    int d = layout->is_fortran ? layout->rank - 1 - i : i;
    index = index * layout->shape[d] + x[d];
    y[d] += slope_along(transfer, d) * first;
  }
  return (Run){transfer->file->data_offset + index * layout->element_bytes, end - first,
               view_address(&transfer->view, layout->rank, y)};
}

static void cursor_skip_empty_rows(const Transfer *transfer, Cursor *cursor) {
  while (!cursor->rest.count &&
         next_row(&transfer->subscripts, cursor->point, transfer->layout.is_fortran))
    cursor->rest = row_run(transfer, cursor->point);
}

/* Takes as much of the current row as ends by the offset `limit`. */
static Run cursor_take(const Transfer *transfer, Cursor *cursor, long limit) {
  Run run = cursor->rest;
  run.count = greatest(0, least(run.count, (limit - run.offset) / transfer->layout.element_bytes));
  if (!run.count)
    return run;
  cursor->rest.count -= run.count;
  cursor->rest.offset += run.count * transfer->layout.element_bytes;
  if (cursor->rest.count)
    cursor->rest.memory += run.count * transfer->stride;
  cursor_skip_empty_rows(transfer, cursor);
  return run;
}

/* Advances over the runs of one call, and returns where they end. A read may span small gaps. */
static long cursor_take_call(const Transfer *transfer, Cursor *cursor) {
  long end = cursor->rest.offset, limit = block_floor(end) + transfer->longest_call;
  while (cursor->rest.offset - end <= (transfer->writes ? 0 : BLOCK)) {
    Run run = cursor_take(transfer, cursor, limit);
    if (!run.count)
      break;
    end = run.offset + run.count * transfer->layout.element_bytes;
  }
  return end;
}

static void transfer_call(const Transfer *transfer, Cursor cursor, long end, char *staging,
                          Traffic *counts) {
  long start = cursor.rest.offset, bytes = transfer->layout.element_bytes;
  if (transfer->file->is_mirrored) {
    file_read(transfer->file, cursor.rest.memory, start, end - start, counts);
    return;
  }
  staging += start % BLOCK;
  if (!transfer->writes)
    file_read(transfer->file, staging, start, end - start, counts);
  if (transfer->file->is_swapped)
    swap_elements(staging, (end - start) / bytes, bytes);
  for (Run run; (run = cursor_take(transfer, &cursor, end)).count;) {
    char *staged = staging + (run.offset - start);
    if (transfer->writes)
      copy_elements(staged, bytes, run.memory, transfer->stride, run.count, bytes);
    else
      copy_elements(run.memory, transfer->stride, staged, bytes, run.count, bytes);
  }
  if (transfer->writes)
    file_write(transfer->file, staging, start, end - start, counts);
}

static void *transfer_work(void *data) {
  static _Alignas(BLOCK) char staging[IO_THREADS * CHUNK];
  Transfer *transfer = data;
  Traffic counts = {0};
  pthread_mutex_lock(&transfer->lock);
  int thread = transfer->threads_started++;
  while (transfer->cursor.rest.count) {
    Cursor cursor = transfer->cursor;
    long end = transfer->end = cursor_take_call(transfer, &transfer->cursor);
    pthread_mutex_unlock(&transfer->lock);
    transfer_call(transfer, cursor, end, staging + thread * transfer->longest_call, &counts);
    pthread_mutex_lock(&transfer->lock);
  }
  traffic.read_calls += counts.read_calls;
  traffic.bytes_read += counts.bytes_read;
  traffic.write_calls += counts.write_calls;
  traffic.bytes_written += counts.bytes_written;
  pthread_mutex_unlock(&transfer->lock);
  return NULL;
}

/* Whole short rows, such as a pixel's colours, join the dimension before them. */
static bool transfer_join_rows(Transfer *transfer) {
  int last = transfer->layout.rank - 1;
  long length = transfer->layout.shape[last];
  if (last == 0 || transfer->layout.is_fortran || transfer->box.low[last] != 0 ||
      transfer->view.low[last] != 0 || transfer->box.high[last] != length ||
      transfer->view.strides[last - 1] != length * transfer->view.strides[last])
    return false;
  Extent *extents = transfer->window.extents;
  for (int d = 0; d <= last; d++)
    if (extents[d].skew[last] || extents[d].skew[last - 1] || extents[last].skew[d])
      return false;
  for (int d = 0; d <= last; d++)
    extents[last - 1].skew[d] *= length;
  transfer->layout.shape[last - 1] *= length;
  transfer->box.low[last - 1] *= length;
  transfer->box.high[last - 1] *= length;
  transfer->view.low[last - 1] *= length;
  transfer->view.strides[last - 1] = transfer->view.strides[last];
  transfer->layout.rank = transfer->box.rank = last;
  return true;
}

/* Short reads each wait for the disk, so more of them run at once. */
static long transfer_choose_threads(Transfer *transfer) {
  Cursor trial = transfer->cursor;
  transfer->longest_call = CHUNK;
  long first_call = cursor_take_call(transfer, &trial) - transfer->cursor.rest.offset;
  long threads = !transfer->writes && first_call < SHORT_WRITE ? SHORT_CALL_THREADS : IO_THREADS;
  transfer->longest_call = (long)IO_THREADS * CHUNK / threads;
  return threads;
}

void transfer_box(const File *file, const Window *window, const View *view, const Box *box,
                  bool writes) {
  Transfer transfer = {.file = file,
                       .writes = writes,
                       .layout = file->layout,
                       .window = *window,
                       .view = *view,
                       .box = *box,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
  while (transfer_join_rows(&transfer))
    continue;
  transfer.subscripts = box_subscripts(&transfer.box, &transfer.window, &transfer.layout);
  if (!box_volume(box) || !box_volume(&transfer.subscripts))
    return;
  transfer.along = transfer.layout.is_fortran ? 0 : transfer.layout.rank - 1;
  for (int d = 0; d < transfer.layout.rank; d++)
    transfer.stride += slope_along(&transfer, d) * transfer.view.strides[d];
  memcpy(transfer.cursor.point, transfer.subscripts.low, sizeof transfer.cursor.point);
  transfer.cursor.rest = row_run(&transfer, transfer.cursor.point);
  cursor_skip_empty_rows(&transfer, &transfer.cursor);

  long start = transfer.cursor.rest.offset;
  pthread_t helpers[SHORT_CALL_THREADS];
  long wanted = least(transfer_choose_threads(&transfer) - 1,
                      box_volume(box) * view->element_bytes / SHORT_WRITE);
  int started = 0;
  while (started < wanted && pthread_create(&helpers[started], NULL, transfer_work, &transfer) == 0)
    started++;
  transfer_work(&transfer);
  while (started > 0)
    pthread_join(helpers[--started], NULL);
  bool ends_rows =
      transfer.subscripts.high[transfer.along] == transfer.layout.shape[transfer.along];
  if (writes && ends_rows && transfer.end - start >= CHUNK)
    file_start_sync(file, start, transfer.end);
}

void transfer_bytes(File *file, char *bytes, long size, bool writes) {
  Box box = {.rank = 1, .high = {size}};
  View view = view_of(bytes, 1, &box, NULL);
  file->layout = (Layout){.element_bytes = 1, .rank = 1, .shape = {size}};
  transfer_box(file, &(Window){0}, &view, &box, writes);
  file->data_offset += size;
}
