/* Keeps errno and the floating-point environment as the loops as written would leave them, and
   starts threads that share them. runtime/region_state.h and region_threads.h have the other half.
 */
#include "codegen/generator.h"

/* Any thread's stack holds this much. */
enum { SMALL_FRAME = 4096 };

/* A root can fail in one way only, so unless another call can fail otherwise, order is nothing. */
static bool roots_are_noted_last(const Scop *scop) { return scop->errors == ERRNO_DOMAIN; }

static bool has_roots_noted_last(const Scop *scop) {
  for_each (Statement, statement, scop->statements)
    if (statement->plain_roots->len)
      return roots_are_noted_last(scop);
  return false;
}

static Ledger ledger_new(Generator *generator, const char *state) {
  Ledger ledger = {.state = state};
  for (int i = 0; i < 2 && has_roots_noted_last(generator->scop); i++)
    ledger.negative[i] = declare(generator, "negative");
  return ledger;
}

/* Each is as wide as its numbers, so that it fits their lanes. */
static void declare_roots(Generator *generator) {
  const char *const *negative = generator->ledger.negative;
  if (!negative[0])
    return;
  put_line(generator, "int %s LW_UNUSED = 0;", negative[0]);
  put_line(generator, "long %s LW_UNUSED = 0;", negative[1]);
}

void note_roots(Generator *generator) {
  const Ledger *ledger = &generator->ledger;
  if (ledger->negative[0])
    put_line(generator, "LW_NOTE_ROOTS(%s, %s || %s);", ledger->state, ledger->negative[0],
             ledger->negative[1]);
}

void effects_begin(Generator *generator) { generator->ledger = ledger_new(generator, "lw_region"); }

void effects_enter(Generator *generator) {
  const Scop *scop = generator->scop;
  put_line(generator, "LW_ON_ENTRY(%u)%s", source_position(scop->source, scop->first->start).line,
           generator->has_team || scop->errors
               ? format(generator, " LW_ENTER(%u);", MAX(generator->longest_time, 1))
               : "");
  declare_roots(generator);
}

const char *square_root_text(Generator *generator, const Node *call, const char *argument) {
  bool is_double = call->type->bytes == 8;
  if (!generator->ledger.negative[0])
    return format(generator, "%s(%s)", call->function->name, argument);
  return format(generator, "%s(%s, %s)", is_double ? "LW_SQRT" : "LW_SQRTF",
                generator->ledger.negative[is_double], argument);
}

/* The index of the first statement that shares more than `depth` loops with this one. */
static int position_at(const Scop *scop, const Statement *statement, int depth) {
  int first = statement->index;
  while (first > 0 &&
         statements_common_depth(scop->statements->pdata[first - 1], statement) > depth)
    first--;
  return first;
}

/* Position, iterator, position, ...: these sort as the instances run in the source. */
static GPtrArray *time_of(Generator *generator, const Item *item) {
  const Statement *statement = item->piece->statement;
  GPtrArray *time = arena_list(generator->arena);
  for (int d = 0; d <= statement->depth; d++) {
    g_ptr_array_add(time,
                    (char *)format(generator, "%d", position_at(generator->scop, statement, d)));
    if (d == statement->depth)
      break;
    g_autoptr(isl_pw_aff) iterator = isl_pw_aff_from_aff(isl_aff_pullback_multi_aff(
        statement_iterator(statement, d), isl_multi_aff_copy(item->instance)));
    g_ptr_array_add(
        time, (char *)keep_text(generator, function_text(iterator, AS_CODE(generator->names))));
  }
  return time;
}

const Item *item_noted_after(const Ir *loop) {
  for_each (Item, item, loop->items)
    if (item->piece->statement->errors && loop->is_innermost)
      return item->piece->statement->fails_in_order ? NULL : item;
  return NULL;
}

void note_errno(Generator *generator, const Item *item, bool is_ordered) {
  const Scop *scop = generator->scop;
  const Statement *statement = item->piece->statement;
  if (generator->notes_errno_later)
    return;
  if (!statement->errors && (!statement->plain_roots->len || roots_are_noted_last(scop)))
    return;
  GPtrArray *time = is_ordered && statement->fails_in_order ? time_of(generator, item) : NULL;
  if (time)
    generator->longest_time = MAX(generator->longest_time, time->len);
  put_line(generator, "LW_NOTE_ERRNO(%s, %u, %s);", generator->ledger.state, time ? time->len : 0,
           time ? joined(generator, time, ", ") : "0");
}

const char *team_test(Generator *generator, const GPtrArray *items, const char *work, long least) {
  if (generator->scop->source->dialect.tends_own_threads)
    return "0";
  long frame = 0;
  for_each (Item, item, items)
    frame += item->piece->statement->frame_bytes;
  const char *test = format(generator, "LW_TEAM_PAYS(%s, %ld)", work, least);
  return frame > SMALL_FRAME ? format(generator, "%s && LW_STACKS_HOLD(%ld)", test, frame) : test;
}

Ledger team_open(Generator *generator, const char *test, const char *clauses) {
  Ledger outer = generator->ledger;
  bool is_cheap = test && generator->scop->source->has_cheap_teams;
  open_brace(generator, "LW_%sTEAM(%s, omp parallel%s)", is_cheap ? "CHEAP_" : "",
             test ? test : "1", clauses);
  generator->ledger = ledger_new(generator, "lw_worker");
  generator->is_in_team = generator->has_team = true;
  generator->has_team_of_one |= test && !is_cheap;
  declare_roots(generator);
  return outer;
}

void team_close(Generator *generator, Ledger outer) {
  note_roots(generator);
  close_with(generator, "LW_END_TEAM");
  generator->ledger = outer;
  generator->is_in_team = false;
}
