/* The verifier accepts the buffers that are laid out for a Plan, and none that is wrong. */
#include "transform/storage.h"
#include "transform/trail.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

typedef void Damage(Plan *plan, Buffer *row);

static void share_among_threads(Plan *plan G_GNUC_UNUSED, Buffer *row) { row->home = HOME_SHARED; }
static void forget_jam(Plan *plan G_GNUC_UNUSED, Buffer *row) { row->copies = 1; }
static void shrink_to_scalar(Plan *plan G_GNUC_UNUSED, Buffer *row) { row->side_count = 0; }
static void declare_too_deep(Plan *plan G_GNUC_UNUSED, Buffer *row) { row->level++; }
static void cut_in_two(Plan *plan, Buffer *row) {
  Buffer *rest = arena_keep(plan->arena, g_memdup2(row, sizeof *row), g_free);
  rest->users.first = --row->users.end;
  g_ptr_array_add(plan->buffers, rest);
}

static void leave_out(Plan *plan, Buffer *row) { g_ptr_array_remove(plan->buffers, row); }

static isl_pw_aff *plus(Plan *plan, isl_pw_aff *function, long amount) {
  return arena_own(plan->arena, isl_pw_aff,
                   isl_pw_aff_add_constant_val(isl_pw_aff_copy(function),
                                               isl_val_int_from_si(plan->scop->ctx, amount)));
}

static void shorten(Plan *plan, Buffer *row) {
  row->sides[0].length = plus(plan, row->sides[0].length, -1);
}

static void start_late(Plan *plan, Buffer *row) {
  row->sides[0].start = plus(plan, row->sides[0].start, 1);
}

static void wrong_buffers_are_rejected(void **state G_GNUC_UNUSED) {
  Damage *const damages[] = {share_among_threads, forget_jam, shrink_to_scalar, declare_too_deep,
                             leave_out,           shorten,    start_late,       cut_in_two};
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(Source) source = source_read("tests/scripts/mirror.c", (char *[]){NULL}, NULL);
  const Node *loop = ((Function *)source->functions->pdata[0])->body->children[0];
  g_auto(Obstacle) obstacle = {0};
  g_autoptr(Scop) scop = scop_build(ctx, source, loop, loop, &obstacle);
  g_auto(Trail) trail = trail_start(plan_as_written(scop, false));
  assert_true(trail_try(&trail, "unroll-and-jam @2 2; parallel @2"));
  for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
    g_autoptr(Plan) plan = plan_with_storage(trail.plan);
    assert_non_null(plan);
    assert_int_equal(plan->buffers->len, 1);
    Buffer *row = plan->buffers->pdata[0];
    assert_int_equal(row->home, HOME_THREAD);
    damages[i](plan, row);
    assert_false(plan_verify_storage(plan));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(wrong_buffers_are_rejected)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
