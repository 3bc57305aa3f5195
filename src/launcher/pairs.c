/* New loops never fuse a pair. A function that the bare build fuses must come out the same, which
   takes leaving alone its loops and those that are inlined in it, and perhaps all that it calls. */
#include "launcher/pairs.h"

#include "body/body.h"
#include "codegen/pairs.h"
#include "compiler/fused.h"
#include "support/intern.h"

#include <stdio.h>

#define OTHER_TARGET "\\b(__)?target(_clones)?(__)?\\s*\\(|\\bGCC\\s+target\\b"

enum { MAX_COMPARISONS = 5 };

/* How much is left alone for a function's sake. */
typedef enum { SPARES_NOTHING, SPARES_INLINED, SPARES_CALLEES } Sparing;

struct Pairs {
  char *paths[BUILD_OURS + 1];
  Listing *bare;       /* NULL until it is read */
  GHashTable *own;     /* the names of the source's functions */
  GHashTable *sparing; /* such a name -> Sparing */
  GPtrArray *flags;    /* for our build of the present text */
  int comparisons;
  bool are_impossible;
};

static bool welcomes_fusing(const CompilerTraits *traits, const CompilerLine *line) {
  return traits->reassociates ||
         g_strcmp0(compiler_line_value(line, "-ffp-contract="), "fast") == 0;
}

/* The file that a function is inlined in may have a target that can fuse, though this one has none.
 */
const char *fusing_at_link(const CompilerTraits *traits, const CompilerLine *line) {
  const char *last = compiler_line_find(line, "^-f(no-)?lto(=.*)?$");
  if (!last || g_str_equal(last, "-fno-lto") || traits->is_clang || welcomes_fusing(traits, line) ||
      (!traits->has_pairs_fault &&
       g_strcmp0(compiler_line_value(line, "-ffp-contract="), "off") == 0))
    return NULL;
  return "under -flto, new loops could change what gcc fuses; add -fno-lto, or -ffp-contract=fast "
         "to allow that";
}

Pairs *pairs_new(const Preprocessed *preprocessed, const CompilerLine *line,
                 const Scratch *scratch) {
  const CompilerTraits *traits = &preprocessed->traits;
  if (!traits->has_pairs_fault || welcomes_fusing(traits, line) ||
      !(traits->fuses_pairs || preprocessed_matches(preprocessed, OTHER_TARGET)) ||
      !preprocessed_matches(preprocessed, "float|double|_Float|_Complex"))
    return NULL;
  Pairs *pairs = g_new(Pairs, 1);
  *pairs = (Pairs){.own = g_hash_table_new(NULL, NULL),
                   .sparing = g_hash_table_new(NULL, NULL),
                   .flags = words_new()};
  for (Build build = BUILD_BARE; build <= BUILD_OURS; build++) {
    g_autofree char *name = g_strdup_printf("listing-%p-%d", (void *)pairs, build);
    pairs->paths[build] = scratch_path(scratch, name);
  }
  return pairs;
}

void pairs_free(Pairs *pairs) {
  if (!pairs)
    return;
  g_free(pairs->paths[BUILD_BARE]);
  g_free(pairs->paths[BUILD_OURS]);
  g_clear_pointer(&pairs->bare, g_ptr_array_unref);
  g_hash_table_unref(pairs->own);
  g_hash_table_unref(pairs->sparing);
  g_ptr_array_unref(pairs->flags);
  g_free(pairs);
}

void pairs_add_flags(const Pairs *pairs, Build build, GPtrArray *arguments) {
  if (!pairs)
    return;
  remove(pairs->paths[build]);
  g_ptr_array_add(arguments, listing_flag(pairs->paths[build]));
  if (build == BUILD_OURS)
    words_add_all(arguments, words_view(pairs->flags));
}

static Sparing sparing_of(const Pairs *pairs, const char *function) {
  return GPOINTER_TO_INT(g_hash_table_lookup(pairs->sparing, function));
}

static bool is_only_inlined(const Function *function, const void *bare) {
  for_each (Compiled, compiled, (const Listing *)bare)
    if (g_str_equal(compiled->function, function->name))
      return false;
  return true;
}

bool pairs_are_likely(const Pairs *pairs, const Source *source) {
  for_each (Function, function, source->functions)
    if (pairs && !pairs->bare && function->body && text_has_pairs(function->body))
      return true;
  return false;
}

