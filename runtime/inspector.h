/* An inspector goes through a loop's addresses without computing anything. It joins consecutive
   iterations into runs, and gives each run a level above all the runs that it depends on. The runs
   of one level then execute in parallel. Whatever is not done here is left to the original loop.
   Paragraphs are chosen as those of region_macros.h are. Times are in ticks of lw_clock, and all
   arithmetic is on integers, which raise no flags. */

struct lw_levels_run {
  unsigned first, end, level, work;
};

struct lw_levels_cell {
  unsigned writer, reader; /* runs: the last to write, and the highest to read since */
};

/* What the loop touches under one name. If it writes there, each element has a cell. */
struct lw_levels_array {
  unsigned long low, high, first_cell, cell_count;
  struct lw_levels_cell *cells;
};

struct lw_levels_touch {
  unsigned long cell;
  int array, writes;
};

struct lw_levels {
  /* Bit w of clashes[a] is set if array a must not overlap array w, which is written. */
  const unsigned *clashes;
  long repeats; /* how often the loop is expected to run */
  long stake;   /* what inspecting may cost, in percent of that time */
  enum {
    LW_STAGE_IDLE,
    LW_STAGE_SAMPLE,
    LW_STAGE_INSPECT,
    LW_STAGE_REUSE,
    LW_STAGE_FINISH,
    LW_STAGE_COMPARE
  } stage;
  int array_count, threads, has_failed, has_levels, has_begun;
  long executions, next_attempt, pause, count, columns, sample, next, done, level_count, stop;
  unsigned long clock;
  long sample_ticks, serial_ticks, lost_ticks;
  struct lw_levels_array arrays[32];
  struct lw_levels_touch *touches; /* of the iteration being inspected */
  struct lw_levels_run *runs;
  unsigned *starts; /* of each thread's runs in each level */
  unsigned long touch_count, touch_room, run_count, run_room, work;
};

/* -DLOOPWRIGHT_MIN_WORK=0 uses the levels whether or not they pay, to test every stage. */
#if defined LOOPWRIGHT_MIN_WORK && LOOPWRIGHT_MIN_WORK == 0
#define LW_SWEEP_ALWAYS 1
#define LW_SWEEP_RUN_WORK 16
#else
#define LW_SWEEP_ALWAYS 0
#define LW_SWEEP_RUN_WORK 1000
#endif

LW_OUTLINE void lw_release(void *list) {
  if (list)
    LW_UNDISTURBED(__builtin_free(list));
}

LW_OUTLINE void lw_levels_free_cells(struct lw_levels *s) {
  for (int a = 0; a < s->array_count; a++) {
    lw_release(s->arrays[a].cells);
    s->arrays[a].cells = 0;
    s->arrays[a].cell_count = 0;
  }
}

LW_OUTLINE void lw_levels_free(struct lw_levels *s) {
  lw_levels_free_cells(s);
  lw_release(s->touches);
  lw_release(s->runs);
  lw_release(s->starts);
  s->touches = 0;
  s->runs = 0;
  s->starts = 0;
  s->touch_room = s->run_room = 0;
  s->has_levels = 0;
}

LW_OUTLINE void lw_levels_give_up(struct lw_levels *s) {
  lw_levels_free(s);
  s->stage = LW_STAGE_IDLE;
  s->next_attempt = __LONG_MAX__;
}

/* Before a library call overwrites these bytes. */
LW_INLINE void lw_levels_overwrite(struct lw_levels *s, unsigned indexes, const void *start,
                                   unsigned long bytes) {
  for (int a = 0; s->has_levels && a < s->array_count; a++)
    if (indexes >> a & 1 && (unsigned long)start < s->arrays[a].high &&
        s->arrays[a].low < (unsigned long)start + bytes)
      lw_levels_give_up(s);
}

#define LW_SWEEP_IS_LONG(rows, columns)                                                            \
  (((rows) | (columns)) < 1UL << 31 && (rows) * (columns) < 1UL << 31 &&                           \
   (rows) * (columns) >= (LW_SWEEP_ALWAYS ? 1 : 512))

/* Counts an execution. Even a sample is wasted on a loop that is soon over. */
LW_INLINE int lw_levels_may_pay(struct lw_levels *s, unsigned long count) {
  s->executions++;
  s->repeats = LW_MIN(LW_MAX(s->repeats, s->executions), 1L << 20);
  return s->has_levels ||
         (s->executions >= s->next_attempt &&
          (LW_SWEEP_ALWAYS || (long)count * s->repeats >= (1600L << 15) / (s->stake * s->stake)));
}

