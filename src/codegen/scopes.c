/* Braces, and the names that are in scope. */
#include "codegen/generator.h"

const char *keep_text(Generator *generator, char *text) {
  return arena_keep(generator->arena, text, g_free);
}

void mark_line(Generator *generator, const Node *node) {
  writer_set_origin(generator->arena, &generator->writer, generator->scop->source, node);
}

static void forget_names(Generator *generator) {
  GPtrArray *declared = generator->declared;
  for (void *name; (name = g_ptr_array_steal_index(declared, declared->len - 1));)
    g_hash_table_remove(generator->taken, name);
}

void open_scope(Generator *generator, const char *head) {
  writer_open(&generator->writer, head);
  g_ptr_array_add(generator->declared, NULL);
}

void open_else(Generator *generator) {
  forget_names(generator);
  generator->writer.indent--;
  open_scope(generator, "} else");
}

void close_with(Generator *generator, const char *tail) {
  forget_names(generator);
  writer_close(&generator->writer, tail);
}

void close_to(Generator *generator, int indent) {
  while (generator->writer.indent > indent)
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

void put_list(Generator *generator, const char *head, const GPtrArray *parts, const char *joint,
              const char *tail) {
  enum { LINE = 140 };
  const char *line = head;
  for_each (const char, part, parts) {
    if (part_index && strlen(line) + strlen(part) > LINE) {
      put_line(generator, "%s%s", line, joint);
      line = "      ";
    } else if (part_index) {
      line = format(generator, "%s%s ", line, joint);
    }
    line = format(generator, "%s%s", line, part);
  }
  if (parts->len)
    put_line(generator, "%s%s", line, tail);
}

const char *define_long(Generator *generator, const char *base, const char *value) {
  const char *name = declare(generator, base);
  put_line(generator, "const long %s = %s;", name, value);
  return name;
}

const char *open_blocks(Generator *generator, const char *base, const char *first, const char *last,
                        long size) {
  const char *name = declare(generator, base);
  open_brace(generator, "for (long %s = %s; %s <= %s; %s%s)", name, first, name, last, name,
             size == 1 ? "++" : format(generator, " += %ld", size));
  return name;
}
