/* What a compiler's flags, and the file itself, say about how it is read and what it means. */
#include "frontend/reader.h"
#include "support/intern.h"

static const char *const with_value[] = {"-I",        "-D",        "-U",      "-include",
                                         "-imacros",  "-isystem",  "-iquote", "-idirafter",
                                         "--sysroot", "-isysroot", NULL};

#define LANGUAGE_FLAGS                                                                             \
  "^-(std=.*|ansi|m32|m64|f(no-)?(un)?signed-char|fshort-(enums|wchar)|fms-extensions|"            \
  "ffreestanding|fvisibility=(hidden|protected|default))$"

/* libclang works out what the flags about arithmetic come to, whatever their order. */
#define PREPROCESSOR_FLAGS                                                                         \
  "^-(nostdinc|pthread|trigraphs|march=(native|x86-64.*)|ffp-model=(fast|precise|strict)|"         \
  "f(no-)?((fast|associative|trapping)-math|unsafe-math-optimizations|signed-zeros))$"

static bool matches(const char *pattern, const char *flag) {
  return g_regex_match_simple(pattern, flag, G_REGEX_RAW, 0);
}

static bool starts_with_any(const char *flag, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(flag, *prefixes))
      return true;
  return false;
}

/* -Wp and -Xpreprocessor carry flags of their own, among those for dependency files. */
static GPtrArray *unwrapped(char **flags) {
  GPtrArray *words = words_new();
  for (; flags && *flags; flags++) {
    g_auto(GStrv) carried = g_str_has_prefix(*flags, "-Wp,") ? g_strsplit(*flags, ",", 0) : NULL;
    if (carried)
      words_add_all(words, carried + 1);
    else if (!g_str_equal(*flags, "-Xpreprocessor") && !g_str_equal(*flags, "-Xclang"))
      words_add(words, *flags);
  }
  return words;
}

static void add_preprocessor_flags(char **compiler_flags, GPtrArray *kept) {
  g_autoptr(GPtrArray) flags = unwrapped(compiler_flags);
  const char *level = "";
  for (char **flag = words_view(flags); *flag; flag++) {
    if (g_str_equal(*flag, "-include-pch") && flag[1]) {
      flag++; /* the header itself is named too */
    } else if (g_strv_contains(with_value, *flag) && flag[1]) {
      WORDS_ADD(kept, flag[0], flag[1]);
      flag++;
    } else if (matches("^-fopenmp($|=)", *flag)) {
      words_add(kept, "-D_OPENMP=201511"); /* the flag would hide the loops under each directive */
    } else if (starts_with_any(*flag, with_value) || matches(PREPROCESSOR_FLAGS, *flag)) {
      words_add(kept, *flag);
    } else if (g_str_has_prefix(*flag, "-O")) {
      level = *flag;
    }
  }
  if (g_str_equal(level, "-Ofast"))
    g_ptr_array_insert(kept, 0, g_strdup(level));
}

static void add_flags_for_preprocessed(const Preprocessed *preprocessed, GPtrArray *kept) {
  WORDS_ADD(kept, "-undef", "-ferror-limit=0", "-fno-spell-checking",
            "-D__malloc__(...)=", "-D_mm_prefetch=loopwright_prefetch",
            "-D" ATOMIC_QUALIFIER "=volatile", "-D" ATOMIC_TYPE "(type)=volatile __typeof__(type)");
  for_each (const char, flag, preprocessed->final_flags)
    if (matches(LANGUAGE_FLAGS, flag))
      words_add(kept, flag);
  if (g_hash_table_contains(preprocessed->macros, "__aarch64__"))
    words_add(kept, "--target=aarch64-linux-gnu");
}

GPtrArray *flags_for_parsing(char **compiler_flags, const Preprocessed *preprocessed) {
  GPtrArray *kept = words_new();
  /* This also lets through what only newer compilers refuse, such as implicit declarations. */
  WORDS_ADD(kept, "-xc", "-Wno-everything");
  for (char **flag = compiler_flags; flag && *flag; flag++)
    if (matches(LANGUAGE_FLAGS, *flag))
      words_add(kept, *flag);
  if (preprocessed)
    add_flags_for_preprocessed(preprocessed, kept);
  else
    add_preprocessor_flags(compiler_flags, kept);
  return kept;
}

