/* Reads a file through libclang. */
#include "frontend/reader.h"
#include "support/files.h"
#include "support/intern.h"
#include "support/spelling.h"
#include <errno.h>
#include <glib/gstdio.h>

enum { MAX_ERRORS_SHOWN = 5 };

const char *intern_taken(CXString string) {
  const char *text = intern(clang_getCString(string));
  clang_disposeString(string);
  return text ? text : "";
}

static guint hash_cursor(const void *cursor) { return clang_hashCursor(*(const CXCursor *)cursor); }

static gboolean same_cursor(const void *a, const void *b) {
  return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

static GHashTable *new_table(Reader *reader, GHashFunc hash, GEqualFunc equal) {
  return arena_keep(reader->arena, g_hash_table_new(hash, equal),
                    (GDestroyNotify)g_hash_table_unref);
}

CXCursor *reader_cursor_key(Reader *reader, CXCursor cursor) {
  CXCursor *key = arena_make(reader->arena, CXCursor);
  *key = cursor;
  return key;
}

static Reader *reader_new(void) {
  Arena *arena = arena_new();
  Reader *reader = arena_make(arena, Reader);
  reader->arena = arena;
  reader->index = arena_keep(arena, clang_createIndex(0, 0), clang_disposeIndex);
  reader->files = arena_list(arena);
  reader->pending = arena_list(arena);
  reader->macros = new_table(reader, g_str_hash, g_str_equal);
  reader->names = new_table(reader, g_str_hash, g_str_equal);
  reader->hidden_names = new_table(reader, g_str_hash, g_str_equal);
  reader->declarations = new_table(reader, hash_cursor, same_cursor);
  reader->configurable = new_table(reader, hash_cursor, same_cursor);
  reader->types = arena_table(arena);
  reader->records = arena_table(arena);
  reader->spellings = arena_table(arena);
  reader->errors =
      arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(guint)), (GDestroyNotify)g_array_unref);
  reader->rejected_names = arena_table(arena);
  reader->first_declarations = arena_table(arena);
  reader->definitions = arena_table(arena);
  reader->function_cursors = arena_table(arena);
  reader->indirect_calls = arena_list(arena);
  reader->linkages = new_table(reader, hash_cursor, same_cursor);
  reader->identifiers = arena_table(arena);
  reader->own_functions = arena_table(arena);
  reader->places = arena_table(arena);
  return reader;
}

static bool is_within_limit(const Source *source, gsize bytes, GError **error) {
  return bytes <= MAX_SOURCE_BYTES ||
         fail(error, ERROR_INPUT, "%s is larger than the limit of %d MB", source->path,
              MAX_SOURCE_BYTES >> 20);
}

static bool load_text(Source *source, GError **error) {
  GStatBuf status;
  if (g_stat(source->path, &status) != 0)
    return fail(error, ERROR_INPUT, "cannot read %s: %s", source->path, g_strerror(errno));
  if (!S_ISREG(status.st_mode))
    return fail(error, ERROR_INPUT, "cannot read %s: it is %s", source->path,
                S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
  if (!is_within_limit(source, status.st_size, error))
    return false;
  char *text;
  g_autoptr(GError) cause = NULL;
  if (!g_file_get_contents(source->path, &text, &source->length, &cause))
    return fail(error, ERROR_INPUT, "%s", cause->message);
  source->text = arena_keep(source->reader->arena, text, g_free);
  return true;
}

static Location location_at(const Source *source, CXSourceLocation place) {
  const Preprocessed *preprocessed = source->reader->preprocessed;
  CXFile handle;
  guint offset;
  Location location = {0};
  clang_getExpansionLocation(place, &handle, &location.line, &location.column, &offset);
  if (preprocessed) {
    const Passage *passage = preprocessed_passage(preprocessed, offset);
    location.path = passage->path;
    location.line += passage->line - passage->text_line;
  } else if (handle) {
    location.path = source->file && clang_File_isEqual(handle, source->file->handle)
                        ? source->path
                        : intern_taken(clang_getFileName(handle));
  }
  return location;
}

static char *error_text(const Source *source, CXDiagnostic diagnostic) {
  CXFile file;
  unsigned offset;
  clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, &offset);
  const char *message = intern_taken(clang_getDiagnosticSpelling(diagnostic));
  size_t length;
  const char *text = file ? clang_getFileContents(source->reader->unit, file, &length) : NULL;
  if (!text)
    return g_strdup_printf("loopwright: %s", message);
  g_autofree char *excerpt = diagnostic_excerpt(text, length, offset, 1);
  Location at = location_at(source, clang_getDiagnosticLocation(diagnostic));
  return g_strdup_printf("%s:%u:%u: error: %s\n%s", at.path, at.line, at.column, message, excerpt);
}

