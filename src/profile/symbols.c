/* Reads DWARF with libdw. Its look-up of units by address needs a table that clang leaves out, and
   that of scopes misses OpenMP's nested functions, so both are indexed here. */
#include "profile/symbols.h"

#include "codegen/prebuilt.h"
#include "launcher/record.h"
#include "profile/sections.h"
#include "support/intern.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

/* Some code of a unit, a function or an inlined call. */
typedef struct {
  Dwarf_Addr start, end;
  Dwarf_Die entry;
} Extent;

typedef struct {
  int file;
  Elf *elf;
  Dwarf *dwarf;
  Extent prebuilt;    /* the run-time that `cc` adds as assembly */
  GArray *units;      /* Extent */
  GHashTable *scopes; /* a unit's entry -> Extent: each after those that hold it */
  GHashTable *lines;  /* address -> CodeLine */
} Module;

struct Symbols {
  GHashTable *modules;
  GHashTable *paths; /* as DWARF holds it -> resolved */
};

static void module_free(Module *module) {
  g_array_unref(module->units);
  g_hash_table_unref(module->scopes);
  g_hash_table_unref(module->lines);
  dwarf_end(module->dwarf);
  elf_end(module->elf);
  if (module->file >= 0)
    close(module->file);
  g_free(module);
}

Symbols *symbols_new(void) {
  elf_version(EV_CURRENT);
  Symbols *symbols = g_new(Symbols, 1);
  *symbols = (Symbols){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)module_free),
                       g_hash_table_new(NULL, NULL)};
  return symbols;
}

void symbols_free(Symbols *symbols) {
  g_hash_table_unref(symbols->modules);
  g_hash_table_unref(symbols->paths);
  g_free(symbols);
}

/* The linker leaves the entries of code that it dropped at address 0. */
static void add_extents(GArray *extents, Dwarf_Die *entry) {
  Extent extent = {.entry = *entry};
  Dwarf_Addr base;
  for (ptrdiff_t next = 0;
       (next = dwarf_ranges(entry, next, &base, &extent.start, &extent.end)) > 0;)
    if (extent.start)
      g_array_append_val(extents, extent);
}

/* Its functions lie together, in one section. */
static Extent find_prebuilt(Elf *elf) {
  Extent extent = {.start = G_MAXUINT64};
  GElf_Shdr header;
  Elf_Scn *table = section_next(elf, NULL, ".symtab", &header);
  Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
  GElf_Sym symbol;
  for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && strstr(name, "." PREBUILT_MARK)) {
      extent.start = MIN(extent.start, symbol.st_value);
      extent.end = MAX(extent.end, symbol.st_value + symbol.st_size);
    }
  }
  return extent;
}

static Module *module_of(Symbols *symbols, const char *path) {
  Module *module = g_hash_table_lookup(symbols->modules, path);
  if (module)
    return module;
  module = g_new(Module, 1);
  *module =
      (Module){.file = open(path, O_RDONLY | O_CLOEXEC),
               .units = g_array_new(FALSE, FALSE, sizeof(Extent)),
               .scopes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
               .lines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  module->elf = elf_begin(module->file, ELF_C_READ, NULL);
  module->dwarf = module->elf ? dwarf_begin_elf(module->elf, DWARF_C_READ, NULL) : NULL;
  module->prebuilt = find_prebuilt(module->elf);
  Dwarf_Die entry;
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(module->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
    add_extents(module->units, &entry);
  g_hash_table_insert(symbols->modules, (char *)path, module);
  return module;
}

static void add_scopes(GArray *scopes, Dwarf_Die *parent) {
  Dwarf_Die entry;
  for (int status = dwarf_child(parent, &entry); status == 0;
       status = dwarf_siblingof(&entry, &entry)) {
    int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
      add_extents(scopes, &entry);
    if (tag != DW_TAG_structure_type && tag != DW_TAG_enumeration_type)
      add_scopes(scopes, &entry);
  }
}

static const GArray *scopes_of(Module *module, Dwarf_Die *unit) {
  GArray *scopes = g_hash_table_lookup(module->scopes, unit->addr);
  if (scopes)
    return scopes;
  scopes = g_array_new(FALSE, FALSE, sizeof(Extent));
  Dwarf_Die split = {0}; /* under -gsplit-dwarf */
  dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
  add_scopes(scopes, split.addr ? &split : unit);
  g_hash_table_insert(module->scopes, unit->addr, scopes);
  return scopes;
}

const char *source_path_resolve(const char *path, const char *folder) {
  if (g_str_has_suffix(path, ">")) { /* no file, as <loopwright> */
    g_autofree char *name = g_path_get_basename(path);
    return intern(name);
  }
  g_autofree char *joined =
      folder && !g_path_is_absolute(path) ? g_build_filename(folder, path, NULL) : g_strdup(path);
  g_autofree char *real = realpath(joined, NULL);
  g_autofree char *whole = g_canonicalize_filename(real ? real : joined, NULL);
  g_autofree char *valid = g_utf8_make_valid(whole, -1);
  return intern(valid);
}

static const char *path_of(Symbols *symbols, Dwarf_Die *unit, const char *path) {
  const char *resolved = path ? g_hash_table_lookup(symbols->paths, path) : intern("");
  if (!resolved) {
    Dwarf_Attribute folder;
    resolved =
        source_path_resolve(path, dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &folder)));
    g_hash_table_insert(symbols->paths, (char *)path, (char *)resolved);
  }
  return resolved;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
  return number;
}

