/* Turns the events of an execution into the iteration graph.

   An access outside the innermost loops is "leading" if a loop may still follow it, and counts with
   the next iteration: that one is begun early and placed when its point is known. Otherwise it
   counts with the last. Neither may leave the current iteration of the enclosing loop, or a
   dependence that this loop carries could vanish; so an iteration that encloses no other is placed
   as a node itself. */
#include "trace/recorder.h"

#include "trace/pipeline.h"
#include "trace/replay.h"

enum {
  MAX_INHERITED = 16,
  PREFETCH_DISTANCE = 64,
  MOST_REPLAY_DELAY = 255,
  BATCH_ITERATIONS = 1 << 17,
  BATCH_BYTES = 1 << 18
};

/* The current iteration of a loop that is running. */
typedef struct {
  int loop;
  gint64 coordinate;
  guint32 first_node;
  guint64 serial;
  guint sources_start;
  bool is_outside; /* of the window */
} Level;

struct Recorder {
  Trace *trace; /* only what the pipeline has not yet taken */
  Pipeline *pipeline;
  guint32 taken; /* iterations */
  GArray *sites;
  const Window *window;
  gsize memory_limit;
  RecorderState state;
  Shadow *shadow;
  Temporary *temporaries; /* by slot */
  bool *has_alias;        /* by array: one of its cells was also reached by another name */

  Level levels[TRACE_MAX_DEPTH];
  int depth;
  guint64 serial;
  gint64 ordinal;
  gint64 straight_until; /* the last row may simply grow up to this ordinal */

  Stamp stamp; /* of accesses now; 0 when that is still to be decided */
  bool is_leading;
  bool has_node, is_placed;
  int unplaced_depth; /* of the unplaced node's deepest access */
  Incoming incoming;

  GArray *sources; /* TraceEdge: the flows into the leading statements of the current iterations */
  guint segment_start;

  bool is_testing;
  GArray *held; /* a condition's events, until it is known whether an iteration follows */
  guint64 size;
  const guint64 *prefetched; /* among the events being fed */
  const Cell *coming[8];     /* the cells last prefetched */
  guint coming_count;
  Replay replay;
  gint64 replay_from, replay_delay; /* the ordinal for the next try, which backs off if they fail */
};

Recorder *recorder_new(Trace *trace, GArray *sites, const Window *window, gsize memory_limit,
                       bool keeps_edges) {
  Recorder *recorder = g_new(Recorder, 1);
  *recorder = (Recorder){.trace = trace_new(trace->loops),
                         .pipeline = pipeline_new(trace, keeps_edges),
                         .sites = sites,
                         .window = window,
                         .memory_limit = memory_limit,
                         .shadow = shadow_new(),
                         .temporaries = g_new0(Temporary, sites->len),
                         .has_alias = g_new0(bool, trace->arrays->len + 1),
                         .is_leading = true,
                         .sources = g_array_new(FALSE, FALSE, sizeof(TraceEdge)),
                         .held = g_array_new(FALSE, FALSE, sizeof(guint64))};
  incoming_init(&recorder->incoming);
  recorder->replay =
      (Replay){.sites = sites, .shadow = recorder->shadow, .temporaries = recorder->temporaries};
  return recorder;
}

void recorder_free(Recorder *recorder) {
  if (!recorder)
    return;
  g_clear_pointer(&recorder->pipeline, pipeline_free);
  trace_free(recorder->trace);
  shadow_free(recorder->shadow);
  g_free(recorder->temporaries);
  g_free(recorder->has_alias);
  incoming_clear(&recorder->incoming);
  g_array_unref(recorder->sources);
  g_array_unref(recorder->held);
  g_free(recorder);
}

guint32 recorder_iterations(const Recorder *recorder) { return recorder->trace->count; }

gsize recorder_bytes(const Recorder *recorder) {
  return pipeline_bytes(recorder->pipeline) + recorder->shadow->bytes +
         recorder->held->len * sizeof(guint64) +
         (recorder->incoming.end - recorder->incoming.found) * sizeof(PackedEdge);
}

bool recorder_saw_write(const Recorder *recorder, guint64 address, guint64 end) {
  return shadow_was_written(recorder->shadow, address, end);
}

bool recorder_saw_alias(const Recorder *recorder, guint array) {
  return recorder->has_alias[array];
}

static bool check_size(Recorder *recorder) {
  if (recorder_bytes(recorder) > recorder->memory_limit ||
      recorder->trace->count > TRACE_MAX_ITERATIONS)
    recorder->state = RECORDER_TOO_LARGE;
  return recorder->state == RECORDER_OPEN;
}