void pairs_mark(Pairs *pairs, Source *source) {
  if (!pairs)
    return;
  source->dialect.fuses_pairs = true;
  pairs->are_impossible = !source_may_have_pairs(source);
  g_ptr_array_set_size(pairs->flags, 0);
  for_each (Function, function, source->functions) {
    if (function->is_imported)
      continue;
    const char *name = intern(function->name);
    g_hash_table_add(pairs->own, (char *)name);
    Sparing sparing = sparing_of(pairs, name);
    if (!sparing)
      continue;
    function_spare(function, sparing == SPARES_INLINED ? is_only_inlined : NULL, pairs->bare);
    for_each (Compiled, compiled, pairs->bare)
      function->holds_pairs |= compiled->is_fused && compiled->function == name;
    source->dialect.shows_pairs |= function->holds_pairs;
  }
}

bool pairs_lack_bare(const Pairs *pairs) {
  return pairs && !pairs->are_impossible &&
         !g_file_test(pairs->paths[BUILD_BARE], G_FILE_TEST_EXISTS);
}

static bool read_bare(Pairs *pairs) {
  if (!pairs->bare)
    pairs->bare = listing_read(pairs->paths[BUILD_BARE]);
  return pairs->bare;
}

PairsVerdict pairs_study_bare(Pairs *pairs) {
  if (!pairs || pairs->are_impossible || pairs->bare)
    return PAIRS_KEPT;
  if (!read_bare(pairs))
    return PAIRS_LOST;
  for_each (Compiled, compiled, pairs->bare)
    if (compiled->is_fused)
      g_hash_table_insert(pairs->sparing, (char *)compiled->function,
                          GINT_TO_POINTER(SPARES_INLINED));
  return g_hash_table_size(pairs->sparing) ? PAIRS_NEED_FEWER_LOOPS : PAIRS_KEPT;
}

/* The user's loops must lose nothing. gcc makes a function of what each thread runs. */
static bool may_forgo_vectors(const Pairs *pairs, const Compiled *compiled) {
  const Compiled *bare = listing_find(pairs->bare, compiled->symbol);
  return bare ? !bare->has_vectors
              : !g_hash_table_contains(pairs->own, compiled->function) ||
                    strstr(compiled->symbol, "._omp_fn.");
}

/* The callers of a function that is fused anew differ as well, so it is mended first. */
static bool add_changed(const Pairs *pairs, const Listing *ours, bool fused, GHashTable *changed) {
  const Listing *builds[] = {pairs->bare, ours};
  for (Build build = BUILD_BARE; build <= BUILD_OURS; build++)
    for_each (Compiled, compiled, builds[build])
      if (compiled->behaviour && compiled->is_fused == fused &&
          !compiled_fuse_alike(compiled, listing_find(builds[!build], compiled->symbol)))
        g_hash_table_add(changed, (char *)compiled->function);
  return g_hash_table_size(changed) > 0;
}

PairsVerdict pairs_compare(Pairs *pairs) {
  if (!pairs || pairs->are_impossible)
    return PAIRS_KEPT;
  g_autoptr(Listing) ours = listing_read(pairs->paths[BUILD_OURS]);
  g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
  if (ours && !add_changed(pairs, ours, true, changed) && !add_changed(pairs, ours, false, changed))
    return PAIRS_KEPT;
  if (!ours || ++pairs->comparisons == MAX_COMPARISONS)
    return PAIRS_LOST;
  if (!pairs->flags->len) {
    for_each (Compiled, compiled, ours)
      if (compiled->is_fused && may_forgo_vectors(pairs, compiled))
        compiled_forbid_vectors(compiled, pairs->flags);
    if (pairs->flags->len)
      return PAIRS_NEED_FLAGS;
  }
  PairsVerdict verdict = PAIRS_LOST;
  GHashTableIter names;
  g_hash_table_iter_init(&names, changed);
  for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
    if (g_hash_table_contains(pairs->own, name) && sparing_of(pairs, name) < SPARES_CALLEES) {
      g_hash_table_insert(pairs->sparing, name, GINT_TO_POINTER(sparing_of(pairs, name) + 1));
      verdict = PAIRS_NEED_FEWER_LOOPS;
    }
  return verdict;
}

/* No symbol has the empty name. */
void pairs_withhold(Pairs *pairs, Aliases *exports) {
  if (!pairs || pairs->are_impossible)
    return;
  if (!read_bare(pairs)) {
    g_ptr_array_set_size(exports, 0);
    return;
  }
  for_each (Alias, alias, exports)
    for_each (Compiled, compiled, pairs->bare)
      if (compiled->behaviour && g_str_equal(compiled->function, alias->target))
        *alias->target = '\0';
}
