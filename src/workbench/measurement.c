/* Notes what a run depends on, and tests that later. */
#include "workbench/measurement.h"

#include "support/files.h"

#include <sys/stat.h>

/* Empty if the file cannot be read. It is read again only if it may have changed. */
static const char *file_checksum(const Document *document, const char *path) {
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
    return "";
  g_autofree char *stamp =
      g_strdup_printf("%ld %ld %ld.%ld", (long)about.st_ino, (long)about.st_size,
                      (long)about.st_ctim.tv_sec, about.st_ctim.tv_nsec);
  if (!g_str_equal(stamp, field_text(json_object_get(document->checksums, path), "stamp", ""))) {
    g_autoptr(GString) text = file_read(path, NULL);
    g_autofree char *sum =
        text ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)text->str, text->len)
             : NULL;
    json_object_set_new_nocheck(document->checksums, path,
                                json_pack("{ss ss?}", "stamp", stamp, "sum", sum));
  }
  return field_text(json_object_get(document->checksums, path), "sum", "");
}

/* A path need not be UTF-8. */
static char *path_key(const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  return g_uri_escape_string(whole, "/", TRUE);
}

static void add_file(const Document *document, json_t *files, const char *path) {
  const char *checksum = path ? file_checksum(document, path) : "";
  g_autofree char *key = *checksum ? path_key(path) : NULL;
  if (key)
    json_object_set_new(files, key, json_string(checksum));
}

/* The compiler lists them as rules for make. The targets end in a colon, and are no files. */
static void add_headers(const Document *document, const Program *program, json_t *files) {
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, program->compiler);
  WORDS_ADD(words, "-MM", "-w", "-x", "c", program->source, "-x", "none");
  compiler_line_select(program->line, ROLE_FLAG | ROLE_SOURCE, words);
  g_autoptr(ProcessResult) rules = process_run(words_view(words), NULL, NULL);
  g_autoptr(GRegex) name = g_regex_new("(?:\\\\[ #]|\\S)+", G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) escape = g_regex_new("\\\\(?=[ #])|\\$(?=\\$)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_regex_match(name, rules ? rules->out->str : "", 0, &match);
  for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *escaped = g_match_info_fetch(match, 0);
    g_autofree char *path = g_regex_replace_literal(escape, escaped, -1, 0, "", 0, NULL);
    add_file(document, files, path);
  }
}

static json_t *setup_json(const Job *job) {
  json_t *setup =
      json_pack("[ooob]", json_from_text(job->run.compiler), json_from_text(job->argument_text),
                json_from_text(job->run.input), job->options.reassociate);
  for (char **word = job->compiler_words; word && *word; word++)
    json_array_append_new(setup, json_from_text(*word));
  return setup;
}

static json_t *options_json(const Job *job) {
  return json_pack("{so so si}", "setup", setup_json(job), "ignore",
                   json_from_text(job->ignored_text), "threads", job->run.threads);
}

json_t *basis_now(const Document *document) {
  const Job *job = document->job;
  json_t *files = json_object();
  add_file(document, files, job->file);
  add_file(document, files, job->run.input);
  for (char **word = job->compiler_words; word && *word; word++)
    add_file(document, files, *word);
  g_autoptr(Program) program = program_new(job->file, job->run.compiler, job->compiler_words, NULL);
  if (program)
    add_headers(document, program, files);
  return json_pack("{so so}", "options", options_json(job), "files", files);
}

void basis_amend(json_t *basis, json_t *setup, const char *path, const char *checksum) {
  g_autofree char *key = path_key(path);
  json_object_set(json_object_get(basis, "options"), "setup", setup);
  json_object_set_new(json_object_get(basis, "files"), key, json_string(checksum));
}

json_t *measurement_new(const json_t *findings, json_t *basis) {
  return json_pack("{so sO sI}", "findings", json_deep_copy(findings), "basis", basis, "at",
                   (json_int_t)(g_get_real_time() / G_TIME_SPAN_MILLISECOND));
}

json_t *measurement_findings(const json_t *measurement, const Document *document) {
  const json_t *basis = json_object_get(measurement, "basis"), *checksum;
  g_autoptr(json_t) options = basis ? options_json(document->job) : NULL;
  g_autofree char *own = basis ? path_key(document->job->file) : NULL;
  json_t *files = json_object_get(basis, "files"),
         *findings = json_object_get(measurement, "findings");
  if (!json_equal(options, json_object_get(basis, "options")) || !json_object_get(files, own))
    return NULL;
  const char *key;
  json_object_foreach(files, key, checksum) {
    g_autofree char *path = g_uri_unescape_string(key, NULL);
    if (!path || g_strcmp0(json_string_value(checksum), file_checksum(document, path)) != 0)
      return NULL;
  }
  return json_is_object(findings) ? findings : NULL;
}