/* Nodes. */

static void end_node(Recorder *recorder) {
  if (!recorder->has_node || !recorder->is_placed)
    return;
  incoming_flush(&recorder->incoming, recorder->trace);
  recorder->has_node = false;
}

static void begin_node(Recorder *recorder) {
  end_node(recorder);
  recorder->has_node = true;
  recorder->is_placed = false;
  recorder->unplaced_depth = recorder->depth;
  recorder->stamp = stamp_of(recorder->trace->count, recorder->depth);
}

static void place_node(Recorder *recorder) {
  Trace *trace = recorder->trace;
  gint64 point[TRACE_MAX_AXES] = {0};
  for (int depth = 0; depth < recorder->depth; depth++) {
    const TraceLoop *loop = trace_loop(trace, recorder->levels[depth].loop);
    point[loop->axis] = recorder->levels[depth].coordinate;
    if (loop->part)
      point[loop->axis - 1] = loop->part;
  }
  const Level *level = &recorder->levels[recorder->depth - 1];
  int below = trace_loop(trace, level->loop)->axis + 1;
  if (trace->count > level->first_node && below < trace->axis_count)
    point[below] = trace_origin(trace, trace->rows->len - 1)[below] + 1;
  if (!trace_add_iteration(trace, level->loop, point))
    recorder->state = RECORDER_DISORDERED;
  recorder->is_placed = true;
}

/* Decides which node the accesses outside the innermost loops count with. False if with none. */
static bool choose_stamp(Recorder *recorder) {
  if (recorder->depth == 0)
    return false;
  const Level *level = &recorder->levels[recorder->depth - 1];
  if (level->is_outside ||
      !range_holds(recorder->window->ordinals, recorder->ordinal + recorder->is_leading))
    return false;
  if (!recorder->is_leading && recorder->is_placed && recorder->trace->count > level->first_node)
    recorder->stamp = stamp_of(recorder->trace->count - 1, recorder->depth);
  else
    begin_node(recorder);
  return true;
}

/* Accesses. */

static inline Sink sink_open(Recorder *recorder) {
  return (Sink){recorder->stamp, recorder->incoming.next, &recorder->incoming, recorder->shadow,
                recorder->has_alias};
}

static void note_source(Recorder *recorder, Stamp source, guint array) {
  TraceEdge edge = edge_unpacked(packed_label(array, EDGE_FLOW, source) | source);
  if (recorder->is_leading && is_earlier(source, recorder->stamp) &&
      recorder->sources->len - recorder->segment_start <= MAX_INHERITED)
    g_array_append_val(recorder->sources, edge);
}

static void add_flow(Recorder *recorder, Stamp source, guint array) {
  Sink sink = sink_open(recorder);
  add_edge(&sink, source, EDGE_FLOW, array);
  sink_close(&sink);
  if (recorder->is_leading)
    note_source(recorder, source, array);
}

static void touch_any_cell(Recorder *recorder, Cell *cell, Site site) {
  if (site.kind == SITE_CREATE) {
    while (cell->older)
      shadow_pop_readers(recorder->shadow, cell);
    *cell = (Cell){.writer = STAMP_CREATED};
    return;
  }
  if (site.kind != SITE_WRITE)
    note_source(recorder, cell->writer, site.subject);
  Sink sink = sink_open(recorder);
  touch_cell(&sink, cell, site);
  sink_close(&sink);
}

static void touch_range(Recorder *recorder, Site site, guint64 address) {
  if (site.kind != SITE_CREATE && !recorder->stamp && !choose_stamp(recorder))
    return;
  guint64 end = MIN(address + (site.bytes ? site.bytes : recorder->size), EVENT_VALUE_MASK);
  while (address && address < end) {
    guint count;
    Cell *cells = shadow_cells(recorder->shadow, &address, end, &count);
    for (guint i = 0; i < count; i++)
      touch_any_cell(recorder, &cells[i], site);
    if (address < end && !check_size(recorder))
      return;
  }
}

static bool passes_sources_on(const Recorder *recorder, const Temporary *value) {
  int depth = (int)(value->writer & STAMP_DEPTH_MASK);
  return value->serial && depth <= recorder->depth &&
         recorder->levels[depth - 1].serial == value->serial;
}