#ifdef _OPENMP
extern int lw_levels_in_team(void) __asm__("omp_in_parallel");
#define LW_SWEEP_THREADS (lw_levels_in_team() ? 1 : lw_threads())
#else
#define LW_SWEEP_THREADS 1
#endif

/* Starts an execution of `rows` x `columns` iterations. A sample of them is timed first. */
LW_OUTLINE void lw_levels_begin(struct lw_levels *s, unsigned long rows, unsigned long columns) {
  if (!s->has_begun)
    *s = (struct lw_levels){.clashes = s->clashes,
                            .repeats = s->repeats,
                            .stake = s->stake,
                            .array_count = s->array_count,
                            .has_begun = 1,
                            .executions = s->executions};
  s->done = 0;
  if (s->has_levels) {
    s->clock = lw_clock();
    s->stage = s->pause > 0 && !LW_SWEEP_ALWAYS ? LW_STAGE_COMPARE : LW_STAGE_REUSE;
    if (rows * columns != (unsigned long)s->count)
      lw_levels_give_up(s);
    return;
  }
  s->threads = LW_SWEEP_THREADS;
  s->next_attempt = s->executions == 1 ? 2 : 2 * s->repeats; /* the first sample is a cold one */
  if (s->threads < 2 && !LW_SWEEP_ALWAYS)
    return;
  for (int a = 0; a < s->array_count; a++) {
    s->arrays[a].low = -1UL;
    s->arrays[a].high = 0;
  }
  s->stage = LW_STAGE_SAMPLE;
  s->count = (long)(rows * columns);
  s->columns = (long)columns;
  s->sample = (long)((rows / 64 + 1) * columns);
  s->next = 0;
  s->clock = lw_clock();
}

/* Doubles a list of 16-byte items. */
LW_INLINE void *lw_levels_grow(struct lw_levels *s, void *list, unsigned long *room) {
  void *larger;
  LW_UNDISTURBED(larger = __builtin_realloc(list, (2 * *room + 64) * 16));
  s->has_failed |= !larger;
  *room = larger ? 2 * *room + 64 : *room;
  return larger ? larger : list;
}

LW_OUTLINE void lw_levels_make_room(struct lw_levels *s, struct lw_levels_array *a,
                                    unsigned long cell) {
  if (s->touch_count == s->touch_room)
    s->touches = lw_levels_grow(s, s->touches, &s->touch_room);
  if (cell - a->first_cell < a->cell_count || s->has_failed)
    return;
  const unsigned long spare = a->cell_count + 1024;
  unsigned long first = a->cells ? a->first_cell : cell, end = first + a->cell_count;
  if (cell < first)
    first = cell > spare ? cell - spare : 0;
  else
    end = cell + spare;
  const int is_modest = end - first < (1UL << 22) + 256 * (unsigned long)s->count;
  struct lw_levels_cell *cells = 0;
  if (is_modest)
    LW_UNDISTURBED(cells = __builtin_calloc(end - first, sizeof *cells));
  s->has_failed = !cells;
  if (!cells)
    return;
  if (a->cells)
    __builtin_memcpy(cells + (a->first_cell - first), a->cells, a->cell_count * sizeof *cells);
  lw_release(a->cells);
  a->cells = cells;
  a->first_cell = first;
  a->cell_count = end - first;
}

/* A read of an array that the loop does not write. */
LW_INLINE void lw_levels_look(struct lw_levels *s, int array, const void *at, unsigned long bytes) {
  struct lw_levels_array *a = &s->arrays[array];
  if ((unsigned long)at < a->low)
    a->low = (unsigned long)at;
  if ((unsigned long)at + bytes > a->high)
    a->high = (unsigned long)at + bytes;
  s->work++;
}

/* A read of an index. False if an earlier iteration may have changed it: it must not be used. */
LW_INLINE int lw_levels_index(struct lw_levels *s, int array, const void *at, unsigned long bytes) {
  lw_levels_look(s, array, at, bytes);
  for (unsigned rest = s->clashes[array]; rest; rest &= rest - 1) {
    const struct lw_levels_array *written = &s->arrays[__builtin_ctz(rest)];
    if ((unsigned long)at < written->high && written->low < (unsigned long)at + bytes)
      return !(s->has_failed = 1);
  }
  return 1;
}

