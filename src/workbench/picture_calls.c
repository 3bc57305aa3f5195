/* The calls that only draw: chords, footprints and the iteration space. */
#include "trace/transform.h"
#include "transform/labels.h"
#include "workbench/chords.h"
#include "workbench/command.h"
#include "workbench/footprints.h"
#include "workbench/reshape.h"
#include "workbench/space.h"
#include "workbench/workbench.h"

enum { USUAL_WINDOW = 4, LONGEST_CHORD_WINDOW = 16, USUAL_SIZE = 5 };

typedef json_t *Picture(const Plan *plan, const json_t *request, GError **error);

static json_t *draw(const Plan *plan, Picture *picture, const json_t *request, GError **error) {
  if (!plan)
    return NULL;
  budget_start(plan->scop->ctx, PICTURE_BUDGET);
  g_autoptr(json_t) answer = picture(plan, request, error);
  bool is_spent = isl_ctx_last_error(plan->scop->ctx) == isl_error_quota;
  budget_end(plan->scop->ctx);
  if (answer && is_spent)
    fail(error, ERROR_INPUT, "these loops are too complex to draw within the budget");
  return is_spent ? NULL : g_steal_pointer(&answer);
}

/* The pieces from "first" up to "end"; all by default. */
static bool requested_pieces(const Plan *plan, const json_t *request, Nest *pieces,
                             GError **error) {
  int count = (int)plan->pieces->len, first = 0, end = count;
  if (!field_in_range(request, "first", 0, count - 1, &first, error) ||
      !field_in_range(request, "end", first + 1, count, &end, error))
    return false;
  *pieces = (Nest){first, end, 0};
  return true;
}

static json_t *chords_picture(const Plan *plan, const json_t *request, GError **error) {
  Nest pieces;
  IterationWindow window = {.count = USUAL_WINDOW};
  if (!requested_pieces(plan, request, &pieces, error) ||
      !field_in_range(request, "skipped", 0, LARGEST_SIZE, &window.skipped, error) ||
      !field_in_range(request, "count", 1, LONGEST_CHORD_WINDOW, &window.count, error))
    return NULL;
  g_autoptr(Sizes) sizes = sizes_new(plan->scop, json_object_get(request, "sizes"), 0);
  return chords_json(plan, pieces, sizes, window, error);
}

json_t *call_chords(const Request *request, GError **error) {
  return draw(requested_plan(request, error), chords_picture, request->fields, error);
}

static json_t *tiles_picture(const Plan *plan, const json_t *request,
                             GError **error G_GNUC_UNUSED) {
  g_autoptr(Sizes) sizes = sizes_new(plan->scop, json_object_get(request, "sizes"), 0);
  return footprints_json(plan, sizes);
}

/* With a "command", of the Plan that it would give. */
json_t *call_tiles(const Request *request, GError **error) {
  const Plan *plan = requested_plan(request, error);
  if (!plan)
    return NULL;
  json_t *refusal = NULL;
  g_autoptr(Plan) preview =
      command_preview(plan, field_text(request->fields, "command", ""), &refusal);
  return preview ? draw(preview, tiles_picture, request->fields, error)
                 : json_pack("{so}", "refusal", refusal);
}

/* The report, after the request's "matrix" and with the verdict on its "plane". Either of those may
   be refused, and the rest is still given. */
static json_t *report_on(const Trace *original, const json_t *request, GError **error) {
  const char *matrix_text = field_text(request, "matrix", ""),
             *plane = field_text(request, "plane", "");
  g_autoptr(GError) matrix_error = NULL, plane_error = NULL;
  g_autoptr(GArray) matrix = *matrix_text ? matrix_parse(original, "the matrix", matrix_text,
                                                         original->axis_count, &matrix_error)
                                          : NULL;
  g_autoptr(Trace) reshaped = matrix ? trace_transform(original, matrix, &matrix_error) : NULL;
  const Trace *trace = reshaped ? reshaped : original;
  g_autoptr(json_t) report = trace_report(trace);
  if (*plane)
    trace_report_add_plane(report, trace, plane, &plane_error);
  json_object_update_new(
      report,
      json_pack("{so so so}", "matrix", matrix_json(reshaped ? matrix : NULL, trace->axis_count),
                "matrix_problem", json_from_text(matrix_error ? matrix_error->message : NULL),
                "plane_problem", json_from_text(plane_error ? plane_error->message : NULL)));
  return trace_report_add_graph(report, trace, error) ? g_steal_pointer(&report) : NULL;
}

