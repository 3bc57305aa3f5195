/* The library's random generators become arithmetic on their state: see runtime/loop_random.h. */
#include "body/lowering.h"

static const Type *wide(void) { return integer_type(8, false); }

static Node *with_number(Body *body, Operator op, Node *value, gint64 number) {
  return make_binary(body, op, wide(), value, make_integer(body, wide(), number));
}

static Node *drawn_by(Lowering *lowering, const Node *node, Function *function, const Type *type,
                      Node *state) {
  Node *call = make_node(lowering->body, NODE_CALL, type, 1, &state);
  call->function = function;
  call->parent = (Node *)node;
  return temporary(lowering, "drawn", type, call);
}

/* The library cannot see how the caller has declared the state, which is often one long number. */
static Node *lent_state(Lowering *lowering, const char *name, long bytes, Node *pointer) {
  return make_cast(lowering->body, pointer_type(lowering->body, aliasing_type(bytes)),
                   temporary(lowering, name, pointer->type, pointer));
}

/* Each library has its own rand_r, so ours calls it, and returns the new state above the number. */
Node *lower_seeded_call(Lowering *lowering, const Node *node, Node *pointer) {
  static const PureFunction pure = {.names = "", .meaning = MEANS_RANDOM, .cost = 8};
  static Function step = {.name = "lw_rand_r", .is_library = true, .pure = &pure};
  Body *body = lowering->body;
  Node *state = make_dereference(body, lent_state(lowering, "seed", 4, pointer));
  Node *both = drawn_by(lowering, node, &step, wide(), state);
  store(lowering, state, with_number(body, OP_SHIFT_RIGHT, both, 32));
  return make_cast(body, node->type, both);
}

static Node *asked_before(Lowering *lowering, const char *name, const char *question) {
  for_each (Local, local, lowering->body->locals)
    if (local->argument == question)
      return make_variable(lowering->body, &local->variable);
  return new_argument(lowering, name, wide(), question);
}

static Node *borrowed(Lowering *lowering, const char *name, const char *borrowing,
                      const char *returns_to) {
  Node *state = asked_before(lowering, name, borrowing);
  node_local(state)->returns_to = returns_to;
  node_local(state)->is_live = true;
  return state;
}

Node *lower_random_call(Lowering *lowering, const Node *node) {
  static const PureFunction pure = {.names = "", .meaning = MEANS_RANDOM_AT, .cost = 2};
  static Function at = {.name = "lw_random_at", .is_library = true, .pure = &pure};
  Body *body = lowering->body;
  Node *position = borrowed(lowering, "rand", "lw_borrow_random()", "lw_return_random");
  Node *number = drawn_by(lowering, node, &at, integer_type(4, true), position);
  store(lowering, position, with_number(body, OP_ADD, position, 1));
  return make_cast(body, node->type, number);
}

static Node *real(Body *body, const Type *type, const char *text) {
  Node *literal = make_node(body, NODE_LITERAL, type, 0, NULL);
  literal->text = text;
  return literal;
}

/* POSIX gives the formulas. lcong48 may have changed their two constants. */
static Node *next_state(Lowering *lowering, Node *state) {
  Body *body = lowering->body;
  state = make_binary(body, OP_MULTIPLY, wide(), state,
                      asked_before(lowering, "multiplier", "(lw_after48(1) - lw_after48(0))"));
  state =
      make_binary(body, OP_ADD, wide(), state, asked_before(lowering, "addend", "lw_after48(0)"));
  return temporary(lowering, "drawn", wide(), with_number(body, OP_BIT_AND, state, (1L << 48) - 1));
}

static Node *advance_words(Lowering *lowering, Node *pointer) {
  enum { WORDS = 3, WORD_BITS = 16 };
  Body *body = lowering->body;
  Node *words = lent_state(lowering, "words", WORD_BITS / 8, pointer), *cells[WORDS], *state = NULL;
  for (long i = 0; i < WORDS; i++) {
    cells[i] = make_index(body, words, make_integer(body, integer_type(4, true), i));
    Node *part = with_number(body, OP_SHIFT_LEFT, make_cast(body, wide(), cells[i]), i * WORD_BITS);
    state = i ? make_binary(body, OP_BIT_OR, wide(), state, part) : part;
  }
  state = next_state(lowering, state);
  for (long i = 0; i < WORDS; i++)
    store(lowering, cells[i], with_number(body, OP_SHIFT_RIGHT, state, i * WORD_BITS));
  return state;
}

static Node *advance_library(Lowering *lowering) {
  Node *own = borrowed(lowering, "drand48", "lw_borrow48()", "lw_return48");
  Node *state = next_state(lowering, own);
  store(lowering, own, state);
  return state;
}

Node *lower_congruential_call(Lowering *lowering, const Node *node, Node *pointer) {
  Body *body = lowering->body;
  const Type *type = node->type;
  Node *state = pointer ? advance_words(lowering, pointer) : advance_library(lowering);
  if (type->kind != TYPE_FLOATING) {
    bool is_signed = g_str_has_suffix(node->function->name, pointer ? "jrand48" : "mrand48");
    Node *top = with_number(body, OP_SHIFT_RIGHT, state, is_signed ? 16 : 17);
    return make_cast(body, type, make_cast(body, integer_type(4, true), top));
  }
  Node *whole = make_cast(body, type, make_cast(body, integer_type(8, true), state));
  Node *fraction = make_binary(body, OP_MULTIPLY, type, whole, real(body, type, "0x1p-48"));
  /* Libraries go by way of [1, 2), which shows in a zero that is rounded down. */
  Node *one = real(body, type, "1.0");
  return temporary(
      lowering, "uniform", type,
      make_binary(body, OP_SUBTRACT, type, make_binary(body, OP_ADD, type, fraction, one), one));
}
