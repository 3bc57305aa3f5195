/* A changed loop's advice follows from how its entries ended. For a refused one, its file is read
   again with the flags of its record. */
#include "profile/advice.h"

#include "explain/remedy.h"
#include "launcher/record.h"
#include "profile/counts.h"
#include "profile/saved.h"
#include "support/files.h"

#include <glib/gstdio.h>

static const double least_advised_share = 0.02, least_own_part = 0.15, busy_threads = 1.2,
                    largest_stated_gain = 25, long_entry = 0.001;

static bool has_flag(const json_t *unit, const char *pattern) {
  for_each_json (flag, json_object_get(unit, "flags"))
    if (json_is_string(flag) && g_regex_match_simple(pattern, json_string_value(flag), 0, 0))
      return true;
  return false;
}

static const char *advice_for_failure(const char *ending) {
  static const char *const advice[][2] = {
      {"too_small", "give it more work at a time: each entry is too small to pay for new loops"},
      {"overlap", "give it arrays that do not overlap, if it need not work in place"},
      {"check", "`loopwright trace` shows which iterations meet; or move rare branches, such as "
                "those that print, out of the loop"},
      {"range", "check its sizes and subscripts: `loopwright explain` lists what it assumes"},
      {"rounding", "build with `-ffp-contract=off`, and keep the default rounding mode and traps"},
      {"build", "rebuild its file, with the same flags as the files that it calls"},
      {"memory", "run it with more memory, or on a smaller problem"},
      {"off", "unset LOOPWRIGHT_OFF"},
      {"no_threads", "run it on an idle machine, linked dynamically, with the compiler's OpenMP "
                     "library installed"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(advice); i++)
    if (g_strcmp0(advice[i][0], ending) == 0)
      return advice[i][1];
  return NULL;
}

/* NULL if most entries ran the new loops. */
static const char *main_failure(const json_t *loop) {
  return 2 * field_real(json_object_get(loop, "endings"), "new_loops") < field_real(loop, "entries")
             ? loop_usual_failure(loop)
             : NULL;
}

static double entry_seconds(const json_t *loop) {
  return field_real(loop, "seconds") / MAX(field_real(loop, "entries"), 1);
}

/* NULL if there is nothing to do. */
static const char *advice_for_changed(const json_t *loop, const json_t *unit) {
  bool is_threaded = field_is_true(loop, "threaded");
  if (is_threaded && field_is_true(unit, "lacks_threads"))
    return "build with `-fopenmp`, which this build needs for threads";
  bool is_shared = json_object_get(loop, "share_in_new_loops");
  if (is_shared &&
      field_number(json_array_get(json_object_get(loop, "nest"), 0), "most_trips", 0) == 1)
    return "build with `loopwright cc --profile`, which then takes the loops inside this one, as "
           "it "
           "has one iteration";
  const char *failure = main_failure(loop);
  if (is_threaded && (!failure || g_str_equal(failure, "no_threads")) &&
      field_real(loop, "threads") < busy_threads &&
      g_strcmp0(g_getenv("OMP_NUM_THREADS"), "1") == 0 && g_get_num_processors() > 1)
    return "unset OMP_NUM_THREADS, which keeps it on one thread";
  if (g_strcmp0(failure, "too_small") == 0 && !is_shared && entry_seconds(loop) > long_entry)
    return "try other steps, such as `share`, in `loopwright view`: its entries are long, but its "
           "inner loops seemed too short for these tests and tiles";
  if (failure)
    return advice_for_failure(failure);
  if (!has_flag(unit, "^-m(arch=|cpu=|avx)"))
    return "build with `-march=native -ffp-contract=off`, for this machine's widest vectors";
  return NULL;
}

static bool is_unchanged(const json_t *unit, const char *path) {
  g_autofree char *checksum = record_checksum(path);
  return checksum &&
         g_str_equal(checksum, field_text(json_object_get(unit, "files"), path, checksum));
}

/* The loops of its nest that have most of its time. */
static GArray *hot_inner_lines(const json_t *loop) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(unsigned));
  for_each_json (member, json_object_get(loop, "nest"))
    if (member_index && 2 * field_real(member, "share") >= field_real(loop, "share"))
      g_array_append_vals(lines, (unsigned[]){field_number(member, "line", 0)}, 1);
  return lines;
}

/* Runs in the unit's folder. */
static json_t *remedy_there(const json_t *loop, const json_t *unit, const json_t *link,
                            const char *shown_path) {
  g_autoptr(GPtrArray) compiler = words_new(), flags = words_new(), words = words_new();
  words_add_json(compiler, json_object_get(unit, "compiler"));
  words_add_json(flags, json_object_get(unit, "flags"));
  if (g_str_equal(field_text(link, "directory", ""), field_text(unit, "directory", "")))
    words_add_json(words, json_object_get(link, "link")); /* it may name other sources */
  g_autoptr(CompilerLine) line = compiler_line_parse(words_view(words), NULL);
  const char *name = field_text(unit, "source", "");
  g_autoptr(Source) source = file_same(name, field_text(loop, "file", ""))
                                 ? source_read(name, words_view(flags), NULL)
                                 : NULL;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autoptr(GArray) inner = hot_inner_lines(loop);
  int trials = G_MAXINT;
  const RemedyRequest request = {
      source,
      shown_path,
      field_text(loop, "function", ""),
      field_number(loop, "line", 0),
      inner,
      &(OptimizeOptions){field_is_true(unit, "reassociate"), .compiler_flags = words_view(flags)},
      &(Invocation){words_view(compiler), line, name, NULL, scratch},
      true};
  return scratch && compiler->len ? remedy_find(&request, &trials) : NULL;
}

