"""`trace`: what it sees in a running program, its analyses, and how it fails."""

import hashlib
import json
import os
import re
import signal
import subprocess
import time
import unittest

from harness import LOOPWRIGHT, ROOT, CommandTest

WAVEFRONT = [ROOT / "tests/cases/hidden_wavefront.c", "--loop", "10"]
GAUSS_JORDAN = [ROOT / "tests/cases/gauss_jordan.c", "--loop", "11"]
HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ["math", "stdio", "stdlib", "string", "unistd"]
)


class TraceTest(CommandTest):
    def report(self, *words, **options):
        return json.loads(self.loopwright("trace", "--json", *words, **options).stdout)

    def refusal(self, *words, status=1, **options):
        done = self.loopwright("trace", *words, status=status, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def program(self, nest, top="", before="", after=""):
        return self.write(
            "p.c",
            f"{HEADERS}double a[64], b[64], m[8][8];\n{top}\nint main(int argc, char **argv) {{\n"
            f"{before}\n#pragma loopwright trace\n{nest}\n{after}\n}}\n",
        )

    def trace(self, nest, *words, **parts):
        report = self.report(self.program(nest, **parts), *words)
        self.assertEqual(report["status"], 0)
        return report

    def assert_loops(self, report, *parallel):
        self.assertEqual([loop["parallel"] for loop in report["loops"]], list(parallel))

    def assert_edges(self, report, flow, anti=0, output=0):
        edges = report["edges"]
        self.assertEqual((edges["flow"], edges["anti"], edges["output"]), (flow, anti, output))


class Analysis(TraceTest):
    def test_hidden_wavefront(self):
        report = self.report(*WAVEFRONT)
        self.assertEqual((report["iterations"], report["steps"], report["slices"]), (64, 19, 1))
        self.assertAlmostEqual(report["parallelism"], 64 / 19)
        self.assert_edges(report, 120)
        self.assertEqual(report["edges"]["arrays"]["u"]["flow"], 120)
        self.assertEqual(report["distances"], [[1, -1, 0], [0, 1, -1], [0, 0, 1]])
        self.assertEqual((report["wavefront"], report["partition"]), ([3, 2, 1], None))
        self.assertEqual([loop["line"] for loop in report["loops"]], [10, 11, 12])
        self.assert_loops(report, False, False, False)
        found = "; ".join(" ".join(map(str, row)) for row in report["wavefront_matrix"])
        self.assert_loops(self.report(*WAVEFRONT, "--transform", found), False, True, True)

    def test_gauss_jordan(self):
        for compiler in ["gcc", "clang-19 -fno-openmp"]:
            name, *flags = compiler.split()
            report = self.report(*GAUSS_JORDAN, "--cc", name, "--", *flags)
            self.assertEqual((report["iterations"], report["steps"]), (30, 4))
            self.assert_loops(report, False, True, True)
            self.assertEqual(list(report["edges"]["arrays"]), ["a"])
            steps = [combination["steps"] for combination in report["combinations"]]
            self.assertEqual(steps, [None] * 4 + [4, 10, 12, 30])

    def test_text(self):
        text = self.loopwright("trace", *WAVEFRONT, "--plane", "1,1,1").stdout
        self.assertIn("19 planes 3i + 2j + k", text)
        self.assertIn("sequential: flow dependence on u from (1, 1, 1) to (1, 1, 2)", text)
        self.assertIn("neither partitions nor wavefronts", text)

    def test_sweep(self):
        sweep = self.report(*WAVEFRONT, "--sweep", "N=4..6")
        self.assertEqual([row["steps"] for row in sweep["sweep"]], [19, 25, 31])
        self.assertEqual(sweep["formula"], "6N - 5")

    def test_sweep_of_an_argument(self):
        self.program("for (int i = 0; i < n; i++) a[i + 2] = a[i];", before="int n=atoi(argv[1]);")
        for sizes, last in [("2,4,8", "steps = n/2"), ("3..5", "not an affine function.")]:
            done = self.loopwright("trace", "p.c", "--args", "{n}", "--sweep", f"n={sizes}")
            self.assertTrue(done.stdout.endswith(last + "\n"), done.stdout)

    def test_a_sweep_that_changes_nothing_is_refused(self):
        self.program("for (int i = 0; i < N; i++) a[i] = 0;", top="#define N 4")
        self.assertIn("#ifndef N", self.refusal("p.c", "--sweep", "N=4..6"))

    def test_partition(self):
        report = self.trace(
            "for (int i = 1; i < 5; i++) for (int j = 1; j < 5; j++) m[i][j] = m[i - 1][j - 1];",
            "--plane=1,-1",
        )
        self.assertEqual((report["partition"], report["slices"]), ([1, -1], 7))
        self.assertEqual(report["plane"]["verdict"], "partition")

    def test_distances_that_are_not_uniform(self):
        report = self.trace(
            "for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) m[i][j] = m[j][i];"
        )
        self.assertEqual(report["distances"], [[1, -1]])

    def test_a_statement_before_a_parallel_loop_takes_a_step_of_its_own(self):
        report = self.trace(
            "for (int i = 0; i < 4; i++) { a[i] = 1; for (int j = 0; j < 4; j++) m[i][j] = a[i]; }"
        )
        self.assert_loops(report, True, True)
        self.assertEqual((report["steps"], report["combinations"][0]["steps"]), (2, 2))


class Saved(TraceTest):
    def setUp(self):
        super().setUp()
        self.first = self.report(*WAVEFRONT, "-o", "saved é.trace")
        self.saved = self.folder / "saved é.trace"

    def test_matrices_and_planes(self):
        self.assertEqual(self.report(self.saved), self.first)
        for matrix in ["3 0 1; 2 1 0; 1 0 0", "6 0 1; 4 3 0; 2 0 0"]:
            report = self.report(self.saved, "--transform", matrix)
            self.assert_loops(report, False, True, True)
            self.assertEqual(report["combinations"][4]["steps"], 19)
        for matrix, status, message in [
            ("0 1 0; 1 0 0; 0 0 1", 1, "reverses the flow dependence on u from (1, 2, 1)"),
            ("3 0 1; 2 1 0; 5 1 1", 1, "singular"),
            ("1 0; 0 1", 2, "3 rows of 3 numbers"),
            ("1 0 x; 0 1 0; 0 0 1", 2, "'x' is not an integer"),
        ]:
            self.assertIn(message, self.refusal(self.saved, "--transform", matrix, status=status))
        for normal, verdict in [("3,2,1", "wavefront"), ("1,0,0", "neither")]:
            plane = self.report(self.saved, "--plane", normal)["plane"]
            self.assertEqual(plane["verdict"], verdict)

    def test_trace_of_version_0_1_0(self):
        old = self.report(ROOT / "tests/released/gauss_jordan.trace", "--graph")
        new = self.report(*GAUSS_JORDAN, "--graph")
        self.assertEqual((old["iterations"], old["steps"]), (30, 4))
        for key in "graph", "edges", "combinations", "distances", "wavefront", "execution":
            self.assertEqual(old[key], new[key], key)

    def test_damage(self):
        whole = self.saved.read_bytes()
        for broken in [whole[:20], whole[:-1], whole[:600] + b"\xff" + whole[601:], whole + b"\n"]:
            self.assertIn("damaged", self.refusal(self.write("broken", broken)))
        for broken in [whole[:5], b"\0" * 40 + whole[40:], b""]:
            self.assertIn("damaged", self.refusal(self.write("broken", broken)))
        newer = self.write("newer", whole.replace(b"trace 1\n", b"trace 7\n"))
        self.assertIn("version 7", self.refusal(newer))

    def test_a_right_sum_does_not_excuse_an_edge_from_nowhere(self):
        body = self.saved.read_bytes()[:-32]
        body = body[:-12] + b"\xff\xff\x00\x00" + body[-8:]
        forged = self.write("forged", body + hashlib.md5(body).hexdigest().encode())
        self.assertIn("damaged", self.refusal(forged))


class Accesses(TraceTest):
    def test_aliases(self):
        report = self.trace("for (int i = 0; i < 9; i++) p[i] = a[i];", before="double *p = a + 1;")
        self.assert_edges(report, 8)

    def test_edges_are_direct(self):
        report = self.trace(
            "for (int i = 0; i < 5; i++) if (i % 4 == 0) a[0] = i; else b[i] = a[0];", "--graph"
        )
        self.assertCountEqual(
            [edge[:3] for edge in report["graph"]["edges"]],
            [[0, 4, "output"]]
            + [[0, i, "flow"] for i in (1, 2, 3)]
            + [[i, 4, "anti"] for i in (1, 2, 3)],
        )

    def test_two_regular_edges_count_once_where_they_cross(self):
        report = self.trace(
            "for (int i = 0; i < 59; i++) a[i] = i < 30 ? 0 : a[i - 30] + a[58 - i];"
        )
        self.assert_edges(report, 2 * 29 - 1)

    def test_members_and_bytes(self):
        report = self.trace(
            "for (int i = 1; i < 6; i++) { (s + i)->x = s[i - 1].y; t[i] = t[i - 1];"
            " u[i].bytes[7] = u[i - 1].bytes[0] + v[i - 1]; w[i].flag = 1; w[i].in = w[i - 1].out;"
            " z[i].whole = z[i - 1].bytes[3]; }",
            top="struct { int x, y; } s[6], t[6]; union { char bytes[8]; long whole; } u[6], z[6];"
            "char v[6]; struct { unsigned flag : 1; struct { double in, out; }; } w[6];",
        )
        flows = {name: edges["flow"] for name, edges in report["edges"]["arrays"].items()}
        self.assertEqual(flows, {"t": 4, "z.bytes": 4, "w": 4})

    def test_macros_headers_and_other_sources(self):
        self.write("inc/h.h", "#define AT(i) a[(i) + 1]\nstatic void put(double *p) { *p = 1; }\n")
        self.write("other.c", "double get(const double *p, int i) { return p[i]; }\n")
        report = self.trace(
            "for (int i = 0; i < 7; i++) { b[i] = sqrt(get(a, i)); put(&AT(i)); }",
            *["--", "-Iinc", "other.c", "-Wall", "-Werror", "-Wno-unused"],
            top='#include "h.h"\ndouble get(const double *, int);',
        )
        self.assertTrue(report["complete"])
        self.assert_edges(report, 6)

    def test_unseen_calls_are_named_if_they_run(self):
        report = self.trace(
            'for (int i = 0; i < 4; i++) { a[i] = rand() + f(i) + g(i); if (i > 9) puts(""); }',
            top="double own(double x) { return b[0]++; }"
            "double (*f)(double) = own, (*g)(double) = j0;",
        )
        self.assertFalse(report["complete"])
        names = [call["name"] for call in report["unseen"]]
        self.assertEqual(names, ["rand", "the function that g points to"])
        self.assert_edges(report, 3, 0, 3)

    def test_memory_that_is_used_again_is_new(self):
        report = self.trace(
            "for (int i = 0; i < 6; i++) { double row[argc + 1], *p = malloc(16), t = i;"
            " row[1] = p[1] = twice(&t); memcpy(a + 2 * i, p, 16); b[i] = row[1]; free(p); }",
            top="double twice(double *x) { double own[2] = {*x, 1}; return own[0] * 2; }",
        )
        self.assertTrue(report["complete"])
        self.assert_edges(report, 0)

    def test_memcpy(self):
        report = self.trace("for (int i = 1; i < 8; i++) memcpy(m[i], m[i - 1], sizeof m[i]);")
        self.assert_edges(report, 6)

    def test_scalars(self):
        report = self.trace(
            "for (i = 0; i < 4; i++) { sum = 0; for (j = 0; j < 4; j++) { t = m[i][j]; sum += t; }"
            " a[i] = sum; }",
            before="int i, j; double sum, t;",
        )
        self.assert_loops(report, True, False)
        self.assertEqual((report["iterations"], report["steps"], report["slices"]), (16, 4, 4))
        self.assert_edges(report, 12)

    def test_a_temporary_passes_on_what_it_was_made_from(self):
        report = self.trace(
            "for (int i = 1; i < 5; i++) { double t = m[i - 1][3];"
            " for (int j = 0; j < 4; j++) m[i][j] = t; }"
        )
        self.assert_loops(report, False, True)
        self.assertEqual(report["steps"], 4)
        self.assert_edges(report, 12)

    def test_a_scratch_array_can_be_taken_as_private(self):
        self.program("for (int i = 0; i < 4; i++) { a[0] = i; b[i] = a[0]; }")
        self.assertIn("--private a", self.loopwright("trace", "p.c").stdout)
        self.assert_loops(self.report("p.c", "--private", "a"), True)

    def test_while_loops_and_lists(self):
        report = self.trace(
            "while (p) { p->value++; p = p->next; }",
            top="struct n { struct n *next; int value; } z, y = {&z}, x = {&y};",
            before="struct n *p = &x;",
        )
        self.assertEqual((report["iterations"], list(report["edges"]["arrays"])), (3, ["p"]))

    def test_recursion_is_part_of_the_body(self):
        self.write(
            "r.c",
            "int a[4];\nvoid f(int d) {\nfor (int i = 0; i < 3; i++) if (d) f(d - 1); else a[i]++;"
            "}\nint main(void) { f(2); }\n",
        )
        report = self.report("r.c", "--loop", "3")
        self.assertEqual((report["iterations"], report["steps"]), (3, 3))

    def test_probes_keep_the_meaning(self):
        report = self.trace(
            "for (int i = 0, *z = 0; i < 3; i++) { register int r = i; static int calls = 1;"
            " int x __attribute__((unused)) = 1, y = x; q = (int[]){4, 5}; __auto_type w = i;"
            " a[n++] += r[q - i + 1] + y + (z ? *z : 0) + make().v[1] + w; c[i] = (b[i] = 2) * I;"
            " __real__ c[i] = calls++; switch (i) { case 1: continue; } act.sa_handler = 0;"
            " do total += sizeof(int[n]) + (n ?: 9); while (0); }",
            top="#include <complex.h>\n#include <signal.h>\n#include <immintrin.h>\n"
            "struct s { int v[2]; } make(void) { return (struct s){{1, 2}}; }"
            "double complex c[3]; struct sigaction act;",
            before="int n = 0, total = 0, *q;",
            after="return !(n == 3 && a[2] == 10 && c[2] == 3 + 2 * I && total == 20);",
        )
        self.assertEqual(report["iterations"], 3)

    def test_threads_are_left_out(self):
        report = self.trace("#pragma omp parallel for\nfor (int i = 0; i < 40; i++) a[i] = i;")
        self.assertEqual((report["iterations"], report["steps"]), (40, 1))

    def test_odd_files(self):
        text = "\ufeffint a[9]; // é\r\nint main(void) {\r\n"
        text += "\tfor (int i = 8; i; i -= 2) a[i-2] = a[i];}"
        report = self.report(self.write('dé jà "vu"/a b.c', text), "--loop", "3")
        self.assertEqual((report["axes"], report["distances"]), (["-i"], [[2]]))


class Kinds(TraceTest):
    CASES = [
        ("parallel", "for (int k = 0; k < n; k++) *w++ += x[k];"),
        ("parallel", "for (int k = n; k--;) { w[c] = *x++; c += 2; }"),
        ("parallel parallel", "for (int i = 0; i < 3; i++) for (int k = 0; k < n; k++) *w++ = i;"),
        ("parallel parallel",
         "for (int i = 0; i < 3; i++) { for (int k = 0; k < n; k++, w++) *w = i; w += 2; }"),
        ("sequential parallel",
         "for (int i = 0; i < 3; i++) for (int k = 0; k < at[i] + 2; k++) *w++ = i;"),
        ("sequential", "for (int k = 0; k < n; k++) if (x[k] >= 0) *w++ = 1;"),
        ("sequential", "for (int k = 0; k < n; k++) { if (x[k] < 0) continue; w[c++] = 1; }"),
        ("sequential", "for (int k = 0; k < n; k++) { *w = 1; w += at[k] + 1; }"),
        ("reduction", "for (int k = 0; k < n; k++) s = s + x[k];"),
        ("reduction", "for (int k = 0; k < n; k++) if (x[k] + k > s) s = x[k] + k;"),
        ("reduction", "for (int k = 0; k < n; k++) w[at[k]] += x[k];"),
        ("parallel reduction",
         "for (int i = 0; i < 3; i++) { s = 0; for (int k = 0; k < n; k++) s += x[k]; w[i] = s; }"),
        ("sequential", "for (int k = 0; k < n; k++) { s += x[k]; w[k] = s; }"),
        ("sequential", "for (int k = 0; k < n; k++) w[k] = s += x[k];"),
        ("sequential", "for (int k = 0; k < n; k++) { s += x[k]; s *= 2; }"),
    ]

    def test_inductions_and_reductions_are_those_of_explain(self):
        top = "int at[8] = {0, 1, 0, 1}; double rows[20][64];"
        nests = ""
        for number, (_, nest) in enumerate(self.CASES):
            block = f"{{ double *w = rows[{number}], *x = a, s = 0; int c = 0;\n{nest}"
            block += f" rows[{number}][50] = s; }}\n"
            nests += re.sub(r"\b[ws]\b", rf"\g<0>{number}", block)  # arrays go by their names
        source = self.program(f"for (int once = 0; once < 1; once++) {{\n{nests} }}", top=top,
                              before="int n = argc + 3;")
        traced = [loop["kind"] for loop in self.report(source)["loops"][1:]]
        self.assertEqual(traced, " ".join(kinds for kinds, _ in self.CASES).split())
        explained = json.loads(self.loopwright("explain", "--json", source).stdout)["loops"][1:]
        for ours, theirs in zip(traced, explained, strict=True):
            self.assertIn(theirs["kind"], [ours, "unknown"], theirs["line"])

    def test_a_second_name_for_a_sum_is_noticed(self):
        nest = "for (int i = 0; i < 4; i++) { a[0] += i; if (i == 3) b[0] = *p; }"
        for target, kind in ("m[0]", "reduction"), ("a", "sequential"):
            report = self.trace(nest, before=f"double *p = {target};")
            self.assertEqual(report["loops"][0]["kind"], kind)

    def test_long_rows_give_the_graph_of_short_ones(self):
        """Regular iterations take a quicker way, which a call of memset bars."""
        body = (
            "t = m[0][i]; for (int j = 2; j < 700; j++) {{ {0} u[j] = u[j - 2] + u[701 - j] + t; }}"
            "for (int j = 699; j >= 0; j -= 3) {{ {0} s += u[j]; m[0][i + 1] += s + m[1][0]; }}"
            "for (int j = 0; j < 40; j++) {{ {0} s += t; m[1][0] = m[1][0] + u[9]; }}"
            "j = 0; while (j++ < 50) {{ {0} s += m[1][0]; m[1][0] = s; b[0] = m[1][0]; }}"
        )
        quick, slow = (
            self.trace(f"for (int i = 0; i < 3; i++) {{ {body.format(bar)} }}", "--graph",
                       top="float u[704];", before="double s = 0, t; int j;")["graph"]
            for bar in ("", "memset(a, 0, 0);"))
        self.assertGreater(len(quick["edges"]), 10000)
        self.assertEqual(quick, slow)

    def test_analysis_beside_the_run_equals_that_of_the_saved_graph(self):
        report = self.trace(
            "for (int i = 0; i < 400; i++) for (int j = 0; j < 400; j++)"
            " u[j + 1] += u[j] + (j % 50 ? 0 : v[(i * j * 7919L) % 1009]++);",
            "-o", "saved", top="double u[401], v[1009];")
        self.assertEqual((report["iterations"], report["slices"]), (160000, 1))
        self.assertEqual(report["edges"]["arrays"]["u"]["output"], 399 * 400)
        self.assertEqual(self.report("p.c"), {**report, "file": "p.c"})
        self.assertEqual(self.report("saved"), report)


class Verdicts(TraceTest):
    def test_each_says_what_to_do_next(self):
        for nest, verdict, advice in [
            ("a[at[i]] = i;", "is parallel in this run", "#pragma loopwright independent"),
            ("a[at[i] / 2] += i;", "only updates of `a`", "explain"),
            ("a[i + 1] = a[i];", "flow dependence on a from (i) = (0) to (1)", "another algorithm"),
            ("for (int j = 0; j < 4; j++) m[i + 1][j] = m[i][j];",
             "The inner loop j on line 11 is parallel", "without a run"),
        ]:
            report = self.trace("for (int i = 0; i < 4; i++) " + nest, top="int at[] = {3,1,0,2};")
            self.assertIn(verdict, report["verdict"])
            self.assertIn(advice, report["next"])

    def test_assertions_are_checked_in_every_execution(self):
        self.write(
            "p.c",
            "#include <stdlib.h>\nint a[9];\nvoid put(int step) {\n#pragma loopwright independent\n"
            "for (int i = 0; i < 3; i++) a[i * step]++;\n}\nint main(int count, char **words) {"
            " put(1); put(2); put(atoi(words[1])); }\n")
        held = self.report("p.c", "--args=3")
        self.assertIn("that held in this run", held["verdict"])
        self.assertEqual((held["assertions_hold"], held["executions_traced"]), (True, 3))
        text = " ".join(self.loopwright("trace", "p.c", "--args=0", status=1).stdout.split())
        self.assertIn("did NOT hold in this run: there is a flow dependence on a from "
                      "(execution, i) = (3, 0) to (3, 1)", text)
        first = self.report("p.c", "--args=0", "--execution=1")
        self.assertIn("held in execution 1", first["verdict"])
        self.assertIn("--execution all", first["next"])

    def test_an_assertion_allows_a_local_sum_but_none_in_memory(self):
        self.write(
            "p.c",
            "int a[9], at[] = {0, 1, 2, 0};\nint main(int count, char **words) {\ndouble s = 0;\n"
            "#pragma loopwright independent\n"
            "for (int i = 0; i < 2 + count; i++) { s += i; a[at[i]] += i; }\nreturn s < 0; }\n")
        self.assertIn("held in this run, but for updates of `s`", self.report("p.c")["verdict"])
        text = " ".join(self.loopwright("trace", "p.c", "--args=x", status=1).stdout.split())
        self.assertIn("did NOT hold in this run: there is a flow dependence on a", text)


class Project(TraceTest):
    def test_other_sources_come_from_the_database(self):
        files = {
            "solve.c": "int at(int);\nint a[9];\nvoid solve(void) {\n"
            "for (int i = 0; i < 4; i++) a[at(i)] = a[i];\n}\n",
            "at.c": "int calls; int at(int i) { calls++; return i + GAP; }\n",
            "main.c": "void solve(void); int main(void) { solve(); }\n",
            "unused.c": "void gone(void); void unused(void) { gone(); }\n",
            "tool.c": "int main(void) {}\n",
        }
        entries = [
            {"directory": str(self.write(f"my src/{name}", text).parent), "file": name,
             "arguments": ["cc", "-c", name, *["-DGAP=2"] * (name == "at.c")]}
            for name, text in files.items()]
        words = ["my src/solve.c", "--loop=4", "-p", "build"]
        self.write("build/compile_commands.json", json.dumps(entries[:-1]))
        report = self.report(*words)
        flows = {name: edges["flow"] for name, edges in report["edges"]["arrays"].items()}
        self.assertEqual((flows, report["complete"]), ({"a": 2, "calls": 3}, True))
        self.run_program("cc", "-c", "-DGAP=2", "my src/at.c", "my src/main.c")
        self.run_program("ar", "rc", "plain.a", "at.o")
        self.assertEqual(self.report(*words, "--", "plain.a")["edges"], report["edges"])
        self.assertFalse(self.report(*words, "--", "at.o", "main.o")["complete"])
        self.write("build/compile_commands.json", json.dumps(entries))
        self.assertRegex(self.refusal(*words, status=2), "several programs.*\n.*main.c\n.*tool.c")
        self.assertEqual(self.report(*words, "--", "my src/main.c")["edges"], report["edges"])

    def test_a_profile_names_the_loop_the_sources_and_the_run(self):
        self.write("my src/hot.h", "static void heat(int n, volatile double *a) {\n"
                   "for (int i = 0; i < n; i++) a[i % 2] = mix(a[i % 2]) + GAP;\n}\n")
        self.write("my src/mix.c", "double mix(double x) { return 1 / (x + 1) / (x + 2); }\n")
        self.write("my src/main.c",
                   '#include <stdlib.h>\ndouble mix(double), a[2];\n#include "hot.h"\n'
                   "int two(void); int main(int n, char **w) { heat(atoi(w[1]) / two(), a); }\n")
        self.run_program("cc", "-c", self.write("two.c", "int two(void) { return 2; }\n"))
        self.run_program("ar", "rc", "libtwo.a", "two.o")
        for name, flag in ("main", "-DGAP=1"), ("mix", "-g"):
            self.loopwright("cc", "cc", "-O1", flag, "-c", f"my src/{name}.c")
        self.loopwright("cc", "cc", "main.o", "mix.o", "-L.", "-ltwo", "-o", "hot")
        self.loopwright("profile", "-o", "hot.json", "--", "./hot", "16000000")
        report = self.report("hot.json")
        self.assertEqual((report["file"][-6:], report["line"]), ("/hot.h", 2))
        self.assertEqual((report["iterations"], report["slices"]), (8000000, 2))
        self.assertTrue(report["complete"])


class Choices(TraceTest):
    NEST = "for (int i = 1; i < t; i++) for (int j = 0; j < 8; j++) m[i][j] = m[i - 1][j];"

    def test_execution_and_input(self):
        self.program(self.NEST, before='int t; while (scanf("%d", &t) == 1)')
        self.write("sizes", "3 6 1\n")
        report = self.report("p.c", "--stdin", "sizes", "--execution", "2")
        self.assertEqual((report["iterations"], report["executions"]), (40, 3))
        for number, message in [(3, "ran no iteration"), (4, "only 3 times")]:
            self.assertIn(message, self.refusal("p.c", "--stdin", "sizes", "--execution", number))

    def test_window_and_depth(self):
        self.program(self.NEST, before="int t = 8;")
        for option, iterations, steps in [
            ("--window=5..20", 16, 2),
            ("--window=i=2..4,j=6..", 6, 3),
            ("--depth=1", 7, 7),
        ]:
            report = self.report("p.c", option)
            self.assertEqual((report["iterations"], report["steps"]), (iterations, steps))
        self.assertIn("its loops are i, j", self.refusal("p.c", "--window=k=1", status=2))
        self.assertIn("holds no iteration", self.refusal("p.c", "--window=99.."))

    def test_memory_does_not_grow_with_the_accesses(self):
        self.program(
            "for (int t = 0; t < 4; t++)"
            " for (long i = 0; i < 5000000; i++) a[i * i % 61] += b[i % 9];"
        )
        self.assertEqual(self.report("p.c", "--depth=1", "--memory=1")["iterations"], 4)
        self.assertRegex(self.refusal("p.c", "--memory=1"), r"limit of 1 MiB.*\n.*--window 1\.\.\d")


class Failures(TraceTest):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {"TMPDIR": str(self.temporary)}

    def assert_nothing_is_left(self):
        self.assertEqual(os.listdir(self.temporary), [])
        for _ in range(100):
            if subprocess.run(["pgrep", "-f", self.temporary], capture_output=True).returncode:
                return
            time.sleep(0.05)
        self.fail("the program is still running")

    def test_each_is_explained_and_leaves_nothing(self):
        loop = "for (int i = 0; i < 4; i++)"
        for nest, parts, message in [
            (f"{loop} a[i] = missing;", {}, r"cannot build.*\n(.*\n)*.*p\.c:11:.*missing"),
            (f"{loop} gone();", {"top": "void gone(void);"}, r"cannot build(.*\n)*.*gone"),
            (f"{loop} abort();", {}, r"signal 6 \(Aborted\) in the nest on line 11"),
            (f"{loop} a[i]++;", {"after": "abort();"}, "after the nest on line 11; --stop"),
            (f"{loop} a[i]++;", {"before": 'puts(""); return 3;'}, "never reached.*status 3"),
            (f"{loop} _exit(4);", {}, "exited with status 4 in the nest"),
            (f"{loop} pause();", {"before": "fork();"}, r"timed out after 0\.3 s, in the nest"),
            ("return 0;", {}, "no loop follows the pragma"),
        ]:
            with self.subTest(message):
                self.program(nest, **parts)
                limit = ["--timeout=0.3"] if "pause" in nest else []
                self.assertRegex(self.refusal("p.c", *limit, env=self.environment), message)
                self.assert_nothing_is_left()

    def test_a_process_that_the_program_leaves_behind_is_ended(self):
        self.program(
            "for (int i = 0; i < 4; i++) a[i]++;",
            before="if (!fork()) { close(1); close(2); pause(); }",
        )
        self.assertEqual(self.report("p.c", env=self.environment)["iterations"], 4)
        self.assert_nothing_is_left()

    def test_stop_ends_an_endless_program(self):
        self.program("for (;;) a[0]++;")
        self.assertEqual(self.report("p.c", "--window=..50", "--stop")["steps"], 50)

    def test_progress_and_interruption(self):
        self.program("for (;;) { a[0]++; for (int i = 0; i < 9000; i++) a[1]++; usleep(1000); }")
        with subprocess.Popen(
            [LOOPWRIGHT, "trace", self.folder / "p.c"],
            stderr=subprocess.PIPE,
            env={**os.environ, **self.environment},
        ) as tracing:
            self.assertRegex(tracing.stderr.readline(), rb"tracing: \d+ iterations")
            tracing.terminate()
        self.assertEqual(tracing.returncode, -signal.SIGTERM)
        self.assert_nothing_is_left()

    def test_usage(self):
        self.assertIn("lines 10, 11, 12", self.refusal(WAVEFRONT[0], status=2))
        self.assertIn(":9: no loop starts", self.refusal(WAVEFRONT[0], "--loop=9"))
        self.assertIn("missing.c", self.refusal("missing.c", "--loop=1"))
        for option in ["--sweep=N", "--sweep=N=1..999", "--window=a..b", "--execution=0"]:
            self.assertIn(option.split("=")[0], self.refusal(*WAVEFRONT, option, status=2))
        source = self.program("for (int i = 0; i < 4; i++) a[i]++;")
        self.assertIn("is an input", self.refusal(source, "-o", source))


if __name__ == "__main__":
    unittest.main()
