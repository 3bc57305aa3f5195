/* The cost model: T = I/O + communication + computation, less the I/O that computation hides. It
   counts what the run-time will move, in closed form, so that its own time is the same at any size.
 */
#include "outofcore/tiling.h"
#include "support/files.h"

#include <jansson.h>
#include <math.h>

enum { COSTS_VERSION = 1 };

static const double pass_seconds = 5e-3;           /* to open, sync and checkpoint */
static const double tile_seconds = 1e-4;           /* to start threads */
static const double memory_bytes_per_second = 8e9; /* each tile brings its windows into the cache */
static const double hidden_share = 0.75;           /* I/O takes some of the processor too */

Costs costs_default(void) {
  return (Costs){.call_seconds = 2e-5,
                 .disk_bytes_per_second = 1e9,
                 .message_seconds = 1e-5,
                 .network_bytes_per_second = 5e9,
                 .iteration_seconds = 1e-9,
                 .storage_bytes_per_second = INFINITY};
}

bool costs_read(Costs *costs, const char *path, GError **error) {
  g_autoptr(GString) text = file_read(path, error);
  if (!text)
    return false;
  json_error_t cause;
  json_auto_t *json = json_loads(text->str + byte_order_mark_length(text), 0, &cause);
  if (!json)
    return fail(error, ERROR_INPUT, "%s:%d:%d: %s", path, cause.line, cause.column, cause.text);
  int version = COSTS_VERSION;
  if (json_unpack_ex(json, &cause, JSON_STRICT, "{s?i s?F s?F s?F s?F s?F s?F}", "version",
                     &version, "call_seconds", &costs->call_seconds, "disk_bytes_per_second",
                     &costs->disk_bytes_per_second, "message_seconds", &costs->message_seconds,
                     "network_bytes_per_second", &costs->network_bytes_per_second,
                     "iteration_seconds", &costs->iteration_seconds, "storage_bytes_per_second",
                     &costs->storage_bytes_per_second) != 0)
    return fail(error, ERROR_INPUT, "%s: %s", path, cause.text);
  const char *key;
  json_t *value;
  json_object_foreach(json, key, value) {
    if (json_number_value(value) <= 0)
      return fail(error, ERROR_INPUT, "%s: %s must be positive", path, key);
  }
  return version == COSTS_VERSION ||
         fail(error, ERROR_INPUT, "%s has version %d; version %d is known", path, version,
              COSTS_VERSION);
}

/* A window with what the model needs to know about it. */
typedef struct {
  const Stage *stage;
  const Window *window;
  const Footprint *footprint;
  const Layout *layout;
  const Platform *platform;
} Stream;

static Stream stream_of(const TiledGroup *tiled, const Platform *platform, int w) {
  const Footprint *footprint = tiled->group->footprints->pdata[w];
  return (Stream){&tiled->stage, &tiled->stage.windows[w], footprint, &footprint->array->layout,
                  platform};
}

/* The dimension that moves with an axis, or -1. */
static int dimension_on(const Stream *stream, int axis) {
  for (int d = 0; d < stream->layout->rank; d++)
    if (stream->window->extents[d].step && stream->window->extents[d].axis == axis)
      return d;
  return -1;
}

static double overlap_of(const Extent *extent) {
  return (double)(extent->length - ABS(extent->step));
}

/* How many tiles along an axis hold the average cell. */
static double visits(const Stream *stream, int axis) {
  double count = (double)stream->stage->counts[axis];
  int d = dimension_on(stream, axis);
  if (d < 0)
    return count;
  const Extent *extent = &stream->window->extents[d];
  double span = (double)interval_length(stream->footprint->sides[d].span);
  return 1 + overlap_of(extent) * fmin(1 / fabs((double)extent->step), (count - 1) / span);
}

static double held_bytes(const Stream *stream) {
  double bytes = (double)stream->layout->element_bytes;
  for (int d = 0; d < stream->layout->rank; d++)
    bytes *= (double)interval_length(stream->footprint->sides[d].held);
  return bytes;
}

/* The average number of cells that one transfer takes from a line along dimension k. */
static double run_length(const Stream *stream, int k) {
  double length = (double)interval_length(stream->footprint->sides[k].held), pieces = 1,
         widening = 1;
  for (int d = 0; d < stream->layout->rank; d++) {
    const Extent *extent = &stream->window->extents[d];
    double slope = (double)ABS(extent->skew[k] + (d == k));
    if (!extent->step || slope == 0)
      continue;
    pieces += fmin((double)stream->stage->counts[extent->axis] - 1,
                   slope * (length - 1) / fabs((double)extent->step));
    if (!stream->window->is_written && extent->axis < stream->stage->axis_count - 1)
      widening = fmax(widening, visits(stream, extent->axis));
  }
  return fmax(1, fmin(length, length / pieces * widening));
}

