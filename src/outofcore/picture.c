/* Draws each stage's tiles on the two dimensions of its main array that are cut most, as they lie
   in a pass's first time step. Further dimensions are at subscript 0. */
#include "outofcore/report.h"

#include <math.h>

enum { SIDE = 440, LEFT = 70, TOP = 76, PANEL = 560, WIDTH = 760, MOST_TILES = 48, ARROW = 26 };

typedef struct {
  GString *text;
  const TiledGroup *tiled;
  const Footprint *footprint;
  const Window *window;
  int dimensions[2]; /* down, then across; -1 for none */
  double extents[2]; /* of the part that is shown */
} Panel;

static const Extent *extent_at(const Panel *panel, int i) {
  static const Extent uncut = {0};
  return panel->dimensions[i] < 0 ? &uncut : &panel->window->extents[panel->dimensions[i]];
}

static void choose_dimensions(Panel *panel) {
  const Layout *layout = &panel->footprint->array->layout;
  int first = 0, second = layout->rank - 1;
  for (int d = layout->rank - 1; d >= 0; d--)
    first = panel->window->extents[d].step ? d : first;
  for (int d = 0; d < layout->rank; d++)
    second = d != first && (panel->window->extents[d].step || second == first) ? d : second;
  panel->dimensions[0] = first == second ? -1 : MIN(first, second);
  panel->dimensions[1] = MAX(first, second);
  for (int i = 0; i < 2; i++) {
    double step = fabs((double)extent_at(panel, i)->step);
    double whole = panel->dimensions[i] < 0 ? 1 : (double)layout->shape[panel->dimensions[i]];
    panel->extents[i] = step > 0 ? fmin(whole, MOST_TILES * step) : whole;
  }
}

/* The weight of the other dimension that is shown, in y[i]. */
static double skew_at(const Panel *panel, int i) {
  return panel->dimensions[!i] < 0 ? 0 : (double)extent_at(panel, i)->skew[panel->dimensions[!i]];
}

/* The y at which a tile starts, without its halo. */
static double border(const Panel *panel, int i, long tile) {
  const Extent *extent = extent_at(panel, i);
  if (!extent->step)
    return (double)tile * panel->extents[i];
  const Side *side = &panel->footprint->sides[panel->dimensions[i]];
  long lowest = panel->tiled->group->cuts[side->coordinate].heights.low;
  long middle = (side->residual.low + side->residual.high) / 2;
  return (double)(side->multiple * lowest + middle + extent->step * tile + (extent->step < 0));
}

/* The tiles that reach the part that is shown. */
static Interval tiles_shown(const Panel *panel, int i) {
  const Extent *extent = extent_at(panel, i);
  if (!extent->step)
    return (Interval){0, 0};
  double lean = skew_at(panel, i) * panel->extents[!i];
  double from = (fmin(0, lean) - border(panel, i, 0)) / (double)extent->step;
  double to = (panel->extents[i] + fmax(0, lean) - border(panel, i, 0)) / (double)extent->step;
  long first = (long)floor(fmin(from, to));
  return (Interval){first, MIN((long)floor(fmax(from, to)), first + 8L * MOST_TILES)};
}

static void put_tile(const Panel *panel, const long *tile, int ranks) {
  static const char *const colours[] = {"#4e79a7", "#f28e2b", "#59a14f", "#e15759",
                                        "#76b7b2", "#edc948", "#b07aa1", "#9c755f"};
  long strip = 0;
  for (int i = 0; i < 2; i++)
    if (extent_at(panel, i)->axis == 1)
      strip = CLAMP(tile[i], 0, panel->tiled->stage.counts[1] - 1);
  g_string_append(panel->text, "<polygon points=\"");
  for (int corner = 0; corner < 4; corner++) {
    double down = border(panel, 0, tile[0] + corner / 2);
    double across = border(panel, 1, tile[1] + (corner == 1 || corner == 2));
    g_string_append_printf(panel->text, "%.1f,%.1f ",
                           (across - skew_at(panel, 1) * down) * SIDE / panel->extents[1],
                           (down - skew_at(panel, 0) * across) * SIDE / panel->extents[0]);
  }
  g_string_append_printf(panel->text, "\" fill=\"%s\" fill-opacity=\"%s\"/>\n",
                         colours[strip % ranks % G_N_ELEMENTS(colours)],
                         strip / ranks % 2 ? ".45" : ".8");
}

