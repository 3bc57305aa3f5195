/* The tokens and directives of the user's files, which libclang's tree leaves out. */
#include "compiler/headers.h"
#include "frontend/reader.h"
#include "support/intern.h"
#include <string.h>

SourceFile *file_of(const Reader *reader, CXFile handle) {
  for_each (SourceFile, file, reader->files)
    if (clang_File_isEqual(file->handle, handle))
      return file;
  return NULL;
}

static CXFile handle_at(CXSourceLocation location, guint *offset) {
  CXFile handle;
  clang_getExpansionLocation(location, &handle, NULL, NULL, offset);
  return handle;
}

const SourceFile *cursor_file(const Reader *reader, CXCursor cursor) {
  CXFile handle = handle_at(clang_getCursorLocation(cursor), NULL);
  return handle ? file_of(reader, handle) : NULL;
}

Range cursor_range(CXCursor cursor) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  Range range;
  handle_at(clang_getRangeStart(extent), &range.start);
  clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &range.end);
  range.end = MAX(range.end, range.start + 1);
  return range;
}

bool offset_is_standard(const Reader *reader, guint offset) {
  return reader->preprocessed && preprocessed_passage(reader->preprocessed, offset)->is_standard;
}

bool location_is_standard(const Reader *reader, CXSourceLocation location) {
  guint offset;
  CXFile handle = handle_at(location, &offset);
  return handle && (!file_of(reader, handle) || offset_is_standard(reader, offset));
}

const Token *file_token(const SourceFile *file, guint index) {
  return index < file->tokens->len ? &g_array_index(file->tokens, Token, index) : NULL;
}