static json_t *remedy_for(const json_t *profile, const json_t *loop, const json_t *unit) {
  g_autofree char *here = g_get_current_dir(),
                  *path = path_for_people(field_text(loop, "file", ""));
  if (g_chdir(field_text(unit, "directory", "")) != 0)
    return NULL;
  json_t *remedy = remedy_there(
      loop, unit, json_array_get(json_object_get(profile, "links"), field_number(unit, "link", -1)),
      path);
  g_chdir(here);
  return remedy;
}

static const json_t *ranked_loop(const json_t *profile, const json_t *inner) {
  return json_array_get(json_object_get(profile, "loops"), field_number(inner, "loop", -1));
}

/* NULL if it does much of the work itself. */
static char *workers_text(const json_t *profile, const json_t *loop) {
  g_autoptr(GPtrArray) places = words_new();
  for_each_json (inner, json_object_get(loop, "inner")) {
    const json_t *worker = ranked_loop(profile, inner);
    g_autofree char *path = path_for_people(field_text(worker, "file", ""));
    if (field_real(inner, "share") >= least_own_part * field_real(loop, "share") || !inner_index)
      g_ptr_array_add(places, g_strdup_printf("%s:%ld", path, field_number(worker, "line", 0)));
  }
  if (!places->len || field_real(loop, "own_share") > least_own_part * field_real(loop, "share"))
    return NULL;
  g_autofree char *list = g_strjoinv(", ", words_view(places));
  return g_strdup_printf("see %s, where its time goes", list);
}

/* Threads that start for a moment at a time would do better round the outer loop. */
static bool runs_threaded_loops(const json_t *profile, const json_t *loop) {
  for_each_json (inner, json_object_get(loop, "inner")) {
    const json_t *worker = ranked_loop(profile, inner);
    if (field_real(worker, "threads") > busy_threads && entry_seconds(worker) > long_entry)
      return true;
  }
  return false;
}

static void set_action(json_t *loop, const char *action) {
  double gain = field_real(loop, "most_gain");
  json_object_set_new(
      loop, "advice",
      gain > largest_stated_gain
          ? json_sprintf("%s (it is nearly the whole run)", action)
          : json_sprintf("%s (at most %.*fx on the whole run)", action, gain < 1.1 ? 2 : 1, gain));
}

static void advise_on_refused(const json_t *profile, json_t *loop, const json_t *unit,
                              bool searches) {
  g_autofree char *workers = workers_text(profile, loop);
  if (!workers && field_real(loop, "threads") > busy_threads &&
      !json_array_size(json_object_get(loop, "inner"))) {
    json_object_set_new(loop, "advice",
                        json_string("nothing; it runs on the program's own threads"));
    return;
  }
  bool is_current = searches && is_unchanged(unit, field_text(loop, "file", ""));
  g_autoptr(json_t) remedy = is_current && !(workers && runs_threaded_loops(profile, loop))
                                 ? remedy_for(profile, loop, unit)
                                 : NULL;
  if (remedy) {
    set_action(loop, field_text(remedy, "advice", ""));
    json_object_set(loop, "edit", json_object_get(remedy, "edit"));
  } else if (workers) {
    json_object_set_new(loop, "advice", json_string(workers));
  } else if (!searches) {
    json_object_set_new(loop, "advice", json_string("`loopwright explain` looks for an edit"));
  } else {
    set_action(loop, is_current ? "rewrite it by hand, as no edit or flag that was tried lifts this"
                                : "build and profile again, as its file has changed");
  }
}

/* A loop whose entries are too small is best left to the loop that mostly runs it. */
static void point_outwards(const json_t *profile, const json_t *outer) {
  g_autofree char *path = path_for_people(field_text(outer, "file", ""));
  const char *lead = field_is_true(outer, "changed") ? "see" : "see the edit to";
  for_each_json (inner, json_object_get(outer, "inner")) {
    json_t *loop = (json_t *)ranked_loop(profile, inner);
    if (g_strcmp0(main_failure(loop), "too_small") == 0 &&
        field_real(inner, "share") >= least_own_part * field_real(loop, "share"))
      json_object_set_new(
          loop, "advice",
          json_sprintf("%s %s:%ld, which runs it", lead, path, field_number(outer, "line", 0)));
  }
}

void profile_advise(json_t *profile, int most) {
  for_each_json (loop, json_object_get(profile, "loops")) {
    const json_t *unit = profile_unit_of(profile, loop);
    const char *action = !unit ? "build it through `loopwright cc`, with -O1 or more"
                         : field_is_true(loop, "changed") ? advice_for_changed(loop, unit)
                                                          : NULL;
    json_object_set_new(loop, "edit", json_null());
    if (action)
      set_action(loop, action);
    else if (field_is_true(loop, "changed"))
      json_object_set_new(
          loop, "advice",
          json_string("nothing; other schedules can be tried in `loopwright view`"));
    else
      advise_on_refused(profile, loop, unit,
                        (int)loop_index < most && field_real(loop, "share") >= least_advised_share);
  }
  for_each_json (loop, json_object_get(profile, "loops"))
    if (field_text(loop, "edit", NULL) || field_is_true(loop, "changed"))
      point_outwards(profile, loop);
}
