/* A script's text, cut into steps. A step ends at `;` or at the end of a line, except between
   braces; `#` starts a comment. */
#pragma once

#include "support/arena.h"
#include "support/diagnostic.h"

#define SCRIPT_FORMAT "loopwright-script"
enum { SCRIPT_VERSION = 1, MAX_SCRIPT_BYTES = 1 << 20, MAX_SCRIPT_STEPS = 10000 };

typedef struct {
  const char *text; /* with spaces in place of comments */
  gsize offset;     /* in the script */
} ScriptStep;

typedef struct {
  Arena *arena;
  const char *name; /* for messages */
  const char *text;
  GPtrArray *steps; /* ScriptStep */
} Script;

Script *script_parse(const char *name, const GString *text, GError **error);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* The file that a comment names as SCRIPT_SOURCE does, for `cc`; or NULL. */
#define SCRIPT_SOURCE "# Source: "
char *script_source(const Script *script);

/* Sets `error` to "name:line:column: message", a caret under these bytes of the script, and then
   `notes`. Returns false. */
bool script_fail(const Script *script, gsize offset, gsize length, const char *message,
                 const char *notes, GError **error);
