/* Runs the loop's tests on plausible values, to see which could pass. Sizes are taken to be alike
   and to fit the declared arrays, counters to start near 0, and objects to lie far apart. */
#include "parallel/sharing.h"

#define LW_OUTLINE G_GNUC_UNUSED static
#define LW_INLINE static inline
#define LW_MIN MIN
#define LW_MAX MAX
#define LW_FLOOR_DIV(a, d) (((a) - ((a) < 0 ? (d) - 1 : 0)) / (d))
#include "../../runtime/loop_ranges.h"

G_STATIC_ASSERT((int)MOST_TERMS == (int)lw_most_terms);

enum { SIZE = 1000, SMALL_SIZE = 50, ROW_BYTES = 1 << 16 };

typedef struct lw_range Range;

#define OPERATION(function) {#function, function}
static const struct {
  const char *name;
  Range (*apply)(Range, Range);
} OPERATIONS[] = {
    [QUANTITY_SUM] = OPERATION(lw_plus),          [QUANTITY_PRODUCT] = OPERATION(lw_times),
    [QUANTITY_QUOTIENT] = OPERATION(lw_quotient), [QUANTITY_REMAINDER] = OPERATION(lw_remainder),
    [QUANTITY_SHIFTED] = OPERATION(lw_shifted),   [QUANTITY_MASKED] = OPERATION(lw_masked),
    [QUANTITY_WRAPPED] = OPERATION(lw_wrapped),   [QUANTITY_EITHER] = OPERATION(lw_either),
    [QUANTITY_LESSER] = OPERATION(lw_lesser),     [QUANTITY_GREATER] = OPERATION(lw_greater),
    [QUANTITY_TRIPS] = OPERATION(lw_trips),       [QUANTITY_AT_LEAST] = OPERATION(lw_at_least),
    [QUANTITY_AT_MOST] = OPERATION(lw_at_most),   [QUANTITY_EXCEPT] = OPERATION(lw_except)};

const char *range_function(QuantityKind kind) { return OPERATIONS[kind].name; }

static Range range_of_type(const Type *type) {
  if (!type || type->bytes >= 4)
    return lw_between(type && !type->is_signed ? 0 : -LW_HUGE, LW_HUGE);
  long count = 1L << 8 * type->bytes, least = type->is_signed ? -count / 2 : 0;
  return lw_between(least, least + count - 1);
}

static Range sample_of(Sharing *sharing, Quantity *quantity);

static Range sample_input(const Sharing *sharing, const Quantity *input) {
  const Local *local = node_scalar(input->node);
  if (!input->type)
    return LW_JUST((input->serial + 1L) << 44);
  return LW_JUST(local && local->definitions->len ? 0
                 : input->type->bytes == 1        ? MIN(SMALL_SIZE, sharing->usual_size)
                                                  : sharing->usual_size);
}

static Range sample_anew(Sharing *sharing, Quantity *quantity) {
  switch (quantity->kind) {
  case QUANTITY_CONSTANT:
    return LW_JUST(quantity->number);
  case QUANTITY_INPUT:
    return sample_input(sharing, quantity);
  case QUANTITY_ITERATION:
    return quantity->trips ? lw_below(sample_of(sharing, quantity->trips)) : lw_between(0, LW_HUGE);
  case QUANTITY_LOAD:
    if (!load_scan(sharing, quantity).stride)
      return range_of_type(quantity->type);
    return quantity->loops ? lw_between(0, 1) : LW_JUST(sharing->usual_size);
  case QUANTITY_UNKNOWN:
    return range_of_type(quantity->type);
  case QUANTITY_WRAPPED: {
    Range inner = sample_of(sharing, quantity->a);
    return LW_IS_BOUNDED(inner) && quantity->type->bytes >= 4
               ? inner
               : lw_wrapped(inner, range_of_type(quantity->type));
  }
  default: {
    Range range = OPERATIONS[quantity->kind].apply(sample_of(sharing, quantity->a),
                                                   sample_of(sharing, quantity->b));
    return quantity->kind == QUANTITY_TRIPS && range.lw_most < 2
               ? LW_JUST(MIN(SMALL_SIZE, sharing->usual_size))
               : range;
  }
  }
}

static Range sample_of(Sharing *sharing, Quantity *quantity) {
  Range *known = g_hash_table_lookup(sharing->samples, quantity);
  if (!known) {
    known = arena_make(sharing->arena, Range);
    *known = sample_anew(sharing, quantity);
    g_hash_table_insert(sharing->samples, quantity, known);
  }
  return *known;
}

