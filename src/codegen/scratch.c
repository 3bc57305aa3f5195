/* The region's one allocation: a shared part, then a share for each thread. If it cannot be had,
   the original loops run. */
#include "codegen/generator.h"

/* Beyond this, scratch memory could push the program's own data out of memory. */
#define LARGEST_SCRATCH "1000000000"

/* A name that stays taken for the whole region. */
static const char *lasting_name(Generator *generator, const char *base) {
  return fresh_name(generator->scop->source, generator->taken, base);
}

const Slot *slot_new(Generator *generator, const char *bytes, bool is_per_thread) {
  if (!generator->scratch)
    generator->scratch = lasting_name(generator, "scratch");
  if (is_per_thread && !generator->thread_share)
    generator->thread_share = lasting_name(generator, "thread_share");
  Slot *slot = arena_make(generator->arena, Slot);
  *slot = (Slot){bytes, lasting_name(generator, "slot"), is_per_thread};
  g_ptr_array_add(generator->slots, slot);
  return slot;
}

/* Outside a team of the region's own, the thread's number would be that in its caller's team. */
const char *slot_address(Generator *generator, const Slot *slot) {
  return format(generator, "(void *)(%s + %s%s)", generator->scratch, slot->offset,
                slot->is_per_thread && generator->is_in_team
                    ? format(generator, " + lw_thread() * %s", generator->thread_share)
                    : "");
}

/* Defines the offsets of the slots of this kind from `next` on, which is NULL for the block's
   start. Returns the offset just past them. */
static const char *add_offsets(Generator *generator, bool is_per_thread, const char *next,
                               GPtrArray *definitions) {
  for_each (Slot, slot, generator->slots)
    if (slot->is_per_thread == is_per_thread) {
      const char *size = format(generator, "LW_WHOLE_LINES(%s)", slot->bytes);
      g_ptr_array_add(definitions,
                      (char *)format(generator, "%s = %s", slot->offset, next ? next : "0"));
      next = next ? format(generator, "%s + %s", slot->offset, size) : size;
    }
  return next;
}

void emit_allocation(Generator *generator) {
  GPtrArray *definitions = arena_list(generator->arena);
  const char *shared = add_offsets(generator, false, NULL, definitions), *total = shared;
  if (generator->thread_share) {
    const char *end = add_offsets(generator, true, shared, definitions);
    g_ptr_array_add(definitions,
                    (char *)format(generator, "%s = %s", generator->thread_share,
                                   shared ? format(generator, "%s - (%s)", end, shared) : end));
    total = format(generator, "%s%slw_threads() * %s", shared ? shared : "", shared ? " + " : "",
                   generator->thread_share);
  }
  const char *bytes = lasting_name(generator, "bytes");
  g_ptr_array_add(definitions, (char *)format(generator, "%s = %s", bytes, total));
  put_list(generator, "const long ", definitions, ",", ";");
  put_line(generator, "char *const %s = %s <= " LARGEST_SCRATCH " ? lw_allocate(%s) : 0;",
           generator->scratch, bytes, bytes);
  put_line(generator, "if (!%s) break;",
           counted_test(generator, ENDING_MEMORY, generator->scratch));
}