static void get_temporary(Recorder *recorder, Site site) {
  const Temporary *value = &recorder->temporaries[site.bytes];
  if (!value->writer || (!recorder->stamp && !choose_stamp(recorder)))
    return;
  if (!passes_sources_on(recorder, value)) {
    add_flow(recorder, value->writer, site.subject);
    return;
  }
  bool is_in_same_segment = recorder->is_leading && value->first_source == recorder->segment_start;
  for (guint i = 0; i < value->source_count && !is_in_same_segment; i++) {
    TraceEdge edge = g_array_index(recorder->sources, TraceEdge, value->first_source + i);
    add_flow(recorder, stamp_of(edge.source, edge.depth), edge.array);
  }
}

static void set_temporary(Recorder *recorder, Site site) {
  Temporary *value = &recorder->temporaries[site.bytes];
  *value = (Temporary){.writer = recorder->stamp || choose_stamp(recorder) ? recorder->stamp : 0};
  guint count = recorder->sources->len - recorder->segment_start;
  if (value->writer && recorder->is_leading && count <= MAX_INHERITED)
    *value = (Temporary){value->writer, recorder->levels[recorder->depth - 1].serial,
                         recorder->segment_start, count};
}

/* Loops. */

static void begin_segment(Recorder *recorder, bool is_leading) {
  recorder->stamp = 0;
  recorder->straight_until = 0;
  recorder->is_leading = is_leading;
  recorder->segment_start = recorder->sources->len;
}

/* Ends the iterations that are running inside the first `depth` loops. */
static void end_levels(Recorder *recorder, int depth) {
  for (; recorder->depth > depth; recorder->depth--) {
    if (recorder->has_node && !recorder->is_placed && recorder->unplaced_depth >= recorder->depth)
      place_node(recorder);
    guint kept = recorder->levels[recorder->depth - 1].sources_start;
    if (recorder->sources->len > kept)
      g_array_set_size(recorder->sources, kept);
  }
}

static void handle(Recorder *recorder, guint64 event);

static void release_held(Recorder *recorder) {
  if (!recorder->is_testing)
    return;
  recorder->is_testing = false;
  for (guint i = 0; i < recorder->held->len; i++)
    handle(recorder, g_array_index(recorder->held, guint64, i));
  g_array_set_size(recorder->held, 0);
}

static void begin_innermost(Recorder *recorder, Level *level, Range kept) {
  Range ordinals = recorder->window->ordinals;
  level->is_outside |= !range_holds(ordinals, ++recorder->ordinal);
  if (recorder->ordinal > ordinals.high)
    recorder->state = RECORDER_PAST_WINDOW;
  if (level->is_outside)
    return;
  begin_node(recorder);
  place_node(recorder);
  const TraceRow *row = trace_row(recorder->trace, recorder->trace->rows->len - 1);
  if (row->count > 1)
    recorder->straight_until =
        MIN(ordinals.high, recorder->ordinal + (kept.high - level->coordinate) / row->step);
}

static void begin_iteration(Recorder *recorder, int index, gint64 coordinate) {
  const TraceLoop *loop = trace_loop(recorder->trace, index);
  Level *level = &recorder->levels[loop->depth];
  if (recorder->depth < loop->depth ||
      (loop->depth > 0 && recorder->levels[loop->depth - 1].loop != loop->parent)) {
    recorder->state = RECORDER_DISORDERED;
    return;
  }
  if (recorder->depth > loop->depth && level->loop == index)
    coordinate = MAX(coordinate, level->coordinate + 1);
  end_levels(recorder, loop->depth);
  Range kept = g_array_index(recorder->window->coordinates, Range, index);
  *level = (Level){index,
                   coordinate,
                   recorder->trace->count,
                   ++recorder->serial,
                   recorder->sources->len,
                   !range_holds(kept, coordinate) || (loop->depth > 0 && level[-1].is_outside)};
  recorder->depth++;
  begin_segment(recorder, !loop->is_innermost);
  if (loop->depth == 0 && coordinate > kept.high)
    recorder->state = RECORDER_PAST_WINDOW;
  else if (loop->is_innermost)
    begin_innermost(recorder, level, kept);
  release_held(recorder);
}

