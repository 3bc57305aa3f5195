/* The sections of an ELF file, by name. */
#pragma once

#include <gelf.h>

/* The next one after `section`, or the first if that is NULL. `elf` may be NULL. */
Elf_Scn *section_next(Elf *elf, Elf_Scn *section, const char *name, GElf_Shdr *header);