static void set_sample(Sharing *sharing, Quantity *input, long value) {
  Range *one = arena_make(sharing->arena, Range);
  *one = LW_JUST(value);
  g_hash_table_insert(sharing->samples, input, one);
}

/* Where a loop starts or ends: at 1 if that is taken away from its length, and a counter high if
 * not. For a counter, the outermost loop that tells decides. */
static void sample_starts(Sharing *sharing, Quantity *distance, bool is_taken_away) {
  Quantity *quantity = distance->plain, *a = quantity->a, *b = quantity->b;
  const Local *local =
      quantity->kind == QUANTITY_INPUT && quantity->type ? node_scalar(quantity->node) : NULL;
  bool is_counter = local && local->definitions->len;
  if (is_counter ? !g_hash_table_contains(sharing->samples, quantity) : local && is_taken_away) {
    set_sample(sharing, quantity, !is_counter ? 1 : is_taken_away ? 0 : sharing->usual_size);
  } else if (quantity->kind == QUANTITY_SUM) {
    sample_starts(sharing, a, is_taken_away);
    sample_starts(sharing, b, is_taken_away);
  } else if (quantity->kind == QUANTITY_PRODUCT && (quantity_is(a, -1) || quantity_is(b, -1))) {
    sample_starts(sharing, quantity_is(a, -1) ? b : a, !is_taken_away);
  }
}

/* The length of the declared dimension that a subscript with this factor walks along; or 0. */
static long length_walked(const Node *cell, const Quantity *factor) {
  for (; node_is_memory(cell) && cell->child_count; cell = cell->children[0])
    if (cell->kind == NODE_INDEX && cell->children[0]->type->kind == TYPE_ARRAY &&
        (quantity_is(factor, cell->type->bytes) || quantity_is(factor, -cell->type->bytes)))
      return cell->children[0]->type->length;
  return 0;
}

long loop_most_trips(const Sharing *sharing, const Stmt *loop) {
  long known = known_trips(sharing, loop), most = known ? known : G_MAXLONG;
  for_each (Footprint, footprint, sharing->evaluation->footprints) {
    Linear linear = linear_address(sharing, footprint->address);
    long length = length_walked(footprint->reference.cell,
                                linear_factor(sharing->evaluation->algebra, &linear, loop));
    most = length > 1 ? MIN(most, length) : most;
  }
  return most;
}

/* Each is compared with all the others. */
Linear linear_address(const Sharing *sharing, Quantity *address) {
  Linear *known = g_hash_table_lookup(sharing->linear_addresses, address);
  if (!known) {
    known = arena_make(sharing->arena, Linear);
    *known = quantity_linear(sharing->evaluation->algebra, address, G_MAXUINT64, 8, true);
    g_hash_table_insert(sharing->linear_addresses, address, known);
  }
  return *known;
}

/* The length of the declared row that a call of qsort is given; or 0. */
static long length_sorted(const Reference *reference) {
  if (!reference->stmt->sorts_by || !reference->size || !reference->cell->child_count)
    return 0;
  const Node *row = node_without_casts(reference->cell->children[0]);
  return row->type->kind == TYPE_ARRAY ? row->type->length : 0;
}

static void fit_samples(Sharing *sharing, long length) {
  enum { MARGIN = 3 };
  if (length > 1)
    sharing->usual_size =
        MIN(sharing->usual_size, MAX((length - MARGIN) & ~1L, 2)); /* halves are whole */
}

static void note_inputs(Quantity *quantity, GPtrArray *inputs) {
  if (!quantity)
    return;
  quantity = quantity->plain;
  if (quantity->kind == QUANTITY_INPUT && quantity->type &&
      !g_ptr_array_find(inputs, quantity, NULL))
    g_ptr_array_add(inputs, quantity);
  note_inputs(quantity->a, inputs);
  note_inputs(quantity->b, inputs);
}

/* The inputs that tell how far accesses reach; within one iteration, unless `counts_steps`. */
static GPtrArray *size_inputs(const Sharing *sharing, bool counts_steps) {
  GPtrArray *inputs = arena_list(sharing->arena);
  for_each (Stmt, stmt, sharing->body->statements) {
    const LoopFacts *facts = evaluation_loop(sharing->evaluation, stmt);
    note_inputs(facts && (counts_steps || stmt->parent) ? facts->iteration->trips : NULL, inputs);
  }
  for_each (Footprint, footprint, sharing->evaluation->footprints) {
    Linear linear = linear_address(sharing, footprint->address);
    note_inputs(footprint->size, inputs);
    for_each (LinearTerm, term, linear.terms)
      if (counts_steps || term->part->plain != sharing->facts->iteration)
        note_inputs(term->factor, inputs), note_inputs(term->part, inputs);
  }
  return inputs;
}

