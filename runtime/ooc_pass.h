/* One pass over the disk. Strips are dealt to the ranks in rounds. Within a round, boundaries go
   from each rank to the next in a pipeline; the last rank spills its own for the next round. So
   between rounds all state is in files, and a checkpoint only has to sync them. */
#pragma once

#include "ooc_windows.h"
#include "ooc_worker.h"

enum { PROGRESS_WIDTH = 30 };

typedef struct {
  const Job *job;
  unsigned long signature; /* of the inputs */
  Position saved;          /* the last checkpoint */
  long *versions;          /* of each array */
  bool shows_progress;
  double start_time, checkpoint_time, progress_time;
  double tiles_in_all, tiles_before, tiles_skipped; /* before this pass; before this process */
} Session;

typedef struct {
  Session *session;
  const Stage *stage;
  long number;
  long slot_in, slot_out; /* of the spills before and after this round */
  Holder holders[MAX_WINDOWS];
  Channel channels[MAX_AXES];
  View views[MAX_WINDOWS];
} Pass;

static double stage_tiles_from(const Stage *stage, int axis) {
  double tiles = 1;
  for (; axis < stage->axis_count; axis++)
    tiles *= (double)stage->counts[axis];
  return tiles;
}

static void progress_show(Session *session, double tiles_in_pass) {
  double now = seconds_now(), done = session->tiles_before + tiles_in_pass;
  if (!session->shows_progress || now < session->progress_time + 0.2)
    return;
  session->progress_time = now;
  char bar[PROGRESS_WIDTH + 1] = {0};
  for (int i = 0; i < PROGRESS_WIDTH; i++)
    bar[i] = i + 0.5 < PROGRESS_WIDTH * done / session->tiles_in_all ? '#' : '.';
  fprintf(stderr, "\r[%s] %3.0f%%  %.0f s left\033[K", bar, 100 * done / session->tiles_in_all,
          (now - session->start_time) * (session->tiles_in_all - done) /
              (done - session->tiles_skipped));
}

static void pass_look_at(Pass *pass, const Tile *tile) {
  for (int w = 0; w < pass->stage->window_count; w++)
    pass->views[w] = holder_view(&pass->holders[w], pass->holders[w].current, tile);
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

static bool checkpoint_is_due(const Session *session) {
  return seconds_now() >= session->checkpoint_time + session->job->checkpoint_seconds;
}

static void pass_checkpoint(Pass *pass, Position position) {
  Session *session = pass->session;
  for (int w = 0; w < pass->stage->window_count; w++)
    holder_store_unsaved(&pass->holders[w]);
  ranks_meet();
  for (int w = 0; w < pass->stage->window_count; w++)
    if (pass->holders[w].target.is_open)
      file_sync(&pass->holders[w].target);
  ranks_meet();
  if (my_rank == 0 && inputs_signature(session->job) != session->signature) {
    advice_on_failure = "";
    die("an input changed during the run; --restart starts again");
  }
  if (my_rank == 0)
    checkpoint_write(session->job, session->signature, position);
  ranks_meet();
  session->saved = position;
  session->checkpoint_time = seconds_now();
}

/* Of three slots, one is being read and one may belong to the last checkpoint. */
static void pass_choose_slot(Pass *pass) {
  pass->slot_out = 0;
  while (pass->slot_out == pass->slot_in || pass->slot_out == pass->session->saved.slot)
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
  ranks_meet();
  pass->slot_in = pass->slot_out;
  if (is_last)
    pass_checkpoint(pass, (Position){pass->number + 1, 0, 0});
  else if (is_due)
    pass_checkpoint(pass, (Position){pass->number, next_strip, pass->slot_in});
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
    holder_prepare(&pass->holders[w], move);
  ranks_finish_send();
  worker_finish();

  *wants_checkpoint = ends_strip && checkpoint_is_due(pass->session);
  pass_send(pass, &move->from, move->follows && !*wants_checkpoint);
  for (int w = 0; w < stage->window_count; w++)
    holder_move(&pass->holders[w], move);
  return ends_strip;
}

static void pass_run_rounds(Pass *pass, long time, long first_strip) {
  const Stage *stage = pass->stage;
  Move move = {.to = {{time, first_strip + my_rank}}};
  move.has_next = move.to.at[1] < stage->counts[1];
  for (int w = 0; move.has_next && w < stage->window_count; w++) {
    holder_load(&pass->holders[w], &move.to, false);
    holder_swap(&pass->holders[w]);
  }
  double tiles = (double)first_strip * stage_tiles_from(stage, 2);
  for (long strip = first_strip; strip < stage->counts[1]; strip += rank_count) {
    bool wants_checkpoint = false;
    for (bool is_done = !move.has_next; !is_done;) {
      is_done = pass_run_tile(pass, &move, &wants_checkpoint);
      tiles += (double)least(rank_count, stage->counts[1] - strip);
      progress_show(pass->session, tiles);
    }
    pass_end_round(pass, strip + rank_count, wants_checkpoint);
  }
}

/* `time` counts the stage's own passes, and `number` those of all stages. */
static void pass_run(Session *session, const Stage *stage, long time, long number) {
  Pass *pass = allocate(sizeof(Pass));
  *pass = (Pass){.session = session, .stage = stage, .number = number};
  pass->slot_in = session->saved.slot;
  pass_choose_slot(pass);
  for (int axis = 1; axis < stage->axis_count; axis++)
    pass->channels[axis] = (Channel){.job = session->job, .stage = stage, .axis = axis};
  for (int w = 0; w < stage->window_count; w++) {
    const Window *window = &stage->windows[w];
    holder_open(&pass->holders[w], session->job, stage, window, session->versions[window->array]);
    if (window->is_written)
      file_open(&pass->holders[w].target, FILE_WRITE, true);
  }
  pass_run_rounds(pass, time, session->saved.strip);
  for (int axis = 1; axis < stage->axis_count; axis++)
    file_close(&pass->channels[axis].incoming);
  for (int w = 0; w < stage->window_count; w++)
    holder_close(&pass->holders[w]);
  free(pass);
}

/* Runs a pass unless the checkpoint is past it. */
static void session_visit(Session *session, const Stage *stage, long time, long number) {
  if (number == session->saved.pass && session->tiles_skipped < 0) {
    session->tiles_skipped =
        session->tiles_before + (double)session->saved.strip * stage_tiles_from(stage, 2);
    if (my_rank == 0 && session->tiles_skipped > 0)
      fprintf(stderr, "resuming from the checkpoint at %.0f%%\n",
              100 * session->tiles_skipped / session->tiles_in_all);
  }
  if (number == session->saved.pass)
    pass_run(session, stage, time, number);
  session->tiles_before += stage_tiles_from(stage, 1);
  for (int w = 0; w < stage->window_count; w++)
    session->versions[stage->windows[w].array] += stage->windows[w].is_written;
}

static void session_run(Session *session) {
  const Stage *stages = session->job->stages, *end = stages + session->job->stage_count;
  for (const Stage *stage = stages; stage < end; stage++)
    session->tiles_in_all += stage_tiles_from(stage, 0);
  session->tiles_skipped = -1;
  session->start_time = session->checkpoint_time = seconds_now();
  long number = 0;
  for (const Stage *first = stages, *next; first < end; first = next) {
    for (next = first + 1; next < end && next->shares_passes;)
      next++;
    for (long time = 0; time < first->counts[0]; time++)
      for (const Stage *stage = first; stage < next; stage++)
        session_visit(session, stage, time, number++);
  }
  if (session->shows_progress)
    fputs("\r\033[K", stderr);
}
