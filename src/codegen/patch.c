/* Splices generated text into the source. */
#include "codegen/patch.h"

Patch *patch_new(guint start, guint end) {
  Patch *patch = g_new(Patch, 1);
  *patch =
      (Patch){.start = start, .end = end, .text = g_string_new(NULL), .symbols = symbol_set_new()};
  return patch;
}

void patch_add_part(Patch *patch, Patch *taken) {
  if (!patch->parts)
    patch->parts = g_ptr_array_new_with_free_func((GDestroyNotify)patch_free);
  g_ptr_array_add(patch->parts, taken);
}

void patch_free(Patch *patch) {
  g_clear_pointer(&patch->parts, g_ptr_array_unref);
  g_string_free(patch->text, TRUE);
  g_hash_table_unref(patch->symbols);
  g_free(patch->closing);
  g_free(patch->declarations);
  g_free(patch->definitions);
  g_free(patch);
}

const char *margin_before(Arena *arena, const Source *source, guint offset, bool is_whole) {
  const char *text = source->text;
  guint start = offset;
  while (start > 0 && text[start - 1] != '\n')
    start--;
  char *margin = g_strndup(text + start, is_whole ? offset - start : strspn(text + start, " \t"));
  return arena_keep(arena, g_strcanon(margin, "\t", ' '), g_free);
}

Writer writer_at(Arena *arena, const Source *source, const Node *node) {
  const Writer layout = writer_new(NULL, margin_before(arena, source, node->start, false),
                                   source_line_ending(source));
  return writer_aside(arena, &layout, 0);
}

void writer_set_origin(Arena *arena, Writer *writer, const Source *source, const Node *node) {
  if (source->is_preprocessed)
    writer->origin = arena_printf(arena, "%u", source_position(source, node->start).presumed_line);
}

const char *pinned_condition(Arena *arena, const Writer *writer, const char *test,
                             const GPtrArray *pins) {
  for_each (const char, pin, pins)
    test = arena_printf(arena, "%s \\%s%s    && (%s)", test, writer->ending, writer->margin, pin);
  return test;
}

typedef struct {
  const Source *source;
  GString *text;
  guint done;
  GPtrArray *open; /* the patches whose closings are still to come, the innermost last */
} Splicer;

static void copy_up_to(Splicer *splicer, guint offset) {
  GPtrArray *open = splicer->open;
  for (;;) {
    const Patch *last = open->len ? open->pdata[open->len - 1] : NULL;
    guint stop = last ? MIN(last->closing_at, offset) : offset;
    g_string_append_len(splicer->text, splicer->source->text + splicer->done, stop - splicer->done);
    splicer->done = stop;
    if (!last || last->closing_at > offset)
      return;
    g_string_append(splicer->text, last->closing);
    g_ptr_array_remove_index(open, open->len - 1);
  }
}

static int compare_places(const void *a, const void *b) {
  const Patch *one = *(Patch *const *)a, *other = *(Patch *const *)b;
  return one->start != other->start ? (int)one->start - (int)other->start
                                    : (int)one->end - (int)other->end;
}

static GPtrArray *in_order_with_parts(const GPtrArray *patches) {
  GPtrArray *all = g_ptr_array_new();
  for_each (Patch, patch, patches) {
    g_ptr_array_add(all, patch);
    if (patch->parts)
      g_ptr_array_extend(all, patch->parts, NULL, NULL);
  }
  g_ptr_array_sort(all, compare_places);
  return all;
}

static void start_with_preamble(Splicer *splicer, const GPtrArray *patches, Preamble form) {
  g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GString) declarations = g_string_new(NULL);
  for_each (Patch, patch, patches) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, patch->symbols);
    for (void *symbol; g_hash_table_iter_next(&each, &symbol, NULL);)
      g_hash_table_add(symbols, symbol);
    if (patch->declarations)
      g_string_append(declarations, patch->declarations);
  }
  if (!g_hash_table_size(symbols))
    return;
  copy_up_to(splicer, preamble_offset(splicer->source));
  preamble_append(splicer->text, splicer->source, form, symbols, declarations->str);
}

static guint line_at(const GString *text, gsize offset) {
  guint line = 1;
  for (gsize i = 0; i < offset; i++)
    line += text->str[i] == '\n';
  return line;
}

GString *source_patched(const Source *source, const GPtrArray *wholes, Preamble form,
                        guint *loop_lines) {
  g_autoptr(GPtrArray) patches = in_order_with_parts(wholes), open = g_ptr_array_new();
  g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
  Splicer splicer = {source, g_string_new(NULL), 0, open};
  GString *text = splicer.text;
  start_with_preamble(&splicer, patches, form);
  for_each (Patch, patch, patches) {
    copy_up_to(&splicer, patch->start);
    g_hash_table_insert(starts, patch, GSIZE_TO_POINTER(text->len));
    g_string_append_len(text, patch->text->str, (gssize)patch->text->len);
    splicer.done = patch->end;
    if (patch->closing)
      g_ptr_array_add(open, patch);
  }
  copy_up_to(&splicer, (guint)source->length);
  for_each (Patch, patch, patches)
    if (patch->definitions) {
      g_hash_table_insert(starts, patch, GSIZE_TO_POINTER(text->len));
      g_string_append(text, patch->definitions);
    }
  for (guint i = 0; loop_lines && i < wholes->len; i++) {
    const Patch *patch = wholes->pdata[i];
    loop_lines[i] =
        line_at(text, GPOINTER_TO_SIZE(g_hash_table_lookup(starts, patch)) + patch->loops_at);
  }
  return text;
}
