/* Lines of C, their indentation, and the names that are in scope. */
#include "codegen/generator.h"
#include <string.h>

const char *keep_text(Generator *generator, char *text) {
  return arena_keep(generator->arena, text, g_free);
}

static void put(Generator *generator, const char *pattern, va_list arguments, const char *end) {
  g_string_append_printf(generator->text, "%*s", 2 * generator->indent, "");
  g_string_append_vprintf(generator->text, pattern, arguments);
  g_string_append(generator->text, end);
}

void put_line(Generator *generator, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  put(generator, pattern, arguments, "\n");
  va_end(arguments);
}

/* Source to keep has lines of its own. */
void mark_line(Generator *generator, const Node *node) {
  const Source *source = generator->scop->source;
  if (source->is_preprocessed)
    put_line(generator, "#line %u", source_position(source, node->start).line);
}

static void enter(Generator *generator) {
  generator->indent++;
  g_ptr_array_add(generator->declared, NULL);
}

static void leave(Generator *generator) {
  GPtrArray *declared = generator->declared;
  generator->indent--;
  for (void *name; (name = g_ptr_array_steal_index(declared, declared->len - 1));)
    g_hash_table_remove(generator->taken, name);
}

void open_brace(Generator *generator, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  put(generator, pattern, arguments, " {\n");
  va_end(arguments);
  enter(generator);
}

void open_block(Generator *generator) {
  put_line(generator, "{");
  enter(generator);
}

void open_else(Generator *generator) {
  leave(generator);
  open_brace(generator, "} else");
}

void close_brace(Generator *generator) {
  leave(generator);
  put_line(generator, "}");
}

void close_to(Generator *generator, int indent) {
  while (generator->indent > indent)
    close_brace(generator);
}

const char *declare(Generator *generator, const char *base) {
  const char *name = fresh_name(generator->scop->source, generator->taken, base);
  g_ptr_array_add(generator->declared, (char *)name);
  return name;
}

void undeclare(Generator *generator, const char *name) {
  if (g_ptr_array_remove(generator->declared, (char *)name))
    g_hash_table_remove(generator->taken, name);
}

const char *joined(Generator *generator, const GPtrArray *texts, const char *separator) {
  GString *text = g_string_new(NULL);
  for_each (const char, part, texts)
    g_string_append_printf(text, "%s%s", part_index ? separator : "", part);
  return keep_text(generator, g_string_free(text, FALSE));
}

static bool is_word_character(char c) { return g_ascii_isalnum(c) || c == '_'; }

bool text_has_word(const char *text, const char *word) {
  for (const char *at = text; (at = strstr(at, word)); at++)
    if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
      return true;
  return false;
}
