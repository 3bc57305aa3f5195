"""`loopwright ooc` gives the bits that the function gives in memory."""

import shutil

import numpy as np

from ooc_harness import LOCAL_MPI, Call, OutOfCoreTest, random_array, traffic


def classics(order, n=131, m=157, memory="64K"):
    def grid(*shape, **options):
        return random_array(*shape, order=order, **options)

    p = m // 2 + 3
    x, y, z = n // 5 + 3, m // 5 + 3, p // 2 + 3
    return [
        Call("seidel", memory, steps=7, n=n, m=m, a=grid(n, m)),
        Call("jacobi", memory, steps=5, n=n, m=m, a=grid(n, m), b=1 - grid(n, m)),
        Call("cube", memory, steps=3, n=x, m=y, p=z, a=grid(x, y, z, dtype=np.float32)),
        Call("transpose", memory, ["b"], n=n, m=m, a=grid(n, m, dtype=np.int32),
             b=np.zeros((m, n), np.int32)),
        Call("product", memory, ["c"], n=n, m=m, p=p, alpha=0.1, a=grid(n, p), b=grid(p, m),
             c=np.zeros((n, m))),
    ]


class Classics(OutOfCoreTest):
    def check_all(self, calls, **options):
        for call in calls:
            with self.subTest(call.function):
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                self.check(call, **options)

    def test_c_order_optimized(self):
        self.check_all(classics("C"), flags=())

    def test_fortran_order(self):
        self.check_all(classics("F"))

    def test_sizes_that_fill_no_tile(self):
        self.check_all(classics("C", n=3, m=5, memory="1M"))

    def test_one_to_four_ranks(self):
        for call in classics("C")[::2] + classics("F")[1::2]:
            program = self.build(call, "--ranks", "3", compiler="mpicc")
            for ranks in 1, 2, 3, 4:
                with self.subTest(call.function, ranks=ranks):
                    shutil.rmtree(self.folder / "out", ignore_errors=True)
                    done = self.run_program("mpirun", "-n", ranks, program, env=LOCAL_MPI)
                    self.assert_results(call)
                    if call.function == "seidel":
                        self.assertEqual(traffic(done.stdout)["messages"][1] > 0, ranks > 1)

    def test_ranks_start_through_mpirun(self):
        predicted, actual = self.check(classics("C")[1], "--ranks", "2")["message bytes"]
        self.assertGreater(min(predicted, actual), 0)