G_GNUC_PRINTF(5, 6)
static void put_label(GString *text, int x, int y, const char *anchor, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *label = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append_printf(text, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y,
                         anchor, label);
}

static void put_chains(const Panel *panel) {
  enum { CENTRE_X = 630, CENTRE_Y = 190, FURTHEST = 3 };
  bool has_any = false;
  for_each (Chain, chain, panel->tiled->group->chains) {
    long down = panel->dimensions[0] < 0 ? 0 : chain->vector[panel->dimensions[0]];
    long across = chain->vector[panel->dimensions[1]];
    if (chain->write->array->layout.rank != panel->footprint->array->layout.rank ||
        (!down && !across))
      continue;
    double scale = ARROW * fmin(2, (double)FURTHEST / (double)MAX(ABS(down), ABS(across)));
    g_string_append_printf(
        panel->text, "<path d=\"M%d,%d l%.1f,%.1f\" stroke=\"#222\" marker-end=\"url(#tip)\"/>\n",
        CENTRE_X, CENTRE_Y, scale * (double)across, scale * (double)down);
    has_any = true;
  }
  if (has_any)
    put_label(panel->text, CENTRE_X, TOP + 12, "middle", "%s", "chain vectors");
}

static void put_panel(Panel *panel, int number, int ranks) {
  const Stage *stage = &panel->tiled->stage;
  const DiskArray *array = panel->footprint->array;
  GString *text = panel->text;
  choose_dimensions(panel);
  char shape[NPY_TEXT_SIZE];
  put_label(text, LEFT, 24, "start", "Stage %d: tiles of %s %s, %s order", number, array->name,
            layout_shape_text(&array->layout, shape), array->layout.is_fortran ? "Fortran" : "C");
  put_label(text, LEFT, 44, "start", "%ld pass%s over %ld strip%s; %s", stage->counts[0],
            stage->counts[0] > 1 ? "es" : "", stage->counts[1], stage->counts[1] > 1 ? "s" : "",
            ranks > 1 ? "a colour for each rank, a shade for each round" : "a shade for each");
  g_string_append_printf(text,
                         "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" stroke=\"#fff\">\n",
                         LEFT, TOP, SIDE, SIDE);
  Interval rows = tiles_shown(panel, 0), columns = tiles_shown(panel, 1);
  for (long row = rows.low; row <= rows.high; row++)
    for (long column = columns.low; column <= columns.high; column++)
      put_tile(panel, (long[]){row, column}, ranks);
  g_string_append(text, "</svg>\n");
  put_label(text, LEFT, TOP - 6, "start", "%d", 0);
  put_label(text, LEFT + SIDE, TOP - 6, "end", "subscript %d, to %.0f", panel->dimensions[1] + 1,
            panel->extents[1]);
  if (panel->dimensions[0] >= 0) {
    g_string_append(text, "<g transform=\"rotate(90)\">");
    put_label(text, TOP + SIDE, 18 - LEFT, "end", "subscript %d, to %.0f", panel->dimensions[0] + 1,
              panel->extents[0]);
    g_string_append(text, "</g>\n");
  }
  put_chains(panel);
}

GString *job_picture(const JobPlan *job) {
  GString *text = g_string_new(NULL);
  int panels = 0;
  for_each (TiledGroup, tiled, job->stages) {
    const Footprint *footprint = group_main_footprint(tiled->group);
    guint w;
    if (!g_ptr_array_find(tiled->group->footprints, footprint, &w))
      continue;
    g_string_append_printf(text, "<g transform=\"translate(0,%d)\">\n", PANEL * panels++);
    put_panel(&(Panel){.text = text,
                       .tiled = tiled,
                       .footprint = footprint,
                       .window = &tiled->stage.windows[w]},
              (int)tiled_index + 1, job->platform.ranks);
    g_string_append(text, "</g>\n");
  }
  g_autofree char *opening =
      g_strdup_printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                      "font-family=\"sans-serif\" "
                      "font-size=\"14\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                      "<marker id=\"tip\" markerWidth=\"9\" markerHeight=\"8\" refX=\"8\" "
                      "refY=\"4\" orient=\"auto\">"
                      "<path d=\"M0,0 L9,4 L0,8\"/></marker>\n",
                      WIDTH, PANEL * panels);
  return g_string_append(g_string_prepend(text, opening), "</svg>\n");
}
