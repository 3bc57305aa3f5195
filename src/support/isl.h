/* isl's headers, g_autoptr for its types, and the operation budget. */
#pragma once

#include <glib.h>
#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/fixed_box.h>
#include <isl/flow.h>
#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>
#include <stdbool.h>

#define ISL_AUTOPTR(type)                                                                          \
  static inline void type##_release(type *object) { type##_free(object); }                         \
  G_DEFINE_AUTOPTR_CLEANUP_FUNC(type, type##_release)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ctx, isl_ctx_free)
ISL_AUTOPTR(isl_aff)
ISL_AUTOPTR(isl_ast_build)
ISL_AUTOPTR(isl_ast_expr)
ISL_AUTOPTR(isl_ast_node)
ISL_AUTOPTR(isl_ast_node_list)
ISL_AUTOPTR(isl_basic_map)
ISL_AUTOPTR(isl_basic_map_list)
ISL_AUTOPTR(isl_basic_set)
ISL_AUTOPTR(isl_basic_set_list)
ISL_AUTOPTR(isl_constraint)
ISL_AUTOPTR(isl_constraint_list)
ISL_AUTOPTR(isl_fixed_box)
ISL_AUTOPTR(isl_id)
ISL_AUTOPTR(isl_local_space)
ISL_AUTOPTR(isl_map)
ISL_AUTOPTR(isl_map_list)
ISL_AUTOPTR(isl_multi_aff)
ISL_AUTOPTR(isl_multi_pw_aff)
ISL_AUTOPTR(isl_multi_val)
ISL_AUTOPTR(isl_point)
ISL_AUTOPTR(isl_pw_aff)
ISL_AUTOPTR(isl_pw_multi_aff)
ISL_AUTOPTR(isl_schedule)
ISL_AUTOPTR(isl_set)
ISL_AUTOPTR(isl_set_list)
ISL_AUTOPTR(isl_space)
ISL_AUTOPTR(isl_union_flow)
ISL_AUTOPTR(isl_union_map)
ISL_AUTOPTR(isl_union_set)
ISL_AUTOPTR(isl_val)

/* A context in which a failed operation returns NULL or an error value, silently. */
isl_ctx *budget_context_new(void);

/* Allows `operations` more, 0 for any number. Past that, every isl call fails. */
void budget_start(isl_ctx *ctx, unsigned long operations);

/* Lifts the limit. False if an operation failed since budget_start: discard what was computed.
   A failure that the limit did not cause is a bug of ours, and is reported. */
bool budget_end(isl_ctx *ctx);

/* Forgets a failure that the input may rightly cause, unless the limit is passed too. */
void budget_excuse(isl_ctx *ctx);

/* Whether an operation has failed since budget_start. */
bool budget_spent(isl_ctx *ctx);

/* isl_bool_error is true in an `if`; this is not. */
static inline bool proven(isl_bool answer) { return answer == isl_bool_true; }

/* Speeds up isl, in a process that has yet to use it, and will do so on one thread only. */
void numbers_recycle(void);
