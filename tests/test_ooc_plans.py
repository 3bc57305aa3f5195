"""The plans of `loopwright ooc`: their vectors, their tiles and their predictions."""

import json
import re
import xml.etree.ElementTree as ElementTree

import numpy as np

from ooc_harness import KERNELS, QUICK, Call, OutOfCoreTest, random_array

GIGABYTES_4 = ("n=23170", "m=23170")
SWEEP = """
void sweep(int n, double a[n][n]) {{
  for (int {0} = 2; {0} < n - 2; {0}++)
    for (int {1} = 2; {1} < n - 2; {1}++)
      {2};
}}
"""


def columns(matrix):
    return sorted(zip(*matrix))


class Plans(OutOfCoreTest):
    def plan_of(self, function, memory, *words, source=KERNELS):
        """No files are needed for a plan."""
        words = ["ooc", source, "--function", function, "--memory", memory, "--json", *words]
        return json.loads(self.loopwright(*words).stdout)

    def stage_of(self, statement, *words, loops="ij", memory="24K"):
        source = self.write("sweep.c", SWEEP.format(*loops, statement))
        return self.plan_of("sweep", memory, "n=900", *words, source=source)["stages"][0]

    def test_vectors_and_constraints_of_a_skewed_tile(self):
        stage = self.stage_of("a[i][j] = a[i - 1][j + 2] + a[i][j - 1] + a[i + 1][j]")
        reuses = {(reuse["kind"], *reuse["vector"]) for reuse in stage["reuse_vectors"]}
        self.assertEqual(reuses, {("flow", 1, -2), ("flow", 0, 1), ("anti", 1, 0)})
        chains = [chain["vector"] for chain in stage["chain_vectors"]]
        self.assertEqual(chains, [[1, -2], [0, 1], [-1, 0]])
        self.assertEqual(columns(stage["U"]), [(0, 1), (1, -2)])
        self.assertEqual(sorted(axis["normal"] for axis in stage["axes"]), [[1, 0], [2, 1]])
        p, h, u = (np.array(stage[name]) for name in "PHU")
        self.assertTrue(np.allclose(h @ p, np.eye(2)))
        self.assertTrue((h @ u >= -1e-12).all())
        self.assertTrue((abs(h @ np.array(chains).T) <= 1).all())
        self.assertLess(8 * abs(np.linalg.det(p)), stage["predicted"]["memory_bytes"])
        self.assertLessEqual(stage["predicted"]["memory_bytes"], 24 << 10)
        self.assertLess(stage["predicted"]["seconds"], stage["heuristic"]["seconds"])

    def test_an_anti_dependence_skews_the_tile_too(self):
        stage = self.stage_of("a[i][j] = a[i + 1][j - 1]", memory="12K")
        self.assertEqual(stage["U"], [])
        self.assertIn([1, 1], [axis["normal"] for axis in stage["axes"]])

    def test_rectangles_where_they_are_legal(self):
        stage = self.stage_of("a[i][j] = a[i - 1][j] + a[i][j - 1]", memory="12K")
        self.assertEqual((stage["P"][0][1], stage["P"][1][0]), (0, 0))

    def test_the_three_theorems(self):
        statement = "a[i][j] = a[i - 1][j - 2] + a[i][j - 1]"
        plain = self.stage_of(statement, memory="256K")
        interchanged = self.stage_of(statement, loops="ji")
        self.assertEqual(interchanged["U"], plain["U"])
        self.assertEqual(interchanged["reuse_vectors"][0]["vector"], [2, 1])
        transposed = self.stage_of("a[j][i] = a[j - 2][i - 1] + a[j - 1][i]")
        self.assertEqual(transposed["U"], plain["U"][::-1])
        self.assertEqual(transposed["reuse_vectors"][0]["vector"], [1, 2])
        np.save(self.folder / "a.npy", np.zeros((900, 900), order="F"))
        fortran = self.stage_of(statement, "a=a.npy", memory="256K")
        self.assertEqual(fortran["chain_vectors"], plain["chain_vectors"])
        self.assertEqual([axis["cut"] for axis in plain["axes"] + fortran["axes"]], ["i", "j"])

    def test_chain_vectors_across_arrays(self):
        (stage,) = self.plan_of("jacobi", "128M", "steps=1", *GIGABYTES_4)["stages"]
        chain = {"from": "a[i - 1][j]", "to": "b[i][j]", "vector": [1, 0]}
        self.assertIn(chain, stage["chain_vectors"])
        self.assertEqual(stage["axes"][0]["shifts"], [0, 1])

    def test_time_steps_share_passes(self):
        one, many = (self.plan_of("seidel", "128M", f"steps={steps}", *GIGABYTES_4)["predicted"]
                     for steps in (1, 32))
        for key in "bytes_read", "bytes_written":
            self.assertLess(many[key], 32 * one[key] / 8)

    def test_working_files_take_the_order_that_suits_their_tiles(self):
        a = random_array(40, 300, order="F")
        source = self.write("flip.c", """
            void flip(int n, int m, double a[n][m]) {
              for (int t = 0; t < 6; t++)
                for (int i = 1; i < n - 1; i++)
                  for (int j = 0; j < m; j++)
                    a[i][j] = a[i][m - 1 - j] / 2 + a[i + 1][j] + a[i - 1][j];
            }""")
        call = Call("flip", "30K", source=source, n=40, m=300, a=a)
        (array,) = self.plan(call)["arrays"]
        self.assertEqual((array["order"], array["working_order"]), ("F", "C"))
        self.check(call)

    def test_ranks_divide_the_time(self):
        seconds = [
            self.plan_of("seidel", "1G", "steps=1000", "n=200000", "m=200000", "--ranks", ranks)
            ["predicted"]["seconds"] for ranks in ("1", "64")
        ]
        self.assertTrue(32 < seconds[0] / seconds[1] <= 64.5, seconds)

    def test_predicted_bytes_are_within_a_tenth(self):
        a = random_array(1500, 1400)
        for call, options in [
            (Call("seidel", "2M", steps=4, n=1500, m=1400, a=a), ()),
            (Call("seidel", "1M", steps=3, n=1500, m=1400, a=a), ("--ranks", "2")),
            (Call("seidel", "16M", steps=50, n=1500, m=1400, a=a), ("--ranks", "2")),
            (Call("transpose", "2M", ["b"], n=1500, m=1400, a=(99 * a).astype(np.int32),
                  b=np.zeros((1400, 1500), np.int32)), ()),
        ]:
            moved = self.check(call, *options)
            for row in "bytes read", "bytes written", "message bytes":
                predicted, actual = moved[row]
                self.assertLessEqual(abs(predicted - actual), actual / 10, (call.function, moved))
            for result in self.folder.glob("out/*"):
                result.unlink()

    def test_measured_costs_can_be_given_back(self):
        call = Call("seidel", "1M", steps=2, n=500, m=500, a=random_array(500, 500))
        measured = self.loopwright(*call.words(self.folder), "--out", "out", "--measure", *QUICK)
        self.write("costs.json", measured.stdout)
        self.assertEqual(list((self.folder / "out").iterdir()), [])
        least = json.loads(measured.stdout)["iteration_seconds"] * 2 * 498**2
        predicted = self.plan(call, "--costs", "costs.json")["predicted"]
        self.assertTrue(least <= predicted["computation_seconds"] < least + 0.01)

    def test_text_and_picture(self):
        words = ["ooc", KERNELS, "--function", "seidel", "--memory", "16M", "--ranks", "3"]
        done = self.loopwright(*words, "steps=40", *GIGABYTES_4, "--plan", "--svg", "tiles.svg")
        self.assertRegex(done.stdout, r"flow r = \(0, 1, -1\), A r = \(1, -1\)")
        self.assertTrue(re.search(r"messages +[1-9]", done.stdout))
        tiles = ElementTree.parse(self.folder / "tiles.svg").findall(".//{*}polygon")
        self.assertEqual(len({tile.get("fill") for tile in tiles}), 3)