static void note_flag(const char *flag, Dialect *dialect) {
  if (matches("^-(fwrapv|fno-strict-overflow)$", flag))
    dialect->signed_overflow_wraps = true;
  else if (g_str_equal(flag, "-fno-strict-aliasing"))
    dialect->strict_aliasing = false;
  else if (matches("^-(fno-builtin|ffreestanding)$", flag))
    dialect->has_own_library = true;
  else if (g_str_has_prefix(flag, "-O"))
    dialect->vectorizes = matches("^-O(3|fast)$", flag);
  else if (matches("^-m(arch=|cpu=|fma|avx512)", flag))
    dialect->names_target = true;
  else if (matches("^-f(no-)?lto(=.*)?$", flag))
    dialect->links_inline = !g_str_equal(flag, "-fno-lto");
  else if (matches("^-ffp-(contract|model)=", flag))
    dialect->contraction = g_str_has_suffix(flag, "=fast")   ? CONTRACTION_WELCOME
                           : matches("=(off|strict)$", flag) ? CONTRACTION_OFF
                                                             : CONTRACTION_UNASKED;
  else if (matches("^-(fsingle-precision-constant|fplan9-extensions|fsso-struct=.*)$", flag))
    dialect->foreign_flag = intern(flag);
}

/* Whether the user's text has one of these words, and then `next` if that is not NULL. */
static bool mentions(const Reader *reader, const char *next, const char *const *names) {
  for (; *names; names++) {
    if (!g_hash_table_contains(reader->names, *names))
      continue;
    for_each (SourceFile, file, reader->files)
      for (guint i = 0; i < file->tokens->len; i++)
        if (token_is(file, i, *names) && (!next || token_is(file, i + 1, next)) &&
            !offset_is_standard(reader, file_token(file, i)->range.start))
          return true;
  }
  return false;
}

#define MENTIONS(reader, next, ...) mentions(reader, next, (const char *[]){__VA_ARGS__, NULL})

static void note_compiler(const Preprocessed *preprocessed, char **flags, Dialect *dialect) {
  GHashTable *macros = preprocessed->macros;
  for_each (const char, flag, preprocessed->final_flags)
    if (matches(SILENT_FLAGS, flag))
      note_flag(flag, dialect);
  dialect->fusing = preprocessed->traits.fusing;
  dialect->fuses_pairs = preprocessed->traits.fuses_pairs;
  dialect->unrolls_nests = preprocessed->traits.is_clang;
  dialect->interposes = g_hash_table_contains(macros, "__PIC__") &&
                        !g_hash_table_contains(macros, "__PIE__") &&
                        !g_strv_contains((const char *const *)flags, "-fno-semantic-interposition");
  dialect->never_inlines = g_hash_table_contains(macros, "__NO_INLINE__");
}

Dialect dialect_of(const Reader *reader, char **compiler_flags) {
  Dialect dialect = {.strict_aliasing = !MENTIONS(reader, NULL, "may_alias", "__may_alias__")};
  for (char **flag = compiler_flags; flag && *flag; flag++)
    if (g_str_has_prefix(*flag, "-fno-builtin-"))
      g_hash_table_add(reader->own_functions, (char *)intern(*flag + strlen("-fno-builtin-")));
    else
      note_flag(*flag, &dialect);
  dialect.guesses_pairs = !reader->preprocessed;
  if (reader->preprocessed)
    note_compiler(reader->preprocessed, compiler_flags, &dialect);
  dialect.reverses_arguments =
      (reader->preprocessed ? g_hash_table_contains(reader->preprocessed->macros, "__x86_64__")
                            : macro_named(reader, "__x86_64__") != NULL) &&
      !(reader->preprocessed && reader->preprocessed->traits.is_clang);
  bool flags_reassociate = reader->preprocessed ? reader->preprocessed->traits.reassociates
                                                : macro_named(reader, "__FAST_MATH__") != NULL;
  dialect.has_own_options = MENTIONS(reader, "optimize", "GCC") ||
                            MENTIONS(reader, "fp", "clang") ||
                            MENTIONS(reader, "(", "optimize", "__optimize__", "float_control");
  dialect.fast_math = flags_reassociate && !dialect.has_own_options;
  dialect.has_own_options |= MENTIONS(reader, "FP_CONTRACT", "STDC");
  dialect.has_other_targets = MENTIONS(reader, "target", "GCC") ||
                              MENTIONS(reader, "(", "target", "__target__", "target_clones");
  dialect.tends_own_threads =
      MENTIONS(reader, "parallel", "omp") &&
      MENTIONS(reader, "(", "threadprivate", "raise", "pthread_kill", "fork", "fesetround",
               "fesetenv", "_mm_setcsr", "_MM_SET_FLUSH_ZERO_MODE", "_MM_SET_DENORMALS_ZERO_MODE");
  /* clang's idle threads would keep alive a program that ends with its last thread. */
  dialect.tends_own_threads |= (!reader->preprocessed || reader->preprocessed->traits.is_clang) &&
                               MENTIONS(reader, "(", "main") &&
                               MENTIONS(reader, "(", "pthread_exit", "thrd_exit");
  return dialect;
}
