/* What a tile hands to a neighbour that does not run next. All windows' pieces make one parcel,
   which goes to the next rank as a message, or to a spill: a file laid out in the order of use. */
#pragma once

#include "ooc_folder.h"
#include "ooc_transfer.h"

typedef struct Parcel {
  struct Parcel *next;
  char *bytes;
  long size, unread;
  Box pieces[MAX_WINDOWS];
  long offsets[MAX_WINDOWS];
} Parcel;

/* The boundaries across one axis. Parcels are cut to suit the sender, so they wait here until the
   receiver's tiles have taken all of them. */
typedef struct {
  const Job *job;
  const Stage *stage;
  int axis;
  File incoming, outgoing; /* not open where a message does the job */
  Tile sender;             /* of the next parcel to arrive */
  Parcel *arrived;
} Channel;

/* Steps through the axes after `axis`. False when they wrap round. */
static bool tile_advance(const Stage *stage, Tile *tile, int axis) {
  for (int inner = stage->axis_count - 1; inner > axis; inner--) {
    if (++tile->at[inner] < stage->counts[inner])
      return true;
    tile->at[inner] = 0;
  }
  return false;
}

static bool tile_is_first_across(const Stage *stage, const Tile *tile, int axis) {
  for (int inner = axis + 1; inner < stage->axis_count; inner++)
    if (tile->at[inner] > 0)
      return false;
  return true;
}

static const Layout *window_layout(const Job *job, const Window *window) {
  return &job->arrays[window->array].layout;
}

static Parcel parcel_describe(const Channel *channel, const Tile *tile, int side) {
  Parcel parcel = {0};
  for (int w = 0; w < channel->stage->window_count; w++) {
    const Window *window = &channel->stage->windows[w];
    const Layout *layout = window_layout(channel->job, window);
    parcel.pieces[w] = boundary_piece(channel->stage, window, layout, tile, channel->axis, side);
    parcel.offsets[w] = parcel.size;
    parcel.size += box_volume(&parcel.pieces[w]) * layout->element_bytes;
  }
  parcel.unread = parcel.size;
  return parcel;
}

static View parcel_view(const Parcel *parcel, int w, long element_bytes) {
  return view_of(parcel->bytes + parcel->offsets[w], element_bytes, &parcel->pieces[w], NULL);
}

static Path spill_path(const Channel *channel, long slot) {
  int owner = channel->axis == 1 ? 0 : my_rank;
  return work_path(channel->job, path_of("spill-%d-%d-%ld", channel->axis, owner, slot).text);
}

static void spill_open(const Channel *channel, File *file, long slot, FileMode mode) {
  *file = (File){.path = spill_path(channel, slot)};
  file_open(file, mode, false);
}

/* `slot` names the spill, or is negative for the next rank. The caller closes `outgoing`. */
static void channel_send(Channel *channel, const Tile *tile, const View *views, long slot) {
  Parcel parcel = parcel_describe(channel, tile, LEAVING);
  if (!parcel.size)
    return;
  ranks_finish_send();
  parcel.bytes = allocate(parcel.size);
  for (int w = 0; w < channel->stage->window_count; w++) {
    View packed = parcel_view(&parcel, w, views[w].element_bytes);
    view_copy(&packed, &views[w], &parcel.pieces[w]);
  }
  if (slot < 0) {
    ranks_send(my_rank + 1, parcel.bytes, parcel.size);
    return;
  }
  if (!channel->outgoing.is_open)
    spill_open(channel, &channel->outgoing, slot, FILE_CREATE);
  transfer_bytes(&channel->outgoing, parcel.bytes, parcel.size, true);
  free(parcel.bytes);
}

static Parcel *channel_fetch(Channel *channel, long slot) {
  Parcel *parcel = allocate(sizeof(Parcel));
  do {
    *parcel = parcel_describe(channel, &channel->sender, LEAVING);
    tile_advance(channel->stage, &channel->sender, channel->axis);
  } while (!parcel->size);
  parcel->bytes = allocate(parcel->size);
  if (slot < 0) {
    ranks_receive(my_rank - 1, parcel->bytes, parcel->size);
    return parcel;
  }
  if (!channel->incoming.is_open)
    spill_open(channel, &channel->incoming, slot, FILE_READ);
  transfer_bytes(&channel->incoming, parcel->bytes, parcel->size, false);
  return parcel;
}

/* `slot` names the spill, or is negative for the rank before this one. */
static void channel_receive(Channel *channel, const Tile *tile, const View *views, long slot) {
  if (tile_is_first_across(channel->stage, tile, channel->axis)) {
    file_close(&channel->incoming);
    channel->sender = *tile;
    channel->sender.at[channel->axis]--;
  }
  Parcel wanted = parcel_describe(channel, tile, ENTERING);
  for (Parcel **link = &channel->arrived; wanted.unread > 0;) {
    Parcel *parcel = *link ? *link : (*link = channel_fetch(channel, slot));
    for (int w = 0; w < channel->stage->window_count; w++) {
      Box common = box_meet(wanted.pieces[w], &parcel->pieces[w]);
      View packed = parcel_view(parcel, w, views[w].element_bytes);
      view_copy(&views[w], &packed, &common);
      wanted.unread -= box_volume(&common) * packed.element_bytes;
      parcel->unread -= box_volume(&common) * packed.element_bytes;
    }
    if (parcel->unread > 0) {
      link = &parcel->next;
      continue;
    }
    *link = parcel->next;
    free(parcel->bytes);
    free(parcel);
  }
}
