/* A call through a pointer lists the functions, of this file and of others, that it may reach. */
#include "frontend/source.h"
#include "project/imports.h"
#include "support/files.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static const char RULE[] = "double rule(double (*f)(double), int n) {\n"
                           "  double sum = 0;\n"
                           "  for (int i = 0; i < n; i++) sum += f(i);\n"
                           "  return sum;\n"
                           "}\n"
                           "static double later(double x) { return x; }\n"
                           "double (*const usual)(double) = later;\n";
static const char USER[] =
    "double rule(double (*)(double), int);\n"
    "static double hidden(double x) { return x * x; }\n"
    "double shown(double x) { return -x; }\n"
    "double only_called(double x) { return x + 1; }\n"
    "static int other_type(int x) { return x; }\n"
    "int (*kept)(int) = other_type;\n"
    "int main(void) { return rule(hidden, 9) + rule(shown, only_called(1)); }\n";

static char *written(const Scratch *scratch, const char *name, const char *contents) {
  g_autoptr(GString) text = g_string_new(contents);
  char *path = scratch_path(scratch, name);
  assert_true(file_write(path, text, NULL));
  return path;
}

static bool has_targets(const Node *node, const void *data G_GNUC_UNUSED) { return node->targets; }

static void targets_have_the_type_and_a_body(void **state G_GNUC_UNUSED) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *path = written(scratch, "rule.c", RULE),
                  *user = written(scratch, "user.c", USER);
  char *compiler[] = {"gcc", NULL}, *flags[] = {"-c", NULL};
  g_autoptr(CompilerLine) line = compiler_line_parse(flags, NULL);
  g_autoptr(Preprocessed) plain = preprocessed_new(compiler, line, path, scratch, NULL);
  g_autoptr(Outline) outline = outline_new(plain);
  g_autoptr(Siblings) siblings = siblings_new(&(Invocation){compiler, line, path, NULL, scratch});
  g_autoptr(Preprocessed) extended = imports_add(outline, siblings);
  g_autoptr(Source) source = source_read_preprocessed(path, extended, flags, NULL);
  const Node *call = node_find(((Function *)source->functions->pdata[0])->body, has_targets, NULL);
  const char *const expected[] = {"later", "hidden", "shown"};
  assert_int_equal(call->targets->len, G_N_ELEMENTS(expected));
  for_each (CallTarget, target, call->targets) {
    assert_true(g_str_has_prefix(target->function->name, expected[target_index]));
    assert_non_null(target->function->body);
    assert_int_equal(target->function->is_imported, target_index > 0);
    assert_non_null(strstr(target->address, "_lw"));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(targets_have_the_type_and_a_body)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
