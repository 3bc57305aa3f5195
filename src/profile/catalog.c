/* A loop is known by its place, so that of a header counts once however many units have it. */
#include "profile/catalog.h"

#include "launcher/record.h"
#include "profile/scan.h"
#include "support/files.h"
#include "support/intern.h"

const SourceLoop *source_loop_outer(const SourceLoop *loop) {
  bool is_beside =
      field_number(loop->record, "outer", 0) != field_number(loop->record, "parent", 0);
  return is_beside && loop->parent ? loop->parent->parent : loop->parent;
}

Catalog *catalog_new(void) {
  Arena *arena = arena_new();
  Catalog *catalog = arena_make(arena, Catalog);
  *catalog = (Catalog){.arena = arena,
                       .symbols = arena_keep(arena, symbols_new(), (GDestroyNotify)symbols_free),
                       .loops = arena_list(arena),
                       .units = arena_keep(arena, json_array(), json_release),
                       .modules = arena_table(arena),
                       .files = arena_table(arena),
                       .homes = arena_table(arena),
                       .lost = arena_list(arena)};
  return catalog;
}

void catalog_free(Catalog *catalog) { arena_free(catalog->arena); }

static GPtrArray *loops_of_file(Catalog *catalog, const char *file) {
  GPtrArray *loops = g_hash_table_lookup(catalog->files, file);
  if (!loops)
    g_hash_table_insert(catalog->files, (char *)file, loops = arena_list(catalog->arena));
  return loops;
}

static SourceLoop *add_loop(Catalog *catalog, SourceLoop value) {
  SourceLoop *loop = arena_make(catalog->arena, SourceLoop);
  *loop = value;
  loop->children = arena_list(catalog->arena);
  loop->index = catalog->loops->len;
  if (loop->parent)
    g_ptr_array_add(loop->parent->children, loop);
  g_ptr_array_add(catalog->loops, loop);
  g_ptr_array_add(loops_of_file(catalog, loop->file), loop);
  return loop;
}

/* Among the file's first `count` loops. One file may be included to define several functions. */
static SourceLoop *find_twin(const GPtrArray *loops, guint count, const SourceLoop *loop) {
  for (guint i = 0; i < count; i++) {
    SourceLoop *twin = loops->pdata[i];
    if (twin->line == loop->line && twin->column == loop->column &&
        twin->function == loop->function)
      return twin;
  }
  return NULL;
}

static void add_unit(Catalog *catalog, json_t *unit) {
  json_array_append(catalog->units, unit);
  const char *folder = field_text(unit, "directory", NULL);
  g_hash_table_insert(catalog->homes,
                      (char *)source_path_resolve(field_text(unit, "source", ""), folder), unit);
  g_autoptr(GPtrArray) files = g_ptr_array_new(), added = g_ptr_array_new();
  g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(guint));
  for_each_json (file, json_object_get(unit, "files")) {
    const char *path = source_path_resolve(field_text(file, "path", ""), folder);
    g_ptr_array_add(files, (char *)path);
    g_hash_table_insert(catalog->homes, (char *)path, unit);
    g_array_append_val(known, loops_of_file(catalog, path)->len);
  }
  for_each_json (entry, json_object_get(unit, "loops")) {
    gulong file = field_number(entry, "file", 0), parent = field_number(entry, "parent", -1);
    if (file >= files->len)
      return;
    SourceLoop value = {.file = files->pdata[file],
                        .function = intern(field_text(entry, "function", NULL)),
                        .line = field_number(entry, "line", 0),
                        .column = field_number(entry, "column", 0),
                        .end_line = field_number(entry, "end_line", 0),
                        .parent = parent < added->len ? added->pdata[parent] : NULL,
                        .record = entry,
                        .unit = unit,
                        .is_changed = field_is_true(entry, "changed"),
                        .is_shared = field_is_true(entry, "shared")};
    value.is_in_changed_region =
        value.parent && (value.parent->is_changed || value.parent->is_in_changed_region);
    SourceLoop *twin =
        find_twin(loops_of_file(catalog, value.file), g_array_index(known, guint, file), &value);
    g_ptr_array_add(added, twin ? twin : add_loop(catalog, value));
  }
}

void catalog_add_module(Catalog *catalog, const char *module) {
  if (!g_hash_table_add(catalog->modules, (char *)module))
    return;
  g_autoptr(json_t) records = symbols_records(catalog->symbols, module);
  json_t *link = NULL;
  for_each_json (record, records)
    link = json_object_get(record, "link") ? record : link;
  json_object_set_new(link, "output", json_from_text(module));
  for_each_json (record, records)
    if (field_number(record, "version", 0) != RECORD_VERSION) {
      catalog->has_later_record = true;
    } else if (!json_object_get(record, "link")) {
      json_object_set(record, "link", link ? link : json_null());
      add_unit(catalog, record);
    }
}

static void scan_file(Catalog *catalog, const char *file) {
  const GPtrArray *loops = loops_of_file(catalog, file);
  if (!g_path_is_absolute(file))
    return;
  g_autoptr(GString) text =
      g_file_test(file, G_FILE_TEST_IS_REGULAR) ? file_read(file, NULL) : NULL;
  if (!text) {
    g_ptr_array_add(catalog->lost, (char *)file);
    return;
  }
  g_autoptr(GArray) found = scan_loops(text);
  for (guint i = 0; i < found->len; i++) {
    const ScannedLoop *loop = &g_array_index(found, ScannedLoop, i);
    add_loop(catalog, (SourceLoop){.file = file,
                                   .line = loop->line,
                                   .column = loop->column,
                                   .end_line = loop->end_line,
                                   .parent = loop->parent < 0 ? NULL : loops->pdata[loop->parent],
                                   .unit = g_hash_table_lookup(catalog->homes, file)});
  }
}

SourceLoop *catalog_find(Catalog *catalog, const CodeLine *line) {
  if (!g_hash_table_contains(catalog->files, line->file))
    scan_file(catalog, line->file);
  SourceLoop *found = NULL;
  const GPtrArray *loops = loops_of_file(catalog, line->file);
  for_each (SourceLoop, loop, loops)
    if (line->line >= loop->line && line->line <= loop->end_line &&
        !(found && found->function == line->function && loop->function != line->function))
      found = loop;
  for (SourceLoop *loop = found; loop && !loop->function; loop = loop->parent)
    loop->function = line->function;
  return found;
}
