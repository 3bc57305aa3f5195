/* The plan as JSON. Matrices are lists of rows. */
#include "frontend/print.h"
#include "outofcore/report.h"

#include <math.h>

enum { PLAN_VERSION = 1 };

static json_t *numbers(const long *values, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    json_array_append_new(list, json_integer(values[i]));
  return list;
}

static json_t *spelled(const Reference *reference) {
  g_autofree char *text = expression_text(reference->access->node, NULL, NULL);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

static int line_of(const Problem *problem, const FixedStatement *fixed) {
  return (int)source_locate(problem->source, fixed->statement->node).line;
}

static void add_once(json_t *list, json_t *item) {
  for (size_t i = 0; i < json_array_size(list); i++)
    if (json_equal(json_array_get(list, i), item)) {
      json_decref(item);
      return;
    }
  json_array_append_new(list, item);
}

static json_t *chains_json(const Group *group) {
  json_t *chains = json_array();
  for_each (Chain, chain, group->chains)
    if (chain->write->array->model->dimensions->len)
      add_once(chains,
               json_pack("{soso so}", "from", spelled(chain->read), "to", spelled(chain->write),
                         "vector", numbers(chain->vector, chain->write->array->layout.rank)));
  return chains;
}

static void add_reuses(json_t *stage, const Group *group, int rank) {
  json_t *list = json_array(), *matrix = json_array();
  json_auto_t *columns = json_array();
  const GPtrArray *reuses = group_reuses(group);
  for_each (Reuse, reuse, reuses) {
    const FixedDependence *dependence = reuse->dependence;
    json_t *chain = numbers(reuse->chain, dependence->from->array->layout.rank);
    add_once(list, json_pack("{ss so so so so sb}", "kind",
                             dependence->kind == DEPENDENCE_FLOW ? "flow" : "anti", "from",
                             spelled(dependence->from), "to", spelled(dependence->to), "vector",
                             numbers(reuse->distance, dependence->source->statement->depth),
                             "chain", chain, "effective", reuse->is_effective));
    if (reuse->is_effective && dependence->from->array->layout.rank == rank)
      add_once(columns, numbers(reuse->chain, rank));
  }
  for (int d = 0; d < rank && json_array_size(columns); d++) {
    json_t *row = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++)
      json_array_append(row, json_array_get(json_array_get(columns, i), d));
    json_array_append_new(matrix, row);
  }
  json_object_set_new(stage, "reuse_vectors", list);
  json_object_set_new(stage, "U", matrix);
}

/* Row d of H is the normal of the faces across dimension d, over the distance between them. An
   uncut dimension has one tile, as long as the array. Its normals are unit triangular up to their
   order, N = I + S, so N^-1 = I - S + S^2 - ... ends. */
static void add_tile_matrices(json_t *object, const Footprint *footprint, const Window *window) {
  int rank = footprint->array->layout.rank;
  long sizes[MAX_RANK];
  json_t *h = json_array(), *columns[MAX_RANK], *p = json_array();
  for (int d = 0; d < rank; d++) {
    const Side *side = &footprint->sides[d];
    sizes[d] = window->extents[d].step
                   ? window->extents[d].step
                   : interval_length(side->span) * (side->multiple < 0 ? -1 : 1);
    json_t *row = json_array();
    for (int e = 0; e < rank; e++)
      json_array_append_new(row,
                            json_real((double)(side->skew[e] + (e == d)) / (double)sizes[d] + 0.0));
    json_array_append_new(h, row);
    json_array_append_new(p, columns[d] = json_array());
  }
  for (int column = 0; column < rank; column++) {
    long edge[MAX_RANK] = {0};
    for (int round = 0; round < rank; round++)
      for (int d = 0; d < rank; d++) {
        edge[d] = d == column ? sizes[d] : 0;
        for (int e = 0; e < rank; e++)
          edge[d] -= footprint->sides[d].skew[e] * edge[e];
      }
    for (int d = 0; d < rank; d++)
      json_array_append_new(columns[d], json_integer(edge[d]));
  }
  json_object_set_new(object, "P", p);
  json_object_set_new(object, "H", h);
}

static json_t *window_json(const Footprint *footprint, const Window *window) {
  long lengths[MAX_RANK];
  for (int d = 0; d < footprint->array->layout.rank; d++)
    lengths[d] = window->extents[d].length;
  json_t *object = json_pack(
      "{ss sb so si}", "array", footprint->array->name, "written", footprint->is_written, "buffer",
      numbers(lengths, footprint->array->layout.rank), "buffers", window->buffers);
  add_tile_matrices(object, footprint, window);
  return object;
}

