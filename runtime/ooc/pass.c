#include "pass.h"

enum { PROGRESS_WIDTH = 30 };

typedef struct {
  Execution *execution;
  const Stage *stage;
  long number;
  long slot_in, slot_out; /* of the spills before and after this round */
  Buffers windows[MAX_WINDOWS];
  Channel channels[MAX_AXES];
  View views[MAX_WINDOWS];
} Pass;

static double stage_tiles_from(const Stage *stage, int axis) {
  double tiles = 1;
  for (; axis < stage->axis_count; axis++)
    tiles *= (double)stage->counts[axis];
  return tiles;
}

static void progress_show(Execution *execution, double tiles_in_pass) {
  double now = seconds_now(), done = execution->tiles_before + tiles_in_pass;
  if (!execution->shows_progress || now < execution->progress_time + 0.2)
    return;
  execution->progress_time = now;
  char bar[PROGRESS_WIDTH + 1] = {0};
  for (int i = 0; i < PROGRESS_WIDTH; i++)
    bar[i] = i + 0.5 < PROGRESS_WIDTH * done / execution->tiles_in_all ? '#' : '.';
  fprintf(stderr, "\r[%s] %3.0f%%  %.0f s left\033[K", bar, 100 * done / execution->tiles_in_all,
          (now - execution->start_time) * (execution->tiles_in_all - done) /
              (done - execution->tiles_skipped));
}

static void pass_look_at(Pass *pass, const Tile *tile) {
  for (int w = 0; w < pass->stage->window_count; w++)
    pass->views[w] = buffers_view(&pass->windows[w], pass->windows[w].current, tile);
}

/* The innermost axis needs no channel when the same process has both tiles. */
static void pass_receive(Pass *pass, const Tile *tile, bool follows) {
  for (int axis = 1; axis < pass->stage->axis_count - follows; axis++) {
    long slot = axis > 1 ? tile->at[axis] % 2 : my_rank > 0 ? -1 : pass->slot_in;
    if (tile->at[axis] > 0)
      channel_receive(&pass->channels[axis], tile, pass->views, slot);
  }
}

static void pass_send(Pass *pass, const Tile *tile, bool is_followed) {
  for (int axis = 1; axis < pass->stage->axis_count - is_followed; axis++) {
    long slot = axis > 1                   ? (tile->at[axis] + 1) % 2
                : my_rank < rank_count - 1 ? -1
                                           : pass->slot_out;
    if (has_neighbour(pass->stage, tile, axis, LEAVING))
      channel_send(&pass->channels[axis], tile, pass->views, slot);
    if (axis > 1 && !tile_advance(pass->stage, &(Tile[]){*tile}[0], axis))
      file_close(&pass->channels[axis].outgoing);
  }
}

static bool checkpoint_is_due(const Execution *execution) {
  return seconds_now() >= execution->checkpoint_time + execution->job->checkpoint_seconds;
}

static void pass_checkpoint(Pass *pass, Progress progress) {
  Execution *execution = pass->execution;
  for (int w = 0; w < pass->stage->window_count; w++)
    buffers_store_unsaved(&pass->windows[w]);
  ranks_barrier();
  for (int w = 0; w < pass->stage->window_count; w++)
    if (pass->windows[w].target.is_open)
      file_sync(&pass->windows[w].target);
  ranks_barrier();
  if (my_rank == 0 && inputs_signature(execution->job) != execution->signature) {
    advice_on_failure = "";
    die("an input changed during the run; --restart starts again");
  }
  if (my_rank == 0)
    checkpoint_write(execution->job, execution->signature, progress);
  ranks_barrier();
  execution->saved = progress;
  execution->checkpoint_time = seconds_now();
}

/* Of three slots, one is being read and one may belong to the last checkpoint. */
static void pass_choose_slot(Pass *pass) {
  pass->slot_out = 0;
  while (pass->slot_out == pass->slot_in || pass->slot_out == pass->execution->saved.slot)
    pass->slot_out++;
}

static void pass_end_round(Pass *pass, long next_strip, bool wants_checkpoint) {
  File *spill = &pass->channels[1].outgoing;
  ranks_finish_send();
  file_close(&pass->channels[1].incoming);
  bool is_due = ranks_any(wants_checkpoint), is_last = next_strip >= pass->stage->counts[1];
  if (is_due && spill->is_open)
    file_sync(spill);
  file_close(spill);
  ranks_barrier();
  pass->slot_in = pass->slot_out;
  if (is_last)
    pass_checkpoint(pass, (Progress){pass->number + 1, 0, 0});
  else if (is_due)
    pass_checkpoint(pass, (Progress){pass->number, next_strip, pass->slot_in});
  pass_choose_slot(pass);
}