/* Inputs that only tell where accesses start, as in `grid[old]` and `grid[new]`, are taken to
   differ. */
static void sample_offsets(Sharing *sharing) {
  enum { FAR = 1 << 22 };
  GPtrArray *inputs = size_inputs(sharing, true);
  guint sizes = inputs->len;
  for_each (Footprint, footprint, sharing->evaluation->footprints)
    note_inputs(linear_address(sharing, footprint->address).start, inputs);
  for (guint i = sizes + 1; i < inputs->len; i++) {
    const Local *local = node_scalar(((Quantity *)inputs->pdata[i])->node);
    if (local && !local->definitions->len)
      set_sample(sharing, inputs->pdata[i], sharing->usual_size + (long)(i - sizes) * FAR);
  }
}

void sharing_choose_samples(Sharing *sharing) {
  sharing->usual_size = SIZE;
  for_each (Footprint, footprint, sharing->evaluation->footprints) {
    Linear linear = linear_address(sharing, footprint->address);
    for_each (LinearTerm, term, linear.terms) {
      Quantity *trips = term->part->plain->trips;
      if (trips && trips->plain->kind == QUANTITY_TRIPS)
        fit_samples(sharing, length_walked(footprint->reference.cell, term->factor));
    }
    fit_samples(sharing, length_sorted(&footprint->reference));
  }
  for_each (Stmt, stmt, sharing->body->statements) {
    const LoopFacts *facts = evaluation_loop(sharing->evaluation, stmt);
    const Quantity *trips = facts ? facts->iteration->trips : NULL;
    if (trips && trips->plain->kind == QUANTITY_TRIPS)
      sample_starts(sharing, trips->plain->a, false);
  }
  sample_offsets(sharing);
}

bool sample_is_bounded(Sharing *sharing, Quantity *quantity) {
  Range range = sample_of(sharing, quantity);
  return LW_IS_BOUNDED(range);
}

/* The size of an array that is declared elsewhere may be stated wrongly, or not at all. */
long footprint_object_bytes(const Footprint *footprint) {
  const Node *root = node_root(footprint->reference.cell);
  return root && root->variable->type->kind == TYPE_ARRAY &&
                 root->variable->storage == STORAGE_STATIC && root->variable->type->length > 1
             ? MAX(root->variable->type->bytes, 0)
             : 0;
}

static long iterations(Sharing *sharing) {
  return MIN(sample_of(sharing, sharing->facts->iteration->trips).lw_most, 1L << 20);
}

static Range hull_of(Sharing *sharing, const Footprint *footprint) {
  Range hull = lw_plus(sample_of(sharing, footprint->address),
                       lw_below(sample_of(sharing, footprint->size)));
  long bytes = footprint_object_bytes(footprint),
       start = (long)(g_direct_hash(footprint->object) % SIZE + SIZE) << 48;
  return LW_IS_BOUNDED(hull) || !bytes ? hull : lw_between(start, start + bytes);
}

AccessForm access_form(const Sharing *sharing, const Footprint *footprint) {
  Algebra *algebra = sharing->evaluation->algebra;
  Linear linear = linear_address(sharing, footprint->address);
  Quantity *bytes = quantity_below(algebra, footprint->size);
  AccessForm form = {{linear.start, linear_factor(algebra, &linear, sharing->body->loop),
                      quantity_constant(algebra, 1), bytes},
                     1,
                     linear.wrapped};
  for_each (Quantity, digit, sharing->digits.parts) {
    form.parts[2L * ++form.terms] = quantity_constant(algebra, 0);
    form.parts[2 * form.terms + 1] = digit;
  }
  for_each (LinearTerm, term, linear.terms) {
    guint digit;
    if (term->part->plain == sharing->facts->iteration)
      continue;
    long place = g_ptr_array_find(sharing->digits.parts, term->part->plain, &digit) ? digit + 2L
                                                                                    : ++form.terms;
    if (place > MOST_TERMS) {
      form.terms = 0;
      break;
    }
    form.parts[2 * place] = term->factor;
    form.parts[2 * place + 1] = term->part;
  }
  return form;
}

