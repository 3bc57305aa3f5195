#include "boundaries.h"

bool tile_advance(const Stage *stage, Tile *tile, int axis) {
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

static Halo halo_describe(const Channel *channel, const Tile *tile, int side) {
  Halo halo = {0};
  for (int w = 0; w < channel->stage->window_count; w++) {
    const Window *window = &channel->stage->windows[w];
    const Layout *layout = window_layout(channel->job, window);
    halo.pieces[w] = boundary_piece(channel->stage, window, layout, tile, channel->axis, side);
    halo.offsets[w] = halo.size;
    halo.size += box_volume(&halo.pieces[w]) * layout->element_bytes;
  }
  halo.unread = halo.size;
  return halo;
}

static View halo_view(const Halo *halo, int w, long element_bytes) {
  return view_of(halo->bytes + halo->offsets[w], element_bytes, &halo->pieces[w], NULL);
}

static Path spill_path(const Channel *channel, long slot) {
  int owner = channel->axis == 1 ? 0 : my_rank;
  return work_path(channel->job, path_of("spill-%d-%d-%ld", channel->axis, owner, slot).text);
}

static void spill_open(const Channel *channel, File *file, long slot, FileMode mode) {
  *file = (File){.path = spill_path(channel, slot)};
  file_open(file, mode, false);
}

void channel_send(Channel *channel, const Tile *tile, const View *views, long slot) {
  Halo halo = halo_describe(channel, tile, LEAVING);
  if (!halo.size)
    return;
  ranks_finish_send();
  halo.bytes = allocate(halo.size);
  for (int w = 0; w < channel->stage->window_count; w++) {
    View packed = halo_view(&halo, w, views[w].element_bytes);
    view_copy(&packed, &views[w], &halo.pieces[w]);
  }
  if (slot < 0) {
    ranks_send(my_rank + 1, halo.bytes, halo.size);
    return;
  }
  if (!channel->outgoing.is_open)
    spill_open(channel, &channel->outgoing, slot, FILE_CREATE);
  transfer_bytes(&channel->outgoing, halo.bytes, halo.size, true);
  free(halo.bytes);
}

static Halo *channel_fetch(Channel *channel, long slot) {
  Halo *halo = allocate(sizeof(Halo));
  do {
    *halo = halo_describe(channel, &channel->sender, LEAVING);
    tile_advance(channel->stage, &channel->sender, channel->axis);
  } while (!halo->size);
  halo->bytes = allocate(halo->size);
  if (slot < 0) {
    ranks_receive(my_rank - 1, halo->bytes, halo->size);
    return halo;
  }
  if (!channel->incoming.is_open)
    spill_open(channel, &channel->incoming, slot, FILE_READ);
  transfer_bytes(&channel->incoming, halo->bytes, halo->size, false);
  return halo;
}

void channel_receive(Channel *channel, const Tile *tile, const View *views, long slot) {
  if (tile_is_first_across(channel->stage, tile, channel->axis)) {
    file_close(&channel->incoming);
    channel->sender = *tile;
    channel->sender.at[channel->axis]--;
  }
  Halo wanted = halo_describe(channel, tile, ENTERING);
  for (Halo **link = &channel->arrived; wanted.unread > 0;) {
    Halo *halo = *link ? *link : (*link = channel_fetch(channel, slot));
    for (int w = 0; w < channel->stage->window_count; w++) {
      Box common = box_meet(wanted.pieces[w], &halo->pieces[w]);
      View packed = halo_view(halo, w, views[w].element_bytes);
      view_copy(&views[w], &packed, &common);
      wanted.unread -= box_volume(&common) * packed.element_bytes;
      halo->unread -= box_volume(&common) * packed.element_bytes;
    }
    if (halo->unread > 0) {
      link = &halo->next;
      continue;
    }
    *link = halo->next;
    free(halo->bytes);
    free(halo);
  }
}