/* Computes `move->to`, and makes ready the tile after it. True at the end of a strip. */
static bool pass_run_tile(Pass *pass, Move *move, bool *wants_checkpoint) {
  const Stage *stage = pass->stage;
  int innermost = stage->axis_count - 1;
  move->from = move->to;
  pass_look_at(pass, &move->from);
  pass_receive(pass, &move->from, move->follows);
  worker_start(stage, &move->from, pass->views);

  bool ends_strip = !tile_advance(stage, &move->to, 1);
  move->to.at[1] += ends_strip ? rank_count : 0;
  move->has_next = move->to.at[1] < stage->counts[1];
  move->follows = move->has_next && move->to.at[innermost] == move->from.at[innermost] + 1;
  for (int w = 0; w < stage->window_count; w++)
    buffers_prepare(&pass->windows[w], move);
  ranks_finish_send();
  worker_finish();

  *wants_checkpoint = ends_strip && checkpoint_is_due(pass->execution);
  pass_send(pass, &move->from, move->follows && !*wants_checkpoint);
  for (int w = 0; w < stage->window_count; w++)
    buffers_move(&pass->windows[w], move);
  return ends_strip;
}

static void pass_run_rounds(Pass *pass, long time, long first_strip) {
  const Stage *stage = pass->stage;
  Move move = {.to = {{time, first_strip + my_rank}}};
  move.has_next = move.to.at[1] < stage->counts[1];
  for (int w = 0; move.has_next && w < stage->window_count; w++) {
    buffers_load(&pass->windows[w], &move.to, false);
    buffers_swap(&pass->windows[w]);
  }
  double tiles = (double)first_strip * stage_tiles_from(stage, 2);
  for (long strip = first_strip; strip < stage->counts[1]; strip += rank_count) {
    bool wants_checkpoint = false;
    for (bool is_done = !move.has_next; !is_done;) {
      is_done = pass_run_tile(pass, &move, &wants_checkpoint);
      tiles += (double)least(rank_count, stage->counts[1] - strip);
      progress_show(pass->execution, tiles);
    }
    pass_end_round(pass, strip + rank_count, wants_checkpoint);
  }
}

/* `time` counts the stage's own passes, and `number` those of all stages. */
static void pass_run(Execution *execution, const Stage *stage, long time, long number) {
  Pass *pass = allocate(sizeof(Pass));
  *pass = (Pass){.execution = execution, .stage = stage, .number = number};
  pass->slot_in = execution->saved.slot;
  pass_choose_slot(pass);
  for (int axis = 1; axis < stage->axis_count; axis++)
    pass->channels[axis] = (Channel){.job = execution->job, .stage = stage, .axis = axis};
  for (int w = 0; w < stage->window_count; w++) {
    const Window *window = &stage->windows[w];
    buffers_open(&pass->windows[w], execution->job, stage, window,
                 execution->versions[window->array]);
    if (window->is_written)
      file_open(&pass->windows[w].target, FILE_WRITE, true);
  }
  pass_run_rounds(pass, time, execution->saved.strip);
  for (int axis = 1; axis < stage->axis_count; axis++)
    file_close(&pass->channels[axis].incoming);
  for (int w = 0; w < stage->window_count; w++)
    buffers_close(&pass->windows[w]);
  free(pass);
}

/* Runs a pass unless the checkpoint is past it. */
static void execution_visit(Execution *execution, const Stage *stage, long time, long number) {
  if (number == execution->saved.pass && execution->tiles_skipped < 0) {
    execution->tiles_skipped =
        execution->tiles_before + (double)execution->saved.strip * stage_tiles_from(stage, 2);
    if (my_rank == 0 && execution->tiles_skipped > 0)
      fprintf(stderr, "resuming from the checkpoint at %.0f%%\n",
              100 * execution->tiles_skipped / execution->tiles_in_all);
  }
  if (number == execution->saved.pass)
    pass_run(execution, stage, time, number);
  execution->tiles_before += stage_tiles_from(stage, 1);
  for (int w = 0; w < stage->window_count; w++)
    execution->versions[stage->windows[w].array] += stage->windows[w].is_written;
}

void execution_run(Execution *execution) {
  const Stage *stages = execution->job->stages, *end = stages + execution->job->stage_count;
  for (const Stage *stage = stages; stage < end; stage++)
    execution->tiles_in_all += stage_tiles_from(stage, 0);
  execution->tiles_skipped = -1;
  execution->start_time = execution->checkpoint_time = seconds_now();
  long number = 0;
  for (const Stage *first = stages, *next; first < end; first = next) {
    for (next = first + 1; next < end && next->shares_passes;)
      next++;
    for (long time = 0; time < first->counts[0]; time++)
      for (const Stage *stage = first; stage < next; stage++)
        execution_visit(execution, stage, time, number++);
  }
  if (execution->shows_progress)
    fputs("\r\033[K", stderr);
  if (execution->saved.pass != number) {
    advice_on_failure = "";
    die("the checkpoint in %s lies outside the plan; --restart discards it",
        execution->job->folder);
  }
}
