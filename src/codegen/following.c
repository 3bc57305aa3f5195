/* Loops whose chains or trees are followed at run time. Each thread takes a block of neighbouring
   roots and advances them in turn, so that it has their cache lines to itself. */
#include "codegen/generator.h"

enum {
  ROOTS_IN_BLOCK = 512,
  CELLS_IN_LINE = 16,
  CHUNKS = 256,          /* into which single roots are dealt */
  WORK_IN_GAP = 50000,   /* outweighs the lines that threads snatch from each other in each gap */
  WORK_IN_ITERATION = 40 /* of one with loops: outweighs the walk to it */
};

typedef struct {
  Generator *generator;
  const GPtrArray *items, *body;
  const Chains *chains;
  Scope outside, inside;
  Range range;
  bool is_light; /* an iteration has no loops */
} Walk;

/* From the Plan's counters up to the loop, to all the emitted ones. */
static isl_multi_aff *plan_counters(const Walk *walk) {
  int count = walk->inside.level;
  return isl_multi_aff_drop_dims(isl_multi_aff_copy(item_at(walk->items, 0)->counters), isl_dim_out,
                                 count, walk->generator->depth - count);
}

static isl_pw_aff *emitted(const Walk *walk, isl_pw_aff *function) {
  return own(walk->generator, isl_pw_aff,
             isl_pw_aff_pullback_multi_aff(isl_pw_aff_copy(function), plan_counters(walk)));
}

/* Scope.known is convex, and so lacks some of what the prologue has tested. */
static isl_set *tested(const Walk *walk, Scope scope) {
  return own(walk->generator, isl_set,
             isl_set_intersect_params(isl_set_copy(scope.known),
                                      isl_set_copy(walk->generator->scop->context)));
}

static const char *membership_text(const Walk *walk, isl_set *set, Scope scope) {
  const char *test = guard_text(walk->generator, set, tested(walk, scope));
  return test ? test : "1";
}

typedef struct {
  const char *exists, *value;
} Link;

static Link link_of(const Walk *walk, isl_pw_aff *function, Scope scope) {
  Generator *generator = walk->generator;
  isl_pw_aff *here = emitted(walk, function);
  g_autoptr(isl_set) domain = isl_pw_aff_domain(isl_pw_aff_copy(here));
  g_autoptr(isl_pw_aff) value = isl_pw_aff_copy(here);
  if (isl_pw_aff_n_piece(value) > 1)
    value = isl_pw_aff_gist(value, isl_set_copy(tested(walk, scope)));
  return (Link){membership_text(walk, domain, scope),
                keep_text(generator, function_text(value, AS_CODE(generator->names)))};
}

static void descend(const Walk *walk, const char *counter) {
  Link child = link_of(walk, walk->chains->first_child, walk->inside);
  put_line(walk->generator, "while (%s)", child.exists);
  put_line(walk->generator, "  %s = %s;", counter, child.value);
}

/* Stores the next iteration of the same tree, if it has one, in `next`. */
static void advance(const Walk *walk, const char *counter, const char *next) {
  Generator *generator = walk->generator;
  const Chains *chains = walk->chains;
  Link parent = link_of(walk, chains->parent, walk->inside);
  Link child = link_of(walk, chains->first_child, walk->inside);
  Link sibling = link_of(walk, chains->next_sibling, walk->inside);
  if (chains->gathers) {
    open_brace(generator, "if (%s)", sibling.exists);
    put_line(generator, "%s = %s;", counter, sibling.value);
    descend(walk, counter);
    put_line(generator, "%s = %s;", next, counter);
    open_else(generator);
    put_line(generator, "if (%s)", parent.exists);
    put_line(generator, "  %s = %s;", next, parent.value);
  } else {
    open_brace(generator, "if (%s)", child.exists);
    put_line(generator, "%s = %s;", next, child.value);
  }
  if (!chains->gathers && isl_pw_aff_n_piece(chains->next_sibling) > 0) {
    open_else(generator);
    put_line(generator, "while (!(%s) && %s)", sibling.exists, parent.exists);
    put_line(generator, "  %s = %s;", counter, parent.value);
    put_line(generator, "if (%s)", sibling.exists);
    put_line(generator, "  %s = %s;", next, sibling.value);
  }
  close_brace(generator);
}

/* The counter itself is printed, so one that stands for a falling iterator says so. */
static const char *name_place(const Walk *walk) {
  Generator *generator = walk->generator;
  int level = walk->outside.level;
  const Item *item = item_at(walk->items, 0);
  name_counter(generator, item, level);
  if (generator->names[level][0] == '-')
    generator->names[level] =
        declare(generator, format(generator, "minus_%s", item->piece->loops[level]->name));
  return generator->names[level];
}

