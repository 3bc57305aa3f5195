/* New symbols go at the end of the table, so no index changes. The longer tables go at the end of
   the file, so no other offset does. */
#include "compiler/object.h"

#include "support/arena.h"
#include "support/files.h"

#include <elf.h>

struct Object {
  GString *bytes;
  gsize symbols_header, names_header; /* the offsets of their section headers */
  GArray *symbols;                    /* Elf64_Sym */
  GString *names;
  bool is_changed;
};

static void alias_free(Alias *alias) {
  g_free(alias->symbol);
  g_free(alias->target);
  g_free(alias);
}

Aliases *aliases_new(void) { return g_ptr_array_new_with_free_func((GDestroyNotify)alias_free); }

void aliases_add(Aliases *aliases, char *symbol, char *target, bool must_vary) {
  Alias *alias = g_new(Alias, 1);
  *alias = (Alias){symbol, target, must_vary};
  g_ptr_array_add(aliases, alias);
}

void object_free(Object *object) {
  g_string_free(object->bytes, TRUE);
  g_string_free(object->names, TRUE);
  g_array_unref(object->symbols);
  g_free(object);
}

static bool holds(const GString *bytes, guint64 offset, guint64 size) {
  return offset <= bytes->len && size <= bytes->len - offset;
}

/* All zero if it, or its contents, lie outside the file. */
static Elf64_Shdr section_at(const GString *bytes, gsize offset) {
  Elf64_Shdr section = {0};
  if (holds(bytes, offset, sizeof section))
    memcpy(&section, bytes->str + offset, sizeof section);
  return holds(bytes, section.sh_offset, section.sh_size) ? section : (Elf64_Shdr){0};
}

static Elf64_Sym *symbol_at(const Object *object, guint index) {
  return &g_array_index(object->symbols, Elf64_Sym, index);
}

static const char *name_of(const Object *object, const Elf64_Sym *symbol) {
  return object->names->str + MIN(symbol->st_name, object->names->len);
}

Object *object_read(const char *path) {
  g_autoptr(GString) bytes = file_read(path, NULL);
  Elf64_Ehdr header;
  if (!bytes || bytes->len < sizeof header)
    return NULL;
  memcpy(&header, bytes->str, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_type != ET_REL)
    return NULL;
  /* A file with too many sections for this field has a second table of symbols, and 0 here. */
  for (gsize i = 0; i < header.e_shnum; i++) {
    gsize symbols_header = header.e_shoff + i * sizeof(Elf64_Shdr);
    Elf64_Shdr symbols = section_at(bytes, symbols_header);
    gsize names_header = header.e_shoff + symbols.sh_link * sizeof(Elf64_Shdr);
    Elf64_Shdr names = section_at(bytes, names_header);
    if (symbols.sh_type != SHT_SYMTAB || names.sh_type != SHT_STRTAB)
      continue;
    Object *object = g_new(Object, 1);
    *object = (Object){NULL,
                       symbols_header,
                       names_header,
                       g_array_new(FALSE, FALSE, sizeof(Elf64_Sym)),
                       g_string_new_len(bytes->str + names.sh_offset, (gssize)names.sh_size),
                       false};
    g_array_append_vals(object->symbols, bytes->str + symbols.sh_offset,
                        symbols.sh_size / sizeof(Elf64_Sym));
    object->bytes = g_steal_pointer(&bytes);
    return object;
  }
  return NULL;
}

static void move_section(GString *bytes, gsize header, const void *contents, gsize size) {
  while (bytes->len % sizeof(Elf64_Addr))
    g_string_append_c(bytes, 0);
  Elf64_Shdr section = section_at(bytes, header);
  section.sh_offset = bytes->len;
  section.sh_size = size;
  memcpy(bytes->str + header, &section, sizeof section);
  g_string_append_len(bytes, contents, (gssize)size);
}

bool object_write(Object *object, const char *path, GError **error) {
  if (!object->is_changed)
    return true;
  move_section(object->bytes, object->symbols_header, object->symbols->data,
               object->symbols->len * sizeof(Elf64_Sym));
  move_section(object->bytes, object->names_header, object->names->str, object->names->len);
  return file_replace(path, object->bytes, error);
}