static enum CXChildVisitResult find_body_holding(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                 CXClientData offset) {
  Range range = cursor_range(cursor);
  return cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
                 range.start <= *(guint *)offset && *(guint *)offset <= range.end
             ? CXChildVisit_Break
             : CXChildVisit_Continue;
}

/* The real compiler accepts preprocessed text, so an error in it only marks what libclang lacks. */
static bool pass_over(Source *source, CXDiagnostic diagnostic) {
  Reader *reader = source->reader;
  guint offset;
  clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), NULL, NULL, NULL, &offset);
  if (!reader->preprocessed || clang_getDiagnosticSeverity(diagnostic) == CXDiagnostic_Fatal)
    return false;
  if (preprocessed_is_imported(reader->preprocessed, offset))
    return false;
  if (offset_is_standard(reader, offset))
    return true;
  if (!clang_visitChildren(clang_getTranslationUnitCursor(reader->unit), find_body_holding,
                           &offset))
    return false;
  g_array_append_val(reader->errors, offset);
  if (!source->unreadable)
    source->unreadable = arena_keep(reader->arena, error_text(source, diagnostic), g_free);
  return true;
}

static bool check_errors(Source *source, GError **error) {
  CXTranslationUnit unit = source->reader->unit;
  g_autoptr(GPtrArray) shown = words_new();
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit) && shown->len < MAX_ERRORS_SHOWN; i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
        !pass_over(source, diagnostic))
      g_ptr_array_add(shown, error_text(source, diagnostic));
    clang_disposeDiagnostic(diagnostic);
  }
  g_autofree char *report = g_strjoinv("\n", words_view(shown));
  if (shown->len)
    g_set_error_literal(error, LOOPWRIGHT_ERROR, ERROR_INPUT, report);
  return !shown->len;
}

static bool parse(Source *source, char **compiler_flags, GError **error) {
  Reader *reader = source->reader;
  g_autoptr(GPtrArray) flags = flags_for_parsing(compiler_flags, reader->preprocessed);
  const char *name =
      source->path[0] == '-' ? arena_printf(reader->arena, "./%s", source->path) : source->path;
  struct CXUnsavedFile file = {
      name, reader->preprocessed ? reader->preprocessed->plain->str : source->text, source->length};
  if (clang_parseTranslationUnit2(
          reader->index, name, (const char *const *)flags->pdata, (int)flags->len, &file, 1,
          reader->preprocessed ? 0 : CXTranslationUnit_DetailedPreprocessingRecord,
          &reader->unit) != CXError_Success)
    return fail(error, ERROR_INPUT, "libclang cannot read %s with these compiler flags",
                source->path);
  arena_keep(reader->arena, reader->unit, (GDestroyNotify)clang_disposeTranslationUnit);
  if (!check_errors(source, error))
    return false;
  files_scan(reader);
  macros_scan(reader);
  source->file = file_of(reader, clang_getFile(reader->unit, name));
  return true;
}

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                CXClientData reader) {
  if (clang_isDeclaration(cursor.kind))
    names_note_declaration(reader, cursor);
  if (cursor.kind == CXCursor_FunctionDecl)
    function_note_declaration(reader, cursor);
  return CXChildVisit_Continue;
}

static enum CXChildVisitResult note_definition(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                               CXClientData data) {
  Source *source = data;
  if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
      cursor_file(source->reader, cursor) == source->file &&
      !location_is_standard(source->reader, clang_getCursorLocation(cursor)) &&
      !cursor_is_imported(source->reader, cursor) &&
      !range_holding(source->file->spans[SPAN_GENERATED], cursor_range(cursor).start))
    g_ptr_array_add(source->functions, function_of(source->reader, cursor));
  return CXChildVisit_Continue;
}

static Source *source_new(const char *path) {
  Reader *reader = reader_new();
  Source *source = arena_make(reader->arena, Source);
  source->reader = reader;
  source->path = arena_printf(reader->arena, "%s", path);
  source->functions = arena_list(reader->arena);
  return source;
}

static bool analyse(Source *source, char **compiler_flags, GError **error) {
  Reader *reader = source->reader;
  if (!parse(source, compiler_flags, error))
    return false;
  CXCursor whole = clang_getTranslationUnitCursor(reader->unit);
  clang_visitChildren(whole, note_declaration, reader);
  source->compiler_flags =
      arena_keep(reader->arena, g_strdupv(compiler_flags), (GDestroyNotify)g_strfreev);
  source->dialect = dialect_of(reader, compiler_flags);
  clang_visitChildren(whole, note_definition, source);
  functions_convert(reader);
  imports_finish(source);
  return true;
}

Source *source_read(const char *path, char **compiler_flags, GError **error) {
  g_autoptr(Source) source = source_new(path);
  return load_text(source, error) && analyse(source, compiler_flags, error)
             ? g_steal_pointer(&source)
             : NULL;
}