class OtherNests(OutOfCoreTest):
    def test_product_with_own_transpose_through_flat_pointers(self):
        a = random_array(150, 41, dtype=np.float32)
        self.check(Call("gram", "48K", ["g"], n=150, m=41, a=a, g=np.zeros((150, 150), a.dtype)))

    def test_product_whose_rows_are_read_straight_into_their_buffer(self):
        a, b = random_array(501, 333), random_array(333, 530)
        call = Call("product", "3M", ["c"], n=501, m=530, p=333, alpha=0.5, a=a, b=b,
                    c=np.zeros((501, 530)))
        program = self.build(call)
        self.assertIn(".mirrors_file = true", (self.folder / "program.c").read_text())
        np.save(self.folder / "swapped.npy", a.astype(">f8"))
        np.save(self.folder / "turned.npy", np.asfortranarray(a))
        for name in "a", "swapped", "turned":
            self.run_program(program, f"a={name}.npy", "--out", name)
            self.assert_results(call, out=name)

    def test_mathematics_on_arguments_is_left_to_the_library(self):
        call = Call("known_factors", "64K", n=20011, x=0.7, power=2.0, a=random_array(20011))
        self.check(call, flags=("--", "-O1"))

    def test_statements_before_the_loops(self):
        given = {"in": random_array(4000), "out": np.zeros(4000)}
        self.check(Call("busy_preamble", "24K", ["out"], n=4000, **given))

    def test_an_array_that_these_arguments_leave_alone(self):
        call = Call("optional_sum", "24K", n=4000, adds=0, a=random_array(4000), b=np.ones(4000))
        self.check(call)
        np.save(self.folder / "out/b.npy", np.zeros(4000))
        said = self.loopwright(*call.words(self.folder), "--out", "out", status=1).stderr
        self.assertIn("out/b.npy is of another run", said)

    def test_four_statements_and_a_source_term(self):
        a = random_array(90, 110)
        self.check(Call("waves", "96K", steps=9, n=90, m=110, ex=a, ey=a * a, hz=1 - a,
                        pulse=random_array(9)))

    def test_stages_that_take_turns_in_each_step(self):
        self.check(Call("alternate", "48K", steps=3, n=100, m=120, a=random_array(100, 120)))

    def test_scalar_that_passes_from_tile_to_tile_and_is_returned(self):
        call = Call("normalize", "48K", n=100, m=120, a=random_array(100, 120))
        self.check(call)
        norm = np.load(self.folder / "out/norm.npy")
        self.assertEqual((norm.shape, norm), ((), call.returned))

    def test_table_macro_helper_and_branch(self):
        image = random_array(300, 310, dtype=np.uint8)
        arrays = {"in": image, "out": np.zeros_like(image)}
        self.check(Call("blur", "32K", ["out"], n=300, m=310, **arrays))

    def test_tiles_run_in_lanes(self):
        source = self.write("wave.c", """#include <math.h>
void wave(long n, float a[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) a[i][j] = tanhf(a[i][j]) + sinf(3 * a[i][j]);
}
""")
        a = random_array(301, 301, dtype=np.float32)
        call = Call("wave", "200K", source=source, n=301, a=a)
        self.check(call, flags=("--", "-O1"))
        self.loopwright(*call.words(self.folder), "--emit", "program.c")
        self.assertIn("and vector lanes", (self.folder / "program.c").read_text())

    def test_subscript_that_depends_on_data(self):
        a = random_array(300, 310, dtype=np.uint8)
        self.check(Call("histogram", "32K", n=300, m=310, a=a, counts=np.arange(256)))

    def test_strides_and_reversal(self):
        a, b = random_array(200, 180, dtype=np.int16), random_array(100, 270, dtype=np.int16)
        self.check(Call("shrink_and_flip", "24K", n=100, m=90, a=a, b=b))

    def test_allocated_scratch_array(self):
        self.check(Call("smooth_line", "40K", steps=11, n=20011, a=random_array(20011)))
        self.assertEqual([path.name for path in (self.folder / "out").iterdir()], ["a.npy"])

    def test_planes_that_swap_roles(self):
        u = random_array(2, 120, 130, dtype=np.float32)
        self.check(Call("ping_pong", "48K", steps=7, n=120, m=130, u=u))

    def test_matrix_times_vector_and_back(self):
        self.check(Call("both_ways", "64K", ["y"], n=140, m=150, a=random_array(140, 150),
                        x=random_array(150), y=np.zeros(140), z=1 - random_array(150)))

    def test_sums_of_columns_follow_the_rows_of_the_file(self):
        a, zeros = random_array(600, 700), np.zeros(700)
        means = Call("column_means", "512K", ["mean"], n=600, m=700, a=a, mean=zeros)
        both = Call("column_statistics", "512K", n=600, m=700, a=a, mean=zeros, spread=zeros)
        for passes, call in enumerate([means, both], 1):
            moved = self.check(call, flags=())
            self.assertLess(moved["bytes read"][1], 1.1 * passes * a.nbytes)
            self.assertLess(moved["read calls"][1], 50 * passes)
        self.assertEqual(np.load(self.folder / "out/sum.npy"), means.returned)
        self.assertEqual(self.loopwright(*means.words(self.folder), "--plan").stderr, "")
        note = self.loopwright(*both.words(self.folder), "--plan").stderr
        self.assertRegex(note, r"reads \d\.\d MB for inputs of 3\.4 MB")

    def test_nest_that_cannot_be_cut_runs_if_it_fits(self):
        self.check(Call("mirror", "1M", n=100, a=random_array(100, 100)))
