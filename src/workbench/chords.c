/* Each array shows a box of its cells, from the least that are touched; the rest are one element.
 */
#include "workbench/chords.h"

#include <math.h>

enum { MAX_INSTANCES = 5000, MAX_CELLS = 256, MAX_SUBSCRIPTS = 2 * MAX_STEPS + MAX_DEPTH };
enum { LONGEST_SHORT_STRIDE = 4 };

typedef struct {
  const Array *array;
  int first, count; /* the subscripts that are shown: a temporary's copies are one */
  Interval box[MAX_SUBSCRIPTS];
  int cells;
} Shown;

static double subscript_of(const Touch *touch, const Instance *instance, int d) {
  return linear_value(touch->subscripts->pdata[d], instance->iterators);
}

static Shown *shown_for(GArray *arrays, const Array *array) {
  for (guint i = 0; i < arrays->len; i++)
    if (g_array_index(arrays, Shown, i).array == array)
      return &g_array_index(arrays, Shown, i);
  Shown shown = {.array = array, .first = array->private_depth};
  for (int d = 0; d < MAX_SUBSCRIPTS; d++)
    shown.box[d] = (Interval){INFINITY, -INFINITY};
  g_array_append_val(arrays, shown);
  return &g_array_index(arrays, Shown, arrays->len - 1);
}

static void widen(Shown *shown, const Touch *touch, const Instance *instance) {
  shown->count = MIN((int)touch->subscripts->len, MAX_SUBSCRIPTS);
  shown->cells = 1;
  for (int d = shown->first; d < shown->count; d++) {
    double value = subscript_of(touch, instance, d);
    shown->box[d] = (Interval){fmin(shown->box[d].low, value), fmax(shown->box[d].high, value)};
  }
}

static void trim(Shown *shown, int longest) {
  for (int d = shown->count; d-- > shown->first;) {
    int room = MIN(longest, MAX_CELLS / shown->cells);
    shown->box[d].high = fmin(shown->box[d].high, shown->box[d].low + room - 1);
    shown->cells *= (int)interval_length(shown->box[d]);
  }
}

/* The cell's place in the box, row by row; `cells` for one outside it. */
static int element_of(const Shown *shown, const Touch *touch, const Instance *instance) {
  int element = 0;
  for (int d = shown->first; touch->subscripts && d < shown->count; d++) {
    double value = subscript_of(touch, instance, d);
    if (value > shown->box[d].high)
      return shown->cells;
    element = element * (int)interval_length(shown->box[d]) + (int)(value - shown->box[d].low);
  }
  return touch->subscripts ? element : shown->cells;
}

static json_t *array_json(const Shown *shown) {
  json_t *cells = json_array();
  for (int element = 0; element < shown->cells; element++) {
    GString *text = g_string_new(NULL);
    for (int d = shown->count, rest = element; d-- > shown->first;) {
      int length = (int)interval_length(shown->box[d]);
      g_autofree char *subscript = g_strdup_printf("[%.0f]", shown->box[d].low + rest % length);
      g_string_prepend(text, subscript);
      rest /= length;
    }
    json_array_append_new(cells, json_from_owned_text(g_string_free(text, FALSE)));
  }
  return json_pack("{so sb so}", "name", json_from_text(shown->array->name), "holds_pointers",
                   shown->array->shape->type->kind == TYPE_POINTER, "cells", cells);
}

/* How far an access has moved since the statement's previous instance. */
static Stride stride_since(const Touch *touch, const Instance *before, const Instance *now) {
  if (!touch->subscripts)
    return STRIDE_LONG;
  for (int d = touch->access->array->private_depth; d < (int)touch->subscripts->len; d++) {
    double change = fabs(subscript_of(touch, now, d) - subscript_of(touch, before, d));
    if (change > 0)
      return d + 1 < (int)touch->subscripts->len || change > LONGEST_SHORT_STRIDE ? STRIDE_LONG
             : change > 1                                                         ? STRIDE_SHORT
                                                                                  : STRIDE_UNIT;
  }
  return STRIDE_NONE;
}

static json_t *moment_json(GArray *arrays, const Instance *before, const Instance *now) {
  json_t *touches = json_array(), *counters = json_array();
  Stride worst = STRIDE_NONE;
  for_each (Touch, touch, now->of->touches) {
    const Shown *shown = shown_for(arrays, touch->access->array);
    char *cell = touch->subscripts ? touch_cell_text(touch, now, shown->first) : g_strdup("[?]");
    Stride stride = stride_since(touch, before ? before : now, now);
    worst = MAX(worst, stride);
    json_array_append_new(touches,
                          json_pack("{si si so sb}", "array", (int)(shown - (Shown *)arrays->data),
                                    "element", element_of(shown, touch, now), "cell",
                                    json_from_owned_text(cell), "writes", touch->access->is_write));
  }
  for (int level = 0; level < now->of->piece->depth; level++)
    json_array_append_new(counters, json_real(now->counters[level]));
  return json_pack("{si so so si}", "piece", now->of->index, "counters", counters, "touches",
                   touches, "stride", worst);
}

json_t *chords_json(const Plan *plan, Nest pieces, const Sizes *sizes, IterationWindow window,
                    GError **error) {
  g_autoptr(GArray) instances = instances_list(plan, pieces, sizes, window, MAX_INSTANCES, error);
  if (!instances)
    return NULL;
  const Instance *all = (Instance *)instances->data;
  g_autoptr(GArray) arrays = g_array_new(FALSE, FALSE, sizeof(Shown));
  for (guint i = 0; i < instances->len; i++)
    for_each (Touch, touch, all[i].of->touches) {
      Shown *shown = shown_for(arrays, touch->access->array);
      if (touch->subscripts)
        widen(shown, touch, &all[i]);
    }
  json_t *names = json_array(), *moments = json_array();
  for (guint i = 0; i < arrays->len; i++) {
    trim(&g_array_index(arrays, Shown, i), window.count);
    json_array_append_new(names, array_json(&g_array_index(arrays, Shown, i)));
  }
  g_autofree const Instance **latest = g_new0(const Instance *, plan->pieces->len);
  for (guint i = 0; i < instances->len; i++) {
    json_array_append_new(moments, moment_json(arrays, latest[all[i].of->index], &all[i]));
    latest[all[i].of->index] = &all[i];
  }
  return json_pack("{so so}", "arrays", names, "moments", moments);
}