/* An access to an array that the loop writes. */
LW_INLINE void lw_levels_note(struct lw_levels *s, int array, const void *at, unsigned long bytes,
                              int writes) {
  lw_levels_look(s, array, at, bytes);
  if (s->stage == LW_STAGE_SAMPLE)
    return;
  struct lw_levels_array *a = &s->arrays[array];
  const unsigned long cell = (unsigned long)at >> (63 - __builtin_clzl(bytes | 1));
  if (cell - a->first_cell >= a->cell_count || s->touch_count == s->touch_room)
    lw_levels_make_room(s, a, cell);
  if (!s->has_failed)
    s->touches[s->touch_count++] = (struct lw_levels_touch){cell, array, writes};
}

#define LW_SWEEP_LOOKS(s, array, object) lw_levels_look(&(s), array, &(object), sizeof(object))
#define LW_SWEEP_FOLLOWS(s, array, object) lw_levels_index(&(s), array, &(object), sizeof(object))
#define LW_SWEEP_READS(s, array, object) lw_levels_note(&(s), array, &(object), sizeof(object), 0)
#define LW_SWEEP_WRITES(s, array, object) lw_levels_note(&(s), array, &(object), sizeof(object), 1)

LW_INLINE struct lw_levels_cell *lw_levels_cell_of(const struct lw_levels *s,
                                                   struct lw_levels_touch touch) {
  return &s->arrays[touch.array].cells[touch.cell - s->arrays[touch.array].first_cell];
}

/* The iteration just inspected joins the last run if that neither delays it nor is too early. */
LW_INLINE void lw_levels_place(struct lw_levels *s, unsigned iteration) {
  struct lw_levels_run *const runs = s->runs;
  unsigned last = (unsigned)s->run_count - 1, below = 0, follows_last = 0;
  for (unsigned long t = 0; t < s->touch_count; t++) {
    const struct lw_levels_cell cell = *lw_levels_cell_of(s, s->touches[t]);
    const unsigned sources[2] = {cell.writer, s->touches[t].writes ? cell.reader : 0};
    for (int i = 0; i < 2; i++) {
      const unsigned level = sources[i] == last ? 0 : runs[sources[i]].level;
      follows_last |= sources[i] == last;
      below = level > below ? level : below;
    }
  }
  const unsigned level = runs[last].level;
  if (below >= level || runs[last].work >= LW_SWEEP_RUN_WORK ||
      (!follows_last && below + 1 < level)) {
    below = follows_last && level > below ? level : below;
    runs[last = (unsigned)s->run_count++] = (struct lw_levels_run){iteration, 0, below + 1, 0};
    s->level_count = below < s->level_count ? s->level_count : below + 1;
  }
  runs[last].end = iteration + 1;
  runs[last].work += s->work < 1 << 24 ? (unsigned)s->work + 1 : 1 << 24;
  for (unsigned long t = 0; t < s->touch_count; t++) {
    struct lw_levels_cell *cell = lw_levels_cell_of(s, s->touches[t]);
    if (s->touches[t].writes)
      *cell = (struct lw_levels_cell){last, 0};
    else if (runs[cell->reader].level < runs[last].level)
      cell->reader = last;
  }
}

/* Besides the longest share of the work, in 1024ths, each level costs a barrier and each run a
   cache miss. */
LW_INLINE int lw_levels_pay(const struct lw_levels *s, long share, long levels,
                            unsigned long runs) {
  const long barrier = (long)lw_millisecond() / 1500,
             misses = (long)(lw_millisecond() * runs / 20000);
  return share * (s->serial_ticks + misses) / 1024 + barrier * levels < s->serial_ticks / 20 * 17;
}

/* The next iteration to inspect, or -1. */
LW_INLINE long lw_levels_next(struct lw_levels *s) {
  if (s->stage != LW_STAGE_INSPECT)
    return s->stage == LW_STAGE_SAMPLE && s->next < s->sample ? s->next++ : -1;
  if (s->run_count == s->run_room)
    s->runs = lw_levels_grow(s, s->runs, &s->run_room);
  if (s->has_failed)
    return -1;
  if (s->next > 0)
    lw_levels_place(s, (unsigned)s->next - 1);
  else /* run 0 stands for none */
    s->runs[s->run_count++] = (struct lw_levels_run){0, 0, 0, 0};
  s->touch_count = s->work = 0;
  /* A chain shows early, and so do runs that are too short. */
  if (!LW_SWEEP_ALWAYS && s->next == s->count / 8 &&
      (10 * s->level_count > 9 * (long)s->run_count ||
       !lw_levels_pay(s, 1024 / s->threads, 0, 8 * s->run_count)))
    s->has_failed = 1;
  return s->next < s->count && !s->has_failed ? s->next++ : -1;
}

