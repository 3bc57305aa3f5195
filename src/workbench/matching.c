/* Statements are paired first, by their code and their surroundings. A loop is then the one that
   holds the same statements. Two sites are paired only if each is the other's one best choice. */
#include "workbench/matching.h"

#include "workbench/shared_loops.h"

typedef struct Site {
  const json_t *labels;
  long line;
  bool is_loop;
  bool is_stray; /* the other text has no function of its name */
  int depth;
  struct Site *loop, *partner;
  GPtrArray *statements; /* of a loop */
  GPtrArray *names;      /* that it uses, but for counters; the first is what it assigns */
  /* These are interned in the Matching. */
  const char *function, *code, *counter;
  const char *headers;               /* of the loops round it */
  const char *nest, *before, *after; /* the code of its outermost site, and of the neighbours */
  int twins, rank;                   /* among the function's statements with this code */
} Site;

typedef struct {
  Arena *arena;
  GStringChunk *texts;
  GPtrArray *old, *new; /* Site */
} Matching;

static void matching_clear(Matching *matching) { arena_free(matching->arena); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matching, matching_clear)

static const char *kept(const Matching *matching, const char *text) {
  return g_string_chunk_insert_const(matching->texts, text);
}

static const char *digest(const Matching *matching, const char *first, const char *second) {
  g_autofree char *both = g_strconcat(first, "\n", second, NULL);
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, both, -1);
  return kept(matching, sum);
}

static bool is_counter(const Site *loop, const char *name) {
  return loop && (loop->counter == name || is_counter(loop->loop, name));
}

/* A loop's counter is the first name in the last part of its header that has one. */
static void read_names(const Matching *matching, Site *site) {
  g_auto(GStrv) tokens = g_strsplit(site->code, " ", 0);
  bool starts_part = true;
  for (char **token = tokens; *token; token++) {
    starts_part |= **token == ';';
    if (!g_ascii_isalpha(**token) && **token != '_')
      continue;
    const char *name = kept(matching, *token);
    site->counter = starts_part && site->is_loop ? name : site->counter;
    starts_part = false;
    if (!is_counter(site->loop, name) && !g_ptr_array_find(site->names, name, NULL))
      g_ptr_array_add(site->names, (char *)name);
  }
}

static Site *read_site(const Matching *matching, const json_t *json, const GPtrArray *earlier) {
  enum { DEEPEST = 100 };
  long place = field_number(json, "loop", -1);
  Site *loop = place >= 0 && place < earlier->len ? earlier->pdata[place] : NULL;
  loop = loop && loop->depth >= DEEPEST ? loop->loop : loop;
  Site *site = arena_make(matching->arena, Site);
  *site =
      (Site){.labels = json_object_get(json, "labels"),
             .line = field_number(json, "line", 0),
             .is_loop = json_is_true(json_object_get(json, "is_loop")),
             .depth = loop ? loop->depth + 1 : 0,
             .loop = loop,
             .statements = arena_list(matching->arena),
             .names = arena_list(matching->arena),
             .function = kept(matching, field_text(json, "function", "")),
             .code = kept(matching, field_text(json, "code", "")),
             .headers = loop ? digest(matching, loop->headers, loop->code) : kept(matching, "")};
  read_names(matching, site);
  for (; loop && !site->is_loop; loop = loop->loop)
    g_ptr_array_add(loop->statements, site);
  return site;
}

static Site *top_of(Site *site) { return site->loop ? top_of(site->loop) : site; }

static void note_surroundings(const Matching *matching, const GPtrArray *sites) {
  for_each (Site, site, sites)
    top_of(site)->nest = digest(matching, site->loop ? top_of(site)->nest : "", site->code);
  Site *previous = NULL;
  for_each (Site, site, sites) {
    if (!site->loop && previous && previous->function == site->function) {
      site->before = previous->nest;
      previous->after = site->nest;
    }
    previous = site->loop ? previous : site;
  }
  for_each (Site, site, sites) {
    const Site *top = top_of(site);
    site->nest = top->nest;
    site->before = top->before;
    site->after = top->after;
    for_each (Site, other, sites)
      if (other->code == site->code && other->function == site->function &&
          other->headers == site->headers) {
        site->twins++;
        site->rank += other_index < site_index;
      }
  }
}

static GPtrArray *read_sites(const Matching *matching, const json_t *census) {
  GPtrArray *sites = arena_list(matching->arena);
  const json_t *json;
  size_t index;
  json_array_foreach(json_object_get(census, "sites"), index, json)
      g_ptr_array_add(sites, read_site(matching, json, sites));
  note_surroundings(matching, sites);
  return sites;
}

/* 0 if the two cannot be the same. */
typedef double Likeness(const Site *old, const Site *new);

/* Each likeness of the surroundings outweighs all those after it. */
static double surroundings(const Site *old, const Site *new) {
  return 16 * (old->nest == new->nest) + 8 * (old->headers == new->headers) +
         4 * (old->twins == new->twins && old->rank == new->rank) + (old->before == new->before) +
         (old->after == new->after);
}

static bool are_peers(const Site *old, const Site *new) {
  return !old->is_loop && !new->is_loop && !old->loop == !new->loop;
}

/* A function that has gone may be one that has come, under another name. */
static bool share_function(const Site *old, const Site *new) {
  return old->function == new->function || (old->is_stray && new->is_stray);
}

static double as_untouched(const Site *old, const Site *new) {
  return are_peers(old, new) && share_function(old, new) && old->code == new->code
             ? 1 + surroundings(old, new)
             : 0;
}

