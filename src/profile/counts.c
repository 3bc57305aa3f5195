/* Reads the tallies of codegen/tally.h. The program could have overwritten them. */
#include "profile/counts.h"

#include "codegen/tally.h"

#define OTHER_ENDING "other"

static const char *const endings[ENDING_COUNT][2] = {
    [ENDING_NEW_LOOPS] = {"new_loops", "the new loops ran"},
    [ENDING_TOO_SMALL] = {"too_small", "the job was too small"},
    [ENDING_SLOWER] = {"raced", "yours were being timed, or were faster"},
    [ENDING_OVERLAP] = {"overlap", "its arrays overlap"},
    [ENDING_CHECK] = {"check", "its iterations were found to meet, or one took a branch that "
                               "threads cannot"},
    [ENDING_RANGE] = {"range", "a size or a subscript was out of the range that was planned for"},
    [ENDING_ROUNDING] = {"rounding", "the new loops might have rounded otherwise"},
    [ENDING_BUILD] = {"build", "a function that it calls is not the one that was read"},
    [ENDING_MEMORY] = {"memory", "there was no scratch memory"},
    [ENDING_OFF] = {"off", "LOOPWRIGHT_OFF is set"},
    [ENDING_NO_THREADS] = {"no_threads",
                           "there was one thread, or others could not start or were stalling"},
};

const char *ending_text(const char *name) {
  for (int i = 0; i < ENDING_COUNT; i++)
    if (g_str_equal(endings[i][0], name))
      return endings[i][1];
  return "another test failed";
}

const char *loop_usual_failure(const json_t *loop) {
  const char *usual = NULL, *name;
  json_t *counts = json_object_get(loop, "endings"), *count;
  json_object_foreach(counts, name, count) {
    if (!g_str_equal(name, endings[ENDING_NEW_LOOPS][0]) &&
        (!usual || json_number_value(count) > field_real(counts, usual)))
      usual = name;
  }
  return usual;
}

static void add_tally(GHashTable *tallies, const guint64 *words, const guint64 *inherited,
                      guint length) {
  GArray *sum = g_hash_table_lookup(tallies, GSIZE_TO_POINTER(words[TALLY_KEY]));
  if (!sum)
    g_hash_table_insert(tallies, GSIZE_TO_POINTER(words[TALLY_KEY]),
                        sum = g_array_set_size(g_array_new(FALSE, TRUE, sizeof *words), length));
  for (guint i = TALLY_ENTRIES; i < length && sum->len == length; i++) {
    guint64 *word = &g_array_index(sum, guint64, i);
    bool is_most = i >= TALLY_HEAD && i % 2;
    *word = is_most ? MAX(*word, words[i]) : *word + words[i] - (inherited ? inherited[i] : 0);
  }
}

GHashTable *tallies_sum(const GPtrArray *readings) {
  GHashTable *tallies = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  for_each (TallyReading, reading, readings) {
    const guint64 *words = g_bytes_get_data(reading->last, NULL);
    gsize bytes = g_bytes_get_size(reading->last), count = bytes / sizeof *words;
    const guint64 *inherited = reading->inherited && g_bytes_get_size(reading->inherited) == bytes
                                   ? g_bytes_get_data(reading->inherited, NULL)
                                   : NULL;
    for (gsize at = 0, length; at + TALLY_HEAD <= count; at += length) {
      if (words[at] && words[at + TALLY_LOOPS] > (count - at - TALLY_HEAD) / 2)
        break;
      length = words[at] ? TALLY_HEAD + 2 * words[at + TALLY_LOOPS] : 1; /* or padding */
      if (words[at])
        add_tally(tallies, words + at, inherited ? inherited + at : NULL, (guint)length);
    }
  }
  return tallies;
}

static json_t *endings_json(const guint64 *words) {
  json_t *counts = json_object();
  gint64 rest = (gint64)words[TALLY_ENTRIES];
  for (int i = 0; i < ENDING_COUNT; i++) {
    gint64 count = (gint64)words[TALLY_ENDINGS + i];
    rest -= count;
    if (count > 0)
      json_object_set_new(counts, endings[i][0], json_integer(count));
  }
  if (rest > (gint64)words[TALLY_ENTRIES] / 2) /* threads lose a few */
    json_object_set_new(counts, OTHER_ENDING, json_integer(rest));
  return counts;
}

static double iterations_of(const GArray *tally, gulong loop) {
  return loop < (tally->len - TALLY_HEAD) / 2
             ? (double)g_array_index(tally, guint64, TALLY_HEAD + 2 * loop)
             : 0;
}

static const GArray *tally_of(GHashTable *tallies, const SourceLoop *first) {
  return g_hash_table_lookup(tallies, GSIZE_TO_POINTER(field_number(first->record, "key", 0)));
}

double tally_iterations(GHashTable *tallies, const SourceLoop *first) {
  const GArray *tally = tally_of(tallies, first);
  double sum = 0;
  for (guint loop = 0; tally && loop < tally->len; loop++)
    sum += iterations_of(tally, loop);
  return sum;
}

/* The bytes are those that each entry must touch at least once. */
static json_t *work_json(const GArray *tally, const GPtrArray *members, const double *trips) {
  const guint64 *words = (guint64 *)tally->data;
  double operations = 0, bytes = 0, entries = (double)words[TALLY_ENTRIES];
  for_each (SourceLoop, member, members) {
    double each = field_real(member->record, "operations");
    double iterations = iterations_of(tally, member_index);
    if (each < 0 || (each && !iterations))
      return json_null();
    operations += each * iterations * entries / (double)words[TALLY_MEASURED];
  }
  for_each_json (array, json_object_get(((SourceLoop *)members->pdata[0])->record, "arrays")) {
    double size = field_real(array, "bytes");
    for_each_json (loop, json_object_get(array, "loops"))
      size *= (gulong)json_integer_value(loop) < tally->len ? trips[json_integer_value(loop)] : 0;
    bytes += size * entries;
  }
  return json_pack("{sf sf}", "operations", operations, "bytes", bytes);
}

void counts_describe(GHashTable *tallies, const GPtrArray *members, json_t *loop) {
  const GArray *tally = tally_of(tallies, members->pdata[0]);
  if (!tally)
    return;
  const guint64 *words = (guint64 *)tally->data;
  json_object_update_new(loop, json_pack("{sI so}", "entries", (json_int_t)words[TALLY_ENTRIES],
                                         "endings", endings_json(words)));
  if (!words[TALLY_MEASURED])
    return;
  g_autofree double *trips = g_new0(double, tally->len);
  for_each (SourceLoop, member, members) {
    guint ordinal = member_index, outer;
    double starts = g_ptr_array_find((GPtrArray *)members, source_loop_outer(member), &outer)
                        ? iterations_of(tally, outer)
                        : (double)words[TALLY_MEASURED];
    guint64 most =
        ordinal < (tally->len - TALLY_HEAD) / 2 ? words[TALLY_HEAD + 2 * ordinal + 1] : 0;
    if (!most)
      continue;
    trips[ordinal] = starts ? iterations_of(tally, ordinal) / starts : (double)most;
    json_object_update_new(
        json_array_get(json_object_get(loop, "nest"), member_index),
        json_pack("{sf sI}", "trips", trips[ordinal], "most_trips", (json_int_t)most));
  }
  json_object_set_new(loop, "work", work_json(tally, members, trips));
}
