#include "trace/replay.h"

static guint find_period(const guint64 *events, const guint64 *end) {
  for (guint period = 1; period <= REPLAY_MOST_EVENTS && events + period < end; period++)
    if (!((events[period] ^ events[0]) >> EVENT_VALUE_BITS))
      return period;
  return 0;
}

/* For how many iterations an access stays in its page. */
static guint64 iterations_in_page(guint64 address, gint64 stride) {
  guint64 offset = address & ((1 << PAGE_SHIFT) - 1);
  return stride > 0   ? ((1 << PAGE_SHIFT) - 1 - offset) / stride + 1
         : stride < 0 ? offset / -stride + 1
                      : G_MAXUINT32;
}

static bool add_access(Replay *replay, Site site, guint64 event, guint64 next) {
  if (event == next && (site.kind == SITE_GET || site.kind == SITE_SET)) {
    replay->accesses[replay->access_count++] =
        (Replayed){.temporary = &replay->temporaries[site.bytes], .site = site};
    return true;
  }
  guint64 address = event & EVENT_VALUE_MASK;
  gint64 stride = (gint64)(next - event);
  Cell *cell = site.kind <= SITE_UPDATE ? shadow_cell(replay->shadow, address, site.bytes) : NULL;
  if (!cell || (event ^ next) >> EVENT_VALUE_BITS || stride & (site.bytes - 1))
    return false;
  replay->accesses[replay->access_count++] =
      (Replayed){cell, NULL, stride >> g_bit_nth_lsf(site.bytes, -1), site};
  replay->count = MIN(replay->count, iterations_in_page(address, stride));
  return true;
}

/* The last of them may have further events. */
static guint32 count_regular(const guint64 *events, gsize period, guint32 most) {
  enum { AT_ONCE = 8 };
  gsize i = 2 * period, end = most * period;
  for (; i + AT_ONCE <= end; i += AT_ONCE) {
    guint64 bend = 0;
    for (gsize k = i; k < i + AT_ONCE; k++)
      bend |= events[k] - 2 * events[k - period] + events[k - 2 * period];
    if (bend)
      break;
  }
  while (i < end && events[i] - 2 * events[i - period] + events[i - 2 * period] == 0)
    i++;
  return i / period;
}

void replay_find(Replay *replay, const guint64 *events, const guint64 *end, guint32 most) {
  guint period = find_period(events, end);
  replay->period = replay->access_count = 0;
  replay->count = period ? MIN(most, (end - events) / period) : 0;
  for (guint i = 1; i < period && replay->count >= REPLAY_LEAST_ITERATIONS; i++) {
    guint site = events[i] >> EVENT_VALUE_BITS;
    if (site >= replay->sites->len || !add_access(replay, g_array_index(replay->sites, Site, site),
                                                  events[i], events[i + period]))
      return;
  }
  if (replay->count >= REPLAY_LEAST_ITERATIONS)
    replay->count = count_regular(events, period, replay->count);
  replay->period = replay->count >= REPLAY_LEAST_ITERATIONS ? period : 0;
}

/* Cells that every iteration writes come back to the same state, one iteration later. */
static bool only_rewrites(const Replay *replay) {
  for (const Replayed *access = replay->accesses; access < replay->accesses + replay->access_count;
       access++) {
    bool is_written = access->temporary;
    for (guint i = 0; i < replay->access_count; i++)
      is_written |=
          replay->accesses[i].cell == access->cell && replay->accesses[i].site.kind != SITE_READ;
    if (access->step || !is_written)
      return false;
  }
  return true;
}

static void skip_iterations(const Replay *replay, Sink *sink, guint32 count) {
  Stamp last = sink->stamp - (1 << STAMP_SHIFT);
  sink->stamp += count << STAMP_SHIFT;
  for (const Replayed *access = replay->accesses; access < replay->accesses + replay->access_count;
       access++) {
    Stamp *writer = access->cell ? &access->cell->writer : &access->temporary->writer;
    *writer += *writer == last ? count << STAMP_SHIFT : 0;
    if (access->cell && access->cell->reader == last)
      access->cell->reader += count << STAMP_SHIFT;
  }
  incoming_skip(sink->incoming, count);
}

guint32 replay_run(Replay *replay, Sink *outer) {
  enum { SETTLED = 3 }; /* two iterations after the first fix every stride */
  Sink sink = *outer;
  Replayed *const end = replay->accesses + replay->access_count;
  guint32 done = 0, count = MIN(replay->count - 1, sink.incoming->horizon) + 1;
  for (;;) {
    for (Replayed *access = replay->accesses; access < end; access++) {
      if (access->cell) {
        touch_cell(&sink, access->cell, access->site);
        access->cell += access->step;
      } else if (access->site.kind == SITE_SET) {
        *access->temporary = (Temporary){.writer = sink.stamp};
      } else if (!access->temporary->serial) {
        add_edge(&sink, access->temporary->writer, EDGE_FLOW, access->site.subject);
      }
    }
    if (++done == count || !incoming_is_predicted(sink.incoming, sink.next))
      break;
    sink.next = sink.incoming->found;
    sink.stamp += 1 << STAMP_SHIFT;
    if (done == SETTLED && only_rewrites(replay)) {
      skip_iterations(replay, &sink, count - 1 - done);
      done = count - 1;
    }
  }
  *outer = sink;
  return done;
}
