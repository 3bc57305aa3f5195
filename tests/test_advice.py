"""What `explain` advises is true, and it covers a project."""

import json
import unittest

from harness import CommandTest

# For each function: its text, and what its advice must say.
CURABLE = {
    "bound": (
        """int count(const int *);
void bound(const int *sizes, double *a) {
  for (int i = 0; i < count(sizes); i++)
    a[i] = a[i] / 3;
}
""",
        "read `count(sizes)` once",
    ),
    "polling": (
        """extern volatile int stop;
void polling(int n, double *a) {
  for (int i = 0; i < n; i++) {
    if (stop > 1) return;
    a[i] = a[i] / 3 + a[i] / 7;
  }
}
""",
        "read `stop` once",
    ),
    "chatty": (
        """#include <stdio.h>
void chatty(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) {
      a[i][j] += a[i - 1][j];
      printf("%d\\n", i);
    }
}
""",
        "take the calls of `printf` out",
    ),
}
SUM = """double sum(int n, const double *a) {
  double s = 0;
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}
"""
CHAIN = """void chain(int n, double *a) {
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] * a[i];
}
"""
SCALE = "void scale(int n, double *a) {\n  for (int i = 0; i < n; i++)\n    a[i] /= 3;\n}\n"


class Advice(CommandTest):
    def explain(self, *words):
        return json.loads(self.loopwright("explain", "--json", *words).stdout)

    def test_an_edit_applies_and_gets_its_loop_optimized(self):
        for name, (text, advice) in CURABLE.items():
            for saved in [text, "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t").rstrip()]:
                with self.subTest(name, saved=saved):
                    self.write("é a.c", saved)
                    report = self.explain("é a.c")
                    self.assertFalse(report["regions"][0]["changed"])
                    self.assertIn(advice, report["loops"][0]["advice"][0])
                    self.write("edit.diff", report["loops"][0]["edit"])
                    self.run_program("patch", "-p0", "-F0", "--binary", "-i", "edit.diff")
                    self.assertTrue(self.explain("é a.c")["regions"][0]["changed"])

    def test_a_bound_stays_under_the_test_that_protects_it(self):
        self.write(
            "a.c",
            """int count(const int *);
void f(int n, const int *sizes, double a[n][n]) {
  for (int i = 0; i < n; i++)
    if (sizes) {
      for (int j = 0; j < count(sizes); j++)
        a[i][j] /= 3;
    }
}
""",
        )
        edit = self.explain("a.c")["loops"][0]["edit"]
        self.assertRegex(edit, r" if \(sizes\) {\n-.*\n\+      const int j_end = count\(sizes\);\n")

    def test_other_rounding_is_suggested_only_where_it_helps(self):
        self.write("sum.c", SUM)
        self.assertIn("`--reassociate`", self.explain("sum.c")["loops"][0]["advice"][0])
        self.write("few.c", SUM.replace("i < n", "i < 3"))
        self.assertEqual(self.explain("few.c")["loops"][0]["advice"], [])

    def test_a_loop_that_cannot_gain_names_its_dependence(self):
        self.write("a.c", CHAIN)
        report = self.explain("a.c")
        self.assertRegex(report["regions"][0]["outcome"], r"`a\[i\]`.*`a\[i - 1\]` \(line 3\)")
        self.assertNotIn("edit", report["loops"][0])


class SharedLoops(CommandTest):
    def explain(self, body):
        self.write(
            "a.c",
            "#include <math.h>\n#include <stdio.h>\n"
            "double f(int n, double *a, const double *b, const int *at, double s) {\n"
            f"  for (int i = 0; i < n; i++) {{\n    {body}\n  }}\n  return s;\n}}\n",
        )
        return json.loads(self.loopwright("explain", "--json", "a.c").stdout)

    def test_only_a_loop_whose_subscripts_are_apart_is_parallel(self):
        for body, kind in [
            ("a[i] = exp(b[at[i]]);", "parallel"),
            ("a[i] = exp(a[at[i]]);", "unknown"),
            ("a[at[i]] = exp(b[i]);", "unknown"),
            ("a[at[i]] += exp(b[i]);", "reduction"),
            ("a[at[i]] += a[i] * exp(b[i]);", "unknown"),
            ("a[i] = exp(b[at[i]]); if (a[i] > 9) break;", "unknown"),
        ]:
            self.assertEqual(self.explain(body)["loops"][0]["kind"], kind, body)

    def test_a_refusal_is_that_of_sharing(self):
        for body, reason in [
            ("a[at[i]] = b[at[i]];", "threads would not pay, .*the updates of `a`"),
            ("s = exp(s + a[at[i]]); a[i] = s;", "`a`|`s`"),
            ('a[i] = b[at[i]]; getchar();', r"it calls `getchar`.* \(line 5\)"),
        ]:
            outcome = self.explain(body)["regions"][0]["outcome"]
            self.assertRegex(outcome, f"^left as written: .*({reason})")


class Project(CommandTest):
    def setUp(self):
        super().setUp()
        sources = {"a.c": CHAIN + CHAIN.replace("chain", "again") + SCALE, "bad.c": "int f("}
        sources["b c.c"] = CURABLE["bound"][0]
        for name, text in sources.items():
            self.write(f"src/{name}", text)
        entries = [
            {"directory": str(self.folder / "src"), "file": name, "arguments": ["gcc", "-c", name]}
            for name in sources
        ]
        self.write("build/compile_commands.json", json.dumps(entries))

    def test_the_summary_counts_reasons(self):
        done = self.loopwright("explain", "-p", "build")
        self.assertIn("2 files, 4 regions: 1 optimized, 3 left as written\n     2  ", done.stdout)
        self.assertIn("src/a.c:2 src/a.c:6\n", done.stdout)
        self.assertIn("src/bad.c is left out", done.stderr)
        self.assertIn("no compile_commands", self.loopwright("explain", "-p", ".", status=1).stderr)

    def test_sarif_has_places_and_fixes(self):
        log = json.loads(self.loopwright("explain", "--sarif", "-p", "build").stdout)
        results = log["runs"][0]["results"]
        self.assertEqual([each["kind"] for each in results], ["fail", "fail", "pass", "fail"])
        place = results[3]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "src/b%20c.c")
        self.assertEqual(place["region"]["startLine"], 3)
        (change,) = results[3]["fixes"][0]["artifactChanges"][0]["replacements"]
        lines = CURABLE["bound"][0].splitlines(keepends=True)
        span = change["deletedRegion"]
        first, end = span["startLine"] - 1, span["endLine"] - 1
        lines[first:end] = [change["insertedContent"]["text"]]
        self.write("fixed.c", "".join(lines))
        self.assertIn("threads on i", self.loopwright("explain", "fixed.c").stdout)


if __name__ == "__main__":
    unittest.main()
