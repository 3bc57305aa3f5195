/* A thread of a team works for the thread that started the team, and so is in that one's loops too.
   Threads that wait for their team do not count. */
#include "profile/shares.h"

#include "support/intern.h"

/* An inner loop is ranked by itself if so much of its parent's time is in other loops. */
static const double rival_share = 0.1;
enum { FEW_TRIPS = 16 };

typedef struct {
  double seconds, thread_seconds;
} PathTime;

typedef struct {
  const Frame *frames; /* innermost first */
  guint count, flags;
  guint team;                      /* the outermost frame of code that runs teams, or `count` */
  bool works_in_team, has_callers; /* there is user's code inside, and outside, that frame */
} Stack;

static GHashTable *new_sums(Arena *arena) {
  return arena_keep(arena, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                    (GDestroyNotify)g_hash_table_unref);
}

static void add_to(GHashTable *sums, const void *key, double amount) {
  double *sum = g_hash_table_lookup(sums, key);
  if (!sum)
    g_hash_table_insert(sums, (void *)key, sum = g_new0(double, 1));
  *sum += amount;
}

Shares *shares_new(Catalog *catalog) {
  Arena *arena = arena_new();
  Shares *shares = arena_make(arena, Shares);
  GHashTable *paths =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
  *shares = (Shares){.arena = arena,
                     .catalog = catalog,
                     .paths = arena_keep(arena, paths, (GDestroyNotify)g_hash_table_unref),
                     .times = arena_list(arena),
                     .lines = arena_table(arena),
                     .shared = new_sums(arena),
                     .bare = new_sums(arena)};
  return shares;
}

void shares_free(Shares *shares) { arena_free(shares->arena); }

static const GArray *lines_of(const Shares *shares, Frame frame) {
  return symbols_lines(shares->catalog->symbols, frame);
}

static bool is_run_time(const CodeLine *line) { return line->file[0] == '<'; }

static bool runs_teams(const Shares *shares, Frame frame) {
  const char *name = strrchr(frame.module, '/');
  const GArray *lines = lines_of(shares, frame);
  return (name && (g_str_has_prefix(name, "/libgomp.") || g_str_has_prefix(name, "/libomp."))) ||
         (lines->len && is_run_time(&g_array_index(lines, CodeLine, lines->len - 1)));
}

static void find_team(const Shares *shares, Stack *stack) {
  stack->team = stack->count;
  bool has_user_code = false;
  for (guint i = 0; i < stack->count; i++)
    if (runs_teams(shares, stack->frames[i])) {
      stack->team = i;
      stack->works_in_team = has_user_code;
      stack->has_callers = false;
    } else if (lines_of(shares, stack->frames[i])->len) {
      has_user_code = stack->has_callers = true;
    }
}

static bool is_helper(const Stack *stack) {
  return stack->team < stack->count && !stack->has_callers && !(stack->flags & THREAD_IS_MAIN);
}

static bool is_working(const Stack *stack) {
  return !(stack->flags & THREAD_IS_ASLEEP) &&
         (stack->team == stack->count || stack->works_in_team);
}

typedef struct {
  GPtrArray *loops;
  GArray *lines;            /* CodeLine */
  bool is_from_run_time;    /* the last line was */
  const SourceLoop *shared; /* whose new code this is, or NULL */
} Path;

static bool is_plain_part(const SourceLoop *loop, const SourceLoop *whole) {
  const SourceLoop *outer = loop;
  while (outer && outer != whole)
    outer = outer->parent;
  return outer && !loop->is_changed;
}

/* The run-time calls a copy of the loop's body and of its helpers. The copy has their lines, but
   what was or was not done to their own loops has no part in it. */
static void enter_shared(Path *path, const SourceLoop *shared) {
  path->shared = shared;
  for (guint i = path->loops->len; i-- > 0;)
    if (!is_plain_part(path->loops->pdata[i], shared))
      g_ptr_array_remove_index(path->loops, i);
}