/* The elements begin with a Range, and are sorted. */
static guint first_starting_from(const GArray *array, guint offset) {
  gsize size = g_array_get_element_size((GArray *)array);
  guint low = 0, high = array->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    const Range *range = (const void *)(array->data + middle * size);
    if (range->start < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint file_token_at(const SourceFile *file, guint offset) {
  return first_starting_from(file->tokens, offset);
}

guint file_directive_at(const SourceFile *file, guint offset) {
  guint low = 0, high = file->directives->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    const Directive *directive = file->directives->pdata[middle];
    if (directive->range.start < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const Range *range_holding(const GArray *ranges, guint offset) {
  guint after = first_starting_from(ranges, offset + 1);
  const Range *range = after ? &g_array_index(ranges, Range, after - 1) : NULL;
  return range && offset < range->end ? range : NULL;
}

bool token_is(const SourceFile *file, guint index, const char *spelling) {
  const Token *token = file_token(file, index);
  return token && token->range.end - token->range.start == strlen(spelling) &&
         memcmp(file->text + token->range.start, spelling, strlen(spelling)) == 0;
}

const char *token_text(const SourceFile *file, guint index) {
  Range range = file_token(file, index)->range;
  g_autofree char *text = g_strndup(file->text + range.start, range.end - range.start);
  return intern(text);
}

bool directive_is(const Directive *directive, const char *name) {
  return g_str_equal(directive->name, name);
}

bool directive_opens(const Directive *directive) { return g_str_has_prefix(directive->name, "if"); }

static bool continues_group(const Directive *directive) {
  return g_str_has_prefix(directive->name, "el");
}

bool branch_ends_midway(const SourceFile *file, const Directive *closing) {
  for (; closing->previous; closing = closing->previous) {
    const Token *last = file_token(file, closing->first_token - 3);
    if (!last->in_directive && last->kind != CXToken_Punctuation)
      return true;
  }
  return false;
}

const Directive *file_branch_at(const SourceFile *file, guint offset) {
  guint after = file_directive_at(file, offset);
  if (after == 0)
    return NULL;
  const Directive *last = file->directives->pdata[after - 1];
  return last->branch_end ? last : last->branch;
}

static guint offset_of(CXSourceLocation location) {
  unsigned offset;
  clang_getFileLocation(location, NULL, NULL, NULL, &offset);
  return offset;
}

static Range range_of(CXSourceRange range) {
  return (Range){offset_of(clang_getRangeStart(range)), offset_of(clang_getRangeEnd(range))};
}

static bool breaks_line(const char *text, guint start, guint end) {
  bool escaped = false;
  for (guint i = start; i < end; i++) {
    if (text[i] == '\r' && i + 1 < end && text[i + 1] == '\n')
      continue;
    bool is_break = text[i] == '\n' || text[i] == '\r';
    if (is_break && !escaped)
      return true;
    escaped = text[i] == '\\' || (escaped && !is_break);
  }
  return false;
}

/* Only the outermost spans are kept; one that is never closed runs to the end of the file. */
static void mark_span(SourceFile *file, SpanKind kind, bool opens, guint offset) {
  GArray *spans = file->spans[kind];
  int *depth = &file->open_spans[kind];
  Range span = {offset, G_MAXUINT};
  if (opens && !*depth)
    g_array_append_val(spans, span);
  else if (!opens && *depth == 1)
    g_array_index(spans, Range, spans->len - 1).end = offset;
  *depth = CLAMP(*depth + (opens ? 1 : -1), 0, kind == SPAN_SCOP ? 1 : G_MAXINT);
}

static void note_comment(SourceFile *file, Range range) {
  g_autofree char *text = g_strndup(file->text + range.start, range.end - range.start);
  if (g_str_has_prefix(text, GENERATED_BEGIN) || g_str_equal(text, PREAMBLE_BEGIN))
    mark_span(file, SPAN_GENERATED, true, range.start);
  else if (g_str_equal(text, GENERATED_END) || g_str_equal(text, PREAMBLE_END))
    mark_span(file, SPAN_GENERATED, false, range.end);
}

static void extend_directive(SourceFile *file, Directive *directive) {
  guint index = file->tokens->len - 1;
  directive->range.end = file_token(file, index)->range.end;
  directive->end_token = index + 1;
  if (index + 1 == directive->first_token)
    directive->name = token_text(file, index);
  else if (index == directive->first_token)
    directive->subject = token_text(file, index);
}

static void scan_tokens(Reader *reader, SourceFile *file) {
  CXTranslationUnit unit = reader->unit;
  CXSourceRange whole =
      clang_getRange(clang_getLocationForOffset(unit, file->handle, 0),
                     clang_getLocationForOffset(unit, file->handle, (unsigned)file->length));
  CXToken *tokens;
  unsigned count;
  clang_tokenize(unit, whole, &tokens, &count);
  Directive *directive = NULL;
  bool at_line_start = true;
  guint previous_end = 0;
  for (unsigned i = 0; i < count; i++) {
    Token token = {range_of(clang_getTokenExtent(unit, tokens[i])), clang_getTokenKind(tokens[i]),
                   false};
    if (breaks_line(file->text, previous_end, token.range.start)) {
      at_line_start = true;
      directive = NULL;
    }
    previous_end = token.range.end;
    if (token.kind == CXToken_Comment) {
      note_comment(file, token.range);
      continue;
    }
    guint index = file->tokens->len;
    g_array_append_val(file->tokens, token);
    if (at_line_start && (token_is(file, index, "#") || token_is(file, index, "%:"))) {
      directive = arena_make(reader->arena, Directive);
      *directive =
          (Directive){.range = token.range, .name = "", .subject = "", .first_token = index + 2};
      g_ptr_array_add(file->directives, directive);
    }
    at_line_start = false;
    if (directive) {
      g_array_index(file->tokens, Token, index).in_directive = true;
      extend_directive(file, directive);
    }
    if (token.kind == CXToken_Identifier)
      g_hash_table_add(reader->names, (char *)token_text(file, index));
  }
  clang_disposeTokens(unit, tokens, count);
}

static bool has_include_guard(const SourceFile *file) {
  if (file->directives->len < 3)
    return false;
  const Directive *test = file->directives->pdata[0], *definition = file->directives->pdata[1];
  const Directive *last = file->directives->pdata[file->directives->len - 1];
  return directive_is(test, "ifndef") && test->first_token == 2 &&
         directive_is(definition, "define") && definition->subject == test->subject &&
         last->previous == test && last->end_token == file->tokens->len;
}

static void link_directives(SourceFile *file) {
  Directive *branch = NULL;
  for_each (Directive, directive, file->directives) {
    directive->is_skipped = range_holding(file->skipped, directive->range.start);
    if (branch && (continues_group(directive) || directive_is(directive, "endif"))) {
      directive->previous = branch;
      branch->branch_end = directive->range.start;
      branch = (Directive *)branch->branch;
    }
    directive->branch = branch;
    if (directive_opens(directive) || continues_group(directive))
      branch = directive;
    bool opens_scop = g_str_equal(directive->subject, "scop");
    if (directive_is(directive, "pragma") && !directive->is_skipped &&
        (opens_scop || g_str_equal(directive->subject, "endscop")))
      mark_span(file, SPAN_SCOP, opens_scop, directive->range.start);
  }
  if (!has_include_guard(file))
    return;
  const Directive *guard = g_ptr_array_remove_index(file->directives, 0);
  g_ptr_array_remove_index(file->directives, file->directives->len - 1);
  for_each (Directive, directive, file->directives)
    if (directive->branch == guard)
      directive->branch = NULL;
}

static int compare_ranges(const void *a, const void *b) {
  guint left = ((const Range *)a)->start, right = ((const Range *)b)->start;
  return (left > right) - (left < right);
}

static GArray *new_array(Reader *reader, guint element_size) {
  return arena_keep(reader->arena, g_array_new(FALSE, FALSE, element_size),
                    (GDestroyNotify)g_array_unref);
}

static void note_inclusion(const Reader *reader, SourceFile *file, CXSourceLocation location) {
  CXFile handle = handle_at(location, &file->included_at);
  const SourceFile *includer = file->includer = handle ? file_of(reader, handle) : NULL;
  file->is_conditional = !includer || includer->is_conditional ||
                         !strchr("\"<", includer->text[file->included_at]) ||
                         file_branch_at(includer, file->included_at);
}

static bool is_standard_header(const Reader *reader, CXFile handle, CXSourceLocation inclusion) {
  return clang_Location_isInSystemHeader(clang_getLocationForOffset(reader->unit, handle, 0)) &&
         (location_is_standard(reader, inclusion) ||
          header_path_is_standard(intern_taken(clang_getFileName(handle))));
}

static void scan_file(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData data) {
  Reader *reader = data;
  if (file_of(reader, handle) || (depth && is_standard_header(reader, handle, stack[0])))
    return;
  SourceFile *file = arena_make(reader->arena, SourceFile);
  file->handle = handle;
  file->text = clang_getFileContents(reader->unit, handle, &file->length);
  file->has_threadprivate = g_strstr_len(file->text, (gssize)file->length, "threadprivate");
  file->tokens = new_array(reader, sizeof(Token));
  file->directives = arena_list(reader->arena);
  file->skipped = new_array(reader, sizeof(Range));
  file->expansions = new_array(reader, sizeof(Range));
  file->spans[SPAN_SCOP] = new_array(reader, sizeof(Range));
  file->spans[SPAN_GENERATED] = new_array(reader, sizeof(Range));
  if (depth)
    note_inclusion(reader, file, stack[0]);

  CXSourceRangeList *skipped = clang_getSkippedRanges(reader->unit, handle);
  for (unsigned i = 0; i < skipped->count; i++) {
    Range range = range_of(skipped->ranges[i]);
    g_array_append_val(file->skipped, range);
  }
  clang_disposeSourceRangeList(skipped);
  g_array_sort(file->skipped, compare_ranges);

  scan_tokens(reader, file);
  link_directives(file);
  g_ptr_array_add(reader->files, file);
}

void files_scan(Reader *reader) { clang_getInclusions(reader->unit, scan_file, reader); }