int access_term(const Sharing *sharing, const Footprint *footprint, const Stmt *loop) {
  AccessForm form = access_form(sharing, footprint);
  for (int i = 1; i < form.terms; i++) {
    const Quantity *part = form.parts[2 * i + 3]->plain;
    if (part->kind == QUANTITY_ITERATION && part->loop == loop)
      return i;
  }
  return 0;
}

static struct lw_access access_in(Sharing *sharing, const Footprint *footprint, AccessForm form,
                                  long count) {
  Range parts[G_N_ELEMENTS(form.parts)] = {{0}};
  for (int i = 0; i < 2 * form.terms + 2; i++)
    parts[i] = sample_of(sharing, form.parts[i]);
  struct lw_access access;
  lw_describe_access(&access, hull_of(sharing, footprint), count, form.terms, parts);
  return access;
}

static struct lw_access access_of(Sharing *sharing, const Footprint *footprint) {
  return access_in(sharing, footprint, access_form(sharing, footprint), iterations(sharing));
}

/* Whether it steps by an input that sizes nothing else, and so may leave an iteration any room. */
static bool has_free_stride(Sharing *sharing, const Footprint *footprint) {
  Linear linear = linear_address(sharing, footprint->address);
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  note_inputs(linear_factor(sharing->evaluation->algebra, &linear, sharing->body->loop), inputs);
  if (!sharing->inner_sizes)
    sharing->inner_sizes = size_inputs(sharing, false);
  for_each (Quantity, input, inputs)
    if (!g_ptr_array_find(sharing->inner_sizes, input, NULL))
      return true;
  return false;
}

static bool follows_counters(const Sharing *sharing, const Footprint *footprint) {
  Linear linear = linear_address(sharing, footprint->address);
  for_each (LinearTerm, term, linear.terms)
    if (term->part->plain->kind != QUANTITY_ITERATION)
      return false;
  return true;
}

/* How many blocks fit in a row cannot be guessed. So a loop is taken to have few of them, and to be
   right about those that it finds by the digits of its counter. Accesses that move at different
   speeds may cross at any time. */
bool sample_may_meet(Sharing *sharing, const Footprint *a, const Footprint *b, bool may_share) {
  enum { FEW = 8 };
  Range one = hull_of(sharing, a), other = hull_of(sharing, b);
  if (a->object != b->object)
    return !LW_IS_BOUNDED(one) || !LW_IS_BOUNDED(other);
  AccessForm form = access_form(sharing, a), other_form = access_form(sharing, b);
  bool move_together = form.parts[1] == other_form.parts[1];
  long count = move_together ? MIN(iterations(sharing), FEW) : iterations(sharing);
  struct lw_access x = access_in(sharing, a, form, count),
                   y = access_in(sharing, b, other_form, count);
  if (!LW_IS_BOUNDED(sample_of(sharing, a->address)) ||
      !LW_IS_BOUNDED(sample_of(sharing, b->address)))
    x.lw_hull = y.lw_hull = range_of_type(NULL);
  else if (may_share && (footprint_is_block(sharing, a) || footprint_is_block(sharing, b) ||
                         (move_together && ABS(x.lw_start - y.lw_start) < ABS(x.lw_stride) &&
                          follows_counters(sharing, a) && follows_counters(sharing, b) &&
                          has_free_stride(sharing, a))))
    return false;
  return lw_may_meet(&x, &y, count, may_share);
}

bool sample_lanes_may_meet(Sharing *sharing, const Stmt *loop, const Footprint *a,
                           const Footprint *b, bool may_share) {
  if (!sample_may_meet(sharing, a, b, false))
    return false;
  struct lw_access x = access_of(sharing, a), y = access_of(sharing, b);
  return lw_lanes_may_meet(&x, access_term(sharing, a, loop), &y, access_term(sharing, b, loop),
                           may_share);
}

bool sample_covers(Sharing *sharing, const Cover *cover) {
  g_autofree Range *ends = g_new(Range, 2L * cover->stretches->len);
  for_each (Stretch, stretch, cover->stretches) {
    ends[2L * stretch_index] = sample_of(sharing, stretch->start);
    ends[2L * stretch_index + 1] = sample_of(sharing, stretch->end);
  }
  return lw_lies_in(access_of(sharing, cover->footprint).lw_hull, (int)cover->stretches->len, ends);
}

