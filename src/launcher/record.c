/* The record is added to the compiler's finished output, so a file whose loops stay as written is
   compiled only once. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for memmem */
#include "launcher/record.h"

#include "support/files.h"

#include <elf.h>

#define DEBUG_LEVEL "^-g(gdb|dwarf(-\\d)?|line-tables-only|mlt)?\\d?$"

static bool wants_record(const CompilerLine *line) {
  const char *level = compiler_line_find(line, DEBUG_LEVEL);
  return !(level && g_str_has_suffix(level, "0")) && !compiler_line_find(line, "^-[Ss]$");
}

void record_add_flags(const CompilerLine *line, GPtrArray *flags) {
  if (wants_record(line) && !compiler_line_find(line, DEBUG_LEVEL))
    words_add(flags, "-g1");
}

char *record_checksum(const char *path) {
  g_autoptr(GString) text =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL) : NULL;
  return text ? g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)text->str, text->len) : NULL;
}

static const char *prefix_map(const CompilerArgument *argument) {
  const char *map = compiler_argument_value(argument, "-ffile-prefix-map=");
  map = map ? map : compiler_argument_value(argument, "-fdebug-prefix-map=");
  return map && strchr(map, '=') ? map : NULL;
}

/* A build that keeps its folders out of debug information keeps them out of the record too. */
static json_t *mapped(const CompilerLine *line, const char *text) {
  g_autoptr(GString) result = g_string_new(text);
  for (guint i = line->arguments->len; i-- > 0;) {
    const char *map = prefix_map(compiler_line_at(line, i));
    g_auto(GStrv) parts = map ? g_strsplit(map, "=", 2) : NULL;
    if (parts && g_path_is_absolute(parts[0]))
      g_string_replace(result, parts[0], parts[1], 0);
  }
  return json_from_text(result->str);
}

static json_t *arguments_json(const CompilerLine *line, unsigned roles) {
  json_t *flags = json_array();
  for (guint i = 0; i < line->arguments->len; i++) {
    const CompilerArgument *argument = compiler_line_at(line, i);
    if (!(argument->role & roles) || prefix_map(argument))
      continue;
    json_array_append_new(flags, mapped(line, argument->word));
    if (argument->operand)
      json_array_append_new(flags, mapped(line, argument->operand));
  }
  return flags;
}

/* Only the first line: the rest may name temporary files. */
static json_t *reason_json(const CompilerLine *line, const char *reason) {
  g_autofree char *text = reason ? g_strdelimit(g_strdup(message_body(reason)), "\n", '\0') : NULL;
  return text ? mapped(line, text) : json_null();
}

static json_t *compilation_json(const Compilation *compilation) {
  const CompilerLine *line = compilation->line;
  json_t *files = json_array();
  for_each_json (path, json_object_get(compilation->loops, "files"))
    json_array_append_new(
        files, json_pack("{so so}", "path", mapped(line, json_string_value(path)), "checksum",
                         json_from_owned_text(record_checksum(json_string_value(path)))));
  g_autofree char *folder = g_get_current_dir();
  return json_pack("{si so so so so sb so sb so sO*}", "version", RECORD_VERSION, "directory",
                   mapped(line, folder), "source", mapped(line, compilation->source), "compiler",
                   json_from_words(compilation->compiler), "flags", arguments_json(line, ROLE_FLAG),
                   "reassociate", compilation->reassociates, "as_written",
                   reason_json(line, compilation->as_written), "lacks_threads",
                   compilation->lacks_threads, "files", files, "loops",
                   json_object_get(compilation->loops, "loops"));
}

static bool holds(const GString *file, guint64 offset, guint64 size) {
  return offset <= file->len && size <= file->len - offset;
}

/* The contents, and new copies of the tables of names and of sections, go after all that is there.
   libelf would lay the file out anew. */
static bool append_section(GString *file, const char *contents) {
  Elf64_Ehdr header;
  if (file->len < sizeof header)
    return false;
  memcpy(&header, file->str, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_shentsize != sizeof(Elf64_Shdr) || header.e_shstrndx >= header.e_shnum ||
      header.e_shnum + 1 >= SHN_LORESERVE ||
      !holds(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)))
    return false;
  g_autofree Elf64_Shdr *sections = g_new(Elf64_Shdr, header.e_shnum + 1);
  memcpy(sections, file->str + header.e_shoff, header.e_shnum * sizeof *sections);
  Elf64_Shdr *names = &sections[header.e_shstrndx];
  if (!holds(file, names->sh_offset, names->sh_size))
    return false;
  sections[header.e_shnum++] = (Elf64_Shdr){.sh_name = (Elf64_Word)names->sh_size,
                                            .sh_type = SHT_PROGBITS,
                                            .sh_offset = file->len,
                                            .sh_size = strlen(contents) + 1,
                                            .sh_addralign = 1};
  g_string_append_len(file, contents, (gssize)strlen(contents) + 1);
  gsize start = file->len;
  g_string_append_len(file, file->str + names->sh_offset, (gssize)names->sh_size);
  g_string_append_len(file, RECORD_SECTION, sizeof RECORD_SECTION);
  names->sh_offset = start;
  names->sh_size = file->len - start;
  while (file->len % sizeof(Elf64_Off))
    g_string_append_c(file, 0);
  header.e_shoff = file->len;
  g_string_append_len(file, (char *)sections, (gssize)(header.e_shnum * sizeof *sections));
  memcpy(file->str, &header, sizeof header);
  return true;
}

static GString *read_output(const CompilerLine *line, const char *path) {
  return wants_record(line) && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL)
                                                                         : NULL;
}

/* Takes `record`. A build does not fail for want of it. */
static void write_output(const char *path, GString *file, json_t *record) {
  g_autofree char *text = json_dumps(record, JSON_COMPACT);
  json_decref(record);
  if (text && append_section(file, text))
    file_replace(path, file, NULL);
}

void record_attach(const Compilation *compilation, const char *output) {
  g_autoptr(GString) file = read_output(compilation->line, output);
  if (file)
    write_output(output, file, compilation_json(compilation));
}

void record_attach_link(char *const *compiler, const CompilerLine *line) {
  const char *output = compiler_line_output(line) ? compiler_line_output(line) : "a.out";
  g_autoptr(GString) file = compiler_line_has(line, "-r") ? NULL : read_output(line, output);
  if (!file || !memmem(file->str, file->len, RECORD_SECTION, sizeof RECORD_SECTION))
    return;
  g_autofree char *folder = g_get_current_dir();
  write_output(output, file,
               json_pack("{si so so so}", "version", RECORD_VERSION, "directory",
                         mapped(line, folder), "compiler", json_from_words(compiler), "link",
                         arguments_json(line, ROLE_ANY & ~(ROLE_OUTPUT | ROLE_DEPENDENCY))));
}
