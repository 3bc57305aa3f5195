/* Splices generated text into the source. */
#include "codegen/patch.h"
#include "codegen/preamble.h"

Patch *patch_new(guint start, guint end) {
  Patch *patch = g_new(Patch, 1);
  *patch = (Patch){.start = start, .end = end, .text = g_string_new(NULL)};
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

void append_lines(GString *text, const char *lines, const char *margin, const char *ending) {
  g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
  const char *mark = NULL;
  for (char **line = split; line[0] && line[1]; line++) {
    const char *bare = *line + strspn(*line, " ");
    if (g_str_has_prefix(bare, "#line "))
      mark = bare;
    else if (bare[0] == '#')
      g_string_append_printf(text, "%s%s", bare, ending);
    else
      g_string_append_printf(text, "%s%s%s%s%s", mark ? mark : "", mark ? ending : "", margin,
                             *line, ending);
  }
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

GString *source_patched(const Source *source, const GPtrArray *wholes) {
  g_autoptr(GPtrArray) patches = in_order_with_parts(wholes);
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  Splicer splicer = {source, g_string_new(NULL), 0, open};
  g_autoptr(GString) code = g_string_new(NULL), declarations = g_string_new(NULL);
  for_each (Patch, patch, patches) {
    copy_up_to(&splicer, patch->start);
    g_string_append_len(splicer.text, patch->text->str, (gssize)patch->text->len);
    g_string_append(code, patch->text->str);
    splicer.done = patch->end;
    if (patch->closing) {
      g_string_append(code, patch->closing);
      g_ptr_array_add(open, patch);
    }
  }
  copy_up_to(&splicer, (guint)source->length);
  for_each (Patch, patch, patches)
    if (patch->definitions) {
      g_string_append(declarations, patch->declarations);
      g_string_append(splicer.text, patch->definitions);
      g_string_append(code, patch->definitions);
    }
  preamble_insert(source, code->str, declarations->str, splicer.text);
  return splicer.text;
}