static json_t *axes_json(const TiledGroup *tiled, const Tiling *tiling) {
  const Group *group = tiled->group;
  json_t *axes = json_array();
  for (int axis = 1; axis < tiling->axis_count && tiling->coordinates[axis] >= 0; axis++) {
    const Cut *cut = &group->cuts[tiling->coordinates[axis]];
    long normal[MAX_DEPTH];
    const char *names[MAX_DEPTH];
    g_autoptr(isl_aff) height =
        isl_aff_zero_on_domain_space(isl_set_get_space(group->leader->domain));
    for (int c = 0; c < group->depth; c++) {
      const Loop *loop = group->leader->statement->loops[c];
      normal[c] = (cut->normal[c] + (c == 0 ? cut->time_skew : 0)) * loop->direction;
      names[c] = loop->name;
      height = isl_aff_set_coefficient_si(height, isl_dim_in, c, (int)normal[c]);
    }
    g_autofree char *text = affine_text(height, AS_FORMULA(names));
    json_t *object =
        json_pack("{ss so so sI sI}", "cut", text, "normal", numbers(normal, group->depth),
                  "shifts", numbers(cut->shifts, group->end - group->first), "size",
                  (json_int_t)tiling->sizes[axis], "least_size", (json_int_t)cut->reach);
    if (tiling == &tiled->tiling)
      json_object_set_new(object, "tiles", json_integer(tiled->stage.counts[axis]));
    json_array_append_new(axes, object);
  }
  return axes;
}

static json_t *count(double value) { return json_integer((json_int_t)fmin(round(value), 9e18)); }

static json_t *estimate_json(const Estimate *estimate) {
  const Traffic *traffic = &estimate->traffic;
  return json_pack(
      "{so so so so so so so sf sf sf sf sf}", "read_calls", count(traffic->read_calls),
      "bytes_read", count(traffic->bytes_read), "write_calls", count(traffic->write_calls),
      "bytes_written", count(traffic->bytes_written), "messages", count(traffic->messages),
      "message_bytes", count(traffic->message_bytes), "memory_bytes", count(estimate->memory_bytes),
      "io_seconds", estimate->io_seconds, "communication_seconds", estimate->communication_seconds,
      "computation_seconds", estimate->computation_seconds, "overlap_seconds",
      estimate->overlap_seconds, "seconds", estimate_seconds(estimate));
}

static json_t *tiled_json(const TiledGroup *tiled) {
  const Group *group = tiled->group;
  json_t *lines = json_array(), *loops = json_array(), *windows = json_array();
  for_each_in_group(fixed, group)
      json_array_append_new(lines, json_integer(line_of(group->problem, fixed)));
  for (int c = 0; c < group->depth; c++)
    json_array_append_new(loops, json_string(group->leader->statement->loops[c]->name));
  for_each (Footprint, footprint, group->footprints)
    json_array_append_new(windows, window_json(footprint, &tiled->stage.windows[footprint_index]));
  json_t *stage =
      json_pack("{so so sI so* sb so so so so}", "lines", lines, "loops", loops, "passes",
                (json_int_t)tiled->stage.counts[0], "steps_per_pass",
                group->timing == TIMING_NONE ? NULL : json_integer(tiled->tiling.sizes[0]),
                "shares_passes", tiled->stage.shares_passes, "chain_vectors", chains_json(group),
                "axes", axes_json(tiled, &tiled->tiling), "windows", windows, "predicted",
                estimate_json(&tiled->estimate));
  const Footprint *main = group_main_footprint(group);
  guint w;
  add_reuses(stage, group, main ? main->array->layout.rank : 0);
  if (g_ptr_array_find(group->footprints, main, &w)) {
    json_object_set_new(stage, "array", json_string(main->array->name));
    add_tile_matrices(stage, main, &tiled->stage.windows[w]);
  }
  if (isfinite(tiled->first_guess_seconds))
    json_object_set_new(stage, "heuristic",
                        json_pack("{so sf}", "axes", axes_json(tiled, &tiled->first_guess),
                                  "seconds", tiled->first_guess_seconds));
  return stage;
}

static json_t *array_json(const JobPlan *job, const DiskArray *array) {
  const Layout *stored = &array->stored;
  char type[NPY_TEXT_SIZE];
  bool is_turned = job->platform.turns_working_files[array->index];
  return json_pack("{ss ss so sI ss ss sb sb}", "name", array->name, "type",
                   layout_type_text(stored, type), "shape", numbers(stored->shape, stored->rank),
                   "bytes", (json_int_t)layout_bytes(stored), "order",
                   stored->is_fortran ? "F" : "C", "working_order",
                   stored->is_fortran != is_turned ? "F" : "C", "input", array->has_input, "result",
                   array->is_result);
}

json_t *job_json(const JobPlan *job) {
  json_t *arrays = json_array(), *stages = json_array();
  for_each (DiskArray, array, job->problem->arrays)
    json_array_append_new(arrays, array_json(job, array));
  for_each (TiledGroup, tiled, job->stages)
    json_array_append_new(stages, tiled_json(tiled));
  return json_pack("{si ss sI si so so so}", "version", PLAN_VERSION, "function",
                   job->problem->function->name, "memory", (json_int_t)job->platform.memory,
                   "ranks", job->platform.ranks, "arrays", arrays, "stages", stages, "predicted",
                   estimate_json(&job->total));
}