Source *source_read_text(const char *path, const GString *text, char **compiler_flags,
                         GError **error) {
  g_autoptr(Source) source = source_new(path);
  source->text = arena_keep(source->reader->arena, g_memdup2(text->str, text->len + 1), g_free);
  source->length = text->len;
  return analyse(source, compiler_flags, error) ? g_steal_pointer(&source) : NULL;
}

Source *source_read_preprocessed(const char *path, const Preprocessed *preprocessed,
                                 char **compiler_flags, GError **error) {
  g_autoptr(Source) source = source_new(path);
  source->reader->preprocessed = preprocessed;
  source->is_preprocessed = true;
  source->spares_build = !strstr(preprocessed->settings->str, "LOOPWRIGHT_MIN_WORK");
  source->text = preprocessed->text->str;
  source->length = preprocessed->text->len;
  return is_within_limit(source, source->length, error) && analyse(source, compiler_flags, error)
             ? g_steal_pointer(&source)
             : NULL;
}

void source_free(Source *source) { arena_free(source->reader->arena); }

bool source_is_current(const Source *source) {
  for_each (SourceFile, file, source->reader->files) {
    bool is_main = file == source->file;
    g_autoptr(GString) now =
        file_read(is_main ? source->path : intern_taken(clang_getFileName(file->handle)), NULL);
    if (!now || now->len != file->length ||
        memcmp(now->str, is_main ? source->text : file->text, now->len) != 0)
      return false;
  }
  return true;
}

const char *source_line_ending(const Source *source) {
  const char *newline = strchr(source->text, '\n');
  return newline && newline > source->text && newline[-1] == '\r' ? "\r\n" : "\n";
}

static void add_input(CXFile handle, CXSourceLocation *stack G_GNUC_UNUSED,
                      unsigned depth G_GNUC_UNUSED, CXClientData paths) {
  g_strv_builder_add(paths, intern_taken(clang_getFileName(handle)));
}

char **source_inputs(const Source *source) {
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  clang_getInclusions(source->reader->unit, add_input, paths);
  return g_strv_builder_end(paths);
}

Position source_position(const Source *source, guint offset) {
  CXSourceLocation place =
      clang_getLocationForOffset(source->reader->unit, source->file->handle, offset);
  Location location = location_at(source, place);
  Position position = {location.line, location.column, location.line};
  if (!source->is_preprocessed)
    clang_getPresumedLocation(place, NULL, &position.presumed_line, NULL);
  return position;
}

Location source_locate(const Source *source, const Node *node) {
  CXTranslationUnit unit = source->reader->unit;
  CXFile handle = node->file->handle;
  Location location = location_at(source, clang_getLocationForOffset(unit, handle, node->start));
  Location end = location_at(source, clang_getLocationForOffset(unit, handle, node->end));
  location.end_line = end.line;
  location.end_column = end.column;
  return location;
}

GArray *source_included_loops(const Source *source) {
  GArray *found = g_array_new(FALSE, FALSE, sizeof(Location));
  CXTranslationUnit unit = source->reader->unit;
  for_each (SourceFile, file, source->reader->files)
    for (guint i = 0; file != source->file && i < file->tokens->len; i++) {
      const Token *token = file_token(file, i);
      bool repeats =
          token_is(file, i, "for") || (token_is(file, i, "while") && !token_is(file, i + 2, "0"));
      if (!repeats || token->in_directive || range_holding(file->skipped, token->range.start))
        continue;
      CXSourceLocation place = clang_getLocationForOffset(unit, file->handle, token->range.start);
      Location location = location_at(source, place);
      if (!clang_Location_isInSystemHeader(place))
        g_array_append_val(found, location);
      break;
    }
  return found;
}

char *source_excerpt(const Node *node) {
  return diagnostic_excerpt(node->file->text, node->file->length, node->start,
                            node->end - node->start);
}

char *source_message(const Source *source, const Node *node, const char *message) {
  Location at = source_locate(source, node);
  g_autofree char *excerpt = source_excerpt(node);
  return g_strdup_printf("%s:%u:%u: %s\n%s", at.path, at.line, at.column, message, excerpt);
}

bool source_uses_name(const Source *source, const char *name) {
  return g_hash_table_contains(source->reader->names, name);
}

static bool check_function(const Source *source, const char *name, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for_each (Function, function, source->functions) {
    if (g_str_equal(function->name, name))
      return true;
    g_ptr_array_add(names, (char *)function->name);
  }
  const char *nearest = spelling_nearest(name, (const char *const *)names->pdata);
  if (nearest)
    return fail(error, ERROR_INPUT, "%s defines no function '%s'; did you mean '%s'?", source->path,
                name, nearest);
  return fail(error, ERROR_INPUT, "%s defines no function '%s'", source->path, name);
}

bool source_check_functions(const Source *source, char *const *names, GError **error) {
  for (; names && *names; names++)
    if (!check_function(source, *names, error))
      return false;
  return true;
}
