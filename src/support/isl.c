/* The operation budget that bounds each isl phase. */
#include "support/isl.h"

isl_ctx *budget_context_new(void) {
  isl_ctx *ctx = isl_ctx_alloc();
  bool debugging = g_getenv("LOOPWRIGHT_DEBUG_ISL") != NULL;
  isl_options_set_on_error(ctx, debugging ? ISL_ON_ERROR_WARN : ISL_ON_ERROR_CONTINUE);
  return ctx;
}

void budget_start(isl_ctx *ctx, unsigned long operations) {
  isl_ctx_reset_error(ctx);
  isl_ctx_reset_operations(ctx);
  isl_ctx_set_max_operations(ctx, operations);
}

bool budget_spent(isl_ctx *ctx) { return isl_ctx_last_error(ctx) != isl_error_none; }

bool budget_end(isl_ctx *ctx) {
  bool within = !budget_spent(ctx);
  budget_start(ctx, 0);
  return within;
}