/* Where an iteration's bytes lie if all that is unknown is small, and a table's rows are in order.
 */
typedef struct {
  gulong start, stride;
  Range within;
} Row;

static bool has_uneven_loop(const Linear *linear) {
  for_each (LinearTerm, term, linear->terms)
    if (term->part->plain->trips && quantity_has(term->part->plain->trips, QUANTITY_LOAD))
      return true;
  return false;
}

/* Whether a table tells where each iteration's long row starts, in the units of its own counters.
 */
static bool is_row_offset(const Sharing *sharing, const Linear *linear, const LinearTerm *offset) {
  enum { SHORTEST = 8 };
  for_each (LinearTerm, term, linear->terms) {
    const Quantity *trips = term->part->plain->trips;
    if (trips && term->factor == offset->factor && offset->part->loops == sharing->facts->bit &&
        term->part->plain != sharing->facts->iteration &&
        (trips->kind != QUANTITY_CONSTANT || trips->number >= SHORTEST))
      return true;
  }
  return false;
}

static bool is_vague(const Quantity *quantity) {
  return quantity &&
         (quantity->plain->kind == QUANTITY_UNKNOWN || is_vague(quantity->plain->trips) ||
          is_vague(quantity->plain->a) || is_vague(quantity->plain->b));
}

static void add_to_row(Sharing *sharing, Row *row, Quantity *address, gulong scale) {
  Linear linear = linear_address(sharing, address);
  row->start += scale * (gulong)sample_of(sharing, linear.start).lw_least;
  for_each (LinearTerm, term, linear.terms) {
    Quantity *part = term->part->plain;
    gulong factor = scale * (gulong)sample_of(sharing, term->factor).lw_least;
    if (part == sharing->facts->iteration)
      row->stride += factor;
    else if (part->kind == QUANTITY_LOAD &&
             (!part->type || has_uneven_loop(&linear) || is_row_offset(sharing, &linear, term)))
      add_to_row(sharing, row, part->a, factor * ROW_BYTES);
    else if (sample_is_bounded(sharing, term->part) && part->kind != QUANTITY_LOAD &&
             !is_vague(part))
      row->within = lw_plus(row->within, lw_times(LW_JUST(factor), sample_of(sharing, term->part)));
  }
}

static Row row_of(Sharing *sharing, const Footprint *footprint) {
  Row row = {0, 0,
             sample_is_bounded(sharing, footprint->size)
                 ? lw_below(sample_of(sharing, footprint->size))
                 : LW_JUST(0)};
  add_to_row(sharing, &row, footprint->address, 1);
  return row;
}

/* The pointer that each iteration loads from a place of its own, and that leads to the address. */
static const Quantity *own_pointer(const Sharing *sharing, Quantity *address) {
  Linear linear = linear_address(sharing, address);
  for_each (LinearTerm, term, linear.terms) {
    const Quantity *part = term->part->plain;
    if (part->kind != QUANTITY_LOAD || part->type)
      continue;
    Linear place = linear_address(sharing, part->a);
    bool is_own = place.terms->len == 1 &&
                  ((LinearTerm *)place.terms->pdata[0])->part->plain == sharing->facts->iteration;
    return is_own ? part : own_pointer(sharing, part->a);
  }
  return NULL;
}

/* Whether the two seem to lie in one stretch that moves on, clear of the last, with each iteration.
 */
bool sample_is_row(Sharing *sharing, const Footprint *a, const Footprint *b) {
  const Quantity *own = own_pointer(sharing, a->real_address ? a->real_address : a->address);
  if (own && own == own_pointer(sharing, b->real_address ? b->real_address : b->address))
    return true;
  Row x = row_of(sharing, a), y = row_of(sharing, b);
  long gap = (long)(y.start - x.start), stride = ABS((long)x.stride);
  Range both = lw_either(x.within, lw_plus(y.within, LW_JUST(gap)));
  return x.stride == y.stride && LW_IS_BOUNDED(both) &&
         (both.lw_most - both.lw_least < stride ||
          (ABS(gap) < stride && has_free_stride(sharing, a)));
}

/* Whether they are not in planes of their own. */
bool sample_is_near(Sharing *sharing, const Footprint *a, const Footprint *b) {
  Row x = row_of(sharing, a), y = row_of(sharing, b);
  return x.stride != y.stride ||
         ABS((double)(long)(y.start - x.start)) <
             ABS((double)(long)x.stride) * (double)iterations(sharing) / 2 ||
         !x.stride;
}