/* Adds the calls for `runs` stretches of a file, each of `bytes`. Direct I/O reads whole blocks,
   and writes the ends of a long stretch on their own. */
static void add_runs(Traffic *traffic, const Platform *platform, double runs, double bytes,
                     bool writes) {
  double calls = bytes > CHUNK ? bytes / CHUNK + 0.5 : 1;
  if (writes) {
    traffic->write_calls += runs * (calls + (!platform->uses_mpi && bytes >= SHORT_WRITE ? 2 : 0));
    traffic->bytes_written += runs * bytes;
  } else {
    traffic->read_calls += runs * calls;
    traffic->bytes_read += runs * (bytes + (platform->uses_mpi ? 0 : BLOCK));
  }
}

/* The paper's I/O constraint, for either order (Theorem 3: the chain vectors are the same). */
static void add_transfers(Traffic *traffic, const Stream *stream, double times, bool is_fortran,
                          bool writes) {
  const Layout *layout = stream->layout;
  double stride = (double)layout->element_bytes, useful = stride, spanned = stride;
  for (int i = 0; i < layout->rank; i++) {
    int k = is_fortran ? i : layout->rank - 1 - i;
    double run = run_length(stream, k);
    useful *= run;
    spanned = stride * run;
    stride *= (double)layout->shape[k];
    if (stride - spanned > (writes ? 0 : BLOCK))
      break;
  }
  add_runs(traffic, stream->platform, times * held_bytes(stream) / useful, spanned, writes);
}

/* A window that is only read is fetched anew for each tile, except for what the tile before had. */
static double reads_per_pass(const Stream *stream) {
  int innermost = stream->stage->axis_count - 1, last_moving = innermost;
  while (last_moving > 0 && dimension_on(stream, last_moving) < 0)
    last_moving--;
  double ranks = fmin(stream->platform->ranks, (double)stream->stage->counts[1]);
  double times = last_moving ? 1 : ranks;
  for (int axis = 1; axis <= last_moving; axis++)
    times *= axis < innermost || (axis == 1 && ranks > 1) ? visits(stream, axis)
                                                          : fmin(1, visits(stream, axis));
  return times;
}

static void add_window_traffic(Traffic *traffic, const Stream *stream) {
  const Footprint *footprint = stream->footprint;
  const DiskArray *array = footprint->array;
  double passes = (double)stream->stage->counts[0];
  bool stored = array->layout.is_fortran;
  bool working = stored != stream->platform->turns_working_files[array->index];
  if (footprint->is_written) {
    if (!footprint->is_overwritten && (footprint->follows_writer || array->has_input))
      add_transfers(traffic, stream, 1, footprint->follows_writer ? working : stored, false);
    add_transfers(traffic, stream, passes - 1, working, false);
    add_transfers(traffic, stream, passes - 1, working, true);
    add_transfers(traffic, stream, 1, footprint->precedes_writer ? working : stored, true);
  } else if (array->has_input || array->is_written) {
    bool is_working = footprint->precedes_writer && (footprint->follows_writer || passes > 1);
    add_transfers(traffic, stream, visits(stream, 0) * reads_per_pass(stream),
                  is_working ? working : stored, false);
  }
}

/* What passes between neighbouring tiles across one axis, in one pass. */
typedef struct {
  double bytes, parcels;
  double slab_bytes;    /* the most that lies between two layers of tiles */
  double waiting_bytes; /* in memory, at the receiver and the sender */
  double lag;           /* the tiles that the sender runs before the receiver can start */
} Boundary;

static double tiles_from(const Stage *stage, int axis) {
  double tiles = 1;
  for (; axis < stage->axis_count; axis++)
    tiles *= (double)stage->counts[axis];
  return tiles;
}

/* A cell is sent on by the last tile that holds it and wanted by the first. Returns how many tiles
   apart those can be, along the first inner axis on which they differ. */
