/* The listing is gcc's last dump of its trees. Unlike assembly, it is the same for all targets, has
   its constants in place, and tells the vectorizer's fusing from that which intrinsics ask for. */
#include "compiler/fused.h"

#include "support/arena.h"
#include "support/files.h"
#include "support/intern.h"

#define FUSED "\\.(VEC_FM(ADDSUB|SUBADD)|COMPLEX_(MUL|FMA|FMS)(_CONJ)?) \\("
#define PLACE "\\[[^][\\n]*:(\\d+):\\d+\\] ?"
/* Notes for debuggers, places, guessed counts, and the numbers of names, which run on through the
   file. */
#define INCIDENTAL                                                                                 \
  "(?m)^.*# DEBUG .*\\n|" PLACE "|\\[(local )?count: .*?\\]|\\b[A-Za-z_]\\w*\\K(\\.\\d+)+"
#define VALUE "\\b\\w*_(\\d+)\\b"
#define COMMUTING                                                                                  \
  "(?|(?:= |if \\()\\K(%\\d+)( (?:[*+&|^]|[!=]=) )(%\\d+)|\\.VEC_FM\\w+ \\(\\K(%\\d+)(, )(%\\d+))"

char *listing_flag(const char *path) {
  return g_strconcat("-fdump-tree-optimized-asmname-lineno=", path, NULL);
}

static void compiled_free(Compiled *compiled) {
  if (compiled->behaviour)
    g_string_free(compiled->behaviour, TRUE);
  g_free(compiled);
}

const Compiled *listing_find(const Listing *listing, const char *symbol) {
  for_each (Compiled, compiled, listing)
    if (g_str_equal(compiled->symbol, symbol))
      return compiled;
  return NULL;
}

static const char *statements_in(const char *text) {
  const char *start = strstr(text, "  <bb ");
  return start ? start : "";
}

static gboolean renumber(const GMatchInfo *match, GString *text, void *numbers) {
  g_autofree char *version = g_match_info_fetch(match, 1);
  if (!g_hash_table_contains(numbers, version))
    g_hash_table_insert(numbers, g_strdup(version), GUINT_TO_POINTER(g_hash_table_size(numbers)));
  g_string_append_printf(text, "%%%u", GPOINTER_TO_UINT(g_hash_table_lookup(numbers, version)));
  return FALSE;
}

static gboolean order_operands(const GMatchInfo *match, GString *text, void *data G_GNUC_UNUSED) {
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  bool swaps = strcmp(parts[1], parts[3]) > 0;
  g_string_append_printf(text, "%s%s%s", parts[swaps ? 3 : 1], parts[2], parts[swaps ? 1 : 3]);
  return FALSE;
}

/* The same for all listings of one computation, however its values were numbered. */
static GString *canonical(const char *statements) {
  g_autoptr(GRegex) incidental = g_regex_new(INCIDENTAL, G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) value = g_regex_new(VALUE, G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) commuting = g_regex_new(COMMUTING, G_REGEX_RAW, 0, NULL);
  g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *plain = g_regex_replace_literal(incidental, statements, -1, 0, "", 0, NULL);
  g_autofree char *named = g_regex_replace_eval(value, plain, -1, 0, 0, renumber, numbers, NULL);
  g_autofree char *ordered =
      g_regex_replace_eval(commuting, named, -1, 0, 0, order_operands, NULL, NULL);
  return g_string_new(ordered);
}

/* `text` starts as in "fft.constprop (fft.constprop.0, funcdef_no=3". */
static Compiled *compiled_new(const char *text, const GRegex *fused) {
  const char *rest = text + strcspn(text, "(");
  rest += strspn(rest, "(*");
  g_autofree char *function = g_strndup(text, strcspn(text, ". "));
  g_autofree char *symbol = g_strndup(rest, strcspn(rest, ","));
  Compiled *compiled = g_new(Compiled, 1);
  *compiled = (Compiled){.symbol = intern(symbol),
                         .function = intern(function),
                         .is_fused = g_regex_match(fused, text, 0, NULL),
                         .has_vectors = strstr(text, "vector(")};
  if (compiled->is_fused)
    compiled->behaviour = canonical(statements_in(text));
  return compiled;
}

