/* Compiler command lines, response files and compile_commands.json. */
#include "compiler/database.h"
#include "support/cleanup.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void assert_words(const GPtrArray *words, const char *expected) {
  g_autofree char *joined = g_strjoinv("|", words_view(words));
  assert_string_equal(joined, expected);
}

static void assert_role(const CompilerLine *line, Role role, const char *expected) {
  g_autoptr(GPtrArray) words = words_new();
  compiler_line_select(line, role, words);
  assert_words(words, expected);
}

static void write_in(const Scratch *scratch, const char *name, const char *text) {
  g_autofree char *path = scratch_path(scratch, name);
  assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void operands_stay_with_their_options(void **state G_GNUC_UNUSED) {
  g_auto(GStrv) words = g_strsplit(
      "-O2 -include pre.c a.c -MD -MT t.c -o out.c -x c b.inc -xc++ c.c -x none d.c e.o -l m -c -I",
      " ", 0);
  g_autoptr(CompilerLine) line = compiler_line_parse(words, NULL);
  assert_role(line, ROLE_SOURCE, "a.c|b.inc|d.c");
  assert_role(line, ROLE_INPUT, "c.c|e.o");
  assert_role(line, ROLE_FLAG, "-O2|-include|pre.c|-I");
  assert_role(line, ROLE_DEPENDENCY, "-MD|-MT|t.c");
  assert_role(line, ROLE_LINK, "-l|m");
  assert_string_equal(compiler_line_value(line, "-o"), "out.c");
}

static void response_files_nest_and_quote(void **state G_GNUC_UNUSED) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autoptr(GString) inner = response_file_join((char *[]){"-DS=\"a\\n\"", "it's here.c", NULL});
  write_in(scratch, "inner", inner->str);
  write_in(scratch, "outer", "'a b'\r\n c\\ d #e @inner @absent\n");
  g_autoptr(CompilerLine) line = compiler_line_parse((char *[]){"@outer", NULL}, scratch->folder);
  assert_role(line, ROLE_ANY, "a b|c d|#e|-DS=\"a\\n\"|it's here.c|@absent");
}

static void a_response_file_that_names_itself_ends(void **state G_GNUC_UNUSED) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  write_in(scratch, "self", "@self");
  g_autoptr(CompilerLine) line = compiler_line_parse((char *[]){"@self", NULL}, scratch->folder);
  assert_role(line, ROLE_ANY, "@self");
}

static void assert_database(const char *json, bool readable, const char *expected) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  write_in(scratch, "a.c", "");
  write_in(scratch, "pre.h", "");
  write_in(scratch, "compile_commands.json", json);
  g_autofree char *source = scratch_path(scratch, "a.c");
  g_autoptr(GPtrArray) flags = words_new();
  g_autoptr(GError) error = NULL;
  assert_int_equal(database_add_flags(scratch->folder, source, flags, &error), readable);
  g_autofree char *joined = g_strjoinv("|", words_view(flags));
  g_autoptr(GString) answer = g_string_new(error ? error->message : joined);
  g_string_replace(answer, scratch->folder, "HERE", 0);
  assert_string_equal(answer->str, expected);
}

static void the_database_gives_flags_that_work_from_anywhere(void **state G_GNUC_UNUSED) {
  assert_database("\xEF\xBB\xBF[{\"directory\": \".\", \"file\": \"b.c\", \"command\": \"cc -DB\"},"
                  "{\"directory\": \".\", \"file\": \"a.c\", \"command\":"
                  "\"ccache cc -Iinc -isystem /abs '-DS=a b' -MD -MF a.d -o a.o -c a.c\"}]",
                  true, "-IHERE/./inc|-isystem|/abs|-DS=a b");
  assert_database("[{\"directory\": \".\", \"file\": \"a.c\", \"arguments\":"
                  "[\"cc\", \"-include\", \"pre.h\", \"-include\", \"stdio.h\", \"a.c\"]}]",
                  true, "-include|HERE/./pre.h|-include|stdio.h");
}

static void a_bad_database_is_explained(void **state G_GNUC_UNUSED) {
  assert_database(
      "[]", false,
      "loopwright: HERE/compile_commands.json has no entry for HERE/a.c; give its flags after --");
  assert_database(
      "[\n{", false,
      "loopwright: HERE/compile_commands.json:2:1: string or '}' expected near end of file");
  assert_database("[{\"directory\": \".\", \"file\": \"a.c\", \"arguments\": [1]}]", false,
                  "loopwright: HERE/compile_commands.json: entry 1 has no readable \"command\" or "
                  "\"arguments\"");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(operands_stay_with_their_options),
      cmocka_unit_test(response_files_nest_and_quote),
      cmocka_unit_test(a_response_file_that_names_itself_ends),
      cmocka_unit_test(the_database_gives_flags_that_work_from_anywhere),
      cmocka_unit_test(a_bad_database_is_explained),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