/* A name, less any number after its last dot -> the index of its symbol; 0 if it has two. */
static GHashTable *definitions_of(const Object *object) {
  GHashTable *definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < object->symbols->len; i++) {
    const Elf64_Sym *symbol = symbol_at(object, i);
    int type = ELF64_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_OBJECT) || ELF64_ST_BIND(symbol->st_info) == STB_WEAK ||
        symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
      continue;
    char *name = g_strdup(name_of(object, symbol)), *dot = strrchr(name, '.');
    if (dot && g_ascii_isdigit(dot[1]))
      dot[1] = '\0';
    bool is_known = g_hash_table_contains(definitions, name);
    g_hash_table_insert(definitions, name, GUINT_TO_POINTER(is_known ? 0 : i));
  }
  return definitions;
}

static guint add_name(Object *object, const char *name) {
  guint offset = object->names->len;
  g_string_append_len(object->names, name, (gssize)strlen(name) + 1);
  object->is_changed = true;
  return offset;
}

/* With no size and no type, an alias does not take its target's place in a debugger or profiler. */
static void add_alias(Object *object, const char *name, guint target) {
  Elf64_Sym symbol = {.st_name = add_name(object, name),
                      .st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE),
                      .st_other = STV_HIDDEN,
                      .st_shndx = symbol_at(object, target)->st_shndx,
                      .st_value = symbol_at(object, target)->st_value};
  g_array_append_val(object->symbols, symbol);
}

static bool is_writable(const Object *object, const Elf64_Sym *symbol) {
  Elf64_Ehdr header;
  memcpy(&header, object->bytes->str, sizeof header);
  gsize offset = header.e_shoff + symbol->st_shndx * sizeof(Elf64_Shdr);
  Elf64_Shdr section = section_at(object->bytes, offset);
  return section.sh_type != SHT_PROGBITS || section.sh_flags & SHF_WRITE;
}

void object_add_aliases(Object *object, const Aliases *aliases, bool distrusts_bytes) {
  g_autoptr(GHashTable) definitions = definitions_of(object);
  Alias **alias = (Alias **)aliases->pdata;
  g_autofree guint *targets = g_new(guint, aliases->len);
  for (guint first = 0, end = 0; first < aliases->len; first = end) {
    bool is_whole = true;
    for (; end < aliases->len && g_str_has_prefix(alias[end]->symbol, alias[first]->symbol);
         end++) {
      targets[end] = GPOINTER_TO_UINT(g_hash_table_lookup(definitions, alias[end]->target));
      const Elf64_Sym *target = symbol_at(object, targets[end]);
      is_whole &= targets[end] && !(distrusts_bytes && end > first && target->st_size == 1) &&
                  (!alias[end]->must_vary || is_writable(object, target));
    }
    for (guint i = first; i < end && is_whole; i++)
      add_alias(object, alias[i]->symbol, targets[i]);
  }
}

bool object_has_parts(const Object *object, const char *name) {
  g_autofree char *prefix = g_strconcat(name, ".", NULL);
  for (guint i = 0; i < object->symbols->len; i++) {
    const char *other = name_of(object, symbol_at(object, i));
    if (g_str_has_prefix(other, prefix) && g_ascii_isdigit(other[strlen(prefix)]))
      return true;
  }
  return false;
}

bool object_has_global(const Object *object, const char *name) {
  for (guint i = 0; i < object->symbols->len; i++)
    if (ELF64_ST_BIND(symbol_at(object, i)->st_info) != STB_LOCAL &&
        g_str_equal(name_of(object, symbol_at(object, i)), name))
      return true;
  return false;
}

GPtrArray *object_needs(const Object *object) {
  GPtrArray *names = g_ptr_array_new();
  for (guint i = 0; i < object->symbols->len; i++) {
    const Elf64_Sym *symbol = symbol_at(object, i);
    if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL)
      g_ptr_array_add(names, (char *)name_of(object, symbol));
  }
  return names;
}

static Elf64_Sym *reference_to(const Object *object, const char *name) {
  for (guint i = 0; i < object->symbols->len; i++)
    if (symbol_at(object, i)->st_shndx == SHN_UNDEF &&
        g_str_equal(name_of(object, symbol_at(object, i)), name))
      return symbol_at(object, i);
  return NULL;
}

void object_weaken(Object *object, const char *name) {
  Elf64_Sym *symbol = reference_to(object, name);
  symbol->st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
  object->is_changed = true;
}

void object_redirect(Object *object, const char *name, const char *other) {
  Elf64_Sym *symbol = reference_to(object, name);
  if (symbol)
    symbol->st_name = add_name(object, other);
}
