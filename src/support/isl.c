/* The operation budget that bounds each isl phase. */
#include "support/isl.h"

#include <gmp.h>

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

/* Past the limit even an allocation fails, and later calls may fail in any way. */
static bool is_over_limit(isl_ctx *ctx) {
  g_autoptr(isl_val) probe = isl_val_zero(ctx);
  return !probe;
}

void budget_excuse(isl_ctx *ctx) {
  if (!is_over_limit(ctx))
    isl_ctx_reset_error(ctx);
}

bool budget_end(isl_ctx *ctx) {
  bool within = !budget_spent(ctx);
  g_autofree char *fault =
      within ? NULL
             : g_strdup_printf("%s:%d: %s", isl_ctx_last_error_file(ctx),
                               isl_ctx_last_error_line(ctx), isl_ctx_last_error_msg(ctx));
  if (fault && !is_over_limit(ctx))
    g_critical("a fault in Loopwright: isl failed within its budget (%s). The step that needed it "
               "is left out.",
               fault);
  budget_start(ctx, 0);
  return within;
}

/* isl makes and frees numbers of one or two words by the million. */
enum { SMALL_NUMBER = 16 };
static void *spare_numbers;

static void *number_new(size_t bytes) {
  void *number = bytes <= SMALL_NUMBER ? spare_numbers : NULL;
  if (!number)
    return g_malloc(MAX(bytes, SMALL_NUMBER));
  spare_numbers = *(void **)number;
  return number;
}

static void *number_resize(void *number, size_t old_bytes G_GNUC_UNUSED, size_t bytes) {
  return bytes <= SMALL_NUMBER ? number : g_realloc(number, bytes);
}

static void number_free(void *number, size_t bytes) {
  if (bytes > SMALL_NUMBER) {
    g_free(number);
    return;
  }
  *(void **)number = spare_numbers;
  spare_numbers = number;
}

void numbers_recycle(void) { mp_set_memory_functions(number_new, number_resize, number_free); }
