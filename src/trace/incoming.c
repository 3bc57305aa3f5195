/* The edges that lead to one iteration, as its accesses find them. */
#include "trace/incoming.h"

enum { FIRST_ROOM = 256 };

/* All but the two depths. */
static const PackedEdge identity = ~((PackedEdge)STAMP_DEPTH_MASK << 32 | STAMP_DEPTH_MASK);

void incoming_init(Incoming *incoming) {
  PackedEdge *found = g_new(PackedEdge, FIRST_ROOM);
  *incoming = (Incoming){.found = found, .next = found, .end = found + FIRST_ROOM};
  incoming->merged = g_array_sized_new(FALSE, FALSE, sizeof(TraceEdge), INCOMING_PREDICTED);
}

void incoming_clear(Incoming *incoming) {
  g_free(incoming->found);
  g_array_unref(incoming->merged);
}

TraceEdge edge_unpacked(PackedEdge found) {
  return (TraceEdge){((Stamp)found >> STAMP_SHIFT) - 1, 0, found >> 40, found >> 36 & 3,
                     MIN(found & STAMP_DEPTH_MASK, found >> 32 & STAMP_DEPTH_MASK)};
}

static int compare_packed(const void *a, const void *b) {
  PackedEdge left = *(const PackedEdge *)a & identity, right = *(const PackedEdge *)b & identity;
  return (left > right) - (left < right);
}

static PackedEdge deeper(PackedEdge a, PackedEdge b) {
  return edge_unpacked(a).depth >= edge_unpacked(b).depth ? a : b;
}

static void sort_and_merge(Incoming *incoming) {
  PackedEdge *last = incoming->found;
  qsort(last, incoming->next - last, sizeof *last, compare_packed);
  for (const PackedEdge *found = last + 1; found < incoming->next; found++)
    if ((*found ^ *last) & identity)
      *++last = *found;
    else
      *last = deeper(*last, *found);
  incoming->next = last + 1;
}

void incoming_make_room(Incoming *incoming) {
  sort_and_merge(incoming);
  gsize count = incoming->next - incoming->found, room = incoming->end - incoming->found;
  if (count < room / 2)
    return;
  incoming->found = g_renew(PackedEdge, incoming->found, 2 * room);
  incoming->next = incoming->found + count;
  incoming->end = incoming->found + 2 * room;
}

/* The iterations that may follow a run's last before two of its edges become one. */
static guint32 run_horizon(const Trace *trace, const TraceRun *run) {
  guint32 horizon = G_MAXUINT32;
  const TraceEdge *edges = trace_edge(trace, run->first_edge);
  for (const TraceEdge *a = edges; a < edges + run->edge_count; a++)
    for (const TraceEdge *b = edges; b < a; b++) {
      gint32 closing = (gint32)(b->stride - a->stride);
      gint32 gap = (gint32)(a->source - b->source - (run->count - 1) * (guint32)closing);
      if (closing && a->array == b->array && a->kind == b->kind && gap / closing > 0)
        horizon = MIN(horizon, (guint32)(gap / closing) - 1);
    }
  return horizon;
}

/* `places` has the position of each found edge among the merged ones. */
static void make_prediction(Incoming *incoming, const Trace *trace, const guint8 *places) {
  const TraceRun *run = trace_run(trace, trace->runs->len - 1);
  if (run->count < 2)
    return;
  incoming->predicted = incoming->next - incoming->found;
  for (guint i = 0; i < incoming->predicted; i++) {
    gint64 stride = (gint32)trace_edge(trace, run->first_edge + places[i])->stride;
    incoming->prediction[i] = incoming->found[i];
    incoming->strides[i] = (PackedEdge)stride << STAMP_SHIFT;
  }
  incoming->horizon = run->edge_count ? run_horizon(trace, run) : G_MAXUINT32;
}

static void store_few(Incoming *incoming, Trace *trace) {
  PackedEdge kept[INCOMING_PREDICTED];
  TraceEdge edges[INCOMING_PREDICTED];
  guint8 places[INCOMING_PREDICTED] = {0};
  guint count = 0;
  for (const PackedEdge *found = incoming->found; found < incoming->next; found++) {
    guint place = 0;
    while (place < count && (kept[place] ^ *found) & identity)
      place++;
    kept[place] = place < count ? deeper(kept[place], *found) : *found;
    edges[place] = edge_unpacked(kept[place]);
    places[found - incoming->found] = place;
    count += place == count;
  }
  trace_add_edges(trace, edges, count);
  make_prediction(incoming, trace, places);
}

static void store_many(Incoming *incoming, Trace *trace) {
  sort_and_merge(incoming);
  GArray *merged = g_array_set_size(incoming->merged, incoming->next - incoming->found);
  for (guint i = 0; i < merged->len; i++)
    g_array_index(merged, TraceEdge, i) = edge_unpacked(incoming->found[i]);
  trace_add_edges(trace, (const TraceEdge *)merged->data, merged->len);
}

void incoming_store(Incoming *incoming, Trace *trace) {
  incoming->horizon = 0;
  if (incoming->next - incoming->found <= INCOMING_PREDICTED)
    store_few(incoming, trace);
  else
    store_many(incoming, trace);
  incoming->next = incoming->found;
}
