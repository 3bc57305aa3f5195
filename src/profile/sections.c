/* The sections of an ELF file, by name. */
#include "profile/sections.h"

#include <glib.h>

Elf_Scn *section_next(Elf *elf, Elf_Scn *section, const char *name, GElf_Shdr *header) {
  size_t names;
  if (elf_getshdrstrndx(elf, &names) != 0)
    return NULL;
  while ((section = elf_nextscn(elf, section)))
    if (gelf_getshdr(section, header) &&
        g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
      break;
  return section;
}