static double as_edited(const Site *old, const Site *new) {
  static const double enough = 0.75, for_target = 0.25, for_loops = 0.25, per_surrounding = 1e-4;
  if (!are_peers(old, new) || !share_function(old, new) || !old->names->len || !new->names->len)
    return 0;
  double shared = 0;
  for_each (char, name, old->names)
    shared += g_ptr_array_find(new->names, name, NULL);
  /* A nest that clears an array has the target, and often the loops, of the one that fills it. */
  if (shared < 2 && old->names->len != new->names->len)
    return 0;
  double likeness = shared / (old->names->len + new->names->len - shared) +
                    for_target * (old->names->pdata[0] == new->names->pdata[0]) +
                    for_loops * (old->headers == new->headers);
  return likeness >= enough ? likeness + per_surrounding * surroundings(old, new) : 0;
}

/* Its whole nest has gone to another function. */
static double as_moved(const Site *old, const Site *new) {
  return are_peers(old, new) && old->nest == new->nest && old->code == new->code
             ? surroundings(old, new)
             : 0;
}

static bool is_inside(const Site *site, const Site *loop) {
  return site && (site == loop || is_inside(site->loop, loop));
}

static double as_loop(const Site *old, const Site *new) {
  static const double for_depth = 1e-6;
  int rank = old->code == new->code                         ? 3
             : old->counter && old->counter == new->counter ? 2
                                                            : old->depth == new->depth;
  if (!old->is_loop || !new->is_loop || !rank)
    return 0;
  double shared = 0;
  for_each (Site, statement, old->statements)
    shared += is_inside(statement->partner, new);
  return shared ? rank + shared / (old->statements->len + new->statements->len) +
                      for_depth * (old->depth == new->depth)
                : 0;
}

typedef struct {
  double likeness;
  int index; /* -1 for a tie */
} Favourite;

static void consider(Favourite *favourite, double likeness, guint index) {
  if (likeness >= favourite->likeness)
    *favourite = (Favourite){likeness, likeness > favourite->likeness ? (int)index : -1};
}

static bool pair_favourites(const Matching *matching, Likeness *likeness) {
  g_autofree Favourite *of_old = g_new0(Favourite, matching->old->len + 1);
  g_autofree Favourite *of_new = g_new0(Favourite, matching->new->len + 1);
  for_each (Site, old, matching->old)
    for (guint i = 0; !old->partner && i < matching->new->len; i++) {
      const Site *new = matching->new->pdata[i];
      double value = new->partner ? 0 : likeness(old, new);
      consider(&of_old[old_index], value, i);
      consider(&of_new[i], value, old_index);
    }
  bool has_paired = false;
  for_each (Site, old, matching->old) {
    Favourite wish = of_old[old_index];
    if (wish.likeness > 0 && wish.index >= 0 && of_new[wish.index].index == (int)old_index) {
      old->partner = matching->new->pdata[wish.index];
      old->partner->partner = old;
      has_paired = true;
    }
  }
  return has_paired;
}

static void mark_strays(const GPtrArray *sites, const GPtrArray *others) {
  g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
  for_each (Site, other, others)
    g_hash_table_add(functions, (char *)other->function);
  for_each (Site, site, sites)
    site->is_stray = !g_hash_table_contains(functions, site->function);
}

static Matching match(const json_t *before, const json_t *now) {
  Matching matching = {.arena = arena_new()};
  matching.texts =
      arena_keep(matching.arena, g_string_chunk_new(BUFSIZ), (GDestroyNotify)g_string_chunk_free);
  matching.old = read_sites(&matching, before);
  matching.new = read_sites(&matching, now);
  mark_strays(matching.old, matching.new);
  mark_strays(matching.new, matching.old);
  Likeness *const passes[] = {as_untouched, as_edited, as_moved, as_loop};
  for (gsize pass = 0; pass < G_N_ELEMENTS(passes);)
    pass += !pair_favourites(&matching, passes[pass]);
  return matching;
}

/* A site has several labels where the model has copies of it. They keep their order. */
static void translate_labels(const Site *old, char sigil, json_t *translation) {
  const json_t *label;
  size_t index, next = 0;
  json_array_foreach(old->labels, index, label) {
    if (!json_is_string(label) || *json_string_value(label) != sigil)
      continue;
    json_t *found;
    while ((found = json_array_get(old->partner->labels, next++)) &&
           *json_string_value(found) != sigil)
      continue;
    json_object_set_new(translation, json_string_value(label),
                        found ? json_incref(found) : json_integer(old->partner->line));
  }
}

json_t *census_match(const json_t *before, const json_t *now) {
  g_auto(Matching) matching = match(before, now);
  json_t *translation = json_object();
  for_each (Site, old, matching.old) {
    for (const char *sigil = "@S"; old->partner && *sigil; sigil++)
      translate_labels(old, *sigil, translation);
    g_autofree char *step = g_strdup_printf(SHARE " @%ld", old->line);
    if (old->is_loop && old->partner && !json_object_get(translation, step))
      json_object_set_new(translation, step, json_sprintf(SHARE " @%ld", old->partner->line));
  }
  return translation;
}

bool census_is_akin(const json_t *before, const json_t *now) {
  g_auto(Matching) matching = match(before, now);
  int lead = 0;
  for_each (Site, old, matching.old)
    if (old->loop && !old->is_loop)
      lead += old->partner ? 1 : -1;
  return lead > 0;
}