/* Sorts the runs by level and shares each level out. False if the levels are too thin to pay. */
LW_OUTLINE int lw_levels_share(struct lw_levels *s) {
  const long threads = s->threads;
  struct lw_levels_run *const runs = s->runs;
  LW_UNDISTURBED(s->starts =
                     __builtin_calloc((s->level_count + 1) * threads + 1, sizeof *s->starts),
                 s->runs = __builtin_malloc(s->run_count * sizeof *runs));
  unsigned *const starts = s->starts;
  struct lw_levels_run *const sorted = s->runs;
  if (!starts || !sorted)
    return lw_release(runs), 0;
  for (unsigned long r = 1; r < s->run_count; r++)
    starts[(runs[r].level - 1) * threads]++;
  for (long level = 1; level <= s->level_count; level++)
    starts[level * threads] += starts[(level - 1) * threads];
  for (unsigned long r = s->run_count - 1; r > 0; r--)
    sorted[--starts[(runs[r].level - 1) * threads]] = runs[r];
  lw_release(runs);
  long total = 0, longest = 0;
  for (unsigned *start = starts; start < starts + s->level_count * threads; start += threads) {
    long work = 0, shared = 0, most = 0;
    for (unsigned r = start[0]; r < start[threads]; r++)
      work += sorted[r].work;
    for (unsigned thread = 1, r = start[0]; thread <= threads; thread++) {
      const long before = shared;
      while (r < start[threads] && shared + sorted[r].work / 2 < work * thread / threads)
        shared += sorted[r++].work;
      start[thread] = r;
      most = shared - before > most ? shared - before : most;
    }
    total += work;
    longest += most;
  }
  return LW_SWEEP_ALWAYS || lw_levels_pay(s, 1024 * longest / total, s->level_count, s->run_count);
}

/* After inspecting: whether there is something to execute. */
LW_OUTLINE int lw_levels_are_ready(struct lw_levels *s) {
  if (s->stage == LW_STAGE_FINISH)
    return 1;
  s->stop = s->level_count;
  if (s->stage == LW_STAGE_REUSE)
    return 1;
  for (int a = 0; a < s->array_count; a++)
    for (int w = 0; w < s->array_count; w++)
      s->has_failed |= s->clashes[a] >> w & 1 && s->arrays[a].low < s->arrays[w].high &&
                       s->arrays[w].low < s->arrays[a].high;
  lw_levels_free_cells(s);
  if (s->has_failed || (s->stage == LW_STAGE_INSPECT && !lw_levels_share(s)))
    return lw_levels_give_up(s), 0;
  s->sample_ticks = (long)(lw_clock() - s->clock);
  s->clock = lw_clock();
  return 1;
}

LW_INLINE int lw_levels_are_pending(const struct lw_levels *s) {
  return s->stage != LW_STAGE_IDLE && s->stage != LW_STAGE_COMPARE;
}

/* One thread runs the sample, and finishes the levels if the threads are held up. */
LW_INLINE int lw_levels_are_serial(const struct lw_levels *s) {
  return s->stage == LW_STAGE_SAMPLE || s->stage == LW_STAGE_FINISH;
}

LW_INLINE int lw_levels_threads(const struct lw_levels *s) {
  return lw_levels_are_serial(s) ? 1 : s->threads;
}

LW_INLINE long lw_levels_count(const struct lw_levels *s) {
  return lw_levels_are_serial(s) ? 1 : __atomic_load_n(&s->stop, __ATOMIC_RELAXED);
}

/* Where a thread's runs in a level start, and so where those of the thread before end. */
LW_INLINE unsigned lw_levels_start(const struct lw_levels *s, long level, long thread) {
  if (s->stage == LW_STAGE_FINISH)
    return s->starts[(thread ? s->level_count : s->stop) * s->threads];
  return s->stage == LW_STAGE_SAMPLE ? (unsigned)thread : s->starts[level * s->threads + thread];
}

/* The same; and if the time is up, this level is made the last before its barrier. */
LW_INLINE unsigned lw_levels_enter(struct lw_levels *s, long level, long thread) {
  if (thread == 0 && !lw_levels_are_serial(s) &&
      (LW_SWEEP_ALWAYS ? level > 8 && level == s->level_count - 3
                       : (long)(lw_clock() - s->clock) > 3 * s->serial_ticks))
    __atomic_store_n(&s->stop, level + 1, __ATOMIC_RELAXED);
  return lw_levels_start(s, level, thread);
}

