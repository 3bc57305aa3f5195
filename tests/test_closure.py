"""The closure calculator."""

import json

from harness import CommandTest

THIRD = "[n] -> { [i] -> [i+3] : 1 <= i <= n-3 }"
DOUBLING = "{ [x] -> [2x] }"


class ClosureTest(CommandTest):
    def calculate(self, *words):
        return json.loads(self.loopwright("closure", *words, "--json").stdout)

    def error(self, *words, status=1):
        done = self.loopwright("closure", *words, status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def points(self, instances, *words):
        return self.calculate("{}", "--slices", "--instances", instances, *words)["instances"]

    def test_exact_closure_can_be_read_back(self):
        result = self.calculate(THIRD)
        self.assertIs(result["exact"], True)
        again = self.calculate(result["closure"], "--power", "1", "--reach", "{ [2] }")
        self.assertEqual(self.points(again["closure"], "--param", "n=30"), 9)

    def test_text(self):
        self.assertIn("closure: { [x] -> [o0] : o0 > x }\naccuracy: exact\n",
                      self.loopwright("closure", "{ [x] -> [x + 1] }").stdout)

    def test_text_opens_with_a_sentence_and_a_grid(self):
        def opening(*words):
            text = self.loopwright("closure", *words).stdout
            return [" ".join(line.split()) for line in text.split("relation:")[0].splitlines()]

        lines = opening(THIRD, "--power", "k")
        self.assertEqual(lines[1], "At k = 3, n = 12, the result leads from @ to each +:")
        self.assertEqual(lines[4], "@ . . . . . . . . + . .")
        square = "[n] -> { [i, j] : 0 <= i, j < n }"
        lines = opening("{ [i, j] -> [i + 1, j + 1] }", "--instances", square, "--param", "n=3")
        self.assertIn("At n = 3, the 9 instances fall into 5 slices", lines[0])
        self.assertEqual(lines[4:6], ["slice step", "j = 0 1 2 j = 0 1 2"])
        self.assertEqual(lines[6:9], ["i = 0 A B C i = 0 0 0 0",
                                      "i = 1 D A B i = 1 0 1 1", "i = 2 E D A i = 2 0 1 2"])
        self.assertIn("In a corner alone", opening(DOUBLING, "--slices")[0])

    def test_doubling_is_inexact_on_the_side_asked_for(self):
        result = self.calculate(DOUBLING)
        self.assertEqual((result["exact"], result["accuracy"]), (False, "over"))
        result = self.calculate(DOUBLING, "--under", "--terms", "3")
        self.assertEqual((result["exact"], result["accuracy"]), (False, "under"))
        self.assertIn("[8x]", result["closure"])
        self.assertNotIn("[16x]", result["closure"])

    def test_powers(self):
        self.assertEqual(self.calculate(DOUBLING, "--power", "20")["closure"],
                         "{ [x] -> [1048576x] }")
        self.assertFalse(self.calculate(DOUBLING, "--power", "k")["exact"])
        self.assertFalse(self.calculate(DOUBLING, "--power", 10**18)["exact"])
        result = self.calculate("{ [x] -> [x + 2] }", "--power", "k")
        self.assertTrue(result["exact"])
        self.assertEqual(result["closure"], "[k] -> { [x] -> [2k + x] : k > 0 }")

    def test_reach_is_exact_where_the_closure_is_not(self):
        result = self.calculate("{ [i] -> [2i] : 1 <= i <= 1000 }", "--reach", "{ [1] }")
        self.assertTrue(result["exact"])
        self.assertEqual(self.points(result["closure"]), 10)

    def test_a_spent_budget_gives_a_bound(self):
        self.assertEqual(self.calculate(THIRD, "--slices", "--budget", "1")["accuracy"], "over")

    def test_slices_and_steps(self):
        for relation, instances, n, slices, steps, exact in [
            ("{ [i] -> [i+3] }", "{ [1:n] }", 30, 3, 10, True),
            ("{ [i,j] -> [i+2,j]; [i,j] -> [i,j+2] }", "{ [2:n-1, 2:n-1] }", 30, 4, 27, True),
            (DOUBLING, "{ [1:n] }", 30, 15, 5, False),
            ("[n] -> { [i] -> [n-1-i] : i < n-1-i }", "{ [0:n-1] }", 31, 16, 2, True),
            ("{ [i] -> [i+1] }", "{ [1:n] }", 30, 1, 30, True),
        ]:
            with self.subTest(relation):
                result = self.calculate(
                    relation, "--instances", "[n] -> " + instances, "--param", f"n={n}")
                self.assertEqual((result["slices"], result["steps"]), (slices, steps))
                self.assertEqual(result["partition"]["exact"], exact)
                self.assertEqual(result["schedule"]["exact"], exact)

    def test_a_cycle_has_no_schedule(self):
        result = self.calculate("{ [i] -> [9 - i] : 0 <= i <= 9 }", "--slices")
        self.assertEqual((result["slices"], result["cyclic"]), (5, True))
        self.assertEqual([result[key] for key in ("steps", "schedule", "forest")], [None] * 3)

    def test_located_errors(self):
        self.assertEqual(self.error("{ [i] -> [i + m] }"),
                         "relation:1:15: `m` is not declared; if it is a size, "
                         "start with `[m] -> {`\n"
                         "  { [i] -> [i + m] }\n" + " " * 16 + "^\n")
        self.assertIn("`[n, d, m] -> {`", self.error("[n] -> { [i] -> [i + d] : n < i < m }"))
        self.assertIn(":23: `n` is not declared", self.error("{ [i] -> [i+1] : 0<=i<n }"))
        for text, place in [
            ("", "1:1"), ("{ [i] }", "1:1"), ("{ [i] -> [i", "1:12"), ("{ [i] → [i] }", "1:7"),
            ("{ [i] -> [i] } x", "1:16"), ("{\r\n [i] -> [i*i] }", "2:12"),
            ("{ [i] -> [" + "(" * 50000, "1:110"),
        ]:
            with self.subTest(text[:30]):
                self.assertRegex(self.error(text), f"^relation:{place}: ")
        self.assertIn("1:14: expected something else", self.error("{ [i] -> [i+ }"))
        self.assertRegex(self.error(THIRD, "--reach", "{ [m] : q }"), "^--reach:1:9: ")
        self.assertIn("expected a set", self.error(THIRD, "--instances", THIRD))

    def test_bad_options(self):
        for words, message in [
            (["--power", "0"], "from 1 to"), (["--power", "n"], "a parameter of the relation"),
            (["--power", "mod"], "keyword"), (["--terms", "x"], "from 1 to 1000"),
            (["--param", "m=3"], "no parameter 'm'"), (["--param", "n"], "NAME=INTEGER"),
            (["--param", "n=1,n=2"], "two values"),
            (["--param", "n=1", "--instances", "[m] -> { [0:m] }"], "a value for 'm'"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.error(THIRD, *words, status=2))

    def test_counting_has_a_limit(self):
        self.assertIn("limited to 2000000", self.error(THIRD, "--param", f"n={10**12}"))
        self.assertIn("no bound", self.error("[n] -> { [i] -> [i + n] }", "--param", "n=1"))
