/* What `explain` reports on a file, and its two forms. */
#pragma once

#include "driver/optimize.h"
#include "driver/regions.h"
#include "model/verdict.h"
#include "project/imports.h"
#include "support/json.h"

enum { EXPLANATION_VERSION = 1 }; /* of its JSON */

typedef struct {
  const Function *function;
  GPtrArray *verdicts;
  const Source *source;
  const GPtrArray *regions; /* if `source` is as `cc` reads it: what that does; else NULL */
} FunctionReport;

typedef struct {
  Arena *arena;
  const Source *source;
  GPtrArray *functions;     /* FunctionReport, for those that have loops */
  const GPtrArray *regions; /* Region: what the optimizer did; empty until the caller sets it */
  GHashTable *remedies;     /* Verdict -> what remedy_find gave */
} Explanation;

/* `functions` names those to report on; NULL for all. `source` must outlive the result. */
Explanation *explanation_new(const Source *source, char *const *functions, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

/* Adds, or replaces, the reports on functions whose loops lie in headers or call other files. */
bool explanation_add_project(Explanation *explanation, const Invocation *invocation,
                             const OptimizeOptions *options, GError **error);

typedef struct {
  unsigned line, column;
  char *text;
} Outlook;

/* Outlook: what `cc` does to the loops of a file that call other files. There are none unless
   `database` or further sources among `compiler_words` name those files. */
GPtrArray *project_outlooks(const char *path, char *const *compiler_words, const char *database,
                            const OptimizeOptions *options);

/* The invocation's source as `cc` reads it, from `path`, which may be a stand-in for it. */
Source *source_read_as_compiled(Arena *arena, const Invocation *invocation, const char *path,
                                char **flags, GError **error);

/* Once its regions are set: looks for remedies. `invocation` is that of explanation_add_project. */
void explanation_advise(Explanation *explanation, const Invocation *invocation,
                        const OptimizeOptions *options);

GString *explanation_text(const Explanation *explanation, bool in_colour);
json_t *explanation_json(const Explanation *explanation);
json_t *verdict_json(const Source *source, const Verdict *verdict);