/* Each line of the source counts once, since gcc copies statements freely. */
static GPtrArray *uses_in(char **statements, GHashTable *symbols) {
  GPtrArray *uses = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GRegex) place = g_regex_new(PLACE, G_REGEX_RAW, 0, NULL);
  for (char **statement = statements; *statement; statement++) {
    if (strstr(*statement, "# DEBUG "))
      continue;
    g_auto(GStrv) words = g_strsplit_set(*statement, " (),;&*", -1);
    for (char **word = words; *word; word++) {
      if (!g_hash_table_contains(symbols, *word))
        continue;
      g_autoptr(GMatchInfo) match = NULL;
      g_autofree char *line =
          g_regex_match(place, *statement, 0, &match) ? g_match_info_fetch(match, 1) : g_strdup("");
      g_autofree char *use = g_strdup_printf("%s at %s\n", *word, line);
      if (!g_ptr_array_find_with_equal_func(uses, use, g_str_equal, NULL))
        g_ptr_array_add(uses, g_steal_pointer(&use));
    }
  }
  words_sort(uses);
  return uses;
}

/* A call that is inlined in one build and not in another may be fused in only one. */
static void note_uses(Listing *listing, char **texts) {
  g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) statements = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  for (char **text = texts; *text; text++)
    g_ptr_array_add(statements, g_strsplit_set(statements_in(*text), "\n", -1));
  for_each (Compiled, compiled, listing)
    if (compiled->is_fused)
      g_hash_table_add(used, (char *)compiled->symbol);
  for (guint count = 0; count < g_hash_table_size(used);) {
    count = g_hash_table_size(used);
    for_each (Compiled, compiled, listing) {
      g_autoptr(GPtrArray) uses = uses_in(statements->pdata[compiled_index], used);
      if (uses->len)
        g_hash_table_add(used, (char *)compiled->symbol);
    }
  }
  for_each (Compiled, compiled, listing) {
    g_autoptr(GPtrArray) uses = uses_in(statements->pdata[compiled_index], used);
    if (uses->len && !compiled->behaviour)
      compiled->behaviour = g_string_new(NULL);
    for_each (const char, use, uses)
      g_string_append(compiled->behaviour, use);
  }
}

Listing *listing_read(const char *path) {
  g_autoptr(GString) text = file_read(path, NULL);
  if (!text)
    return NULL;
  g_autoptr(GRegex) fused = g_regex_new(FUSED, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  g_auto(GStrv) texts = g_strsplit(text->str, "\n;; Function ", -1);
  Listing *listing = g_ptr_array_new_with_free_func((GDestroyNotify)compiled_free);
  for (guint i = 1; texts[0] && texts[i]; i++)
    g_ptr_array_add(listing, compiled_new(texts[i], fused));
  if (g_regex_match(fused, text->str, 0, NULL))
    note_uses(listing, texts + 1);
  return listing;
}

bool compiled_fuse_alike(const Compiled *a, const Compiled *b) {
  return g_strcmp0(a && a->behaviour ? a->behaviour->str : NULL,
                   b && b->behaviour ? b->behaviour->str : NULL) == 0;
}

/* Only the vectorizer can finish what `ifcvt` prepares. */
void compiled_forbid_vectors(const Compiled *compiled, GPtrArray *flags) {
  static const char *const passes[] = {"ifcvt", "vect", "slp1", "slp2"};
  for (guint i = 0; i < G_N_ELEMENTS(passes); i++)
    g_ptr_array_add(flags, g_strdup_printf("-fdisable-tree-%s=%s", passes[i], compiled->symbol));
}
