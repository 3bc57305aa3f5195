/* Which headers belong to the C library or the compiler. */
#include "compiler/headers.h"

#include <glib.h>

#define STANDARD_NAMES                                                                             \
  "(alloca|arm_\\w+|assert|byteswap|complex|cpuid|ctype|dirent|dlfcn|endian|err|errno|error|"      \
  "fcntl|features|fenv|float|fnmatch|getopt|glob|grp|inttypes|iso646|libgen|limits|locale|"        \
  "malloc|math|memory|mm_malloc|netdb|omp|poll|pthread|pwd|regex|sched|search|semaphore|setjmp|"   \
  "signal|spawn|std(align|arg|atomic|bit|bool|c-predef|ckdint|def|int|io|lib|noreturn)|strings?|"  \
  "syslog|termios|tgmath|threads|time|uchar|ucontext|unistd|values|wchar|wctype|\\w*intrin|"       \
  "(arpa|asm|bits|gnu|linux|net|netinet|sys)/.+)\\.h$"

static bool matches(GRegex **regex, const char *pattern, const char *text) {
  if (g_once_init_enter(regex))
    g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
  return g_regex_match(*regex, text, 0, NULL);
}

bool header_name_is_standard(const char *name) {
  static GRegex *regex;
  return matches(&regex, "^" STANDARD_NAMES, name);
}

bool header_path_is_standard(const char *path) {
  static GRegex *regex;
  return matches(&regex, "^/(.*/)?include(-fixed)?/([^/]*-linux-[^/]*/)?" STANDARD_NAMES, path);
}
