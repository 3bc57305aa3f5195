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
  return reader;
}

static bool load_text(Source *source, GError **error) {
  GStatBuf status;
  if (g_stat(source->path, &status) != 0)
    return fail(error, ERROR_INPUT, "cannot read %s: %s", source->path, g_strerror(errno));
  if (!S_ISREG(status.st_mode))
    return fail(error, ERROR_INPUT, "cannot read %s: it is %s", source->path,
                S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
  if (status.st_size > MAX_SOURCE_BYTES)
    return fail(error, ERROR_INPUT, "%s is larger than the limit of %d MB", source->path,
                MAX_SOURCE_BYTES >> 20);
  char *text;
  g_autoptr(GError) cause = NULL;
  if (!g_file_get_contents(source->path, &text, &source->length, &cause))
    return fail(error, ERROR_INPUT, "%s", cause->message);
  source->text = arena_keep(source->reader->arena, text, g_free);
  return true;
}

static void describe_error(Reader *reader, CXDiagnostic diagnostic, GString *report) {
  CXFile file;
  unsigned line, column, offset;
  clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, &line, &column,
                             &offset);
  const char *message = intern_taken(clang_getDiagnosticSpelling(diagnostic));
  if (report->len)
    g_string_append_c(report, '\n');
  size_t length;
  const char *text = file ? clang_getFileContents(reader->unit, file, &length) : NULL;
  if (!text) {
    g_string_append_printf(report, "loopwright: %s", message);
    return;
  }
  g_autofree char *excerpt = diagnostic_excerpt(text, length, offset, 1);
  g_string_append_printf(report, "%s:%u:%u: error: %s\n%s", intern_taken(clang_getFileName(file)),
                         line, column, message, excerpt);
}

static bool check_errors(Reader *reader, GError **error) {
  g_autoptr(GString) report = g_string_new(NULL);
  int shown = 0;
  for (unsigned i = 0; i < clang_getNumDiagnostics(reader->unit) && shown < MAX_ERRORS_SHOWN; i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(reader->unit, i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
      describe_error(reader, diagnostic, report);
      shown++;
    }
    clang_disposeDiagnostic(diagnostic);
  }
  if (shown)
    g_set_error_literal(error, LOOPWRIGHT_ERROR, ERROR_INPUT, report->str);
  return !shown;
}

static bool parse(Source *source, char **compiler_flags, GError **error) {
  Reader *reader = source->reader;
  g_autoptr(GPtrArray) flags = flags_for_parsing(compiler_flags, &source->dialect);
  const char *name =
      source->path[0] == '-' ? arena_printf(reader->arena, "./%s", source->path) : source->path;
  struct CXUnsavedFile file = {name, source->text, source->length};
  if (clang_parseTranslationUnit2(
          reader->index, name, (const char *const *)flags->pdata, (int)flags->len, &file, 1,
          CXTranslationUnit_DetailedPreprocessingRecord, &reader->unit) != CXError_Success)
    return fail(error, ERROR_INPUT, "libclang cannot read %s with these compiler flags",
                source->path);
  arena_keep(reader->arena, reader->unit, (GDestroyNotify)clang_disposeTranslationUnit);
  if (!check_errors(reader, error))
    return false;
  files_scan(reader);
  macros_scan(reader);
  source->file = file_of(reader, clang_getFile(reader->unit, name));
  return true;
}

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                CXClientData data) {
  Source *source = data;
  if (!clang_isDeclaration(cursor.kind))
    return CXChildVisit_Continue;
  g_hash_table_add(source->reader->names, (char *)intern_taken(clang_getCursorSpelling(cursor)));
  if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor))
    return CXChildVisit_Continue;
  CXFile file;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
  if (clang_File_isEqual(file, source->file->handle))
    g_ptr_array_add(source->functions, function_of(source->reader, cursor));
  return CXChildVisit_Continue;
}

static bool uses_any(const Reader *reader, const char *const *names) {
  for (; *names; names++)
    if (g_hash_table_contains(reader->names, *names))
      return true;
  return false;
}

/* In the text of the user, as opposed to what system headers declare. */
static bool mentions(const Reader *reader, const char *const *names) {
  if (!uses_any(reader, names))
    return false;
  for_each (SourceFile, file, reader->files)
    for (guint i = 0; i < file->tokens->len; i++)
      if (file_token(file, i)->kind == CXToken_Identifier && !token_is(file, i + 1, ".") &&
          g_strv_contains(names, token_text(file, i)))
        return true;
  return false;
}

static void note_environment(Source *source) {
  static const char *const environment[] = {"fetestexcept",
                                            "fegetexceptflag",
                                            "feenableexcept",
                                            "fesetround",
                                            "fesetenv",
                                            "fegetenv",
                                            "feupdateenv",
                                            "feholdexcept",
                                            "FENV_ACCESS",
                                            "_mm_setcsr",
                                            "_mm_getcsr",
                                            "_MM_SET_FLUSH_ZERO_MODE",
                                            "_MM_SET_DENORMALS_ZERO_MODE",
                                            "_MM_SET_ROUNDING_MODE",
                                            NULL};
  source->dialect.strict_aliasing &=
      !mentions(source->reader, (const char *[]){"may_alias", "__may_alias__", NULL});
  source->dialect.reads_errno = may_see_math_errno(source->reader);
  source->dialect.uses_floating_environment |= mentions(source->reader, environment);
}

Source *source_read(const char *path, char **compiler_flags, GError **error) {
  Reader *reader = reader_new();
  g_autoptr(Source) source = arena_make(reader->arena, Source);
  source->reader = reader;
  source->path = arena_printf(reader->arena, "%s", path);
  source->functions = arena_list(reader->arena);
  if (!load_text(source, error) || !parse(source, compiler_flags, error))
    return NULL;
  note_environment(source);
  clang_visitChildren(clang_getTranslationUnitCursor(reader->unit), note_declaration, source);
  functions_convert(reader);
  return g_steal_pointer(&source);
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

Position source_position(const Source *source, guint offset) {
  CXSourceLocation location =
      clang_getLocationForOffset(source->reader->unit, source->file->handle, offset);
  Position position;
  clang_getFileLocation(location, NULL, &position.line, &position.column, NULL);
  clang_getPresumedLocation(location, NULL, &position.presumed_line, NULL);
  return position;
}

Location source_locate(const Source *source, const Node *node) {
  CXTranslationUnit unit = source->reader->unit;
  CXFile handle = node->file->handle;
  Location location = {
      .path = node->file == source->file ? source->path : intern_taken(clang_getFileName(handle))};
  clang_getFileLocation(clang_getLocationForOffset(unit, handle, node->start), NULL, &location.line,
                        &location.column, NULL);
  clang_getFileLocation(clang_getLocationForOffset(unit, handle, node->end), NULL,
                        &location.end_line, &location.end_column, NULL);
  return location;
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