/* Compilers name the parts of a function `solve._omp_fn.0` and the like. */
static const char *function_name(Dwarf_Die *entry) {
  const char *name = dwarf_diename(entry);
  g_autofree char *stem = name ? g_strndup(name, strcspn(name, ".")) : NULL;
  return stem && *stem ? intern(stem) : NULL;
}

/* clang gives line 0 to an instruction that serves several lines, so the one before stands in. */
static CodeLine line_at(Symbols *symbols, Dwarf_Die *unit, Dwarf_Addr address) {
  enum { FARTHEST_ROW = 4 };
  Dwarf_Line *row = NULL;
  int number = 0;
  for (int back = 0; !number && back < FARTHEST_ROW; back++, address--)
    if (!(row = dwarf_getsrc_die(unit, address)) || dwarf_lineno(row, &number) ||
        dwarf_lineaddr(row, &address))
      break;
  return (CodeLine){path_of(symbols, unit, row ? dwarf_linesrc(row, NULL, NULL) : NULL),
                    .line = (unsigned)number};
}

static void add_lines(Symbols *symbols, Module *module, Dwarf_Die *unit, Dwarf_Addr address,
                      GArray *lines) {
  CodeLine line = line_at(symbols, unit, address);
  Dwarf_Files *files = NULL;
  dwarf_getsrcfiles(unit, &files, NULL);
  const GArray *scopes = scopes_of(module, unit);
  for (guint i = scopes->len; i-- > 0;) {
    Extent *scope = &g_array_index(scopes, Extent, i);
    if (address < scope->start || address >= scope->end)
      continue;
    line.function = function_name(&scope->entry);
    if (dwarf_tag(&scope->entry) == DW_TAG_subprogram)
      break;
    g_array_append_val(lines, line);
    const char *path = dwarf_filesrc(files, number_of(&scope->entry, DW_AT_call_file), NULL, NULL);
    line = (CodeLine){path_of(symbols, unit, path),
                      .line = (unsigned)number_of(&scope->entry, DW_AT_call_line)};
  }
  g_array_append_val(lines, line);
}

const GArray *symbols_lines(Symbols *symbols, Frame frame) {
  Module *module = module_of(symbols, frame.module);
  GArray *lines = g_hash_table_lookup(module->lines, (void *)frame.address);
  if (lines)
    return lines;
  lines = g_array_new(FALSE, FALSE, sizeof(CodeLine));
  for (guint i = 0; i < module->units->len && !lines->len; i++) {
    Extent *unit = &g_array_index(module->units, Extent, i);
    if (frame.address >= unit->start && frame.address < unit->end)
      add_lines(symbols, module, &unit->entry, frame.address, lines);
  }
  if (!lines->len && frame.address >= module->prebuilt.start &&
      frame.address < module->prebuilt.end)
    g_array_append_val(lines, ((CodeLine){.file = intern("<loopwright>"), .line = 1}));
  g_hash_table_insert(module->lines, (void *)frame.address, lines);
  return lines;
}

json_t *symbols_records(Symbols *symbols, const char *module) {
  Elf *elf = module_of(symbols, module)->elf;
  json_t *records = json_array();
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = section_next(elf, section, RECORD_SECTION, &header));) {
    if (header.sh_flags & SHF_COMPRESSED)
      elf_compress(section, 0, 0);
    const Elf_Data *data = elf_getdata(section, NULL);
    const char *text = data ? data->d_buf : NULL;
    for (gsize done = 0, length; text && done < data->d_size; done += length + 1) {
      length = strnlen(text + done, data->d_size - done);
      json_array_append_new(records, json_loadb(text + done, length, 0, NULL));
    }
  }
  return records;
}
