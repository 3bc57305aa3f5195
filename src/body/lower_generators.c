/* The library's random generators whose state the caller holds become arithmetic on that state. */
#include "body/lowering.h"

static const Type *wide(void) { return integer_type(8, false); }

static Node *with_number(Body *body, Operator op, Node *value, gint64 number) {
  return make_binary(body, op, wide(), value, make_integer(body, wide(), number));
}

/* Each library has its own rand_r, so ours calls it, and returns the new state above the number. */
Node *lower_seeded_call(Lowering *lowering, const Node *node, Node *pointer) {
  static const PureFunction pure = {.names = "", .meaning = MEANS_RANDOM, .cost = 8};
  static Function step = {.name = "lw_rand_r", .is_library = true, .pure = &pure};
  Body *body = lowering->body;
  Node *state = make_dereference(body, temporary(lowering, "seed", pointer->type, pointer));
  Node *call = make_node(body, NODE_CALL, wide(), 1, &state);
  call->function = &step;
  call->parent = (Node *)node;
  Node *both = temporary(lowering, "drawn", wide(), call);
  store(lowering, state, with_number(body, OP_SHIFT_RIGHT, both, 32));
  return make_cast(body, node->type, both);
}

static Node *asked_before(Lowering *lowering, const char *name, const char *question) {
  for_each (Local, local, lowering->body->locals)
    if (local->argument == question)
      return make_variable(lowering->body, &local->variable);
  return new_argument(lowering, name, wide(), question);
}

static Node *real(Body *body, const Type *type, const char *text) {
  Node *literal = make_node(body, NODE_LITERAL, type, 0, NULL);
  literal->text = text;
  return literal;
}

/* POSIX gives the formulas. lcong48 may have changed their two constants. */
Node *lower_congruential_call(Lowering *lowering, const Node *node, Node *pointer) {
  enum { WORDS = 3, WORD_BITS = 16, BITS = 48 };
  Body *body = lowering->body;
  const Type *type = node->type;
  Node *words = temporary(lowering, "words", pointer->type, pointer), *cells[WORDS], *state = NULL;
  for (int i = 0; i < WORDS; i++) {
    cells[i] = make_index(body, words, make_integer(body, integer_type(4, true), i));
    Node *part = with_number(body, OP_SHIFT_LEFT, make_cast(body, wide(), cells[i]), i * WORD_BITS);
    state = i ? make_binary(body, OP_BIT_OR, wide(), state, part) : part;
  }
  state = make_binary(body, OP_MULTIPLY, wide(), state,
                      asked_before(lowering, "multiplier", "(lw_after48(1) - lw_after48(0))"));
  state =
      make_binary(body, OP_ADD, wide(), state, asked_before(lowering, "addend", "lw_after48(0)"));
  state =
      temporary(lowering, "drawn", wide(), with_number(body, OP_BIT_AND, state, (1L << BITS) - 1));
  for (int i = 0; i < WORDS; i++)
    store(lowering, cells[i], with_number(body, OP_SHIFT_RIGHT, state, i * WORD_BITS));
  if (type->kind != TYPE_FLOATING) {
    bool is_signed = g_str_equal(node->function->name, "jrand48");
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
