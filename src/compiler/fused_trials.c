/* No one set of flags fuses all that the others do, so a file is compiled under several. */
#include "compiler/fused_trials.h"

#include "compiler/fused.h"
#include "compiler/preprocessed.h"
#include "compiler/stand_in.h"
#include "support/arena.h"

/* The last shows what other tunings may fuse, and callees that new loops may keep from being
   inlined. */
static char *const TRIALS[][4] = {
    {"-O2"}, {"-O3"}, {"-O2", "-fno-inline", "-fvect-cost-model=unlimited"}};

/* Adds the instructions that fuse pairs, where the user's target lacks them. */
static void add_target(const Preprocessed *preprocessed, GPtrArray *arguments) {
  if (!g_hash_table_contains(preprocessed->macros, "__aarch64__")) {
    if (!preprocessed->traits.has_fma)
      WORDS_ADD(arguments, "-mavx2", "-mfma");
  } else if (!g_hash_table_contains(preprocessed->macros, "__ARM_FEATURE_COMPLEX")) {
    words_add(arguments, "-march=armv8.3-a");
  }
}

static bool fuses_nothing(char *const *compiler, const GPtrArray *common, char *const *trial,
                          const Scratch *scratch) {
  g_autofree char *path = scratch_path(scratch, "listing");
  g_autoptr(GPtrArray) arguments = words_new();
  words_add_all(arguments, words_view(common));
  words_add_all(arguments, trial);
  g_ptr_array_add(arguments, listing_flag(path));
  g_autoptr(ProcessResult) done =
      compiler_run(compiler, words_view(arguments), true, scratch, NULL);
  g_autoptr(Listing) listing = done ? listing_read(path) : NULL;
  if (!listing)
    return false;
  for_each (Compiled, compiled, listing)
    if (compiled->is_fused)
      return false;
  return true;
}

bool compiler_spares_pairs(const char *command, char *const *flags, const char *path,
                           const GString *text, bool has_threads) {
  g_auto(GStrv) compiler = compiler_command(command, NULL);
  g_autoptr(CompilerLine) line = compiler_line_parse(flags, NULL);
  g_autoptr(Scratch) scratch = compiler ? scratch_new(NULL) : NULL;
  g_autoptr(GPtrArray) maps = words_new(); /* unused, so gcc's limits on them do not apply */
  g_autofree char *copy = scratch ? stand_in_write(scratch, path, text, line,
                                                   &(CompilerTraits){.is_clang = true}, maps, NULL)
                                  : NULL;
  g_autoptr(Preprocessed) preprocessed =
      copy ? preprocessed_new(compiler, line, copy, scratch, NULL) : NULL;
  if (!preprocessed || !preprocessed->traits.has_pairs_fault)
    return false;
  g_autoptr(GPtrArray) arguments = words_new();
  compiler_line_select_flags(line, "^(?!-fsanitize|-fno-tree-|" WRITES_FILES ")", arguments);
  add_target(preprocessed, arguments);
  g_autofree char *output = scratch_path(scratch, "trial.s");
  WORDS_ADD(arguments, "-ffp-contract=off", "-fno-lto", "-g0", "-w", "-MD", "-S", "-x", "c", copy,
            "-o", output);
  for (gsize i = 0; i < G_N_ELEMENTS(TRIALS); i++) {
    if (i == 1 && has_threads)
      words_add(arguments, "-fopenmp");
    if (!fuses_nothing(compiler, arguments, TRIALS[i], scratch))
      return false;
  }
  return true;
}