static void add_line(Shares *shares, Path *path, const CodeLine *line) {
  SourceLoop *loop = catalog_find(shares->catalog, line);
  if (path->is_from_run_time && loop && loop->is_shared && loop->line == line->line)
    enter_shared(path, loop);
  path->is_from_run_time = is_run_time(line);
  for (; loop; loop = loop->parent)
    if (!g_ptr_array_find(path->loops, loop, NULL))
      g_ptr_array_add(path->loops, loop);
  for (guint i = 0; i < path->lines->len; i++) {
    const CodeLine *earlier = &g_array_index(path->lines, CodeLine, i);
    if (earlier->file == line->file && earlier->line == line->line)
      return;
  }
  g_array_append_vals(path->lines, line, 1);
}

static void add_frames(Shares *shares, Path *path, const Stack *stack, guint first) {
  for (guint i = first; i < stack->count; i++) {
    const GArray *lines = lines_of(shares, stack->frames[i]);
    for (guint k = 0; k < lines->len; k++)
      add_line(shares, path, &g_array_index(lines, CodeLine, k));
  }
}

/* The innermost that is not one of the system's libraries, or NULL. */
static const char *calling_module(const Stack *stack) {
  for (guint i = 0; i < stack->count; i++)
    if (!g_str_has_prefix(stack->frames[i].module, "/usr/lib") &&
        !g_str_has_prefix(stack->frames[i].module, "/lib"))
      return stack->frames[i].module;
  return NULL;
}

static void add_stack(Shares *shares, const Stack *stack, const Stack *leader, PathTime time) {
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(CodeLine));
  Path path = {loops, .lines = lines};
  add_frames(shares, &path, stack, 0);
  if (leader && is_helper(stack))
    add_frames(shares, &path, leader, leader->team < leader->count ? leader->team : 0);
  for (guint i = 0; i < lines->len; i++) {
    const CodeLine *line = &g_array_index(lines, CodeLine, i);
    GHashTable *sums = g_hash_table_lookup(shares->lines, line->file);
    if (!sums)
      g_hash_table_insert(shares->lines, (char *)line->file, sums = new_sums(shares->arena));
    add_to(sums, GUINT_TO_POINTER(line->line), time.seconds);
  }
  if (path.shared)
    add_to(shares->shared, path.shared, time.seconds);
  if (!lines->len && calling_module(stack))
    add_to(shares->bare, calling_module(stack), time.seconds);
  shares->seconds += time.seconds;
  shares->thread_seconds += time.thread_seconds;
  shares->loopless_seconds += loops->len ? 0 : time.seconds;
  g_autoptr(GBytes) key = g_bytes_new(loops->pdata, loops->len * sizeof *loops->pdata);
  PathTime *sum = g_hash_table_lookup(shares->paths, key);
  if (!sum)
    g_hash_table_insert(shares->paths, g_bytes_ref(key), sum = g_new0(PathTime, 1));
  sum->seconds += time.seconds;
  sum->thread_seconds += time.thread_seconds;
}

static GArray *stacks_of(const Shares *shares, GBytes *moment) {
  gsize bytes;
  const Frame *frames = g_bytes_get_data(moment, &bytes);
  GArray *stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
  for (gsize i = 0; i < bytes / sizeof *frames; i++)
    if (frames[i].module) {
      catalog_add_module(shares->catalog, frames[i].module);
      g_array_index(stacks, Stack, stacks->len - 1).count++;
    } else {
      g_array_append_val(stacks, ((Stack){frames + i + 1, .flags = (guint)frames[i].address}));
    }
  return stacks;
}

static void add_moment(Shares *shares, GBytes *moment, double seconds) {
  g_autoptr(GArray) stacks = stacks_of(shares, moment);
  g_autoptr(GPtrArray) working = g_ptr_array_new();
  const Stack *leader = NULL;
  for (guint i = 0; i < stacks->len; i++) {
    Stack *stack = &g_array_index(stacks, Stack, i);
    find_team(shares, stack);
    if (is_working(stack))
      g_ptr_array_add(working, stack);
    if (!is_helper(stack) && (!leader || stack->team < stack->count))
      leader = stack;
  }
  if (!working->len && leader && (leader->team < leader->count || !leader->flags))
    g_ptr_array_add(working, (void *)leader);
  for_each (Stack, stack, working)
    add_stack(shares, stack, leader, (PathTime){seconds / working->len, seconds});
}

