/* Puts a profile's JSON together. */
#include "profile/report.h"

#include "launcher/record.h"
#include "profile/counts.h"
#include "profile/describe.h"
#include "profile/saved.h"

#include <math.h>

enum { FEW_SAMPLES = 200 };
static const double noted_share = 0.1, largest_share = 0.99;

typedef struct {
  const Shares *shares;
  GPtrArray *ranked;
  GPtrArray *records; /* those of the profile's "units" */
  GPtrArray *links;
  GHashTable *tallies;
  json_t *notes;
  int runs;
} Reporter;

static double share_of(const Reporter *reporter, double seconds) {
  return seconds ? MIN(seconds / reporter->shares->seconds, 1) : 0;
}

static const char *outcome_of(const SourceLoop *loop) {
  if (!loop->unit)
    return "not built through `loopwright cc`";
  return field_text(loop->record, "outcome", "left as written");
}

static json_t *index_in(GPtrArray *records, const json_t *record) {
  guint index = records->len;
  if (json_is_object(record) && !g_ptr_array_find(records, record, &index))
    g_ptr_array_add(records, (void *)record);
  return json_is_object(record) ? json_integer(index) : json_null();
}

/* The loop and those that count as part of it, in the order of the text. */
static void add_nest(const Reporter *reporter, const SourceLoop *loop, int depth, json_t *nest,
                     GPtrArray *members) {
  g_ptr_array_add(members, (void *)loop);
  const LoopTime *time = reporter->shares->times->pdata[loop->index];
  json_array_append_new(nest, json_pack("{si si si sO? sO? sf}", "line", loop->line, "column",
                                        loop->column, "depth", depth, "iterator",
                                        json_object_get(loop->record, "iterator"), "trips",
                                        json_object_get(loop->record, "trips"), "share",
                                        share_of(reporter, time->seconds)));
  for_each (SourceLoop, child, loop->children)
    if (((SourceLoop *)members->pdata[0])->is_changed ||
        !((LoopTime *)reporter->shares->times->pdata[child->index])->is_ranked)
      add_nest(reporter, child, depth + (source_loop_outer(child) == loop), nest, members);
}

static json_t *inner_json(const Reporter *reporter, const LoopTime *time) {
  json_t *list = json_array();
  for_each (LoopTime, inner, reporter->ranked) {
    const double *seconds = g_hash_table_lookup(time->inner, inner);
    if (seconds)
      json_array_append_new(
          list, json_pack("{si sf}", "loop", inner_index, "share", share_of(reporter, *seconds)));
  }
  return list;
}

static json_t *loop_json(const Reporter *reporter, const LoopTime *time) {
  const SourceLoop *loop = time->loop;
  double share = share_of(reporter, time->seconds);
  json_t *nest = json_array();
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  add_nest(reporter, loop, 0, nest, members);
  const char *as_written = field_text(loop->unit, "as_written", NULL);
  json_t *entry = json_pack(
      "{ss si si si ss sf sf sf sf sf sb sb so ss so so so}", "file", loop->file, "line",
      loop->line, "column", loop->column, "end_line", loop->end_line, "function",
      loop->function ? loop->function : "?", "share", share, "own_share",
      share_of(reporter, time->own_seconds), "seconds", time->seconds / reporter->runs, "threads",
      time->seconds ? time->thread_seconds / time->seconds : 0, "most_gain",
      1 / (1 - MIN(share, largest_share)), "changed", loop->is_changed, "threaded",
      field_is_true(loop->record, "threaded"), "outcome",
      as_written && !loop->record ? json_sprintf("its file is compiled as written: %s", as_written)
                                  : json_string(outcome_of(loop)),
      "advice", "", "nest", nest, "inner", inner_json(reporter, time), "unit",
      index_in(reporter->records, loop->unit));
  if (loop->is_changed)
    counts_describe(reporter->tallies, members, entry);
  const double *shared = g_hash_table_lookup(reporter->shares->shared, loop);
  if (loop->is_shared && time->seconds)
    json_object_set_new(entry, "share_in_new_loops",
                        json_real(share_of(reporter, shared ? *shared : 0)));
  loop_describe(entry);
  return entry;
}