static double find_lookahead(const TiledGroup *tiled, int axis, int *inner) {
  const Stage *stage = &tiled->stage;
  for (*inner = axis + 1; *inner < stage->axis_count; ++*inner) {
    double tiles = 1;
    for (int w = 0; w < stage->window_count; w++) {
      Stream stream = stream_of(tiled, NULL, w);
      if (!stream.window->is_written || visits(&stream, axis) == 1)
        continue;
      int d = dimension_on(&stream, *inner);
      const Extent *extent = &stream.window->extents[MAX(d, 0)];
      tiles =
          fmax(tiles, d < 0 ? INFINITY : ceil(overlap_of(extent) / fabs((double)extent->step)) + 1);
    }
    if (tiles > 1)
      return fmin(tiles, (double)stage->counts[*inner]);
  }
  return 1;
}

static void add_to_boundary(Boundary *boundary, const Stream *stream, int axis, int inner,
                            double lookahead) {
  double crossings = visits(stream, axis) - 1, layers = (double)stream->stage->counts[axis] - 1;
  if (!stream->window->is_written || crossings <= 0)
    return;
  double face = (double)stream->layout->element_bytes, waiting = face, slab = face;
  double parcel = face, faces = layers;
  for (int d = 0; d < stream->layout->rank; d++) {
    const Extent *extent = &stream->window->extents[d];
    double length = extent->axis == axis ? overlap_of(extent) : (double)extent->length;
    double step = fabs((double)extent->step), count = (double)stream->stage->counts[extent->axis];
    double whole = fmin(length + (count - 1) * step,
                        (double)interval_length(stream->footprint->sides[d].span));
    face *= length;
    parcel *= extent->axis > axis ? step : length;
    slab *= extent->axis > axis ? whole : length;
    waiting *= extent->axis > inner    ? whole
               : extent->axis == inner ? fmin(whole, length + (lookahead - 1) * step)
                                       : length;
    if (extent->axis > axis)
      layers *= fmin(count, (double)stream->layout->shape[d] / step + 1);
  }
  for (int outer = 1; outer < axis; outer++) {
    crossings *= visits(stream, outer);
    layers *= (double)stream->stage->counts[outer];
    faces *= (double)stream->stage->counts[outer];
  }
  boundary->bytes += held_bytes(stream) * crossings;
  /* A skewed face lies partly outside the array, and nothing is sent for that part. */
  boundary->parcels =
      fmax(boundary->parcels, fmin(layers, held_bytes(stream) * crossings / parcel + faces));
  boundary->slab_bytes += slab;
  boundary->waiting_bytes += waiting + face;
}

static Boundary boundary_across(const TiledGroup *tiled, const Platform *platform, int axis) {
  Boundary boundary = {0};
  int inner;
  double lookahead = find_lookahead(tiled, axis, &inner);
  for (int w = 0; w < tiled->stage.window_count; w++) {
    Stream stream = stream_of(tiled, platform, w);
    add_to_boundary(&boundary, &stream, axis, inner, lookahead);
  }
  boundary.lag = boundary.bytes > 0 ? lookahead * tiles_from(&tiled->stage, inner + 1) : 0;
  return boundary;
}

/* Returns the pipeline's lag. A strip's boundary goes to the next rank, or after the last rank to a
   spill. The innermost axis needs neither, unless it is the strips' own. */
static double add_boundaries(Estimate *estimate, Traffic *traffic, const TiledGroup *tiled,
                             const Platform *platform) {
  const Stage *stage = &tiled->stage;
  double passes = (double)stage->counts[0], strips = (double)stage->counts[1], lag = 0;
  for (int axis = 1; axis < MAX(2, stage->axis_count - 1); axis++) {
    Boundary boundary = boundary_across(tiled, platform, axis);
    if (boundary.bytes == 0)
      continue;
    double spilled = axis > 1 ? 1 : (ceil(strips / platform->ranks) - 1) / (strips - 1);
    traffic->messages += passes * boundary.parcels * (1 - spilled);
    traffic->message_bytes += passes * boundary.bytes * (1 - spilled);
    for (int writes = 0; writes < 2 && (stage->axis_count > 2 || platform->ranks > 1); writes++)
      add_runs(traffic, platform, passes * boundary.parcels * spilled,
               boundary.bytes / boundary.parcels, writes);
    estimate->memory_bytes += boundary.waiting_bytes;
    estimate->spill_bytes += boundary.slab_bytes * (axis > 1 ? 2 * platform->ranks : 3);
    lag = axis == 1 ? boundary.lag : lag;
  }
  return lag;
}

/* The part of a strip's time for which the next rank waits. Skewed strips cross the array's edge
   at different tiles, which adds a triangle; and fewer of their tiles have any work. */
