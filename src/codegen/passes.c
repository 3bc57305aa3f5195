/* The passes over the loop IR, in order. */
#include "codegen/generator.h"

typedef void Pass(Generator *generator, Ir *node);

const char *const loop_passes[] = {
    "lowering",      "transposition", "prefetching", "scalar-replacement",
    "vectorization", "work-sharing",  NULL};
static Pass *const PASSES[] = {NULL,      transpose_rows, add_fetches, replace_scalars,
                               vectorize, deal_iterations};

/* From the outside in. A pass may change its node, and what that holds. */
static void visit(Generator *generator, const GPtrArray *block, Pass *pass) {
  for_each (Ir, node, block) {
    pass(generator, node);
    visit(generator, node->body, pass);
    visit(generator, node->otherwise, pass);
  }
}

GPtrArray *ir_of_items(Generator *generator, const GPtrArray *items, Scope scope,
                       const char *last) {
  GPtrArray *block = arena_list(generator->arena);
  lower_body(generator, block, items_unrolled(generator, items, 0), scope);
  for (gsize i = 1; loop_passes[i] && g_strcmp0(loop_passes[i - 1], last) != 0; i++)
    if (!generator->has_failed)
      visit(generator, block, PASSES[i]);
  return block;
}

Ir *loop_run(const Ir *loop) {
  return loop->is_innermost && loop->body->len ? loop->body->pdata[loop->body->len - 1] : NULL;
}