/* The iterations of a run that are still to be done. */
LW_INLINE long lw_levels_first(const struct lw_levels *s, unsigned run) {
  return s->stage == LW_STAGE_SAMPLE || s->runs[run].first < s->done ? s->done : s->runs[run].first;
}

LW_INLINE long lw_levels_limit(const struct lw_levels *s, unsigned run) {
  return s->stage == LW_STAGE_SAMPLE ? s->sample : s->runs[run].end;
}

#define LW_SWEEP_SHARE(s, level, thread, index)                                                    \
  for (unsigned lw_run = lw_levels_enter(&(s), level, thread),                                     \
                lw_runs_end = lw_levels_start(&(s), level, (thread) + 1);                          \
       lw_run < lw_runs_end; lw_run++)                                                             \
    for (long index = lw_levels_first(&(s), lw_run), lw_limit = lw_levels_limit(&(s), lw_run);     \
         index < lw_limit; index++)

LW_INLINE unsigned long lw_levels_span(int runs, unsigned long distance, unsigned long step) {
  return runs ? distance / step + 1 : 0;
}

/* The iterations of a loop from `low` to `high`, where `below` is < or <=. */
#define LW_SWEEP_LENGTH(low, below, high, step)                                                    \
  lw_levels_span((low)below(high), (unsigned long)(high) - (unsigned long)(low) - !(0 below 0),    \
                 step)

LW_INLINE int lw_levels_are_done(const struct lw_levels *s) {
  return s->stage == LW_STAGE_FINISH || (s->stage != LW_STAGE_SAMPLE && s->stop >= s->level_count);
}

/* After executing. Inspecting the whole costs about four times what the sample suggests. */
LW_OUTLINE void lw_levels_advance(struct lw_levels *s) {
  const long ticks = LW_MAX((long)(lw_clock() - s->clock), 1);
  if (s->stage == LW_STAGE_SAMPLE) {
    const int pays = 400 * s->sample_ticks / s->stake / s->repeats < ticks;
    s->stage = pays || LW_SWEEP_ALWAYS ? LW_STAGE_INSPECT : LW_STAGE_IDLE;
    s->serial_ticks = ticks * (16 * s->count / s->sample) / 16;
    s->done = s->sample;
    s->next = s->level_count = 0;
    s->run_count = s->touch_count = 0;
    return;
  }
  if (!lw_levels_are_done(s)) {
    s->stage = LW_STAGE_FINISH;
    return;
  }
  /* The original loop is timed once, and takes over for a while whenever the levels fall behind. */
  const long lost = s->lost_ticks + ticks - s->serial_ticks;
  s->pause = !s->has_levels ? 1 : lost > s->serial_ticks ? 16 * lost / s->serial_ticks : 0;
  s->lost_ticks = s->pause || lost < 0 ? 0 : lost;
  s->stage = LW_STAGE_IDLE;
  s->done = s->count;
  s->has_levels = 1;
}

LW_INLINE long lw_levels_rows_done(const struct lw_levels *s) {
  return s->done ? s->done / s->columns : 0;
}

/* After the original loop. */
LW_INLINE void lw_levels_end(struct lw_levels *s) {
  if (s->stage != LW_STAGE_COMPARE)
    return;
  s->serial_ticks = LW_MAX((long)(lw_clock() - s->clock), 1);
  s->stage = LW_STAGE_IDLE;
  s->pause--;
}

LW_INLINE void lw_levels_close(struct lw_levels *s) {
  if (s->has_begun)
    lw_levels_free(s);
}

/* Only what a short loop looks at; lw_levels_begin sets the rest. */
LW_INLINE void lw_levels_open(struct lw_levels *s, const unsigned *clashes, int array_count,
                              unsigned long repeats, long stake) {
  s->clashes = clashes;
  s->array_count = array_count;
  s->repeats = (long)LW_MIN(repeats, 1UL << 20);
  s->stake = stake;
  s->stage = LW_STAGE_IDLE;
  s->executions = s->next_attempt = s->has_levels = s->has_begun = 0;
}

#define LW_SWEEP_LEVELS(name, table, repeats, stake)                                               \
  struct lw_levels name __attribute__((__cleanup__(lw_levels_close)));                             \
  lw_levels_open(&name, table, sizeof(table) / sizeof *(table), repeats, stake)