static int compare_lines(const void *a, const void *b) {
  return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

/* Only for files that have a ranked loop. */
static json_t *lines_json(const Reporter *reporter) {
  json_t *files = json_object();
  for_each (LoopTime, time, reporter->ranked) {
    GHashTable *sums = g_hash_table_lookup(reporter->shares->lines, time->loop->file);
    if (!sums || json_object_get(files, time->loop->file))
      continue;
    json_t *shares = json_object();
    g_autoptr(GList) lines = g_list_sort(g_hash_table_get_keys(sums), compare_lines);
    for (const GList *line = lines; line; line = line->next) {
      g_autofree char *key = g_strdup_printf("%u", GPOINTER_TO_UINT(line->data));
      const double *seconds = g_hash_table_lookup(sums, line->data);
      json_object_set_new(shares, key, json_real(share_of(reporter, *seconds)));
    }
    json_object_set_new(files, time->loop->file, shares);
  }
  return files;
}

static json_t *unit_json(const Reporter *reporter, const json_t *record) {
  const char *folder = source_path_resolve(field_text(record, "directory", "."), NULL);
  json_t *unit = json_copy((json_t *)record), *checksums = json_object();
  for_each_json (file, json_object_get(record, "files")) {
    const char *path = source_path_resolve(field_text(file, "path", ""), folder);
    g_autofree char *checksum = record_checksum(path);
    json_object_set(checksums, path, json_object_get(file, "checksum"));
    if (checksum && !g_str_equal(checksum, field_text(file, "checksum", checksum)))
      json_array_append_new(
          reporter->notes,
          json_sprintf("%s has changed since it was built; its lines are the old ones", path));
  }
  json_object_del(unit, "version");
  json_object_del(unit, "loops");
  json_object_update_new(unit, json_pack("{ss so so}", "directory", folder, "link",
                                         index_in(reporter->links, json_object_get(record, "link")),
                                         "files", checksums));
  return unit;
}

static void note_gaps(const Reporter *reporter) {
  const Shares *shares = reporter->shares;
  if (shares->sample_count < FEW_SAMPLES)
    json_array_append_new(
        reporter->notes,
        json_sprintf("with so few samples, a share may be off by %.0f points; --runs N takes more",
                     100 / sqrt((double)MAX(shares->sample_count, 1))));
  GHashTableIter bare;
  g_hash_table_iter_init(&bare, shares->bare);
  for (void *module, *seconds; g_hash_table_iter_next(&bare, &module, &seconds);)
    if (share_of(reporter, *(double *)seconds) >= noted_share)
      json_array_append_new(
          reporter->notes,
          json_from_owned_text(g_strdup_printf(
              "%.0f%% of the time is in %s, with no line known; build through `loopwright cc` or "
              "with -g, and do not strip",
              100 * share_of(reporter, *(double *)seconds), (char *)module)));
  for_each (char, path, shares->catalog->lost)
    if (!g_str_has_prefix(path, "/usr/"))
      json_array_append_new(reporter->notes,
                            json_sprintf("%s cannot be read, so its loops are not ranked", path));
  if (shares->catalog->has_later_record)
    json_array_append_new(
        reporter->notes, json_string("a later Loopwright built some of it; profile with that one"));
}

/* New loops may be so fast that no sample meets them. */
static bool is_worth_listing(const Reporter *reporter, const LoopTime *time) {
  static const double slow_iteration = 2e-9, least_share = 0.005;
  return time->seconds ||
         tally_iterations(reporter->tallies, time->loop) * slow_iteration * reporter->runs >
             least_share * reporter->shares->seconds;
}

json_t *profile_json(Shares *shares, char *const *command, const Recording *first, int runs,
                     GPtrArray *listed) {
  g_autoptr(GPtrArray) records = g_ptr_array_new();
  g_autoptr(GPtrArray) links = g_ptr_array_new();
  g_autoptr(GHashTable) tallies = tallies_sum(first->tallies);
  Reporter reporter = {shares, shares_rank(shares), records, links, tallies, json_array(), runs};
  for (guint i = reporter.ranked->len; i-- > 0;)
    if (!is_worth_listing(&reporter, reporter.ranked->pdata[i]))
      g_ptr_array_remove_index(reporter.ranked, i);
  json_t *loops = json_array(), *units = json_array();
  for_each (LoopTime, time, reporter.ranked) {
    json_array_append_new(loops, loop_json(&reporter, time));
    g_ptr_array_add(listed, (void *)time->loop);
  }
  for_each_json (unit, shares->catalog->units) /* `trace` builds the program from them */
    if (json_object_get(unit, "source") && !g_ptr_array_find(records, unit, NULL))
      g_ptr_array_add(records, unit);
  for_each (json_t, record, records)
    json_array_append_new(units, unit_json(&reporter, record));
  json_t *link_list = json_array();
  for_each (json_t, link, links)
    json_array_append(link_list, link);
  note_gaps(&reporter);
  return json_pack("{ss si so so so sb si sf sf sf sI sf so so so so so}", "format", PROFILE_FORMAT,
                   "version", PROFILE_VERSION, "command", json_from_words(command), "directory",
                   json_from_owned_text(g_get_current_dir()), "ending",
                   json_from_owned_text(process_result_describe(first->result)), "interrupted",
                   first->was_interrupted, "status", first->result->status, "seconds",
                   first->result->seconds, "busy_seconds", shares->seconds / runs, "threads",
                   shares->seconds ? shares->thread_seconds / shares->seconds : 0, "samples",
                   (json_int_t)shares->sample_count, "outside_loops",
                   share_of(&reporter, shares->loopless_seconds), "notes", reporter.notes, "loops",
                   loops, "units", units, "links", link_list, "lines", lines_json(&reporter));
}
