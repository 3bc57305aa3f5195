#include "closure/opening.h"

#include "closure/grid.h"
#include "closure/sample.h"

typedef struct {
  GHashTable *letters; /* slice -> its place among those drawn */
  char text[16];
  isl_union_set *start, *next, *reached;
} Marks;

static const char *plural(unsigned count) { return count == 1 ? "" : "s"; }

static const char *slice_text(const PlacedInstance *instance, void *data) {
  enum { LETTERS = 26 };
  Marks *marks = data;
  void *slice = GUINT_TO_POINTER(instance->slice);
  if (!g_hash_table_contains(marks->letters, slice))
    g_hash_table_insert(marks->letters, slice, GUINT_TO_POINTER(g_hash_table_size(marks->letters)));
  guint place = GPOINTER_TO_UINT(g_hash_table_lookup(marks->letters, slice));
  g_snprintf(marks->text, sizeof marks->text, "%c%c",
             'A' + (place / LETTERS + LETTERS - 1) % LETTERS, 'A' + place % LETTERS);
  return marks->text + (place < LETTERS);
}

static const char *step_text(const PlacedInstance *instance, void *data) {
  Marks *marks = data;
  g_snprintf(marks->text, sizeof marks->text, "%u", instance->step);
  return marks->text;
}

/* Starts a sentence, whose next word is to be "the". */
static void append_case(GString *text, isl_set *values, bool is_cropped) {
  g_autofree char *at = values ? values_text(values) : g_strdup("");
  g_string_append_printf(text, "%s%s%s", *at ? "At " : "", at, *at ? ", " : "");
  g_string_append(text, is_cropped ? *at ? "and in a corner alone, the" : "In a corner alone, the"
                        : *at      ? "the"
                                   : "The");
}

static void append_counts(GString *text, const Counts *counts) {
  g_string_append_printf(text, " %u instance%s ", counts->instances, plural(counts->instances));
  if (counts->slices == 1)
    g_string_append_printf(text, "make%s one slice, which cannot be split.\n",
                           counts->instances == 1 ? "s" : "");
  else
    g_string_append_printf(text, "fall into %u slices, which can run side by side.\n",
                           counts->slices);
  if (counts->cyclic)
    g_string_append(text,
                    "Some depend on each other in a cycle, so there is no order to run them in.\n");
  else
    g_string_append_printf(text, "If each instance runs as early as it can, they take %u step%s.\n",
                           counts->steps, plural(counts->steps));
}

char *slices_opening(isl_union_set *instances, isl_union_map *dependences, char *const *assignments,
                     const Counts *counts, bool has_doubt) {
  g_auto(Sample) sample = sample_find(instances, dependences, NULL, assignments);
  Counts small;
  g_autoptr(GArray) placed =
      sample.instances ? instances_place(sample.instances, sample.dependences, &small) : NULL;
  GString *text = g_string_new(NULL);
  g_autoptr(isl_set) given =
      counts ? counts_parameters(instances, dependences, assignments, NULL) : NULL;
  if (counts || placed) {
    append_case(text, counts ? given : sample.values, !counts && sample.is_cropped);
    append_counts(text, counts ? counts : &small);
  } else {
    g_string_append(
        text,
        "A slice is a set of instances that dependences connect; slices can run side by side.\n");
  }
  if (has_doubt)
    g_string_append(
        text,
        "That counts dependences which may not occur; `loopwright trace` shows those that do.\n");
  if (!placed)
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
  bool is_other_case = counts && (sample.is_cropped || (assignments && !sample.is_given));
  append_case(text, is_other_case ? sample.values : NULL, is_other_case && sample.is_cropped);
  g_string_append(text, " instances with the same letter form a slice:\n");
  g_autoptr(GHashTable) letters = g_hash_table_new(NULL, NULL);
  const GridLayer layers[] = {{"slice", slice_text}, {"step", step_text}};
  grid_append(text, placed, layers, small.cyclic ? 1 : 2, &(Marks){.letters = letters});
  return g_string_free(text, FALSE);
}

static bool holds(isl_union_set *set, const PlacedInstance *instance) {
  g_autoptr(isl_union_set) point = isl_union_set_from_point(isl_point_copy(instance->point));
  return set && proven(isl_union_set_is_subset(point, set));
}

static const char *reach_text(const PlacedInstance *instance, void *data) {
  const Marks *marks = data;
  return holds(marks->start, instance)     ? "@"
         : holds(marks->next, instance)    ? "1"
         : holds(marks->reached, instance) ? "+"
                                           : ".";
}

/* The first instance that leads to another. */
static isl_union_set *first_source(const GArray *placed, isl_union_map *relation) {
  g_autoptr(isl_union_map) moves = isl_union_map_subtract(
      isl_union_map_copy(relation), isl_union_set_identity(relation_domain(relation)));
  g_autoptr(isl_union_set) sources = relation_domain(moves);
  guint i = 0;
  while (i + 1 < placed->len && !holds(sources, &g_array_index(placed, PlacedInstance, i)))
    i++;
  return isl_union_set_from_point(isl_point_copy(g_array_index(placed, PlacedInstance, i).point));
}

char *closure_opening(isl_union_set *instances, isl_union_map *relation, const Closure *closure,
                      const char *power, isl_union_set *start) {
  GString *text = g_string_new(NULL);
  g_autofree char *steps =
      power ? g_strdup_printf("exactly %s step%s", power, g_str_equal(power, "1") ? "" : "s")
            : g_strdup("one or more steps");
  g_string_append_printf(text,
                         start ? "The result holds what the set leads to in %s; "
                               : "The result pairs each point with those that it leads to in %s; ",
                         steps);
  g_string_append(text, closure->accuracy == ACCURACY_EXACT  ? "it is exact.\n"
                        : closure->accuracy == ACCURACY_OVER ? "it may hold too much.\n"
                                                             : "it may lack some.\n");
  g_auto(Sample) sample = sample_find(instances, relation, closure->map, NULL);
  Counts counts;
  g_autoptr(GArray) placed =
      sample.instances ? instances_place(sample.instances, sample.dependences, &counts) : NULL;
  if (!placed)
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
  g_autoptr(isl_union_set) from = start ? sample_set(&sample, isl_union_set_copy(start))
                                        : first_source(placed, sample.dependences);
  g_autoptr(isl_union_set) next =
      power ? NULL
            : isl_union_set_apply(isl_union_set_copy(from), isl_union_map_copy(sample.dependences));
  g_autoptr(isl_union_set) reached =
      start && !power ? sample_set(&sample, relation_range(closure->map))
                      : isl_union_set_apply(isl_union_set_copy(from),
                                            sample_map(&sample, isl_union_map_copy(closure->map)));
  append_case(text, sample.values, false);
  g_string_append(text, power
                            ? " result leads from @ to each +:\n"
                            : " relation leads from @ to each 1, and the result also to each +:\n");
  grid_append(text, placed, &(GridLayer){"", reach_text}, 1,
              &(Marks){.start = from, .next = next, .reached = reached});
  return g_string_free(text, FALSE);
}