/* The usual case of begin_iteration: the next point of the same row. */
static inline bool go_straight(Recorder *recorder, int loop, gint64 coordinate) {
  if (recorder->ordinal >= recorder->straight_until)
    return false;
  Trace *trace = recorder->trace;
  Level *level = &recorder->levels[recorder->depth - 1];
  TraceRow *row = trace_row(trace, trace->rows->len - 1);
  if (loop != level->loop || MAX(coordinate - level->coordinate, 1) != row->step)
    return false;
  incoming_flush(&recorder->incoming, trace);
  level->coordinate += row->step;
  level->first_node = trace->count++;
  row->count++;
  recorder->ordinal++;
  recorder->stamp += 1 << STAMP_SHIFT;
  return true;
}

static void exit_loop(Recorder *recorder, Site site) {
  release_held(recorder);
  end_levels(recorder, trace_loop(recorder->trace, site.subject)->depth);
  begin_segment(recorder, site.kind == SITE_EXIT);
}

static gint64 signed_value(guint64 event) {
  return (gint64)(event << (64 - EVENT_VALUE_BITS)) >> (64 - EVENT_VALUE_BITS);
}

static void handle(Recorder *recorder, guint64 event) {
  Site *site = &g_array_index(recorder->sites, Site, event >> EVENT_VALUE_BITS);
  if (site->kind == SITE_ITERATE)
    begin_iteration(recorder, site->subject, signed_value(event));
  else if (site->kind == SITE_EXIT || site->kind == SITE_EXIT_LAST)
    exit_loop(recorder, *site);
  else if (site->kind == SITE_TEST)
    recorder->is_testing = true;
  else if (recorder->is_testing)
    g_array_append_val(recorder->held, event);
  else if (site->kind == SITE_GET)
    get_temporary(recorder, *site);
  else if (site->kind == SITE_SET)
    set_temporary(recorder, *site);
  else if (site->kind == SITE_SIZE)
    recorder->size = event & EVENT_VALUE_MASK;
  else if (site->kind == SITE_UNSEEN)
    site->was_reached |= recorder->stamp || choose_stamp(recorder);
  else if (site->kind <= SITE_CREATE)
    touch_range(recorder, *site, event & EVENT_VALUE_MASK);
}

/* Irregular accesses would each wait for memory, unless their cells are asked for early. */
static void prefetch_cells(Recorder *recorder, const guint64 *event, const guint64 *end) {
  const guint64 *ahead = MAX(recorder->prefetched, event);
  for (; ahead < end && ahead - event < PREFETCH_DISTANCE; ahead++) {
    const Cell *far = shadow_peek(recorder->shadow, *ahead & EVENT_VALUE_MASK);
    if (!far)
      continue;
    __builtin_prefetch(far);
    const Cell **near =
        &recorder->coming[recorder->coming_count++ % G_N_ELEMENTS(recorder->coming)];
    __builtin_prefetch(&recorder->shadow->pool[*near ? (*near)->older : 0]);
    *near = far;
  }
  recorder->prefetched = ahead;
}

static bool may_replay(const Recorder *recorder, const Replay *replay, const guint64 *event) {
  if (!replay->period)
    return false;
  for (guint i = 0; i < replay->access_count; i++) {
    const Temporary *value = replay->accesses[i].temporary;
    if (value && value->serial && (value->source_count || !passes_sources_on(recorder, value)))
      return false;
  }
  gint64 step = signed_value(event[replay->period]) - signed_value(*event);
  gint64 row_step = trace_row(recorder->trace, recorder->trace->rows->len - 1)->step;
  gint64 lead = signed_value(*event) - recorder->levels[recorder->depth - 1].coordinate;
  return step ? step == row_step && lead == 0 : row_step == 1;
}

/* The iteration of `event` has begun. Returns the last event that it handles. */
static const guint64 *replay_iterations(Recorder *recorder, const guint64 *event,
                                        const guint64 *end) {
  Trace *trace = recorder->trace;
  Level *level = &recorder->levels[recorder->depth - 1];
  Replay *replay = &recorder->replay;
  replay_find(replay, event, end,
              MIN(recorder->straight_until - recorder->ordinal + 1, G_MAXINT32));
  if (!may_replay(recorder, replay, event)) {
    recorder->replay_delay = MIN(2 * recorder->replay_delay + 1, MOST_REPLAY_DELAY);
    recorder->replay_from = recorder->ordinal + recorder->replay_delay;
    return event;
  }
  recorder->replay_delay = 0;
  Sink sink = sink_open(recorder);
  guint32 more = replay_run(replay, &sink) - 1;
  sink_close(&sink);
  recorder->stamp = sink.stamp;
  recorder->ordinal += more;
  trace_run(trace, trace->runs->len - 1)->count += more;
  TraceRow *row = trace_row(trace, trace->rows->len - 1);
  row->count += more;
  trace->count += more;
  level->first_node += more;
  level->coordinate += more * row->step;
  return event + (gsize)(more + 1) * replay->period - 1;
}