static void emit_trees(const Walk *walk) {
  Generator *generator = walk->generator;
  int size = walk->is_light ? ROOTS_IN_BLOCK : 1;
  const char *counter = name_place(walk), *block = declare(generator, "block");
  const char *places = declare(generator, "places"), *count = declare(generator, "count");
  const char *left = declare(generator, "left"), *tree = declare(generator, "tree");
  isl_set *roots =
      own(generator, isl_set,
          isl_set_preimage_multi_aff(isl_set_copy(walk->chains->roots), plan_counters(walk)));
  Range range = range_of(generator, roots, walk->outside.known, walk->outside.level);
  const char *last = bound_text(generator, &range, true, 0);
  const char *chunk = walk->is_light ? ""
                                     : format(generator, ", 1 + LW_MAX(%s, 0) / %d",
                                              range_length_text(generator, &range), CHUNKS);
  int indent = generator->writer.indent;
  Ledger outer = team_open(generator, NULL, "");
  put_line(generator, "LW_OMP(omp for schedule(dynamic%s) nowait)", chunk);
  open_brace(generator, "for (long %s = %s; %s <= %s; %s += %d)", block,
             bound_text(generator, &range, false, 0), block, last, block, size);
  put_line(generator, "long %s[%d], %s = 0;", places, size, count);
  open_brace(generator, "for (long %s = %s; %s < %s + %d; %s++)", tree, block, tree, block, size,
             tree);
  put_line(generator, "long %s = %s;", counter, tree);
  open_brace(generator, "if (%s)", membership_text(walk, roots, walk->outside));
  if (walk->chains->gathers)
    descend(walk, counter);
  put_line(generator, "%s[%s++] = %s;", places, count, counter);
  close_brace(generator);
  close_brace(generator);
  open_brace(generator, "while (%s > 0)", count);
  put_line(generator, "long %s = 0;", left);
  open_brace(generator, "for (long %s = 0; %s < %s; %s++)", tree, tree, count, tree);
  put_line(generator, "long %s LW_UNUSED = %s[%s];", counter, places, tree);
  emit_block(generator, walk->body);
  advance(walk, counter, format(generator, "%s[%s++]", places, left));
  close_brace(generator);
  put_line(generator, "%s = %s;", count, left);
  close_to(generator, indent + 1);
  team_close(generator, outer);
}

/* With links of one length, neighbouring chains stay neighbours: a block is a plain loop. */
static void emit_combs(const Walk *walk, const char *gap) {
  Generator *generator = walk->generator;
  int line = walk->is_light ? CELLS_IN_LINE : 1;
  const char *counter = name_place(walk), *width = declare(generator, "width");
  const char *block = declare(generator, "block"), *start = declare(generator, "start");
  const char *end = declare(generator, "end");
  const char *past = bound_text(generator, &walk->range, true, 1);
  put_line(generator, "const long %s = ((%s - 1) / (%d * lw_threads()) + 1) * %d;", width, gap,
           line, line);
  int indent = generator->writer.indent;
  Ledger outer = team_open(generator, NULL, "");
  put_line(generator, "LW_OMP(omp for schedule(static) nowait)");
  open_brace(generator, "for (long %s = 0; %s < %s; %s += %s)", block, block, gap, block, width);
  open_brace(generator, "for (long %s = %s + %s; %s < %s; %s += %s)", start,
             bound_text(generator, &walk->range, false, 0), block, start, past, start, gap);
  put_line(generator, "const long %s = LW_MIN(%s + LW_MIN(%s, %s - %s), %s);", end, start, width,
           gap, block, past);
  if (walk->is_light && !generator->thread_share &&
      !has_strided_alias(generator, walk->items, walk->inside))
    put_line(generator, "LW_GCC_SIMD()");
  open_brace(generator, "for (long %s = %s; %s < %s; %s++)", counter, start, counter, end, counter);
  emit_block(generator, walk->body);
  close_to(generator, indent + 1);
  team_close(generator, outer);
}

/* The loop in its own order serves for small jobs, and for chains too close or too light to share.
 */
void emit_chains(Generator *generator, const Ir *node) {
  const GPtrArray *items = node->items;
  const Chains *chains = node->chains;
  Scope scope = node->scope, sized = node->sized;
  Range range = node->range;
  Walk walk = {generator, items, node->body, chains, sized, scope_inside(generator, sized, &range),
               range,     true};
  for_each (Item, item, items)
    walk.is_light &= item->depth == scope.level + 1 && !item->piece->statement->inner_depth;
  const char *work = work_text(generator, items, scope);
  const char *length = range_length_text(generator, &range);
  const char *has_sizes = guard_text(generator, sized.known, scope.known);
  const char *test = has_sizes ? format(generator, "%s && ", has_sizes) : "";
  int indent = generator->writer.indent;
  const char *pays = team_test(generator, items, work, target_here()->team_price);
  if (chains->gap) {
    open_scope(generator, "");
    const char *gap = declare(generator, "gap");
    put_line(generator, "const long %s = %s;", gap, link_of(&walk, chains->gap, scope).value);
    open_brace(generator, "if (%s%s > 1 && LW_IS_WORTH((%s) * %s, %d.0 * %s) && %s)", test, gap,
               work, gap, WORK_IN_GAP, length, pays);
    emit_combs(&walk, gap);
  } else {
    if (!walk.is_light)
      test = format(generator, "%sLW_IS_WORTH(%s, %d.0 * %s) && ", test, work, WORK_IN_ITERATION,
                    length);
    open_brace(generator, "if (%s%s)", test, pays);
    emit_trees(&walk);
  }
  open_else(generator);
  emit_block(generator, node->otherwise);
  close_to(generator, indent);
}