void shares_add(Shares *shares, const Recording *recording) {
  GHashTableIter moments;
  g_hash_table_iter_init(&moments, recording->moments);
  for (void *moment, *seconds; g_hash_table_iter_next(&moments, &moment, &seconds);)
    add_moment(shares, moment, *(double *)seconds);
  for_each (TallyReading, reading, recording->tallies) /* no sample need have met them */
    catalog_add_module(shares->catalog, reading->module);
  shares->sample_count += recording->sample_count;
}

typedef void PathVisit(const SourceLoop *const *loops, gsize count, PathTime time, void *data);

static void visit_paths(const Shares *shares, PathVisit *visit, void *data) {
  GHashTableIter paths;
  g_hash_table_iter_init(&paths, shares->paths);
  for (void *path, *time; g_hash_table_iter_next(&paths, &path, &time);)
    visit(g_bytes_get_data(path, NULL), g_bytes_get_size(path) / sizeof(SourceLoop *),
          *(PathTime *)time, data);
}

static void sum_seconds(const SourceLoop *const *loops, gsize count, PathTime time, void *seconds) {
  for (gsize i = 0; i < count; i++)
    g_array_index((GArray *)seconds, double, loops[i]->index) += time.seconds;
}

GArray *shares_seconds(const Shares *shares) {
  GArray *seconds = g_array_new(FALSE, TRUE, sizeof(double));
  visit_paths(shares, sum_seconds, g_array_set_size(seconds, shares->catalog->loops->len));
  return seconds;
}

static void sum_whole(const SourceLoop *const *loops, gsize count, PathTime time, void *times) {
  for (gsize i = 0; i < count; i++) {
    LoopTime *sum = ((GPtrArray *)times)->pdata[loops[i]->index];
    sum->seconds += time.seconds;
    sum->thread_seconds += time.thread_seconds;
    sum->own_seconds += i ? 0 : time.seconds;
  }
}

static void sum_ranked(const SourceLoop *const *loops, gsize count, PathTime time, void *times) {
  const LoopTime *inner = NULL;
  for (gsize i = 0; i < count; i++) {
    LoopTime *sum = ((GPtrArray *)times)->pdata[loops[i]->index];
    if (!sum->is_ranked)
      continue;
    if (inner)
      add_to(sum->inner, inner, time.seconds);
    else
      sum->own_seconds += time.seconds;
    inner = sum;
  }
}

static bool deserves_rank(const Shares *shares, const LoopTime *time) {
  const SourceLoop *loop = time->loop;
  if (loop->is_changed || loop->is_in_changed_region || !time->seconds || !loop->parent)
    return loop->is_changed || (!loop->parent && time->seconds);
  double trips = field_real(loop->record, "trips");
  if (trips && trips <= FEW_TRIPS && !loop->children->len)
    return false;
  const LoopTime *parent = shares->times->pdata[loop->parent->index];
  return parent->seconds - parent->own_seconds - time->seconds >= rival_share * parent->seconds;
}

static int compare_times(const void *a, const void *b) {
  const LoopTime *first = *(LoopTime *const *)a, *second = *(LoopTime *const *)b;
  /* Of two that tie but for rounding, the one that does the work comes first. */
  double difference = (float)second->seconds - (float)first->seconds;
  difference = difference ? difference : second->own_seconds - first->own_seconds;
  return (difference > 0) - (difference < 0);
}

GPtrArray *shares_rank(Shares *shares) {
  for_each (SourceLoop, loop, shares->catalog->loops) {
    LoopTime *time = arena_make(shares->arena, LoopTime);
    time->loop = loop;
    g_ptr_array_add(shares->times, time);
  }
  visit_paths(shares, sum_whole, shares->times);
  GPtrArray *ranked = arena_list(shares->arena);
  for_each (LoopTime, time, shares->times)
    if ((time->is_ranked = deserves_rank(shares, time)))
      g_ptr_array_add(ranked, time);
  for_each (LoopTime, time, ranked) {
    time->own_seconds = 0;
    time->inner = new_sums(shares->arena);
  }
  visit_paths(shares, sum_ranked, shares->times);
  g_ptr_array_sort(ranked, compare_times);
  return ranked;
}