static double waiting_share(const TiledGroup *tiled, double lag) {
  const Tiling *tiling = &tiled->tiling;
  double share = lag / tiles_from(&tiled->stage, 2), width = (double)tiling->sizes[1],
         triangles = 0;
  for (int axis = 2; lag > 0 && axis < tiling->axis_count; axis++) {
    const Cut *strips = &tiled->group->cuts[tiling->coordinates[1]];
    const Cut *tiles = &tiled->group->cuts[tiling->coordinates[axis]];
    double lean = (double)tiles->normal[tiling->coordinates[1]];
    double length = (double)interval_length(tiles->heights);
    double filled = fmax(1, length - lean * (double)interval_length(strips->heights));
    share *= length / filled;
    triangles += lean * width / filled / 2;
    if (strips->normal[tiling->coordinates[axis]])
      triangles += width / ((double)strips->normal[tiling->coordinates[axis]] * length) / 2;
  }
  return fmin(1, share + triangles);
}

static double disk_seconds(const Traffic *traffic, const Costs *costs) {
  return (traffic->read_calls + traffic->write_calls) * costs->call_seconds +
         (traffic->bytes_read + traffic->bytes_written) / costs->disk_bytes_per_second;
}

static void traffic_add(Traffic *total, const Traffic *part) {
  *total =
      (Traffic){total->read_calls + part->read_calls,   total->bytes_read + part->bytes_read,
                total->write_calls + part->write_calls, total->bytes_written + part->bytes_written,
                total->messages + part->messages,       total->message_bytes + part->message_bytes};
}

static double buffer_bytes(const Stream *stream) {
  double bytes = (double)stream->layout->element_bytes;
  for (int d = 0; d < stream->layout->rank; d++)
    bytes *= (double)stream->window->extents[d].pitch;
  return bytes + (stream->window->mirrors_file ? 2 * BLOCK : 0);
}

static double count_instances(const Group *group) {
  double instances = 0;
  for (int i = group->first; i < group->end; i++)
    instances += ((FixedStatement *)group->problem->statements->pdata[i])->instances;
  return instances;
}

void tiled_estimate(TiledGroup *tiled, const Platform *platform) {
  Stage *stage = &tiled->stage;
  const Costs *costs = &platform->costs;
  Estimate estimate = {0};
  Traffic overlapped = {0}, waited_for = {0};
  double tile_bytes = 0, tiles = tiles_from(stage, 0), instances = count_instances(tiled->group);
  for (int w = 0; w < stage->window_count; w++) {
    Stream stream = stream_of(tiled, platform, w);
    add_window_traffic(stream.window->buffers == 2 ? &overlapped : &waited_for, &stream);
    tile_bytes += buffer_bytes(&stream);
    estimate.memory_bytes += stream.window->buffers * ceil(buffer_bytes(&stream) / BLOCK) * BLOCK;
  }
  double lag = add_boundaries(&estimate, &waited_for, tiled, platform);
  traffic_add(&estimate.traffic, &overlapped);
  traffic_add(&estimate.traffic, &waited_for);
  stage->tile_iterations = instances / tiles;

  /* The busiest rank has a strip in each round, and waits for the pipeline to fill. */
  double strips = (double)stage->counts[1], rounds = ceil(strips / platform->ranks);
  double in_strip = tiles_from(stage, 2);
  double share = (rounds + (strips - rounds) * waiting_share(tiled, lag)) / strips;
  const Traffic *traffic = &estimate.traffic;
  double storage = (traffic->bytes_read + traffic->bytes_written) / costs->storage_bytes_per_second;
  estimate.io_seconds =
      fmax(share * disk_seconds(traffic, costs), storage) + (double)stage->counts[0] * pass_seconds;
  estimate.communication_seconds =
      share * (traffic->messages * costs->message_seconds +
               traffic->message_bytes / costs->network_bytes_per_second);
  estimate.computation_seconds =
      share * (instances * costs->iteration_seconds +
               tiles * (tile_seconds + tile_bytes / memory_bytes_per_second));
  estimate.overlap_seconds =
      hidden_share * (1 - 1 / (rounds * in_strip)) *
      fmin(share * disk_seconds(&overlapped, costs), share * instances * costs->iteration_seconds);
  tiled->estimate = estimate;
}

void estimate_add(Estimate *total, const Estimate *part) {
  traffic_add(&total->traffic, &part->traffic);
  total->io_seconds += part->io_seconds;
  total->communication_seconds += part->communication_seconds;
  total->computation_seconds += part->computation_seconds;
  total->overlap_seconds += part->overlap_seconds;
  total->memory_bytes = fmax(total->memory_bytes, part->memory_bytes);
  total->spill_bytes = fmax(total->spill_bytes, part->spill_bytes);
}
