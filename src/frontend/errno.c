/* Whether a file could see the errno that a mathematical function leaves. Another thread's errno is
   lost, and so is the order in which calls fail. Most files only report why a system call failed.
 */
#include "frontend/reader.h"

/* After one of these, errno means something only if that call set it. */
static const char *const FAILING_CALLS[] = {
    "malloc",  "calloc",  "realloc", "aligned_alloc", "posix_memalign", "mmap",         "fopen",
    "fclose",  "fread",   "fwrite",  "fgets",         "fscanf",         "fseek",        "open",
    "close",   "read",    "write",   "stat",          "fstat",          "mkdir",        "strtol",
    "strtoul", "strtoll", "strtod",  "strtoull",      "clock_gettime",  "gettimeofday", NULL};

static const char *const NEUTRAL_WORDS[] = {"if",     "sizeof",   "printf", "fprintf",
                                            "perror", "strerror", NULL};

static bool is_report(const SourceFile *file, guint index) {
  return token_is(file, index, "perror") || (index > 1 && token_is(file, index - 2, "strerror"));
}

/* Looks back from a use for the call that it speaks of. A function that only reports has none. */
static bool may_follow_mathematics(const SourceFile *file, guint use) {
  for (guint i = use; i-- > 1;) {
    const char *word = token_text(file, i);
    if (file_token(file, i)->in_directive || token_is(file, i, "do") || token_is(file, i, ":"))
      return true;
    if (!token_is(file, i + 1, "(") || file_token(file, i)->kind == CXToken_Punctuation ||
        g_strv_contains(NEUTRAL_WORDS, word))
      continue;
    return !g_strv_contains(FAILING_CALLS, word) &&
           !(token_is(file, i - 1, "void") && is_report(file, use));
  }
  return true;
}

bool may_see_math_errno(const Reader *reader) {
  for_each (SourceFile, file, reader->files)
    for (guint i = 1; file_token(file, i); i++) {
      bool is_read =
          token_is(file, i, "errno") && !token_is(file, i + 1, "=") && !token_is(file, i + 1, ".");
      if ((is_read || token_is(file, i, "perror")) && may_follow_mathematics(file, i))
        return true;
    }
  return false;
}
