#include "closure/grid.h"

#include "support/affine.h"
#include "support/arena.h"

#include <isl/point.h>

enum { MOST_STATEMENTS = 3, GAP = 3 };

/* The instances of one statement that agree with the first on all but two coordinates. */
typedef struct {
  isl_space *space;
  int depth;
  GPtrArray *instances;
  GArray *rows, *columns; /* long: their values, in order */
  int width;              /* of a cell */
} Plane;

static long coordinate(const PlacedInstance *instance, int d) {
  long value = 0;
  if (d >= 0)
    value_to_long(isl_point_get_coordinate_val(instance->point, isl_dim_set, d), &value);
  return value;
}

static void add_value(Plane *plane, GArray *values, long value) {
  guint at = 0;
  while (at < values->len && g_array_index(values, long, at) < value)
    at++;
  if (at == values->len || g_array_index(values, long, at) != value)
    g_array_insert_val(values, at, value);
  plane->width = MAX(plane->width, g_snprintf(NULL, 0, " %ld", value));
}

static const char *name_of(const Plane *plane, int d) {
  const char *name = d < 0 ? "" : isl_space_get_dim_name(plane->space, isl_dim_set, d);
  return name ? name : d + 1 == plane->depth && d > 0 ? "y" : "x";
}

static void append_header(GString *text, const Plane *plane) {
  for (guint c = 0; plane->depth > 0 && c < plane->columns->len; c++)
    g_string_append_printf(text, "%*ld", plane->width, g_array_index(plane->columns, long, c));
}

static void append_row(GString *text, const Plane *plane, long row, const GridLayer *layer,
                       void *data) {
  for (guint c = 0; c < plane->columns->len; c++) {
    const char *cell = "";
    for_each (PlacedInstance, instance, plane->instances)
      if (coordinate(instance, plane->depth - 2) == row &&
          coordinate(instance, plane->depth - 1) == g_array_index(plane->columns, long, c))
        cell = layer->text_of(instance, data);
    g_string_append_printf(text, " %*s", plane->width - 1, cell);
  }
}

static void end_line(GString *text) {
  while (text->len && text->str[text->len - 1] == ' ')
    g_string_truncate(text, text->len - 1);
  g_string_append_c(text, '\n');
}

static void append_line(GString *text, const Plane *plane, const GridLayer *layers, int count,
                        void *data) {
  g_string_append_printf(text, "%7s%s", name_of(plane, plane->depth - 1), plane->depth ? " =" : "");
  append_header(text, plane);
  for (int l = 0; l < count; l++) {
    end_line(text);
    g_string_append_printf(text, "%7s  ", layers[l].title);
    append_row(text, plane, 0, &layers[l], data);
  }
  end_line(text);
}

static void append_tables(GString *text, const Plane *plane, const GridLayer *layers, int count,
                          void *data) {
  const char *down = name_of(plane, plane->depth - 2), *across = name_of(plane, plane->depth - 1);
  int margin = (int)MAX(strlen(down) + plane->width, strlen(across)) + 2;
  for (int l = 0; count > 1 && l < count; l++)
    g_string_append_printf(text, "%*s%-*s", GAP + margin + 4, "",
                           (int)plane->columns->len * plane->width - 2, layers[l].title);
  if (count > 1)
    end_line(text);
  for (int l = 0; l < count; l++) {
    g_string_append_printf(text, "%*s =", GAP + margin, across);
    append_header(text, plane);
  }
  for (guint r = 0; r < plane->rows->len; r++) {
    long row = g_array_index(plane->rows, long, r);
    end_line(text);
    for (int l = 0; l < count; l++) {
      g_string_append_printf(text, "%*s =%*ld  ", GAP + margin - plane->width - 2, down,
                             plane->width, row);
      append_row(text, plane, row, &layers[l], data);
    }
  }
  end_line(text);
}

static void append_title(GString *text, const Plane *plane) {
  const char *name = isl_space_get_tuple_name(plane->space, isl_dim_set);
  g_string_append_printf(text, "\n%s", name ? name : "");
  for (int d = 0; d < plane->depth - 2; d++) {
    const char *fixed = isl_space_get_dim_name(plane->space, isl_dim_set, d);
    g_string_append_printf(text, "%s%s = %ld",
                           d      ? ", "
                           : name ? ", where "
                                  : "Where ",
                           fixed ? fixed : "_", coordinate(plane->instances->pdata[0], d));
  }
  g_string_append(text, name || plane->depth > 2 ? "\n" : "");
}

/* Returns where the next statement starts. */
static guint append_statement(GString *text, const GArray *placed, guint start,
                              const GridLayer *layers, int count, void *data) {
  const PlacedInstance *first = &g_array_index(placed, PlacedInstance, start);
  g_autoptr(isl_space) space = isl_point_get_space(first->point);
  g_autoptr(GPtrArray) instances = g_ptr_array_new();
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(long)), columns = g_array_copy(rows);
  Plane plane = {space, isl_space_dim(space, isl_dim_set), instances, rows, columns, 3};
  for (; start < placed->len; start++) {
    PlacedInstance *instance = &g_array_index(placed, PlacedInstance, start);
    g_autoptr(isl_space) own = isl_point_get_space(instance->point);
    if (!proven(isl_space_is_equal(own, space)))
      break;
    bool is_in_plane = true;
    for (int d = 0; d < plane.depth - 2; d++)
      is_in_plane &= coordinate(instance, d) == coordinate(first, d);
    if (!is_in_plane)
      continue;
    g_ptr_array_add(instances, instance);
    add_value(&plane, rows, coordinate(instance, plane.depth - 2));
    add_value(&plane, columns, coordinate(instance, plane.depth - 1));
  }
  append_title(text, &plane);
  (plane.depth < 2 ? append_line : append_tables)(text, &plane, layers, count, data);
  return start;
}

void grid_append(GString *text, const GArray *placed, const GridLayer *layers, int layer_count,
                 void *data) {
  guint start = 0;
  for (int drawn = 0; drawn < MOST_STATEMENTS && start < placed->len; drawn++)
    start = append_statement(text, placed, start, layers, layer_count, data);
  g_string_append(text, start < placed->len ? "\nThe other statements are not drawn.\n\n" : "\n");
}