static bool requested_nest(const Plan *plan, const json_t *request, Nest *nest, GError **error) {
  if (!requested_pieces(plan, request, nest, error))
    return false;
  for (guint p = nest->first; p < nest->end; p++)
    if (!plan_piece(plan, p)->depth ||
        !pieces_common_depth(plan_piece(plan, nest->first), plan_piece(plan, p)))
      return fail(error, ERROR_USAGE, "the pieces must be in one loop");
  return true;
}

static json_t *space_picture(const Plan *plan, const json_t *request, GError **error) {
  Nest nest;
  int span = USUAL_SIZE;
  if (!requested_nest(plan, request, &nest, error) ||
      !field_in_range(request, "span", 1, MAX_DRAWN_ITERATIONS, &span, error))
    return NULL;
  const json_t *wanted = json_object_get(request, "sizes");
  g_autoptr(Sizes) sizes = sizes_new(plan->scop, wanted, USUAL_SIZE);
  /* Sizes that the user has not chosen may give too many iterations; then every loop is cut. */
  bool is_chosen = json_object_size(wanted);
  g_autoptr(Trace) trace =
      space_of_nest(plan, nest, sizes, (IterationWindow){0, span, true}, is_chosen ? error : NULL);
  if (!trace && !is_chosen)
    trace = space_of_nest(plan, nest, sizes, (IterationWindow){0, span, false}, error);
  if (!trace)
    return NULL;
  json_object_set_new(trace->about, "sizes", sizes_json(sizes));
  return report_on(trace, request, error);
}

/* Of the model, or of what the task with the id "trace" has recorded. */
json_t *call_space(const Request *request, GError **error) {
  long task = field_number(request->fields, "trace", 0);
  if (!task)
    return draw(requested_plan(request, error), space_picture, request->fields, error);
  const Trace *recorded = runner_trace(&request->workbench->runner, task);
  if (recorded)
    return report_on(recorded, request->fields, error);
  fail(error, ERROR_INPUT, "Later traces have taken the place of this one; trace it again.");
  return NULL;
}

static json_t *matrix_picture(const Plan *plan, const json_t *request, GError **error) {
  Nest pieces;
  if (!requested_nest(plan, request, &pieces, error))
    return NULL;
  Nest nest = plan_nest(plan, pieces.first, 0);
  if (nest.first != pieces.first || nest.end != pieces.end) {
    fail(error, ERROR_INPUT, "A step needs a matrix for the whole nest; press Show all first.");
    return NULL;
  }
  g_autoptr(Trace) frame = space_frame(plan, nest, error);
  g_autoptr(GArray) matrix =
      frame ? matrix_parse(frame, "the matrix", field_text(request, "matrix", ""),
                           frame->axis_count, error)
            : NULL;
  char *command = matrix ? reshape_command(plan, nest, matrix, error) : NULL;
  return command ? json_pack("{so}", "command", json_from_owned_text(command)) : NULL;
}

/* The command that takes a "matrix" of the picture as a step. */
json_t *call_matrix(const Request *request, GError **error) {
  return draw(requested_plan(request, error), matrix_picture, request->fields, error);
}

static json_t *sweep_picture(const Plan *plan, const json_t *request, GError **error) {
  Nest nest;
  return requested_nest(plan, request, &nest, error) ? space_sweep(plan, nest) : NULL;
}

json_t *call_sweep(const Request *request, GError **error) {
  return draw(requested_plan(request, error), sweep_picture, request->fields, error);
}