/* Handles the events that need no decisions, and returns the first that does. */
static const guint64 *handle_usual(Recorder *recorder, const guint64 *event, const guint64 *end) {
  const Site *sites = (const Site *)recorder->sites->data;
  const guint site_count = recorder->sites->len;
  Sink sink = sink_open(recorder);
  for (; event < end && *event >> EVENT_VALUE_BITS < site_count; event++) {
    Site site = sites[*event >> EVENT_VALUE_BITS];
    if (site.kind <= SITE_UPDATE) {
      Cell *cell = shadow_cell(sink.shadow, *event & EVENT_VALUE_MASK, site.bytes);
      if (!cell)
        break;
      touch_cell(&sink, cell, site);
      continue;
    }
    sink_close(&sink);
    if (site.kind == SITE_GET)
      get_temporary(recorder, site);
    else if (site.kind == SITE_SET)
      set_temporary(recorder, site);
    else if (site.kind != SITE_ITERATE ||
             !go_straight(recorder, site.subject, signed_value(*event)))
      return event;
    else if (trace_run(recorder->trace, recorder->trace->runs->len - 1)->count <= 2)
      prefetch_cells(recorder, event, end);
    else if (recorder->incoming.horizon && recorder->ordinal >= recorder->replay_from)
      event = replay_iterations(recorder, event, end);
    sink = sink_open(recorder);
  }
  sink_close(&sink);
  return event;
}

static void pass_on(Recorder *recorder) {
  pipeline_take(recorder->pipeline, recorder->trace);
  recorder->taken = recorder->trace->count;
  recorder->incoming.horizon = 0;
}

RecorderState recorder_feed(Recorder *recorder, const guint64 *events, gsize count) {
  recorder->prefetched = events;
  for (const guint64 *end = events + count; events < end && recorder->state == RECORDER_OPEN;
       events++) {
    if (recorder->stamp && !recorder->is_testing && !recorder->is_leading &&
        (events = handle_usual(recorder, events, end)) == end)
      break;
    /* A stray pointer in the program may have scribbled on its events. */
    if (*events >> EVENT_VALUE_BITS < recorder->sites->len)
      handle(recorder, *events);
  }
  if (recorder->trace->count - recorder->taken >= BATCH_ITERATIONS ||
      trace_bytes(recorder->trace) >= BATCH_BYTES)
    pass_on(recorder);
  if (recorder->state == RECORDER_OPEN)
    check_size(recorder);
  return recorder->state;
}

static bool fail_too_large(const Recorder *recorder, GError **error) {
  const Trace *trace = recorder->trace;
  gint64 start = MAX(recorder->window->ordinals.low, 1), half = (recorder->ordinal - start) / 2;
  g_autofree char *limit = trace->count > TRACE_MAX_ITERATIONS
                               ? g_strdup_printf("%d iterations", TRACE_MAX_ITERATIONS)
                               : g_strdup_printf("%zu MiB (--memory) after %u iterations",
                                                 recorder->memory_limit >> 20, trace->count);
  return fail(error, ERROR_INPUT,
              "the trace passed the limit of %s.\nNarrow it with --window %" G_GINT64_FORMAT
              "..%" G_GINT64_FORMAT " or --window %s=FIRST..LAST, or leave out inner loops with "
              "--depth.",
              limit, start, start + MAX(half, 0), trace_loop(trace, 0)->name);
}

bool recorder_finish(Recorder *recorder, GError **error) {
  if (recorder->state == RECORDER_TOO_LARGE)
    return fail_too_large(recorder, error);
  if (recorder->state != RECORDER_DISORDERED)
    end_levels(recorder, 0);
  if (recorder->state == RECORDER_DISORDERED)
    return fail(error, ERROR_INPUT,
                "the nest jumps back to a loop that had ended; trace that loop, or use --depth");
  end_node(recorder);
  pass_on(recorder);
  g_clear_pointer(&recorder->pipeline, pipeline_free);
  if (recorder->trace->count > 0)
    return true;
  return recorder->ordinal || recorder->state == RECORDER_PAST_WINDOW ||
                 recorder->levels[0].is_outside
             ? fail(error, ERROR_INPUT, "the window holds no iteration")
             : fail(error, ERROR_INPUT,
                    "the nest ran no iteration; --execution picks another time");
}
